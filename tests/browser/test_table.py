"""What a table needs in play, with the clicks that each may take. All share one table of Surges.

Ana is level 5: a pool of 3, and 2 spends a round. Bo is level 3: a pool of 2, and 1 spend a round.
"""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.table import API, fill, open_table
from tests.standin.server import ROOT

SURGES = "Surges"


@pytest.fixture(scope="module")
def shared(browsers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    with open_table(browsers, folder, dice_so_nice="stalled") as table:
        table.begin(SURGES, "Luck", "Vitality", players=["Alice"])
        yield table


@pytest.fixture
def table(shared):
    shared.next_scene({"Ana": 3, "Bo": 1})
    return shared


@pytest.fixture
def gm(table):
    return table.gm


@pytest.fixture
def alice(table):
    return table.seats[1]


@pytest.fixture
def ana(alice):
    return alice.character("Ana")


@pytest.fixture
def combat(gm, ana):
    gm.tab.start_combat()
    expect(ana.meter(SURGES)).to_contain_text("2 of 2 left")
    yield
    gm.tab.end_combat()
    gm.task("pivotal event").press("Skip")


# Players


def test_balance_cap_temporary_points_and_spends_left_take_no_click(table, ana, combat):
    table.arrange("surges.award", "Ana")
    for text in ("Surges 4", "1 temporary", "ends in 10 minutes", "2 of 2 left"):
        expect(ana.meter(SURGES)).to_contain_text(text)


def test_a_reroll_takes_one_click_though_the_3d_dice_never_stop(table, gm, alice):
    roll = alice.tab.roll("Ana", 3, 5)
    card = alice.card(roll)
    expect(card.offer("Reroll")).to_have_accessible_name("Reroll 1 surge")
    with alice.clicks(1):
        table.reroll(alice, roll, 14)
    expect(card.total).to_have_text("19")
    expect(card.notes).to_contain_text("Ana spent 1 surge to reroll the dice: 8 → 19.")
    table.expect_surges("Ana", 2)
    shown = gm.tab.dice_shown()[-1]
    assert (shown["faces"], shown["synchronize"], shown["users"]) == ([14], True, None)


def test_a_spend_is_armed_in_one_click_and_cancelled_free_in_one(table, alice, ana):
    with alice.clicks(1):
        ana.press("+1d12 on next roll")
    expect(ana.tags).to_contain_text("+1d12")
    table.expect_surges("Ana", 2)
    with alice.clicks(1):
        ana.press("Cancel +1d12")
    expect(ana.tags).to_have_count(0)
    table.expect_surges("Ana", 3)


def test_a_spend_without_a_roll_takes_two_clicks_and_debt_asks_first(table, alice, ana):
    alice.come_back()
    with alice.clicks(2):
        ana.unfold(SURGES).press("Extra action")
    table.expect_surges("Ana", 2)

    alice.tab.update_actor("Ana", {"system.attributes.xp.value": 0})
    alice.come_back()
    with alice.clicks(3):
        ana.unfold(SURGES).press("Desperate Measures")
        expect(ana.form).to_contain_text("may leave you in debt")
        fill(ana.form, {"count": 3})
        ana.form.get_by_role("button", name="Desperate Measures").click()
    ana.expect_balance("Surge debt", 1)


def test_a_request_takes_two_clicks_holds_its_cost_and_is_withdrawn_in_one(table, alice, ana):
    table.next_scene({"Ana": 1})
    with alice.clicks(2):
        ana.submit("Complication", note="A loose flagstone")
    expect(ana.offer("Extreme Effort")).to_be_disabled()
    expect(ana.reasons.first).to_contain_text("Ana has 1, with 1 held for requests")
    with alice.clicks(1):
        alice.task("A loose flagstone").press("Withdraw")
    expect(ana.offer("Extreme Effort")).to_be_enabled()


def test_a_spend_by_keyboard_alone_survives_a_redraw(table, gm, alice, ana):
    keys = alice.page.keyboard
    alice.come_back()
    expect(ana.locator).to_be_visible()
    with alice.clicks(0):
        keys.press("Shift+H")
        expect(alice.panel).to_have_count(0)
        keys.press("Shift+H")
        expect(ana.offer("Complication")).to_be_visible()
        for key in ("Tab",) * 4 + ("Enter", "Tab"):
            keys.press(key)
        keys.type("By keys")
        table.arrange("adjust", "Ana", set={"surges": {"pool": 2}})
        ana.expect_balance(SURGES, 2)
        keys.type(" alone")
        for key in ("Tab", "Tab", "Space"):  # Past "It is a benefit".
            keys.press(key)
    expect(ana.offer("Complication")).to_be_focused()
    gm.task("By keys alone").press("Deny")
    expect(gm.tasks).to_have_count(0)


# GMs


def test_the_queue_survives_a_reload_steals_no_focus_and_takes_a_click_or_two(table, gm, ana):
    gm.page.focus("#chat-message")
    ana.submit("Complication", note="A rival")
    ana.submit("Complication", note="A storm")
    expect(gm.badge).to_have_text("2")
    expect(gm.page.locator("#chat-message")).to_be_focused()
    gm.come_back()
    expect(gm.badge).to_have_text("2")
    with gm.clicks(1):
        gm.task("A rival").press("Deny")
        expect(gm.badge).to_have_text("1")
    with gm.clicks(2):
        gm.task("A storm").submit("Approve with…", cost=2, note="A big one")
    table.expect_surges("Ana", 1)
    gm.task("Still to be played").press("Played")
    expect(gm.tasks).to_have_count(0)


def test_the_party_is_in_view_and_an_award_to_one_or_all_takes_two_clicks(table, gm):
    table.next_scene({"Ana": 0, "Bo": 0})
    expect(gm.panel.locator('[data-meter="Fate Points"]')).to_be_visible()
    gm.character("Bo").expect_balance("Resolve", 10)
    with gm.clicks(2):
        gm.character("Ana").submit("Award a surge", note="Kept her oath")
    expect(gm.entry("Ana gained").locator).to_contain_text("Kept her oath")
    with gm.clicks(2):
        gm.table.submit("Award the party a surge")
    table.expect_surges("Ana", 2)
    table.expect_surges("Bo", 1)


def test_game_sessions_and_scenes_take_a_click_and_a_double_click_acts_once(table, gm):
    table.next_scene({"Ana": 0})
    with gm.clicks(2):
        gm.table.submit("End game session")
    gm.table.offer("Start game session").dblclick()
    table.expect_surges("Ana", 1)
    scene = int(re.search(r"scene (\d+)", gm.view()["table"]["status"])[1])
    gm.table.offer("End scene").dblclick()
    expect(gm.table.offer("End scene")).to_be_enabled()
    expect(gm.panel).to_contain_text(f"Game session 2 · scene {scene + 1}")


def test_a_refusal_gives_the_rule_and_the_gm_may_force_it_and_undo_that(table, gm, combat):
    table.next_scene({"Bo": 2})
    table.arrange("surges.extra_action", "Bo")
    card = gm.card(gm.tab.roll("Bo", 3, 5))
    rule = re.compile("Level 3 allows 1 surge a round, and Bo has spent 1")
    expect(card.offer("Force: Reroll")).to_have_attribute("title", rule)
    with gm.clicks(2):
        card.press("Force: Reroll")
    table.expect_surges("Bo", 0)
    forced = gm.entry("to reroll")
    expect(forced.locator).to_contain_text(re.compile("forced|overr", re.IGNORECASE))
    with gm.clicks(2):
        forced.submit("Undo")
    table.expect_surges("Bo", 1)
    expect(card.total).to_have_text("8")


def test_a_gms_edit_of_the_flags_is_an_adjustment_and_a_players_is_put_back(table, gm, alice):
    pool = "flags.tablewarden.mirror.sheets.surges.pool"
    gm.tab.update_actor("Ana", {pool: 1})
    table.expect_surges("Ana", 1)
    alice.tab.update_actor("Ana", {pool: 3})
    notice = gm.task("Alice edited Tablewarden’s flags on Ana. They were put back")
    notice.press("Dismiss")
    table.expect_surges("Ana", 1)


# When something is missing


def test_without_the_service_rolls_work_and_spends_cost_nothing(table, alice, ana):
    table.service.kill()
    alice.expect_status("no_service")
    expect(alice.panel).to_contain_text("May be out of date")
    expect(alice.card(alice.tab.roll("Ana", 12, 1)).total).to_have_text("13")
    expect(ana.offer("Extreme Effort")).to_be_disabled()
    ana.offer("Extreme Effort").click(force=True)
    with alice.clicks(0):
        table.service.start()
        alice.expect_status("live")
    table.expect_surges("Ana", 3)
    alice.come_back()


def test_a_spend_already_sent_is_unconfirmed_until_its_answer_is_known(table, alice, ana):
    table.service.process.send_signal(signal.SIGSTOP)
    try:
        ana.unfold(SURGES).press("Extra reaction")
        expect(ana.notice).to_contain_text("Unconfirmed")
        alice.tab.reload()
        expect(alice.panel).to_contain_text("Unconfirmed actions: 1")
    finally:
        table.service.process.send_signal(signal.SIGCONT)
    expect(alice.panel).not_to_contain_text("Unconfirmed")
    table.expect_surges("Ana", 2)
    wait_until(lambda: len(table.cards("extra reaction")) == 1)


def test_without_a_gm_balances_and_drafts_stay(table, gm, alice, ana):
    ana.press("Complication")
    fill(ana.form, {"note": "A stranger"})
    gm.leave()
    alice.expect_status("no_gm")
    expect(ana.form.locator("[type=submit]")).to_be_disabled()
    expect(alice.panel).to_contain_text("A GM must be online")
    new_browser = table.join("Alice")
    new_browser.character("Ana").expect_balance(SURGES, 3)
    new_browser.tab.close()

    gm.come_back()
    alice.expect_status("live")
    ana.form.locator("[type=submit]").click()
    gm.task("A stranger").press("Deny")
    expect(alice.tasks).to_have_count(0)


# Everyone


def test_the_panel_opens_from_the_scene_controls_and_the_sheet(alice):
    alice.tab.scene_control("tablewarden").click()
    expect(alice.panel).to_have_count(0)
    sheet = alice.tab.open_sheet("Ana")
    sheet.get_by_text("Tablewarden").click()
    expect(alice.panel).to_be_visible()
    alice.come_back()


def test_axe_finds_nothing_in_either_theme(table, gm, alice, ana):
    ana.submit("Complication", note="A bell tolls")
    roll = alice.tab.roll("Ana", 3, 5)
    alice.card(roll).press("Reroll")
    expect(gm.card(roll).notes).to_be_visible()
    gm.task("A bell tolls").press("Approve with…")
    ana.unfold(SURGES).press("Desperate Measures")
    expect(gm.open_setup().locator).to_contain_text("Rules for this world")
    for seat in (gm, alice):
        for theme in ("light", "dark"):
            seat.tab.set_theme(theme)
            assert seat.tab.axe(f'.tw-window, [data-message-id="{roll}"] .tw-card') == []
    gm.come_back()
    alice.come_back()
    gm.task("A bell tolls").press("Deny")
    expect(gm.tasks).to_have_count(0)


def test_the_manuals_macros_spend_award_and_listen(table, gm, alice):
    manual = (ROOT / "docs/macros.md").read_text(encoding="utf-8")
    spend, award, listen = re.findall(r"```js\n(.*?)```", manual, re.DOTALL)

    def run(seat, macro):
        seat.tab.evaluate(f"async () => {{ {macro} }}")

    table.next_scene({"Ana": 1})
    run(alice, listen)
    run(alice, spend)
    wait_until(lambda: ("info", "That was your last surge.") in alice.tab.notifications())
    run(alice, spend)
    assert "Ana has 0" in alice.tab.notifications()[-1][1]
    run(gm, award)
    table.expect_surges("Ana", 1)
    alice.come_back()


def test_hooks_tell_of_answers_and_the_status(table, gm, alice):
    listen = """() => {
      window.heard = [];
      Hooks.on("tablewarden.answer", ({ result }, command) => heard.push(command.do, result));
      Hooks.on("tablewarden.status", (status) => heard.push(status));
    }"""
    alice.tab.evaluate(listen)
    alice.send("scene.end")
    assert alice.tab.evaluate("heard") == ["scene.end", "forbidden"]
    gm.leave()
    alice.tab.wait_for(f"heard.includes('no_gm') && {API}.status() === 'no_gm'")
    gm.come_back()
    alice.tab.wait_for("heard.includes('live')")
