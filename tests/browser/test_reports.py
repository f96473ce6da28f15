"""Faults that users have reported in other modules, each as a test of its right outcome.

Most share one table, on v14 and pf2e, and begin a new scene there with 3 surges for Ana.
"""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import INSECURE_HOST, https_page, wait_until
from tests.browser.table import MODULE, open_table
from tests.systems import messages


@pytest.fixture(scope="module")
def shared(browsers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    with open_table(browsers, folder, 14, "pf2e", dice_so_nice="present") as table:
        table.begin("Surges", "Luck", "Flux", players=["Alice"])
        yield table


@pytest.fixture
def table(shared):
    shared.next_scene({"Ana": 3})
    return shared


@pytest.fixture
def alice(table):
    return table.seats[1]


@pytest.fixture(scope="module")
def paired_co_gm(shared):
    seat = shared.join("Co-GM")
    seat.expect_status("live")
    table_id = shared.world.setting("tablewarden.checkpoint")["table"]
    seat.setup.connect(shared.service.address, shared.service.new_code("--table", table_id))
    seat.setup.confirm()
    return seat


@pytest.fixture
def co_gm(paired_co_gm):
    if paired_co_gm.page.url == "about:blank":
        paired_co_gm.come_back()
    yield paired_co_gm
    paired_co_gm.leave()


def spend_on_a_reroll(table, alice):
    """One charge, one roll and one card."""
    roll = alice.tab.roll("Ana", 3, 5)
    table.service.load_dice(14, 1)  # A second roll would show the 1.
    alice.card(roll).press("Reroll")
    expect_one_reroll(table, alice, roll)


def expect_one_reroll(table, alice, roll):
    table.expect_mirrored("Ana", "surges.pool", 2)
    alice.character("Ana").expect_balance("Surges", 2)
    expect(alice.card(roll).total).to_have_text("19")
    expect(alice.card(roll).notes.locator(".tw-strip")).to_have_count(1)
    assert table.world.all("ChatMessage")[-1]["_id"] == roll


# Several GMs, tabs and owners


def test_two_gms_make_one_charge_one_roll_and_one_card(table, alice, co_gm):
    spend_on_a_reroll(table, alice)
    co_gm.character("Ana").expect_balance("Surges", 2)


def test_spends_work_with_only_the_co_gm_online(table, alice, co_gm):
    table.gm.leave()
    alice.tab.wait_for("!game.users.getName('Gamemaster').active")
    spend_on_a_reroll(table, alice)
    table.gm.come_back()
    table.expect_surges("Ana", 2)


def test_one_of_a_gms_two_tabs_writes_and_a_repeat_gets_the_first_answer(table, alice):
    other = table.second_tab(table.gm)
    other.expect_status("live")
    spend_on_a_reroll(table, alice)

    request = [sent for sent in table.foundry.server.relayed if "reroll" in str(sent)]
    request = [sent for sent in request if sent["sender"] == alice.tab.user_id][-1]
    again = "(data) => void game.socket.emit('module.tablewarden', data)"
    alice.tab.evaluate(again, request["data"])
    alice.character("Ana").unfold("Surges").press("Extra reaction")
    table.expect_surges("Ana", 1)
    expect(other.panel).not_to_contain_text("was refused")
    other.tab.close()


def test_a_fate_reroll_changes_the_players_and_the_gms_balance_together(table, alice):
    table.arrange("adjust", "Ana", set={"luck": {"free": False, "fate": True}})
    alice.card(alice.tab.roll("Ana", 3)).press("Fate reroll")
    for seat in table.seats:
        seat.character("Ana").expect_balance("Luck Rolls", 0)
        expect(seat.panel.locator('[data-meter="Fate Points"] b')).to_have_text("1")
    assert [kind for kind, _ in alice.tab.notifications() if kind == "error"] == []


def test_only_the_unlinked_token_gains_flux(table):
    gm = table.gm
    for name in ("Goblin 1", "Goblin 2"):
        sheet = gm.tab.open_sheet(name)
        sheet.get_by_text("Tablewarden").click()
        gm.page.get_by_role("button", name="Add", exact=True).click()
        gm.character(name).expect_balance("Flux", 0)
        sheet.locator(".close").click()
    goblin = gm.character("Goblin 2").unfold("Recovery and Momentum")
    goblin.submit("Recover points", rapid=True)
    gm.character("Goblin 2").expect_balance("Flux", 1)
    gm.character("Goblin 1").expect_balance("Flux", 0)
    for name in ("Goblin 3", "Goblin"):
        assert "tablewarden" not in table.world.named(name)["flags"]
    assert "Goblin" not in json.dumps(table.seats[1].view())


# Reloads and lost connections


def test_a_spend_completes_once_when_the_tab_closes_between_charge_and_card(table, alice):
    gm, server = table.gm, table.foundry.server
    roll = alice.tab.roll("Ana", 3, 5)
    expect(gm.card(roll).offer("Reroll")).to_be_enabled()
    gm.tab.set_delay(60)
    table.reroll(gm, roll, 14)
    gm.character("Ana").expect_balance("Surges", 2)
    server.drop(gm.tab.id)
    gm.leave()
    expect(alice.card(roll).total).to_have_text("8")

    gm.tab.set_delay(0)
    server.admit(gm.tab.id)
    gm.come_back()
    expect_one_reroll(table, alice, roll)
    expect(gm.entry("8 → 19").locator).to_be_visible()


def test_a_temporary_surge_keeps_its_deadline_across_a_restart_and_ends_once(table, alice):
    gm, ana = table.gm, alice.character("Ana")
    table.arrange("surges.award", "Ana")
    gm.tab.advance_time(540)
    expect(ana.meter("Surges")).to_contain_text("next ends in 1 minute")
    table.service.stop()
    table.service.start()
    gm.come_back()
    alice.expect_status("live")
    expect(ana.meter("Surges")).to_contain_text("next ends in 1 minute")
    gm.tab.advance_time(59)
    expect(ana.meter("Surges")).to_contain_text("1 second")
    gm.tab.advance_time(1)
    gm.tab.advance_time(600)
    table.expect_surges("Ana", 3)


def test_reloading_posts_no_card_grants_nothing_and_starts_no_game_session(table, alice):
    table.arrange("adjust", "Ana", set={"surges": {"pool": 2}})
    last = alice.tab.roll("Ana", 10)
    for _ in range(5):
        table.gm.come_back()
    table.expect_surges("Ana", 2)
    expect(table.gm.panel).to_contain_text("Game session 1")
    assert table.world.all("ChatMessage")[-1]["_id"] == last


def test_a_sleeping_gm_is_shown_and_missed_rolls_arrive_once_in_order(table, alice):
    gm = table.gm
    gm.tab.disconnect()
    gm.expect_status("no_foundry")
    alice.expect_status("no_gm")
    first, second = alice.tab.roll("Ana", 2, 5), alice.tab.roll("Ana", 3, 5)
    gm.tab.reconnect()
    alice.expect_status("live")
    expect(gm.entry("with 2 rolls made meanwhile").locator).to_be_visible()
    away = re.compile("made while Tablewarden was away")
    expect(gm.card(second).offer("Force: Reroll")).to_have_attribute("title", away)
    expect(alice.card(second).offer("Reroll")).to_have_count(0)
    table.service.load_dice(14)
    gm.card(second).press("Force: Reroll")
    expect_one_reroll(table, alice, second)
    expect(alice.card(first).offer("Reroll")).to_have_count(0)


# What a rerolled card shows, and to whom


def test_a_blind_reroll_stays_blind_in_text_dice_and_replies(table, alice):
    gm, relayed = table.gm, table.foundry.server.relayed
    roll = alice.tab.roll("Ana", 3, 7300, mode="blind")
    whisper, start = table.message(roll)["whisper"], len(relayed)
    table.reroll(alice, roll, 14)
    expect(gm.card(roll).notes).to_contain_text("7303 → 7314")
    table.expect_surges("Ana", 2)

    assert (table.message(roll)["blind"], table.message(roll)["whisper"]) == (True, whisper)
    expect(alice.card(roll).total).to_have_text("?")
    replies = [sent["data"] for sent in relayed[start:] if alice.tab.user_id in sent["recipients"]]
    assert "to reroll the dice" in json.dumps(replies)
    for seen in (alice.page.inner_text("body"), json.dumps(replies)):
        assert "7314" not in seen
    shown = wait_until(lambda: [dice for dice in gm.tab.dice_shown() if dice["users"]])[-1]
    assert (shown["faces"], sorted(shown["users"])) == ([14], sorted(whisper))


@pytest.mark.parametrize("mode", ["gm", "self"])
def test_a_private_roll_on_v14_keeps_its_recipients(table, alice, mode):
    roll = alice.tab.roll("Ana", 3, 5, mode=mode)
    whisper = table.message(roll)["whisper"]
    table.reroll(alice, roll, 14)
    expect_one_reroll(table, alice, roll)
    assert table.message(roll)["whisper"] == whisper != []
    expect(table.gm.card(roll).total).to_have_text("19" if mode == "gm" else "?")
    expect(table.gm.entry("Ana spent 1 surge").locator).to_contain_text(
        "8 → 19" if mode == "gm" else "to reroll the dice."
    )


def rerolled_strike(table, alice, face):
    """A miss with a 3, at a creature whose name and AC of 21 only the GM sees."""
    data = messages.pf2e_strike(3)
    data["flags"]["another-module"] = {"kept": True}
    strike = alice.tab.post(data, "Ana")
    table.reroll(alice, strike, face)
    expect(alice.card(strike).notes).to_contain_text(f"10 → {face + 7}")
    return strike


def test_a_reroll_reveals_nothing_that_the_first_card_hides(table, alice):
    card = alice.card(rerolled_strike(table, alice, 16))
    secrets = card.locator.locator("span[data-visibility=gm]")
    expect(secrets).to_have_text(["Vampire Count", "AC 21", "by +2"])
    for ours in (card.notes, alice.panel):
        expect(ours).not_to_contain_text("Vampire")
        expect(ours).not_to_contain_text("success")


def test_the_critical_state_follows_the_new_die(table, alice):
    card = alice.card(rerolled_strike(table, alice, 20))
    expect(card.notes).to_contain_text("a natural 20")
    expect(card.locator.locator(".degree-of-success .criticalSuccess")).to_be_visible()


def test_the_outcome_is_current_and_unrelated_flags_survive(table, alice):
    flags = table.message(rerolled_strike(table, alice, 16))["flags"]
    assert flags["pf2e"]["context"]["outcome"] == "success"
    assert flags["another-module"] == {"kept": True}


def test_damage_is_still_one_click_away_when_a_miss_becomes_a_hit(table, alice):
    """pf2e draws a strike's damage buttons from these options of its roll."""
    (roll,) = table.message(rerolled_strike(table, alice, 16))["rolls"]
    options = json.loads(roll)["options"]
    assert (options["damaging"], options["identifier"]) == (True, "sword.longsword.melee")


# Addresses, secrets and generations


def test_the_secret_stays_in_the_gms_browser_and_is_revocable(new_table):
    table = new_table()
    gm, alice = table.begin("Surges", players=["Alice"])
    token = table.pairing()["token"]
    everyones = [table.world.snapshot(), table.foundry.server.relayed]
    assert token not in str([*everyones, alice.tab.evaluate("({...localStorage})")])

    with gm.page.context.expect_page() as opened:
        gm.panel.get_by_role("button", name="Dashboard").click()
    console = opened.value
    console.on("dialog", lambda dialog: dialog.accept())
    console.get_by_role("link", name="Access").click()
    console.get_by_role("button", name="Revoke Gamemaster's browser").click()
    gm.expect_status("refused")
    alice.expect_status("gm_not_connected")


def test_under_https_the_address_is_used_as_typed_and_a_blocked_one_is_explained(table):
    context = table.foundry.browser.new_context()
    page = https_page(context, MODULE)
    test = """async (typed) => {
      const { findService, testHandshake } = await import("/link/pairing.js");
      const found = async (address) => (await testHandshake(WebSocket, address), address);
      return findService(typed, location).then(found).catch((failed) => failed.step);
    }"""
    local = table.service.address
    assert page.evaluate(test, f"http://{INSECURE_HOST}:{table.service.port}") == "mixed"
    context.grant_permissions(["local-network-access"])
    assert page.evaluate(test, local) == f"http://{local}/"
    context.clear_permissions()
    context.grant_permissions([])
    assert page.evaluate(test, local) == "permission"
    context.close()


@pytest.mark.parametrize("generation", [13, 14, 15])
def test_the_menu_works_in_each_generation_and_an_untested_one_warns(new_table, generation):
    table = new_table(generation)
    (gm,) = table.begin("AoD4", players=[])
    roll = gm.tab.roll("Ana", 3, 5)
    expect(gm.card(roll).offer("Luck reroll")).to_be_enabled()
    table.service.load_dice(14)
    with gm.clicks(2):
        gm.tab.context_menu(roll).filter(has_text="Luck reroll · free").click()
    expect(gm.card(roll).total).to_have_text("19")
    warnings = [text for kind, text in gm.tab.notifications() if kind.startswith("warn")]
    assert ["this is Foundry 15" in text for text in warnings] == [True] * (generation == 15)


def test_penalties_never_compound_and_the_base_value_returns_exactly(new_table):
    table = new_table(13, "dnd4e")
    (gm,) = table.begin("AoD4", players=[])
    ana, hp = gm.character("Ana").unfold("Vitality"), "system.attributes.hp"
    ana.submit("Lose Vitality or Resolve", vitality=7)
    table.expect_stored("Ana", f"{hp}.value", 28)
    for wound in (27, 26):
        gm.tab.update_actor("Ana", {f"{hp}.value": wound})
        gm.come_back()
    table.expect_prepared("Ana", f"{hp}.max", 28)
    ana.unfold("Vitality").submit("Regain Vitality or Resolve", vitality=7)
    table.expect_effects("Ana")
    table.expect_prepared("Ana", f"{hp}.max", 40)
    table.expect_stored("Ana", hp, {"value": 26, "max": 40})
