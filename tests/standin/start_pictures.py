"""Takes the manual's pictures of the start page: `pytest tests/standin/start_pictures.py`."""

from playwright.sync_api import expect

from tests.browser.first_minute import StartPage
from tests.browser.table import Seat
from tests.desktop.launcher import computer  # noqa: F401
from tests.standin.server import ROOT

SIZE = {"width": 560, "height": 470}
FLAT = "body { background-image: none !important }"
"""A gradient makes a PNG several times larger."""


def save(page, name, **options):
    page.mouse.move(0, 0)
    path = ROOT / f"docs/images/start-{name}.png"
    page.screenshot(path=path, animations="disabled", style=FLAT, **options)


def test_pictures(computer, browsers, foundry):  # noqa: F811
    def with_a_short_home(route):
        state = route.fetch().json()
        state["module"]["folder"] = state["module"]["folder"].replace(str(computer.home), "~")
        route.fulfill(json=state)

    computer.with_foundry().double_click()
    options = {"viewport": SIZE, "color_scheme": "dark", "bypass_csp": True}
    with browsers("chromium").new_context(**options) as context:
        context.route("**/start/state", with_a_short_home)
        start = StartPage(context.new_page(), computer.next_link())
        expect(start.headline).to_have_text("Welcome to Tablewarden")
        save(start.page, "install")
        start.click("Install the module")
        expect(start.headline).to_have_text("Now open your world")

        gm = Seat(foundry(14, "pf2e", module=computer.module).join())
        expect(start.page.get_by_role("button", name="Allow")).to_be_enabled()
        save(start.page, "allow")
        start.click("Allow")

        gm.setup.switch("hero_points")
        window = gm.setup.locator.bounding_box()
        height = window["width"] * SIZE["height"] / SIZE["width"]
        save(gm.page, "choose", clip=window | {"height": height})
        gm.setup.confirm()

        expect(start.headline).to_have_text("Ready to play")
        start.page.set_viewport_size({"width": 760, "height": 600})
        start.page.emulate_media(color_scheme="light")
        save(start.page, "ready", full_page=True)
        context.unroute_all(behavior="ignoreErrors")
