"""Adding to a restored backup what is still sound in the damaged ledger that it replaces."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from tablewarden.rules import Changed, Entry, Session, State, cold_records
from tablewarden.service.storage.chapters import next_chapter
from tablewarden.service.storage.checksums import checksummed
from tablewarden.service.storage.ledger import Commit, Ledger
from tablewarden.service.storage.outbox_rows import OutboxItem
from tablewarden.service.storage.rows import TableMeta
from tablewarden.service.storage.sqlite import connect
from tablewarden.service.storage.verify import Replay


class Salvaged(NamedTuple):
    entries: int
    """How many were added to the backup's own."""
    complete: bool
    """Nothing is missing, so the world need not be told that the ledger was restored."""


def salvage(damaged: Path, restored: Ledger) -> Salvaged:
    """Entries are added up to the first that is damaged, since each builds on those before it."""
    with closing(_Remains(damaged)) as remains:
        meta, first = remains.meta(), restored.last()
        if not _continues(remains, restored):
            return Salvaged(0, complete=False)
        _add_entries(remains, restored)
        last = restored.last()
        unapplied = {
            entry: json.loads(body) for entry, body in remains.rows("shortfalls") if entry <= last
        }
        complete = "epoch" in meta and remains.last() == last
    if not complete:
        meta |= {key: min(meta[key], last) for key in ("settled", "checkpoint") if key in meta}
    restored.commit(Commit(meta=meta, unapplied=unapplied))
    restored.rebuild_snapshot()
    return Salvaged(last - first, complete)


def _continues(remains: "_Remains", restored: Ledger) -> bool:
    """Whether the ledger grew from the backup. An earlier restore may have made them part ways."""
    if found := remains.entry(restored.last()):
        return [found[0]] == list(restored.entries(restored.last()))
    return remains.meta().get("epoch") == restored.meta().epoch


def _add_entries(remains: "_Remains", restored: Ledger) -> None:
    """Chapters follow from the entries, so they are made anew and may be among the damage."""
    replay, chapter = Replay(), restored.latest_chapter()
    for entry in restored.entries():
        list(replay.play(entry))
    while found := remains.entry(replay.last + 1):
        entry, item = found
        changes = (event for event in entry.events if isinstance(event, Changed))
        changes_session = any(change.record == Session.record for change in changes)
        before = _at_hand(replay) if changes_session else None
        if any(replay.play(entry)):
            return
        commit = Commit(entry, item)
        if before is not None:
            commit.chapter, commit.opening = next_chapter(chapter, entry, before, _at_hand(replay))
            chapter = commit.chapter or chapter
        restored.commit(commit)


def _at_hand(replay: Replay) -> State:
    records = replay.records
    cold = {(each.record, each.id) for each in cold_records(State.of(records.values()))}
    return State.of(record for key, record in records.items() if key not in cold)


class _Remains:
    """Reads a damaged ledger as far as it can, where `Ledger` stops at the first fault."""

    def __init__(self, path: Path) -> None:
        self._db = connect(path, "ro")
        self._db.text_factory = lambda data: data.decode(errors="replace")
        self._db.execute("PRAGMA writable_schema=ON")  # SQLite then reads a file that is cut short.

    def close(self) -> None:
        self._db.close()

    def rows(self, table: str, clause: str = "", *values: object) -> Iterator[list[Any]]:
        """Those that match their checksums, up to the first page that cannot be read."""
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
            for *row, crc in self._db.execute(f"SELECT * FROM {table} {clause}", values):
                if checksummed(table, *row)[-1] == crc:
                    yield row

    def meta(self) -> dict[str, Any]:
        """Each is looked up by its key, so that one bad page hides no more than it holds."""
        rows = (
            row for key in TableMeta.model_fields for row in self.rows("memo", "WHERE key = ?", key)
        )
        return {key: json.loads(value) for key, value in rows}

    def entry(self, number: int) -> tuple[Entry, OutboxItem | None] | None:
        for _, _, body, item in self.rows("entries", "WHERE number = ?", number):
            with suppress(ValueError):
                pending = OutboxItem.model_validate_json(item) if item else None
                return Entry.model_validate_json(body), pending
        return None

    def last(self) -> int | None:
        """The highest number that an entry has, sound or not."""
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
            return int(self._db.execute("SELECT max(number) FROM entries").fetchone()[0] or 0)
        return None
