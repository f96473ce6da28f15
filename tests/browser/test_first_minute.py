"""From a double click to a player's first spend, and the start page along the way."""

import json
import socket

import pytest
from playwright.sync_api import expect

from tablewarden.service.storage.folder import Folder
from tests.browser.first_minute import Browsers, StartPage
from tests.browser.table import Seat

MODULE, WORLD, RULES = "Module installed", "World connected", "Rules chosen"
HERO_POINTS = "system.resources.heroPoints.value"
TRY_EVERYTHING = """async (address) => {
    document.body.appendChild(document.createElement("iframe")).src = `${address}/start`;
    const credentials = "include";
    await fetch(`${address}/start/quit`, { method: "POST", mode: "no-cors", credentials });
    return fetch(`${address}/start/state`, { credentials }).then(() => "read", () => "refused");
}"""


@pytest.fixture
def counted(browsers):
    with Browsers(browsers("chromium")) as counted:
        yield counted


@pytest.mark.parametrize("made", ["source", pytest.param("built", marks=pytest.mark.full_only)])
def test_from_nothing_to_a_players_first_spend(made, computer, counted, foundry, request):
    """Enabling the module and rolling are Foundry's clicks. The stand-in does them unasked."""
    if made == "built":
        computer.program = [request.getfixturevalue("program")]
        computer.environment["PATH"] = str(computer.home / "nothing")
    process = computer.with_foundry().double_click()
    gms, alices = counted.new(), counted.new()
    start = StartPage(gms.new_page(), computer.next_link())
    start.expect_steps("Welcome to Tablewarden")
    start.click("Install the module")
    start.expect_steps("Now open your world", MODULE)

    table = foundry(14, "pf2e", module=computer.module)
    gm = Seat(table.join(context=gms))
    start.click("Allow")
    start.expect_steps("Choose your rules", MODULE, WORLD)
    gm.setup.locator.get_by_role("checkbox", name="Hero Points", exact=True).first.click()
    gm.setup.confirm()
    start.expect_steps("Ready to play", MODULE, WORLD, RULES)
    gm.bar.state.get_by_text("Start session").click()

    alice = Seat(table.join("Alice", secure=False, context=alices))
    alice.bar.expect_tile("Ana", "1 Hero Point")
    alice.card(alice.tab.roll("Ana", 3, 7)).press("Reroll")
    alice.tab.wait_for(f"game.actors.getName('Ana').{HERO_POINTS} === 0")
    assert counted.inputs == {"clicks": 7}  # The most that may be asked of people is 10.

    with gms.expect_page() as opened:
        start.page.get_by_role("link", name="Review of The Sunken Crown").click()
    expect(opened.value.locator("main")).to_contain_text("Reroll")
    key = f"tablewarden.{table.world.id}.{gm.tab.user_id}.pairing"
    token = json.loads(gm.tab.evaluate("(key) => localStorage[key]", key))["token"]
    assert token not in computer.log.read_text()
    assert '"error"' not in computer.log.read_text()

    start.page.on("dialog", lambda question: question.accept())
    start.click("Quit")
    expect(start.headline).to_have_text("Tablewarden has stopped")
    assert process.wait(30) == 0


@pytest.mark.full_only
def test_the_page_with_no_foundry_and_in_a_strangers_hands(computer, visitor, browsers, foundry):
    computer.double_click()
    gm, link = visitor(computer.address), computer.next_link()
    start = StartPage(gm.page, link)
    folder = gm.page.get_by_label("In another folder")
    folder.fill(str(computer.home))
    start.click("Use this folder")
    expect(gm.page.get_by_role("alert")).to_contain_text("There is no Foundry data in")
    with gm.page.expect_download() as download:
        gm.page.get_by_role("link", name="Download the module").click()
    assert download.value.suggested_filename == "tablewarden.zip"

    (computer.home / "Data").mkdir()
    start.click("Use this folder")
    Folder(computer.data).create_table("<b>Die Höhle</b>")
    gm.page.get_by_role("switch", name="Start at login").click()
    expect(gm.page.get_by_role("switch")).to_be_checked()
    expect(gm.page.get_by_role("heading", name="<b>Die Höhle</b>")).to_be_visible()
    assert gm.flaws() == []

    stranger = StartPage(visitor(computer.address).page, link)
    expect(stranger.headline).to_have_text("Open this page from Tablewarden")

    # Foundry's page runs every module's code, in the GM's own browser and on the same site.
    with browsers("chromium").new_context(storage_state=gm.context.storage_state()) as context:
        tab = context.new_page()
        tab.goto(f"http://localhost:{foundry(module=None).server.port}")
        with tab.expect_console_message(lambda message: "frame-ancestors" in message.text):
            assert tab.evaluate(TRY_EVERYTHING, computer.address) == "refused"
        StartPage(tab, f"{computer.address}/start").expect_steps("Welcome to Tablewarden")


@pytest.mark.full_only
def test_the_page_of_a_failure_is_accessible(computer, visitor):
    with socket.create_server(("127.0.0.1", computer.port)):
        computer.double_click()
        link = computer.next_link()
    gm = visitor(link)
    expect(StartPage(gm.page, link).headline).to_have_text(f"Port {computer.port} is in use")
    assert gm.flaws() == []
