"""What Tablewarden keeps on actors, against owners' edits, at one AoD4 table on Foundry 13."""

import json
from copy import deepcopy

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.table import fill, open_table

HP = "system.attributes.hp"
SURGES = "system.details.surges"
PENALTIES = (
    *("Reflex sundered", "Fortitude sundered"),
    *("Maximum HP 16 (70%)", "1 healing surge lost"),
)


@pytest.fixture(scope="module")
def table(browsers, tmp_path_factory):
    """Bo opens with Vitality 3. Goblin has a mirror that release 0.1.0 left on a copied actor."""
    with open_table(browsers, tmp_path_factory.mktemp("service"), 13, "dnd4e") as table:
        old = {"actor": "Actor.original", "sheets": {"vitality": {"vitality": 4}}, "wrote": "{}"}
        table.world.update(table.world.uuid("Goblin"), {"flags.tablewarden.mirror": old})
        setup = table.choose("AoD4")
        setup.character("Bo").get_by_text("Opening balances").click()
        fill(setup.character("Bo"), {"vitality.vitality": 3})
        setup.confirm()
        table.start_session("Bob")
        yield table


def our_flags(table, name):
    return table.world.named(name)["flags"].get("tablewarden", {})


def test_an_opening_vitality_of_3_lowers_hit_points_and_healing_surges(table):
    table.expect_effects("Bo", *PENALTIES)
    for path, value in ((HP, 16), (SURGES, 7)):
        table.expect_prepared("Bo", f"{path}.max", value)
        table.expect_prepared("Bo", f"{path}.value", value)
    assert sorted(table.gm.tab.token_icons("Bo")) == sorted(PENALTIES)
    expect(table.gm.tasks).to_have_count(0)


def test_an_undo_gives_hit_points_and_healing_surges_back(table):
    table.arrange("vitality.damage", "Bo", vitality=2)
    table.expect_stored("Bo", f"{SURGES}.value", 5)

    table.arrange("undo")

    table.expect_stored("Bo", f"{SURGES}.value", 7)
    table.expect_stored("Bo", f"{HP}.value", 16)


def test_a_released_mirror_is_removed_from_an_actor_that_nobody_watches(table):
    wait_until(lambda: "mirror" not in our_flags(table, "Goblin"))
    assert "vitality" not in json.dumps(our_flags(table, "Bo")["mirror"]["sheets"])


@pytest.mark.parametrize(
    ("edit", "deed"),
    [
        ("delete()", "removed or disabled “Maximum HP 16 (70%)”"),
        ("update({disabled: true})", "removed or disabled “Maximum HP 16 (70%)”"),
        ("update({changes: []})", "edited one of Tablewarden’s effects"),
    ],
)
def test_a_penalty_that_its_owner_lifts_returns_and_the_gm_is_told(table, edit, deed):
    gm, bob = table.seats
    table.expect_effects("Bo", *PENALTIES)
    penalty = "game.actors.getName('Bo').effects.find(({name}) => name.startsWith('Maximum'))"

    bob.tab.evaluate(f"async () => void (await {penalty}.{edit})")

    gm.task(f"Bob {deed} on Bo. It was put back").press("Dismiss")
    table.expect_prepared("Bo", f"{HP}.max", 16)
    expect(gm.tasks).to_have_count(0)


@pytest.mark.parametrize("place", ["junk", "mirror.junk", "marker.junk"])
def test_junk_in_our_flags_is_put_back_and_the_actors_rolls_are_read(table, place):
    gm, bob = table.seats
    table.expect_stored("Bo", f"{HP}.value", 16)
    marker, junk = deepcopy(our_flags(table, "Bo")["marker"]), ["x" * 200_000]
    for _ in range(210):
        junk = [junk]
    update = "(changes) => void game.actors.getName('Bo').update(JSON.parse(changes))"

    bob.tab.evaluate(update, json.dumps({f"flags.tablewarden.{place}": junk}))

    gm.task("Bob edited Tablewarden’s flags on Bo").press("Dismiss")
    wait_until(lambda: "junk" not in json.dumps(our_flags(table, "Bo")))
    assert our_flags(table, "Bo")["marker"] == marker
    expect(bob.card(bob.tab.roll("Bo", 7)).offer("Luck reroll")).to_be_visible()


def test_a_penalty_on_an_unlinked_token_returns_too(table):
    gm = table.gm
    table.arrange("character.add", "Goblin 1", name="Goblin 1", kind="npc", sheets=True)
    table.arrange("vitality.damage", "Goblin 1", resolve=5)
    table.expect_effects("Goblin 1", "Will sundered")
    gm.tab.wait_for("(uuid) => fromUuidSync(uuid).effects.size", table.world.uuid("Goblin 1"))
    delete = "async (uuid) => void (await fromUuidSync(uuid).effects.contents[0].delete())"

    gm.tab.evaluate(delete, table.world.uuid("Goblin 1"))

    gm.task("removed or disabled “Will sundered” on Goblin 1").press("Dismiss")
    table.expect_effects("Goblin 1", "Will sundered")
    assert our_flags(table, "Goblin 1")["mirror"]["sheets"] == {}


def test_a_hand_edit_at_the_moment_of_our_update_is_not_lost(table):
    gm, ana = table.gm, table.world.uuid("Ana")
    table.world.update(ana, {f"{HP}.value": 30})
    table.expect_prepared("Ana", f"{HP}.value", 30)
    gm.tab.evaluate("() => void Hooks.once('preUpdateActor', () => { window.writing = true; })")
    gm.tab.set_delay(0.4)

    table.arrange("vitality.heal", "Ana", usage="daily", hp=5)
    gm.tab.wait_for("window.writing")
    table.world.update(ana, {f"{HP}.value": 18})
    gm.tab.set_delay(0)

    expect(gm.entry("the lost one was made again (hp -12)").locator).to_be_visible()
    table.expect_stored("Ana", f"{HP}.value", 23)


def test_the_panel_lists_what_each_choice_of_a_conflict_would_lose(table):
    gm, snapshot = table.gm, table.world.snapshot()
    last = gm.send("milestones.encounter", name="Ford", exp=3)["entry"]
    wait_until(lambda: table.world.setting("tablewarden.checkpoint")["entry"] >= last)
    saved = table.world.setting("tablewarden.checkpoint")
    table.arrange("session.end")
    wait_until(lambda: table.world.setting("tablewarden.checkpoint") != saved)
    table.foundry.restore(snapshot)
    take = "Take this world’s balances into the ledger"

    expect(gm.panel.get_by_role("list", name=take)).to_contain_text("Vitality 3, Resolve 10")
    gm.panel.get_by_role("button", name=take).click()

    expect(gm.task("Check these by hand").locator).to_contain_text("EXP 3")


def test_a_cost_comes_off_the_hit_points_that_the_sheet_shows(new_table):
    """After Aid ends, dnd5e still stores 50 of 40, and shows 40."""
    table = new_table(13, "dnd5e")
    gm, alice = table.begin("Surges", players=["Alice"])
    table.world.update(table.world.uuid("Ana"), {f"{HP}.value": 50})
    table.arrange("surges.effort", "Ana")
    gm.card(alice.tab.roll("Ana", 2)).press("Failure")
    table.expect_prepared("Ana", f"{HP}.value", 35)
