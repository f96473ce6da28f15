"""A ledger that any release wrote opens in every later one, and a newer one is left alone."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from tablewarden.rules import State, rulebook_of
from tablewarden.rules.events import Changed, Entry, Event
from tablewarden.rules.record import KINDS
from tablewarden.service.storage.formats import FORMAT, SCHEMA
from tablewarden.service.storage.ledger import Commit, Ledger
from tablewarden.service.storage.verify import faults
from tablewarden.service.tables.table import SNAPSHOT_EVERY, Table
from tests.durability.specimen import LEDGERS, MORGAN, described
from tests.service.world import Gone

SPECIMENS = sorted(LEDGERS.glob("*.sqlite"))
LATEST = LEDGERS / f"format-{FORMAT}.sqlite"
EVENTS = {
    get_args(kind.model_fields["event"].annotation)[0] for kind in get_args(get_args(Event)[0])
}


def expected(specimen):
    return json.loads(specimen.with_suffix(".json").read_bytes())


def test_the_checked_in_ledger_of_this_format_reads_the_same():
    with Ledger(LATEST) as ledger:
        assert described(ledger) == expected(LATEST)


def test_the_checked_in_ledger_of_format_1_tells_the_same():
    known = expected(specimen := LEDGERS / "format-1.sqlite")
    known["memo"]["acknowledged"] = known["memo"].pop("settled")

    with Ledger(specimen) as ledger:
        found = described(ledger)

    assert known["memo"].items() <= found["meta"].items()
    assert (found["lines"], found["chapters"]) == (known["lines"], known["chapters"])
    assert found["unapplied"] == known["shortfalls"]
    assert [item["entry"] for item in found["outbox"]] == [item["entry"] for item in known["owed"]]


def test_the_same_play_leaves_the_same_records_in_either_format():
    """Both specimens were made with the same commands and dice."""
    with Ledger(LEDGERS / "format-1.sqlite") as migrated:
        found = described(migrated)["records"]

    known = {key: each for key, each in expected(LATEST)["records"].items() if "grit" not in key}
    del known["milestones.options "]  # Format 1 had none,
    known["roll m2.0"]["taken"] = []  # and did not note who had bought a player's reroll.
    known["roll m1.0"]["taken"][0]["icon"] = ""  # Nor had it icons.
    known["character Actor.bo"]["waiting"][0]["purchase"]["icon"] = ""
    known["request r2"]["summary"] = "Hero Point award (for: Other)"
    known = {key: each for key, each in known.items() if not key.startswith("combat_prompt")}
    for name in ("hero", "luck", "surges"):  # The shipped file may have been reworded since.
        known[f"ruleset {name}"]["text"] = rulebook_of(State()).rulesets[name].text
    assert found == known


@pytest.mark.parametrize("specimen", SPECIMENS, ids=lambda path: path.stem)
async def test_a_checked_in_ledger_plays_on(specimen, service, cli):
    path = shutil.copy(specimen, service.folder.ledger("specimen"))

    table = Table(path)
    entry = await table.submit({"do": "approve", "request": "r2"}, MORGAN)
    await table.close()

    assert entry.result == "ok"
    assert cli("verify").exit_code == 0
    assert cli("export", "--format", "md", "--output", review := path.with_name("r")).exit_code == 0
    assert "Ana" in review.read_text("utf-8")


def test_the_checked_in_ledger_holds_every_event_and_record():
    assert set(expected(LATEST)["events"]) == EVENTS
    assert set(expected(LATEST)["kinds"]) == KINDS.keys()


def test_the_manual_describes_the_whole_format():
    page = (Path(__file__).parents[2] / "docs/ledger-format.md").read_text("utf-8")

    assert SCHEMA in page
    assert [name for name in (*EVENTS, *KINDS) if f"`{name}`" not in page] == []


def test_whole_rows_take_little_room(played):
    with Ledger(played) as ledger:
        ((stored,),) = ledger.file.db.execute("SELECT total(length(body)) FROM entries")
        assert stored < sum(len(entry.model_dump_json()) for entry in ledger.entries()) / 4


def add_change(path, kind, before, after):
    change = Changed(event="changed", record=kind, id="ana", before=before, after=after)
    with Ledger(path, write=True) as ledger:
        number = ledger.last() + 1
        entry = Entry(number=number, id=f"{number}", command={}, result="ok", events=(change,))
        ledger.commit(Commit(entry))


async def test_a_record_of_an_unknown_kind_is_carried_along(played):
    add_change(played, "familiar", None, {"id": "ana", "name": "Soot", "lives": 9})
    add_change(played, "familiar", {"lives": 9}, {"lives": 8})

    table = Table(played)
    for do in ("session.end", "session.start", *["scene.end"] * SNAPSHOT_EVERY):
        await table.submit({"do": do}, MORGAN)
    await table.close()

    with Ledger(played) as ledger:
        opening = {(r.record, r.id): r for r in ledger.opening(ledger.latest_chapter().number)}
        for record in (ledger.recall(("familiar", "ana")), opening["familiar", "ana"]):
            assert dict(record) == {"id": "ana", "name": "Soot", "lives": 8}
        assert list(faults(ledger)) == []


async def test_a_newer_format_is_refused_untouched(service, new_link, cli):
    link = await new_link("surges")
    await service.registry.close()
    path = service.folder.ledger(link.table)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA user_version={FORMAT + 1}; ALTER TABLE meta RENAME TO notes;")
    before = path.read_bytes()

    with pytest.raises(Gone, match="Update Tablewarden"):
        await link.connect()
    for command in (["verify"], ["backup"], ["restore", path], ["export", "--format", "md"]):
        result = cli(*command)
        assert (result.exit_code, "Update Tablewarden" in result.output) == (1, True), command

    assert path.read_bytes() == before
