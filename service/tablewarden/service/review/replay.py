"""A table's state, wound forward from the start of one chapter."""

from typing import NamedTuple

from tablewarden.rules import KINDS, Changed, Character, Entry, Record, State, Transaction
from tablewarden.service.storage.ledger import Ledger


class Step(NamedTuple):
    old: Record | None
    new: Record | None


class Replay:
    """Unlike a live table's, its state changes in place, so that a long chapter copies nothing."""

    def __init__(self, ledger: Ledger, chapter: int) -> None:
        self._ledger = ledger
        self._records: dict[str, dict[str, Record]] = {}
        self.play = Transaction(State(self._records), trial=True)
        for record in ledger.opening(chapter):
            self._put(record)

    def advance(self, entry: Entry) -> list[Step]:
        return [self._apply(event) for event in entry.events if isinstance(event, Changed)]

    def character(self, who: str) -> Character:
        """One that was not at hand when the chapter began can only have been a minor NPC."""
        if known := self.play.state.get(Character, who):
            return known
        stored = self._ledger.recall((Character.record, who))
        npc = Character(id=who, name=stored.name if isinstance(stored, Character) else "An NPC")
        npc = npc.but({"kind": "npc"})
        self._put(npc)
        return npc

    def _apply(self, change: Changed) -> Step:
        kind = KINDS[change.record]
        if change.before is None:
            old, new = None, kind.of(change.after or {})
        elif change.after is None:
            old, new = kind.of(change.before), None
        else:
            old = self._current(change, change.before)
            new = old and old.but(change.after)
        if new:
            self._put(new)
        elif kind is not Character:  # Sentences about one that an undo removed still need it.
            self._records.get(change.record, {}).pop(change.id, None)
        return Step(old, new)

    def _current(self, change: Changed, before: dict[str, object]) -> Record | None:
        if change.record == Character.record:
            return self.character(change.id)
        if record := self.play.state.get(KINDS[change.record], change.id):
            return record
        stored = self._ledger.recall((change.record, change.id))
        return stored and stored.but(before)

    def _put(self, record: Record) -> None:
        self._records.setdefault(record.record, {})[record.id] = record
