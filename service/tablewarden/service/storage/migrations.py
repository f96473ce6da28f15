"""Bringing a ledger of an older format up to this release's, before anything is added to it."""

import filecmp
import sqlite3
from collections.abc import Callable

from tablewarden.service.storage import copies
from tablewarden.service.storage.checksums import ChecksummedFile
from tablewarden.service.storage.sqlite import StorageError, explained


def _to_format_2(db: sqlite3.Connection) -> None:
    """Format 2 adds only fields with defaults, so every row of format 1 stands as it is."""


STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {2: _to_format_2}
"""By the format that each leads to. They all run in one transaction, which none may end."""

FORMAT = max(STEPS)


def migrate(file: ChecksummedFile) -> None:
    """Backs up a writer's file, then changes all of it or nothing. Raises `StorageError`."""
    if file.format == FORMAT:
        return
    if file.unchecked:
        file.check()
    _back_up(file)
    with file.using(), file.db as db:
        db.execute("BEGIN IMMEDIATE")
        for format in range(file.format + 1, FORMAT + 1):
            STEPS[format](db)
        db.execute(f"PRAGMA user_version={FORMAT}")
    file.format = FORMAT


def _back_up(file: ChecksummedFile) -> None:
    place, reason = copies.backup_folder(file.path), f"format{file.format}"
    try:
        copies.discard_drafts(place, reason)
        earlier = copies.listed(place, reason)
        copies.write_copy(file.db, made := copies.new_path(place, place.name, reason))
        # A migration that keeps failing is tried at every reconnection, and must not fill the disk.
        with explained(made):
            if earlier and filecmp.cmp(earlier[-1], made, shallow=False):
                made.unlink()
    except StorageError as error:
        raise StorageError(
            f"{file.path.name} is from an older Tablewarden, and is left as it is until it can "
            f"be backed up. {error}"
        ) from error
