"""The console: the live panel, who has access, and backups."""

import asyncio
import tempfile
import time
from pathlib import Path

from aiohttp import web

from tablewarden.service.address import is_loopback
from tablewarden.service.auth import sign_in_path
from tablewarden.service.review.formatting import Zone
from tablewarden.service.storage import backups
from tablewarden.service.storage.access import LIFETIMES, revoked_with
from tablewarden.service.web import html
from tablewarden.service.web.files import asked_address
from tablewarden.service.web.sign_in import PageContext, for_gms
from tablewarden.service.websocket import connection

routes = web.RouteTableDef()


@routes.get("/t/{table}/console")
@for_gms
async def console(context: PageContext) -> web.Response:
    return await html.page("console.html", table=context.name)


@routes.get("/t/{table}/socket")
@for_gms
async def socket(context: PageContext) -> web.WebSocketResponse:
    return await connection.serve(context.service, context.request, context.grant)


@routes.get("/t/{table}/access")
@routes.post("/t/{table}/access")
@for_gms
async def access(context: PageContext) -> web.Response:
    access, table, grant = context.service.access, context.table, context.grant
    make, code, link = (await context.request.post()).get("make"), "", ""
    address = asked_address(context.request)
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
        table=context.name,
        grants=[(each, revoked_with(each, grants)) for each in grants],
        own=grant.id,
        code=code,
        link=link,
        loopback=is_loopback(address),
        lifetimes=LIFETIMES,
        zone=Zone(context.zone),
    )


@routes.post("/t/{table}/revoke")
@for_gms
async def revoke(context: PageContext) -> web.Response:
    grant = str((await context.request.post()).get("grant", ""))
    await context.service.authenticator.revoke(context.table, grant)
    raise web.HTTPSeeOther("access")


@routes.post("/t/{table}/backup")
@for_gms
async def backup(context: PageContext) -> web.StreamResponse:
    name = f"{context.table}-{time.strftime('%Y-%m-%d-%H%M%S')}.sqlite"
    with tempfile.TemporaryDirectory(dir=context.service.folder.root) as folder:
        copy = Path(folder, name)
        await asyncio.to_thread(backups.copy, context.ledger, copy)
        response = web.StreamResponse(headers=html.attachment(name))
        response.content_length = copy.stat().st_size
        await response.prepare(context.request)
        with copy.open("rb") as file:
            while chunk := await asyncio.to_thread(file.read, 2**18):
                await response.write(chunk)
    return response
