"""The review, on the service's pages and inside Foundry."""

import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def gm(demo, visitor):
    permissions = ["clipboard-read", "clipboard-write"]
    gm = visitor(demo.address, timezone_id="Asia/Tokyo", permissions=permissions)
    gm.sign_in(demo.data, demo.tables[0])
    gm.page.get_by_role("link", name="Review").click()
    return gm


@pytest.mark.full_only
def test_every_page_is_accessible_in_every_look(gm, demo):
    for page in ("review", "sessions", "campaign?text=reroll", "export"):
        gm.open(demo.tables[0], page)
        gm.page.wait_for_load_state("networkidle")
        assert gm.flaws() == [], page
    gm.sign_in(demo.data, demo.tables[3])
    gm.open(demo.tables[3], "review")
    assert gm.flaws() == []


def test_a_gm_follows_a_spend_to_its_roll_filters_and_sees_what_players_would(gm):
    page = gm.page
    spend = page.locator(".moment", has_text="to reroll Stealth")
    expect(spend).to_contain_text("7 → 19, failure → success")
    expect(page.locator("footer")).to_contain_text("GM’s edition · Times are in Asia/Tokyo")

    spend.get_by_role("link", name="The roll").click()
    expect(page.locator(":target")).to_contain_text("Stealth: 7 (die 3) against DC 15")

    page.get_by_label("Character").select_option(label="Bram Holt")
    page.get_by_label("Search").fill("barge")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".moment")).to_have_count(2)
    expect(page.locator("tbody th")).to_have_text(["Bram Holt"])

    page.get_by_role("link", name="Players’ edition").click()
    expect(page.get_by_label("Search")).to_have_value("barge")
    expect(page.locator(".moment")).to_have_count(0)
    page.get_by_role("link", name="Clear").click()
    expect(spend).to_contain_text("7 → 19.")
    expect(page.locator("body")).not_to_contain_text(re.compile("barge|DC|bribes|Tide Reeve"))

    page.get_by_role("link", name="Sessions", exact=True).click()
    page.get_by_role("link", name=re.compile("^Game session 1")).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Game session 1")
    expect(page.locator("footer")).to_contain_text("Players’ edition")
    expect(page.get_by_role("link", name="Dashboard")).to_have_count(0)


def review_of(gm):
    with gm.page.context.expect_page() as opened:
        gm.panel.get_by_role("button", name="Review").click()
    return opened.value


def test_a_spend_leads_from_a_search_of_the_campaign_to_its_roll_and_its_decision(new_table):
    table = new_table()
    gm, alice, _ = table.begin("Surges")
    ana = table.world.uuid("Ana")
    gm.send("table.setup", rulesets=["surges"], needs_approval=["surges.reroll"])
    gm.send("roll.d20", who=ana, id="r", name="Athletics", faces=[3], modifier=6)
    assert alice.send("surges.reroll", who=ana, id="q", roll="r")["result"] == "pending"
    gm.send("approve", request="q", note="Go on, then.")
    gm.send("session.end")
    gm.send("session.start")
    page = review_of(gm)
    hit, target = page.locator(".moment"), page.locator(":target")

    page.get_by_role("link", name="Campaign").click()
    page.wait_for_url("**/campaign*")  # The page before has the same fields.
    page.get_by_label("Kind").select_option(label="Spends and losses")
    page.get_by_label("Search").fill("athletics")
    page.get_by_role("button", name="Filter").click()
    hit.get_by_role("link", name="The roll").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Game session 1")
    expect(target).to_contain_text("Ana rolled Athletics: 9 (die 3)")
    expect(target).to_be_in_viewport()

    page.go_back()
    hit.get_by_role("link", name="The decision").click()
    expect(target).to_contain_text(re.compile("Ana.*Approved.*Go on, then.*, after", re.DOTALL))
    expect(target).to_be_in_viewport()


def test_the_last_look_acts_on_the_table_and_the_page_follows(new_table):
    table = new_table()
    gm, alice, _ = table.begin("Surges")
    ana = table.world.uuid("Ana")
    alice.send("surges.complication", who=ana, id="q", level=1, note="Fog")
    gm.send("adjust", who=ana, set={"surges": {"pool": 99}})
    gm.send("session.end")
    page = review_of(gm)
    waiting, to_play, unawarded, capped = (
        page.get_by_role("group", name=name)
        for name in ("Requests still waiting", "Still to be played", "Not awarded", "At the cap")
    )

    waiting.get_by_role("button", name="Approve", exact=True).click()
    expect(waiting).to_have_count(0)
    expect(page.locator(".requests .tag")).to_have_text("Approved")
    expect(to_play).to_contain_text("Fog")
    to_play.get_by_role("button", name="Played").click()
    expect(to_play).to_have_count(0)

    expect(capped).to_contain_text("Ana")
    capped.get_by_role("button", name="Take").click()
    expect(page.locator(".standing", has_text="Ana").locator(".amount b")).to_have_text("97")

    unawarded.get_by_role("group", name="Ana").get_by_role("button").first.click()
    unawarded.locator("form").get_by_role("button").first.click()
    expect(unawarded).not_to_contain_text("Ana")


def test_a_recap_is_written_kept_and_copied_in_parts(gm):
    page = gm.page
    page.get_by_role("link", name="Export").click()
    page.get_by_label("Title").fill("Fog @everyone")
    page.get_by_label("Your words").fill("It was a long night. " * 120)
    page.get_by_label("A fog rolls in").check()
    page.reload()

    expect(page.locator(".part")).to_have_count(2)
    copied = []
    for part in page.locator(".part").all():
        part.get_by_role("button", name="Copy").click()
        expect(part.get_by_role("button")).to_have_text("Copied")
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    assert copied[0].startswith("# Fog @\u200beveryone\n\nIt was a long night.")
    assert "A fog rolls in" in copied[1] and max(map(len, copied)) <= 2000

    page.get_by_role("link", name="GM’s edition").click()
    expect(page.get_by_label("Title")).to_have_value("Fog @everyone")
    expect(page.get_by_label("A fog rolls in").last).to_be_checked()
    page.get_by_label("ledger of bribes").check()

    page.get_by_role("link", name="Players’ edition").click()
    expect(page.locator("#parts")).to_contain_text("A fog rolls in")
    expect(page.locator("body")).not_to_contain_text("bribes")
    page.get_by_label("What").select_option(label="Game session 1")
    expect(page.locator("#parts")).to_contain_text("The Drowned Coast: Game session 1")


def test_the_downloaded_file_stands_alone(gm, tmp_path):
    gm.page.get_by_role("link", name="Export").click()
    with gm.page.expect_download() as download:
        gm.page.get_by_role("button", name="HTML").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    gm.page.goto(file.as_uri())
    expect(gm.page.get_by_role("heading", level=1)).to_have_text(
        "The Drowned Coast: Game session 3"
    )
    expect(gm.page.locator("footer")).to_contain_text("Players’ edition")
    assert gm.flaws() == []


def test_foundry_opens_the_gms_review_and_each_players_own(new_table):
    table = new_table()
    gm, alice, bob = table.begin("Surges")
    ana = table.world.uuid("Ana")
    asked = alice.send("surges.complication", who=ana, id="q", level=1, note="zz<b>mine</b>")
    assert asked["result"] == "pending"
    gm.send("deny", request="q", secret="zzprivate")

    page = review_of(gm)
    expect(page.locator(".timeline")).to_contain_text("zzprivate")
    assert page.url.endswith("/review")

    frames = []
    for player in (alice, bob):
        player.panel.get_by_role("button", name="Review").click()
        frames.append(player.page.frame_locator("iframe.tw-review"))
        expect(frames[-1].get_by_role("heading", level=1)).to_have_text("Game session 1")
    own, other = frames
    expect(own.locator("blockquote")).to_have_text("zz<b>mine</b>")
    own.get_by_role("link", name="In the timeline").click()
    expect(own.locator(":target")).to_contain_text("Ana asked for")
    assert "zzprivate" not in own.locator("html").inner_html()
    assert "zz" not in other.locator("html").inner_html()

    window = alice.page.locator("#tablewarden-review")
    window.get_by_label("Game session").select_option(index=2)
    expect(own.get_by_role("heading", level=1)).to_have_text("Before game session 1")

    window.get_by_label("Game session").select_option(label="The whole campaign")
    window.get_by_label("Kind").select_option(label="Requests")
    expect(own.get_by_role("heading", level=1)).to_have_text("The campaign")
    expect(own.locator(".moment")).to_have_count(2)
    own.get_by_role("link", name="The decision").first.click()
    expect(own.locator(":target")).to_contain_text("Denied")
    expect(own.locator(":target")).to_be_in_viewport()
    expect(window.get_by_label("Kind")).to_have_value("")


@pytest.mark.full_only
def test_inside_foundry_a_filter_stays_in_the_game_session_that_a_link_opened(new_table):
    table = new_table()
    gm, alice, _ = table.begin("Surges")
    alice.send("surges.complication", who=table.world.uuid("Ana"), id="q", level=1)
    gm.send("deny", request="q")
    gm.send("session.end")
    gm.send("session.start")
    alice.panel.get_by_role("button", name="Review").click()
    window = alice.page.locator("#tablewarden-review")
    frame = alice.page.frame_locator("iframe.tw-review")
    title = frame.get_by_role("heading", level=1)

    window.get_by_label("Game session").select_option(label="The whole campaign")
    window.get_by_label("Kind").select_option(label="Requests")
    frame.get_by_role("link", name="The decision").first.click()
    expect(title).to_have_text("Game session 1")
    window.get_by_label("Kind").select_option(label="Gains")

    expect(frame.locator("#timeline h2")).to_contain_text("found")
    expect(title).to_have_text("Game session 1")
