"""The party bar, with the panel shut."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import VIEWPORT, wait_until
from tests.browser.table import API, GAMES, open_table

full_only = pytest.mark.full_only
BAR = "#tablewarden-bar"
FOUNDRYS_CONTROLS = "#hotbar, #players, #scene-controls button, #sidebar-tabs button, #chat"
OVERLAPPED = """([ours, theirs]) => {
  const bar = document.querySelector(ours).getBoundingClientRect();
  return [...document.querySelectorAll(theirs)].filter((each) => {
    const box = each.getBoundingClientRect();
    const across = box.left < bar.right && bar.left < box.right;
    return across && box.top < bar.bottom && bar.top < box.bottom;
  }).map((each) => each.id || each.ariaLabel);
}"""
WATCH_MOTION = """(bar) => {
  window.motion = [];
  const note = (event) => motion.push(event.animationName ?? event.propertyName);
  const root = document.querySelector(bar);
  Object.assign(root, { onanimationstart: note, ontransitionrun: note });
}"""
SEEN_MOTION = """async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  return motion;
}"""


@pytest.fixture(scope="module")
def shared(browsers, tmp_path_factory):
    with open_table(browsers, tmp_path_factory.mktemp("service"), 14, panels=False) as table:
        table.begin("Surges")
        yield table


@pytest.fixture
def table(shared):
    shared.arrange("scene.end")
    for name in ("Ana", "Bo"):
        shared.arrange("adjust", name, set={"surges": {"pool": 2}})
        for seat in shared.seats:
            seat.bar.expect_tile(name, "2 surges")
    yield shared
    for seat in shared.seats:
        expect(seat.panel).to_have_count(0)
        seat.page.mouse.click(500, 30)


def overlapped(seat):
    return seat.tab.evaluate(OVERLAPPED, [f"{BAR} .tw-toolbar", FOUNDRYS_CONTROLS])


def pips(seat, name):
    shown = seat.bar.tile(name).locator(".tw-pip:not([data-pip=gone])")
    return shown.evaluate_all("(pips) => pips.map((pip) => pip.dataset.pip)")


def test_an_award_takes_one_click_and_a_spend_two(table):
    gm, alice, bob = table.seats
    with gm.clicks(1):
        gm.bar.tile("Ana").hover()
        gm.bar.peek.get_by_label("Surges: add 1").click()
    bob.bar.expect_tile("Ana", "3 surges")

    roll = alice.tab.roll("Ana", 5, 4, flavor="Athletics check")
    expect(alice.card(roll).offer("Reroll")).to_be_enabled()
    table.service.load_dice(17)
    with alice.clicks(2):
        popover = alice.bar.open("Ana")
        expect(popover.locator).to_contain_text("On your 9: Athletics check")
        popover.press("Reroll")
    expect(alice.card(roll).total).to_have_text("21")
    expect(popover.locator).to_have_count(0)

    with gm.clicks(1):
        gm.bar.peek.get_by_label("Surges: take 1").click()
    bob.bar.expect_tile("Ana", "1 surge")
    assert pips(bob, "Ana") == ["lasting", "empty", "empty"]


@full_only
@pytest.mark.parametrize(("generation", "party"), [(13, 1), (14, 6), (13, 12)])
def test_its_share_of_the_screen(new_table, generation, party):
    table = new_table(generation, "dnd4e", party=party, panels=False)
    for seat in table.begin("AoD4", players=("Alice",)):
        tiles = seat.bar.toolbar.locator("[data-name]")
        expect(tiles).to_have_count(party)
        bar = seat.bar.toolbar.bounding_box()
        assert bar["width"] * bar["height"] <= 0.06 * VIEWPORT["width"] * VIEWPORT["height"]
        assert overlapped(seat) == []
        for box in (each.bounding_box() for each in seat.bar.toolbar.locator("button").all()):
            assert min(box["width"], box["height"]) >= 24
            assert bar["x"] <= box["x"] <= bar["x"] + bar["width"] - box["width"]
            assert bar["y"] <= box["y"] <= bar["y"] + bar["height"] - box["height"]

    if party == 6:
        table.gm.bar.open("menu").locator.get_by_text("Open the full panel").click()
        expect(table.gm.character("Fenwick").locator).to_be_in_viewport(ratio=1)


@full_only
def test_pips_tell_the_kinds_of_points_apart_and_a_tile_keeps_its_width(table):
    gm, alice, _ = table.seats
    width = gm.bar.tile("Ana").bounding_box()["width"]
    table.arrange("adjust", "Ana", set={"surges": {"pool": 2, "temporary": 1}})
    gm.bar.expect_tile("Ana", "3 surges, 1 temporary")
    assert pips(gm, "Ana") == ["lasting", "lasting", "temporary", "empty"]
    expect(alice.page.locator(BAR).get_by_role("status")).to_have_text(
        "Ana: 3 surges, 1 temporary."
    )

    for pool, shown in ((9, "9"), (-2, "−2")):
        table.arrange("adjust", "Ana", set={"surges": {"pool": pool, "temporary": 0}})
        expect(gm.bar.tile("Ana").locator(".tw-count")).to_have_text(shown)
        assert gm.bar.tile("Ana").bounding_box()["width"] == width


@full_only
def test_a_request_raises_a_hand_for_the_gm_alone_and_the_tray_answers_it(table):
    gm, alice, bob = table.seats
    alice.bar.open("Ana").submit("Complication", note="The ferryman owes me.")

    gm.bar.expect_tile("Ana", "2 surges, 1 held. Has asked the GM")
    assert pips(gm, "Ana") == ["lasting", "held", "empty"]
    table.arrange("point.add", "Ana", currency="surges")
    expect(bob.bar.tile("Ana")).to_have_accessible_name("Ana. 3 surges")
    table.expect_mirrored("Ana", "surges.pool", 3)
    for seen in (bob.page.content(), json.dumps(bob.view()), json.dumps(table.world.snapshot())):
        assert "ferryman" not in seen
        assert '"held": 1' not in seen

    expect(gm.bar.item("tray")).to_have_text("1")
    with gm.clicks(2):
        gm.bar.open("tray").press("Deny")
    expect(gm.bar.tile("Ana")).to_have_accessible_name("Ana. 3 surges")


@full_only
def test_the_gm_awards_for_a_reason_and_undoes_it(table):
    gm = table.gm
    with gm.clicks(2):
        gm.bar.open("Ana").press("Aspiration")
    gm.bar.expect_tile("Ana", "3 surges")
    undo = "Undo: Ana gained 1 surge for an aspiration."
    expect(gm.bar.item("undo")).to_have_accessible_name(undo)

    with gm.clicks(2):
        gm.bar.open("undo").form.locator("[type=submit]").click()
    gm.bar.expect_tile("Ana", "2 surges")


@full_only
def test_a_macro_finds_the_roll_of_the_moment_and_holds_no_users_text_as_code(table):
    _, alice, _ = table.seats
    slot = alice.page.locator("#hotbar [data-slot='1']")
    alice.tab.roll("Ana", 5, 4)
    alice.bar.open("Ana").offer("Reroll").drag_to(slot)
    expect(slot).to_have_attribute("title", "Reroll (Ana)")
    alice.bar.popover.offer("Complication").press("h")
    expect(alice.page.locator("#hotbar [data-slot='2']")).to_have_attribute(
        "title", "Complication (Ana)"
    )
    assert len({macro["command"] for macro in table.world.all("Macro")}) == 1

    later = alice.tab.roll("Ana", 2, 4)
    expect(alice.card(later).offer("Reroll")).to_be_enabled()
    table.service.load_dice(12)
    slot.click()
    expect(alice.card(later).total).to_have_text("16")
    alice.bar.expect_tile("Ana", "1 surge")

    slot.click()
    expect(alice.page.locator(".notification.warning")).to_be_visible()
    alice.page.locator("#hotbar [data-slot='2']").click()
    expect(alice.bar.popover.form).to_have_accessible_name("Complication")
    alice.bar.popover.form.get_by_role("button", name="Cancel").click()


@full_only
def test_by_keyboard_alone(table):
    gm, _, bob = table.seats
    keys = gm.page.keyboard
    with gm.clicks(0):
        for key in ("Shift+B", "Home", "ArrowRight", "-"):
            keys.press(key)
        bob.bar.expect_tile("Bo", "1 surge")
        keys.press("+")
        bob.bar.expect_tile("Bo", "2 surges")
        expect(gm.bar.toolbar.locator("[tabindex='0']")).to_have_attribute("data-name", "Bo")
        keys.press("Enter")
        expect(gm.bar.popover.offer("Award a surge")).to_be_focused()
        keys.press("Escape")
        expect(gm.bar.tile("Bo")).to_be_focused()

    table.arrange("adjust", "Bo", set={"surges": {"pool": 0}})
    bob.bar.expect_tile("Bo", "0 surges")
    for key in ("Shift+B", "Home", "Enter"):
        bob.page.keyboard.press(key)
    focused = bob.bar.popover.locator.locator(":focus")
    expect(focused).to_contain_text("That costs 1 surge, and Bo has 0.")
    expect(focused).to_be_disabled()


@full_only
def test_the_pop_over_fits_the_screen_with_a_roll_and_every_spend(table):
    gm, alice, _ = table.seats
    expect(alice.card(alice.tab.roll("Ana", 5, 4)).offer("Reroll")).to_be_enabled()
    for seat in (gm, alice):
        popover = seat.bar.open("Ana")
        expect(popover.offer("Reroll")).to_be_in_viewport(ratio=1)
        expect(popover.locator.locator(".tw-tip")).to_be_in_viewport(ratio=1)


@full_only
@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_pips_and_the_tray_move_unless_motion_is_reduced(table, motion):
    gm, alice, _ = table.seats
    gm.page.emulate_media(reduced_motion=motion)
    gm.tab.evaluate(WATCH_MOTION, BAR)
    table.arrange("point.add", "Ana", currency="surges")
    gm.bar.expect_tile("Ana", "3 surges")
    table.arrange("point.take", "Bo", currency="surges")
    gm.bar.expect_tile("Bo", "1 surge")
    alice.send("surges.complication", who=table.world.uuid("Ana"), level=1, note=motion)
    expect(gm.bar.item("tray")).to_have_text("1")

    seen = gm.tab.evaluate(SEEN_MOTION)
    gm.page.emulate_media(reduced_motion="no-preference")
    gm.task_card(motion).press("Deny")
    expect(gm.bar.item("tray")).to_have_text("")
    assert set(seen) == (set() if motion == "reduce" else {"tw-swell", "opacity", "tw-pulse"})


@full_only
def test_an_npc_has_a_tile_while_the_gm_selects_its_token(table):
    gm, alice, _ = table.seats
    token = "canvas.scene.tokens.getName('Goblin 1')"
    goblin = gm.tab.evaluate(f"{token}.actor.uuid")
    added = gm.send("character.add", who=goblin, name="Goblin 1", kind="npc", sheets=True)
    assert added["result"] == "ok"
    wait_until(lambda: f"character:{goblin}" in gm.view())
    expect(gm.bar.tile("Goblin 1")).to_have_count(0)

    gm.tab.evaluate(f"void {token}.object.control()")
    gm.bar.tile("Goblin 1").hover()
    gm.bar.peek.get_by_label("Surges: add 1").click()
    gm.bar.expect_tile("Goblin 1", "1 surge")
    assert "Goblin" not in alice.bar.dock.inner_html()

    gm.tab.evaluate(f"void {token}.object.release()")
    expect(gm.bar.tile("Goblin 1")).to_have_count(0)


@full_only
def test_it_moves_collapses_remembers_and_resets(table):
    _, alice, _ = table.seats
    bar, mouse = alice.bar, alice.page.mouse

    def choose(label):
        bar.open("menu").locator.get_by_text(label).click()

    usual = bar.toolbar.bounding_box()
    mouse.move(usual["x"] + 100, usual["y"] + 1)
    mouse.down()
    mouse.move(-50, -50)
    mouse.up()
    assert bar.toolbar.bounding_box() == usual | {"x": 0, "y": 0}
    expect(bar.open("Ana").locator).to_be_in_viewport(ratio=1)

    choose("Move the bar")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        alice.page.keyboard.press(key)
    choose("Collapse the bar")
    alice.come_back()
    expect(bar.toolbar.locator("[data-name]")).to_have_count(1)
    assert bar.toolbar.bounding_box().items() >= {"x": 16, "y": 16}.items()

    choose("Reset the bar")
    assert bar.toolbar.bounding_box() == usual


@full_only
def test_it_follows_the_ui_scale_and_needs_none_of_foundrys_markup(table):
    seat = table.join("Co-GM")
    seat.expect_status("live")
    seat.tab.evaluate("game.settings.set('core', 'uiConfig', { uiScale: 1.25 })")
    wait_until(lambda: seat.bar.toolbar.bounding_box()["height"] == 58 * 1.25)
    assert overlapped(seat) == []

    seat.tab.evaluate("document.getElementById('interface').remove()")
    expect(seat.bar.open("Ana").locator).to_be_in_viewport(ratio=1)
    seat.tab.close()


@full_only
@pytest.mark.parametrize("theme", ["dark", "light"])
def test_axe_finds_nothing(table, theme):
    gm, alice, _ = table.seats
    table.arrange("adjust", "Bo", set={"surges": {"pool": -1}})
    alice.tab.roll("Ana", 5, 4)
    alice.send("surges.complication", who=table.world.uuid("Ana"), level=2, note="A rope.")
    for seat, items in ((gm, ("Ana", "Bo", "undo", "menu", "tray")), (alice, ("Ana", "tray"))):
        seat.tab.set_theme(theme)
        seat.bar.tile("Ana").hover()
        assert seat.tab.axe(BAR) == []
        for item in items:
            seat.bar.open(item)
            assert seat.tab.axe(BAR) == []
    gm.bar.popover.press("Deny")


@full_only
def test_offline_it_keeps_the_balances_and_queues_no_click(new_table):
    table = new_table(panels=False)
    gm, alice = table.begin("Surges", players=("Alice",))
    alice.bar.expect_tile("Ana", "1 surge")
    table.service.stop()

    for seat in (gm, alice):
        expect(seat.bar.state).to_have_text("Reconnecting…")
        seat.bar.expect_tile("Ana", "1 surge")
    popover = alice.bar.open("Ana")
    expect(popover.locator).to_contain_text("cannot be reached")
    expect(popover.offer("Extra action")).to_be_disabled()
    popover.offer("Extra action").click(force=True)
    assert alice.tab.axe(BAR) == []

    table.service.start()
    expect(popover.offer("Extra action")).to_be_enabled()
    table.arrange("point.add", "Ana", currency="surges")
    alice.bar.expect_tile("Ana", "2 surges")


@full_only
def test_penalties_and_private_balances_show_only_to_those_who_may_see_them(new_table):
    table = new_table(14, "dnd4e", panels=False)
    gm, alice, bob = table.begin("AoD4")
    table.arrange("vitality.damage", "Ana", resolve=6)

    expect(alice.bar.tile("Ana")).to_contain_text("2 penalties")
    expect(gm.bar.tile("Ana").locator(".tw-penalty")).to_be_visible()
    table.arrange("point.take", "Ana", currency="luck_rolls")
    expect(bob.bar.tile("Ana")).to_have_accessible_name("Ana. 1 Luck Roll")
    expect(bob.bar.open("Ana").locator).to_be_visible()
    assert "sundered" not in bob.page.locator(BAR).inner_html() + json.dumps(bob.view())
    assert bob.tab.evaluate(f"{API}.balances(game.actors.getName('Ana')).length") == 1

    table.arrange(
        "table.setup", rulesets=GAMES["AoD4"], sharing={"vitality": True, "resolve": True}
    )
    expect(bob.bar.tile("Ana").locator(".tw-penalty")).to_be_visible()
