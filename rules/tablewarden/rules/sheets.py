"""The records that a ruleset keeps, and the currencies in them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from tablewarden.rules.model import Record

CURRENCIES: dict[str, "Currency"] = {}


@dataclass(frozen=True)
class Currency:
    """A balance whose every move is recorded, so that the review's figures add up."""

    name: str
    label: str
    balance: Callable[[Any], int]
    """Reads it from its sheet."""
    shared: bool = False
    """Whether other players see it, unless the GM says otherwise."""
    fields: tuple[str, ...] = ()
    """The fields of its sheet's report that whoever sees it may see."""

    def __post_init__(self) -> None:
        CURRENCIES[self.name] = self


class Sheet(Record):
    """What a ruleset keeps for one character. The GM may adjust the fields that have a title."""

    currencies: ClassVar[tuple[Currency, ...]] = ()


S = TypeVar("S", bound=Sheet)


class TableSheet(Sheet):
    """What a ruleset keeps for the table as a whole."""

    implicit = True
