"""The server's side, with no browser."""

import pytest

from tests.standin.switches import Switches
from tests.standin.world import Refused
from tests.standin.worlds import build_world, fixed_id

ANA = f"Actor.{fixed_id('Ana')}"


def world_with(**switches):
    return build_world(13, "worldbuilding", Switches(**switches))


@pytest.mark.parametrize(("replaced", "array"), [(True, [3]), (False, [3, 2])])
def test_updates_expand_and_merge(replaced, array):
    world = world_with(arrays_replaced=replaced)
    world.update(ANA, {"flags.world": {"a.b": 1, "list": [1, 2], "gone": 1, "whole": {"x": 1}}})
    world.update(ANA, {"flags.world": {"a.c": 2, "list": [3], "-=gone": None, "==whole": {"y": 1}}})
    assert world.get(ANA)["flags"]["world"] == {
        "a": {"b": 1, "c": 2},
        "list": array,
        "whole": {"y": 1},
    }


def test_players_write_only_what_is_theirs():
    world = world_with()
    message = world.create("ChatMessage", {}, user="Alice")
    world.update(ANA, {"flags.world.x": 1}, user="Alice")
    assert world.get(ANA)["_stats"]["lastModifiedBy"] == fixed_id("Alice")
    for user, uuid, changes in [
        ("Bob", ANA, {"name": "Mine"}),
        ("Bob", message, {"content": "Mine"}),
        ("Alice", message, {"author": fixed_id("Bob")}),
        ("Alice", world.uuid("Alice"), {"role": 4}),
    ]:
        with pytest.raises(Refused, match="lacks permission"):
            world.update(uuid, changes, user=user)


@pytest.mark.parametrize("switch", ["author_edits_rolls", "any_speaker", "pause_blocks_players"])
def test_switches_narrow_what_a_player_may_post(switch):
    def play(world):
        world.paused = True
        message = world.create("ChatMessage", {"speaker.actor": fixed_id("Bo")}, user="Alice")
        world.update(message, {"rolls": ["{}"]}, user="Alice")

    play(world_with())
    with pytest.raises(Refused):
        play(world_with(**{switch: not getattr(Switches(), switch)}))


def test_a_taken_id_is_refused_or_overwritten():
    twin = {"_id": fixed_id("Ana"), "name": "Twin"}
    with pytest.raises(Refused, match="already exists"):
        world_with().create("Actor", twin)
    world = world_with(taken_id="overwrite")
    assert world.get(world.create("Actor", twin))["name"] == "Twin"


def test_unlinked_tokens_inherit_and_then_differ():
    world = world_with()
    effect = world.create("ActiveEffect", {"name": "Cursed"}, parent=world.uuid("Goblin"))
    world.update(world.uuid("Goblin 1"), {"system.hp.value": 1})
    world.delete(effect.replace(world.uuid("Goblin"), world.uuid("Goblin 1")))
    world.update(world.uuid("Goblin"), {"system.hp.max": 9})
    first, second = world.named("Goblin 1"), world.named("Goblin 2")
    assert first["_id"] == second["_id"] == fixed_id("Goblin")
    assert (first["system"]["hp"], len(first["effects"])) == ({"value": 1, "max": 9}, 0)
    assert (second["system"]["hp"], len(second["effects"])) == ({"value": 7, "max": 9}, 1)


@pytest.mark.parametrize("keeps", [True, False])
def test_a_duplicate_names_its_source(keeps):
    world = world_with(duplicate_keeps_flags=keeps)
    world.update(ANA, {"flags.world.x": 1})
    copy = world.get(world.duplicate_actor("Ana"))
    assert (copy["_stats"]["duplicateSource"], bool(copy["flags"])) == (ANA, keeps)
