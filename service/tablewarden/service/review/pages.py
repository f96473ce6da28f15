"""The review as HTML: the service's pages, the one inside Foundry, and the standalone file."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from tablewarden.service.review.chart import charts
from tablewarden.service.review.edition import EXCEPTIONS, Account, Heading, Moment, Review
from tablewarden.service.review.formats import markdown
from tablewarden.service.review.job import Job
from tablewarden.service.review.request import Filters
from tablewarden.service.review.selection import KINDS, shows_moment, shows_row
from tablewarden.service.review.templating import templates
from tablewarden.service.review.totals import Totals, count_rerolls, remarks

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
            if shows_moment(self.filters, moment):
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


class Sitting:
    """What the templates show of one review."""

    def __init__(self, review: Review, filters: Filters, length: int | None) -> None:
        self.review, self.timeline = review, TimelinePage(filters, length).add(review)
        accounts = [account for account in review.accounts if shows_row(filters, account)]
        self.charts = charts(accounts, review.start, review.end, review.moments)
        self.requests = [request for request in review.requests if shows_row(filters, request)]
        odd = filters.model_copy(update={"kind": "exception"})
        exceptions = [m for m in review.moments if m.kind in EXCEPTIONS and shows_moment(odd, m)]
        self.exceptions, self.exception_count = exceptions[-(length or 0) :], len(exceptions)
        self.remarks = remarks(review)
        self.spends = sum(m.kind == "spend" and not m.undone for m in review.moments)
        self.rerolls = list(count_rerolls(review.moments, {}).values())


def _render(template: str, job: Job, **values: Any) -> Iterator[str]:
    context = {"job": job, "zone": job.zone, "table": job.table, "gm": job.order.viewer.gm}
    context["links_to_console"] = job.order.viewer.gm and job.order.product in WEB_TIMELINES
    return templates().get_template(template).generate(context | values)


def _choices(accounts: Iterable[Account], moments: Iterable[Moment] = ()) -> dict[str, Any]:
    """What the filters offer."""
    accounts = list(accounts)
    people = [*(who for moment in moments for who in moment.characters), *(a.who for a in accounts)]
    names = {who.id: who.name for who in people if who.id}
    rules = [name for account in accounts for name in (account.ruleset, account.currency)]
    return {
        "character": {"": "Everyone"} | dict(sorted(names.items(), key=lambda p: p[1].casefold())),
        "ruleset": {"": "All"} | {name: name for name in rules},
        "kind": KINDS,
    }


def session(job: Job) -> Iterator[str]:
    review = job.review
    return _render(
        "session.html",
        job,
        sitting=review and Sitting(review, job.order.filters, PAGE_LENGTH),
        choices=review and _choices(review.accounts, review.moments),
    )


def sessions(job: Job) -> Iterator[str]:
    return _render("sessions.html", job, headings=job.reader.contents())


def campaign(job: Job) -> Iterator[str]:
    filters, totals = job.order.filters, Totals()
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
    filters = job.order.filters
    accounts = [account for account in totals.accounts.values() if shows_row(filters, account)]
    accounts.sort(key=lambda account: account.who.name.casefold())
    habits = [habit for habit in totals.habits.values() if shows_row(filters, habit.account)]
    return {
        "totals": totals,
        "charts": charts(accounts, totals.start, totals.end),
        "habits": sorted(habits, key=lambda habit: habit.percent_spent),
        "rerolls": [r for r in totals.rerolls.values() if filters.character in ("", r.who.id)],
    }


def composer(job: Job) -> Iterator[str]:
    moments = job.review.moments if job.review else []
    worth = [m for m in moments if not (m.quiet or m.undone) and m.kind != "refusal"]
    return _render("composer.html", job, moments=worth[-PAGE_LENGTH:])


def preview(job: Job) -> Iterator[str]:
    yield json.dumps(markdown.parts(markdown.lines(job)))


def standalone(job: Job) -> Iterator[str]:
    totals = Totals()

    def sittings() -> Iterator[Sitting]:
        for review in job.reviews():
            totals.add(review)
            yield Sitting(review, Filters(), None)

    return _render("standalone.html", job, sittings=sittings(), sums=lambda: _sums(job, totals))


def framed(job: Job) -> Iterator[str]:
    """The reply to Foundry's `review` question. Without scripts, it has the latest moments only."""
    sitting = None
    if review := job.review:
        sitting = Sitting(review, Filters(), None)
        del sitting.timeline.rows[:-PAGE_LENGTH], sitting.exceptions[:-PAGE_LENGTH]
    headings = job.reader.contents(FRAMED_CHAPTERS)
    reply = {
        "html": "".join(_render("framed.html", job, sitting=sitting)),
        "chapter": job.span and job.span.heading.number,
        "chapters": [
            {"number": each.number, "title": f"{each.title} · {job.zone.day(each.start)}"}
            for each in headings
        ],
    }
    yield json.dumps(reply)
