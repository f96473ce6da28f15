"""A SQLite file whose rows each end in a checksum, and which is never written to once damaged.

SQLite notices a broken page, but not a changed digit inside a row.
"""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from tablewarden.service.storage.sqlite import (
    DamagedError,
    StorageError,
    connect,
    explained,
    format_of,
    make_durable,
)

CHECKED_AT_OPENING = 16 * 2**20
"""A larger file would keep its table waiting, so it is left `unchecked` unless it is suspect."""

T = TypeVar("T")


def checksummed(table: str, *row: str | int | None) -> tuple[str | int | None, ...]:
    """The table's name counts too, so that a page written to the wrong place is noticed."""
    text = "\n".join(["" if value is None else str(value) for value in (table, *row)])
    return (*row, zlib.crc32(text.encode()))


def suspicion(path: Path) -> Path:
    """An empty file that remembers damage to a large one."""
    return path.with_name(f"{path.name}-suspect")


class ChecksummedFile:
    def __init__(self, path: Path, schema: str, version: int, *, write: bool) -> None:
        """A reader sees the file as of this moment. A writer first looks at it as a reader."""
        self.path, self._schema = path, schema
        self._damage: DamagedError | None = None
        self.unchecked = True
        """Whoever opened it for play should have it checked in the background."""
        with self.using(), ExitStack() as undo:
            self.db = undo.enter_context(closing(connect(path, "ro")))
            self.db.execute("BEGIN")
            self.format = format_of(self.db, path, version)
            if not self.format:
                raise DamagedError(path, "it is empty or is not a Tablewarden file")
            if write:
                if not self._is_large() or suspicion(path).exists():
                    self.check()
                    suspicion(path).unlink(missing_ok=True)
                self.db.close()
                self.db = undo.enter_context(closing(connect(path, "rw")))
                make_durable(self.db)
            self.db.execute("PRAGMA cache_size=-32")
            self._opened = path.stat()
            undo.pop_all()

    def _is_large(self) -> bool:
        return self.path.stat().st_size > CHECKED_AT_OPENING

    def close(self) -> None:
        """The last writer to close folds SQLite's log into the file, unless a reader is there."""
        with ExitStack() as stack:
            if self._damage:
                with suppress(sqlite3.Error):
                    reader = stack.enter_context(closing(connect(self.path, "ro")))
                    reader.execute("PRAGMA user_version")
            self.db.close()

    @contextmanager
    def using(self) -> Iterator[None]:
        if self._damage:
            raise self._damage
        try:
            with explained(self.path):
                yield
        except DamagedError as damage:
            self.mark_damaged(damage)
            raise

    def mark_damaged(self, damage: DamagedError) -> None:
        self._damage = damage
        with suppress(OSError):
            if self._is_large():
                suspicion(self.path).touch()

    def read(self, parse: Callable[..., T], query: str, *values: object) -> Iterator[T]:
        """`query` selects whole rows, and `parse` takes a row's columns but for the checksum."""
        table = query.removeprefix("SELECT * FROM ").split()[0]
        with self.using():
            for row in self.db.execute(query, values):
                if checksummed(table, *row[:-1]) != row:
                    raise DamagedError(self.path, f"row {row[0]!r:.40} does not match its checksum")
                try:
                    parsed = parse(*row[:-1])
                except (KeyError, ValueError) as error:
                    raise DamagedError(self.path, f"row {row[0]!r:.40} cannot be read") from error
                yield parsed

    def check(self) -> None:
        """Reads every page, index and row. Raises `DamagedError`."""
        with self.using():
            ((verdict,),) = self.db.execute("PRAGMA integrity_check(1)")
            if verdict != "ok":
                raise DamagedError(self.path, verdict.splitlines()[-1])
            if _layout(self.db) != _intended_layout(self._schema):
                raise DamagedError(self.path, "its tables are not those of its format")
        for table in (name for kind, name, *_ in _intended_layout(self._schema) if kind == "table"):
            for _ in self.read(lambda *_: None, f"SELECT * FROM {table}"):
                pass
        self.unchecked = False

    def check_in_place(self) -> None:
        """SQLite goes on writing to a file that was deleted or replaced, which is all lost."""
        with self.using():
            if not (self.path.exists() and os.path.samestat(self.path.stat(), self._opened)):
                raise StorageError(
                    f"{self.path.name} was deleted or replaced while in use. Put it back, or use "
                    "“tablewarden restore”."
                )


def _layout(db: sqlite3.Connection) -> list[tuple[str, ...]]:
    rows = db.execute("SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY name")
    return [(*names, *str(sql).split()) for *names, sql in rows]


@cache
def _intended_layout(schema: str) -> list[tuple[str, ...]]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(schema)
        return _layout(db)
