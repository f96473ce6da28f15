"""Copies of a ledger, and putting one back. Everything here blocks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from tablewarden.service.storage.audit import faults
from tablewarden.service.storage.database import DamagedError, StorageError, connect, explained
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Commit, Ledger, new_epoch
from tablewarden.service.storage.sealed import suspicion

KEPT = 10
"""Automatic backups of each table. Others are never deleted."""


def copy(source: Path, target: Path) -> None:
    """Writes a ledger as of one moment to one self-contained file. Safe during play.

    A damaged ledger is refused, so that its copies never push out the good ones.
    """
    with Ledger(source) as ledger:
        ledger.file.check()
    with _draft_of(target) as draft, explained(target), closing(connect(source, "ro")) as db:
        db.execute("VACUUM INTO ?", (str(draft),))


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """A file that takes the target's name once it is whole and on disk."""
    draft = target.with_name(f"{target.name}.part")
    with explained(target):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _discard(draft)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            _discard(draft)


def _files_of(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm", "-journal")]


def _discard(path: Path) -> None:
    for file in _files_of(path):
        file.unlink(missing_ok=True)


def _new_name(table: str, reason: str) -> str:
    return f"{table}-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{reason}.sqlite"


def listed(folder: Folder, table: str, reason: str = "*") -> list[Path]:
    """Oldest first."""
    return sorted(folder.backups(table).glob(f"*-{reason}.sqlite"))


def back_up(folder: Folder, table: str, to: Path | None = None) -> Path:
    target = (to or folder.backups(table)) / _new_name(table, "manual")
    copy(folder.ledger(table), target)
    return target


def back_up_and_rotate(folder: Folder, table: str) -> Path:
    older, target = listed(folder, table, "auto"), folder.backups(table) / _new_name(table, "auto")
    with explained(target):
        for abandoned in target.parent.glob("*-auto.sqlite.part*"):
            abandoned.unlink()
        copy(folder.ledger(table), target)
        for old in older[: 1 - KEPT]:
            _discard(old)
    return target


def table_of(backup: Path) -> str:
    """Raises `StorageError` unless the backup is sound."""
    with Ledger(backup) as ledger:
        if fault := next(faults(ledger), None):
            raise DamagedError(backup, fault.rstrip("."), "Choose another backup.")
        table = ledger.memo().id
    if not Folder.is_id(table):
        raise StorageError(f"{backup.name} does not name a table.")
    return table


def restore(folder: Folder, table: str, backup: Path) -> Path | None:
    """Puts a backup in the ledger's place, in a new epoch. Returns where the old one is kept."""
    folder.prepare()
    ledger, kept = folder.ledger(table), folder.backups(table) / _new_name(table, "replaced")
    lock = folder.occupy(table)
    try:
        with _draft_of(ledger) as draft:
            copy(backup, draft)
            with Ledger(draft, write=True) as restored:
                restored.commit(Commit(memo={"epoch": new_epoch()}))
            if _files_of(draft)[1].exists():
                raise StorageError(f"{ledger.name} could not be written. Free some disk space.")
            kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for file, place in zip(_files_of(ledger), _files_of(kept), strict=True):
                if file.exists():
                    shutil.move(file, place)  # Byte for byte, since it may be damaged.
            suspicion(ledger).unlink(missing_ok=True)
    finally:
        lock.release()
    return kept if kept.exists() else None
