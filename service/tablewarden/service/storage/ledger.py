"""A table's ledger: one SQLite file of entries that are only ever appended.

Every method blocks. The service calls them on worker threads, one at a time for each table.
"""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from tablewarden.rules import (
    Character,
    Command,
    Entry,
    Key,
    Record,
    Refusal,
    Roll,
    State,
    cold_records,
    record_type,
)
from tablewarden.service.storage import migration
from tablewarden.service.storage.copies import draft_of
from tablewarden.service.storage.formats import FORMAT, SCHEMA, peek
from tablewarden.service.storage.packing import json_text, packed, unpacked
from tablewarden.service.storage.replay import Replay
from tablewarden.service.storage.rows import (
    Amounts,
    Chapter,
    OutboxItem,
    TableMeta,
)
from tablewarden.service.storage.sqlite import (
    DamagedError,
    checksummed,
    connect,
    fold_log,
    lay_out,
    make_durable,
    put,
)

LAST = 2**63 - 1
PAGE = 24
ROOM_TO_PLAY = 256 * 2**10
"""Bytes that must fit on the disk before a table whose commit failed is opened again."""

_GET_SNAPSHOT = "SELECT * FROM snapshot WHERE record = ? AND id = ?"
_DROP_SNAPSHOT = "DELETE FROM snapshot WHERE record = ? AND id = ?"

T = TypeVar("T")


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
    item: OutboxItem | None = None
    chapter: Chapter | None = None
    opening: Iterable[Record] = ()
    """The records in memory as the chapter began, so that it can be read without earlier ones."""
    meta: dict[str, Any] = field(default_factory=dict)
    unapplied: dict[int, Amounts] = field(default_factory=dict)
    """By acknowledged entry: what of its shifts did not land."""
    snapshot: Snapshot | None = None

    @property
    def is_plain(self) -> bool:
        """Just an entry, as most are. One statement writes it, at half a transaction's cost."""
        return not (self.chapter or self.meta or self.unapplied or self.snapshot)


@dataclass
class Loaded:
    state: State
    last: int
    snapshot_entry: int
    dirty: set[Key]
    """The records that changed after the snapshot."""


class Ledger:
    def __init__(self, path: Path, *, write: bool = False) -> None:
        """Without `write`, it shows the ledger as of this moment, whatever is played meanwhile.

        A ledger of an older format is migrated: the file with `write`, or else a temporary copy.
        """
        self.path, self._write = path, write
        self.file = migration.open_ledger(path, write=write)

    @classmethod
    def create(cls, path: Path, name: str) -> None:
        """Builds it under another name, so that a crash leaves no half-made table."""
        first = Commit(
            meta=dict(TableMeta(id=path.stem, epoch=new_epoch(), name=name)),
            chapter=Chapter(number=1, first=1, at=0, session=None, opening=()),
            snapshot=Snapshot(0, [], [], []),
        )
        with draft_of(path) as draft, closing(connect(draft, "rwc")) as db:
            lay_out(db, SCHEMA, FORMAT)
            _transact(db, first)
            make_durable(db)  # Last, so that nothing is left in a log under the draft's name.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.file.close()

    # Writing

    def commit(self, commit: Commit) -> Entry | None:
        """If an entry already has this entry's id, writes nothing and returns that one."""
        self.file.check_in_place()
        with self.file.using():
            written = _transact(self.file.db, commit)
            if "checkpoint" in commit.meta:
                # After a crash, people copy the file without its log. This is every few seconds.
                fold_log(self.path)
        return self.find(commit.entry.id) if commit.entry and not written else None

    def prove_writable(self) -> None:
        """Writes some filler and removes it again. Raises `StorageError`."""
        with self.file.using():
            put(self.file.db, "snapshot", "", "filler", 0, " " * ROOM_TO_PLAY)
            self.file.db.execute(_DROP_SNAPSHOT, ("", "filler"))

    # Reading

    def _damaged(self, cause: str) -> DamagedError:
        self.file.mark_damaged(damage := DamagedError(self.path, cause))
        return damage

    def catch_up(self) -> None:
        """Moves a reader on to the present moment."""
        if self.file.is_copy and peek(self.path).last == self.last():
            return
        self.file.close()
        self.file = migration.open_ledger(self.path, write=False)

    def meta(self) -> TableMeta:
        rows = self.file.read(lambda key, value: (key, json.loads(value)), "SELECT * FROM meta")
        try:
            return TableMeta.model_validate(dict(rows))
        except ValidationError as error:
            raise self._damaged("its meta table cannot be read") from error

    def last(self) -> int:
        query = "SELECT * FROM entries ORDER BY number DESC LIMIT 1"
        return _only(self.file.read(lambda number, *_: int(number), query)) or 0

    def _entries(self, clause: str, *values: object) -> Iterator[Entry]:
        return self.file.read(read_entry, f"SELECT * FROM entries {clause}", *values)

    def find(self, id: str) -> Entry | None:
        return _only(self._entries("WHERE id = ?", id))

    def has_id_starting(self, prefix: str) -> bool:
        following = _only(self._entries("WHERE id >= ? ORDER BY id LIMIT 1", prefix))
        return following is not None and following.id.startswith(prefix)

    def entry(self, number: int) -> Entry:
        """One that is known to exist."""
        (entry,) = self.entries(number, number)
        return entry

    def entries(self, first: int = 1, last: int = LAST) -> Iterator[Entry]:
        return self._entries("WHERE number BETWEEN ? AND ? ORDER BY number", first, last)

    def newest_first(self) -> Iterator[Entry]:
        """By pages: a caller may stop anywhere, and an open cursor would make the log grow."""
        clause, before = "WHERE number < ? ORDER BY number DESC LIMIT ?", LAST
        while page := list(self._entries(clause, before, PAGE)):
            yield from page
            before = page[-1].number

    def commands(self, *kinds: type[Command], first: int, last: int = LAST) -> Iterator[Entry]:
        """The entries whose command is of one of these kinds."""
        among = ", ".join("?" * len(kinds))
        clause = f"WHERE number BETWEEN ? AND ? AND command IN ({among}) ORDER BY number"
        return self._entries(clause, first, last, *(kind.do for kind in kinds))

    def chapters(self) -> list[Chapter]:
        return list(self.chapters_backwards())[::-1]

    def chapters_backwards(self) -> Iterator[Chapter]:
        return self.file.read(_chapter, "SELECT * FROM chapters ORDER BY number DESC")

    def latest_chapter(self) -> Chapter:
        if chapter := next(self.chapters_backwards(), None):
            return chapter
        raise self._damaged("it has no chapter")

    def opening(self, chapter: int) -> Iterator[Record]:
        query = "SELECT * FROM openings WHERE chapter = ?"
        return self.file.read(lambda _, kind, body: _record(kind, body), query, chapter)

    def outbox(self) -> list[OutboxItem]:
        """The items that Foundry is not known to have acknowledged."""
        query = """SELECT * FROM entries WHERE number > ? AND outbox IS NOT NULL
            AND number NOT IN (SELECT entry FROM unapplied) ORDER BY number"""
        return list(self.file.read(read_item, query, self.meta().acknowledged))

    def unapplied(self, entry: int) -> Amounts:
        query = "SELECT * FROM unapplied WHERE entry = ?"
        return _only(self.file.read(lambda _, body: json.loads(body), query, entry)) or {}

    # The snapshot

    def recall(self, key: Key) -> Record | None:
        """A record as the snapshot has it."""
        return _only(self.file.read(_snapshot_record, _GET_SNAPSHOT, *key))

    def snapshot_entry(self) -> int | None:
        """The entry that the snapshot stands at, unless it has been thrown away."""
        return _only(self.file.read(lambda *row: int(row[-1]), _GET_SNAPSHOT, "", "entry"))

    def snapshot(self) -> Iterator[Record]:
        return self.file.read(_snapshot_record, "SELECT * FROM snapshot WHERE record != ''")

    def load(self) -> Loaded:
        """The warm part of the snapshot, brought up to date by the entries after it."""
        number = self.snapshot_entry()
        if number is None:
            return self._load_without_snapshot()
        if number > self.last():
            raise self._damaged(f"the entries up to {number} are not all there")
        warm = self.file.read(_snapshot_record, "SELECT * FROM snapshot WHERE warm")
        return self._replay(number, warm)

    def _load_without_snapshot(self) -> Loaded:
        if not self._write:
            return self._replay(0, ())
        self.rebuild_snapshot()
        return self.load()

    def rebuild_snapshot(self) -> None:
        loaded = self._replay(0, ())
        cold = cold_records(loaded.state)
        with self.file.using():
            self.file.db.execute("DELETE FROM snapshot")
        self.commit(Commit(snapshot=Snapshot(loaded.last, list(loaded.state), cold, gone=[])))

    def _replay(self, number: int, start: Iterable[Record]) -> Loaded:
        replay = Replay(start, self.recall) if number else Replay()
        last = number
        for last, entry in enumerate(self.entries(number + 1), number + 1):
            if entry.number != last:
                raise self._damaged(f"entry {last} is missing")
            try:
                for change in entry.changes:
                    replay.apply(change)
            except (KeyError, Refusal) as error:
                raise self._damaged(f"entry {last} does not follow from the rest") from error
        for who in {record.who for record in replay.state if isinstance(record, Roll)}:
            if roller := replay.get((Character.record, who)):
                replay.put(roller)  # A roll in memory needs its character there too.
        return Loaded(State.of(replay.state), last, number, replay.changed)


def new_epoch() -> str:
    return secrets.token_hex(6)


def _only(rows: Iterable[T]) -> T | None:
    """The first row. It reads to the end, so that no cursor stays open."""
    return next(iter(list(rows)), None)


def read_entry(number: int, id: str, command: str, body: bytes, item: bytes | None) -> Entry:
    return Entry.model_validate_json(unpacked(body))


def read_item(number: int, id: str, command: str, body: bytes, item: bytes) -> OutboxItem:
    return OutboxItem.model_validate_json(unpacked(item))


def _chapter(number: int, body: str) -> Chapter:
    return Chapter.model_validate_json(body)


def _record(kind: str, body: bytes) -> Record:
    return record_type(kind).model_validate_json(unpacked(body))


def _snapshot_record(kind: str, id: str, warm: int, body: bytes) -> Record:
    return _record(kind, body)


def _transact(db: sqlite3.Connection, commit: Commit) -> bool:
    """False if the entry's id is taken."""
    with db:
        if not commit.is_plain:
            db.execute("BEGIN IMMEDIATE")
        if entry := commit.entry:
            command = str(entry.command.get("do", ""))
            item = packed(commit.item) if commit.item else None
            row = checksummed("entries", entry.number, entry.id, command, packed(entry), item)
            insert = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"
            if not db.execute(insert, row).rowcount:
                return False
        if chapter := commit.chapter:
            put(db, "chapters", chapter.number, json_text(chapter))
            for record in commit.opening:
                put(db, "openings", chapter.number, record.record, packed(record))
        for key, value in commit.meta.items():
            put(db, "meta", key, json_text(value))
        for number, amounts in commit.unapplied.items():
            put(db, "unapplied", number, json_text(amounts))
        if commit.snapshot:
            _write_snapshot(db, commit.snapshot)
    return True


def _write_snapshot(db: sqlite3.Connection, snapshot: Snapshot) -> None:
    for warm, records in ((1, snapshot.warm), (0, snapshot.cold)):
        for record in records:
            put(db, "snapshot", record.record, record.id, warm, packed(record))
    db.executemany(_DROP_SNAPSHOT, snapshot.gone)
    put(db, "snapshot", "", "entry", 0, str(snapshot.entry))
