"""Foundry's side of things, as the link reports it."""

from typing import Annotated

from pydantic import Field, OnErrorOmit, field_validator

from tablewarden.rules import CompactValue, Id, Value
from tablewarden.rules import Json as Json

MAX_ACTORS = 2_000
MAX_TITLE = 1_000
Title = Annotated[str, Field(max_length=MAX_TITLE)]


class World(Value):
    id: Id
    title: Title
    system: Id
    system_version: Title = ""
    generation: int
    """Foundry's major version."""
    round_seconds: float = 0
    """How far Foundry itself moves its clock for a round of combat."""


class User(Value):
    id: Id
    name: Title
    gm: bool
    active: bool


class Checkpoint(Value):
    """The last entry that a world has seen. It lives in a world setting, so backups carry it."""

    table: Id
    epoch: Id
    entry: int


class Watch(Value):
    """What the link reads from each actor. Paths start at the prepared document."""

    paths: tuple[str, ...] = ()
    item_types: tuple[str, ...] = ()
    item_paths: tuple[str, ...] = ()
    original: str = ""
    """Where a transformed actor keeps the id of the actor that it stands for."""
    cr: str = ""
    """Where an NPC keeps its challenge rating, if the game system has one."""


class Item(Value):
    uuid: Id
    name: Title
    type: Title
    values: Json = {}
    """By path, for those of `Watch.item_paths` that exist."""


class Actor(CompactValue):
    """Its owner can store anything, so an odd name, item or sum never spoils the frame."""

    uuid: Id
    name: Title
    type: Title
    owners: tuple[Id, ...] = ()
    """The players who own it, without the GMs."""
    values: Json = {}
    """By path, for those of `Watch.paths` that exist."""
    flags: Json = {}
    """The whole of `flags.tablewarden`."""
    items: tuple[OnErrorOmit[Item], ...] = ()
    """Those of `Watch.item_types`. Left out for NPCs that Tablewarden does not mirror."""
    original: Id | None = None
    """The actor that it stands for: the one named at `Watch.original`, or its token's base."""
    applied: dict[str, OnErrorOmit[float]] = {}
    """What Tablewarden's own enabled Active Effects add, by change key."""
    effects: tuple[str, ...] | None = None
    """The keys of those effects, if the link reports them."""

    @field_validator("name", mode="before")
    @classmethod
    def _shortened(cls, name: object) -> str:
        return name[:MAX_TITLE] if isinstance(name, str) else ""
