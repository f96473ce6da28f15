"""Everyone reads an announcement once, whichever card shows it, and whatever goes wrong."""

import pytest
from playwright.sync_api import expect

from tablewarden.service.views.task_cards import MOST_ENDED
from tests.browser.shut_table import KeyboardUser, MouseUser, ShutTable

pytestmark = pytest.mark.full_only


def showing(user, text):
    return user.page.locator("#chat .chat-message:visible .tw-own", has_text=text)


def test_an_approval_is_read_once_after_a_reload_an_undo_and_many_later_answers(new_table):
    evening = ShutTable(new_table, 13, "dnd5e", "Surges", players=2)
    table, (gm, alice, bob) = evening.table, evening.cast
    evening.start_session()

    def expect_read(times):
        for user in evening.cast:
            expect(showing(user, "Spent 1 surge on a complication")).to_have_count(times)

    alice.choose("Ana", "Complication", note="The bridge falls")
    gm.click(gm.prompt("bridge").menu)
    gm.prompt("bridge").form.get_by_label("Show the player’s words").check()
    gm.prompt("bridge").form.get_by_role("button", name="Approve").dblclick()
    expect_read(1)
    evening.expect_balance("Ana", "0 surges")
    for user in evening.cast:
        assert showing(user, "bridge").inner_text().count("The bridge falls") == 1
    gm.reload()
    expect_read(1)
    expect(gm.prompt("bridge").locator).to_contain_text("Their words are shown to everyone")
    expect(alice.prompt("bridge").locator).to_contain_text("Your words are shown to everyone")

    gm.prompt("bridge").submit("Undo")
    evening.expect_balance("Ana", "1 held")
    for user in evening.cast:
        expect(showing(user, "The GM undid this")).to_have_count(1)
    expect(alice.prompt("bridge").locator).to_contain_text("Only you and the GM see this")
    gm.clear_chat()
    gm.press(gm.open("tray"), "Approve")
    gm.page.keyboard.press("Escape")
    expect_read(1)

    for number in range(MOST_ENDED + 1):
        bob.seat.send("surges.award", who=table.world.uuid("Bo"), id=f"later-{number}")
        table.arrange("deny", request=f"later-{number}")
    for user in (gm, alice):
        user.reload()
    co_gm = MouseUser(table.join("Co-GM"))
    expect_read(1)
    expect(showing(co_gm, "Spent 1 surge on a complication")).to_have_count(1)


def test_a_peek_that_is_open_as_the_service_goes_away_queues_nothing(new_table):
    evening = ShutTable(new_table, 14, "dnd5e", "Surges", players=2)
    table, (gm, alice, _) = evening.table, evening.cast
    evening.start_session()
    gm.add_point("Ana")
    evening.expect_balance("Ana", "2 surges")
    bob = KeyboardUser(evening.bob.seat)
    for user, name in ((alice, "Ana"), (bob, "Bo"), (gm, "Ana")):
        user.point_at(name)
    bonus = alice.bar.peek.locator("[data-offer]", has_text="+1d12")
    bonus.hover()
    place = bonus.bounding_box()

    table.service.kill()
    for user in (gm, alice, bob):
        expect(user.bar.peek).to_contain_text("cannot be reached")
    assert bonus.bounding_box() == pytest.approx(place, abs=1)
    expect(bonus).to_be_disabled()
    bonus.click(force=True)
    gm.bar.peek.locator(".tw-add").click(force=True)
    expect(bob.bar.peek.locator(":focus")).to_be_disabled()
    bob.page.keyboard.press("Enter")

    table.service.start()
    expect(bonus).to_be_enabled()
    bonus.dblclick()
    expect(showing(gm, "+1d12")).to_have_count(1)
    evening.expect_balance("Ana", "1 surge")
    evening.expect_balance("Bo", "1 surge")


def test_an_approval_that_opens_a_prompt_is_announced_on_one_of_the_two_cards(new_table):
    evening = ShutTable(new_table, 14, "trinity", "Aberrant", players=2, asks=["Max out"])
    gm, alice, _ = evening.cast
    evening.start_session()
    evening.load_dice(10, 3, 8)
    alice.quickly("Ana", "Max out", pool=2)
    gm.press(gm.prompt("Max out"), "Approve")
    for user in (gm, alice):
        expect(user.seat.task_cards).to_have_count(2)
    for user in evening.cast:
        expect(showing(user, "rolled 10, 3, 8")).to_have_count(1)
