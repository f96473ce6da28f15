"""The review as HTML: the service's pages, the one inside Foundry, and the standalone file."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tablewarden.rules import duration, several
from tablewarden.service.review import views
from tablewarden.service.review.addresses import Addresses
from tablewarden.service.review.filters import choices
from tablewarden.service.review.formatting import lasts_days
from tablewarden.service.review.job import Job
from tablewarden.service.review.markdown import discord_messages, markdown_lines
from tablewarden.service.review.model import Person
from tablewarden.service.review.request import Filters
from tablewarden.service.review.totals import Totals
from tablewarden.service.review.views import CampaignView, SessionView, TimelinePage, scenes

FRAMED_CHAPTERS = 100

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
    environment.globals.update(several=several, lasts_days=lasts_days, scenes=scenes)
    environment.filters.update(roughly=roughly, signed=signed)
    return environment


def roughly(seconds: float) -> str:
    return duration(int(seconds if seconds < 60 else seconds // 60 * 60))


def signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−")


def _render(template: str, job: Job, **values: Any) -> Iterator[str]:
    request = job.request
    context = {"job": job, "zone": job.zone, "table": job.table, "gm": request.viewer.gm}
    context |= {"links": Addresses(job), "is_file": request.product == "html"}
    context["links_to_console"] = request.viewer.gm and request.product in ("session", "campaign")
    return templates().get_template(template).generate(context | values)


def _session(job: Job, latest: bool = False) -> dict[str, Any]:
    request, review = job.request, job.review
    if review is None:
        return {"view": None, "choices": None}
    view = SessionView(review, request.filters, request.entry if review.is_whole else "", latest)
    offered = choices(request.filters, request.viewer.gm, review.accounts, view.people)
    return {"view": view, "choices": offered}


def _campaign(job: Job, latest: bool = False) -> dict[str, Any]:
    filters, totals, people = job.request.filters, Totals(), dict[str, Person]()
    timeline = TimelinePage(filters, latest=latest) if filters != Filters() else None
    for review in job.reviews(latest_only=timeline is None):
        totals.add(review)
        for moment in review.moments:
            people.update((who.id, who) for who in moment.characters)
            if timeline:
                timeline.add(review.heading, moment)
    offered = choices(filters, job.request.viewer.gm, totals.accounts.values(), people.values())
    return {"sums": CampaignView(totals, filters), "timeline": timeline, "choices": offered}


def session(job: Job) -> Iterator[str]:
    look = None
    if job.request.viewer.gm and job.span and job.review and job.reader.is_latest(job.span):
        look = job.reader.last_look(job.review)
    return _render("session.html", job, look=look, **_session(job))


def sessions(job: Job) -> Iterator[str]:
    return _render("sessions.html", job, headings=job.reader.contents())


def campaign(job: Job) -> Iterator[str]:
    return _render("campaign.html", job, **_campaign(job))


def composer(job: Job) -> Iterator[str]:
    moments = job.review.moments if job.review else []
    worth = (m for m in moments if not (m.quiet or m.undone) and m.kind != "refusal")
    latest = deque(worth, maxlen=views.PAGE_LENGTH)
    headings = job.reader.contents()
    if job.span and job.span.heading not in headings:
        headings.insert(0, job.span.heading)
    return _render("composer.html", job, moments=latest, headings=headings)


def preview(job: Job) -> Iterator[str]:
    yield json.dumps(discord_messages(markdown_lines(job)))


@dataclass
class _AllBut:
    """The ids of the entries in one chapter of a file, which are too many to list."""

    missing: set[str]

    def __contains__(self, id: str) -> bool:
        return id not in self.missing


def standalone(job: Job) -> Iterator[str]:
    totals = Totals()

    def each() -> Iterator[SessionView]:
        for review in job.reviews():
            totals.add(review)
            yield SessionView(review, Filters())

    return _render(
        "standalone.html",
        job,
        views=each(),
        sums=lambda: CampaignView(totals, Filters()),
        linkable=lambda review: _AllBut(review.elsewhere),
    )


def framed(job: Job) -> Iterator[str]:
    """The reply to Foundry's `review` question. The module draws the filters, from `choices`."""
    request = job.request
    values = (_campaign if request.whole else _session)(job, request.from_end)
    reply = {
        "html": "".join(_render("framed.html", job, **values)),
        "chapter": job.span and job.span.heading.number,
        "chapters": [
            {"number": each.number, "title": f"{each.title} · {job.zone.day(each.start)}"}
            for each in job.reader.contents(FRAMED_CHAPTERS)
        ],
        "choices": {
            name: [{"value": value, "label": label} for value, label in labels.items()]
            for name, labels in (values["choices"] or {}).items()
        },
    }
    yield json.dumps(reply)
