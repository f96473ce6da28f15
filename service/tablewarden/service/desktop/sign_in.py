"""Signing in to the start page: a launch's one-time ticket buys a key.

Both are grants for no table, which only a program that can write to the data folder can make.
Where a request comes from proves nothing, since a proxy's requests come from loopback too.

The page keeps its key in its own storage and sends it in a header. A cookie would also go to
Foundry, and along with its pages' requests, because cookies do not tell ports apart.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web
from aiohttp.typedefs import Handler

from tablewarden.service.desktop.desktop import Desktop
from tablewarden.service.desktop.login import LoginError
from tablewarden.service.installer import InstallError
from tablewarden.service.storage.access import Access, Grant, Kind, RevokedError
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.web import SERVICE, html
from tablewarden.service.web.html import PageError

DESKTOP = web.AppKey("desktop", Desktop)
LABEL = "Start page"

routes = web.RouteTableDef()


def new_ticket(access: Access) -> str:
    return access.issue("ticket", None, label=LABEL)


def for_owner(action: Callable[[Desktop, Mapping[str, str]], Awaitable[object]]) -> Handler:
    """Lets only the start page's key through. The action gets the form, and its reply is JSON."""

    async def guarded(request: web.Request) -> object:
        await _grant(request, "cookie", request.headers.get("Authorization", "")[len("Bearer ") :])
        return await action(request.app[DESKTOP], await _form(request))

    return _for_our_page(guarded)


def _for_our_page(handler: Callable[[web.Request], Awaitable[object]]) -> Handler:
    async def answer(request: web.Request) -> web.Response:
        try:
            origin = request.headers.get("Origin")
            if request.method == "POST" and origin != f"http://{request.host}":
                raise PageError(403, "That came from another site", "Use the start page.")
            return web.json_response(await handler(request), headers=html.HEADERS)
        except PageError as error:
            return error.json()
        except RevokedError:
            advice = "Start Tablewarden again, and it opens the page."
            return PageError(401, "This browser is not signed in", advice).json()
        except (InstallError, LoginError, StorageError) as error:
            return html.problem(str(error))
        except OSError as error:
            advice = f"Check that the disk has room, and that you may write there. ({error})"
            return PageError(409, "A file cannot be used", advice).json()

    return answer


@routes.post("/start/enter")
@_for_our_page
async def enter(request: web.Request) -> object:
    ticket = await _grant(request, "ticket", (await _form(request)).get("ticket", ""))
    access = request.app[SERVICE].access
    return {"key": await asyncio.to_thread(access.issue, "cookie", None, label=LABEL, by=ticket.id)}


async def _grant(request: web.Request, kind: Kind, secret: str) -> Grant:
    grant = await asyncio.to_thread(request.app[SERVICE].access.check, kind, secret)
    if grant is None or grant.table is not None:
        raise RevokedError
    return grant


async def _form(request: web.Request) -> dict[str, str]:
    return {name: str(value) for name, value in (await request.post()).items()}
