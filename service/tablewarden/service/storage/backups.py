"""Backing up, restoring and forking a ledger. Everything here blocks."""

import secrets
import shutil
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tablewarden.service.storage import copies
from tablewarden.service.storage.digests import write_every_digest
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.formats import SCHEMAS
from tablewarden.service.storage.ledger import Commit, Ledger, new_epoch
from tablewarden.service.storage.salvage import Salvaged, salvage
from tablewarden.service.storage.sqlite import (
    ChecksummedFile,
    DamagedError,
    StorageError,
    explained,
    suspect_marker,
)
from tablewarden.service.storage.verify import faults

KEPT = 10
"""Automatic backups of each table. Others are never deleted."""


def copy(source: Path, target: Path) -> None:
    """Writes a ledger as of one moment to one self-contained file. Safe during play.

    A damaged ledger is refused, so that its copies never push out the good ones.
    """
    with closing(ChecksummedFile(source, SCHEMAS)) as file:
        file.check()
        copies.write_copy(file.db, target)


def listed(folder: Folder, table: str, reason: str = "*") -> list[Path]:
    """Oldest first."""
    return copies.listed(folder.backups(table), reason)


def back_up(folder: Folder, table: str, to: Path | None = None) -> Path:
    target = copies.new_path(to or folder.backups(table), table, "manual")
    copy(folder.ledger(table), target)
    return target


def back_up_and_rotate(folder: Folder, table: str) -> Path:
    place = folder.backups(table)
    target = copies.new_path(place, table, "auto")
    copies.discard_drafts(place, "auto")
    copy(folder.ledger(table), target)
    with explained(place):
        for old in copies.listed(place, "auto")[:-KEPT]:
            copies.discard(old)
    return target


def fork(folder: Folder, table: str, name: str) -> str:
    """Makes a new table that starts with all that another's ledger holds, and returns its id."""
    new = secrets.token_hex(6)
    with copies.draft_of(folder.ledger(new)) as draft:
        copy(folder.ledger(table), draft)
        with Ledger(draft, write=True) as ledger:
            ledger.commit(Commit(meta={"id": new, "epoch": new_epoch(), "name": name}))
    return new


def table_of(backup: Path) -> str:
    """Raises `StorageError` unless the backup is sound."""
    with Ledger(backup) as ledger:
        if fault := next(faults(ledger), None):
            raise DamagedError(backup, fault.rstrip("."), "Choose another backup.")
        table = ledger.meta().id
    if not Folder.is_id(table):
        raise StorageError(f"{backup.name} does not name a table.")
    return table


class Restored(NamedTuple):
    replaced: Path | None
    """Where the old ledger is kept."""
    salvaged: Salvaged | None
    """What came over from the old ledger, if that was damaged."""


def restore(folder: Folder, table: str, backup: Path) -> Restored:
    """Puts a backup in the ledger's place, in a new epoch unless no entry is lost.

    A sound ledger is set back to the backup. A damaged one is mended: it keeps its later entries.
    """
    folder.prepare()
    ledger, lock = folder.ledger(table), folder.occupy(table)
    try:
        with copies.draft_of(ledger) as draft:
            with Ledger(backup) as source:  # This reads an older backup in today's format.
                source.file.check()
                copies.write_copy(source.file.db, draft)
            with Ledger(draft, write=True) as restored:
                restored.file.db.execute("PRAGMA synchronous=OFF")  # The draft is synced once.
                salvaged = salvage(ledger, backup, restored) if _is_damaged(ledger) else None
                if not (salvaged and salvaged.complete):
                    # The world has seen the old epoch, so its next claim will find a conflict.
                    disputed = restored.meta().world is not None
                    restored.commit(Commit(meta={"epoch": new_epoch(), "disputed": disputed}))
                write_every_digest(restored)  # Or play would wait while they are caught up.
            if copies.files_of(draft)[1].exists():
                raise StorageError(f"{ledger.name} could not be written. Free some disk space.")
            replaced = _set_aside(folder, table)
    finally:
        lock.release()
    return Restored(replaced, salvaged)


def _is_damaged(path: Path) -> bool:
    try:
        with Ledger(path) as ledger:
            return any(faults(ledger))
    except DamagedError:
        return True
    except StorageError:  # It is missing, or from a newer release.
        return False


def _set_aside(folder: Folder, table: str) -> Path | None:
    """Moves a ledger among its backups byte for byte, since it may be damaged."""
    ledger, kept = folder.ledger(table), copies.new_path(folder.backups(table), table, "replaced")
    kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for file, place in zip(copies.files_of(ledger), copies.files_of(kept), strict=True):
        if file.exists():
            shutil.move(file, place)
    suspect_marker(ledger).unlink(missing_ok=True)
    return kept if kept.exists() else None
