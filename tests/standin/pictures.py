"""Takes the manual's pictures: `pytest tests/standin/pictures.py`."""

from playwright.sync_api import expect

from tests.browser.table import fill, new_table  # noqa: F401
from tests.standin.server import ROOT

PLACES = {
    "Ana": (600, 300),
    "Bo": (600, 400),
    "Goblin 1": (700, 300),
    "Goblin 2": (800, 400),
    "Goblin 3": (900, 200),
}


def save(subject, name):
    getattr(subject, "page", subject).mouse.move(1040, 740)
    subject.screenshot(path=ROOT / f"docs/images/{name}.png")


def test_pictures(new_table):  # noqa: F811
    table = new_table(14, "dnd5e")
    for name, (x, y) in PLACES.items():
        token = table.gm.tab.evaluate("(name) => canvas.scene.tokens.getName(name).uuid", name)
        table.world.update(token, {"x": x, "y": y})
    setup = table.choose("Surges")
    setup.character("Ana").get_by_text("Opening balances").click()
    fill(setup.character("Ana"), {"surges.pool": 2})
    save(setup.locator, "setup")
    setup.confirm()
    gm, alice, bob = table.start_session("Alice", "Bob")
    table.arrange("adjust", "Bo", set={"surges": {"pool": 2}})
    gm.tab.start_combat()
    gm.tab.target("Goblin 1")
    gm.tab.roll("Goblin 1", 9, 4, flavor="Scimitar Attack")

    attack = bob.tab.roll("Bo", 4, 7, flavor="Longsword Attack")
    expect(bob.card(attack).offer("Reroll")).to_be_enabled()
    save(bob.card(attack).locator, "roll")
    table.reroll(bob, attack, 17)
    expect(bob.card(attack).total).to_have_text("24")
    gm.tab.next_round()
    alice.character("Ana").submit(
        "Complication", note="The rotten gallery gives way under their archer."
    )
    expect(alice.tasks).to_have_count(1)
    save(alice.panel, "player-panel")

    dodge = bob.tab.roll("Bo", 6, 4, flavor="Dexterity Saving Throw")
    for seat in (gm, bob):
        expect(seat.card(dodge).offer("Reroll")).to_be_enabled()
    save(bob.card(attack).locator, "rerolled")
    save(gm.page, "table")
    gm.task("gallery").press("Approve with…")
    fill(gm.task("gallery").form, {"note": "It takes the stairs with it."})
    save(gm.task("gallery").locator, "request")
