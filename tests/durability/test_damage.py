"""A damaged file is named, never misread and never written to."""

import asyncio
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from tablewarden.service.storage import sqlite
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Commit, Ledger
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.storage.verify import faults
from tablewarden.service.tables import followers
from tablewarden.service.tables.table import Table
from tests.durability.evening import Evening
from tests.service.world import Gone

PAGE = 4096


def flip_a_bit(data, chance):
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)


def flip_a_bit_in_the_layout(data, chance):
    data[chance.choice([chance.randrange(140), chance.randrange(PAGE - 1200, PAGE)])] ^= (
        1 << chance.randrange(8)
    )


def zero_a_sector(data, chance):
    start = chance.randrange(0, len(data), 512)
    data[start : start + 512] = bytes(512)


def scribble(data, chance):
    start = chance.randrange(len(data) - 100)
    data[start : start + 100] = chance.randbytes(100)


def misplace_a_page(data, chance):
    source, target = chance.sample(range(0, len(data), PAGE), 2)
    data[target : target + PAGE] = data[source : source + PAGE]


def cut_short(data, chance):
    del data[chance.choice([0, chance.randrange(100), chance.randrange(len(data))]) :]


DAMAGES = [
    flip_a_bit,
    flip_a_bit_in_the_layout,
    zero_a_sector,
    scribble,
    misplace_a_page,
    cut_short,
]


def contents(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        return sorted(line for line in db.iterdump() if line.startswith("INSERT"))


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_is_refused_untouched_unless_it_hit_nothing(played, tmp_path, damage, full):
    sound, rows, refused = played.read_bytes(), contents(played), 0
    rounds = 1_000 if full else 25
    for seed in range(rounds):
        damage(data := bytearray(sound), random.Random(seed))
        (folder := tmp_path / str(seed)).mkdir()
        (path := folder / played.name).write_bytes(data)
        try:
            Table(path).ledger.close()
        except StorageError as error:
            assert str(error).startswith(path.name), seed
            assert path.read_bytes() == data, seed
            refused += 1
        else:
            assert contents(path) == rows, seed
        shutil.rmtree(folder)
    assert refused
    print(f"{damage.__name__}: {refused} of {rounds} refused")


def spoil_an_old_entry(path):
    data = path.read_bytes()
    path.write_bytes(data.replace(b"table.setup", b"table.setUp"))


async def test_a_damaged_table_says_why_and_the_others_play_on(service, new_link):
    damaged, other = Evening(await new_link("surges"), 1), Evening(await new_link("surges"), 2)
    await damaged.play(2)
    await service.registry.close()
    spoil_an_old_entry(path := service.folder.ledger(damaged.link.table))
    data = path.read_bytes()

    with pytest.raises(Gone, match=r"is damaged.*tablewarden restore"):
        await damaged.resume()
    await other.resume()
    await other.play(2)

    other.check(service.folder.ledger(other.link.table))
    assert path.read_bytes() == data


async def test_damage_done_during_play_stops_a_large_ledger_at_the_next_backup(
    service, new_link, monkeypatch
):
    monkeypatch.setattr(sqlite, "CHECKED_AT_OPENING", 0)
    monkeypatch.setattr(followers, "CHECK_AFTER_SECONDS", 0)
    evening = Evening(await new_link("surges"), 1)
    await evening.play(25)
    await service.registry.close()
    await evening.resume()
    await evening.link.settle()  # A checkpoint that was still to be saved would change the file.
    await asyncio.gather(*service.registry._checker._stops)
    spoil_an_old_entry(path := service.folder.ledger(evening.link.table))
    data = path.read_bytes()

    with pytest.raises(Gone, match="is damaged"):
        await evening.command("session.end")
        await evening.link.until(lambda _: False)
    with pytest.raises(Gone, match="is damaged"):
        await evening.resume()

    assert path.read_bytes() == data
    assert not list(service.folder.backups(evening.link.table).glob("*"))


def test_a_crashed_log_is_not_folded_into_a_damaged_file(played, tmp_path):
    (crashed := tmp_path / "crashed").mkdir()
    with Ledger(played, write=True) as ledger:
        ledger.commit(Commit(meta={"name": "In the log"}))
        for file in played.parent.glob(f"{played.name}*"):
            shutil.copy(file, crashed)
    spoil_an_old_entry(path := crashed / played.name)
    files = [path, crashed / f"{path.name}-wal"]
    before = [file.read_bytes() for file in files]

    with pytest.raises(StorageError, match="is damaged"):
        Table(path)

    assert [file.read_bytes() for file in files] == before


def test_a_damaged_file_of_pairings_says_what_to_do(tmp_path):
    Folder(tmp_path).access.write_bytes(junk := b"not a database" * 100)

    with pytest.raises(StorageError, match="pair again"):
        Access(Folder(tmp_path))

    assert Folder(tmp_path).access.read_bytes() == junk


def test_the_snapshot_is_disposable(played):
    with Ledger(played) as ledger:
        assert ledger.snapshot_entry()
        whole = {(r.record, r.id): r for r in (*ledger.snapshot(), *ledger.load().state)}
    with closing(sqlite3.connect(played)) as db, db:
        db.execute("DELETE FROM snapshot")

    table = Table(played)

    with table.ledger as ledger:
        assert list(faults(ledger)) == []
        assert ledger.snapshot_entry() == table.last
        assert {(r.record, r.id): r for r in ledger.snapshot()} == whole
        assert len(list(table.state)) < len(whole), "Old rolls should stay on disk."
