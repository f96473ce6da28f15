"""An evening of each game and of one preset, with five PCs and the panel shut."""

import pytest
from playwright.sync_api import expect

from tests.browser.shut_table import PCS, KeyboardUser, MouseUser, ShutTable
from tests.systems import messages


def test_an_evening_of_fate_points(new_table):
    evening = ShutTable(new_table, 14, "worldbuilding", "fate_points", players=2)
    gm, alice, bob = evening.cast
    evening.start_session()
    with gm.clicks(1):
        gm.add_point("Ana")
    evening.expect_balance("Ana", "4 Fate Points")

    leap = alice.card(alice.tab.post(messages.fate_check(-1, 0, 0, 1), "Ana"))
    with alice.clicks(1):
        alice.press(leap, "Invoke for +2")
    expect(bob.said("Athletics").locator(".dice-total")).to_have_text("4")

    debt = evening.secret("Your old debt comes due", known_to=alice)
    with gm.clicks(3):
        gm.choose("Ana", "Compel", note=debt)
    with alice.clicks(1):
        alice.press(alice.prompt(debt), "Accept")
    expect(gm.prompt(debt).status).to_have_text("Accepted")

    rope = evening.secret("There is a rope in the belfry", known_to=alice)
    with alice.clicks(2):
        alice.quickly("Ana", "Story detail", note=rope)
    for user in (gm, alice):
        expect(user.prompt(rope).locator).to_be_visible()
    with gm.clicks(1), gm.cards(0), alice.cards(0), bob.cards(1):
        gm.press(gm.prompt(rope), "Approve")
        for user in (gm, alice):
            expect(user.prompt(rope).locator).to_contain_text("Spent 1 Fate Point")
    expect(alice.prompt(rope).status).to_have_text("Approved")
    evening.expect_balance("Ana", "3 Fate Points")
    with gm.clicks(2):
        gm.quickly("menu", "Award the party a Fate Point")
    expect(bob.said("The party")).to_contain_text("+1 Fate Point for everyone")
    with gm.clicks(1):
        gm.quickly("menu", "End scene")
    evening.end_session("Ana spent the most (2)")


@pytest.mark.full_only
@pytest.mark.parametrize("user", [MouseUser, KeyboardUser])
def test_an_evening_of_surges(new_table, user):
    evening = ShutTable(new_table, 13, "dnd5e", "Surges", user=user)
    gm, alice, bob = evening.cast
    evening.start_session()
    evening.expect_one_card("each gained")
    with gm.clicks(1):
        gm.add_point("Ana")
    evening.expect_balance("Ana", "2 surges")

    climb = alice.card(alice.tab.roll("Ana", 5, 7, flavor="Climb"))
    evening.load_dice(17)
    with alice.clicks(1):
        alice.press(climb, "Reroll")
    expect(climb.total).to_have_text("24")

    goal = evening.secret("Find my brother", known_to=alice)
    alice.choose("Ana", "Edit aspirations and motivations", **{"goals.aspiration": goal})
    with alice.clicks(1):
        alice.quickly("Ana", f"Aspiration: {goal}")
    with gm.clicks(1):
        gm.press(gm.prompt(goal), "Approve")
    expect(alice.prompt(goal).locator).to_contain_text("+1 surge")
    assert alice.prompt(goal).locator.inner_text().count(goal) == 1
    evening.expect_balance("Ana", "2 surges")

    ferryman = evening.secret("The ferryman is my old captain", known_to=alice)
    with alice.clicks(2):
        spends = alice.peek("Ana", "Complication")
        for level, price in ((7, "Costs 4 surges"), (2, "Costs 1 surge")):
            alice.type(spends, {"level": level})
            expect(spends.form.locator("output")).to_have_text(price)
        alice.type(spends, {"note": ferryman})
        alice.click(spends.form.locator("[type=submit]"))
    evening.expect_balance("Ana", "1 held")
    gm.bar.expect_tile("Ana", "Has asked the GM")
    gm.expect_accessible()
    reply = evening.secret("He remembers you", known_to=alice)
    aside = evening.secret("He works for the lich")
    with gm.clicks(2):
        gm.answer(gm.prompt(ferryman), "Approve", note=reply, secret=aside)
    expect(alice.prompt(ferryman).locator).to_contain_text(reply)
    alice.expect_accessible()

    with bob.clicks(1):
        bob.quickly("Bo", "+1d12 on next roll")
    evening.expect_balance("Bo", "0 surges")
    with bob.clicks(1):
        bob.quickly("Bo", "Cancel +1d12")
    evening.expect_balance("Bo", "1 surge")

    evening.world.update(evening.world.uuid("Goblin"), {"system.details.cr": 5})
    gm.tab.start_combat()
    gm.tab.end_combat()
    pivotal = gm.prompt("pivotal event")
    expect(pivotal.locator).to_contain_text(evening.secret("CR 9"))
    with gm.clicks(1):
        gm.press(pivotal, "Award a surge each")
    evening.expect_balance("Bo", "2 surges")
    evening.expect_one_card("a pivotal event")
    with gm.clicks(2):
        gm.undo()
    evening.expect_balance("Bo", "1 surge")
    evening.end_session("Ana spent the most (2)")


@pytest.mark.full_only
def test_an_evening_of_hero_points(new_table):
    evening = ShutTable(new_table, 13, "pf1", "Hero Points")
    table, (gm, alice, bob) = evening.table, evening.cast
    evening.start_session()
    with gm.clicks(2):
        gm.press(gm.open("menu"), "Other")
    evening.expect_one_card("each gained")
    with gm.clicks(2):
        gm.press(gm.open("Ana"), "Heroic act")
    evening.expect_balance("Ana", "3 Hero Points")

    swim = alice.tab.post(messages.pf1_check(9), "Ana")
    with bob.clicks(2):
        bob.press(bob.card(swim), "+2 from Bo")
    expect(alice.card(swim).notes).to_contain_text("14 → 16")

    sneak = alice.tab.roll("Ana", 3, 610, mode="blind")
    evening.load_dice(17)
    with alice.clicks(1):
        alice.press(alice.card(sneak), "Reroll")
    expect(gm.card(sneak).total).to_have_text(evening.secret("627", in_foundry=True))
    evening.secret("613", in_foundry=True)

    key = evening.secret("Where is the key", known_to=bob)
    with bob.clicks(2):
        bob.quickly("Bo", "Inspiration", note=key)
    with bob.clicks(1):
        bob.press(bob.prompt(key), "Withdraw")
    expect(gm.prompt(key).status).to_have_text("Withdrawn")
    door = evening.secret("Which door is safe", known_to=bob)
    bob.choose("Bo", "Inspiration", note=door)
    expect(gm.prompt(door).locator).to_be_visible()
    gm.clear_chat()
    with gm.clicks(2):
        gm.press(gm.open("tray"), "Deny")
    expect(bob.prompt(door).status).to_have_text("Denied")
    gm.click(gm.bar.item("tray"))
    evening.expect_balance("Bo", "1 Hero Point")

    alice.click(alice.open("Ana").offer("Cheat death"))
    expect(alice.bar.popover.form).to_contain_text("Cheat death now?")
    alice.expect_accessible()
    alice.click(alice.bar.tile("Ana"))
    gm.tab.update_actor("Ana", {"system.attributes.hp.value": -20})
    with alice.clicks(1):
        alice.press(alice.prompt("Ana is dying"), "Cheat death")
    table.expect_prepared("Ana", "system.attributes.hp.value", -13)
    evening.expect_balance("Ana", "0 Hero Points")
    evening.end_session("Ana spent the most (3)")


@pytest.mark.full_only
def test_an_evening_of_aberrant(new_table):
    evening = ShutTable(new_table, 14, "trinity", "Aberrant")
    table, (gm, alice, _) = evening.table, evening.cast
    evening.start_session()

    def roll_a_power():
        return alice.card(
            alice.tab.post(messages.trinity_pool("Quantum Attack + Aim", 8, 3), "Ana")
        )

    def expect_nova(field, value):
        table.expect_stored("Ana", f"system.nova.{field}.value", value)

    with alice.clicks(1):
        alice.press(roll_a_power(), "Pay")
    expect_nova("quantumPoints", 23)
    expect(roll_a_power().offer("Pay")).to_be_visible()
    alice.reload()
    with alice.clicks(2):
        tray = alice.open("tray")
        expect(tray.locator).to_contain_text("Ana owes 2 Quantum points for Quantum Attack")
        alice.press(tray, "Pay")
    expect_nova("quantumPoints", 21)
    alice.click(alice.bar.item("tray"))

    evening.load_dice(10, 3, 8)
    max_out = alice.prompt("Ana maxed out")
    with alice.clicks(2), alice.cards(1):
        alice.quickly("Ana", "Max out", pool=2)
        expect(max_out.locator).to_contain_text("rolled 10, 3, 8")
    expect(max_out.locator).to_contain_text(evening.secret("It cost 1 Flux", known_to=alice))
    with alice.clicks(1):
        alice.press(max_out, "Add a dot", trait="Quantum Attack")
    expect(max_out.locator).to_contain_text("1 success to spend")
    alice.expect_accessible()

    alice.choose("Ana", "Recover points", points=712, overcharge=True)
    with gm.clicks(1):
        gm.press(gm.prompt("Recover 712 Quantum points, with overcharge"), "Approve")
    evening.expect_balance("Ana", evening.secret("731", known_to=alice, in_foundry=True))
    expect(alice.prompt("Recover 712 Quantum points, with overcharge").status).to_have_text(
        "Approved"
    )
    with gm.clicks(1):
        gm.quickly("menu", "+10 minutes")
    with alice.clicks(1):
        alice.press(alice.prompt("Ana must vent 10 times"), "Take 10 Flux")
    expect_nova("flux", 11)

    rival = evening.secret("The Pale Sovereign", in_foundry=True)
    evening.world.create("Actor", {"name": rival, "type": "npc"})
    table.arrange("character.add", rival, name=rival, kind="npc", sheets=True)
    botch = messages.trinity_pool("Quantum Attack + Aim", 1, 2) | {"whisper": [gm.tab.user_id]}
    gm.tab.post(botch, rival)
    with gm.clicks(2):
        tray = gm.open("tray")
        expect(tray.locator).to_contain_text(f"What did {rival} botch?")
        gm.press(tray, "Quantum Power")
    expect(tray.locator).to_contain_text(f"{rival} owes")
    gm.click(gm.bar.item("tray"))
    evening.end_session("You played 1 scene")


@pytest.mark.full_only
def test_an_evening_of_luck_vitality_and_milestones(new_table):
    evening = ShutTable(new_table, 14, "dnd4e", "AoD4", asks=["Learn a power"])
    table, (gm, alice, bob) = evening.table, evening.cast
    hp = "system.attributes.hp.value"
    evening.start_session()
    expect(gm.open("menu").offer("End scene")).to_be_visible()
    expect(gm.bar.popover.offer("+1 minute")).to_have_count(0)
    gm.page.keyboard.press("Escape")
    later = evening.secret("The Traitor Unmasked")
    gm.choose("menu", "List the critical path", encounters=f"The Drowned King, 4\n{later}, 5")

    climb = alice.card(alice.tab.roll("Ana", 3, 5))
    for face, reroll, left in ((6, "Luck reroll", "2 left"), (14, "Fate reroll", "1 left")):
        expect(climb.locator).to_contain_text(left)
        evening.load_dice(face)
        with alice.clicks(1):
            alice.press(climb, reroll)
        expect(climb.total).to_have_text(str(face + 5))
    stab = gm.tab.roll("Goblin 1", 2, 4)
    evening.load_dice(17)
    with gm.clicks(2):
        gm.press(gm.card(stab), "GM’s reroll")
    expect(bob.card(stab).total).to_have_text("21")

    with gm.clicks(3):
        gm.choose("menu", "Damage the party", vitality=0, resolve=6)
    evening.expect_one_card("Resolve damage")
    for name in PCS:
        evening.expect_balance(name, "Resolve: 4")
    alice.bar.expect_tile("Ana", "2 penalties")
    evening.load_dice(6)
    save = alice.card(alice.tab.post(messages.dnd4e_save(15), "Ana"))
    expect(save.total).to_have_text("6")

    gm.tab.start_combat()
    gm.tab.update_actor("Ana", {hp: -3})
    evening.expect_balance("Ana", "Vitality: 8")
    bob.tab.target("Ana")
    bob.tab.post(messages.dnd4e_healing("Cleave"), "Bo")
    alice.tab.update_actor("Ana", {hp: 11})
    with gm.clicks(1):
        gm.press(gm.prompt("Was Ana revived against the rules?"), "Put back to −3 HP")
    table.expect_stored("Ana", hp, -3)
    gm.tab.end_combat()
    with gm.clicks(1):
        gm.press(gm.prompt("The Drowned King"), "Yes, award it")
    table.expect_stored("Eli", "system.details.level", 7)

    gm.choose("Ana", "Fill a Power Pool", variant="Warden", powers="Rally, 4\nBulwark, 2")
    with alice.clicks(2):
        alice.quickly("Ana", "Learn a Warden power", power="Rally (4 EXP)")
    with gm.clicks(1):
        gm.press(gm.prompt("Learn a power Rally"), "Approve")
    expect(alice.prompt("Rally").status).to_have_text("Approved")
    expect(alice.open("Ana").locator).to_contain_text("learned: Rally")
    alice.expect_accessible()
    evening.end_session("levelled up")
