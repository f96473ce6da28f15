"""Files that anyone may fetch: the Foundry module to install, and what the pages load."""

import asyncio
import re
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from yarl import URL

from tablewarden.service import bundle
from tablewarden.service.web import SERVICE

NO_STORE = {"Cache-Control": "no-store"}
"""The manifest and the zip name the address that one client used, so no cache may share them."""
STATIC = Path(__file__).with_name("static")
REVALIDATE = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
TYPES = {"js": "text/javascript", "css": "text/css", "json": "application/json"}
TYPES |= {"svg": "image/svg+xml", "txt": "text/plain; charset=utf-8"}
"""Stated, since Windows guesses types from a registry that other programs get wrong."""
_FILE = f"{{name:[a-z-]+}}.{{suffix:{'|'.join(TYPES)}}}"
FONT_AWESOME = "xstatic.pkg.font_awesome"
ICON_FILES = {
    "fontawesome.min.css": ("data/css", "text/css"),
    "fa-solid-900.woff2": ("data/webfonts", "font/woff2"),
}
"""All that is served of that package, each with its folder and its type."""

routes = web.RouteTableDef()


def asked_address(request: web.Request) -> URL:
    """The service's address as this client knows it, from before any proxy."""
    if url := request.app[SERVICE].settings.url:
        return URL(url)
    secure = request.headers.get("X-Forwarded-Proto") == "https"
    prefix = request.headers.get("X-Forwarded-Prefix", "")
    return request.url.with_scheme("https" if secure else "http").with_path(prefix)


@routes.get(f"/{bundle.MANIFEST}")
async def manifest(request: web.Request) -> web.Response:
    return web.json_response(bundle.manifest(asked_address(request)), headers=NO_STORE)


@routes.get(f"/{bundle.ZIP}")
async def download(request: web.Request) -> web.Response:
    body = await asyncio.to_thread(bundle.zipped, asked_address(request))
    return web.Response(body=body, content_type="application/zip", headers=NO_STORE)


@routes.get(f"/{{root:static}}/{_FILE}")
@routes.get(f"/{{root:static}}/{{folder:editor|start}}/{_FILE}")
@routes.get(f"/{{root:foundry-module}}/{{folder:ui|link|lang|vendor}}/{_FILE}")
async def asset(request: web.Request) -> web.FileResponse:
    """The pages draw with the module's own files too."""
    root, *folder, name, suffix = request.match_info.values()
    path = (STATIC if root == "static" else bundle.MODULE).joinpath(*folder, f"{name}.{suffix}")
    return web.FileResponse(path, headers=REVALIDATE | {"Content-Type": TYPES[suffix]})


@routes.get(f"/icons/{{name:{'|'.join(map(re.escape, ICON_FILES))}}}")
async def icons(request: web.Request) -> web.Response:
    """Font Awesome's free set, since ruleset files name their icons as Foundry does."""
    name = request.match_info["name"]
    folder, kind = ICON_FILES[name]
    body = await asyncio.to_thread((files(FONT_AWESOME) / folder / name).read_bytes)
    return web.Response(body=body, content_type=kind, headers={"Cache-Control": "max-age=86400"})
