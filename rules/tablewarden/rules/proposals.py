"""How a ruleset says which commands to offer. Checking them shows which are available."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from tablewarden.rules.command import Command
from tablewarden.rules.display import Choice, Input, InputType, Price
from tablewarden.rules.model import Member
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, MAX_NAME, MAX_NOTE
from tablewarden.rules.words import titled


class Group(NamedTuple):
    key: str
    heading: str


UNGROUPED = Group("", "")
NONE: Mapping[str, Any] = {}
"""Shared by all that have no choices or lists, since a table holds dozens."""


@dataclass(slots=True)
class Proposal:
    command: Command
    """With its default fields."""
    label: str = ""
    """By default, the command's own."""
    ask: tuple[str, ...] = ()
    """The fields that the user may fill in."""
    blank: tuple[str, ...] = ()
    """Those of them that start empty, though the command is checked with a value."""
    choices: Mapping[str, Sequence[Choice | Member]] = field(default_factory=lambda: NONE)
    sheet_lists: Mapping[str, str] = field(default_factory=lambda: NONE)
    """By field: the list on the game system's sheet to choose it from, if the sheet has one."""
    controls: Callable[[Transaction], Iterable[Input]] | None = None
    """Builds the controls that come before those fields, such as a sheet's."""
    hint: str = ""
    confirm: str = ""
    button: str = ""
    """What its form's button says, where the label would not say what that does."""
    group: Group = UNGROUPED
    prominent: bool = False
    only: Literal["gm", "player", None] = None
    """Offer it to fewer than may issue it."""
    certain: bool = False
    """No rule can refuse it to the GM, so it is not checked."""
    icon: str = ""
    shortcut: str = ""
    pick: str = ""
    gain: Price | None = None
    """What it brings, to show where a price would be."""
    worded_price: bool = False
    """Its cost has words of its own, which a number and an icon would not say."""


@dataclass(slots=True)
class Task:
    """Something that waits for the GM, or for a character's owner."""

    key: str
    title: str
    proposals: list[Proposal]
    text: str = ""
    who: str = ""
    """The character whose owner sees it too."""
    waits_for: Literal["gm", "player", "owner", None] = "gm"
    """An `owner` is the character's player or the GM."""
    entry: int = 0
    """The entry that it came from, which orders the queue."""
    occasion: str = ""
    """What has happened, to head its card. By default, the character's name."""
    in_chat: bool = True
    """It gets a chat card too, if it waits for someone."""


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


def form(model: type[BaseModel], values: Mapping[str, Any]) -> tuple[Input, ...]:
    """A model's controls, showing `values`."""
    return tuple(replace(control, value=values[name]) for name, control in inputs_of(model).items())


def nested(path: str, controls: Iterable[Input]) -> tuple[Input, ...]:
    """The same controls, for a command that has their fields at `path`."""
    return tuple(replace(control, name=f"{path}.{control.name}") for control in controls)
