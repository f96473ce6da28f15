"""SQLite files that are durable, explain their errors, and are never written to once damaged."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Literal, TypeVar
from urllib.parse import quote

APPLICATION_ID = 0x54574152  # "TWAR"
OLDEST_SQLITE = (3, 24)
"""The first with `ON CONFLICT`. On Linux, Python uses whichever SQLite the system has."""

CHECKED_AT_OPENING = 6 * 2**20
"""A larger file would keep its table waiting, so it is left `unchecked` unless it is suspect."""

FREE_SPACE = "Free some disk space."
ALLOW_WRITING = "Check that it exists, and that Tablewarden may write to it and to its folder."
RESTORE = "“tablewarden restore” mends it from a backup, and keeps the sound entries since."

T = TypeVar("T")
Column = str | int | bytes | None


class StorageError(Exception):
    """A file cannot be used. The message says which, why, and what to do."""


class DamagedError(StorageError):
    def __init__(self, path: Path, cause: object, remedy: str = RESTORE) -> None:
        super().__init__(f"{path.name} is damaged, and left as it is: {cause!s:.300}. {remedy}")


@contextmanager
def explained(path: Path, remedy: str = RESTORE) -> Iterator[None]:
    """Turns the errors of SQLite and of the disk into sentences for a GM."""
    try:
        yield
    except OSError as error:
        advice = "Check that the disk has room, and that Tablewarden may write to the folder."
        raise StorageError(f"{path.name} cannot be used: {error}. {advice}") from error
    except UnicodeDecodeError as error:  # SQLite's complaint quoted the damage.
        raise DamagedError(path, "its layout cannot be read", remedy) from error
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if not name and isinstance(error, sqlite3.OperationalError):
            raise DamagedError(path, "it holds text that is not UTF-8", remedy) from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise DamagedError(path, error, remedy) from error
        advice = "Check that the disk is connected and has room."
        if name == "SQLITE_FULL":
            advice = FREE_SPACE
        elif name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            advice = ALLOW_WRITING
        elif name.startswith("SQLITE_BUSY"):
            advice = "Close the other program that has it open."
        raise StorageError(f"{path.name} cannot be used: {error}. {advice}") from error


def connect(path: Path, mode: Literal["ro", "rw", "rwc"]) -> sqlite3.Connection:
    """One thread uses it at a time. It begins no transaction by itself."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Tablewarden needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Install it with a newer Python."
        )
    uri = f"{file_uri(path.resolve())}?mode={mode}"
    if mode == "ro" and _is_frozen(path):
        uri += "&immutable=1"
    # Each open table has one, and would otherwise keep every statement of its opening.
    return sqlite3.connect(
        uri, uri=True, check_same_thread=False, isolation_level=None, cached_statements=4
    )


def file_uri(path: PurePath) -> str:
    """`as_uri` makes a Windows network path's server the URI's host, which SQLite refuses."""
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{name}" if name.startswith("/") else f"file:///{name}"


def _is_frozen(path: Path) -> bool:
    """Even a reader makes a log beside the file, unless it is told that nobody is writing."""
    return not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()


def make_durable(db: sqlite3.Connection) -> None:
    """From here on, a commit is on disk when it returns. Only macOS needs `fullfsync` for that."""
    db.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA journal_mode=WAL;")
    # A short log is soon overwritten in place, which syncs faster than a file that grows.
    db.execute("PRAGMA wal_autocheckpoint=100")


def fold_log(path: Path) -> None:
    """Copies the log into the file, as far as readers allow. The writer must stay open meanwhile.

    It takes a connection of its own, since SQLite refuses this on one that is partway in a query.
    """
    with closing(connect(path, "rw")) as db:
        make_durable(db)
        db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def lay_out(db: sqlite3.Connection, schema: str, version: int) -> None:
    db.executescript(
        f"BEGIN IMMEDIATE; {schema}"
        f"PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={version}; COMMIT;"
    )


def format_of(db: sqlite3.Connection, path: Path, readable: int) -> int:
    """0 for a file that is not ours. Raises `StorageError` for a newer format."""
    ((application,),) = db.execute("PRAGMA application_id")
    ((found,),) = db.execute("PRAGMA user_version")
    if application != APPLICATION_ID:
        return 0
    if found > readable:
        raise StorageError(
            f"{path.name} has format {found}, from a newer Tablewarden, and this one reads "
            f"format {readable}. Update Tablewarden. The file has been left as it is."
        )
    return max(0, int(found))


def checksummed(table: str, *row: Column) -> tuple[Column, ...]:
    """The table's name counts too, so that a page written to the wrong place is noticed."""
    text = "\n".join(map(_as_text, (table, *row)))
    return (*row, zlib.crc32(text.encode()))


def _as_text(column: Column) -> str:
    if isinstance(column, bytes):
        return column.hex()  # One bit makes SQLite read text as bytes, which must change the sum.
    return "" if column is None else str(column)


def put(db: sqlite3.Connection, table: str, *row: Column) -> None:
    """Writes a row and its checksum, in place of any row with the same key."""
    db.execute(f"REPLACE INTO {table} VALUES (?{', ?' * len(row)})", checksummed(table, *row))


def sound_rows(
    db: sqlite3.Connection, table: str, clause: str = "", *values: object
) -> Iterator[list[Any]]:
    """A damaged file's rows that match their checksums, up to a page that cannot be read."""
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        for *row, crc in db.execute(f"SELECT * FROM {table} {clause}", values):
            if checksummed(table, *row)[-1] == crc:
                yield row


def suspect_marker(path: Path) -> Path:
    """An empty file that remembers damage to a large one."""
    return path.with_name(f"{path.name}-suspect")


class ChecksummedFile:
    """Each row ends in a checksum, since SQLite notices a broken page but not a changed digit."""

    def __init__(self, path: Path, schemas: Mapping[int, str], *, write: bool = False) -> None:
        """A reader sees the file as of this moment. A writer first looks at it as a reader.

        `schemas` has the layout of each format that the file may be in.
        """
        self.path, self._schemas = path, schemas
        self._damage: DamagedError | None = None
        self.is_copy = self.was_replaced = False
        self.unchecked = True
        """Whoever opened it for play should have it checked in the background."""
        with self.using(), ExitStack() as undo:
            self.db = undo.enter_context(closing(connect(path, "ro")))
            self.db.execute("BEGIN")
            self.format = format_of(self.db, path, max(schemas))
            if not self.format:
                raise DamagedError(path, "it is empty or is not a Tablewarden file")
            if write:
                if not self._is_large() or suspect_marker(path).exists():
                    self.check()
                    suspect_marker(path).unlink(missing_ok=True)
                self.db.close()
                self.db = undo.enter_context(closing(connect(path, "rw")))
                make_durable(self.db)
            self.db.execute("PRAGMA cache_size=-32")
            self.db.execute("PRAGMA shrink_memory")  # The first read has reserved a larger cache.
            self._opened = path.stat()
            undo.pop_all()

    def _is_large(self) -> bool:
        return self.path.stat().st_size > CHECKED_AT_OPENING

    def read_instead(self, db: sqlite3.Connection) -> None:
        """A reader lets go of the file, and goes on with a converted copy of it."""
        self.db.close()
        self.db, self.is_copy = db, True
        self.format = format_of(db, self.path, max(self._schemas))

    def replace_contents(self, db: sqlite3.Connection) -> None:
        """Gives the file the rows and format of another database, in one transaction."""
        with self.using():
            db.backup(self.db)
            self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()  # It held every page.
            self.format = format_of(self.db, self.path, max(self._schemas))
        self.was_replaced = True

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
                suspect_marker(self.path).touch()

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
        layout = _intended_layout(self._schemas[self.format])
        with self.using():
            ((verdict,),) = self.db.execute("PRAGMA integrity_check(1)")
            if verdict != "ok":
                raise DamagedError(self.path, verdict.splitlines()[-1])
            if _layout(self.db) != layout:
                raise DamagedError(self.path, "its tables are not those of its format")
        for table in (name for kind, name, *_ in layout if kind == "table"):
            for _ in self.read(lambda *_: None, f"SELECT * FROM {table}"):
                pass
        self.unchecked = False

    def check_in_place(self) -> None:
        """SQLite goes on writing to a file that was deleted or replaced, which is all lost."""
        with self.using(), suppress(FileNotFoundError):
            if os.path.samestat(self.path.stat(), self._opened):
                return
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
