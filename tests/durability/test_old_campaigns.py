"""Campaigns that release 0.1.0 stored open whole, and agree with what that release said of them."""

import json
import lzma
import re
import shutil

import pytest
from pydantic_core import to_jsonable_python

from tablewarden.rules import GM, Shifted, Viewer
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import balances
from tablewarden.service.tables.table import Table
from tests.durability.specimen import LEDGERS, MORGAN

CAMPAIGNS = LEDGERS / "release-0.1.0"
VIEWERS = {"gm": GM, "ana": Viewer("ana"), "players": Viewer()}


@pytest.fixture(params=sorted(path.name.split(".")[0] for path in CAMPAIGNS.glob("*.json.xz")))
def name(request):
    return request.param


@pytest.fixture
def reported(name):
    return json.loads(lzma.decompress((CAMPAIGNS / f"{name}.json.xz").read_bytes()))


@pytest.fixture
def path(name, reported, tmp_path):
    (folder := Folder(tmp_path)).prepare()
    path = folder.ledger(reported["id"])
    path.write_bytes(lzma.decompress((CAMPAIGNS / f"{name}.sqlite.xz").read_bytes()))
    return path


def amounts(balances):
    return {(who, currency): amount for who, currency, amount in balances if amount}


def without_additions(found, known):
    """Leaves out the fields that later releases have added."""
    if isinstance(known, dict) and isinstance(found, dict):
        return {key: without_additions(found[key], known[key]) for key in known if key in found}
    if isinstance(known, list) and isinstance(found, list) and len(known) == len(found):
        return list(map(without_additions, found, known))
    return found


def as_d20(amendment):
    """In the old release's terms."""
    (group,) = amendment.groups
    mode = {None: "normal", "highest": "advantage", "lowest": "disadvantage"}[group.keep]
    return dict(amendment) | {"faces": list(group.faces), "mode": mode, "d20": group.kept[0][0]}


def test_its_balances_history_and_outbox_are_the_same(path, reported, cli):
    with Ledger(path, write=True) as ledger:
        state, entries, outbox = ledger.load().state, list(ledger.entries()), ledger.outbox()

    assert amounts(balances(state)) == amounts(reported["balances"])
    for name, viewer in VIEWERS.items():
        assert [entry.lines(viewer) for entry in entries] == reported["lines"][name]
    pending = to_jsonable_python(outbox)
    for item, stored in zip(pending, outbox, strict=True):
        item["errands"] = [each | {"event": "errand"} for each in item["actions"]]
        if item["post"]:
            item["post"]["sight"] = item["post"]["audience"]
        for revision, stored_revision in zip(item["revisions"], stored.revisions, strict=True):
            revision["amendments"] = [as_d20(each) for each in stored_revision.amendments]
    assert without_additions(pending, reported["outbox"]) == reported["outbox"]
    assert cli("verify").exit_code == 0


def with_fate_rerolls(export):
    """That release left the GM's reroll for a Fate Point out of the rerolls."""
    for entry in (entry for chapter in export["chapters"] for entry in chapter["entries"]):
        if (roll := entry["roll"]) and entry["lines"][0].startswith("The GM spent a Fate Point"):
            roll["reroll"] = True
            failed = roll["succeeded_before"] is False
            tally = {"made": 1, "higher": roll["after"] > roll["before"], "failures": failed}
            turned = failed and roll["succeeded_after"]
            export["totals"]["rerolls"].append({"who": roll["who"], **tally, "turned": turned})
    return export


@pytest.mark.parametrize("audience", ["gm", "players"])
def test_its_export_is_the_same(path, reported, cli, audience):
    output, known = path.with_name("export.json"), reported["exports"][audience]

    cli("export", "--format", "json", "--zone", "UTC", "--audience", audience, "--output", output)

    # The note that counts a character's powers now goes on to name them.
    text = re.sub(r'(powers? learned): [^"]*', r"\1", output.read_text("utf-8"))
    found, known = json.loads(text), with_fate_rerolls(known)
    for standing in (each for chapter in found["chapters"] for each in chapter["standings"]):
        # That release had no note for a special attempt that waits.
        standing["notes"] = [n for n in standing["notes"] if not n.startswith("Special attempt")]
    for export in (found, known):
        export["totals"]["rerolls"].sort(key=lambda row: row["who"]["id"])
    assert without_additions(found, known) == known


async def test_what_waited_and_its_undos_come_out_the_same(path, reported):
    Ledger(path, write=True).close()
    for known in reported["next"]:
        table = Table(shutil.copy(path, path.with_name("copy.sqlite")), dice=lambda sides: sides)
        entry = await table.submit(known["command"], MORGAN)
        await table.close()

        shifts = [[e.who, e.amounts] for e in entry.events if isinstance(e, Shifted)]
        assert (entry.result, shifts) == (known["result"], known["shifts"]), known["command"]
        assert amounts(balances(table.state)) == amounts(known["balances"]), known["command"]
