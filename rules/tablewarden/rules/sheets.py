"""The records that a ruleset keeps, and the currencies in them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from tablewarden.rules.events import Changed, Entry
from tablewarden.rules.model import Character, Clock, OptionValues, RulesetFile, Scene, Session
from tablewarden.rules.record import Record, Setting, record_type
from tablewarden.rules.state import State
from tablewarden.rules.values import Amount, Number

TABLE = ""
"""Stands where a character's id would, for what the party or the GM holds."""


class Sheet(Record):
    """What a ruleset keeps for one character. The GM may adjust the fields that have a title."""

    @property
    def holder(self) -> str:
        return self.id

    def moved_to(self, who: str) -> Self:
        return self.but({"id": who})


S = TypeVar("S", bound=Sheet)


class TableSheet(Sheet):
    """What a ruleset keeps for the table as a whole."""

    implicit = True


class NamedSheet(Sheet):
    """A sheet of which a holder may have several, since ruleset files share its class."""

    name: str
    """Of its pool or ruleset."""
    who: str

    @staticmethod
    def id_of(name: str, who: str) -> str:
        return f"{name}/{who}"

    @classmethod
    def new(cls, name: str, who: str, **fields: Any) -> Self:
        return cls.of({"id": cls.id_of(name, who), "name": name, "who": who, **fields})

    @property
    def holder(self) -> str:
        return self.who

    def moved_to(self, who: str) -> Self:
        return self.but({"id": self.id_of(self.name, who), "who": who})


class Points(NamedSheet, record="points"):
    """What one holder has in one pool of a ruleset file."""

    points: Number = 0
    """The lasting ones. Below 0 is debt."""
    deadlines: tuple[int, ...] = ()
    """When each temporary point ends, by the game clock, in the order of spending."""
    awarded: tuple[tuple[str, str], ...] = ()
    """The reasons that pay once and have paid, each with its character if the pool is shared."""
    levels: tuple[int, ...] = ()
    """For each of the latest points that a new level gave, that level."""

    @property
    def balance(self) -> int:
        return max(self.points, 0) + len(self.deadlines)


class Binding(Record, record="binding"):
    """The `Points` with the same id follow a field of the actor.

    It is no `Sheet`, since it stays with its actor when a character's sheets move to another.
    """

    found: bool = True
    """False from a change of rules until the field is first read. That reading then depends on the
    change, and so undoing the change brings back the balance that it replaced."""
    checkbox: bool = False
    """The field holds 1 at most."""
    overwrite: bool = False
    """The field must next be made to match: it was blank, or a conflict went to the ledger."""
    raised: Amount = 0
    """What players have added on the sheet, and the GM has yet to keep or put back."""
    raised_by: tuple[str, ...] = ()
    spent_since: Amount = 0


def bound_changes(entry: Entry, before: State, after: State) -> Iterator[tuple[Points, int]]:
    """By how much an entry changed each balance that a field of an actor holds too."""
    for id in dict.fromkeys(each.id for each in entry.changes if each.record == Points.record):
        old, new, binding = before.get(Points, id), after.get(Points, id), before.get(Binding, id)
        ends = ((each.record, each.id) for each in entry.changes if each.after is None)
        stays_bound = binding and binding.found and (Binding.record, id) not in ends
        if stays_bound and old and new and old.points != new.points:
            yield new, new.points - old.points


def checked_path(path: str) -> str:
    """A pool's `sheet`. A ruleset file may come from anyone, and a GM's tab writes there."""
    if not path:
        return path
    keys = path.split(".")
    if not re.fullmatch(r"(system|flags\.[\w-]+)(\.\w[\w-]*)+", path):
        raise ValueError("it should be a path such as “system.luck.value” or “flags.module.luck”")
    if keys[:2] == ["flags", "tablewarden"]:
        raise ValueError("those flags are Tablewarden’s own")
    for key in keys:
        if key.startswith("_") or key in ("constructor", "prototype", "parent", "schema"):
            raise ValueError(f"“{key}” leads out of the actor’s own data")
    return path


@dataclass(frozen=True, eq=False)
class Currency:
    """A balance whose every move is recorded, so that the review's figures add up."""

    name: str
    label: str
    kind: type[Record]
    read: Callable[[Any], int]
    """Gives what one such record holds of it."""
    shared: bool = False
    """Whether other players see it, unless the GM says otherwise."""
    fields: tuple[str, ...] = ()
    """The fields of its ruleset's report that whoever sees it may see."""
    pools: tuple[str, ...] = ()
    """If its sheets are `Points`: the pools that add up to it."""
    of_table: bool = False
    icon: str = ""
    """A Font Awesome name, or an image's path in Foundry."""
    unwanted: bool = False
    """Less of it is better, as with debt, so a fall is no spend and no loss."""

    def sheet_ids(self, who: str) -> list[str]:
        return [Points.id_of(pool, who) for pool in self.pools] or [who]

    def balance(self, state: State, who: str) -> int:
        sheets = (state.get(self.kind, id) for id in self.sheet_ids(who))
        return sum(self.read(sheet) for sheet in sheets if sheet)


_TURN_FIELDS = frozenset({"combat", "round", "message", "fresh", "damage"})
"""A character's fields that each roll or round changes, and that no mirror shows."""


def holder_changed(change: Changed) -> str | None:
    """Whose sheets a change affects: `TABLE` for everyone's, and None for nobody's."""
    kind = record_type(change.record)
    if issubclass(kind, NamedSheet):
        return change.id.partition("/")[2]
    if issubclass(kind, Character):
        if change.before and _TURN_FIELDS.issuperset(change.before):
            return None
        is_party_change = not {"status", "kind"}.isdisjoint(change.before or ())
        return TABLE if is_party_change else change.id  # A cap may count the PCs.
    if issubclass(kind, Sheet):
        return change.id
    is_rule = issubclass(kind, Setting | RulesetFile | OptionValues)
    return TABLE if is_rule and kind not in (Clock, Scene, Session) else None
