"""Faults that people reported in other Foundry tools, each as a test of its right outcome here.

Each docstring names the report that it comes from. Other modules are imitated by the messages and
updates that they leave in a world. Ana is level 5 (a pool of 3, 2 spends a round) and Bo is level 3
(a pool of 2, 1 spend a round).
"""

import functools
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.other_modules import d20_rolls, edit, item_card, totals, wild_shape
from tests.browser.quiet import Quiet
from tests.browser.table import open_table
from tests.systems import messages
from tests.systems.messages import die, roll, stored

SURGES, HERO = "Surges", "Hero Points"


@pytest.fixture(scope="module")
def tables(browsers, tmp_path_factory):
    """Gives the one Surges table of a game system, with the GM, Alice and Bob."""
    with ExitStack() as stack:

        @functools.cache
        def table_of(system):
            folder = tmp_path_factory.mktemp("service")
            table = stack.enter_context(open_table(browsers, folder, 14, system))
            table.settle = Quiet(table)
            table.begin(SURGES, players=["Alice", "Bob"] if system == "dnd5e" else ["Alice"])
            return table

        yield table_of


@pytest.fixture
def surges(tables):
    """Gives a table in a new scene, with full pools and nothing waiting, the GM and Alice."""

    def start(system="dnd5e"):
        table = tables(system)
        for combat in table.world.all("Combat"):
            table.world.delete(f"Combat.{combat['_id']}")
        table.gm.send("cancel", who=table.world.uuid("Ana"))
        for key, part in table.gm.view().items():
            if key.startswith("task:notice"):
                table.gm.send(**part["offers"][0]["command"])
        table.service.load_dice()
        table.next_scene({"Ana": 3, "Bo": 2})
        return table, *table.seats[:2]

    return start


def pool(table, name):
    return table.world.named(name)["flags"]["tablewarden"]["mirror"]["sheets"]["surges"]["pool"]


def arm(seat, name="Ana"):
    seat.character(name).press("+1d12 on next roll")
    expect(seat.character(name).tags).to_have_text("+1d12")


def new_fight(table, scene, initiatives, **fields):
    """A combat of actors, with no token needed. Returns its uuid."""
    scene = table.world.named(scene)["_id"]
    fight = table.world.create("Combat", {"scene": scene, "active": True})
    for name, initiative in initiatives.items():
        entry = {"actorId": table.world.named(name)["_id"], "initiative": initiative}
        table.world.create("Combatant", entry, parent=fight)
    if fields:
        table.world.update(fight, fields)
    return fight


def d20_card(term, bonus=5, **fields):
    """A dnd5e skill check around any d20 term."""
    check = roll(term, bonus, kind="D20Roll")
    return messages.dnd5e_check(10) | {"rolls": [stored(check)], **fields}


@pytest.mark.full_only
def test_stepping_back_out_of_round_one_keeps_its_spend(surges):
    """foundryvtt#14271, one step further. Round 1, back to before the fight, and round 1 again."""
    table, gm, _ = surges()
    gm.tab.start_combat()
    table.arrange("surges.extra_action", "Bo")
    gm.tab.previous_round()
    gm.tab.evaluate("async () => void (await game.combat.startCombat())")
    table.settle()
    assert gm.send("surges.extra_action", who=table.world.uuid("Bo"))["result"] == "round_limit"


def test_halfling_luck_applies_to_a_bought_reroll(surges):
    """dnd5e#628. On 1d20r1=1, a bought 1 is thrown again."""
    table, _, alice = surges()
    sneak = alice.tab.post(d20_card(die(4) | {"modifiers": ["r1=1"]}), "Ana")
    table.service.load_dice(1, 13)
    alice.card(sneak).press("Reroll")
    expect(alice.card(sneak).notes).to_contain_text("9 →")
    table.settle()
    assert totals(table, sneak) == [18]


def test_a_flat_check_does_not_take_a_waiting_bonus(surges):
    """pf2e-modifiers-matter#54. Nothing modifies a pf2e flat check, so the bonus waits on."""
    table, _, alice = surges("pf2e")
    arm(alice)
    flags = {"pf2e": {"context": {"type": "flat-check", "dc": {"value": 15}, "outcome": "failure"}}}
    flat = messages.message(roll(die(8), kind="CheckRoll"), system_id="pf2e", flags=flags)
    table.service.load_dice(9)
    check = alice.tab.post(flat | {"flavor": "<h4>Recovery from bleeding</h4>"}, "Ana")
    table.settle()
    assert totals(table, check) == [8], alice.card(check).locator.inner_text()
    expect(alice.character("Ana").tags).to_have_text("+1d12")


@pytest.mark.parametrize("editor", [0, 1], ids=["gm", "player"])
def test_a_bonus_builds_on_advantage_granted_after_the_roll(surges, editor):
    """ready-set-roll#60, PR 341. The card went from 9 to 22, so +1d6 never lowers it."""
    table, _, alice = surges()
    check = alice.tab.post(messages.dnd5e_check(4), "Ana")
    expect(alice.card(check).offer("+1d6")).to_be_enabled()
    edit(table.seats[editor], check, {"rolls": d20_rolls(die(4, 17, keep="kh"))})
    expect(alice.card(check).total).to_have_text("22")
    table.settle()
    table.service.load_dice(3)
    alice.card(check).press("+1d6")
    expect(alice.card(check).total).to_have_text("25")
    table.expect_surges("Ana", 2)
    expect(table.gm.task("Alice edited").locator).to_have_count(editor)


def test_a_waiting_bonus_survives_a_roll_being_folded_into_its_item_card(surges):
    """encounter-stats#461. The roll is copied to the item's card and deleted: the bonus follows."""
    table, _, alice = surges()
    item = item_card(alice, "Ana")
    arm(alice)
    alice.tab.evaluate(
        """(id) => void Hooks.once("createChatMessage", (attack) => {
          game.messages.get(id).update({ rolls: attack.toObject().rolls });
          attack.delete();
        })""",
        item,
    )
    table.service.load_dice(9, 9)
    data = messages.dnd5e_check(4, kind="attack")
    data["flags"]["dnd5e"]["originatingMessage"] = item
    alice.tab.evaluate(
        """async ([{ _stats, ...data }, uuid]) => void (await ChatMessage.create(
          { ...data, speaker: ChatMessage.getSpeaker({ actor: fromUuidSync(uuid) }) }))""",
        [data, table.world.uuid("Ana")],
    )
    expect(alice.card(item).total).to_have_text("18")
    table.settle()
    assert (pool(table, "Ana"), alice.character("Ana").tags.count()) == (2, 0)


def test_a_merged_cards_written_miss_is_corrected(surges):
    """foundrytodiscord#26, and real Midi-QOL cards. A miss that becomes a hit is not left as is."""
    table, _, alice = surges()
    content = (
        '<div class="midi-attack-roll dice-roll"><div class="dice-formula">1d20 + 5</div>'
        '<h4 class="dice-total failure">9</h4></div>'
        '<ul><li class="target midi-qol-hit-class failure">Goblin 1</li></ul>'
    )
    flags = {"midi-qol": {"isHit": False, "d20AttackRoll": 4}, "dnd5e": {"messageType": "usage"}}
    attack = roll(die(4), 5, kind="D20Roll", target=13)
    card = messages.message(attack, system_id="dnd5e", content=content, flags=flags)
    card = alice.tab.post(card, "Ana")
    table.reroll(alice, card, 16)
    expect(alice.card(card).total).to_have_text("21")
    table.settle()
    expect(alice.tab.card(card).locator(".failure")).to_have_count(0)


def test_the_targets_saves_on_a_spells_card_are_not_the_casters_rolls(surges):
    """ready-set-roll#574, and real Midi-QOL cards. Ana's bonus never helps her target's save."""
    table, _, alice = surges()
    flags = {
        "dnd5e": {"messageType": "usage", "activity": {"type": "save"}},
        "midi-qol": {"saveUuids": [], "failedSaveUuids": []},
    }
    spell = alice.tab.post(messages.message(system_id="dnd5e", flags=flags), "Ana")
    arm(alice)
    table.service.load_dice(9)
    saves = [stored(roll(die(face), 2, kind="D20Roll")) for face in (6, 11)]
    edit(alice, spell, {"rolls": [stored(roll(die(5, 4, sides=6), kind="DamageRoll")), *saves]})
    table.settle()
    assert totals(table, spell) == [9, 8, 13], alice.card(spell).locator.inner_text()
    expect(alice.character("Ana").tags).to_have_text("+1d12")


def test_a_waiting_bonus_skips_the_discarded_half_of_advantage(surges):
    """Beyond20#893, #295. Advantage comes as two whole rolls. The bonus is not lost on the 4."""
    table, _, alice = surges()
    arm(alice)
    table.service.load_dice(6)
    content = '<p><span class="beyond20-roll-detail-discarded">9</span> <span>22</span></p>'
    two = messages.message(roll(die(4), 5), roll(die(17), 5), system_id="dnd5e", content=content)
    check = alice.tab.post(two, "Ana")
    table.settle()
    assert totals(table, check) == [9, 28]


def test_a_roll_on_a_gms_request_card_can_be_rerolled(surges):
    """monks-tokenbar#354. A player's roll is added to the GM's card, which has no speaker."""
    table, gm, alice = surges()
    asked = gm.tab.post(messages.message(system_id="dnd5e", content="<p>Everyone, a save</p>"))
    made = {"actorid": table.world.named("Ana")["_id"], "roll": roll(die(4), 5, kind="D20Roll")}
    edit(gm, asked, {"rolls": [stored(made["roll"])], "flags.monks-tokenbar.token1": made})
    expect(alice.card(asked).offer("Reroll")).to_be_enabled()


def test_the_systems_own_reroll_does_not_reopen_a_final_roll(surges):
    """monks-tokenbar#530, pf2e#17942. pf2e replaces the card, and a surge has rerolled it once."""
    table, _, alice = surges("pf2e")
    strike = alice.tab.post(messages.pf2e_strike(3), "Ana")
    table.reroll(alice, strike, 5)
    expect(alice.card(strike).notes).to_contain_text("10 → 12")
    again = messages.pf2e_strike(6, hero_point=True)
    table.world.delete(f"ChatMessage.{strike}", user="Alice")
    replaced = alice.card(alice.tab.post(again, "Ana"))
    table.settle()
    expect(alice.bar.open("Ana").locator).to_contain_text("That roll is final")
    expect(replaced.offer("Reroll")).to_have_count(0)
    alice.page.keyboard.press("Escape")


def test_a_roll_made_private_afterwards_rerolls_in_private(surges):
    """pf2e#21346. The GM hides a roll made openly by mistake. Bob does not learn the new total."""
    table, gm, alice = surges()
    bob = table.seats[2]
    lore = alice.tab.roll("Ana", 3, 700)
    expect(alice.card(lore).offer("Reroll")).to_be_enabled()
    edit(gm, lore, {"whisper": [gm.tab.user_id]})
    expect(bob.card(lore).total).to_have_text("?")
    table.reroll(alice, lore, 14)
    expect(gm.card(lore).total).to_have_text("714")
    bob.character("Ana").expect_balance(SURGES, 2)
    expect(bob.entry("to reroll the dice").locator).to_be_visible()
    assert "714" not in bob.page.inner_text("body")


def test_a_wild_shaped_character_keeps_her_buttons_and_round_limit(surges):
    """dnd5e#1468, #2096. The beast is a new actor, and level 5 allows 2 a round in any shape."""
    table, gm, alice = surges()
    gm.tab.start_combat()
    bite = alice.tab.post(messages.dnd5e_check(4, kind="attack"), badger := wild_shape(table))
    expect(alice.card(bite).offer("Reroll")).to_be_enabled()
    gm.tab.next_turn()
    table.settle()
    ana = table.world.uuid("Ana")
    answers = [alice.send("surges.extra_action", who=ana)["result"] for _ in range(3)]
    assert answers == ["ok", "ok", "round_limit"]
    token = f"{table.world.uuid('Crypt')}.Token.TokenAna00000000"
    table.world.update(token, {"actorId": table.world.named("Ana")["_id"]})
    table.world.delete(badger)


def test_a_pc_with_an_unlinked_token_gets_buttons(surges):
    """daggerheart#91, dnd4eBeta#150. Her roll counts, and the GM is told to link the token."""
    table, gm, alice = surges()
    crypt = table.world.uuid("Crypt")
    loose = {
        "name": "Ana’s other token",
        "actorId": table.world.named("Ana")["_id"],
        "actorLink": False,
    }
    token = table.world.create("Token", loose, parent=crypt)
    table.settle()
    leap = alice.tab.roll(f"{token}.Actor.{loose['actorId']}", 3, 5)
    table.reroll(alice, leap, 14)
    expect(alice.card(leap).total).to_have_text("19")
    expect(gm.task("token is not linked").locator).to_be_visible()
    table.world.delete(token)


def test_a_failed_effort_comes_out_of_temporary_hp_first(surges):
    """dnd5e#280. With 8 temporary HP, losing 5 leaves 3 of them and all 40 real ones."""
    table, _, alice = surges()
    alice.tab.update_actor("Ana", {"system.attributes.hp.temp": 8})
    table.arrange("surges.effort", "Ana")
    table.service.load_dice(2, 1, 2, 2, 1)
    check = alice.tab.post(messages.dnd5e_check(3, dc=25), "Ana")
    expect(alice.card(check).notes).to_contain_text("failed")
    table.settle()
    hp = table.world.named("Ana")["system"]["attributes"]["hp"]
    assert (hp["value"], hp["temp"]) == (40, 3)

    table.gm.entry("used Extreme Effort").submit("Undo")
    table.expect_stored("Ana", "system.attributes.hp.temp", 8)
    expect(alice.card(check).notes.locator("s")).to_have_count(3)


def test_acting_out_of_turn_among_tied_foes_gives_none_a_second_turn(new_table):
    """xdy-pf2e-workbench#1433. Bo cuts in on the second of two tied goblins, who goes next."""
    table = new_table(14, "pf1")
    table.settle = Quiet(table)
    (gm,) = table.begin(HERO, players=[])
    fight = gm.tab.start_combat("Ana", "Goblin 1", "Goblin 2", "Bo")
    for each in table.world.get(f"Combat.{fight}")["combatants"][1:3]:
        table.world.update(f"Combat.{fight}.Combatant.{each['_id']}", {"initiative": 19})
    table.settle()
    gm.tab.next_turn()
    gm.tab.next_turn()
    acting = gm.tab.evaluate("game.combat.combatant.name")
    gm.character("Bo").unfold(HERO).press("Act out of turn")
    gm.tab.wait_for("game.combat.combatant.name === 'Bo'")
    table.settle()
    gm.tab.next_turn()
    order = gm.tab.evaluate("game.combat.turns.map((c) => c.name)")
    assert (gm.tab.evaluate("game.combat.combatant.name"), order[2:]) == (acting, ["Bo", acting])


def test_an_initiative_reroll_moves_the_fight_that_it_was_rolled_for(surges):
    """dnd5e#2255. Ana is also in a fight left open on another map, which does not change."""
    table, _, alice = surges()
    old = new_fight(table, "Tavern", {"Ana": 11}, round=3, turn=0)
    table.world.update(old, {"active": False})
    new = new_fight(table, "Crypt", {"Ana": 8, "Bo": 15})
    table.settle()
    rolled = alice.tab.roll("Ana", 3, 5, flags={"core": {"initiativeRoll": True}})
    table.world.update(old, {"round": 4})
    table.gm.come_back()
    table.settle()
    table.reroll(alice, rolled, 14)
    expect(alice.card(rolled).total).to_have_text("19")
    table.settle()
    assert [table.world.get(each)["combatants"][0]["initiative"] for each in (new, old)] == [19, 11]


def test_a_leap_of_centuries_ends_a_temporary_surge(surges):
    """calendar-weather#198. Ten minutes have passed, however far the clock went."""
    table, gm, _ = surges()
    table.arrange("surges.award", "Ana")
    gm.character("Ana").expect_balance(SURGES, 4)
    gm.tab.advance_time(47_000_000_000)
    expect(gm.character("Ana").meter(SURGES).locator("b")).to_have_text("3")


def test_the_gm_undoes_from_a_card_and_from_an_older_page(surges):
    table, gm, alice = surges()
    alice.character("Ana").unfold(SURGES).press("Extra reaction")
    table.expect_surges("Ana", 2)
    climb = alice.tab.roll("Ana", 3, 5)
    table.reroll(alice, climb, 14)
    expect(gm.card(climb).total).to_have_text("19")

    gm.tab.context_menu(climb).get_by_text("Undo").click()
    expect(gm.card(climb).form).to_contain_text("8 → 19")
    gm.card(climb).form.locator("[type=submit]").click()
    expect(alice.card(climb).total).to_have_text("8")

    alice.character("Ana").press("Extra action")
    table.expect_surges("Ana", 1)
    for number in range(9):
        table.arrange("note", note=f"Note {number}")
    expect(gm.entry("Note 8").locator).to_be_visible()
    for link in ("Show more", "Older"):
        gm.panel.get_by_role("button", name=link, exact=True).click()
    reaction = gm.entry("extra reaction")
    reaction.press("Undo")
    expect(reaction.form.locator("li")).to_have_text(["Ana spent 1 surge on an extra action."])
    assert gm.tab.axe("#tablewarden-panel") == []
    reaction.form.locator("[type=submit]").click()

    table.expect_surges("Ana", 3)
    expect(reaction.locator).to_contain_text("(Undone.)")
    gm.panel.get_by_role("button", name="Newer", exact=True).click()


def test_set_up_leaves_the_old_chat_log_alone(new_table):
    table = new_table(13)
    table.settle = Quiet(table)
    old = table.gm.tab.roll("Ana", 3, 5)
    table.world.backdate(f"ChatMessage.{old}", 86_400)

    (gm,) = table.begin(SURGES, players=[])
    gm.tab.reload()
    gm.expect_status("live")
    edit(gm, old, {"whisper": [gm.tab.user_id]})
    table.settle()

    def recorded():
        return [line for line in table.service.logs() if line.get("command") == "roll.dice"]

    assert recorded() == []
    gm.tab.roll("Ana", 3, 5)
    assert len(wait_until(recorded)) == 1
