"""The set-up form that the service describes, and the draft that the GM sends back."""

from typing import Literal

from tablewarden.rules import Id, Input, Value
from tablewarden.service.protocol.world import Actor, Json


class Preset(Value):
    label: str
    rulesets: tuple[str, ...]


class RulesetForm(Value):
    name: str
    label: str
    summary: str
    on: bool
    inputs: tuple[Input, ...]
    """Its options and the table's opening values, for `Draft.settings`."""


class CharacterForm(Value):
    uuid: str
    name: str
    kind: Literal["pc", "npc"]
    chosen: bool
    """Ticked at first: a member of the party, or a detected PC at the first set-up."""
    member: bool
    """Already in the ledger. It leaves the party by being benched or retired, not from here."""
    sheets: dict[str, tuple[Input, ...]]
    """Opening balances by ruleset, for `Member.set`. Drawn for the rulesets that are on."""


class MissingStat(Value):
    """A stat whose path finds no number on some player characters."""

    message: str
    on_all: bool
    """No player character has it, so the path is probably wrong."""


class SetupForm(Value):
    presets: tuple[Preset, ...]
    rulesets: tuple[RulesetForm, ...]
    house: tuple[Input, ...]
    """What belongs to no ruleset, such as the table's name, for `Draft.settings`."""
    paths: tuple[Input, ...]
    """Where a generic game system keeps each stat, for `Draft.settings`. Each value is a path on
    the prepared actor, and the form shows what it finds there. Empty for a known system."""
    characters: tuple[CharacterForm, ...]
    missing: tuple[MissingStat, ...] = ()
    """By the paths that the table has now."""


class Member(Value):
    actor: Actor
    """Read with the draft's own paths as well as the `Watch`."""
    set: Json = {}
    """The inputs that the GM changed, nested by their dotted names."""


class Draft(Value):
    rulesets: tuple[Id, ...]
    settings: Json = {}
    """The inputs that the GM changed, nested by their dotted names."""
    characters: tuple[Member, ...] = ()
    """All that are ticked."""


class Preview(Value):
    lines: tuple[str, ...]
    """What the draft writes, in sentences."""
    warnings: tuple[str, ...] = ()
