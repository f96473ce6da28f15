"""A table's state: records by kind and id."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from tablewarden.rules.events import Changed, Event
from tablewarden.rules.record import Key, Record, record_type

R = TypeVar("R", bound=Record)

_NONE: Mapping[str, Any] = {}


@lru_cache(maxsize=256)
def _blank(kind: type[Record], id: str) -> Any:
    return kind(id=id)


@dataclass(frozen=True, slots=True)
class State:
    """Immutable. A new state shares every record that it did not change."""

    records: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By kind and id. Each is an instance of its kind's class."""

    @classmethod
    def of(cls, records: Iterable[Record]) -> "State":
        by_kind: dict[str, dict[str, Record]] = {}
        for record in records:
            by_kind.setdefault(record.record, {})[record.id] = record
        return cls(by_kind)

    def __iter__(self) -> Iterator[Record]:
        return (record for kind in self.records.values() for record in kind.values())

    def __contains__(self, key: Key) -> bool:
        return key[1] in self.records.get(key[0], _NONE)

    def get(self, kind: type[R], id: str) -> R | None:
        record: R | None = self.records.get(kind.record, _NONE).get(id)
        return _blank(kind, id) if record is None and kind.implicit else record

    def the(self, kind: type[R], id: str = "") -> R:
        """A record that is known to exist."""
        record = self.get(kind, id)
        if record is None:
            raise KeyError((kind.record, id))
        return record

    def all(self, kind: type[R]) -> Iterable[R]:
        return self.records.get(kind.record, _NONE).values()

    def put(self, record: Record) -> "State":
        if record.implicit and record.__dict__ == _blank(type(record), record.id).__dict__:
            return self.drop(record.record, record.id)
        others = self.records.get(record.record, _NONE)
        return State({**self.records, record.record: {**others, record.id: record}})

    def drop(self, kind: str, id: str) -> "State":
        rest = dict(self.records.get(kind, _NONE))
        rest.pop(id, None)
        records = {**self.records, kind: rest}
        if not rest:
            del records[kind]
        return State(records)


def apply(state: State, event: Event) -> State:
    """Applying an event decides nothing, so a ledger replays the same under any later rules."""
    if not isinstance(event, Changed):
        return state
    kind = record_type(event.record)
    if event.after is None:
        return state.drop(event.record, event.id)
    if event.before is None:
        return state.put(kind.of(event.after))
    return state.put(state.the(kind, event.id).but(event.after))
