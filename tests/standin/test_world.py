"""The server's side, with no browser."""

import pytest

from tests.standin.switches import Switches
from tests.standin.world import Refused
from tests.standin.worlds import build_world, fixed_id

ANA = f"Actor.{fixed_id('Ana')}"


@pytest.mark.parametrize(("replaced", "array"), [(True, [3]), (False, [3, 2])])
def test_updates_expand_and_merge(replaced, array):
    world = build_world(arrays_replaced=replaced)
    world.update(ANA, {"flags.world": {"a.b": 1, "list": [1, 2], "gone": 1, "whole": {"x": 1}}})
    world.update(ANA, {"flags.world": {"a.c": 2, "list": [3], "-=gone": None, "==whole": {"y": 1}}})
    assert world.get(ANA)["flags"]["world"] == {
        "a": {"b": 1, "c": 2},
        "list": array,
        "whole": {"y": 1},
    }


def test_players_write_only_what_is_theirs():
    world = build_world()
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

    play(build_world())
    with pytest.raises(Refused):
        play(build_world(**{switch: not getattr(Switches(), switch)}))


def test_a_taken_id_is_refused_or_overwritten():
    twin = {"_id": fixed_id("Ana"), "name": "Twin"}
    with pytest.raises(Refused, match="already exists"):
        build_world().create("Actor", twin)
    world = build_world(taken_id="overwrite")
    assert world.get(world.create("Actor", twin))["name"] == "Twin"


def test_unlinked_tokens_inherit_and_then_differ():
    world = build_world()
    effect = world.create("ActiveEffect", {"name": "Cursed"}, parent=world.uuid("Goblin"))
    world.update(world.uuid("Goblin 1"), {"system.health.value": 1})
    world.delete(effect.replace(world.uuid("Goblin"), world.uuid("Goblin 1")))
    world.update(world.uuid("Goblin"), {"system.health.max": 9})
    first, second = world.named("Goblin 1"), world.named("Goblin 2")
    assert first["_id"] == second["_id"] == fixed_id("Goblin")
    assert (first["system"]["health"], len(first["effects"])) == (
        {"value": 1, "min": 0, "max": 9},
        0,
    )
    assert (second["system"]["health"], len(second["effects"])) == (
        {"value": 7, "min": 0, "max": 9},
        1,
    )


@pytest.mark.parametrize("keeps", [True, False])
def test_a_duplicate_names_its_source(keeps):
    world = build_world(duplicate_keeps_flags=keeps)
    world.update(ANA, {"flags.world.x": 1})
    copy = world.get(world.duplicate_actor("Ana"))
    assert (copy["_stats"]["duplicateSource"], bool(copy["flags"])) == (ANA, keeps)
