"""Pairing by Allow and updating the module, between Foundry and `tablewarden start`."""

import json
import re

import pytest
from playwright.sync_api import expect

from tablewarden.service.storage.folder import Folder
from tests.browser.driver import https_page
from tests.browser.table import MODULE, Seat, fill, keep_panel_open
from tests.desktop.launcher import Computer
from tests.harness import ServiceProcess
from tests.install.proxies import free_port

ASK = """([address, table]) => new Promise((resolve) => {
  const world = { id: "w", title: "<b>The Vale</b>", system: "core", generation: 13 };
  const frame = { type: "request_pairing", protocol: 1, label: "Gamemaster", world, table };
  const socket = new WebSocket(`${address.replace("http", "ws")}/link`);
  window.heard = [];
  socket.onopen = () => socket.send(JSON.stringify(frame));
  socket.onmessage = ({ data }) => resolve(heard.push(JSON.parse(data)));
})"""


@pytest.fixture(scope="module")
def computer(tmp_path_factory):
    with Computer(tmp_path_factory.mktemp("home")).with_foundry() as computer:
        computer.start()
        yield computer


@pytest.fixture
def foundry(foundry, tmp_path):
    """The tests share a service, to which worlds with one id are one world."""

    def start(*arguments, **options):
        table = foundry(*arguments, **options)
        table.world.id = tmp_path.name
        return table

    return start


@pytest.fixture
def start_page(computer, visitor):
    gm = visitor(computer.address)
    gm.context.add_init_script(f"localStorage['tablewarden.start'] = '{computer.key}'")
    gm.page.goto(f"{computer.address}/start")
    return gm


def request_of(seat, start_page):
    """The start page's row with the number that this Foundry shows."""
    number = seat.setup.locator.locator(".tw-pairing-number").inner_text()
    return start_page.page.locator(".pairing li").filter(has_text=f"shows {number} now")


def press(row, name):
    row.get_by_role("button", name=name).click()


def pose_as(version, module):
    """Makes an installed module one of another release."""
    for name, pattern in (("link/release.js", 'VERSION = "'), ("module.json", '"version": "')):
        path = module / name
        path.write_text(re.sub(f'(?<={pattern})[^"]+', version, path.read_text("utf-8")), "utf-8")


def test_a_gm_pairs_by_allow_and_gets_the_table_back_and_nobody_else_does(
    foundry, computer, start_page
):
    table = foundry(14)
    table.point_module_at(computer.address)
    alice = table.join("Alice", secure=False)
    gm = Seat(table.join("Gamemaster"))
    row = request_of(gm, start_page)
    expect(row).to_contain_text(f"http://127.0.0.1:{table.server.port}")
    expect(row).to_contain_text(table.world.title)
    assert len(computer.state()["pairing"]["waiting"]) == 1
    assert gm.tab.axe("#tablewarden-setup") == []

    press(row, "Deny")
    expect(gm.setup.problem).to_contain_text("Deny was pressed")
    gm.setup.click("Ask to pair")
    second = Seat(gm.tab.second_tab())
    expect(request_of(second, start_page)).to_be_visible()
    press(request_of(gm, start_page), "Allow")
    expect(start_page.page.locator(".pairing li")).to_have_count(0)
    expect(second.setup.locator.locator('[name="rulesets.surges"]')).to_be_visible()
    second.tab.close()
    gm.setup.switch("Surges")
    gm.setup.confirm()
    alice.wait_for("game.settings.get('tablewarden', 'checkpoint').table")
    id = table.world.setting("tablewarden.checkpoint")["table"]
    tables = [each["id"] for each in computer.state()["tables"]]

    # A player at another address asks by hand, with the id that every player can read.
    alice.evaluate(ASK, [computer.address, id])
    theirs = start_page.page.locator(".pairing li").filter(has_text="<b>The Vale</b>")
    expect(theirs).to_contain_text("Hand over an existing table?")
    expect(theirs).to_contain_text("and not from this site")
    expect(theirs).to_contain_text("has this table open right now")
    with start_page.page.expect_event("dialog"):
        start_page.page.once("dialog", lambda dialog: dialog.dismiss())
        press(theirs, "Allow")

    gm.tab.evaluate("localStorage.clear()")
    gm.tab.reload()
    row = request_of(gm, start_page)
    expect(row).to_contain_text(f"becomes a GM of your table {table.world.title}")
    expect(row.locator(".warning")).to_have_count(0)
    assert start_page.flaws() == []
    press(row, "Allow")
    gm.expect_status("live")
    expect(gm.setup.locator.locator('[name="rulesets.surges"]')).to_be_checked()
    assert [each["id"] for each in computer.state()["tables"]] == tables

    press(theirs, "Deny")
    alice.wait_for("heard.length === 2")
    assert alice.evaluate("heard[1].code") == "denied"


@pytest.mark.full_only
def test_a_world_whose_ledger_is_gone_pairs_anew_after_a_warning(foundry, computer, start_page):
    table = foundry()
    table.point_module_at(computer.address)
    gm = Seat(table.join("Gamemaster"))
    press(request_of(gm, start_page), "Allow")
    gm.setup.switch("Surges")
    gm.setup.confirm()
    gm.tab.wait_for("game.settings.get('tablewarden', 'checkpoint').table")
    gm.leave()
    ledger = Folder(computer.data).ledger(table.world.setting("tablewarden.checkpoint")["table"])
    ledger.rename(computer.home / ledger.name)

    gm.tab.reload()
    gm.expect_status("refused")
    keep_panel_open(gm.tab)
    gm.open_setup().click("Ask to pair")

    expect(request_of(gm, start_page)).to_contain_text("a table that is not on this computer")


@pytest.mark.full_only
def test_a_kill_a_second_browser_and_double_clicks_still_make_one_table(foundry, visitor, tmp_path):
    with Computer(tmp_path) as computer:
        process, table = computer.start(), foundry()
        table.point_module_at(computer.address)
        gm = Seat(table.join("Gamemaster"))
        expect(gm.setup.locator.locator(".tw-pairing-number")).to_be_visible()
        process.kill()
        expect(gm.setup.locator).to_contain_text("this window finds it by itself")

        computer.double_click()
        start_page = visitor(computer.address)
        start_page.page.goto(computer.next_link())
        other = Seat(table.join("Gamemaster"))
        allowed = []
        start_page.page.on("request", lambda sent: allowed.append(sent.url.endswith("/allow")))
        allow = request_of(gm, start_page).get_by_role("button", name="Allow")
        expect(allow).to_be_enabled()
        allow.evaluate("(button) => { button.click(); button.click(); }")
        expect(request_of(other, start_page)).to_contain_text("Hand over an existing table?")
        press(request_of(other, start_page), "Allow")

        for seat in (gm, other):
            seat.expect_status("live")
        assert len(Folder(computer.data).tables()) == 1 and sum(allowed) == 2


@pytest.mark.full_only
def test_a_hosted_foundry_looks_on_this_computer_when_the_gm_says_so(foundry, computer, start_page):
    def as_if_hosted(route):
        opening = "function browserRestriction(service, page) {"
        hosted = 'page = { protocol: "https:", hostname: "foundry.test" };'
        body = route.fetch().text().replace(opening, opening + hosted)
        route.fulfill(content_type="text/javascript", body=body)

    table = foundry()
    gm, requests = Seat(table.join("Gamemaster")), []
    table.point_module_at(computer.address)
    gm.page.route("**/link/address.js", as_if_hosted)
    gm.page.on("request", lambda request: requests.append(request.url))
    gm.tab.reload()
    expect(gm.setup.locator).to_contain_text("When your browser asks")
    assert not any(url.startswith(computer.address) for url in requests)

    gm.setup.click("Look on this computer")
    press(request_of(gm, start_page), "Allow")
    gm.expect_status("live")


def test_a_service_that_starts_later_is_found_and_serve_leads_to_the_code(foundry, tmp_path):
    table, service = foundry(), ServiceProcess(tmp_path)
    service.port = free_port()
    table.point_module_at(service.address)
    gm = Seat(table.join("Gamemaster"))
    expect(gm.setup.locator).to_contain_text("this window finds it by itself")

    with service:
        expect(gm.setup.locator).to_contain_text("needs a pairing code")
        fill(gm.setup.locator, {"code": service.code})
        gm.setup.click("Connect")
        gm.expect_status("live")


def test_an_older_module_plays_on_and_is_updated_in_one_click(foundry, computer, start_page):
    computer.act("install")
    pose_as("0.0.9", computer.module)
    table = foundry(module=computer.module)
    gm = Seat(table.join("Gamemaster"))
    press(request_of(gm, start_page), "Allow")
    window = gm.page.locator("#tablewarden-update")
    expect(window).to_contain_text("This module (0.0.9) is older")
    gm.expect_status("live")
    assert gm.tab.axe("#tablewarden-update") == []

    with gm.page.expect_event("load"):
        press(window, "Update and reload")
    gm.expect_status("live")
    assert computer.state()["module"]["status"] == "current"
    assert any("Restart Foundry" in text for _, text in gm.tab.notifications())
    expect(window).to_have_count(0)

    pose_as("10.0.0", computer.module)
    gm.tab.reload()
    expect(window).to_contain_text("is older than this module (10.0.0)")
    expect(window).to_contain_text("You can play on")
    press(window, "Skip this update")
    gm.tab.reload()
    gm.expect_status("live")
    expect(window).to_have_count(0)


@pytest.mark.full_only
def test_a_foundry_with_other_data_is_told_to_update_by_hand(foundry, computer, start_page):
    computer.act("install")
    pose_as("0.0.9", computer.module)
    table = foundry(module=computer.module.rename(computer.home / "elsewhere"))
    gm = Seat(table.join("Gamemaster"))
    press(request_of(gm, start_page), "Allow")
    window = gm.page.locator("#tablewarden-update")
    press(window, "Update and reload")

    expect(window.get_by_role("alert")).to_contain_text("this Foundry uses other data")
    expect(window).to_contain_text(f"{computer.address}/module.zip")


@pytest.mark.full_only
def test_a_service_that_does_not_understand_the_module_is_said_to_be_older(new_table):
    table = new_table()
    table.set_up("Surges")

    def from_the_future(route):
        text = re.sub(r'VERSION = "[^"]+"', 'VERSION = "10.0.0"', route.fetch().text())
        body = text.replace("version: VERSION", "added: VERSION")
        route.fulfill(content_type="text/javascript", body=body)

    table.gm.page.route(re.compile(r"/link/(release|connection|pairing)\.js"), from_the_future)
    table.gm.tab.reload()
    window = table.gm.page.locator("#tablewarden-update")
    expect(window).to_contain_text("is older than this module (10.0.0)")
    expect(window).to_contain_text("cannot work together")
    window.locator("[data-action=close]").click()
    table.gm.open_setup().click("Test connection")
    expect(table.gm.setup.problem).to_contain_text("The service is older than this module")
    table.sent.clear()


def test_a_hosted_foundry_looks_unasked_only_where_the_browser_would_not_prompt(browsers):
    with browsers("chromium").new_context() as context:
        page = https_page(context, MODULE)

        def is_quiet(address, protocol="https:"):
            asking = json.dumps([address, {"protocol": protocol, "hostname": "foundry.test"}])
            script = f"import('/link/pairing.js').then((m) => m.isQuietlyReachable(...{asking}))"
            return page.evaluate(script)

        assert not is_quiet("localhost:1")
        assert is_quiet("https://foundry.test/tablewarden")
        context.grant_permissions(["local-network-access"])
        assert is_quiet("localhost:1")
        assert not is_quiet("localhost:1", "http:")
