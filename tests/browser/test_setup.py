"""The set-up window: what its preview announces, linking tokens, and the self-check."""

import re

from playwright.sync_api import expect

from tests.browser.table import Setup, fill
from tests.standin.worlds import fixed_id

POINTS = "system.nova.quantumPoints.value"


def token(name):
    return f"Scene.{fixed_id('Crypt')}.Token.{fixed_id(f'Token {name}')}"


def own_sheet(name):
    return f"{token(name)}.Actor.{fixed_id(name)}"


def is_linked(world, name):
    return [world.named(name)["prototypeToken"]["actorLink"], world.get(token(name))["actorLink"]]


def verdict(report, check):
    return re.search(rf"(PASS|FAIL|SKIP)  {check}", report)[1]


def test_a_wrong_path_is_warned_of_and_a_blank_one_stays_in_the_form(new_table):
    table = new_table()
    table.set_up("Surges")
    setup = table.gm.open_setup()
    fill(setup.locator, {"name": "The Vale", "paths.hp": "system.health", "paths.mana": ""})
    setup.click("Preview")
    expect(setup.lines.get_by_role("listitem")).to_have_text(
        [
            "The table’s name becomes “The Vale”.",
            "HP is read from system.health.",
            "Mana is no longer read from the sheet.",
        ]
    )
    expect(setup.warnings).to_contain_text("no number at system.health for Ana, Bo")
    setup.click("Confirm")
    expect(table.gm.panel).to_contain_text("The Vale")

    expect(table.gm.open_setup().locator.locator('[name="paths.mana"]')).to_have_value("")
    report = setup.self_check()
    assert verdict(report, "The game system's paths") == "FAIL"
    assert "HP: there is no number at system.health" in report
    assert "Ana" not in report

    fill(setup.locator, {"paths.hp": "system.health.value", "paths.mana": "system.power.value"})
    setup.confirm("Mana is read from system.power.value.")
    assert verdict(table.gm.open_setup().self_check(), "The game system's paths") == "PASS"


def test_the_self_check_allows_for_a_system_that_refuses_effects(new_table):
    report = new_table(13, "pf2e").choose("Surges").self_check()
    assert verdict(report, "An Active Effect") == "SKIP"
    assert "FAIL" not in report


def test_the_self_check_fails_when_a_module_blocks_effects(foundry):
    gm = foundry(13, "dnd4e").join()
    gm.evaluate("Hooks.on('preCreateActiveEffect', () => false)")
    assert re.search("FAIL  An Active Effect.*blocked", Setup(gm.page).self_check())


def test_linking_tokens_announces_what_it_replaces(new_table):
    table = new_table(14, "trinity", party=4)
    world = table.world
    world.update(own_sheet("Ana"), {POINTS: 9})
    world.create("Item", {"name": "Flight", "type": "quantumpower"}, parent=own_sheet("Ana"))
    for name in ("Bo", "Dara"):
        world.update(own_sheet(name), {POINTS: 4})

    setup = table.choose("Aberrant")
    fill(setup.character("Ana"), {"tokens": "Link: keep the sheet of Ana in Crypt"})
    expect(setup.character("Ana").locator('[name="flux.points"]')).to_have_value("9")
    fill(setup.character("Bo"), {"tokens": "Link: keep the sidebar's sheet"})
    assert table.gm.tab.axe("#tablewarden-setup") == []
    setup.click("Preview")
    expect(setup.lines).to_contain_text("Cy's tokens are linked")
    expect(setup.warnings).to_have_text(
        [
            re.compile(
                r"Ana's sheet in the sidebar is replaced.*25 becomes 9\sFlight is added", re.S
            ),
            re.compile(r"token Bo in Crypt is replaced.*quantumPoints.value: 4 becomes 25", re.S),
            re.compile("Dara's tokens stay unlinked"),
        ]
    )

    world.create("Item", {"name": "Shield", "type": "quantumpower"}, parent=own_sheet("Bo"))
    table.gm.tab.wait_for("canvas.scene.tokens.getName('Bo').actor.items.size === 2")
    setup.click("Confirm")
    expect(setup.problem).to_contain_text("changed since the preview")
    expect(setup.warnings.nth(1)).to_contain_text("Shield is removed")
    assert is_linked(world, "Ana") == [False, False]

    setup.click("Confirm")
    for name, points in {"Ana": 9, "Bo": 25, "Cy": 25}.items():
        table.gm.character(name).expect_balance("Quantum points", points)
        table.expect_stored(name, POINTS, points)
        assert is_linked(world, name) == [True, True]
    assert [item["name"] for item in world.named("Ana")["items"]] == ["Quantum Attack", "Flight"]
    assert is_linked(world, "Dara") == [False, False]
    assert not world.get(token("Goblin 1"))["actorLink"]

    # A member's token, later: its balances follow the sheet that is kept.
    world.update(own_sheet("Dara"), {POINTS: 25, "system.nova.flux.value": 2})
    table.gm.tab.wait_for("canvas.scene.tokens.getName('Dara').actor.system.nova.flux.value")
    expect(table.gm.open_setup().locator.locator("[name=tokens]")).to_have_count(1)
    fill(setup.character("Dara"), {"tokens": "Link: keep the sheet of Dara in Crypt"})
    setup.confirm("Dara's tokens are linked")
    table.gm.character("Dara").expect_balance("Flux", 2)
