"""A long chapter's entries, summed up in blocks, so that the review can count without reading.

A digest follows from the entries. Where one is missing, the review reads those.
"""

import json
import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import structlog
from pydantic import TypeAdapter

from tablewarden.rules import Record, Refusal, RulesetFile, TableSettings, Value, record_type
from tablewarden.service.storage.entry_summary import (
    EntrySummary,
    Hindsight,
    amounts_of,
    roll_step,
    summary_of,
)
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.packing import json_text, packed, unpacked
from tablewarden.service.storage.partial_replay import PartialReplay
from tablewarden.service.storage.rows import Balance, Chapter
from tablewarden.service.storage.sqlite import put

BLOCK = 500
"""Entries. A block ends at a multiple of this, and has a digest if it lies within one chapter."""


class Digest(Value):
    first: int
    last: int
    end: float
    summaries: list[str]
    """Each distinct `EntrySummary`, as JSON."""
    order: list[int]
    """For each entry: the place of its summary."""
    rerolled: dict[int, str]
    """By entry: the roll's id."""
    balances: list[Balance]
    """Those that moved, as they ended."""
    changes_rules: bool
    hindsight: Hindsight


class StoredDigest(NamedTuple):
    """Its columns, which are parsed only when they are needed."""

    last: int
    body: bytes
    closing: bytes

    def digest(self) -> Digest:
        return Digest.model_validate_json(unpacked(self.body))

    def records(self) -> list[Record]:
        """The warm ones, after its last entry."""
        return [record_type(kind).of(fields) for kind, fields in json.loads(unpacked(self.closing))]

    def agrees_with(self, ledger: Ledger) -> bool:
        """In what the entries state. What the rules make of them may differ between releases."""
        try:
            digest, _ = self.digest(), self.records()
            moves = [parse_summary(text).moves for text in digest.summaries]
            stated = [moves[place] for place in digest.order]
        except (LookupError, TypeError, ValueError, Refusal):
            return False
        amounts, balances, hindsight = [], {}, Hindsight()
        for entry in ledger.entries(digest.first, self.last):
            amounts.append(amounts_of(entry))
            balances.update({(move.who, move.currency): move.balance for move in entry.moves})
            hindsight.note(entry)
        closing = {(who, currency): amount for who, currency, amount in digest.balances}
        found = (self.last, amounts, balances, hindsight)
        return (digest.last, stated, closing, digest.hindsight) == found


def digests(ledger: Ledger, first: int, last: int) -> Iterator[StoredDigest]:
    """Those that lie wholly within these entries."""
    query = "SELECT * FROM digests WHERE last BETWEEN ? AND ? ORDER BY last"
    return ledger.file.read(StoredDigest, query, first + BLOCK - 1, last)


@cache
def _summaries() -> TypeAdapter[EntrySummary]:
    return TypeAdapter(EntrySummary)


def parse_summary(text: str) -> EntrySummary:
    return _summaries().validate_json(text)


def hindsight_of(ledger: Ledger, first: int, last: int) -> Hindsight:
    hindsight = Hindsight()

    def read(first: int, last: int) -> None:
        for entry in ledger.commands(*Hindsight.COMMANDS, first=first, last=last):
            hindsight.note(entry)

    for stored in digests(ledger, first, last):
        digest = stored.digest()
        read(first, digest.first - 1)
        hindsight.extend(digest.hindsight)
        first = digest.last + 1
    read(first, last)
    return hindsight


def write_digests(ledger: Ledger, chapter: Chapter, last: int) -> None:
    """Adds those that a chapter lacks, up to an entry. Play goes on if that fails."""
    try:
        _write_missing(ledger, chapter.number, chapter.first, last)
    except Exception:
        structlog.get_logger().exception("digest failed", table=ledger.path.stem, entry=last)


def _write_missing(ledger: Ledger, chapter: int, first: int, last: int) -> None:
    query = "SELECT * FROM digests WHERE last BETWEEN ? AND ? ORDER BY last DESC LIMIT 1"
    latest = next(iter(list(ledger.file.read(StoredDigest, query, first, last))), None)
    first = latest.last + 1 if latest else first
    ends = range(math.ceil((first - 1) / BLOCK) * BLOCK, last + 1, BLOCK)
    if len(ends) < 2:
        return
    replay = PartialReplay(ledger, latest.records() if latest else ledger.opening(chapter))
    for entry in ledger.entries(first, ends[0]):
        replay.advance(entry)
    for before, end in pairwise(ends):
        digest = _digest(ledger, replay, before + 1, end)
        replay.forget_cold()
        closing = [(record.record, record) for record in replay.state]
        with ledger.file.using():
            put(ledger.file.db, "digests", end, packed(digest), packed(closing))


def write_every_digest(ledger: Ledger) -> None:
    last = ledger.last()
    for chapter in reversed(ledger.chapters()):
        write_digests(ledger, chapter, last)
        last = chapter.first - 1


def _digest(ledger: Ledger, replay: PartialReplay, first: int, last: int) -> Digest:
    places: dict[EntrySummary, int] = {}
    order, rerolled, balances, hindsight = [], {}, {}, Hindsight()
    changed: set[str] = set()
    for entry in ledger.entries(first, last):
        roll = roll_step(entry, replay.advance(entry), replay)
        order.append(places.setdefault(summary_of(entry, roll, replay), len(places)))
        changed.update(change.record for change in entry.changes)
        balances.update({(move.who, move.currency): move.balance for move in entry.moves})
        if roll and roll.is_reroll:
            rerolled[entry.number] = roll.new.id
        hindsight.note(entry)
    return Digest(
        first=first,
        last=last,
        end=entry.at,
        summaries=[json_text(summary) for summary in places],
        order=order,
        rerolled=rerolled,
        balances=[Balance(*key, amount) for key, amount in balances.items()],
        changes_rules=not changed.isdisjoint((RulesetFile.record, TableSettings.record)),
        hindsight=hindsight,
    )
