"""The start page, and what its buttons do."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

import structlog
from aiohttp import web

from tablewarden.service import bundle
from tablewarden.service.auth import sign_in_path
from tablewarden.service.desktop.desktop import Desktop, log_file
from tablewarden.service.desktop.pairing import pairing_state
from tablewarden.service.desktop.sign_in import for_owner
from tablewarden.service.desktop.tables import table_states
from tablewarden.service.web import html
from tablewarden.service.web.files import STATIC
from tablewarden.service.web.html import PageError

routes = web.RouteTableDef()
log = structlog.get_logger()


@routes.get("/start")
async def page(_: web.Request) -> web.Response:
    """The same empty page for everyone. Its script needs a key to learn or do anything."""
    return await html.page("start.html", has_licences=(STATIC / "licences.txt").exists())


@routes.get("/tablewarden.zip")
async def module_for_a_host(_: web.Request) -> web.Response:
    """Unlike `module.zip`, it names no address for updates, since a host cannot reach this one."""
    body = await asyncio.to_thread(bundle.zipped)
    headers = html.attachment("tablewarden.zip")
    return web.Response(body=body, content_type="application/zip", headers=headers)


@routes.get("/start/state")
@for_owner
async def state(desktop: Desktop, _: Mapping[str, str]) -> object:
    service = desktop.service
    return {
        "version": service.version,
        "data": str(service.folder.root),
        "log": str(log_file(service.folder.root)),
        "module": await asyncio.to_thread(desktop.module_state),
        "login": await asyncio.to_thread(desktop.login.status),
        "pairing": await pairing_state(service),
        "tables": await table_states(service),
    }


@routes.post("/start/install")
@for_owner
async def install(desktop: Desktop, _: Mapping[str, str]) -> None:
    target = await asyncio.to_thread(desktop.install_module)
    log.info("module installed", folder=str(target))


@routes.post("/start/foundry-data")
@for_owner
async def choose_foundry_data(desktop: Desktop, form: Mapping[str, str]) -> None:
    typed = form.get("folder", "").strip().strip('"')  # Windows quotes a path that it copies.
    folder = Path(typed)
    if "\0" in typed or not (folder.is_absolute() or folder.parts[:1] == ("~",)):
        raise PageError(400, "That is not a folder’s full path", "Copy all of it from Foundry.")
    await asyncio.to_thread(desktop.choose_foundry_data, folder)


@routes.post("/start/open")
@for_owner
async def open_table(desktop: Desktop, form: Mapping[str, str]) -> object:
    service, table = desktop.service, form.get("table", "")
    if not await asyncio.to_thread(service.folder.has, table):
        raise PageError(404, "There is no such table", "Its ledger may have been moved.")
    path = await asyncio.to_thread(
        sign_in_path, service.access, [table], "GM", None, form.get("page", "console")
    )
    return {"link": path}


@routes.post("/start/login")
@for_owner
async def start_at_login(desktop: Desktop, form: Mapping[str, str]) -> None:
    login = desktop.login
    await asyncio.to_thread(login.turn_on if form.get("on") == "true" else login.turn_off)


@routes.post("/start/quit")
@for_owner
async def quit(desktop: Desktop, _: Mapping[str, str]) -> None:
    desktop.stop.set()
