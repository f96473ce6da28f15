"""Opening SQLite files the way that every promise here needs them opened."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import quote

APPLICATION_ID = 0x54574152  # "TWAR"
OLDEST_SQLITE = (3, 24)
"""The first with `ON CONFLICT`. On Linux, Python uses whichever SQLite the system has."""

FREE_SPACE = "Free some disk space."
ALLOW_WRITING = "Check that it exists, and that Tablewarden may write to it and to its folder."
RESTORE = "“tablewarden restore” mends it from a backup, and keeps the sound entries since."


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
    return sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None)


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
