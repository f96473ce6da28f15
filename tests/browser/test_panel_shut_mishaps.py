"""What goes wrong at a table whose users have only the party bar and the chat."""

import pytest
from playwright.sync_api import expect

from tests.browser.shut_table import MouseUser, ShutTable

pytestmark = pytest.mark.full_only


@pytest.fixture
def evening(new_table):
    evening = ShutTable(new_table, 13, "dnd5e", "Surges", players=2)
    evening.start_session()
    return evening


def test_a_request_outlasts_two_gms_an_undo_a_reload_and_a_cleared_chat(evening):
    gm, alice, bob = evening.cast
    co_gm = MouseUser(evening.table.join("Co-GM"))
    words = evening.secret("The ferryman owes me", known_to=alice)
    alice.choose("Ana", "Complication", note=words)
    expect(gm.prompt(words).offer("Approve")).to_be_visible()
    co_gm.prompt(words).offer("Approve").dblclick()
    for user in (gm, co_gm, alice):
        expect(user.prompt(words).status).to_have_text("Approved")
    evening.expect_balance("Ana", "0 surges")

    gm.prompt(words).submit("Undo")
    evening.expect_balance("Ana", "1 held")
    expect(alice.prompt(words).offer("Withdraw")).to_be_visible()

    gm.clear_chat()
    gm.reload()
    alice.reload()
    gm.answer(gm.prompt(words), "Deny", note="Not tonight")
    alice.reload()
    expect(alice.prompt(words).locator).to_contain_text("Not tonight")
    expect(alice.seat.task_cards).to_have_count(1)
    expect(bob.seat.task_cards).to_have_count(0)
    evening.expect_secrets_kept()


def test_nothing_is_queued_while_the_service_is_away(evening):
    gm, alice, _ = evening.cast
    gm.add_point("Ana")
    alice.choose("Ana", "Complication", note="A rope")
    climb = alice.card(alice.tab.roll("Ana", 5, 7, flavor="Climb"))
    expect(climb.offer("Reroll")).to_be_visible()

    evening.table.service.kill()
    for user in (gm, alice):
        expect(user.bar.state).to_have_text("Reconnecting…")
    evening.expect_balance("Ana", "2 surges")
    for card, label in ((climb, "Reroll"), (gm.prompt("A rope"), "Approve")):
        expect(card.offer(label)).to_be_disabled()
        expect(card.reasons).to_contain_text("cannot be reached")
        card.offer(label).click(force=True)
    expect(alice.open("Ana").offer("Extra action")).to_be_disabled()

    evening.table.service.start()
    expect(alice.bar.state).to_have_text("Session 1")
    expect(climb.total).to_have_text("12")
    gm.press(gm.prompt("A rope"), "Approve")
    evening.expect_balance("Ana", "1 surge")


def test_an_edited_form_shows_a_player_its_new_price_or_none(evening):
    spends = evening.alice.open("Ana")
    spends.press("Complication")
    for level, price in ((7, "Costs 4 surges"), (1.5, ""), (2, "Costs 1 surge")):
        evening.alice.type(spends, {"level": level})
        expect(spends.form.locator("output")).to_have_text(price)


def test_a_secret_that_is_let_out_is_found(evening):
    """The evenings rely on this search."""
    evening.alice.choose("Ana", "Complication", note=evening.secret("A rope"))
    expect(evening.alice.prompt("A rope").locator).to_be_visible()
    with pytest.raises(AssertionError, match="Alice: "):
        evening.expect_secrets_kept()
    evening.gm.tab.type_in_chat("A rope")
    expect(evening.bob.said("A rope")).to_be_visible()
    with pytest.raises(AssertionError, match='"content": "A rope"'):
        evening.expect_secrets_kept()
