"""The rules editor in a browser: from set-up to play, mid-campaign, and when things go wrong."""

import re
import tomllib

import pytest
from playwright.sync_api import expect

from tablewarden.rules import Definition
from tablewarden.service.editor.keys import keys_of
from tests.browser.driver import GENERATIONS
from tests.browser.editor import Editor, make_inspiration, open_editor

COUNT_CLICKS = "window.clicks = 0; addEventListener('pointerdown', () => clicks++, true)"
AWKWARD = "<b>גורל</b> 🎲 <img src=x onerror=alert(1)>"


@pytest.fixture(params=GENERATIONS)
def generation(request):
    return request.param


def test_a_gm_makes_their_own_inspiration_in_twelve_clicks_and_a_player_uses_it(
    new_table, generation
):
    table = new_table(generation, "dnd5e")
    setup = table.gm.setup
    setup.connect(table.service.address, table.service.code)
    table.gm.page.evaluate(COUNT_CLICKS)
    table.gm.page.context.add_init_script(COUNT_CLICKS)

    editor = open_editor(setup, "Make your own rules")
    make_inspiration(editor)
    editor.save("The cap is 3", "natural 1", "keeps the better")
    expect(
        setup.locator.get_by_role("checkbox", name="Inspiration", checked=True).first
    ).to_be_visible()
    setup.confirm("Ana")
    assert editor.page.evaluate("clicks") + table.gm.page.evaluate("clicks") == 11

    _, alice = table.start_session("Alice")
    ana = alice.character("Ana")
    for balance in (1, 2, 3, 3):
        roll = alice.tab.roll("Ana", 1, 4)
        expect(alice.card(roll).offer("Reroll")).to_be_enabled()
        ana.expect_balance("Inspiration", balance)
    table.reroll(alice, roll, 17)
    expect(alice.card(roll).total).to_have_text("21")
    ana.expect_balance("Inspiration", 2)
    ana.unfold("Inspiration").submit("Give Inspiration", target="Bo")
    ana.expect_balance("Inspiration", 1)
    alice.character("Bo").expect_balance("Inspiration", 1)


@pytest.mark.full_only
def test_a_change_mid_campaign_leaves_balances_and_earlier_reviews_alone(new_table, generation):
    table = new_table(generation)
    (gm,) = table.begin("Surges", players=())
    table.arrange("adjust", "Ana", set={"surges": {"pool": 3}})
    roll = gm.tab.roll("Ana", 3)
    table.reroll(gm, roll, 17)
    expect(gm.card(roll).total).to_have_text("17")
    table.arrange("session.end")
    table.arrange("session.start")
    table.expect_surges("Ana", 3)
    editor = open_editor(gm.open_setup(), "Edit Surges")
    expect(editor.page.get_by_text("In play")).to_be_visible()
    sessions = editor.page.context.new_page()
    sessions.goto(editor.page.url.replace("/rules", "/sessions"))
    sessions.get_by_role("link", name=re.compile("^Game session 1")).click()
    sessions.wait_for_url(re.compile("/review"))
    earlier = sessions.locator("main").inner_text()
    assert "3 → 17" in earlier

    editor.type("pool.0.cap", "1")
    editor.press("Remove Reroll")
    editor.save("The cap is 1", "Reroll costs")

    expect(gm.character("Ana").meter("Surges").locator(".tw-amount")).to_have_text("3")
    card = gm.card(gm.tab.roll("Ana", 3))
    expect(card.offer("+1d6")).to_be_enabled()
    expect(card.offer("Reroll")).to_have_count(0)
    sessions.reload()
    assert sessions.locator("main").inner_text() == earlier

    editor.press("Undo")
    expect(editor.outcome).to_contain_text("Undone")
    expect(card.offer("Reroll")).to_be_enabled()
    expect(editor.field("pool.0.cap")).to_have_value("1")


@pytest.fixture
def sign_in(demo, visitor):
    def sign_in(table=0, **options):
        gm = visitor(demo.address, **options)
        gm.sign_in(demo.data, demo.tables[table])
        gm.open(demo.tables[table], "rules")
        return gm, Editor(gm.page)

    return sign_in


@pytest.mark.full_only
def test_a_rule_is_made_and_mended_by_keyboard_and_its_names_stay_text(sign_in):
    gm, editor = sign_in()
    keyboard = editor.page.keyboard

    editor.tab_to("Blank").press("Enter")
    expect(editor.field("name")).to_have_value("Points")
    editor.tab_to("Name of these rules", "Shift+Tab").fill(AWKWARD)
    expect(editor.field("pool.0.name")).to_have_value(AWKWARD)
    editor.tab_to("Add a gain").press("Enter")
    keyboard.press("Tab")
    keyboard.type("levle // 2")
    editor.tab_to("Add a spend").press("Enter")
    keyboard.insert_text(AWKWARD)
    editor.tab_to("Save", "Shift+Tab").press("Enter")
    expect(editor.field("gain.0.add")).to_be_focused()
    expect(editor.dialog).to_have_count(0)
    editor.tab_to(f"More about {AWKWARD}", "Shift+Tab").press("Enter")
    assert gm.flaws() == []

    editor.tab_to("Change it to “level”").press("Enter")
    expect(editor.field("gain.0.add")).to_have_value("level // 2")
    expect(editor.balance("Isolde")).to_have_accessible_name(f"{AWKWARD}: 2")
    editor.preview.locator(".chat").get_by_role("button", name=AWKWARD).press("Enter")
    expect(editor.balance("Isolde")).to_have_accessible_name(f"{AWKWARD}: 1")
    editor.button("Save").press("Enter")
    expect(editor.dialog).to_contain_text(f"Each PC has {AWKWARD}")
    assert editor.page.locator("main img").count() == 0
    keyboard.press("Escape")
    expect(editor.button("Save")).to_be_focused()


@pytest.mark.full_only
def test_no_draft_is_lost_and_two_gms_keep_each_others_changes(sign_in):
    (first, one), (_, other) = sign_in(), sign_in(viewport={"width": 375, "height": 700})
    address = one.page.url
    one.type("pool.0.cap", "7")
    other.type("spend.0.cost", "2")

    second_tab = Editor(first.context.new_page())
    second_tab.page.goto(address)
    second_tab.press("Discard changes")
    second_tab.press("Discard them")
    expect(second_tab.page.get_by_text("In play")).to_be_visible()
    second_tab.page.close()

    one.page.route("**/rules/save", lambda route: route.abort())
    one.press("Save")
    one.press("Save the changes")
    expect(one.page.get_by_role("alert")).to_contain_text("not saved, and your draft is kept")
    one.page.close()
    one = Editor(first.context.new_page())
    one.page.goto(address)
    expect(one.field("pool.0.cap")).to_have_value("7")
    one.press("Blank")
    one.press("Keep editing")

    other.save("costs 2")
    one.save("Another GM", "The cap is 7")
    other.page.reload()
    for editor in (one, other):
        expect(editor.field("pool.0.cap")).to_have_value("7")
        expect(editor.field("spend.0.cost")).to_have_value("2")


EVERY_KEY = """id = "every"
name = "Every"
option.n.value = 1
pool.p = { limit = { points = 1, per = "round" }, temporary = {} }
pool.q = {}
gain = [
  { pool = "p", when = "roll", if = {}, add = 1 },
  { pool = "p", when = "timer", minutes = 5, set = 1 },
  { pool = "p", when = "dropped", raise_to = 1 },
]
bargain.b.pool = "p"
[spend]
plain = { pool = "p", refund = { chance = 1, name = "Back" } }
before = { pool = "p", timing = "before", risk = {}, if = {} }
after = { pool = "p", timing = "after", reroll = "new", lift = { at_most = 1, by = 1 } }
"""


def paths(keys, parent=""):
    for key in keys:
        if "keys" in key:
            yield from paths(key["keys"], f"{parent}{key['name']}.")
        else:
            yield parent + key["name"]


def test_every_key_has_a_field_and_a_file_comes_back_as_it_went_in(sign_in, full):
    gm, editor = sign_in()
    windows = EVERY_KEY.replace("\n", "\r\n").encode("utf-8-sig")
    editor.import_file(windows)
    expect(editor.field("name")).to_have_value("Every")

    editor.page.locator(".unfold").evaluate_all("(all) => all.forEach((each) => each.click())")
    names = editor.page.locator("[name]").evaluate_all("(all) => all.map((each) => each.name)")
    assert set(paths(keys_of(Definition))) <= {re.sub(r"\.\d+", "", name) for name in names}
    assert editor.export() == EVERY_KEY

    editor.field("spend.2.timing").select_option(label="at any time")
    editor.field("pool.0.gifts").check()
    expected = tomllib.loads(EVERY_KEY)
    expected["spend"]["after"], expected["pool"]["p"]["gifts"] = {"pool": "p"}, True
    assert tomllib.loads(editor.export()) == expected
    if full:
        editor.page.locator("details").evaluate_all("(all) => all.forEach((d) => d.open = true)")
        assert gm.flaws() == []


@pytest.mark.full_only
def test_a_python_rulesets_options_and_rows_are_saved(sign_in):
    gm, editor = sign_in(1)
    editor.press("All presets")
    expect(editor.dialog).to_be_visible()
    assert gm.flaws() == []
    editor.dialog.get_by_role("button", name="Vitality").click()
    editor.press("Add a row")
    editor.type("rows.12.at", "10")
    editor.type("rows.12.penalties", "Out of breath, dazed")
    expect(editor.preview).to_contain_text("Out of breath")
    assert gm.flaws() == []

    editor.save()

    editor.page.goto(f"{editor.page.url}?again#start=vitality")
    expect(editor.field("rows.12.penalties")).to_have_value("out of breath, dazed")
    expect(editor.page.get_by_text("In play")).to_be_visible()


@pytest.mark.full_only
def test_the_last_option_can_be_put_back(sign_in):
    _, editor = sign_in()
    editor.press("Blank")
    expect(editor.field("name")).to_have_value("Points")
    editor.press("Dice and game system: d20, any system")
    editor.press("Add an option")
    editor.press("Remove New option")
    editor.press("Put it back")
    expect(editor.field("option.0.name")).to_have_value("New option")
