"""The review as HTML: the service's pages, the one inside Foundry, and the standalone file."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tablewarden.rules import several
from tablewarden.service.review.chart import charts
from tablewarden.service.review.exports import discord_messages, markdown_lines
from tablewarden.service.review.formatting import lasts_days, roughly
from tablewarden.service.review.model import (
    EXCEPTIONS,
    Account,
    Heading,
    Moment,
    RequestRow,
    Review,
)
from tablewarden.service.review.reader import Job
from tablewarden.service.review.request import Filters
from tablewarden.service.review.totals import Totals, count_rerolls, remarks

_HERE = Path(__file__).parent
_WEB = _HERE.parent / "web"


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_HERE / "templates", _WEB / "templates", _WEB / "static"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(several=several, lasts_days=lasts_days)
    environment.filters.update(roughly=roughly, signed=signed)
    return environment


def signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−")


KINDS = {
    "": "All but plain rolls",
    "spend": "Spends and losses",
    "gain": "Gains",
    "request": "Requests",
    "roll": "Rolls",
    "exception": "Exceptions",
    "note": "Private notes",
    "all": "Every entry",
}


def _shows_moment(filters: Filters, moment: Moment) -> bool:
    people = [*moment.characters, *(move.who for move in moment.moves)]
    rules = [moment.ruleset_id, *(id for m in moment.moves for id in (m.ruleset_id, m.currency_id))]
    return (
        _is_of_kind(filters, moment)
        and (not filters.character or any(filters.character == who.id for who in people))
        and (not filters.ruleset or filters.ruleset in rules)
        and (not filters.text or _holds(filters.text, moment))
    )


def _is_of_kind(filters: Filters, moment: Moment) -> bool:
    match filters.kind:
        case "":
            return bool(filters.text) or not moment.quiet
        case "exception":
            return moment.kind in EXCEPTIONS
        case "request":
            return moment.kind == "request" or "request" in moment.links
    return filters.kind in ("all", moment.kind)


def _holds(search: str, moment: Moment) -> bool:
    text = _folded(" ".join((*moment.lines, moment.by, moment.rule)))
    return all(word in text for word in _folded(search).split())


def _folded(text: str) -> str:
    """Keyboards type ' where sentences have ’."""
    return text.casefold().replace("’", "'")


def _shows_row(filters: Filters, row: Account | RequestRow) -> bool:
    currency = row.currency_id if isinstance(row, Account) else ""
    rules = ("", row.ruleset_id, currency)
    return filters.character in ("", row.who.id) and filters.ruleset in rules


PAGE_LENGTH = 500
"""Moments. An evening has far fewer."""
FRAMED_CHAPTERS = 100
WEB_TIMELINES = ("session", "campaign")


@dataclass
class TimelinePage:
    """One page of the moments that pass the filters."""

    filters: Filters
    length: int | None = PAGE_LENGTH
    found: int = 0
    rows: list[tuple[Heading, Moment]] = field(default_factory=list)

    def add(self, review: Review) -> "TimelinePage":
        for moment in review.moments:
            if _shows_moment(self.filters, moment):
                if not self.length or self.found // self.length + 1 == self.filters.page:
                    self.rows.append((review.heading, moment))
                self.found += 1
        return self

    @property
    def pages(self) -> int:
        return -(-self.found // self.length) if self.length else 1

    @property
    def ids(self) -> set[str]:
        return {moment.id for _, moment in self.rows}

    def scenes(self) -> Iterator[tuple[Heading, int, list[list[Moment]]]]:
        """Each scene's moments, in runs that share a round."""
        for _, group in groupby(self.rows, lambda row: (row[0], row[1].place.scene)):
            headings, moments = zip(*group, strict=True)
            rounds = [list(run) for _, run in groupby(moments, lambda moment: moment.place)]
            yield headings[0], moments[0].place.scene, rounds


class SessionView:
    """What the templates show of one review."""

    def __init__(self, review: Review, filters: Filters, length: int | None) -> None:
        self.review, self.timeline = review, TimelinePage(filters, length).add(review)
        accounts = [account for account in review.accounts if _shows_row(filters, account)]
        self.charts = charts(accounts, review.start, review.end, review.moments)
        self.requests = [request for request in review.requests if _shows_row(filters, request)]
        odd = filters.model_copy(update={"kind": "exception"})
        exceptions = [m for m in review.moments if m.kind in EXCEPTIONS and _shows_moment(odd, m)]
        self.exceptions, self.exception_count = exceptions[-(length or 0) :], len(exceptions)
        self.remarks = remarks(review)
        self.spends = sum(m.kind == "spend" and not m.undone for m in review.moments)
        self.rerolls = list(count_rerolls(review.moments, {}).values())


def _render(template: str, job: Job, **values: Any) -> Iterator[str]:
    context = {"job": job, "zone": job.zone, "table": job.table, "gm": job.request.viewer.gm}
    context["links_to_console"] = job.request.viewer.gm and job.request.product in WEB_TIMELINES
    return templates().get_template(template).generate(context | values)


def _choices(accounts: Iterable[Account], moments: Iterable[Moment] = ()) -> dict[str, Any]:
    """What the filters offer."""
    accounts = list(accounts)
    people = [*(who for moment in moments for who in moment.characters), *(a.who for a in accounts)]
    names = {who.id: who.name for who in people if who.id}
    rules = {"": "All"}
    for account in accounts:
        rules[account.ruleset_id] = account.ruleset
        if account.currency != account.ruleset:  # The menu would show one label twice.
            rules.setdefault(account.currency_id, account.currency)
    return {
        "character": {"": "Everyone"} | dict(sorted(names.items(), key=lambda p: p[1].casefold())),
        "ruleset": rules,
        "kind": KINDS,
    }


def session(job: Job) -> Iterator[str]:
    review = job.review
    return _render(
        "session.html",
        job,
        view=review and SessionView(review, job.request.filters, PAGE_LENGTH),
        choices=review and _choices(review.accounts, review.moments),
    )


def sessions(job: Job) -> Iterator[str]:
    return _render("sessions.html", job, headings=job.reader.contents())


def campaign(job: Job) -> Iterator[str]:
    filters, totals = job.request.filters, Totals()
    timeline = TimelinePage(filters) if filters != Filters() else None
    for review in job.reviews():
        totals.add(review)
        if timeline:
            timeline.add(review)
    choices = _choices(totals.accounts.values())
    return _render(
        "campaign.html", job, timeline=timeline, choices=choices, sums=_sums(job, totals)
    )


def _sums(job: Job, totals: Totals) -> dict[str, Any]:
    filters = job.request.filters
    accounts = [account for account in totals.accounts.values() if _shows_row(filters, account)]
    accounts.sort(key=lambda account: account.who.name.casefold())
    spending = [row for row in totals.spending.values() if _shows_row(filters, row.account)]
    return {
        "totals": totals,
        "charts": charts(accounts, totals.start, totals.end),
        "spending": sorted(spending, key=lambda row: row.percent_spent),
        "rerolls": [r for r in totals.rerolls.values() if filters.character in ("", r.who.id)],
    }


def composer(job: Job) -> Iterator[str]:
    moments = job.review.moments if job.review else []
    worth = [m for m in moments if not (m.quiet or m.undone) and m.kind != "refusal"]
    return _render("composer.html", job, moments=worth[-PAGE_LENGTH:])


def preview(job: Job) -> Iterator[str]:
    yield json.dumps(discord_messages(markdown_lines(job)))


def standalone(job: Job) -> Iterator[str]:
    totals = Totals()

    def views() -> Iterator[SessionView]:
        for review in job.reviews():
            totals.add(review)
            yield SessionView(review, Filters(), None)

    return _render("standalone.html", job, views=views(), sums=lambda: _sums(job, totals))


def framed(job: Job) -> Iterator[str]:
    """The reply to Foundry's `review` question. Without scripts, it has the latest moments only."""
    view = None
    if review := job.review:
        view = SessionView(review, Filters(), None)
        del view.timeline.rows[:-PAGE_LENGTH], view.exceptions[:-PAGE_LENGTH]
    headings = job.reader.contents(FRAMED_CHAPTERS)
    reply = {
        "html": "".join(_render("framed.html", job, view=view)),
        "chapter": job.span and job.span.heading.number,
        "chapters": [
            {"number": each.number, "title": f"{each.title} · {job.zone.day(each.start)}"}
            for each in headings
        ],
    }
    yield json.dumps(reply)
