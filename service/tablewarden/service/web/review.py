"""The review's pages and downloads."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import aclosing
from typing import Any, get_args

from aiohttp import web

from tablewarden.rules import PLAYERS, Viewer
from tablewarden.service.review.request import (
    PAGES,
    Filters,
    Format,
    NotFoundError,
    ReportRequest,
    ReviewError,
)
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.web import html
from tablewarden.service.web.sign_in import PageContext, for_gms

TYPES = {"md": "text/markdown", "html": "text/html", "csv": "text/csv", "json": "application/json"}

routes = web.RouteTableDef()


def _report(
    context: PageContext, fields: Mapping[str, Any], audience: str, **more: Any
) -> ReportRequest:
    gm = fields.get("audience", audience) == "gm"
    viewer = Viewer(context.grant.user, gm=True) if gm else PLAYERS
    chapter = fields.get("chapter") or None
    return ReportRequest(
        ledger=context.ledger, viewer=viewer, chapter=chapter, zone=context.zone, **more
    )


@routes.get(f"/t/{{table}}/{{page:{'|'.join(PAGES)}}}")
@for_gms
async def page(context: PageContext) -> web.Response:
    name, query = context.request.match_info["page"], context.request.query
    report = _report(
        context,
        query,
        "players" if name == "export" else "gm",
        product=PAGES[name],
        whole=name == "campaign",
        entry=query.get("entry", "") if name == "review" else "",
        latest_only="latest" in query,
        filters={key: query[key] for key in Filters.model_fields if key in query},
        edition_is_chosen="audience" in query,
    )
    try:
        body, status = await context.service.reports.render(report), 200
    except NotFoundError as error:
        listing = {"product": "sessions", "chapter": None, "entry": "", "whole": False}
        report = report.model_copy(update=listing | {"problem": str(error)})
        body = await context.service.reports.render(report)
        status = 404
    return web.Response(
        body=body, status=status, content_type="text/html", charset="utf-8", headers=html.HEADERS
    )


async def composed(context: PageContext, product: str, whole: bool = False) -> ReportRequest:
    """What the Export page's form asks for."""
    form = await context.request.post()
    recap = {
        "title": form.get("title", ""),
        "words": str(form.get("words", "")).replace("\r\n", "\n"),
        "highlights": form.getall("highlights", ()),
        "timeline": "timeline" in form,
    }
    scope = str(form.get("scope", ""))
    fields = {**form, "chapter": scope} if scope.isdecimal() else form
    return _report(context, fields, "players", product=product, whole=whole, recap=recap)


@routes.post("/t/{table}/preview")
@for_gms
async def preview(context: PageContext) -> web.Response:
    body = await context.service.reports.render(await composed(context, "preview"))
    return web.Response(body=body, content_type="application/json", headers=html.HEADERS)


@routes.post("/t/{table}/download")
@for_gms
async def download(context: PageContext) -> web.StreamResponse:
    form = await context.request.post()
    kind = str(form.get("format"))
    if kind not in get_args(Format):
        raise NotFoundError(f"There is no such format. Choose one of {', '.join(TYPES)}.")
    report = await composed(context, kind, whole=form.get("scope") == "campaign")
    name = await asyncio.to_thread(_file_name, report)
    response = web.StreamResponse(headers=html.attachment(name))
    response.content_type, response.charset = TYPES[kind], "utf-8"
    async with aclosing(context.service.reports.stream(report)) as chunks:
        first = await anext(chunks)  # Until then, a failure can still be a page.
        await response.prepare(context.request)
        try:
            await response.write(first)
            async for chunk in chunks:
                await response.write(chunk)
        except (ReviewError, ConnectionError):
            if transport := context.request.transport:
                transport.abort()  # So that half a file never passes for a whole one.
    return response


def _file_name(report: ReportRequest) -> str:
    """Such as "the-drowned-coast-game-session-3-players.md"."""
    from tablewarden.service.review.job import Job  # A service that only plays never loads it.

    with Ledger(report.ledger) as ledger:
        job = Job(report, ledger)
    part = job.span.heading.title if job.span and not report.whole else "campaign"
    words = f"{job.table[:50]} {part} {'gm' if report.viewer.gm else 'players'}".lower()
    return "-".join(re.findall(r"\w+", words)) + f".{report.product}"
