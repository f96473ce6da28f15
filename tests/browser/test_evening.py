"""An evening of Surges, from pairing to a crash, with a GM and two players in real browsers.

Ana is level 5: a pool of 3, and 2 spends a round. Bo is level 3: a pool of 2, and 1 spend a round.
"""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import GENERATIONS, wait_until

SURGES = "Surges"


@pytest.mark.parametrize("generation", GENERATIONS)
def test_an_evening_of_surges(new_table, generation):
    table = new_table(generation)
    Evening(table).play()

    # The fixture checks each of these frames against the protocol.
    kinds = {json.loads(frame)["type"] for frame in table.sent}
    assert kinds >= {"pair", "hello", "claim", "message", "actors", "combat", "command", "ack"}


@pytest.mark.full_only
def test_the_evening_in_firefox(new_table):
    Evening(new_table(14, browser="firefox")).play()


@pytest.mark.parametrize("generation", GENERATIONS)
@pytest.mark.full_only
def test_a_gm_who_missed_a_wound_does_not_overwrite_it(new_table, generation):
    table = new_table(generation, reconnect="stale")
    gm, alice, _ = table.begin("Surges")
    table.expect_mirrored("Ana", "surges.pool", 1)
    gm.tab.disconnect()
    gm.tab.reconnect()
    gm.expect_status("live")

    gm.tab.disconnect()
    alice.tab.update_actor("Ana", {"system.health.value": 12})
    gm.tab.reconnect()
    gm.expect_status("behind")
    alice.expect_status("gm_not_connected")

    gm.panel.get_by_role("button", name="Reload").click()
    alice.expect_status("live")
    alice.character("Ana").press("Extreme Effort")
    expect(alice.character("Ana").offer("Cancel Extreme Effort")).to_be_visible()
    gm.card(alice.tab.roll("Ana", 2)).press("Failure")
    table.expect_stored("Ana", "system.health.value", 7)


class Evening:
    def __init__(self, table):
        self.table = table
        self.gm, self.alice, self.bob = table.begin("Surges")
        self.ana, self.bo = self.alice.character("Ana"), self.bob.character("Bo")

    def play(self):
        self.each_pc_opens_with_a_surge()
        self.a_reroll_stands_and_the_round_has_a_limit()
        self.one_complication_is_approved_and_one_denied()
        self.a_failed_effort_costs_once_and_is_undone()
        self.temporary_surges_end()
        self.a_spend_is_its_owners_and_lands_once()
        self.a_request_survives_a_crash()

    def expect_surges(self, name, pool, temporary=0):
        for seat in (self.gm, self.alice, self.bob):
            seat.character(name).expect_balance(SURGES, pool + temporary)
        self.table.expect_mirrored(name, "surges.pool", pool)
        self.table.expect_mirrored(name, "surges.temporary", temporary)

    def set_pool(self, name, pool):
        self.gm.character(name).submit("Adjust", **{"set.surges.pool": pool})
        self.expect_surges(name, pool)

    def each_pc_opens_with_a_surge(self):
        self.expect_surges("Ana", 1)
        self.expect_surges("Bo", 1)

    def a_reroll_stands_and_the_round_has_a_limit(self):
        gm, bob, world = self.gm, self.bob, self.table.world
        self.set_pool("Bo", 2)
        gm.tab.start_combat()
        expect(self.bo.meter(SURGES)).to_contain_text("1 of 1 left")

        first = bob.tab.roll("Bo", 15, 3)
        messages = len(world.all("ChatMessage"))
        self.table.service.load_dice(4)
        bob.card(first).press("Reroll")
        for seat in (gm, self.alice, bob):
            expect(seat.tab.card(first).locator(".dice-total")).to_have_text("7")
            expect(seat.tab.card(first).locator(".tw-notes")).to_contain_text("18")
        self.expect_surges("Bo", 1)
        assert len(world.all("ChatMessage")) == messages

        second = bob.card(bob.tab.roll("Bo", 2, 3))
        expect(bob.bar.open("Bo").locator).to_contain_text("Level 3 allows 1 surge a round")
        bob.page.keyboard.press("Escape")
        expect(second.offer("Reroll")).to_have_count(0)
        assert bob.send("surges.extra_action", who=world.uuid("Bo"))["result"] == "round_limit"
        self.expect_surges("Bo", 1)

        gm.tab.next_round()
        expect(self.bo.meter(SURGES)).to_contain_text("1 of 1 left")
        third = bob.tab.roll("Bo", 2, 3)
        self.table.service.load_dice(19)
        bob.card(third).press("Reroll")
        expect(bob.tab.card(third).locator(".dice-total")).to_have_text("22")
        self.expect_surges("Bo", 0)
        gm.tab.end_combat()
        gm.task("pivotal event").press("Skip")

    def one_complication_is_approved_and_one_denied(self):
        gm = self.gm
        self.set_pool("Ana", 3)
        self.ana.submit("Complication", note="A <b>rope</b> bridge")
        self.ana.submit("Complication", note="A friendly dragon")
        expect(gm.badge).to_have_text("2")
        expect(self.bob.tasks).to_have_count(0)

        gm.task("A <b>rope</b> bridge").press("Approve")
        self.expect_surges("Ana", 2)
        gm.task("A friendly dragon").press("Deny")
        expect(self.alice.tasks).to_have_count(0)
        expect(self.ana.meter(SURGES)).not_to_contain_text("held")
        self.expect_surges("Ana", 2)
        gm.task("Still to be played").press("Played")

    def a_failed_effort_costs_once_and_is_undone(self):
        table, gm = self.table, self.gm
        self.ana.press("Extreme Effort")
        expect(self.ana.offer("Cancel Extreme Effort")).to_be_visible()
        table.service.load_dice(3, 1, 12, 9, 6)
        roll = self.alice.tab.roll("Ana", 2, 1)
        expect(gm.tab.card(roll).locator(".dice-total")).to_have_text("5")

        gm.card(roll).offer("Failure").dblclick()
        expect(self.alice.tab.card(roll).locator(".dice-total")).to_have_text("19")
        self.expect_surges("Ana", 1)
        table.expect_stored("Ana", "system.health.value", 35)
        table.expect_stored("Ana", "system.power.value", 15)

        gm.tab.reload()  # A new writer is sent whatever may not have landed.
        gm.expect_status("live")
        gm.entry("Extreme Effort failed").submit("Undo")
        table.expect_stored("Ana", "system.health.value", 40)
        table.expect_stored("Ana", "system.power.value", 20)
        expect(gm.tab.card(roll).locator(".tw-notes")).to_contain_text("(Undone.)")
        gm.card(roll).press("Success")

    def temporary_surges_end(self):
        gm = self.gm
        self.set_pool("Bo", 2)
        gm.character("Bo").submit("Award a surge")
        self.expect_surges("Bo", 2, temporary=1)
        gm.table.press("End scene")
        self.expect_surges("Bo", 2)

        gm.character("Bo").submit("Award a surge")
        gm.tab.advance_time(540)
        expect(self.bo.meter(SURGES)).to_contain_text("next ends in 1 minute")
        gm.table.press("+1 minute")
        self.expect_surges("Bo", 2)

    def a_spend_is_its_owners_and_lands_once(self):
        table, bo = self.table, self.table.world.uuid("Bo")
        expect(self.alice.character("Bo").locator.get_by_role("button")).to_have_count(0)
        assert self.alice.send("surges.extra_action", who=bo)["result"] == "forbidden"

        other_tab = table.second_tab(self.gm)
        other_tab.expect_status("live")
        self.bo.unfold("Surges").offer("Extra action").dblclick()
        other_tab.character("Bo").expect_balance(SURGES, 1)
        # Cards are posted in order, so any copy of the first would be there before this one.
        other_tab.character("Ana").unfold("Surges").press("Extra reaction")
        wait_until(lambda: table.cards("extra reaction"))
        assert len(table.cards("extra action")) == 1
        self.expect_surges("Bo", 1)
        self.expect_surges("Ana", 0)
        other_tab.tab.close()

    def a_request_survives_a_crash(self):
        table, gm, bob = self.table, self.gm, self.bob
        self.bo.submit("Complication", note="The tide turns")
        expect(gm.badge).to_have_text("1")

        table.service.kill()
        bob.expect_status("no_service")
        self.bo.expect_balance(SURGES, 1)
        expect(bob.task("The tide turns").offer("Withdraw")).to_be_disabled()

        table.service.start()
        for seat in (gm, self.alice, bob):
            seat.expect_status("live")
        self.expect_surges("Ana", 0)
        self.expect_surges("Bo", 1)
        gm.task("The tide turns").press("Approve")
        self.expect_surges("Bo", 0)
        expect(bob.tasks).to_have_count(0)
