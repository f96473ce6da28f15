"""What a GM types or clicks on the service's pages while their scripts are still on the way."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect


@pytest.fixture
def gm(demo, visitor):
    gm = visitor(demo.address)
    gm.sign_in(demo.data, demo.tables[0])
    return gm


@contextmanager
def modules_held(page):
    """A page is shown before its modules arrive. Only their requests name an origin."""
    held = []

    def hold(route):
        if "origin" in route.request.headers:
            held.append(route)
        else:
            route.continue_()

    page.route("**/static/*.js", hold)
    yield
    for route in held:
        route.continue_()
    page.unroute("**/static/*.js")


def open_early(gm, demo, page):
    gm.page.goto(f"{demo.address}/t/{demo.tables[0]}/{page}", wait_until="commit")


def test_a_recap_is_kept_restored_and_sent_before_its_preview_loads(gm, demo):
    page, downloads = gm.page, []
    page.on("download", lambda download: downloads.append(download))
    title, words = page.get_by_label("Title"), page.get_by_label("Your words")
    gm.open(demo.tables[0], "export")
    title.fill("An old title")
    words.fill("It was a long night.")

    with modules_held(page):
        open_early(gm, demo, "export")
        title.fill("Fog")
        title.press("Enter")
        page.reload(wait_until="commit")
        expect(title).to_have_value("Fog")
        title.fill("Thick fog")
        with page.expect_download() as download:
            page.get_by_role("button", name="Markdown").click()
        recap = download.value.path().read_text("utf-8")
        assert recap.startswith("# Thick fog\n\nIt was a long night.")
    expect(page.locator("#parts")).to_contain_text("Thick fog")
    assert downloads == [download.value]

    with modules_held(page):
        open_early(gm, demo, "export")
        page.get_by_label("What").select_option(label="Game session 1")
        expect(page.get_by_role("heading", name="For Discord: Game session 1")).to_be_visible()


def test_buttons_ask_copy_and_send_once_from_the_start(gm, demo):
    page, questions = gm.page, []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))

    with modules_held(page):
        open_early(gm, demo, "access")
        own = page.get_by_role("listitem").filter(has_text="This browser")
        own.get_by_role("button", name="Revoke").click()
        assert questions == ["Sign this browser out?"]
        page.get_by_role("button", name="Make a pairing code").click()
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()

        open_early(gm, demo, "discord")
        page.route("**/discord", lambda route: route.fulfill(status=204))  # The page stays.
        test = page.get_by_role("button", name="Test the players’ channel")
        test.click()
        expect(test).to_be_disabled()


def test_a_list_that_was_unfolded_early_stays_open_when_the_review_is_renewed(gm, demo):
    page = gm.page
    causes = page.locator("details.causes").first

    # Only the renewal has this word, which shows when it has been drawn.
    def renewal(route):
        route.fulfill(body=route.fetch().text().replace("</h1>", " Renewed</h1>"))

    page.route("**/review?*latest=1*", renewal)
    with modules_held(page):
        open_early(gm, demo, "review")
        causes.get_by_text("By cause").click()

    expect(page.get_by_role("heading", level=1)).to_contain_text("Renewed")
    expect(causes).to_have_attribute("open", "")
