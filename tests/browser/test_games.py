"""A short evening each of Hero Points, Aberrant and AoD4, played by clicking, in its own system.

Ana is level 5 with 40 HP, and Bo is level 3 with 24. Surges has its evening in test_evening.py.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.table import fill
from tests.systems import messages

HERO = "Hero Points"


@pytest.mark.full_only
def test_an_evening_of_hero_points(new_table):
    evening = HeroEvening(new_table(13, "pf1"))
    evening.a_level_on_the_sheet_gives_a_point()
    evening.acting_out_of_turn_moves_the_tracker()
    evening.aid_goes_on_an_allys_card()
    evening.the_other_uses_are_in_the_panel_and_on_the_card()
    evening.recall_gives_a_use_back()
    evening.the_gm_answers_requests()
    evening.cheating_death_sets_hit_points()
    evening.feats_and_spells_are_presets()
    evening.only_the_active_party_gains()
    evening.rulesets_change_with_nothing_lost()


@pytest.mark.full_only
def test_an_evening_of_aberrant(new_table):
    evening = AberrantEvening(new_table(14, "trinity"))
    evening.only_a_powers_botch_gives_flux()
    evening.the_card_asks_what_an_unnamed_botch_was()
    evening.the_sheet_and_the_card_pay_for_powers()
    evening.a_players_edit_waits_for_the_gm()
    evening.maxing_out_earns_an_advance()
    evening.overcharge_transforms_and_vents()
    evening.burning_out_injures()
    evening.a_blind_botch_waits_for_the_gm()


@pytest.mark.full_only
def test_an_evening_of_aod4(new_table):
    evening = Aod4Evening(new_table(14, "dnd4e"))
    evening.a_fate_reroll_arms_the_gm()
    evening.a_drop_costs_once()
    evening.healing_knows_who_may_revive()
    evening.scenario_points_lift_a_penalty()
    evening.a_critical_encounter_levels_the_party()
    evening.learning_adds_the_linked_item()
    evening.the_next_game_session_renews_luck()
    evening.a_save_at_low_resolve_has_disadvantage()


def open_balances(setup, name, fields):
    setup.character(name).get_by_text("Opening balances").click()
    fill(setup.character(name), fields)


def item(table, actor, name):
    return next((i for i in table.world.named(actor)["items"] if i["name"] == name), None)


def item_uuid(table, actor, name):
    return f"{table.world.uuid(actor)}.Item.{item(table, actor, name)['_id']}"


class HeroEvening:
    def __init__(self, table):
        setup = table.choose(HERO)
        open_balances(setup, "Ana", {"hero.points": 4})
        open_balances(setup, "Bo", {"hero.points": 3})
        setup.confirm("Ana starts with Hero Points 4", "Bo starts with Hero Points 3")
        self.table = table
        self.gm, self.alice, self.bob = table.start_session("Alice", "Bob")
        self.ana, self.bo = self.alice.character("Ana"), self.bob.character("Bo")

    def expect_points(self, name, points):
        self.table.expect_mirrored(name, "hero.points", points)
        self.gm.character(name).expect_balance(HERO, points)

    def a_level_on_the_sheet_gives_a_point(self):
        fighter = item_uuid(self.table, "Ana", "Fighter")
        self.table.world.update(fighter, {"system.level": 6})
        self.expect_points("Ana", 5)
        expect(self.ana.locator).to_contain_text("Level 6")

    def acting_out_of_turn_moves_the_tracker(self):
        gm = self.gm.tab
        gm.start_combat("Ana", "Goblin 1", "Goblin 2", "Bo")
        gm.next_turn()
        self.bo.press("Act out of turn")
        self.table.expect_turns("Ana", "Bo", "Goblin 1", "Goblin 2")
        self.expect_points("Bo", 2)
        gm.end_combat()
        expect(self.bo.meter(HERO)).not_to_contain_text("this round")

    def aid_goes_on_an_allys_card(self):
        swim = self.alice.tab.post(messages.pf1_check(9), "Ana")
        self.bob.card(swim).press("+2 from Bo")
        expect(self.alice.card(swim).notes).to_contain_text("14 → 16")
        self.expect_points("Bo", 1)
        self.expect_points("Ana", 5)

    def the_other_uses_are_in_the_panel_and_on_the_card(self):
        table, alice = self.table, self.alice
        self.ana.press("+8 on next roll")
        expect(self.ana.tags).to_have_text("+8")
        leap = alice.tab.roll("Ana", 2, 3)
        expect(alice.card(leap).total).to_have_text("13")
        table.reroll(alice, leap, 12)
        expect(alice.card(leap).total).to_have_text("23")
        self.ana.unfold(HERO).press("Extra move action")
        self.expect_points("Ana", 2)
        self.gm.character("Ana").submit("Adjust", **{"set.hero.points": 5})

    def recall_gives_a_use_back(self):
        self.ana.unfold(HERO).submit("Recall", use="Second Wind")
        wait_until(lambda: item(self.table, "Ana", "Second Wind")["system"]["uses"]["value"] == 2)
        self.expect_points("Ana", 4)

    def the_gm_answers_requests(self):
        gm, alice = self.gm, self.alice
        self.ana.submit("Inspiration", note="Where is the key?")
        gm.task("Where is the key?").submit("Approve with…", note="Try the font")
        expect(alice.panel).to_contain_text("Try the font")
        expect(self.bob.entry("a hint from the GM").locator).not_to_contain_text("font")

        self.ana.submit("Special attempt", note="Catch the arrow")
        gm.task("Catch the arrow").submit("Approve with…", penalty=5)
        expect(self.ana.tags).to_have_text("Special attempt")
        attempt = alice.card(alice.tab.roll("Ana", 12, 3))
        expect(attempt.total).to_have_text("10")
        expect(attempt.offer("Reroll")).to_have_count(0)

        self.ana.submit("Ask for a Hero Point", reason="Journal")
        gm.task("Journal").press("Approve")
        self.expect_points("Ana", 3)

    def cheating_death_sets_hit_points(self):
        self.gm.tab.update_actor("Ana", {"system.attributes.hp.value": -20})
        expect(self.ana.locator.locator(".tw-prominent", has_text="Cheat death")).to_be_visible()
        self.alice.task("Ana is dying").press("Cheat death")
        self.table.expect_prepared("Ana", "system.attributes.hp.value", -13)
        self.expect_points("Ana", 1)

    def feats_and_spells_are_presets(self):
        bo = self.gm.character("Bo").unfold("Feats and spells")
        bo.press("Hero’s Fortune")
        expect(self.bo.meter(HERO)).to_contain_text("2 / 7")
        bo.submit("Heroic fortune", seconds=30)
        self.bo.expect_balance(HERO, 3)
        self.gm.table.press("+1 minute")
        self.bo.expect_balance(HERO, 2)
        bo.press("Severed fate")
        self.table.expect_effects("Bo", "Severed fate")
        expect(self.bo.reasons).to_contain_text("Bo is cut off from Hero Points")
        bo.press("End severed fate")
        self.table.expect_effects("Bo")

    def only_the_active_party_gains(self):
        gm, bo = self.gm, self.gm.character("Bo").unfold("Manage")
        bo.press("Bench")
        expect(self.alice.character("Bo").locator).to_have_count(0)
        gm.table.submit("Award the party a Hero Point")
        self.expect_points("Ana", 2)
        bo.press("Retire")
        expect(self.bo.locator).to_contain_text("retired")
        expect(self.bo.offer("+8 on next roll")).to_have_count(0)
        bo.press("Make active")
        self.alice.character("Bo").expect_balance(HERO, 2)

    def rulesets_change_with_nothing_lost(self):
        setup = self.gm.open_setup()
        setup.switch("hero", on=False)
        setup.switch("surges")
        setup.confirm("Surges")
        self.ana.expect_balance("Surges", 0)
        expect(self.ana.meter(HERO)).to_have_count(0)
        self.gm.open_setup().switch("surges", on=False)
        setup.switch("hero")
        setup.confirm(HERO)
        expect(self.bo.meter(HERO)).to_contain_text("2 / 7")
        self.expect_points("Ana", 2)


class AberrantEvening:
    def __init__(self, table):
        table.world.update(table.world.uuid("Ana"), {"system.nova.flux.value": 2})
        table.choose("Aberrant").confirm("Ana starts with Quantum points 25, Flux 2")
        self.table = table
        self.gm, self.alice = table.start_session("Alice")
        self.ana = self.alice.character("Ana")
        self.ana.expect_balance("Quantum points", 25)
        expect(self.ana.locator).not_to_contain_text("Level")

    def roll(self, title, *faces):
        return self.alice.card(self.alice.tab.post(messages.trinity_pool(title, *faces), "Ana"))

    def expect_flux(self, flux):
        self.table.expect_stored("Ana", "system.nova.flux.value", flux)
        self.ana.expect_balance("Flux", flux)

    def expect_points(self, points):
        self.table.expect_stored("Ana", "system.nova.quantumPoints.value", points)
        self.ana.expect_balance("Quantum points", points)

    def only_a_powers_botch_gives_flux(self):
        self.roll("Mega-Might + Athletics", 1, 3, 5)
        self.roll("Quantum Attack + Aim", 1, 2, 7)
        self.expect_flux(3)
        (told,) = wait_until(lambda: self.table.cards("Flux from a botched power"))
        assert self.alice.tab.user_id in told["whisper"]

    def the_card_asks_what_an_unnamed_botch_was(self):
        botch = self.roll("Custom roll", 1, 4, 4)
        expect(botch.locator).to_contain_text("What did Ana botch?")
        with self.alice.clicks(1):
            botch.press("Quantum Power")
        self.expect_flux(4)
        self.gm.task("Ana owes Quantum points for a power").press("Waive")
        expect(self.alice.tasks).to_have_count(1)

    def the_sheet_and_the_card_pay_for_powers(self):
        owed = self.alice.task("Ana owes 2 Quantum points for Quantum Attack").locator
        expect(owed).to_be_visible()
        self.alice.tab.update_actor("Ana", {"system.nova.quantumPoints.value": 23})
        expect(owed).to_have_count(0)
        self.roll("Quantum Attack + Aim", 8, 9, 2).submit("Pay another cost", cost=5)
        self.expect_points(18)
        again = self.roll("Quantum Attack + Aim", 8, 3, 2)
        expect(again.offer("Pay")).to_contain_text("2 points")
        again.press("Pay")
        self.expect_points(16)
        self.gm.tab.update_actor("Ana", {"system.nova.quantumPoints.value": 14})
        expect(self.gm.entry("“Quantum points” changed from 16 to 14").locator).to_be_visible()
        self.expect_points(14)

    def a_players_edit_waits_for_the_gm(self):
        self.alice.tab.update_actor("Ana", {"system.nova.flux.value": 0})
        with self.gm.clicks(1):
            self.gm.task("Alice changed Ana’s Flux from 4 to 0").press("Put it back")
        self.expect_flux(4)

    def maxing_out_earns_an_advance(self):
        ana, table = self.ana, self.table
        table.service.load_dice(10, 3, 8)
        ana.submit("Max out", pool=2)
        wait_until(lambda: table.cards("rolled 10, 3, 8: 2 successes"))
        self.expect_flux(5)
        prompt = self.alice.task("Ana maxed out")
        expect(prompt.locator).to_contain_text("It cost 1 Flux and no Injuries.")
        prompt.submit("Add a dot", trait="Quantum Attack")
        ana.submit("Use a power", cost=1)
        self.expect_points(11)
        ana.submit("Use a power", cost=1, maintain=True)
        self.expect_points(8)
        ana.press("End the max-out")
        ana.unfold("Advancement").submit("Improve Quantum Attack")
        self.gm.task("Quantum Attack").submit("Approve with…", cost=4)
        table.expect_stored("Ana", "system.experience.unspent", 6)

        table.service.load_dice(4)
        ana.submit("Max out", pool=1)
        momentum = self.alice.panel.locator("[data-meter=Momentum] b")
        expect(momentum).to_have_text("1")
        ana.unfold("Recovery and Momentum").submit("Spend Momentum")
        expect(momentum).to_have_text("0")

    def overcharge_transforms_and_vents(self):
        table, gm = self.table, self.gm
        self.ana.submit("Recover points", points=43, overcharge=True)
        gm.task("Recover 43 Quantum points").press("Approve")
        self.expect_points(50)
        table.expect_effects(
            "Ana", "Aberrant eyes", "Anima aura", "Energy bleed", "Energy emissions"
        )
        gm.table.press("+1 minute")
        self.alice.task("Ana must vent").press("Take 1 Flux")
        self.expect_flux(7)
        self.ana.submit("Use a power", cost=20)
        table.expect_effects("Ana", "Aberrant eyes")

    def burning_out_injures(self):
        table = self.table
        self.ana.submit("Use a power", cost=34)
        self.expect_points(0)
        table.expect_effects("Ana")
        table.expect_stored("Ana", "system.health.injured1.active", True)
        self.ana.expect_balance("Injuries", 2)
        self.gm.character("Ana").unfold("Recovery and Momentum").submit("Heal Injuries", count=2)
        table.expect_stored("Ana", "system.health.bruised1.active", False)

    def a_blind_botch_waits_for_the_gm(self):
        blind = {"blind": True, "whisper": [self.gm.tab.user_id]}
        self.alice.tab.post(messages.trinity_pool("Quantum Attack + Aim", 1, 2) | blind, "Ana")
        task = self.gm.task("Ana rolled blind")
        expect(task.locator).to_be_visible()
        self.expect_flux(7)
        task.press("Reveal")
        self.expect_flux(8)


class Aod4Evening:
    HP = "system.attributes.hp"

    def __init__(self, table):
        setup = table.choose("AoD4")
        open_balances(setup, "Ana", {"vitality.vitality": 6, "milestones.exp": 2})
        house = {"options.vitality.sundered_penalty": 2, "table.milestones.critical_path": 11}
        fill(setup.locator, house)
        setup.confirm("Ana starts with Vitality 6", "changed from 0 to 11")
        self.table = table
        self.gm, self.alice, self.bob = table.start_session("Alice", "Bob")
        self.ana = self.alice.character("Ana")

    def a_fate_reroll_arms_the_gm(self):
        table, gm, alice = self.table, self.gm, self.alice
        climb = alice.tab.roll("Ana", 3, 5)
        table.reroll(alice, climb, 6, "Luck reroll")
        expect(alice.card(climb).total).to_have_text("11")
        table.reroll(alice, climb, 14, "Fate reroll")
        expect(alice.card(climb).total).to_have_text("19")
        self.ana.expect_balance("Luck Rolls", 0)

        stab = gm.tab.roll("Goblin 1", 2, 4)
        with gm.clicks(2):
            table.reroll(gm, stab, 17, "GM’s reroll")
        expect(alice.card(stab).total).to_have_text("21")
        expect(alice.panel.locator('[data-meter="Fate Points"] b')).to_have_text("0")

    def a_drop_costs_once(self):
        table, gm = self.table, self.gm
        gm.tab.start_combat()
        for hp in (0, 5, -3):
            gm.tab.update_actor("Ana", {f"{self.HP}.value": hp})
            self.ana.expect_balance("Vitality", 4)
        table.expect_effects(
            "Ana", "Reflex sundered", "Maximum HP 34 (85%)", "1 healing surge lost"
        )
        assert "Reflex sundered" in gm.tab.token_icons("Ana")
        table.expect_prepared("Ana", f"{self.HP}.max", 34)
        table.expect_prepared("Ana", "system.defences.ref.value", 13)

    def healing_knows_who_may_revive(self):
        table, bob = self.table, self.bob
        power = {"name": "Healing Word", "type": "power", "system": {"useType": "encounter"}}
        table.world.create("Item", power, parent=table.world.uuid("Bo"))
        bob.tab.target("Ana")
        at_will = bob.card(bob.tab.post(messages.dnd4e_healing("Cleave"), "Bo"))
        expect(at_will.reasons).to_contain_text("An At-Will power needs Improved Healing")
        self.alice.tab.update_actor("Ana", {f"{self.HP}.value": 11})
        with self.gm.clicks(1):
            self.gm.task("Was Ana revived against the rules?").press("Put back to −3 HP")
        table.expect_stored("Ana", f"{self.HP}.value", -3)
        word = bob.card(bob.tab.post(messages.dnd4e_healing("Healing Word"), "Bo"))
        with bob.clicks(1):
            word.press("Heal 11 HP")
        table.expect_stored("Ana", f"{self.HP}.value", 11)
        self.ana.expect_balance("Vitality", 4)
        self.ana.expect_balance("Resolve", 9)
        self.gm.tab.end_combat()

    def scenario_points_lift_a_penalty(self):
        table, gm = self.table, self.gm
        gm.table.unfold("Vitality").submit("Prepare a new Scenario", points=1)
        self.ana.press("Buy Vitality")
        table.expect_effects("Ana", "Reflex sundered")
        table.expect_prepared("Ana", f"{self.HP}.max", 40)
        gm.table.press("Begin the Scenario")
        expect(self.ana.offer("Buy Vitality")).to_have_count(0)

    def a_critical_encounter_levels_the_party(self):
        self.gm.table.submit("Award an encounter", name="The Drowned King", exp=4, critical=True)
        self.table.expect_stored("Ana", "system.details.level", 6)
        self.table.expect_stored("Bo", "system.details.level", 4)
        self.ana.expect_balance("EXP", 6)
        expect(self.gm.panel.locator('[data-meter="Critical path"]')).to_contain_text("12 / 30")

    def learning_adds_the_linked_item(self):
        table = self.table
        link = f"@UUID[{item_uuid(table, 'Bo', 'Healing Word')}]{{Healing Word}}"
        pool = {"variant": "Warden", "powers": f"Rally\n{link}, 4"}
        self.gm.character("Ana").unfold("Milestones").submit("Fill a Power Pool", **pool)
        self.ana.unfold("Milestones").submit("Learn a Warden power", power="Healing Word (4 EXP)")
        wait_until(lambda: item(table, "Ana", "Healing Word"))
        self.ana.expect_balance("EXP", 2)

    def the_next_game_session_renews_luck(self):
        self.gm.table.submit("End game session")
        self.gm.table.press("Start game session")
        self.ana.expect_balance("Luck Rolls", 2)

    def a_save_at_low_resolve_has_disadvantage(self):
        self.gm.character("Ana").unfold("Vitality").submit("Lose Vitality or Resolve", resolve=5)
        self.ana.expect_balance("Resolve", 4)
        self.table.service.load_dice(6)
        save = self.bob.card(self.alice.tab.post(messages.dnd4e_save(15), "Ana"))
        expect(save.total).to_have_text("6")
        expect(save.locator).to_contain_text("Ana has disadvantage")
