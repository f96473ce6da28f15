"""Wrong clocks, deleted ledgers, read-only folders, network paths and older SQLites."""

import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path, PureWindowsPath

import pytest

from tablewarden.service.storage import backups, copies, sqlite
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Commit, Ledger
from tests.service.conftest import gm, new_table, open_tab  # noqa: F401
from tests.service.world import Gone


def test_a_wrong_clock_does_not_change_which_backups_are_kept(played, service, monkeypatch):
    monkeypatch.setattr(backups, "KEPT", 3)
    (place := service.folder.backups(played.stem)).mkdir(parents=True)
    made = [shutil.copy(played, place / f"{played.stem}-2099-01-01-000000-000000-auto.sqlite")]

    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(year, 1, 1, tzinfo=zone)

    monkeypatch.setattr(copies, "datetime", Clock)
    for year in (2032, 2032, 2032, 2027, 2027, 1970, 2027, 2027, 2027, 2027, 2027):  # noqa: B007
        made.append(backups.back_up_and_rotate(service.folder, played.stem))
        assert backups.listed(service.folder, played.stem) == made[-3:]


def test_restore_lists_the_backups_of_a_deleted_ledger(played, service, cli):
    backup = cli("backup").output.strip()
    copies.discard(played)

    assert backup in cli("restore").output
    assert all("tablewarden restore" in cli(command).output for command in ("verify", "export"))
    service.folder.create_table("Another")
    assert played.stem in cli("restore").output
    assert backup in cli("restore", "--table", played.stem).output
    assert cli("restore", backup).exit_code == cli("verify", "--table", played.stem).exit_code == 0


async def test_no_answer_is_given_from_a_ledger_that_was_deleted_during_play(service, new_link):
    link = await new_link("surges")
    service.folder.ledger(link.table).unlink()

    with pytest.raises(Gone, match="deleted or replaced"):
        await link.command("session.start")


async def test_the_file_holds_without_its_log_all_that_the_world_has_stored(gm, service, tmp_path):  # noqa: F811
    table = service.registry.tables[gm.table].table
    next(unfinished := table.ledger.newest_first())  # As an undo leaves it.
    await gm.command("scene.end")
    checkpoint = {"table": table.id, "epoch": table.meta.epoch, "entry": table.last}
    await gm.send("saved", checkpoint=checkpoint)
    await gm.command("scene.end")

    # Closing a file in this process would drop the locks that SQLite holds on it.
    subprocess.run(["cp", table.ledger.path, tmp_path / "alone"], check=True)

    with Ledger(tmp_path / "alone") as ledger:
        assert ledger.last() == checkpoint["entry"]
    assert next(unfinished).number == checkpoint["entry"] - 2


def test_a_query_that_is_left_open_fails_no_commit(played):
    with Ledger(played, write=True) as ledger:
        next(unfinished := ledger.entries())
        ledger.commit(Commit(meta={"checkpoint": 7}))

        assert (ledger.meta().checkpoint, next(unfinished).number) == (7, 2)


# Root may write anywhere, so it becomes nobody once it has read all the code that it needs.
READERS = """
import os, sys
from tablewarden.rules import State, rulebook_of
from tablewarden.service.cli import backups, main, review, tables
from tablewarden.service.review import render
rulebook_of(State())
if os.getuid() == 0:
    os.setgid(65534), os.setuid(65534)
data, elsewhere = sys.argv[1:]
backup = ["backup", "--to", elsewhere]
for command in (["verify"], ["tables"], ["export", "--format", "json"], backup):
    try:
        main([*command, "--data", data])
    except SystemExit as exit:
        assert not exit.code, command
"""


def test_a_read_only_folder_can_be_verified_exported_and_backed_up():
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as elsewhere:
        table = Folder(Path(data)).create_table("The Vale")
        for path in (*Path(data).rglob("*"), Path(data)):
            path.chmod(0o555)
        Path(elsewhere).chmod(0o777)

        command = [sys.executable, "-c", READERS, data, elsewhere]
        ran = subprocess.run(command, capture_output=True, encoding="utf-8", cwd="/")

        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert ran.stdout.count("The Vale") == 3
        assert backups.table_of(*Path(elsewhere).iterdir()) == table


def test_sqlite_opens_a_windows_network_path(played):
    """Linux reads two leading slashes as one, so the server and the share are folders here."""
    share = PureWindowsPath(f"/{played}")

    with closing(sqlite3.connect(f"{sqlite.file_uri(share)}?mode=ro", uri=True)) as db:
        assert db.execute("PRAGMA application_id").fetchone() == (sqlite.APPLICATION_ID,)
    assert share.drive.startswith("\\\\")
    assert sqlite.file_uri(PureWindowsPath(r"C:\Zoë #1\a")) == "file:///C:/Zo%C3%AB%20%231/a"


def test_too_old_a_sqlite_is_named_as_the_cause(played, cli, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))

    for command in ("verify", "backup", "pair"):
        result = cli(command)
        assert (result.exit_code, "needs 3.24 or later" in result.output) == (1, True), command


def test_no_query_needs_a_sqlite_newer_than_the_oldest_allowed():
    newer = r"RETURNING|VACUUM INTO|sqlite_schema|\bSTRICT\b|DROP COLUMN|RENAME COLUMN|->>|\bIIF\("
    sources = list(Path(sqlite.__file__).parent.glob("*.py"))

    assert [path.name for path in sources if re.search(newer, path.read_text("utf-8"))] == []
