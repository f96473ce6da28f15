"""Replays a whole ledger, and checks everything else in the file against what that gives."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tablewarden.rules import Changed, Character, Entry, Moved, Record, Refusal, Roll
from tablewarden.service.storage.digests import digests
from tablewarden.service.storage.ledger import LAST, Ledger
from tablewarden.service.storage.replay import Replay
from tablewarden.service.storage.rows import Balance, Chapter, balances


def faults(ledger: Ledger) -> Iterator[str]:
    """A sentence for each. Raises `StorageError` where the file cannot be read any further."""
    ledger.file.check()
    ledger.meta()  # The replay does not need these three, but a table that opens does.
    ledger.outbox()
    ledger.latest_chapter()
    chapters: dict[int, list[Chapter]] = {}
    for chapter in ledger.chapters():
        chapters.setdefault(chapter.first, []).append(chapter)
    audit, snapshot_entry = Audit(), ledger.snapshot_entry()

    def stored_states() -> Iterator[str]:
        for chapter in chapters.pop(audit.last + 1, ()):
            where = f"the start of chapter {chapter.number}"
            yield from audit.check_sums(chapter.opening, where)
            yield from audit.check_records(ledger.opening(chapter.number), where)
        if audit.last == snapshot_entry:
            yield from audit.check_all_records(ledger.snapshot(), "the snapshot")

    yield from stored_states()
    for entry in ledger.entries():
        yield from audit.play(entry)
        yield from stored_states()
    for first in chapters:
        yield f"A chapter starts at entry {first}, which is missing."
    yield from audit.check_sums(balances(audit.replay.state), "the end")
    yield from audit.check_records(ledger.load().state, "the table as it opens")
    for stored in digests(ledger, 1, LAST):
        if stored.last > audit.last:
            yield f"A digest ends at entry {stored.last}, which is missing."
        elif not stored.agrees_with(ledger):
            yield f"The digest up to entry {stored.last} differs from the entries."


class Audit:
    """A replay that reports each event which does not follow from those before it."""

    def __init__(self) -> None:
        self.last = 0
        self.replay = Replay()
        self._sums = Counter[tuple[str, str]]()

    def play(self, entry: Entry) -> Iterator[str]:
        if entry.number != self.last + 1:
            yield f"Entry {self.last + 1} is missing. The next one is {entry.number}."
        self.last = entry.number
        for event in entry.events:
            if isinstance(event, Changed) and not self._change(event):
                yield f"Entry {self.last} does not follow from {_named(event.record, event.id)}."
            elif isinstance(event, Moved) and not self._move(event):
                yield f"Entry {self.last} gives a wrong balance of {event.currency}."

    def _change(self, change: Changed) -> bool:
        """Whether the record was as the event found it."""
        try:
            old, _ = self.replay.apply(change)
            if change.before is None:
                return old is None or old.implicit or _can_be_met_again(old)
            return old is not None and old.but(change.before) == old
        except (KeyError, Refusal):
            return False

    def _move(self, move: Moved) -> bool:
        if move.flow != "lost":
            self._sums[move.who, move.currency] += move.amount
        return self._sums[move.who, move.currency] == move.balance

    def check_sums(self, stated: Iterable[Balance], where: str) -> Iterator[str]:
        amounts = Counter({(who, currency): amount for who, currency, amount in stated})
        for who, currency in sorted(amounts.keys() | self._sums.keys()):
            amount, total = amounts[who, currency], self._sums[who, currency]
            if amount != total:
                whose = f"{currency} of {who or 'the table'}"
                yield f"At {where}, the {whose} is {amount}, but its moves add up to {total}."

    def check_records(self, stated: Iterable[Record], where: str) -> Iterator[str]:
        for record in stated:
            if self.replay.get((record.record, record.id)) != record:
                yield f"In {where}, {_named(record.record, record.id)} differs from the entries."

    def check_all_records(self, stated: Iterable[Record], where: str) -> Iterator[str]:
        unseen = {(record.record, record.id) for record in self.replay.state}
        for record in stated:
            unseen.discard((record.record, record.id))
            yield from self.check_records([record], where)
        for key in sorted(unseen):
            yield f"In {where}, {_named(*key)} is missing."


def _can_be_met_again(record: Record) -> bool:
    """An old roll or a passing NPC may have been on disk alone when it was added anew."""
    passing = isinstance(record, Character) and record.kind == "npc" and not record.has_sheets
    return passing or isinstance(record, Roll)


def _named(kind: str, id: str) -> str:
    return f"the {kind} record “{id}”" if id else f"the {kind} record"
