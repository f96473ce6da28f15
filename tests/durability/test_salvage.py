"""Damage in a large ledger is found as its table opens, and mending it loses nothing sound."""

import random
import sqlite3
from contextlib import closing

import pytest

from tablewarden.service.storage import backups, sqlite
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.verify import faults
from tablewarden.service.tables.table import Table
from tests.durability.evening import Evening
from tests.durability.test_damage import DAMAGES, spoil_an_old_entry
from tests.service.world import Gone


@pytest.fixture
async def evening(service, new_link):
    """A game session that is backed up, then a second one that is not. The table is closed."""
    evening = Evening(await new_link("surges"), 1)
    await evening.play(3)
    await evening.command("session.end")
    await evening.command("session.start")
    await evening.link.close()
    await service.registry.close()
    await evening.resume()
    await evening.play(16)
    await evening.link.close()
    await service.registry.close()
    evening.path = service.folder.ledger(evening.link.table)
    (evening.backup,) = backups.listed(service.folder, evening.link.table)
    return evening


def history(path):
    with Ledger(path) as ledger:
        assert list(faults(ledger)) == []
        return list(ledger.entries()), ledger.chapters(), ledger.meta(), ledger.outbox()


def spoil(path, table, where):
    with closing(sqlite3.connect(path)) as db, db:
        assert db.execute(f"UPDATE {table} SET crc = crc + 1 WHERE {where}").rowcount


async def test_old_damage_is_found_before_play_and_mended_without_loss(evening, cli, monkeypatch):
    monkeypatch.setattr(sqlite, "CHECKED_AT_OPENING", 0)
    (entries, chapters, *_), review = history(evening.path), cli("export").output
    spoil_an_old_entry(evening.path)

    with pytest.raises(Gone, match=r"is damaged.*tablewarden restore"):
        await evening.resume()
        await evening.link.until(lambda _: False)
    with pytest.raises(Gone, match="is damaged"):
        await evening.resume()
    restored = cli("restore", evening.backup)

    assert "No entry is lost" in restored.output
    mended = history(evening.path)
    assert (mended[0][: len(entries)], mended[1]) == (entries, chapters)
    assert cli("export").output == review
    await evening.resume()  # The world has no conflict to settle.
    await evening.play(evening.turns + 2)
    evening.check(evening.path)


async def test_damage_beside_the_entries_costs_none_of_them(evening, cli):
    sound = history(evening.path)
    for table in ("chapters", "openings", "snapshot"):
        spoil(evening.path, table, "crc")
    spoil(evening.path, "meta", "key = 'name'")

    assert "No entry is lost" in cli("restore", evening.backup).output
    assert history(evening.path) == sound


async def test_entries_are_kept_up_to_a_damaged_one_that_no_backup_has(evening, cli):
    entries, _, meta, _ = history(evening.path)
    spoil(evening.path, "entries", f"number = {len(entries) - 4}")

    restored = cli("restore", evening.backup)

    kept, _, new_meta, _ = history(evening.path)
    assert "the GM chooses" in restored.output
    assert kept == entries[:-5]
    assert new_meta.epoch != meta.epoch
    assert new_meta.acknowledged <= len(kept)


async def test_entries_of_another_history_are_not_added(evening, service, cli):
    later = backups.back_up(service.folder, evening.link.table)
    cli("restore", evening.backup)
    table, last = Table(evening.path), len(history(later)[0])
    while table.last <= last:
        await table.submit({"do": "scene.end"})
    await table.close()
    spoil_an_old_entry(evening.path)

    assert "carried over from it: 0" in cli("restore", later).output
    assert history(evening.path)[0] == history(later)[0]


async def test_any_damage_is_mended_to_a_sound_part_of_the_history(evening, service, full):
    data, (entries, *_), whole = evening.path.read_bytes(), history(evening.path), 0
    for seed in range(600 if full else 12):
        DAMAGES[seed % len(DAMAGES)](damaged := bytearray(data), random.Random(seed))
        evening.path.write_bytes(damaged)

        _, salvaged = backups.restore(service.folder, evening.link.table, evening.backup)

        kept, *_ = history(evening.path)
        assert kept == entries[: len(kept)], seed
        if salvaged and salvaged.complete:
            assert kept == entries, seed
            whole += 1
    assert whole
