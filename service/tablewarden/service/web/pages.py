"""The pages that a GM opens: the console and the review, with the files that they load."""

from pathlib import Path

from aiohttp import web

from tablewarden.service.assets import MODULE
from tablewarden.service.web import console, door, review

STATIC = Path(__file__).with_name("static")
FRESH = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
TYPES = {"js": "text/javascript", "css": "text/css", "json": "application/json"}
TYPES |= {"svg": "image/svg+xml"}
"""Stated, since Windows guesses types from a registry that other programs get wrong."""


async def asset(request: web.Request) -> web.FileResponse:
    """The console draws with the module's own files."""
    folder, name, suffix = (request.match_info.get(key) for key in ("folder", "name", "suffix"))
    path = (MODULE / folder if folder else STATIC) / f"{name}.{suffix}"
    return web.FileResponse(path, headers=FRESH | {"Content-Type": TYPES[str(suffix)]})


_FILE = f"{{name:[a-z-]+}}.{{suffix:{'|'.join(TYPES)}}}"

routes = [
    *door.routes,
    *console.routes,
    *review.routes,
    web.get(f"/static/{_FILE}", asset),
    web.get(f"/foundry-module/{{folder:ui|link|lang|vendor}}/{_FILE}", asset),
]
