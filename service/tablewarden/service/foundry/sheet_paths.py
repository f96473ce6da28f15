"""What a pool's `sheet` path finds on actors, and which paths may be followed."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tablewarden.rules import (
    Character,
    Pool,
    Refusal,
    Rulebook,
    Ruleset,
    State,
    checked_path,
    listed,
    read_only,
)
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.world import Actor
from tablewarden.service.systems import Profile
from tablewarden.service.systems.documents import integer

LOOK_UP_SECONDS = 5


def is_pool(stat: str) -> bool:
    """An outbox item names a pool as "ruleset.pool", beside stats such as "hp"."""
    return "." in stat


def is_checkbox(actor: Actor, path: str) -> bool:
    return isinstance(actor.values.get(path), bool)


def is_blank(actor: Actor, path: str) -> bool:
    return actor.values.get(path, 0) in (None, "")


def points_at(actor: Actor, path: str) -> int | None:
    """A blank field holds 0, and so does one below 0."""
    if path not in actor.values:
        return None
    value = actor.values[path]
    if is_blank(actor, path) or is_checkbox(actor, path):
        return int(bool(value))
    number = integer(value)
    return None if number is None else max(0, number)


def _is_stat(profile: Profile, path: str) -> bool:
    return path in (*profile.paths.values(), *profile.also.paths, profile.temporary_hp)


def _with_paths(rulesets: Iterable[Ruleset]) -> list[Pool]:
    return [pool for ruleset in rulesets for pool in ruleset.pools if pool.path]


def followed(rulebook: Rulebook, profile: Profile) -> list[Pool]:
    """A field is the balance of one pool at most, and of none if it holds a stat."""
    by_path: dict[str, Pool] = {}
    for pool in _with_paths(rulebook.on):
        if not _is_stat(profile, pool.path):
            by_path.setdefault(pool.path, pool)
    return list(by_path.values())


def writable(rulebook: Rulebook, profile: Profile) -> dict[str, Pool]:
    """By name. A ruleset that has just been turned off may still have a refund to write."""
    off = (ruleset for ruleset in rulebook.rulesets.values() if ruleset not in rulebook.on)
    turned_off = (pool for pool in _with_paths(off) if not _is_stat(profile, pool.path))
    return {pool.name: pool for pool in (*followed(rulebook, profile), *turned_off)}


def read_pools(rulebook: Rulebook, profile: Profile, actor: Actor) -> dict[str, int]:
    """The balances that an actor's own fields hold, by "ruleset.pool". Blanks are left out."""
    pools = writable(rulebook, profile).values()
    found = {p.name: points_at(actor, p.path) for p in pools if not is_blank(actor, p.path)}
    return {name: points for name, points in found.items() if points is not None}


def problems(state: State, profile: Profile, actors: Iterable[Actor]) -> Iterator[str]:
    """What the GM must know about the paths of the rulesets that are on."""
    tx, pcs = read_only(state), _pcs(state, actors)
    first = {pool.path: pool for pool in followed(tx.rulebook, profile)}
    for pool in _with_paths(tx.rulebook.on):
        if (other := first.get(pool.path)) is not pool:
            use = f"it for {other.many}" if other else "it as a stat"
            yield f"{pool.many}: {pool.path} is not followed, since Tablewarden reads {use}."
            continue
        if without := [pc.name for pc in pcs if points_at(pc, pool.path) is None]:
            yield (
                f"{pool.many}: there is no number or checkbox at {pool.path} for "
                f"{listed(without)}, so only Tablewarden keeps that balance."
            )
        try:
            ticked = (pc.uuid for pc in pcs if is_checkbox(pc, pool.path))
            is_too_small = any(not pool.cap or pool.cap(tx, who) > 1 for who in ticked)
        except Refusal:
            continue  # The first gain says what is wrong with the cap.
        if is_too_small:
            yield (
                f"{pool.many}: {pool.path} is a checkbox, so nobody can have more than 1. "
                "To allow more, remove the pool’s sheet path."
            )


def _pcs(state: State, actors: Iterable[Actor]) -> list[Actor]:
    known = ((actor, state.get(Character, actor.uuid)) for actor in actors)
    return [actor for actor, character in known if character and character.is_active_pc]


class Finding(NamedTuple):
    text: str
    """One sentence for the GM."""
    usable: bool = False
    checkbox: bool = False
    """The field holds 1 at most, whatever the pool's cap."""


def finding(pcs: Sequence[Actor], path: str) -> Finding:
    found = {pc.uuid: points for pc in pcs if (points := points_at(pc, path)) is not None}
    if not found:
        return Finding("There is no number or checkbox there on any player character’s sheet.")
    values = listed(f"{pc.name} has {found.get(pc.uuid, 'no such field')}" for pc in pcs)
    return Finding(f"{values}.", usable=True, checkbox=any(is_checkbox(pc, path) for pc in pcs))


async def look_up(cache: WorldCache, path: str, publish: Callable[[], None]) -> Finding:
    """What a path finds on the party's actors now. `publish` has the writer read a new one."""
    try:
        checked_path(path)
    except ValueError as problem:
        return Finding(f"That path cannot be used: {problem}.")
    if _is_stat(cache.profile, path):
        return Finding("That path cannot be used: Tablewarden reads it as a stat.")
    if not (_party(cache) and await _is_reported(cache, path, publish)):
        return Finding("The path can be checked while a GM has the world open in Foundry.")
    return finding(_party(cache), path)


def _party(cache: WorldCache) -> list[Actor]:
    if any(character.has_sheets for character in cache.table.state.all(Character)):
        return _pcs(cache.table.state, cache.actors.values())
    return list(cache.candidates.values())


async def _is_reported(cache: WorldCache, path: str, publish: Callable[[], None]) -> bool:
    if path not in cache.watch.paths:
        cache.tried_paths.append(path)
        publish()
    try:
        async with asyncio.timeout(LOOK_UP_SECONDS), cache.caught_up:
            return await cache.caught_up.wait_for(lambda: path in cache.reported_paths)
    except TimeoutError:
        return False
