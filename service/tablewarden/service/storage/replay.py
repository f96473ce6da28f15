"""Winding a table's records forward through the `changed` events of its entries."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tablewarden.rules import Changed, Key, Record, State, record_type


class Step(NamedTuple):
    """A record before and after one event."""

    old: Record | None
    new: Record | None


class Replay:
    """Unlike a live table's, its state changes in place, so that a long replay copies nothing."""

    def __init__(
        self, start: Iterable[Record] = (), recall: Callable[[Key], Record | None] = lambda _: None
    ) -> None:
        """`recall` finds a record that existed at the start, but is not in `start`."""
        self._records: dict[str, dict[str, Record]] = {}
        self._recall = recall
        self.state = State(self._records)
        self.changed: set[Key] = set()
        for record in start:
            self.put(record)

    def get(self, key: Key) -> Record | None:
        kind, id = key
        if key not in self.state and key not in self.changed and (stored := self._recall(key)):
            return stored
        return self.state.get(record_type(kind), id)

    def put(self, record: Record) -> None:
        self._records.setdefault(record.record, {})[record.id] = record

    def apply(self, change: Changed) -> Step:
        """Raises `KeyError` or `Refusal` if the event does not fit its record."""
        kind, key = record_type(change.record), (change.record, change.id)
        old = self.get(key)
        if change.after is None:
            new = None
        elif change.before is None:
            new = kind.of(change.after)
        elif old is None:
            raise KeyError(key)
        else:
            new = old.but(change.after)

        self.changed.add(key)
        if new is None or (kind.implicit and new == kind(id=new.id)):
            self._records.get(change.record, {}).pop(change.id, None)
        else:
            self.put(new)
        return Step(old, new)
