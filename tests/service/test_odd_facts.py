"""No size, clock or faulty ruleset locks a table, and the GM is told what is missing."""

import json
import time

import pytest

from tablewarden.rules.commands import characters, notices
from tablewarden.rules.rulesets.surges import Surges
from tablewarden.service.foundry import effects
from tablewarden.service.tables import peer
from tests.service.foundry import ANA, BO
from tests.service.live_world import LiveWorld
from tests.systems import messages


def crowd(size, *owners):
    world = LiveWorld()
    for number in range(size):
        world.add(f"Actor.extra{number}", f"Extra {number}", *owners)
    return world


async def test_the_gms_view_grows_in_step_with_the_party(start):
    sizes = []
    for size in (40, 80):
        link = await start("hero", "vitality", world=crowd(size, "bob"))
        sizes.append(len(json.dumps(link.views["gm"])))

    assert sizes[1] < 2 * sizes[0]


async def test_deleted_tokens_leave_the_panel_and_can_come_back(start, full):
    link, count = await start("surges"), 400 if full else 12
    before = link.views["gm"].keys()
    for number in range(count):
        link.world.add(token := f"Scene.s.Token.t{number}.Actor.goblin", f"Goblin {number}")
        await link.ask("enlist", actor=link.world.actors[token], role="npc")
        del link.world.actors[token]
        await link.settle()

    assert {key for key in link.views["gm"].keys() - before if "entry" not in key} == set()
    (back,) = (o for o in link.views["gm"]["offers:table"]["offers"] if "Bring back" in o["label"])
    form = (await link.ask(**back["form"]))["data"]
    assert (len(form["inputs"][0]["choices"]), back["unavailable"]) == (count, "")


async def test_a_view_larger_than_the_backlog_is_delivered(start, monkeypatch):
    monkeypatch.setattr(peer, "MAX_BACKLOG", 40_000)
    monkeypatch.setattr(peer, "BEHIND", 4_000)

    link = await start("hero", world=crowd(8, "bob"))

    assert len(json.dumps(link.views["gm"])) > peer.MAX_BACKLOG
    await link.do("hero.award", who=ANA)


async def test_one_character_too_many_is_refused_until_another_retires(start, monkeypatch):
    link = await start("surges")
    monkeypatch.setattr(characters, "MAX_CHARACTERS", 2)
    link.world.add("Actor.cy", "Cy")

    refused = await link.ask("enlist", actor=link.world.actors["Actor.cy"], role="pc")
    await link.do("character.status", who=BO, status="retired")
    added = await link.ask("enlist", actor=link.world.actors["Actor.cy"], role="pc")

    assert "Retire one to make room for Cy" in refused["message"]
    assert added["type"] == "reply"


@pytest.mark.parametrize("part", ["offers", "gauges", "tasks", "table_offers", "spend_offers"])
async def test_a_fault_in_one_ruleset_hides_only_its_part(start, monkeypatch, part):
    monkeypatch.setattr(Surges, part, lambda *_: 1 / 0)
    link = await start("surges", "luck")

    await link.do("session.start")
    check = await link.check(4)

    assert link.offers(check)["Luck reroll"] == ""
    assert "Luck" in json.dumps(link.views["gm"][f"character:{ANA}"])
    assert [task for task in link.tasks() if "fault is hiding part of Surges" in task]
    assert not [task for task in link.tasks("alice") if "fault" in task]


async def test_a_fault_in_one_actors_mirror_stops_no_other(start, monkeypatch):
    link = await start("surges")
    report = Surges.public_report
    monkeypatch.setattr(
        Surges,
        "public_report",
        lambda rules, tx, who: 1 / 0 if who == ANA else report(rules, tx, who),
    )

    await link.do("surges.mythic", who=ANA)
    await link.do("surges.mythic", who=BO)

    assert link.pool(BO) == 2
    assert [task for task in link.tasks() if "Ana’s sheet" in task]


@pytest.mark.parametrize("leap", [47_000_000_000, 1e300])
async def test_a_leap_of_centuries_ends_temporary_points(start, leap):
    link = await start("surges")
    await link.do("surges.award", who=ANA)
    assert link.world.sheet(ANA)["temporary"] == 1

    await link.send("clock", time=leap)
    await link.settle()

    assert link.world.sheet(ANA)["temporary"] == 0


async def test_a_message_from_next_year_hides_no_missed_roll(start):
    link = await start("surges")
    now = time.time() * 1000
    link.world.clock = round(now + 365 * 86_400_000)
    await link.check(4)

    link.world.clock = round(now + 60_000)
    missed = link.world.post(BO, 7)
    await link.connect()
    await link.settle()

    assert link.recorded(f"{missed}.0").late


async def test_a_spend_still_counts_after_stepping_back_before_the_first_round(start):
    link = await start("hero")
    await link.do("adjust", who=ANA, set={"hero": {"points": 5}})
    fight = {"id": "c", "members": [ANA, BO]}
    await link.send("combat", round=1, **fight)
    await link.do("hero.extra_action", who=ANA)

    await link.send("combat", round=0, unstarted=True, **fight)
    await link.do("hero.extra_action", who=ANA)
    await link.send("combat", round=1, **fight)

    await link.do("hero.extra_action", result="round_limit", who=ANA)


async def test_no_card_carries_a_private_balance_or_an_npc(start):
    link = await start("surges")
    link.world.add("Actor.spy", "The Mole")
    await link.ask("enlist", actor=link.world.actors["Actor.spy"], role="npc")
    await link.do("adjust", who=ANA, set={"surges": {"pool": 0}})
    await link.do("surges.desperate", who=ANA, count=2)
    await link.do("surges.award", who="Actor.spy")
    await link.do("surges.mythic", who="Actor.spy")
    await link.do("table.setup", rulesets=["surges"], sharing={"surges": False})
    await link.do("surges.award", who=BO)

    (card,) = link.world.posted.values()

    assert "Desperate Measures" in card["content"]
    assert "pool" not in card["content"]


async def test_a_fault_in_one_entrys_effects_holds_up_no_other(start, monkeypatch):
    link = await start("surges")
    await link.type_on_sheet("system.xp", 9)
    monkeypatch.setattr(effects, "_shift", lambda *_: 1 / 0)

    spoilt = await link.do("surges.desperate", who=ANA)
    await link.do("surges.mythic", who=BO)

    assert any("mythic" in card["content"] for card in link.world.posted.values())
    assert [text for text in link.notices() if f"kept entry {spoilt} from reaching" in text]


async def test_a_clock_that_the_rules_refuse_is_reported(start):
    link = await start("flux")
    await link.do("adjust", who=ANA, set={"flux": {"points": 30, "vents_due": 10**9}})

    await link.send("clock", time=60)
    await link.settle()

    assert [text for text in link.notices() if "could not follow the game clock" in text]


async def test_a_flood_of_edits_does_not_grow_the_queue_for_ever(start, monkeypatch):
    monkeypatch.setattr(notices, "MAX_NOTICES", 3)
    link = await start("surges")
    check = await link.check(1)

    for face in range(2, 8):
        await link.edit(check, "alice", rolls=messages.core_check(face)["rolls"])

    assert sorted(text[-9:] for text in link.notices()) == [" 9 → 10).", "10 → 11).", "11 → 12)."]


async def test_sheets_do_not_move_while_a_roll_awaits_its_verdict(start):
    link = await start("surges")
    await link.do("surges.effort", who=ANA)
    await link.check(3)

    await link.do("character.move", result="not_allowed", who=ANA, target=BO)


@pytest.mark.parametrize(("part", "kind"), [("report", "setup"), ("gauges", "farewell")])
async def test_a_fault_in_one_ruleset_bars_neither_set_up_nor_leaving(
    start, monkeypatch, part, kind
):
    link = await start("surges", "luck")
    monkeypatch.setattr(Surges, part, lambda *_: 1 / 0)
    fields = {"actors": list(link.world.actors.values())} if kind == "setup" else {}

    reply = await link.ask(kind, **fields)

    assert "Luck" in json.dumps(reply["data"])


async def test_a_hidden_npcs_companion_is_hidden_too(start):
    link = await start("vitality")
    link.world.add("Actor.spy", "The Mole")
    link.world.add("Actor.imp", "Secret Imp")

    await link.ask("enlist", actor=link.world.actors["Actor.spy"], role="npc")
    await link.ask(
        "enlist", actor=link.world.actors["Actor.imp"], role="companion", master="Actor.spy"
    )
    await link.settle()

    assert [key for key, part in link.views["bob"].items() if "Imp" in json.dumps(part)] == []
