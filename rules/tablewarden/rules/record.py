"""The base of every record, and the kinds by the names that a ledger stores."""

from functools import cache
from typing import Any, ClassVar, Self

from pydantic import ValidationError

from tablewarden.rules.refusals import invalid
from tablewarden.rules.values import CompactValue

Key = tuple[str, str]
"""A record's kind and id."""

KINDS: dict[str, type["Record"]] = {}


class Record(CompactValue):
    """One piece of state. The class variables tell undo how to treat it."""

    record: ClassVar[str]
    """The name of its kind, as the ledger stores it."""
    implicit: ClassVar[bool] = False
    """It always exists, with its defaults until something changes it."""
    whole: ClassVar[bool] = False
    """A later change to any field blocks an undo, not only one to the same field."""
    additive: ClassVar[frozenset[str]] = frozenset()
    """Fields that never block an undo, which takes back the amount."""
    never_negative: ClassVar[frozenset[str]] = frozenset()
    """Those of them that stop at 0."""
    loose: ClassVar[frozenset[str]] = frozenset()
    """Fields that never block an undo, which leaves them alone if they have moved on."""
    indexed: ClassVar[tuple[str, ...]] = ()
    """Fields by which `Transaction.where` picks records."""

    id: str = ""

    def __init_subclass__(cls, record: str = "", **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if record:
            cls.record = record
            if KINDS.setdefault(record, cls) is not cls:
                raise TypeError(f"Two kinds of record are named “{record}”.")

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, cls.model_fields) from None

    def but(self, fields: dict[str, Any]) -> Self:
        return self.of(self.__dict__ | fields)


class UnknownRecord(Record, extra="allow"):
    """Of a kind that this release does not have. It is carried along as it is."""

    def but(self, fields: dict[str, Any]) -> Self:
        return self.of(self.model_dump() | fields)


@cache
def _unknown_type(kind: str) -> type[Record]:
    return type(kind, (UnknownRecord,), {"record": kind, "__module__": __name__})


def record_type(kind: str) -> type[Record]:
    return KINDS.get(kind) or _unknown_type(kind)


class Setting(Record):
    """A record that a table has exactly one of."""

    implicit = True
