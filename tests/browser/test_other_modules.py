"""Spends on the cards of other modules, imitated by the messages and updates that they leave."""

from playwright.sync_api import expect

from tests.systems.messages import dnd5e_check
from tests.systems.module_messages import beyond20, midi_attack, tokenbar


def edit(seat, message, changes):
    script = "async ([id, changes]) => void (await game.messages.get(id).update(changes))"
    seat.tab.evaluate(script, [message, changes])


def a_private_request_is_rerolled_in_private(table, gm, alice, bob):
    ana, bo = (table.world.named(name)["_id"] for name in ("Ana", "Bo"))
    request = gm.tab.post(tokenbar({ana: None, bo: None}, mode="gmroll"))
    for faces in ({ana: None, bo: 12}, {ana: 4, bo: 12}):
        rolled = tokenbar(faces, mode="gmroll")
        edit(gm, request, {"rolls": rolled["rolls"]})
        edit(gm, request, {"content": rolled["content"], "flags": rolled["flags"]})
    table.reroll(alice, request, 18)
    expect(gm.tab.card(request).locator(".total")).to_have_text(["23", "17"])
    assert table.message(request)["flags"]["monks-tokenbar"][f"tokenT{ana}"]["passed"] is True
    table.expect_surges("Ana", 2)
    expect(alice.panel).to_contain_text("9 → 23")
    assert "→ 23" not in bob.page.inner_text("body")


def a_bonus_outlasts_midis_own_verdict(table, gm, alice):
    judged = midi_attack(4, 13)
    early = judged | {"content": judged["content"].partition('<li class="target')[0] + "</ul>"}
    attack = alice.tab.post(early, "Ana")
    table.service.load_dice(6)
    alice.card(attack).press("+1d6")
    expect(alice.card(attack).total).to_contain_text("15")
    edit(alice, attack, {"content": judged["content"], "rolls": judged["rolls"]})
    expect(alice.tab.card(attack).locator(".target.success")).to_have_count(1)
    expect(alice.card(attack).total).to_contain_text("15")
    expect(gm.tasks.filter(has_text="it now hits")).to_have_count(1)


def a_reroll_throws_each_die_of_advantage(table, alice, card, dice, total):
    check = alice.tab.post(card, "Ana")
    table.service.load_dice(*dice)
    alice.card(check).press("Reroll")
    expect(alice.card(check).notes).to_contain_text(f"→ {total}")
    expect(alice.tab.card(check).get_by_text(str(total), exact=True)).to_have_count(1)


def test_spends_follow_the_cards_of_other_modules(new_table):
    table = new_table(14, "dnd5e")
    gm, alice, bob = table.begin("Surges", players=["Alice", "Bob"])
    table.next_scene({"Ana": 3})
    a_private_request_is_rerolled_in_private(table, gm, alice, bob)
    a_bonus_outlasts_midis_own_verdict(table, gm, alice)
    table.next_scene({"Ana": 3})
    a_reroll_throws_each_die_of_advantage(table, alice, beyond20(4, 7, keep=max), (3, 19), 24)
    elven = dnd5e_check(4, 7, 2, keep="adv2", kind="attack")
    a_reroll_throws_each_die_of_advantage(table, alice, elven, (3, 5, 17), 22)
