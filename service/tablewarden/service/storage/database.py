"""Opening SQLite files the way that every promise here needs them opened."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

APPLICATION_ID = 0x54574152  # "TWAR"


class StorageError(Exception):
    """A file cannot be used. The message says which, why, and what to do."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into sentences for a GM."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        advice = "Check the disk, then try again."
        if name == "SQLITE_FULL":
            advice = "Free some disk space, then try again."
        elif name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            advice = "Check that Tablewarden may write to that folder."
        elif name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            advice = (
                "It has been left as it is. Put a backup in its place with tablewarden restore."
            )
        raise StorageError(f"{path.name} cannot be used: {error}. {advice}") from error


def connect(path: Path, schema: str, version: int, *, create: bool) -> sqlite3.Connection:
    """A connection whose commits are on disk when they return. One thread uses it at a time."""
    mode = "rwc" if create else "rw"
    db = sqlite3.connect(
        f"{path.resolve().as_uri()}?mode={mode}", uri=True, check_same_thread=False
    )
    try:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > version:
            raise StorageError(
                f"{path.name} has format {found}, from a newer Tablewarden, and this one reads "
                f"format {version}. Update Tablewarden. The file has been left as it is."
            )
        if not found and not create:
            raise StorageError(f"{path.name} is empty or is not a Tablewarden file.")
        db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-64;")
        if not found:
            db.executescript(
                f"BEGIN IMMEDIATE; {schema}"
                f"PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={version}; COMMIT;"
            )
    except BaseException:
        db.close()
        raise
    return db
