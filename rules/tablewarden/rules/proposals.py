"""How a ruleset says which commands to offer. Checking them shows which are available."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, Literal

from pydantic import BaseModel

from tablewarden.rules.command import Command
from tablewarden.rules.display import Choice, Input, InputType
from tablewarden.rules.model import Character
from tablewarden.rules.values import MAX_COUNT, MAX_NAME, MAX_NOTE
from tablewarden.rules.words import titled

LONGEST_LIST = 24
"""Characters that one offer lists. A list of everyone for everyone would grow with their square."""


@dataclass(slots=True)
class Proposal:
    command: Command
    """With its default fields."""
    label: str = ""
    """By default, the command's own."""
    ask: tuple[str | Input, ...] = ()
    """The fields that the user may fill in."""
    blank: tuple[str, ...] = ()
    """Those of them that start empty, though the command is tried with a value."""
    choices: Mapping[str, tuple[Choice, ...]] = field(default_factory=dict)
    hint: str = ""
    confirm: str = ""
    group: str = ""
    prominent: bool = False
    only: Literal["gm", "player", None] = None
    """Offer it to fewer than may issue it."""


@dataclass(slots=True)
class Task:
    """Something that waits for the GM, or for a character's owner."""

    key: str
    title: str
    proposals: list[Proposal]
    text: str = ""
    who: str = ""
    """The character whose owner sees it too."""
    waits_for: Literal["gm", "owner", None] = "gm"
    entry: int = 0
    """The entry that it came from, which orders the queue."""


def pick(characters: Iterable[Character]) -> tuple[Choice, ...]:
    return tuple(_choice(character.id, character.name) for character in characters)


@lru_cache(maxsize=4_096)
def _choice(value: str, label: str) -> Choice:
    return Choice(value=value, label=label)


@cache
def inputs_of(model: type[BaseModel]) -> dict[str, Input]:
    """A form control for each field that has a title."""
    schema = model.model_json_schema()["properties"]
    return {
        name: _control(name, schema[name] | schema[name].get("anyOf", [{}])[0])
        for name, declared in model.model_fields.items()
        if declared.title
    }


def _control(name: str, schema: dict[str, Any]) -> Input:
    kind: InputType = schema["type"]
    if "enum" in schema:
        kind = "choice"
    elif schema["type"] == "string":
        kind = "text" if schema.get("maxLength", MAX_NOTE) <= MAX_NAME else "paragraph"
    elif schema["type"] == "array":
        kind = "lines"
    low, high = schema.get("minimum"), schema.get("maximum")
    return Input(
        name=name,
        label=schema["title"],
        type=kind,
        choices=tuple(Choice(value=value, label=titled(value)) for value in schema.get("enum", ())),
        min=low if low is not None and low > -MAX_COUNT else None,
        max=high if high is not None and high < MAX_COUNT else None,
        hint=schema.get("description", ""),
    )


def form(model: type[BaseModel], values: Mapping[str, Any], prefix: str) -> tuple[Input, ...]:
    """A model's controls, showing `values`, under names that start with `prefix`."""
    return tuple(
        replace(control, name=f"{prefix}.{name}", value=values[name])
        for name, control in inputs_of(model).items()
    )
