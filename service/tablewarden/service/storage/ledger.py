"""A table's ledger: one SQLite file of entries that are only ever appended.

Every method blocks. The service calls them on worker threads, one at a time for each table.
"""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from tablewarden.rules import Refusal, State, apply
from tablewarden.rules.core.events import Changed, Entry
from tablewarden.rules.core.records import KINDS, Character, Key, Record, Roll
from tablewarden.service.storage.database import StorageError, connect, explained
from tablewarden.service.storage.rows import Amounts, Chapter, Chores, Memo

FORMAT = 1
SCHEMA = """
CREATE TABLE memo (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body TEXT NOT NULL, chores TEXT
);
CREATE TABLE chapters (number INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE openings (chapter INTEGER NOT NULL, record TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX openings_by_chapter ON openings (chapter);
CREATE TABLE shortfalls (entry INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE snapshot (
    record TEXT, id TEXT, warm INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (record, id)
) WITHOUT ROWID;
CREATE INDEX warm_records ON snapshot (warm) WHERE warm;
CREATE TABLE snapshot_entry (number INTEGER NOT NULL);
INSERT INTO snapshot_entry VALUES (0);
"""
LAST = 2**63 - 1
_ANYTHING = TypeAdapter[Any](Any)


@dataclass
class Snapshot:
    """How the records changed since the last one. Cold records are read back only on demand."""

    entry: int
    warm: list[Record]
    cold: list[Record]
    gone: list[Key]


@dataclass
class Commit:
    """Everything that one transaction writes."""

    entry: Entry | None = None
    chores: Chores | None = None
    chapter: Chapter | None = None
    opening: Iterable[Record] = ()
    """What was at hand as the chapter began, so that it can be read without earlier ones."""
    memo: dict[str, Any] = field(default_factory=dict)
    shortfalls: dict[int, Amounts] = field(default_factory=dict)
    """By acknowledged entry: what of its shifts did not land."""
    snapshot: Snapshot | None = None

    @property
    def is_plain(self) -> bool:
        """Just an entry, as most are. One statement writes it, at half a transaction's cost."""
        return not (self.chapter or self.memo or self.shortfalls or self.snapshot)


@dataclass
class Loaded:
    state: State
    last: int
    snapshot_entry: int
    dirty: set[Key]
    """The records that changed after the snapshot."""


def text(value: object) -> str:
    return _ANYTHING.dump_json(value, exclude_defaults=True).decode()


class Ledger:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        with explained(path):
            self.db = connect(path, SCHEMA, FORMAT, create=create)
        self.db.isolation_level = None  # `commit` begins its own transactions.

    @classmethod
    def create(cls, path: Path, name: str) -> Self:
        """Builds it under another name, so that a crash leaves no half-made table."""
        draft = path.with_suffix(".new")
        with cls(draft, create=True) as ledger:
            opening = Chapter(first=1, at=0, session=None, opening=())
            memo = {"id": path.stem, "epoch": new_epoch(), "name": name}
            ledger.commit(Commit(memo=memo, chapter=opening))
        draft.rename(path)
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    # Writing

    def commit(self, commit: Commit) -> Entry | None:
        """If an entry already has this entry's id, writes nothing and returns that one."""
        with explained(self.path), self.db as db:
            if not commit.is_plain:
                db.execute("BEGIN IMMEDIATE")
            if entry := commit.entry:
                added = db.execute(
                    "INSERT INTO entries VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
                    (entry.number, entry.id, text(entry), commit.chores and text(commit.chores)),
                )
                if not added.rowcount:
                    return self.find(entry.id)
            if commit.chapter:
                row = db.execute("INSERT INTO chapters (body) VALUES (?)", (text(commit.chapter),))
                opening = ((row.lastrowid, each.record, text(each)) for each in commit.opening)
                db.executemany("INSERT INTO openings VALUES (?, ?, ?)", opening)
            for key, value in commit.memo.items():
                db.execute("REPLACE INTO memo VALUES (?, ?)", (key, text(value)))
            for number, shortfall in commit.shortfalls.items():
                db.execute("REPLACE INTO shortfalls VALUES (?, ?)", (number, text(shortfall)))
            if commit.snapshot:
                _write_snapshot(db, commit.snapshot)
        return None

    # Reading

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with explained(self.path):
            yield from self.db.execute(query, values)

    def _entry(self, number: int, body: str) -> Entry:
        try:
            return Entry.model_validate_json(body)
        except ValidationError as error:
            raise StorageError(f"Entry {number} of {self.path.name} is damaged.") from error

    def memo(self) -> Memo:
        rows = self._rows("SELECT key, value FROM memo")
        return Memo.model_validate({key: json.loads(value) for key, value in rows})

    def last(self) -> int:
        return int(next(self._rows("SELECT coalesce(max(number), 0) FROM entries"))[0])

    def find(self, id: str) -> Entry | None:
        rows = list(self._rows("SELECT number, body FROM entries WHERE id = ?", id))
        return self._entry(*rows[0]) if rows else None

    def entries(self, first: int = 1, last: int = LAST) -> Iterator[Entry]:
        query = "SELECT number, body FROM entries WHERE number BETWEEN ? AND ? ORDER BY number"
        return (self._entry(*row) for row in self._rows(query, first, last))

    def newest_first(self) -> Iterator[Entry]:
        query = "SELECT number, body FROM entries ORDER BY number DESC"
        return (self._entry(*row) for row in self._rows(query))

    def chapters(self) -> list[Chapter]:
        return list(self._chapters("SELECT number, body FROM chapters ORDER BY number"))

    def latest_chapter(self) -> Chapter:
        (chapter,) = self._chapters(
            "SELECT number, body FROM chapters ORDER BY number DESC LIMIT 1"
        )
        return chapter

    def chapters_backwards(self) -> Iterator[Chapter]:
        return self._chapters("SELECT number, body FROM chapters ORDER BY number DESC")

    def opening(self, chapter: int) -> Iterator[Record]:
        return _records(self._rows("SELECT record, body FROM openings WHERE chapter = ?", chapter))

    def undos(self, first: int, last: int) -> Iterator[Entry]:
        query = """SELECT number, body FROM entries WHERE number BETWEEN ? AND ?
            AND instr(body, '"event":"undid"')"""
        return (self._entry(*row) for row in self._rows(query, first, last))

    def _chapters(self, query: str) -> Iterator[Chapter]:
        for number, body in self._rows(query):
            yield Chapter.model_validate(json.loads(body) | {"number": number})

    def outbox(self) -> list[Chores]:
        """The chores that Foundry is not known to have acknowledged."""
        rows = self._rows(
            """SELECT chores FROM entries WHERE number > ? AND chores IS NOT NULL
            AND number NOT IN (SELECT entry FROM shortfalls) ORDER BY number""",
            self.memo().settled,
        )
        return [Chores.model_validate_json(body) for (body,) in rows]

    def shortfall(self, entry: int) -> Amounts:
        rows = list(self._rows("SELECT body FROM shortfalls WHERE entry = ?", entry))
        return dict(json.loads(rows[0][0])) if rows else {}

    def recall(self, key: Key) -> Record | None:
        """A record as the snapshot has it."""
        query = "SELECT record, body FROM snapshot WHERE record = ? AND id = ?"
        return next(iter(list(_records(self._rows(query, *key)))), None)

    def load(self) -> Loaded:
        """The warm part of the snapshot, brought up to date by the entries after it."""
        ((number,),) = self._rows("SELECT number FROM snapshot_entry")
        try:
            state = State.of(_records(self._rows("SELECT record, body FROM snapshot WHERE warm")))
            loaded = Loaded(state, number, number, set())
            for entry in self.entries(number + 1):
                self._replay(loaded, entry)
            loaded.state = self._with_rollers(loaded.state)
        except (KeyError, ValueError, Refusal) as error:
            raise StorageError(f"{self.path.name} is damaged: {error!r:.200}") from error
        return loaded

    def _replay(self, loaded: Loaded, entry: Entry) -> None:
        for change in (event for event in entry.events if isinstance(event, Changed)):
            key = (change.record, change.id)
            at_hand = key in loaded.state or key in loaded.dirty
            if not at_hand and change.before is not None and (cold := self.recall(key)):
                loaded.state = loaded.state.put(cold)
            loaded.state = apply(loaded.state, change)
            loaded.dirty.add(key)
        loaded.last = entry.number

    def _with_rollers(self, state: State) -> State:
        """A roll at hand needs its character at hand."""
        for who in {record.who for record in state if isinstance(record, Roll)}:
            key = (Character.record, who)
            if key not in state and (roller := self.recall(key)):
                state = state.put(roller)
        return state


def new_epoch() -> str:
    return secrets.token_hex(6)


def _records(rows: Iterable[tuple[str, str]]) -> Iterator[Record]:
    return (KINDS[record].model_validate_json(body) for record, body in rows)


def _write_snapshot(db: sqlite3.Connection, snapshot: Snapshot) -> None:
    for warm, records in ((True, snapshot.warm), (False, snapshot.cold)):
        rows = ((record.record, record.id, warm, text(record)) for record in records)
        db.executemany("REPLACE INTO snapshot VALUES (?, ?, ?, ?)", rows)
    db.executemany("DELETE FROM snapshot WHERE record = ? AND id = ?", snapshot.gone)
    db.execute("UPDATE snapshot_entry SET number = ?", (snapshot.entry,))
