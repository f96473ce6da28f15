"""The GM's housekeeping: connecting, the self-check, pausing, a restored world, and leaving."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import GENERATIONS, wait_until
from tests.browser.table import fill


@pytest.mark.full_only
def test_the_connection_test_names_the_failing_step(new_table):
    table = new_table()
    gm, setup = table.gm, table.gm.setup

    def expect_problem(seat, address, problem):
        fill(seat.setup.locator, {"address": address})
        seat.setup.click("Test connection")
        expect(seat.setup.problem).to_contain_text(problem)

    expect_problem(gm, "two words", "not an address")
    expect_problem(gm, f"127.0.0.1:{table.foundry.server.port}", "not Tablewarden")
    setup.connect(table.service.address, "WRONG")
    expect(setup.problem).to_contain_text("wrong, used or expired")
    fill(setup.locator, {"address": f"ws://{table.service.address}/"})
    setup.click("Test connection")
    expect(setup.locator.get_by_role("status")).to_contain_text("The service answers")
    table.set_up("Surges")

    elsewhere = table.join("Gamemaster", secure=False)
    keep = "([key, pairing]) => localStorage.setItem(key, JSON.stringify(pairing))"
    elsewhere.tab.evaluate(keep, [table.pairing_key, table.pairing()])
    gm.leave()
    elsewhere.tab.reload()
    expect(elsewhere.open_setup().problem).to_contain_text("refuses this page's origin")

    def from_the_future(route):
        route.fulfill(
            content_type="text/javascript",
            body=re.sub(r"PROTOCOL = \d+", "PROTOCOL = 999", route.fetch().text()),
        )

    gm.page.route("**/link/connection.js", from_the_future)
    gm.tab.reload()
    expect(gm.open_setup().problem).to_contain_text("versions differ")
    table.sent.clear()  # Those frames were meant to break the protocol.

    table.service.stop()
    expect_problem(gm, table.service.address, "does not answer")
    expect_problem(elsewhere, table.service.address, "a public page without HTTPS")
    table.sent.clear()


@pytest.mark.parametrize("generation", GENERATIONS)
def test_the_self_check_passes_and_leaving_removes_every_trace(new_table, generation):
    table = new_table(generation, "dnd4e")
    gm, alice = table.begin("AoD4", players=["Alice"])
    sheet = gm.tab.open_sheet("Goblin 2", generation - 12)
    if generation == 14:
        sheet.get_by_role("button", name="Toggle Controls").click()
    sheet.get_by_text("Tablewarden").click()
    gm.page.get_by_role("button", name="Add", exact=True).click()
    gm.character("Goblin 2").expect_balance("Vitality", 10)
    sheet.locator(".close, [data-action=close]").first.click()
    for name in ("Goblin 2", "Ana"):
        table.arrange("vitality.damage", name, vitality=5)
        table.expect_effects(name, "Reflex sundered")
    roll = alice.tab.roll("Ana", 5, 3)
    table.reroll(alice, roll, 5, "Luck reroll")  # The same face again is still told on its card.
    expect(alice.card(roll).notes).to_contain_text("8 → 8")

    before = [len(table.world.all(kind)) for kind in ("Actor", "ChatMessage")]
    gm.tab.open_settings().get_by_role("button", name="Set up Tablewarden").click()
    report = gm.setup.self_check()
    assert re.search("PASS.*paths", report)
    assert not re.search("FAIL|SKIP", report)
    assert [len(table.world.all(kind)) for kind in ("Actor", "ChatMessage")] == before

    gm.setup.click("Leave…")
    gm.page.get_by_role("button", name="Yes").click()
    expect(gm.setup.locator).to_have_count(0)
    for kind in ("Actor", "Scene", "ChatMessage"):
        assert '"tablewarden"' not in json.dumps(table.world.all(kind)), kind
    assert "Luck Rolls" in json.dumps(table.world.all("JournalEntry"))
    assert table.pairing_key not in gm.tab.evaluate("Object.keys(localStorage)")


def test_a_paused_table_offers_nothing_and_a_restored_world_asks_the_gm(new_table):
    table = new_table()
    gm, alice = table.begin("Surges", players=["Alice"])
    ana = alice.character("Ana")
    gm.table.unfold("Manage").press("Pause Tablewarden")
    expect(alice.panel).to_contain_text("Paused")
    expect(ana.offer("Extreme Effort")).to_be_disabled()
    gm.table.press("Resume Tablewarden")

    def checkpoint():
        return (table.world.setting("tablewarden.checkpoint") or {}).get("entry", 0)

    table.expect_surges("Ana", 1)
    backup = table.world.snapshot()
    spent = alice.send("surges.extra_action", who=table.world.uuid("Ana"))
    wait_until(lambda: checkpoint() >= spent["entry"])
    table.arrange("surges.award", "Bo")
    wait_until(lambda: checkpoint() > spent["entry"])
    table.foundry.restore(backup)
    gm.expect_status("conflict")
    expect(gm.panel).to_contain_text("This world is older than the ledger")
    table.expect_mirrored("Ana", "surges.pool", 1)
    gm.panel.get_by_role("button", name="Keep the ledger’s balances").click()
    table.expect_surges("Ana", 0)
