"""An older ledger is read as it is, and is backed up and migrated before anything is added."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tablewarden.service.storage import backups, migrations
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.sqlite import StorageError
from tests.durability.specimen import LEDGERS

TABLE = "specimen"

KILLED_MIDWAY = """
import os, pathlib, signal, sys
from tablewarden.service.storage import copies, ledger, migrations
def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)
def step(db):
    db.execute("PRAGMA cache_size=1")
    db.execute("DELETE FROM entries")
    die()
migrations.STEPS[2] = step
if sys.argv[2] == "backup":
    copies.os.fsync = die
ledger.Ledger(pathlib.Path(sys.argv[1]), write=True)
"""


@pytest.fixture
def folder(tmp_path):
    (folder := Folder(tmp_path)).prepare()
    return folder


@pytest.fixture
def old(folder):
    return shutil.copy(LEDGERS / "format-1.sqlite", folder.ledger(TABLE))


def stored(path):
    """The format and the rows."""
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def test_opening_for_play_migrates_once_after_a_backup_that_stays(folder, old, monkeypatch):
    monkeypatch.setattr(backups, "KEPT", 1)
    _, rows = stored(old)

    for _ in range(2):
        Ledger(old, write=True).close()
        backups.back_up_and_rotate(folder, TABLE)

    before, latest = backups.listed(folder, TABLE)
    assert before.name.endswith("-format1.sqlite")
    assert stored(before) == (1, rows)
    assert stored(old) == stored(latest) == (2, rows)


def test_nothing_is_migrated_without_a_backup(folder, old):
    (folder.root / "backups").write_text("In the way")
    before = stored(old)

    with pytest.raises(StorageError, match="until it can be backed up"):
        Ledger(old, write=True)

    assert stored(old) == before


def test_a_step_that_fails_changes_nothing_and_piles_up_no_backups(folder, old, monkeypatch):
    def step(db):
        db.execute("DELETE FROM entries")
        raise OSError("No space left on device")

    monkeypatch.setitem(migrations.STEPS, 2, step)
    before = stored(old)

    for _ in range(2):
        with pytest.raises(StorageError, match="No space left"):
            Ledger(old, write=True)

    assert stored(old) == before
    assert len(backups.listed(folder, TABLE)) == 1


@pytest.mark.parametrize("during", ["backup", "step"])
def test_a_migration_that_is_killed_is_done_again(folder, old, during):
    _, rows = stored(old)

    killed = subprocess.run([sys.executable, "-c", KILLED_MIDWAY, old, during])
    with Ledger(old) as ledger:
        assert (killed.returncode, ledger.file.format) == (-signal.SIGKILL, 1)
    Ledger(old, write=True).close()

    kept = list(folder.backups(TABLE).iterdir())
    assert stored(old) == (2, rows)
    assert kept and all(stored(path) == (1, rows) for path in kept)


def test_readers_leave_an_older_ledger_as_it_is(folder, old, cli):
    before = old.read_bytes()

    for command in (["verify"], ["tables"], ["export"], ["export", "--format", "json"], ["backup"]):
        assert cli(*command).exit_code == 0, command

    (backup,) = backups.listed(folder, TABLE)
    assert old.read_bytes() == before
    assert stored(backup) == stored(old)


def test_an_older_backup_is_restored_and_left_as_it_is(folder, old, cli):
    backup = backups.back_up(folder, TABLE)
    before = backup.read_bytes()

    assert cli("restore", backup).exit_code == 0

    assert cli("verify").exit_code == 0
    assert stored(old)[0] == 2
    assert backup.read_bytes() == before
