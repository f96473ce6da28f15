"""Saves, party damage and revivals, from D&D 4e's own cards and sheet."""

import json

import pytest

from tablewarden.rules import Roll, Viewer
from tablewarden.service.foundry.amendments import card_update
from tablewarden.service.systems import profile_for
from tests.faults.test_adapter import StubbornWorld, start  # noqa: F401
from tests.service.foundry import ANA, BO
from tests.service.prompts import press, prompts
from tests.systems import messages

HP, DND4E = "system.attributes.hp.value", profile_for("dnd4e")


@pytest.fixture
async def party(start):  # noqa: F811
    world = StubbornWorld()
    world.about["system"] = "dnd4e"
    for actor in world.actors.values():
        actor |= {"type": "Player Character", "values": {HP: 30, "system.attributes.hp.max": 30}}
    play = await start("vitality", world=world)
    play.items = []
    play.table.listeners.append(
        lambda entry: play.items.append(play.table.pending.get(entry.number))
    )
    return play


def latest_item(play):
    return next(item for item in reversed(play.items) if item)


def amended(play, card):
    """The card as the latest entry leaves it, and the advice for the GM."""
    item = latest_item(play)
    update = card_update(DND4E, item, item.revisions[0], card)
    return messages.updated(card, update.update), update.advice


async def test_a_saves_card_gains_its_second_die_once_and_undo_takes_it_away(party, dice):
    await party.do("vitality.damage", who=ANA, resolve=6)
    card, actor = messages.dnd4e_save(15) | {"_id": "s", "author": "alice"}, party.world.actors[ANA]
    dice.append(6)

    await party.tell("message", message=card, actor=actor)

    entry = next(e for e in party.table.ledger.newest_first() if e.id == "roll:s.0")
    card, advice = amended(party, card)
    (test,) = DND4E.cards.read(card).tests
    assert (test.total, test.groups[0].faces, test.groups[0].keep) == (6, (15, 6), "lowest")
    assert list(card["flags"]["tablewarden"]["notes"].values()) == [
        "Ana has disadvantage on Rolling Saving Throw (DC 10): 15 → 6."
    ]
    assert "it is now a failure" in advice
    told = {user for user in ("alice", "bob") if "Resolve" in str(entry.lines(Viewer(user)))}
    assert (told, "Resolve" in json.dumps(card)) == ({"alice"}, False)

    await party.tell("message", message=card, actor=actor, edited=True)
    assert party.the(Roll, "s.0").faces == (15, 6)
    await party.do("undo", entry=entry.number)
    card, _ = amended(party, card)
    await party.tell("message", message=card, actor=actor, edited=True)
    assert party.the(Roll, "s.0").faces == DND4E.cards.read(card).tests[0].groups[0].faces == (15,)


async def test_a_blind_save_shows_its_player_no_dice(party, dice):
    await party.do("vitality.damage", who=ANA, resolve=6)
    card = messages.dnd4e_save(15) | {"_id": "s", "author": "alice", "blind": True}
    dice.append(6)

    await party.tell("message", message=card | {"whisper": ["gm"]}, actor=party.world.actors[ANA])

    assert party.the(Roll, "s.0").total == 6
    assert ["→ 6" in str(party.view(user)) for user in ("gm", "alice")] == [True, False]
    assert "so saves at disadvantage" not in str(party.view("alice"))


async def test_damage_to_the_party_is_one_card_without_figures(party):
    offers = party.view("gm")["offers:table"].offers
    command = next(each.command for each in offers if each.label == "Damage the party")

    await party.do(**command)

    assert [party.sheet("vitality", who).vitality for who in (ANA, BO)] == [9, 9]
    assert latest_item(party).post.lines == ("Ana and Bo took Vitality damage.",)


async def bo_rolls_healing(play, usage, targets=()):
    power = {"uuid": "i", "name": "Mend", "type": "power", "values": {"system.useType": usage}}
    card = messages.dnd4e_healing("Mend") | {"_id": "heal", "author": "bob"}
    actor = play.world.actors[BO] | {"items": [power]}
    await play.tell("message", message=card, actor=actor, targets=targets)


async def test_a_forbidden_revival_is_put_back_once_and_is_no_new_defeat(party):
    await party.edit({HP: -4})
    await party.do("scene.end")
    await bo_rolls_healing(party, "atwill")
    await party.edit({HP: 11}, editor="alice")
    (prompt,) = prompts(party, "gm", "revival")
    assert "Bo’s Mend, which is At-Will" in prompt.text and not prompts(party, "alice", "")

    results = [await press(party, "gm", prompt, "Put back to −4 HP") for _ in range(2)]

    assert (results, party.values()[HP]) == (["ok", "duplicate"], -4)
    assert party.sheet("vitality").vitality == 8
    await party.do("undo")
    assert (party.values()[HP], prompts(party, "gm", "revival")) == (11, [prompt])


@pytest.mark.parametrize(
    ("usage", "targets", "talent"),
    [("encounter", [], False), ("", [], False), ("atwill", [BO], False), ("atwill", [], True)],
)
async def test_a_revival_that_may_be_allowed_is_not_questioned(party, usage, targets, talent):
    await party.do("adjust", who=BO, set={"vitality": {"improved_healing": talent}})
    await party.edit({HP: -4})
    await bo_rolls_healing(party, usage, targets)

    await party.edit({HP: 11}, editor="alice")

    assert prompts(party, "gm", "") == []


async def test_a_heal_through_tablewarden_is_not_questioned(party):
    await party.edit({HP: -4})
    await bo_rolls_healing(party, "atwill")

    await party.do("vitality.heal", who=BO, target=ANA, usage="daily", hp=5)

    assert (party.values()[HP], prompts(party, "gm", "")) == (5, [])


@pytest.mark.parametrize(("resolve", "words"), [(10, "Ana is dead"), (0, "stays unconscious")])
async def test_hit_points_wake_nobody_with_an_empty_track(party, resolve, words):
    await party.edit({HP: 0})
    await party.do("vitality.damage", who=ANA, vitality=10, resolve=resolve)

    await party.edit({HP: 5}, editor="alice")

    assert [words in prompt.text for prompt in prompts(party, "gm", "")] == [True]
