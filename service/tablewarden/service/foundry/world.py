"""A table's world, as the link last described it."""

import asyncio
from collections import deque
from functools import lru_cache
from typing import Any

from tablewarden.rules import (
    MAX_NAME,
    MAX_NOTE,
    Character,
    Entry,
    Member,
    Report,
    Rulebook,
    TableSettings,
    Topic,
    changes_a_member,
    presets,
    rulebook_of,
)
from tablewarden.service.foundry.flags import flag, number_marker
from tablewarden.service.protocol.world import Actor, Watch
from tablewarden.service.systems import Profile, profile_for
from tablewarden.service.systems.documents import array, integer, mapping
from tablewarden.service.tables.table import Table

MAX_TRIED_PATHS = 8


class WorldCache:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.actors: dict[str, Actor] = {}
        """Those of the watched characters that the present writer has reported."""
        self.substitutes: dict[str, Actor] = {}
        """By character: the beast's shape or unlinked token that last rolled in their place."""
        self.candidates: dict[str, Actor] = {}
        """The PCs that the first set-up is offering, on which a GM may try a path meanwhile."""
        self.tried_paths: deque[str] = deque(maxlen=MAX_TRIED_PATHS)
        """The latest paths that a GM has typed in the editor, to see what they find."""
        self.reported_paths: tuple[str, ...] = ()
        """The paths that the latest catch-up read. Actors' reports say nothing of any other."""
        self.caught_up = asyncio.Condition()
        self._profile: tuple[object, Profile] | None = None
        self._watched: tuple[str, ...] | None = None
        table.listeners.append(self._on_entry)

    @property
    def profile(self) -> Profile:
        meta = self.table.meta
        chosen = (meta.system, meta.paths)
        if self._profile is None or self._profile[0] != chosen:
            self._profile = chosen, profile_for(*chosen)
        return self._profile[1]

    @property
    def watch(self) -> Watch:
        return self.watch_with(self.profile)

    def watch_with(self, profile: Profile) -> Watch:
        """What the link must read from each actor: the profile's paths, and the pools'."""
        system, rulebook = self.table.meta.system, rulebook_of(self.table.state)
        return _watch(profile.watch, system, rulebook, tuple(self.tried_paths))

    @property
    def paused(self) -> bool:
        return self.table.state.the(TableSettings).paused

    def watched(self) -> tuple[str, ...]:
        """The actors that the writer must report. Before set-up, only while a path is tried."""
        if self._watched is None:
            characters = self.table.state.all(Character)
            self._watched = tuple(sorted(each.id for each in characters if is_watched(each)))
        if self.tried_paths and not self._watched:
            return tuple(sorted(self.candidates))
        return self._watched

    def _on_entry(self, entry: Entry) -> None:
        if any(changes_a_member(c.record, c.before or c.after or ()) for c in entry.changes):
            self._watched = None

    def actor(self, uuid: str) -> Actor | None:
        substitutes = (actor for actor in self.substitutes.values() if actor.uuid == uuid)
        return self.actors.get(uuid) or next(substitutes, None)

    def character_of(self, uuid: str, original: str | None) -> str:
        """Who an actor is at the table. A PC's other shape or unlinked token is that PC."""
        own, pc = (self.table.state.get(Character, id) for id in (uuid, original or ""))
        if (own and is_watched(own)) or not (pc and pc.kind == "pc" and pc.has_sheets):
            return uuid
        return pc.id

    def temporary_hp(self, actor: Actor) -> int:
        return max(0, integer(actor.values.get(self.profile.temporary_hp)) or 0)

    async def tell_gm(self, topic: Topic, text: str, once: str | None = None) -> None:
        """Puts a notice in the queue. With `once`, only the first time that it is given."""
        await self.table.submit(Report(topic=topic, text=text[:MAX_NOTE]), id=once)

    def name(self, who: str) -> str:
        character = self.table.state.get(Character, who)
        return character.name if character else who

    def landed(self, actor: Actor) -> list[int]:
        """The entries of the latest changes that an actor shows, by its marker."""
        marker = flag(actor, "marker")
        if marker.get("epoch") != self.table.meta.epoch:
            return []
        entries = (mapping(each).get("entry") for each in (marker, *array(marker.get("recent"))))
        return sorted(
            {entry for entry in entries if type(entry) is int and entry <= self.table.last}
        )

    def last_landed(self, actor: Actor) -> int:
        return max(self.landed(actor), default=0)

    def entry_in(self, actor: Actor, name: str) -> int:
        """The entry that one of our flags names, or 0 if this ledger has no such entry."""
        found = flag(actor, name)
        entry = found.get("entry") if found.get("epoch") == self.table.meta.epoch else 0
        return entry if type(entry) is int and entry <= self.table.last else 0

    def changed_at(self, actor: Actor, stat: str) -> int:
        """The entry of the latest change that one number shows, by its own marker."""
        return self.entry_in(actor, number_marker(stat))

    def gms(self) -> tuple[str, ...]:
        return tuple(user.id for user in self.table.meta.users if user.gm)


@lru_cache(maxsize=256)
def _watch(stats: Watch, system: str, rulebook: Rulebook, tried: tuple[str, ...]) -> Watch:
    """Set-up shows what the presets for this game system would find."""
    offered = (preset for preset in presets().values() if preset.system == system)
    rulesets = (*rulebook.rulesets.values(), *offered)
    pools = (pool.path for ruleset in rulesets for pool in ruleset.pools if pool.path)
    return stats.model_copy(update={"paths": tuple(dict.fromkeys((*stats.paths, *pools, *tried)))})


def is_watched(character: Member) -> bool:
    """Other NPCs matter only for their rolls."""
    is_companion = character.kind == "companion" or character.master is not None
    return character.has_sheets or (is_companion and character.status != "retired")


def identity(actor: Actor) -> dict[str, Any]:
    """An actor's part of `character.add` and `character.update`."""
    return {
        "who": actor.uuid,
        "name": actor.name.strip()[:MAX_NAME] or "Unnamed",
        "owners": actor.owners,
    }


def nest(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """From "ruleset.field" keys to values by ruleset and field."""
    nested: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        ruleset, _, field = key.partition(".")
        nested.setdefault(ruleset, {})[field] = value
    return nested
