"""The start page's requests to pair, with Allow and Deny."""

import asyncio
from collections.abc import Mapping

from aiohttp import web

from tablewarden.service.desktop.desktop import Desktop
from tablewarden.service.desktop.sign_in import for_owner
from tablewarden.service.pairing_requests import PairingRequest
from tablewarden.service.service import Service
from tablewarden.service.web.html import PageError

MAX_SHOWN = 80
"""Characters of what an asker says of itself, so that it cannot bury the page's own words."""

routes = web.RouteTableDef()


async def pairing_state(service: Service) -> dict[str, object]:
    requests = service.authenticator.requests
    waiting = [await asyncio.to_thread(_described, service, each) for each in requests.waiting]
    return {"waiting": waiting, "turned_away": requests.turned_away}


def _described(service: Service, request: PairingRequest) -> dict[str, object]:
    table = service.authenticator.table_asked_for(request.frame, request.origin)
    grants = service.access.paired(table) if table else []
    return {
        "id": request.id,
        "number": request.number,
        "site": request.origin,
        "familiar": request.familiar,
        "world": request.frame.world.title[:MAX_SHOWN],
        "browser": request.frame.label[:MAX_SHOWN],
        "table": table,
        "table_sites": sorted({grant.origin for grant in grants if grant.origin}),
    }


@routes.post("/start/allow")
@for_owner
async def allow(desktop: Desktop, form: Mapping[str, str]) -> None:
    if not await desktop.service.authenticator.allow(form.get("id", "")):
        advice = "Open Tablewarden’s set-up window in Foundry, and it asks again."
        raise PageError(404, "That request is no longer waiting", advice)


@routes.post("/start/deny")
@for_owner
async def deny(desktop: Desktop, form: Mapping[str, str]) -> None:
    desktop.service.authenticator.requests.deny(form.get("id", ""))


@routes.post("/start/code")
@for_owner
async def new_code(desktop: Desktop, _: Mapping[str, str]) -> object:
    """The way in for a GM whose own request was turned away."""
    return {"code": await asyncio.to_thread(desktop.service.access.issue, "code", None)}
