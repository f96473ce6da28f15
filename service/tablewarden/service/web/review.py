"""The review's pages and downloads."""

import time
from collections.abc import Mapping
from contextlib import aclosing
from typing import Any, get_args

from aiohttp import web

from tablewarden.rules import PLAYERS, Viewer
from tablewarden.service.review.request import (
    Filters,
    Format,
    NotFoundError,
    ReportRequest,
    ReviewError,
)
from tablewarden.service.web import html
from tablewarden.service.web.door import Visit, for_gms

PAGES = {"review": "session", "sessions": "sessions", "campaign": "campaign", "export": "composer"}
TYPES = {"md": "text/markdown", "html": "text/html", "csv": "text/csv", "json": "application/json"}

routes = web.RouteTableDef()


def _report(visit: Visit, fields: Mapping[str, Any], audience: str, **more: Any) -> ReportRequest:
    gm = fields.get("audience", audience) == "gm"
    viewer = Viewer(visit.grant.user, gm=True) if gm else PLAYERS
    chapter = fields.get("chapter") or None
    return ReportRequest(
        ledger=visit.ledger, viewer=viewer, chapter=chapter, zone=visit.zone, **more
    )


@routes.get(f"/t/{{table}}/{{page:{'|'.join(PAGES)}}}")
@for_gms
async def page(visit: Visit) -> web.Response:
    name, query = visit.request.match_info["page"], visit.request.query
    report = _report(
        visit,
        query,
        "players" if name == "export" else "gm",
        product=PAGES[name],
        whole=name == "campaign",
        filters={key: query[key] for key in Filters.model_fields if key in query},
    )
    body = await visit.service.reports.render(report)
    return web.Response(body=body, content_type="text/html", charset="utf-8", headers=html.HEADERS)


async def _recap(visit: Visit, product: str, whole: bool = False) -> ReportRequest:
    form = await visit.request.post()
    recap = {
        "title": form.get("title", ""),
        "words": str(form.get("words", "")).replace("\r\n", "\n"),
        "highlights": form.getall("highlights", ()),
        "timeline": "timeline" in form,
    }
    return _report(visit, form, "players", product=product, whole=whole, recap=recap)


@routes.post("/t/{table}/preview")
@for_gms
async def preview(visit: Visit) -> web.Response:
    body = await visit.service.reports.render(await _recap(visit, "preview"))
    return web.Response(body=body, content_type="application/json", headers=html.HEADERS)


@routes.post("/t/{table}/download")
@for_gms
async def download(visit: Visit) -> web.StreamResponse:
    form = await visit.request.post()
    kind = str(form.get("format"))
    if kind not in get_args(Format):
        raise NotFoundError(f"There is no such format. Choose one of {', '.join(TYPES)}.")
    report = await _recap(visit, kind, whole=form.get("scope") == "campaign")
    audience = "gm" if report.viewer.gm else "players"
    name = f"tablewarden-{time.strftime('%Y-%m-%d')}-{audience}.{kind}"
    response = web.StreamResponse(headers=html.attachment(name))
    response.content_type, response.charset = TYPES[kind], "utf-8"
    async with aclosing(visit.service.reports.stream(report)) as chunks:
        first = await anext(chunks)  # Until then, a failure can still be a page.
        await response.prepare(visit.request)
        try:
            await response.write(first)
            async for chunk in chunks:
                await response.write(chunk)
        except (ReviewError, ConnectionError):
            if transport := visit.request.transport:
                transport.abort()  # So that half a file never passes for a whole one.
    return response
