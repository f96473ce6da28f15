"""Requests, bargains and prompts as chat cards, and the buttons and menu of a roll."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.table import fill, open_table

SECRETS = ("the ferryman", "he remembers", "a trap")


@pytest.fixture(scope="module")
def shared_table(browsers, tmp_path_factory):
    with open_table(browsers, tmp_path_factory.mktemp("service")) as table:
        table.begin("Surges", "fate_points")
        yield table


@pytest.fixture
def table(shared_table):
    shared_table.next_scene({"Ana": 3})
    return shared_table


def ask(table, note):
    """Returns the request's card as the GM and as Alice see it."""
    gm, alice, _ = table.seats
    answer = alice.send("surges.complication", who=table.world.uuid("Ana"), level=2, note=note)
    assert answer["result"] == "pending"
    expect(gm.task_card(note).offer("Approve")).to_be_visible()
    return gm.task_card(note), alice.task_card(note)


def task_messages(table):
    messages = table.world.all("ChatMessage")
    return [each for each in messages if each["flags"].get("tablewarden", {}).get("task")]


def sounds(seat):
    return seat.tab.evaluate("sounds.splice(0)")


def test_a_request_is_answered_in_place_and_no_other_player_learns_of_it(table):
    _, alice, bob = table.seats
    words, reply, private = SECRETS
    asked, own = ask(table, words)
    expect(asked.locator).to_contain_text("Ana asks")
    expect(own.locator).to_contain_text("1 surge held")
    assert [len(sounds(seat)) for seat in table.seats] == [1, 0, 0]

    asked.press("Approve with…")
    expect(asked.form.locator("output")).to_have_text("Costs 1 surge")
    fill(asked.form, {"cost": 2, "note": reply, "secret": private})
    expect(asked.form.locator("output")).to_have_text("Costs 2 surges")
    asked.form.get_by_role("button", name="Approve", exact=True).click()

    expect(own.status).to_have_text("Approved")
    expect(own.locator).to_contain_text(reply)
    expect(own.locator).to_contain_text("3 → 1")
    expect(own.locator.locator("[data-offer]")).to_have_count(0)
    expect(asked.locator).to_contain_text(private)
    table.expect_surges("Ana", 1)
    assert [len(sounds(seat)) for seat in table.seats] == [0, 1, 0]

    (message,) = task_messages(table)
    assert "Ana" not in json.dumps(message)
    assert (message["whisper"], message["speaker"].get("actor")) == ([], None)
    expect(bob.card(message["_id"]).locator).to_be_hidden()
    stored = "JSON.stringify({...localStorage})"
    assert private not in alice.page.content() + alice.tab.evaluate(stored)
    for text in bob.page.content(), bob.tab.evaluate(stored), json.dumps(table.world.snapshot()):
        assert not [secret for secret in SECRETS if secret in text]


@pytest.mark.full_only
def test_a_request_is_approved_in_one_click_denied_withdrawn_and_reopened(table):
    gm, *_ = table.seats
    asked, own = ask(table, "a rope")
    with gm.clicks(1):
        asked.press("Approve")
        expect(own.status).to_have_text("Approved")
    table.arrange("undo")
    expect(own.offer("Withdraw")).to_be_visible()

    with gm.clicks(2):
        asked.press("Approve with…")
        fill(asked.form, {"note": "It has rotted."})
        asked.form.get_by_role("button", name="Deny").click()
    expect(own.status).to_have_text("Denied")
    expect(own.locator).to_contain_text("It has rotted.")

    asked, own = ask(table, "a ladder")
    own.press("Withdraw")
    expect(asked.status).to_have_text("Withdrawn")
    table.expect_surges("Ana", 3)


@pytest.mark.full_only
def test_an_answers_announcement_is_on_the_requests_card_for_as_long_as_that_exists(table):
    gm, alice, bob = table.seats
    asked, own = ask(table, "a bell")
    asked.submit("Approve with…", share=True)
    (posted,) = wait_until(lambda: table.cards("a bell"))
    expect(bob.card(posted["_id"]).locator).to_contain_text("a bell", use_inner_text=True)
    expect(own.locator).to_contain_text("Spent 1 surge")
    assert own.locator.inner_text().count("a bell") == 1
    expect(alice.card(posted["_id"]).locator).to_be_hidden()

    request = own.locator.get_attribute("data-message-id")
    gm.tab.evaluate("async (id) => void (await game.messages.get(id).delete())", request)
    expect(alice.card(posted["_id"]).locator).to_be_visible()


@pytest.mark.full_only
def test_reloads_post_no_second_card_and_a_cleared_chat_loses_nothing(table):
    gm, alice, _ = table.seats
    asked, own = ask(table, "a lantern")
    count = len(task_messages(table))
    second = table.second_tab(gm)
    gm.come_back()
    expect(second.task_card("a lantern").offer("Approve")).to_be_visible()
    expect(asked.offer("Approve")).to_be_visible()
    assert len(task_messages(table)) == count
    second.tab.close()

    gm.tab.evaluate("ChatMessage.deleteDocuments(game.messages.map((m) => m.id)).then(() => 0)")
    expect(alice.task_cards).to_have_count(0)
    gm.come_back()
    expect(own.offer("Withdraw")).to_be_visible()

    gm.tab.evaluate("ChatMessage.deleteDocuments(game.messages.map((m) => m.id)).then(() => 0)")
    gm.task("a lantern").press("Deny")
    expect(own.status).to_have_text("Denied")


@pytest.mark.full_only
def test_a_card_whose_outcome_has_left_the_view_still_reads(table):
    gm, alice, bob = table.seats
    asked, own = ask(table, "an old map")
    asked.press("Deny")
    expect(own.status).to_have_text("Denied")
    message = own.locator.get_attribute("data-message-id")
    while f"chat:{message}" in alice.view():
        table.arrange("notice.post", topic="map", text="The map has changed.")

    alice.come_back()
    expect(own.status).to_have_text("Denied")
    expect(bob.card(message).locator).to_be_hidden()
    gm.tab.evaluate(
        "(key) => localStorage.removeItem(key)", table.pairing_key.replace("pairing", "outcomes")
    )
    gm.come_back()
    expect(gm.card(message).locator).to_contain_text("The review has its outcome.")
    gm.task_card("End the scene?").press("It goes on")


@pytest.mark.full_only
def test_a_bargain_shows_both_prices_and_its_answer(table):
    gm, alice, bob = table.seats
    offer = gm.send("fate_points.compel", who=table.world.uuid("Ana"), note="The bell tolls.")
    assert offer["result"] == "pending"
    offered, own = gm.task_card("bell"), alice.task_card("bell")
    expect(offered.locator).to_contain_text("Waiting for Ana")
    expect(own.offer("Accept")).to_contain_text("+1")
    expect(own.offer("Decline")).to_contain_text("−1")
    with alice.clicks(1):
        own.press("Accept")
        expect(offered.status).to_have_text("Accepted")
    assert "bell" not in bob.page.content()


@pytest.mark.full_only
def test_a_prompt_is_prefilled_and_can_be_corrected(table):
    gm, alice, _ = table.seats
    gm.tab.start_combat()
    gm.tab.end_combat()
    prompt = gm.task_card("Combat ended")
    fill(prompt.locator, {"cr": 1})
    prompt.press("Award a surge each")
    expect(prompt.notice).to_be_visible()
    prompt.submit("Award a surge each", cr=9)
    expect(prompt.status).to_have_text("Award a surge each")
    expect(alice.task_card("Combat ended").locator).to_have_count(0)


@pytest.mark.full_only
def test_a_roll_shows_what_can_be_spent_and_then_what_was(table):
    gm, alice, _ = table.seats
    table.next_scene({"Ana": 1})
    roll = alice.tab.roll("Ana", 5, 7)
    card = alice.card(roll)
    expect(card.locator).to_contain_text("1 left")
    expect(gm.card(roll).menu).to_be_visible()
    expect(gm.card(roll).locator.locator("[data-offer]:visible")).to_have_count(0)

    gm.tab.set_delay(0.3)
    table.reroll(alice, roll, 17)
    expect(card.offer("Reroll")).to_have_attribute("aria-busy", "true")
    gm.tab.set_delay(0)
    expect(card.total).to_have_text("24")
    expect(card.total).to_have_attribute("data-tablewarden-was", "12")
    expect(card.notes).to_contain_text("Surge reroll by Ana")
    expect(card.notes).to_contain_text("d20: 5 → 17")
    expect(card.locator.locator("[data-offer]")).to_have_count(0)

    gm.card(roll).submit("Undo")
    expect(card.total).to_have_text("12")
    assert card.total.get_attribute("data-tablewarden-was") is None


@pytest.mark.full_only
def test_cards_work_by_keyboard_and_pass_axe_in_both_themes(table):
    gm, alice, _ = table.seats
    table.arrange("surges.award", "Bo")
    table.reroll(alice, alice.tab.roll("Ana", 5, 7), 17)
    roll = alice.tab.roll("Ana", 5, 7)
    expect(alice.card(roll).offer("Reroll")).to_be_visible()
    asked, own = ask(table, "a key")

    def check_axe(*seats):
        for seat in seats:
            for theme in "dark", "light":
                seat.tab.evaluate(
                    "(theme) => { const log = document.querySelector('.chat-log');"
                    " log.className = `chat-log themed theme-${theme}`; }",
                    theme,
                )
                assert seat.tab.axe("#chat .tablewarden-ui") == []

    keyboard = gm.page.keyboard
    gm.card(roll).menu.focus()
    keyboard.press("Enter")
    expect(gm.card(roll).offer("Reroll")).to_be_focused()
    keyboard.press("ArrowDown")
    expect(gm.card(roll).offer("+1d6")).to_be_focused()
    check_axe(gm, alice)
    keyboard.press("Escape")
    expect(gm.card(roll).menu).to_be_focused()

    asked.offer("Approve").focus()
    for key in "Tab", "Tab", "Enter", "Escape", "Enter":
        keyboard.press(key)
    expect(asked.form.locator("[name=cost]")).to_be_focused()
    check_axe(gm)
    for key in "Tab", "Tab", "N", "o", "Tab", "Tab", "Tab", "Enter":
        keyboard.press(key)
    expect(own.status).to_have_text("Denied")
    check_axe(gm, alice)
