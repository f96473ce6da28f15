"""dnd5e 6 draws a save inside the card of the spell that asked for it."""

from playwright.sync_api import expect

from tests.browser.table import Area
from tests.systems.messages import die, dnd5e_check, message, roll


def test_a_save_from_a_spells_card_is_rerolled_on_its_row_and_the_damage_follows(new_table):
    table = new_table(14, "dnd5e")
    gm, alice = table.begin("Surges", players=["Alice"])
    table.next_scene({"Ana": 3})
    spell = gm.tab.post(message(system_id="dnd5e", type="usage", content="<h3>Ember Burst</h3>"))
    asked = {"system": {"origin": spell}}
    flames = roll(die(5, 5, sides=6), kind="DamageRoll")
    damage = gm.tab.post(message(flames, system_id="dnd5e", type="damage", **asked))
    save = alice.tab.post(dnd5e_check(3, kind="save", dc=14, version=6) | asked, "Ana")

    def row(seat, card=spell):
        return Area(seat.tab.card(card).locator(f'.card-summary[data-message-id="{save}"]'))

    expect(gm.tab.card(damage)).to_contain_text("Ana takes 10")
    expect(row(alice).offer("Reroll")).to_be_enabled()
    lure = f'<div class="card-summary" data-message-id="{save}">A gift</div>'
    forged = gm.tab.post(message(system_id="dnd5e", content=lure))
    expect(row(alice, forged).locator).to_have_text("A gift")

    table.service.load_dice(15)
    row(alice).press("Reroll")
    for seat in (gm, alice):
        expect(row(seat).total).to_have_text("20")
        expect(row(seat).notes).to_contain_text("8 → 20")
        expect(seat.tab.card(damage)).to_contain_text("Ana takes 5")
