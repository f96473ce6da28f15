"""The Foundry module, served for installing."""

import asyncio

from aiohttp import web
from yarl import URL

from tablewarden.service import bundle
from tablewarden.service.web import SERVICE

FRESH = {"Cache-Control": "no-store"}
"""Both files name the address that one client asked for, so no cache may give them to another."""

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
    return web.json_response(bundle.manifest(asked_address(request)), headers=FRESH)


@routes.get(f"/{bundle.ZIP}")
async def download(request: web.Request) -> web.Response:
    body = await asyncio.to_thread(bundle.zipped, asked_address(request))
    return web.Response(body=body, content_type="application/zip", headers=FRESH)
