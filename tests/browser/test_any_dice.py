"""A table's own ruleset files, pasted into the panel and played with dice other than a d20."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.quiet import Quiet
from tests.systems import messages

CUSTOM = Path(__file__).parents[1] / "scenarios/custom"
PLOT, CHIPS = ((CUSTOM / f"{name}/{name}.toml").read_text() for name in ("plot", "chips"))


def begin(table, text):
    """Defines a ruleset beside Hero Points, whose d20s it does not share. Returns the seats."""
    table.set_up("Hero Points")
    table.arrange("ruleset.define", text=text)
    return table.start_session("Alice")


def expect_dice(table, message, faces, total):
    for seat in table.seats:
        card = seat.card(message)
        expect(card.total).to_have_text(str(total))
        expect(card.locator.locator(".dice-rolls .roll")).to_have_text(faces)


def test_fate_dice_are_rerolled_a_bargain_is_accepted_and_the_review_counts_both(new_table):
    table = new_table(13, dice_so_nice="present")
    gm, alice = begin(table, PLOT)
    ana = alice.character("Ana")
    ana.expect_balance("Plot Points", 3)

    message = alice.tab.roll("Ana", [-1, -1, 0, 1], formula="4dF + 2", flavor="Athletics")
    card = alice.card(message)
    expect(card.locator.locator("[data-offer] > span[dir]")).to_have_text(
        ["Lean on a trait", "Throw again"]
    )
    expect_dice(table, message, ["-", "-", "", "+"], 1)
    table.service.load_dice(1, 1, 0, 1)
    card.press("Throw again")
    expect_dice(table, message, ["+", "+", "", "+"], 5)
    assert [shown["faces"] for shown in wait_until(gm.tab.dice_shown)] == [[1, 1, 0, 1]]
    card.press("Lean on a trait")
    expect_dice(table, message, ["+", "+", "", "+"], 7)
    ana.expect_balance("Plot Points", 1)

    gm.character("Ana").unfold("Plot Points").submit("A trait makes trouble", note="An old debt")
    bargain = alice.task("An old debt")
    expect(bargain.locator).to_contain_text("gains 1 Plot Point, or costs 1 Plot Point to decline")
    bargain.press("Accept")
    ana.expect_balance("Plot Points", 2)
    expect(gm.tasks).to_have_count(0)

    with gm.page.context.expect_page() as opened:
        gm.panel.get_by_role("button", name="Review").click()
    review = opened.value
    expect(review.locator(".timeline")).to_contain_text("Ana accepted the GM’s offer")
    figures = review.locator("table", has_text="Plot Points").locator("tr", has_text="Ana")
    expect(figures.locator("td")).to_have_text(["0", "+4", "−2", "2"])


@pytest.mark.full_only
def test_an_exploding_best_of_two_is_rerolled_and_damage_and_chat_are_left_alone(new_table):
    table = new_table(14, "dnd5e")
    settle = Quiet(table)
    gm, alice = begin(table, CHIPS)

    message = alice.tab.roll("Ana", [3, 2], formula="{1d8x,1d6x}kh + 1", flavor="Fighting")
    expect_dice(table, message, ["3", "2"], 4)
    table.service.load_dice(5, 6, 6, 2)
    alice.card(message).press("Redeal")
    expect_dice(table, message, ["5", "6", "6", "2"], 15)
    alice.character("Ana").expect_balance("Chips", 2)
    expect(gm.card(message).offer("The house redeals")).to_be_attached()
    expect(alice.card(message).offer("The house redeals")).to_have_count(0)

    wound = messages.roll(messages.die(4, 5, sides=6), 3, kind="DamageRoll")
    damage = alice.tab.post(messages.message(wound, system_id="dnd5e"), "Ana")
    chat = alice.tab.post({"content": "I rolled 2d6 for that."}, "Ana")
    settle()
    for seat in table.seats:
        for plain in (damage, chat):
            expect(seat.card(plain).locator).to_be_visible()
            expect(seat.card(plain).locator.locator("[data-offer]")).to_have_count(0)
    expect(alice.card(message).offer("Redeal")).to_be_enabled()
