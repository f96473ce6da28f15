"""The exports for spreadsheets and programs: CSV and JSON."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic_core import to_jsonable_python

from tablewarden.rules import listed
from tablewarden.service.review.job import Job
from tablewarden.service.review.model import Moment, RequestRow, Review
from tablewarden.service.review.totals import Totals

JSON_VERSION = 1

COLUMNS = (
    *("Entry", "Time", "Time zone", "Audience", "Game session", "Scene", "Combat", "Round"),
    *("Character", "Acting user", "Kind", "Ruleset", "Rule", "What happened"),
    *("Currency", "Before", "After", "Reason", "Other balances"),
    *("Roll entry", "Request entry", "Undoes entry", "Undone"),
)


def _audience(job: Job) -> str:
    return "gm" if job.request.viewer.gm else "players"


class _Numbering:
    """A chapter's entries as the files name them. Players' are numbered apart, with no gaps."""

    def __init__(self, job: Job, review: Review) -> None:
        self._review, self._places = review, None
        if not job.request.viewer.gm:
            self._places = {moment.id: place for place, moment in enumerate(self.told(), 1)}

    def told(self) -> Iterator[Moment]:
        return (moment for moment in self._review.moments if moment.told)

    def id(self, id: str | None) -> str | None:
        """None for an entry of another chapter."""
        if self._places is None:
            return None if id in self._review.elsewhere else id
        return f"{self._review.heading.number}-{self._places[id]}" if id in self._places else None

    def moments(self) -> Iterator[Moment]:
        for moment in self.told():
            links = {name: id for name, other in moment.links.items() if (id := self.id(other))}
            yield replace(moment, id=self.id(moment.id) or moment.id, links=links)

    def requests(self) -> list[RequestRow]:
        rows = self._review.closing_requests
        return [replace(r, moment=self.id(r.moment), answer=self.id(r.answer)) for r in rows]


def as_csv(job: Job) -> Iterator[str]:
    """Excel needs the byte order mark to read UTF-8."""
    yield "\N{BYTE ORDER MARK}" + _line(COLUMNS)
    for review in job.reviews():
        numbering = _Numbering(job, review)
        for moment in numbering.told():
            yield _line(_row(job, review, numbering, moment))


def _row(job: Job, review: Review, numbering: _Numbering, moment: Moment) -> tuple[object, ...]:
    place, moves = moment.place, moment.moves
    first = moves[0] if moves else None
    ids = [moment.id, *(moment.links.get(name) for name in ("roll", "request", "original"))]
    own, *links = (id and f"#{id}" for id in map(numbering.id, ids))  # Excel reads 3-12 as a date.
    return (
        *(own, job.zone.stamp(moment.at), job.zone.name(moment.at), _audience(job)),
        *(review.heading.session, place.scene, place.combat, place.round),
        first.who.name if first else listed(who.name for who in moment.characters),
        *(moment.by, moment.kind, moment.ruleset, moment.rule, " ".join(moment.lines)),
        *((first.currency, first.before, first.after, first.cause) if first else (None,) * 4),
        listed(f"{m.who.name}: {m.currency} {m.before} → {m.after}" for m in moves[1:]),
        *(*links, "yes" if moment.undone else ""),
    )


def _line(cells: tuple[object, ...]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, cells))
    return line.getvalue()


@lru_cache(maxsize=1024, typed=True)  # Most cells repeat from row to row.
def _as_text(cell: object) -> object:
    """Spreadsheets run a cell that starts like a formula. Where the list separator is a
    semicolon or a tab, a cell also starts after each of those, and after a line break."""
    return _FORMULA.sub(r"\g<0>'", cell) if cell and isinstance(cell, str) else cell


_FORMULA = re.compile(r"""(?:^|[;\t\r\n])(?=[ "]*[=+\-@])""")


def as_json(job: Job) -> Iterator[str]:
    head = {
        "format": "tablewarden-review",
        "version": JSON_VERSION,
        "table": job.table,
        "audience": _audience(job),
        "time_zone": job.zone_name,
        "title": job.request.recap.title,
        "words": job.request.recap.words,
    }
    yield _dumped(job, head)[:-1] + ', "chapters": ['
    totals, comma = Totals(), "\n"
    for review in job.reviews():
        totals.add(review)
        numbering = _Numbering(job, review)
        chapter = {
            "title": review.heading.title,
            "session": review.heading.session,
            "start": review.start,
            "end": review.end,
            "balances": review.accounts,
            "requests": numbering.requests(),
            "standings": review.closing.standings,
            "to_play": review.closing.to_play,
        }
        yield comma + _dumped(job, chapter)[:-1] + ', "entries": ['
        for place, moment in enumerate(numbering.moments()):
            yield (",\n" if place else "\n") + _dumped(job, moment, _FOR_PAGES)
        yield "]}"
        comma = ",\n"
    sums = {"balances": list(totals.accounts.values()), "rerolls": list(totals.rerolls.values())}
    yield f'],\n"totals": {_dumped(job, sums)}}}\n'


def _dumped(job: Job, value: object, unpublished: set[str] | None = None) -> str:
    def published(item: Any) -> Any:
        """Times are written out, and what only serves a page is left out."""
        if isinstance(item, list):
            return [published(each) for each in item]
        if not isinstance(item, dict):
            return item
        return {
            key: job.zone.iso(each) if key in _TIMES and type(each) is float else published(each)
            for key, each in item.items()
            if not (key == "steps" and isinstance(each, list))
        }

    return json.dumps(published(to_jsonable_python(value, exclude=unpublished)), ensure_ascii=False)


_TIMES = ("at", "asked_at", "start", "end")
_FOR_PAGES = {"key", "gain", "told", "decision"}
