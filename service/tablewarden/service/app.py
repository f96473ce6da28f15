"""The aiohttp application: its routes, and the check that every request passes."""

import asyncio
import ipaddress
from contextlib import suppress
from functools import cache

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.service import Service
from tablewarden.service.web import SERVICE, files

REQUEST_SECONDS = 10
"""How long a connection may take to send a request's head, and then its body."""


def create_app(service: Service) -> web.Application:
    app = web.Application(
        middlewares=[prompt_body, known_host], handler_args={"keepalive_timeout": REQUEST_SECONDS}
    )
    app[SERVICE] = service
    app.router.add_get("/healthz", health)
    app.router.add_get("/link", link)
    app.add_routes(files.routes)
    app.router.register_resource(Pages("/"))
    app.on_startup.append(start)
    app.on_shutdown.append(close_tables)
    app.on_cleanup.append(close_access)
    return app


class Pages(web.PlainResource):
    """Hands a path on to the dashboard's routes, which need the rules and are loaded only then.

    aiohttp asks a resource at "/" about every path that no other has answered.
    """

    async def resolve(
        self, request: web.Request
    ) -> tuple[web.UrlMappingMatchInfo | None, set[str]]:
        if request.path == "/" or request.path.startswith("/t/"):
            return await _dashboard().resolve(request), set()
        return None, set()


@cache
def _dashboard() -> web.UrlDispatcher:
    from tablewarden.service.web import access, console, discord, review, rules, sign_in

    router = web.UrlDispatcher()
    for page in (sign_in, access, console, review, rules, discord):
        router.add_routes(page.routes)
    return router


@web.middleware
async def prompt_body(request: web.Request, handler: Handler) -> web.StreamResponse:
    """aiohttp limits the wait for a request's head, but would wait for its body for ever."""
    if not request.content.is_eof():
        timer = asyncio.get_running_loop().call_later(REQUEST_SECONDS, request.protocol.force_close)
        request.content.on_eof(timer.cancel)
    try:
        return await handler(request)
    except ConnectionError as error:
        if error is not request.content.exception():
            raise
        # A browser drops a request that it no longer needs, which is no fault to log.
        raise web.HTTPBadRequest(text="The request's body was cut short.") from None


@web.middleware
async def known_host(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A page can point a name of its own at this machine, so only our own names are answered."""
    name = None
    with suppress(ValueError):
        name = request.url.host
        ipaddress.ip_address(name or "")
        name = "localhost"
    if not name or name not in ("localhost", URL(request.app[SERVICE].settings.url).host):
        raise web.HTTPMisdirectedRequest(
            text="Tablewarden does not know this address as its own. "
            "Start it with --url (or TABLEWARDEN_URL) set to the address that browsers use.",
            headers={"Access-Control-Allow-Origin": "*"},
        )
    return await handler(request)


async def health(request: web.Request) -> web.Response:
    """Any page may read it, so that set-up can tell a service that is down from a blocked one."""
    about = {
        "service": "tablewarden",
        "version": request.app[SERVICE].version,
        "protocol": PROTOCOL,
    }
    return web.json_response(about, headers={"Access-Control-Allow-Origin": "*"})


async def link(request: web.Request) -> web.WebSocketResponse:
    from tablewarden.service.websocket import connection

    return await connection.serve(request.app[SERVICE], request)


async def start(app: web.Application) -> None:
    app[SERVICE].start()


async def close_tables(app: web.Application) -> None:
    await app[SERVICE].close_tables()


async def close_access(app: web.Application) -> None:
    app[SERVICE].access.close()
