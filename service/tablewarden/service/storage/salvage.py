"""Adding to a restored backup what is still sound in the damaged ledger that it replaces."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from tablewarden.rules import Entry, Session, State, cold_records
from tablewarden.service.storage import migration
from tablewarden.service.storage.ledger import Commit, Ledger, read_entry, read_item
from tablewarden.service.storage.rows import Amounts, OutboxItem, TableMeta, next_chapter
from tablewarden.service.storage.sqlite import connect, sound_rows
from tablewarden.service.storage.verify import Audit


class Salvaged(NamedTuple):
    entries: int
    """How many were added to the backup's own."""
    complete: bool
    """Nothing is missing, so the world need not be told that the ledger was restored."""


def salvage(damaged: Path, backup: Path, restored: Ledger) -> Salvaged:
    """Entries are added up to the first that is damaged, since each builds on those before it."""
    with closing(_Remains(damaged, backup)) as remains:
        meta, first = remains.meta(), restored.last()
        if not _continues(remains, restored):
            return Salvaged(0, complete=False)
        _add_entries(remains, restored)
        last = restored.last()
        unapplied = remains.unapplied(last)
        complete = "epoch" in meta and remains.last == last
    if not complete:
        meta |= {key: min(meta[key], last) for key in ("acknowledged", "checkpoint") if key in meta}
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
    audit, chapter = Audit(), restored.latest_chapter()
    for entry in restored.entries():
        list(audit.play(entry))
    state = audit.replay.state
    while found := remains.entry(audit.last + 1):
        entry, item = found
        changes_session = any(change.record == Session.record for change in entry.changes)
        before = _warm(state) if changes_session else None
        if any(audit.play(entry)):
            return
        commit = Commit(entry, item)
        if before is not None:
            commit.chapter, commit.opening = next_chapter(chapter, entry, before, _warm(state))
            chapter = commit.chapter or chapter
        restored.commit(commit)


def _warm(state: State) -> State:
    cold = {(record.record, record.id) for record in cold_records(state)}
    return State.of(record for record in state if (record.record, record.id) not in cold)


class _Remains:
    """Reads a damaged ledger as far as it can, where `Ledger` stops at the first fault."""

    def __init__(self, path: Path, backup: Path) -> None:
        self._db = connect(path, "ro")
        self._db.text_factory = lambda data: data.decode(errors="replace")
        self._db.execute("PRAGMA writable_schema=ON")  # SQLite then reads a file that is cut short.
        self.last: int | None = None
        """The highest number that an entry has, sound or not."""
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
            self.last = self._db.execute("SELECT max(number) FROM entries").fetchone()[0] or 0
        if migration.is_format_1(self._db):
            with closing(self._db) as damaged, closing(connect(backup, "ro")) as sound:
                self._db = migration.convert_remains(damaged, sound)

    def close(self) -> None:
        self._db.close()

    def meta(self) -> dict[str, Any]:
        """Each is looked up by its key, so that one bad page hides no more than it holds."""
        return {
            key: json.loads(value)
            for key in TableMeta.model_fields
            for _, value in sound_rows(self._db, "meta", "WHERE key = ?", key)
        }

    def unapplied(self, last: int) -> dict[int, Amounts]:
        rows = sound_rows(self._db, "unapplied")
        return {entry: json.loads(body) for entry, body in rows if entry <= last}

    def entry(self, number: int) -> tuple[Entry, OutboxItem | None] | None:
        if row := next(sound_rows(self._db, "entries", "WHERE number = ?", number), None):
            with suppress(ValueError):
                return read_entry(*row), read_item(*row) if row[-1] else None
        return None
