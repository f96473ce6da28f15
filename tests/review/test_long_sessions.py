"""A long game session is counted by its digests, and exported without being held in memory."""

import json
import shutil
import tracemalloc

import pytest

from tablewarden.rules.audience import GM, PLAYERS
from tablewarden.service.protocol.questions import AskReview
from tablewarden.service.review import render
from tablewarden.service.review.reader import Reader
from tablewarden.service.review.request import ReportRequest
from tablewarden.service.review.runner import framed_request
from tablewarden.service.storage import backups, digests, ledger
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.packing import packed
from tablewarden.service.storage.sqlite import put
from tablewarden.service.storage.verify import faults
from tablewarden.service.tables.table import Table
from tests.durability.specimen import LEDGERS
from tests.review.tables import ALICE, BOB, figures, small_blocks


@pytest.fixture(autouse=True)
def blocks():
    with small_blocks(10):
        yield


async def rerolls(campaign, count):
    for _ in range(count):
        id = f"m{campaign.table.last}.0"
        await campaign.roll("ana", id, 3)
        await campaign.do("surges.reroll", ALICE, who="ana", roll=id)
        await campaign.do("surges.award", who="ana")
    await campaign.table.save()  # Waits for the digest.


def framed(campaign, viewer, **question):
    request = framed_request(campaign.path, viewer, AskReview(**question))
    return json.loads(b"".join(render.render(request)))["html"]


async def test_foundry_gets_the_whole_count_from_no_more_entries(campaign, monkeypatch):
    def entries_read():
        read, parse = [], ledger.read_entry
        with monkeypatch.context() as patch:
            patch.setattr(ledger, "read_entry", lambda *row: read.append(row) or parse(*row))
            return framed(campaign, BOB), len(read)

    await campaign.begin("surges")
    await rerolls(campaign, 21)
    _, short = entries_read()
    await rerolls(campaign, 320)  # 960 entries, so that the snapshot is as old as it was.
    page, long = entries_read()

    assert long <= short
    assert "<b>341</b>" in page and "Only the end" in page
    assert "341 entries found" in framed(campaign, BOB, show="spend", page=1)


async def test_a_later_undo_reaches_into_a_digest(campaign):
    await campaign.begin("surges")
    await rerolls(campaign, 5)
    spend = await campaign.do("surges.extra_action", BOB, who="bo")
    await rerolls(campaign, 15)
    await campaign.do("undo", entry=spend.number)
    await rerolls(campaign, 10)

    review = campaign.reviews(PLAYERS, latest_only=True)[-1]

    assert not review.is_whole
    assert [(row.who.name, row.made) for row in review.spends] == [("Ana", 30)]
    assert [(a.spent, a.adjusted, a.closing) for a in review.accounts] == [(30, 0, 1), (0, 0, 1)]


async def test_what_is_hidden_later_is_hidden_in_a_digest_too(campaign):
    await campaign.begin("surges")
    await rerolls(campaign, 5)
    await campaign.roll("ana", "r", 3, message="card")
    await campaign.do("surges.reroll", ALICE, who="ana", roll="r")
    await campaign.do("surges.award", who="ana")
    await rerolls(campaign, 10)
    await campaign.do("card.update", None, message="card", blind=True)
    await campaign.do("table.setup", rulesets=["surges"], sharing={"surges": False})
    await rerolls(campaign, 10)

    review = campaign.reviews(PLAYERS, latest_only=True)[-1]

    assert not (review.is_whole or review.accounts)
    assert [row.made for row in (*review.spends, *review.rerolls)] == [26, 25]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda digest: {"first": digest.first},
        lambda digest: digest.model_copy(update={"order": digest.order[::-1]}),
        lambda digest: digest.model_copy(update={"balances": []}),
        lambda digest: digest.model_copy(update={"hindsight": digests.Hindsight({3: 15})}),
    ],
)
async def test_verify_finds_a_digest_that_differs_from_its_entries(campaign, spoil):
    await campaign.begin("surges")
    await rerolls(campaign, 10)
    written = campaign.table.ledger
    (stored,) = digests.digests(written, 11, 20)
    assert not list(faults(written))

    put(written.file.db, "digests", 20, packed(spoil(stored.digest())), stored.closing)
    put(written.file.db, "digests", 40, stored.body, stored.closing)

    assert list(faults(written)) == [
        "The digest up to entry 20 differs from the entries.",
        "A digest ends at entry 40, which is missing.",
    ]


async def test_a_restore_gives_digests_to_a_backup_that_has_none(tmp_path):
    backup = shutil.copy(LEDGERS / "format-1.sqlite", tmp_path / "backup.sqlite")
    folder, table = Folder(tmp_path / "data"), backups.table_of(backup)

    with small_blocks(3):
        backups.restore(folder, table, backup)
        with ledger.Ledger(folder.ledger(table)) as restored:
            assert list(digests.digests(restored, 1, restored.last()))
            assert not list(faults(restored))


async def test_a_ledger_without_digests_reads_the_same_and_gets_them_back(campaign):
    await campaign.begin("surges")
    await rerolls(campaign, 20)
    database = campaign.table.ledger.file.db
    lost = database.execute("DELETE FROM digests").rowcount

    assert lost and "<b>20</b>" in framed(campaign, BOB)
    await rerolls(campaign, 3)
    assert database.execute("SELECT count(*) FROM digests").fetchone() == (lost + 1,)
    assert "<b>23</b>" in framed(campaign, BOB)


@pytest.mark.parametrize(
    "product",
    ["csv", *(pytest.param(each, marks=pytest.mark.full_only) for each in ("html", "json", "md"))],
)
async def test_an_export_holds_no_more_of_a_longer_game_session(campaign, product, monkeypatch):
    monkeypatch.setattr("tablewarden.service.review.views.PAGE_LENGTH", 10)
    monkeypatch.setattr("tablewarden.service.review.count.MOST_STEPS", 10)

    def peak():
        request = ReportRequest(ledger=campaign.path, viewer=GM, product=product, whole=True)
        tracemalloc.start()
        try:
            told = sum(chunk.count(b"to reroll") for chunk in render.render(request))
            return told, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    await campaign.begin("surges")
    await rerolls(campaign, 106)
    campaign.text(product, GM)  # Loads the templates.
    _, short = peak()
    await rerolls(campaign, 192)
    told, long = peak()

    assert told == 298 and long < 1.3 * short


async def test_a_migrated_ledger_has_its_digests(tmp_path):
    path = shutil.copy(LEDGERS / "format-1.sqlite", tmp_path / "specimen.sqlite")

    with small_blocks(3):
        await Table(path).close()
        with ledger.Ledger(path) as migrated:
            reader = Reader(migrated, GM)
            spans = list(reader.spans())
            whole, by_digests = (list(reader.reviews(spans, each)) for each in (False, True))

    assert not all(review.is_whole for review in by_digests)
    assert [*map(figures, by_digests)] == [*map(figures, whole)]
