"""Opening a ledger of format 1, which release 0.1.0 wrote, as one of today's format.

Its rows are converted into a temporary database. A reader reads that, and a writer copies it over
the file. Only this module, `formats`, `format1` and `format1_records` know the old format.
"""

import filecmp
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

from tablewarden.service.storage import copies, format1
from tablewarden.service.storage.formats import FORMAT, SCHEMA, SCHEMAS
from tablewarden.service.storage.packing import json_text, packed
from tablewarden.service.storage.sqlite import (
    ChecksummedFile,
    StorageError,
    explained,
    lay_out,
    put,
    sound_rows,
)


def open_ledger(path: Path, *, write: bool) -> ChecksummedFile:
    """A writer's file is backed up, then changed whole or not at all. Raises `StorageError`."""
    file = ChecksummedFile(path, SCHEMAS, write=write)
    if file.format == FORMAT:
        return file
    with ExitStack() as undo:
        undo.callback(file.close)
        if file.unchecked:
            file.check()
        if write:
            _back_up(file)
        with file.using():
            converted = undo.enter_context(closing(_temporary_database()))
            _convert(file, converted)
        if write:
            file.replace_contents(converted)
            converted.close()
        else:
            file.read_instead(converted)
        undo.pop_all()
    return file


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


def _temporary_database() -> sqlite3.Connection:
    """SQLite keeps it on disk once it is large, in a file that goes with the process."""
    db = sqlite3.connect("", check_same_thread=False, isolation_level=None)
    lay_out(db, SCHEMA, FORMAT)
    return db


def _convert(old: ChecksummedFile, new: sqlite3.Connection) -> None:
    with new:
        new.execute("BEGIN")
        for key, value in format1.META_DEFAULTS.items():
            put(new, "meta", key, json_text(value))
        for row in old.read(format1.meta_row, "SELECT * FROM memo"):
            put(new, "meta", *row)
        for row in old.read(lambda *row: row, "SELECT * FROM shortfalls"):
            put(new, "unapplied", *row)
        _convert_history(old, new)


def _convert_history(old: ChecksummedFile, new: sqlite3.Connection) -> None:
    """Each opening, and the snapshot, is written as the replay passes the entry it stands at."""
    chapters_after = defaultdict(list)
    for chapter in old.read(format1.chapter, "SELECT * FROM chapters"):
        put(new, "chapters", chapter["number"], json_text(chapter))
        chapters_after[chapter["first"] - 1].append(chapter["number"])
    query = "SELECT * FROM snapshot WHERE record = '' AND id = 'entry'"
    snapshot_entry = max(old.read(lambda *row: int(row[-1]), query), default=None)
    if snapshot_entry is not None:
        put(new, "snapshot", "", "entry", 0, str(snapshot_entry))
    converter = format1.Converter()

    def write_states(entry: object) -> None:
        for number in chapters_after.get(entry, ()):
            keys = old.read(format1.opening_key, "SELECT * FROM openings WHERE chapter = ?", number)
            for (kind, _), record in (converter.added_records() | converter.records(keys)).items():
                put(new, "openings", number, kind, packed(record))
        if entry == snapshot_entry:
            _convert_snapshot(old, new, converter)

    write_states(0)
    for row in old.read(converter.entry_row, "SELECT * FROM entries ORDER BY number"):
        put(new, "entries", *row)
        write_states(row[0])


def _convert_snapshot(
    old: ChecksummedFile, new: sqlite3.Connection, converter: format1.Converter
) -> None:
    for kind, id, warm, _ in old.read(
        lambda *row: row, "SELECT * FROM snapshot WHERE record != ''"
    ):
        for key, record in converter.records([(kind, id)]).items():
            put(new, "snapshot", *key, warm, packed(record))
    for key, record in converter.added_records().items():
        put(new, "snapshot", *key, 1, packed(record))


# Salvage


def is_format_1(db: sqlite3.Connection) -> bool:
    """Goes by an entry's columns, since the number in a damaged file's header proves nothing."""
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        return len(db.execute("SELECT * FROM entries").description) == format1.ENTRY_COLUMNS
    return False


def convert_remains(damaged: sqlite3.Connection, backup: sqlite3.Connection) -> sqlite3.Connection:
    """What is sound of a damaged format 1 ledger's entries, meta and unapplied amounts."""
    new = _temporary_database()
    with new:
        new.execute("BEGIN")
        for key in format1.META_KEYS:
            for old in sound_rows(damaged, "memo", "WHERE key = ?", key):
                put(new, "meta", *format1.meta_row(*old))
        for old in sound_rows(damaged, "shortfalls"):
            put(new, "unapplied", *old)
        with suppress(KeyError, ValueError):
            for row in _sound_entries(damaged, backup):
                put(new, "entries", *row)
    return new


def _sound_entries(
    damaged: sqlite3.Connection, backup: sqlite3.Connection
) -> Iterator[format1.Columns]:
    """Converting an entry takes all those before it, so the backup stands in for damaged ones."""
    converter, backup_helps = format1.Converter(), is_format_1(backup)
    for number in count(1):
        query = ("entries", "WHERE number = ?", number)
        if row := next(sound_rows(damaged, *query), None):
            yield converter.entry_row(*row)
        elif backup_helps and (row := next(sound_rows(backup, *query), None)):
            converter.entry_row(*row)
        else:
            return
