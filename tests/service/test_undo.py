"""Undo takes back what Tablewarden did in a world, and nothing that Foundry did."""

import random
from collections import Counter

import pytest

from tablewarden.rules.rulesets.vitality import Tracks, VitalityOptions
from tests.service.foundry import ANA, BO
from tests.service.live_world import HP, LEVEL, MANA, LiveWorld
from tests.systems import messages


def hero_points(link):
    return link.world.sheet(ANA, "hero")["points"]


async def failed_effort(link):
    """Returns the spend's entry and the roll's message."""
    spend = await link.do("surges.effort", "alice", who=ANA)
    climb = await link.check(3)
    await link.do("roll.verdict", roll=f"{climb}.0", success=False)
    return spend, climb


async def test_undoing_a_spend_takes_it_off_the_roll_that_used_it(start, dice):
    link = await start("surges")
    dice.append(9)
    spend = await link.do("surges.bonus", "alice", who=ANA)
    climb = await link.check(3)
    assert link.world.totals(climb) == [17]

    await link.do("undo", entry=spend)

    assert (link.world.totals(climb), link.pool()) == ([8], 3)
    assert link.views["alice"][f"character:{ANA}"]["waiting"] == []
    assert link.offers(climb)["+1d6"] == ""


async def test_undoing_the_roll_that_used_a_bonus_leaves_the_bonus_waiting(start):
    link = await start("surges")
    await link.do("surges.bonus", "alice", who=ANA)
    climb = await link.check(3)

    (undo,) = link.latest_entry("used +1d12")["offers"]
    await link.do(**undo["command"])

    assert (link.world.totals(climb), link.pool()) == ([8], 2)
    assert link.views["alice"][f"character:{ANA}"]["waiting"] == ["+1d12"]


async def test_a_persons_later_entry_is_taken_along_only_once_it_has_been_shown(start):
    link = await start("surges")
    spend, climb = await failed_effort(link)
    await link.do("surges.mythic", who=BO)
    await link.do("undo", result="not_allowed", entry=spend)

    shown = await link.undo_with_dependents(spend)

    assert [line.split()[1] for line in shown] == ["spent", "used", "GM"]
    assert (link.world.stat(HP), link.world.stat(MANA)) == (40, 20)
    assert (link.world.totals(climb), link.pool(), link.pool(BO)) == ([8], 3, 2)
    flags = link.world.source(climb)["flags"]["tablewarden"]
    assert {entry for entry, note in flags["notes"].items() if note} <= flags["undone"].keys()


async def test_an_entry_made_since_the_preview_is_not_undone_unseen(start):
    link = await start("surges")
    spend = await link.do("surges.mythic", who=ANA)
    preview = (await link.ask("undo", entry=spend))["data"]
    await link.do("surges.mythic", who=ANA)

    await link.do(**preview["command"], result="not_allowed")


async def test_undoing_a_level_takes_its_point_and_leaves_the_sheet(start):
    link = await start("hero")
    link.world.actors[ANA]["values"] |= {HP: 48, "system.hp.max": 48}
    await link.type_on_sheet(LEVEL, 6)
    assert hero_points(link) == 2

    await link.do("undo")
    await link.type_on_sheet(MANA, 19)

    assert (hero_points(link), link.world.stat(LEVEL), link.world.stat(HP)) == (1, 6, 48)


@pytest.mark.parametrize("remedy", [{"do": "undo"}, "It was a mistake"])
async def test_a_mistyped_level_leaves_only_the_right_levels_point(start, remedy):
    link = await start("hero")
    await link.type_on_sheet(LEVEL, 66)
    await link.type_on_sheet(LEVEL, 6)
    (task,) = (task for task in link.parts("task") if "fell from level 66 to 6" in task["title"])
    answers = {offer["label"]: offer["command"] for offer in task["offers"]}

    await link.do(**(answers[remedy] if isinstance(remedy, str) else remedy))

    assert (hero_points(link), link.world.stat(LEVEL)) == (2, 6)
    assert [task for task in link.tasks() if "fell" in task] == []
    await link.type_on_sheet(LEVEL, 7)
    assert hero_points(link) == 3


async def test_levels_that_were_really_lost_pay_nothing_again(start):
    link = await start("hero")
    await link.type_on_sheet(LEVEL, 3)

    await link.do("hero.level_fell", who=ANA, mistake=False)
    assert [task for task in link.tasks() if "fell" in task] == []
    await link.type_on_sheet(LEVEL, 5)

    assert hero_points(link) == 1


async def test_an_edit_with_no_consequence_cannot_be_undone(start):
    link = await start("surges")
    await link.type_on_sheet(LEVEL, 6)
    entry = link.latest_entry("level 5 to 6")

    assert entry["offers"] == []
    await link.do("undo", result="not_allowed", entry=entry["number"])


async def test_undoing_an_enlistment_writes_nothing_to_the_sheet(start):
    link = await start("surges")
    link.world.add("Actor.ogre", "Ogre", level=9)
    await link.check(7, uuid="Actor.ogre")
    await link.ask("enlist", actor=link.world.actors["Actor.ogre"], role="npc")
    await link.settle()
    await link.check(8, uuid="Actor.ogre")
    before = dict(link.world.actors["Actor.ogre"]["values"])

    await link.do("undo")

    assert link.world.actors["Actor.ogre"]["values"] == before
    assert "character:Actor.ogre" not in link.views["gm"]


async def test_giving_back_stops_at_the_maximum(start):
    link = await start("surges")
    await failed_effort(link)
    await link.type_on_sheet(MANA, 20)
    await link.type_on_sheet(HP, 38)

    await link.do("undo")

    assert (link.world.stat(HP), link.world.stat(MANA)) == (40, 20)


@pytest.mark.parametrize(("temporary", "left"), [(8, (40, 3)), (2, (37, 0))])
async def test_temporary_hp_go_first_and_come_back(start, dice, temporary, left):
    world, hp = LiveWorld(), "system.attributes.hp"
    world.about["system"] = "dnd5e"
    sheet = {"system.details.level": 5, f"{hp}.value": 40, f"{hp}.max": 40, f"{hp}.temp": temporary}
    world.actors[ANA]["values"] = sheet
    link = await start("surges", world=world)
    spend = await link.do("surges.effort", who=ANA)
    dice += [2, 1]

    await link.post(ANA, messages.dnd5e_check(3, dc=25))
    assert (sheet[f"{hp}.value"], sheet[f"{hp}.temp"]) == left

    await link.do("undo", entry=spend)
    assert (sheet[f"{hp}.value"], sheet[f"{hp}.temp"]) == (40, temporary)


async def test_a_shapes_failed_effort_hurts_the_shape(start):
    link = await start("surges")
    link.world.add("Actor.badger", "Ana (Badger)", "alice", level=1)
    link.world.actors["Actor.badger"] |= {"original": ANA}
    link.world.actors["Actor.badger"]["values"] |= {HP: 9, "system.hp.max": 9}
    await link.do("surges.effort", who=ANA)
    bite = await link.check(3, uuid="Actor.badger")

    await link.do("roll.verdict", roll=f"{bite}.0", success=False)
    assert (link.world.stat(HP, "Actor.badger"), link.world.stat(HP)) == (4, 40)

    await link.do("undo")
    assert (link.world.stat(HP, "Actor.badger"), link.world.stat(HP)) == (9, 40)


async def test_the_history_pages_back_to_the_first_entry(start):
    link = await start("surges")
    spend = await link.do("surges.mythic", who=ANA)
    for number in range(45):
        await link.command("note", note=f"Note {number}")

    pages = [{"entries": [{"number": link.ledger.last + 1}], "more": True}]
    while pages[-1]["more"]:
        pages.append((await link.ask("history", before=pages[-1]["entries"][-1]["number"]))["data"])

    entries = {entry["number"]: entry for page in pages[1:] for entry in page["entries"]}
    assert list(entries) == list(range(link.ledger.last, 0, -1))
    await link.do(**entries[spend]["offers"][0]["command"])
    assert link.pool() == 3
    refused = await link.request("ask", user="alice", question={"kind": "history", "before": 9})
    assert refused["code"] == "forbidden"


async def test_a_reload_takes_no_line_of_the_log(start):
    link = await start("surges")
    await link.do("session.start")
    before, last = link.parts("entry"), link.ledger.last

    await link.connect()
    await link.settle()

    assert link.ledger.last == last + 1
    assert sorted(link.parts("entry"), key=str) == sorted(before, key=str)


class Accountant(LiveWorld):
    """Keeps what each entry really changed on each sheet."""

    def __init__(self):
        super().__init__()
        self.landed = {}

    def land(self, effect):
        ack = super().land(effect)
        if effect["kind"] == "change":
            changes = self.landed.setdefault(effect["marker"]["entry"], Counter())
            for delta in effect["deltas"]:
                changes[effect["document"], delta["path"]] += ack["landed"][delta["name"]]
        return ack

    def stats(self):
        return {
            (who, path): n for who in (ANA, BO) for path, n in self.actors[who]["values"].items()
        }


async def play_anything(link, chance):
    who = chance.choice([ANA, BO])
    if chance.random() < 0.35:
        path, values = chance.choice(
            [
                (HP, (-3, 1, 22, 40)),
                (MANA, (0, 2, 20)),
                (LEVEL, (1, 5, 6, 66)),
                ("system.xp", (0, 9)),
            ]
        )
        await link.type_on_sheet(path, chance.choice(values), who)
    elif chance.random() < 0.3:
        await link.command("surges.effort", who=who)
        message = await link.check(3, uuid=who)
        await link.command("roll.verdict", roll=f"{message}.0", success=False)
    else:
        commands = [
            {"do": "surges.award", "who": who},
            {"do": "surges.desperate", "who": who},
            {"do": "hero.cheat_death", "who": who},
            {"do": "hero.award", "who": who},
            {"do": "vitality.damage", "who": who, "vitality": 3},
            {"do": "vitality.restore", "who": who, "vitality": 4},
            {"do": "vitality.heal", "who": who, "usage": "daily", "hp": 12},
            {
                "do": "milestones.encounter",
                "name": str(chance.random()),
                "exp": 2,
                "critical": True,
            },
        ]
        await link.command(**chance.choice(commands))
    await link.settle()


@pytest.mark.parametrize("points", ["surges", "hero"])
async def test_no_undo_leaves_an_actor_worse_than_the_play_explains(start, full, points):
    """An undo moves each stat by what the undone entries landed on it, backwards, within bounds."""
    moved = 0
    for seed in range(40 if full else 2):
        chance, world = random.Random(seed), Accountant()
        link = await start(points, "vitality", "milestones", world=world)
        first = link.ledger.last + 1
        for _ in range(14):
            for _ in range(2):
                await play_anything(link, chance)
            candidates = [*range(first, link.ledger.last + 1), *(4 * list(world.landed))]
            preview = await link.ask("undo", entry=chance.choice(candidates or [first]))
            if preview["type"] == "error":
                continue
            command, before = preview["data"]["command"], world.stats()

            await link.do(**command)

            undone = [
                world.landed.get(n, Counter())
                for n in (command["entry"], *command.get("along", ()))
            ]
            for (who, path), now in world.stats().items():
                was = before[who, path]
                due = was - sum(changes[who, path] for changes in undone)
                most = max(was, {HP: 40, MANA: 20}.get(path, due))
                least = min(was, {HP: due, LEVEL: 1}.get(path, 0))
                explained = max(least, min(due, most))
                reduced = (
                    link.ledger.state.the(Tracks, who).penalties(VitalityOptions()).reduced(40)
                )
                # Undoing a recovery of Vitality lowers the maximum again, and HP falls to it.
                assert now == explained or (path == HP and now == reduced < explained), (seed, path)
                moved += now != was
    assert moved


async def test_undoing_an_initiative_reroll_moves_the_tracker_back_without_its_card(gm, dice):
    rolled = await gm.roll(ANA, 3, flags={"core": {"initiativeRoll": True}})
    dice.append(14)
    await gm.command("surges.reroll", who=ANA, roll=rolled)
    for kind in ("amend", "initiative"):
        await gm.send("ack", id=(await gm.next(kind=kind))["id"])
    await gm.send("deleted", message=gm.last_message["_id"])

    await gm.command("undo")

    back = await gm.next(kind="initiative")
    assert (back["add"], back["rolled"]) == (-11, 14)


async def test_undoing_a_bonus_closes_the_question_about_a_late_roll(start, dice):
    link = await start("surges")
    spend = await link.do("surges.bonus", who=ANA)
    await link.check(4, late=True)
    await link.do("undo", entry=spend)
    await link.do("surges.bonus", who=ANA)
    dice.append(9)

    climb = await link.check(6)

    assert link.world.totals(climb) == [20], link.tasks()


async def test_a_typo_undone_before_it_is_corrected_leaves_the_right_levels_point(start):
    link = await start("hero")
    await link.type_on_sheet(LEVEL, 66)
    await link.do("undo")
    await link.type_on_sheet(LEVEL, 6)

    await link.do("hero.level_fell", who=ANA, mistake=True)

    assert link.world.sheet(ANA, "hero")["points"] == 2


async def test_undo_does_not_arm_an_effort_of_a_ruleset_that_is_off(start, dice):
    link = await start("surges", "luck")
    await link.do("surges.effort", who=ANA)
    climb = await link.check(3)
    await link.do("roll.verdict", roll=f"{climb}.0", success=True)
    used = link.latest_entry("used Extreme Effort")["number"]
    await link.do("table.setup", rulesets=["luck"])

    await link.undo_with_dependents(used)
    swim = await link.check(3)
    await link.do("roll.verdict", roll=f"{swim}.0", success=False)

    assert link.world.stat(HP) == 40


async def test_undoing_a_scenes_end_leaves_the_latest_roll_its_buttons(start):
    link = await start("surges")
    ended = await link.do("scene.end")
    check = await link.check(4)

    await link.do("undo", entry=ended)

    assert link.offers(check).get("Reroll") == ""


async def test_a_spend_after_a_refunded_one_is_undone_by_its_amount(start):
    link = await start("surges")
    check = await link.check(4)
    link.holding = True
    await link.do("surges.reroll", who=ANA, roll=f"{check}.0")
    later = await link.do("surges.extra_action", who=ANA)
    await link.delete(check)
    link.holding = False
    await link.settle()

    await link.do("undo", entry=later)

    assert link.pool() == 3
