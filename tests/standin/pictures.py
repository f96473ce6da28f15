"""Takes the manual's pictures: `pytest tests/standin/pictures.py`."""

from playwright.sync_api import expect

from tests.browser.pages import demo, visitor  # noqa: F401
from tests.browser.table import fill, new_table  # noqa: F401
from tests.standin.fonts import use_signika
from tests.standin.server import ROOT

PLACES = {
    "Ana": (600, 300),
    "Bo": (600, 400),
    "Cy": (500, 300),
    "Dara": (500, 200),
    "Eli": (400, 300),
    "Goblin 1": (700, 300),
    "Goblin 2": (800, 400),
    "Goblin 3": (900, 200),
}
PEEK = {"x": 260, "y": 410, "width": 460, "height": 290}


def save(subject, name):
    getattr(subject, "page", subject).mouse.move(1040, 740)
    subject.screenshot(path=ROOT / f"docs/images/{name}.png", animations="disabled")


def test_pictures(new_table):  # noqa: F811
    table = new_table(14, "dnd5e", party=5, panels=False)
    use_signika(table.gm.page)
    for name, (x, y) in PLACES.items():
        token = table.gm.tab.evaluate("(name) => canvas.scene.tokens.getName(name).uuid", name)
        table.world.update(token, {"x": x, "y": y})
    setup = table.choose("Surges")
    setup.character("Ana").get_by_text("Opening balances").click()
    fill(setup.character("Ana"), {"surges.pool": 2})
    save(setup.locator, "setup")
    setup.confirm()
    gm, alice, bob = table.start_session("Alice", "Bob")
    for seat in (alice, bob):
        use_signika(seat.page)
    for name in ("Cy", "Dara", "Eli"):
        table.arrange("session.join", name)
    table.arrange("adjust", "Bo", set={"surges": {"pool": 2}})
    table.arrange("adjust", "Dara", set={"surges": {"pool": 3}})
    gm.tab.start_combat()
    gm.tab.target("Goblin 1")

    attack = bob.tab.roll("Bo", 4, 7, flavor="Longsword Attack")
    expect(bob.card(attack).offer("Reroll")).to_be_enabled()
    save(bob.card(attack).locator, "roll")
    table.reroll(bob, attack, 17)
    expect(bob.card(attack).total).to_have_text("24")
    gm.tab.next_round()
    save(bob.card(attack).locator, "rerolled")

    bob.bar.tile("Bo").hover()
    expect(bob.bar.peek.get_by_text("Extreme Effort")).to_be_visible()
    bob.page.screenshot(path=ROOT / "docs/images/peek.png", clip=PEEK, animations="disabled")

    table.arrange("surges.award", "Dara", reason="motivation")
    stealth = alice.tab.roll("Ana", 6, 4, flavor="Stealth Check")
    expect(alice.card(stealth).offer("Reroll")).to_be_enabled()
    alice.bar.open("Ana").submit(
        "Complication", note="The rotten gallery gives way under their archer."
    )
    alice.bar.expect_tile("Ana", "1 held")
    alice.bar.open("Ana")
    save(alice.page, "player-bar")

    request = gm.task_card("gallery")
    expect(request.offer("Approve")).to_be_enabled()
    gm.bar.tile("Dara").hover()
    gm.bar.peek.get_by_label("add 1").hover()
    gm.page.screenshot(path=ROOT / "docs/images/table.png", animations="disabled")
    request.press("Approve with…")
    fill(request.form, {"note": "It takes the stairs with it."})
    save(request.locator, "request")


def test_web_pictures(demo, visitor):  # noqa: F811
    gm = visitor(demo.address, viewport={"width": 1280, "height": 800}, color_scheme="dark")
    gm.page.goto(demo.link)
    expect(gm.page.locator(".tw-character").first).to_be_visible()
    save(gm.page, "console")
    gm.page.set_viewport_size({"width": 1280, "height": 1056})
    gm.page.emulate_media(color_scheme="light")
    gm.open(demo.tables[0], "review")
    save(gm.page, "review")
