"""The dashboard, which addresses and commands call `console`: its page, socket and backup."""

import asyncio
import tempfile
import time
from pathlib import Path

from aiohttp import web

from tablewarden.service.storage import backups
from tablewarden.service.web import html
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
