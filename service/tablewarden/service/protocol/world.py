"""Foundry's side of things, as the link reports it."""

from typing import Annotated

from pydantic import Field, JsonValue

from tablewarden.rules.values import Id, Value

Json = dict[str, JsonValue]
Title = Annotated[str, Field(max_length=1_000)]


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


class Item(Value):
    uuid: Id
    name: Title
    type: Title
    values: Json = {}
    """By path, for those of `Watch.item_paths` that exist."""


class Actor(Value):
    uuid: Id
    name: Title
    type: Title
    owners: tuple[Id, ...] = ()
    """The players who own it, without the GMs."""
    values: Json = {}
    """By path, for those of `Watch.paths` that exist."""
    flags: Json = {}
    """The whole of `flags.tablewarden`."""
    items: tuple[Item, ...] = ()
    """Those of `Watch.item_types`. Left out for NPCs that Tablewarden does not mirror."""
    applied: dict[str, float] = {}
    """What Tablewarden's own enabled Active Effects add, by change key."""
