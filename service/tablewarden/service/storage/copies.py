"""Writing a copy of a ledger, and the names that copies have. Everything here blocks."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from tablewarden.service.storage.sqlite import connect, explained

_SERIAL = re.compile(r"-n(\d+)-\w+\.sqlite$")


def backup_folder(ledger: Path) -> Path:
    """Of a ledger in a data folder, or of a draft that is to take its place."""
    return ledger.parent.parent / "backups" / ledger.name.partition(".")[0]


def listed(place: Path, reason: str = "*") -> list[Path]:
    """In the order that they were made, whatever the clock said at the time."""
    return sorted(place.glob(f"*-{reason}.sqlite"), key=lambda path: (_serial(path), path))


def new_path(place: Path, table: str, reason: str) -> Path:
    with explained(place):
        serial = 1 + max(map(_serial, place.glob(f"{table}-*.sqlite")), default=0)
    return place / f"{table}-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-n{serial}-{reason}.sqlite"


def _serial(path: Path) -> int:
    """0 for a backup from release 0.1.0, which did not number them."""
    found = _SERIAL.search(path.name)
    return int(found[1]) if found else 0


def write_copy(source: sqlite3.Connection, target: Path) -> None:
    """Writes what `source` sees to one self-contained file."""
    with draft_of(target) as draft, closing(connect(draft, "rwc")) as db:
        db.execute("PRAGMA locking_mode=EXCLUSIVE")  # A network drive has no shared memory.
        source.backup(db)
        db.execute("PRAGMA journal_mode=DELETE")


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """A file that takes the target's name once it is whole and on disk."""
    draft = target.with_name(f"{target.name}.part")
    with explained(target):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        discard(draft)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
            _sync_names(target.parent)
        finally:
            discard(draft)


def _sync_names(folder: Path) -> None:
    """Without this, a power cut can take back a rename. Windows and some drives cannot do it."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def files_of(path: Path) -> list[Path]:
    """A database, and the files that SQLite keeps beside it."""
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm", "-journal")]


def discard(path: Path) -> None:
    for file in files_of(path):
        file.unlink(missing_ok=True)


def discard_drafts(place: Path, reason: str) -> None:
    """Removes what a process that was killed while copying left behind."""
    with explained(place):
        for abandoned in place.glob(f"*-{reason}.sqlite.part*"):
            abandoned.unlink()
