"""The console: the live panel, who has access, and backups."""

import asyncio
import tempfile
import time
from pathlib import Path

from aiohttp import web

from tablewarden.service.address import is_loopback
from tablewarden.service.review.formatting import Zone
from tablewarden.service.storage import backups
from tablewarden.service.storage.access import LIFETIMES, revoked_with
from tablewarden.service.tickets import sign_in_path
from tablewarden.service.web import html
from tablewarden.service.web.door import Visit, for_gms
from tablewarden.service.web.module import asked_address
from tablewarden.service.websocket import connection, revocation

routes = web.RouteTableDef()


@routes.get("/t/{table}/console")
@for_gms
async def console(visit: Visit) -> web.Response:
    return await html.page("console.html", table=visit.name)


@routes.get("/t/{table}/socket")
@for_gms
async def socket(visit: Visit) -> web.WebSocketResponse:
    return await connection.serve(visit.service, visit.request, visit.grant)


@routes.get("/t/{table}/access")
@routes.post("/t/{table}/access")
@for_gms
async def access(visit: Visit) -> web.Response:
    access, table, grant = visit.service.access, visit.table, visit.grant
    make, code, link = (await visit.request.post()).get("make"), "", ""
    address = asked_address(visit.request)
    if make == "code":
        code = await asyncio.to_thread(access.issue, "code", table, by=grant.id)
    elif make == "link":
        path = await asyncio.to_thread(
            sign_in_path, access, [table], grant.label, grant.user, by=grant.id
        )
        link = str(address).rstrip("/") + path
    grants = await asyncio.to_thread(access.paired, table)
    return await html.page(
        "access.html",
        table=visit.name,
        grants=[(each, revoked_with(each, grants)) for each in grants],
        own=grant.id,
        code=code,
        link=link,
        loopback=is_loopback(address),
        lifetimes=LIFETIMES,
        zone=Zone(visit.zone),
    )


@routes.post("/t/{table}/revoke")
@for_gms
async def revoke(visit: Visit) -> web.Response:
    grant = str((await visit.request.post()).get("grant", ""))
    await revocation.revoke(visit.service, visit.table, grant)
    raise web.HTTPSeeOther("access")


@routes.post("/t/{table}/backup")
@for_gms
async def backup(visit: Visit) -> web.StreamResponse:
    name = f"{visit.table}-{time.strftime('%Y-%m-%d-%H%M%S')}.sqlite"
    with tempfile.TemporaryDirectory(dir=visit.service.folder.root) as folder:
        copy = Path(folder, name)
        await asyncio.to_thread(backups.copy, visit.ledger, copy)
        response = web.StreamResponse(headers=html.attachment(name))
        response.content_length = copy.stat().st_size
        await response.prepare(visit.request)
        with copy.open("rb") as file:
            while chunk := await asyncio.to_thread(file.read, 2**18):
                await response.write(chunk)
    return response
