"""What a tab says when it cannot play is true now, from before set-up until after leaving."""

import json

import pytest
from playwright.sync_api import expect

from tablewarden.service.storage.folder import Folder
from tests.browser.table import API

SURGES = "Surges"


def test_a_player_who_comes_first_can_roll_and_later_spend(new_table):
    """daggerheart#1370. The roll works, the panel says set-up is pending, nothing is written."""
    table = new_table(14)
    table.gm.leave()
    before = table.world.all("Setting")
    alice = table.join("Alice", secure=False)
    expect(alice.card(alice.tab.roll("Ana", 7, 5)).total).to_have_text("12")
    expect(alice.panel).to_contain_text("has not been set up in this world yet")
    assert table.world.all("Setting") == before
    assert [text for kind, text in alice.tab.notifications() if kind == "error"] == []

    table.gm.tab.reload()
    table.gm.expect_status("unpaired")
    alice.expect_status("not_set_up")
    table.set_up(SURGES)
    alice.expect_status("live")
    table.gm.table.press("Start game session")
    ana = alice.character("Ana")
    ana.expect_balance(SURGES, 1)
    # A packet that a player misaddresses is no sign that the socket is at fault.
    alice.tab.evaluate("void game.socket.emit('module.tablewarden', {kind: 'who', to: []})")
    first = alice.tab.roll("Ana", 3, 5)
    table.reroll(alice, first, 14)
    expect(alice.card(first).total).to_have_text("19")

    table.arrange("surges.award", "Ana")
    ana.expect_balance(SURGES, 1)
    table.gm.leave()
    alice.expect_status("no_gm")
    expect(ana.offer("Extreme Effort")).to_be_disabled()
    expect(alice.panel).to_contain_text("A GM must be online")
    co_gm = table.join("Co-GM")
    alice.expect_status("gm_not_connected")
    co_gm.tab.close()
    alice.expect_status("no_gm")

    alice.tab.evaluate("void Hooks.on('tablewarden.status', (s) => (window.heard ??= []).push(s))")
    table.gm.come_back()
    alice.expect_status("live")
    assert set(alice.tab.evaluate("heard")) <= {"no_gm", "connecting", "live"}
    expect(ana.notice).to_have_count(0)


def test_leaving_keeps_secrets_out_of_the_world_and_pairing_again_finds_the_table(new_table):
    table = new_table(14, "dnd4e")
    gm, alice = table.begin("AoD4", players=["Alice"])
    table.arrange("vitality.damage", "Ana", vitality=5)
    table.expect_effects("Ana", "Reflex sundered")
    tables = Folder(table.service.data).tables()

    gm.open_setup().click("Leave…")
    with gm.page.expect_download() as download:
        gm.page.get_by_role("button", name="Yes").click()
    expect(gm.setup.locator).to_have_count(0)
    journal = json.dumps(table.world.all("JournalEntry"))
    assert "Reflex sundered" in download.value.path().read_text("utf-8")
    assert "Ana" in journal and download.value.suggested_filename in journal
    assert "Vitality" not in journal and "sundered" not in journal
    gm.tab.reload()
    for seat in (gm, alice):
        seat.expect_status("left")
    table.expect_effects("Ana")

    gm.open_setup().connect(table.service.address, table.service.new_code())
    gm.setup.confirm()
    gm.table.press("Resume Tablewarden")
    table.expect_effects("Ana", "Reflex sundered")
    alice.expect_status("live")
    assert Folder(table.service.data).tables() == tables
    expect(gm.tasks).to_have_count(0)
    gm.leave()
    alice.expect_status("no_gm")


@pytest.mark.parametrize(
    ("switch", "status", "words"),
    [
        ("socket_sender", "no_sender", "who sent a message"),
        ("socket_recipients", "no_recipients", "to every player"),
    ],
)
def test_a_module_socket_that_cannot_be_trusted_is_not_used(new_table, switch, status, words):
    table = new_table(**{switch: False})
    gm, alice = table.gm, table.join("Alice")
    table.set_up(SURGES)
    table.arrange("session.start")
    alice.expect_status(status)
    alice.tab.reload()
    alice.expect_status(status)
    expect(gm.panel).to_contain_text(words)

    answer = alice.send("surges.mythic", who=table.world.uuid("Ana"))
    assert answer["result"] == "unavailable" and words in answer["message"]
    alice.tab.evaluate(
        """async (command) => {
          const to = game.users.filter((user) => user.isGM).map((user) => user.id);
          const [frame, at] = [{ type: "command", id: "a1", command }, game.time.serverTime];
          game.socket.emit("module.tablewarden", { kind: "up", frame, at, tab: "t", to });
          await game.actors.getName("Ana").update({ name: "Anna" });
        }""",
        {"do": "session.end"},
    )
    gm.character("Anna").expect_balance(SURGES, 1)
    table.arrange("note", note="The ferryman did it")
    expect(gm.panel).to_contain_text("The ferryman did it")

    expect(gm.table.offer("End game session")).to_be_visible()
    assert gm.tab.evaluate(f"{API}.status()") == "live"
    assert "ferryman" not in str(table.foundry.server.relayed)
