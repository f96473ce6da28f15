"""A table's world, as the link last described it."""

from typing import Any

from tablewarden.rules.core.records import Character, House
from tablewarden.rules.values import MAX_NAME
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import Profile, profile_for
from tablewarden.service.table import Table


class Stage:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.actors: dict[str, Actor] = {}
        """Those of the watched characters that the present writer has reported."""
        self._profile: tuple[object, Profile] | None = None

    @property
    def profile(self) -> Profile:
        memo = self.table.memo
        chosen = (memo.world.system if memo.world else "", memo.paths)
        if self._profile is None or self._profile[0] != chosen:
            self._profile = chosen, profile_for(*chosen)
        return self._profile[1]

    @property
    def paused(self) -> bool:
        return self.table.state.the(House).paused

    def watched(self) -> tuple[str, ...]:
        return tuple(sorted(c.id for c in self.table.state.all(Character) if is_watched(c)))

    def name(self, who: str) -> str:
        character = self.table.state.get(Character, who)
        return character.name if character else who

    def landed(self, actor: Actor) -> list[int]:
        """The entries of the latest changes that an actor shows, by its marker."""
        marker = flag(actor, "marker")
        if marker.get("epoch") != self.table.memo.epoch:
            return []
        recent = marker.get("recent")
        changes = [marker, *(recent if isinstance(recent, list) else ())]
        entries = (change.get("entry") for change in changes if isinstance(change, dict))
        return sorted(
            {entry for entry in entries if type(entry) is int and entry <= self.table.last}
        )

    def gms(self) -> tuple[str, ...]:
        return tuple(user.id for user in self.table.memo.users if user.gm)


def is_watched(character: Character) -> bool:
    """Other NPCs matter only for their rolls."""
    return character.has_sheets or (character.kind == "companion" and character.status != "retired")


def identity(actor: Actor) -> dict[str, Any]:
    """An actor's part of `character.add` and `character.update`."""
    return {
        "who": actor.uuid,
        "name": actor.name.strip()[:MAX_NAME] or "Unnamed",
        "owners": actor.owners,
    }


def flag(actor: Actor, name: str) -> Json:
    """One of our flags, unless it was inherited from another actor or spoilt by hand."""
    found = actor.flags.get(name)
    own = isinstance(found, dict) and actor.uuid in (found.get("actor"), found.get("uuid"))
    return found if own and isinstance(found, dict) else {}


def nest(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """From "ruleset.field" keys to values by ruleset and field."""
    nested: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        ruleset, _, field = key.partition(".")
        nested.setdefault(ruleset, {})[field] = value
    return nested
