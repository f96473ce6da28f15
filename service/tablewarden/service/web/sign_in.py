"""Signing in to a table's pages: a one-time ticket buys a cookie for that table alone."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError
from yarl import URL

from tablewarden.rules import invalid
from tablewarden.service.review.request import NotFoundError, ReviewError
from tablewarden.service.service import Service
from tablewarden.service.storage.access import LIFETIMES, Grant, RevokedError
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import TableMeta
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.web import SERVICE, html
from tablewarden.service.web.html import PageError

COOKIE, ZONE_COOKIE = "tablewarden", "tablewarden-zone"

routes = web.RouteTableDef()


@dataclass(frozen=True)
class PageContext:
    """A GM's request for one of a table's pages."""

    request: web.Request
    service: Service
    table: str
    name: str
    grant: Grant

    @property
    def ledger(self) -> Path:
        return self.service.folder.ledger(self.table)

    @property
    def zone(self) -> str:
        return unquote(self.request.cookies.get(ZONE_COOKIE, ""))[:100]


def for_gms(handler: Callable[[PageContext], Awaitable[web.StreamResponse]]) -> Handler:
    """Lets only a table's signed-in GMs through, and turns failures into pages."""

    async def guarded(request: web.Request) -> web.StreamResponse:
        try:
            table = _checked_table(request)
            if not (grant := await _signed_in(request, table)):
                raise RevokedError
            service = request.app[SERVICE]
            meta = await asyncio.to_thread(_meta, service, table)
            if meta.users and grant.outlived([user.id for user in meta.users if user.gm]):
                raise PageError(401, "You are no longer a GM here", "Ask a GM.", ways_in=True)
            return await handler(PageContext(request, service, table, meta.name, grant))
        except PageError as error:
            problem = error
        except RevokedError:
            advice = "It has no sign-in for this table, or that has expired or been revoked."
            problem = PageError(401, "This browser needs a new link", advice, ways_in=True)
        except NotFoundError as error:
            problem = PageError(404, "Not found", str(error))
        except ValidationError as error:
            problem = PageError(400, "That cannot be shown", invalid(error).message)
        except (ReviewError, StorageError) as error:
            problem = PageError(500, "The ledger cannot be read", str(error))
        wants_json = request.headers.get("Accept") == "application/json"
        return problem.json() if wants_json else await problem.page()

    return guarded


def _checked_table(request: web.Request) -> str:
    acts = request.method == "POST" or "Upgrade" in request.headers
    if acts and not _is_from_our_page(request):
        advice = "If a proxy stands in front, start the service with --url set to this address."
        raise PageError(403, "That came from another site", advice)
    table = request.match_info["table"]
    if not request.app[SERVICE].folder.has(table):
        advice = "The address may be cut short, or this service may use another data folder."
        raise PageError(404, "There is no such table", advice, ways_in=True)
    return table


def _is_from_our_page(request: web.Request) -> bool:
    """SameSite is not enough: Foundry, on another port of the same host, is the same site."""
    origin, public = request.headers.get("Origin"), request.app[SERVICE].settings.url
    ours = [f"http://{request.host}", f"https://{request.host}"]
    return origin in ours or bool(public and origin == str(URL(public).origin()))


async def _signed_in(request: web.Request, table: str) -> Grant | None:
    service, secret = request.app[SERVICE], request.cookies.get(COOKIE, "")
    grant = await asyncio.to_thread(service.access.check, "cookie", secret)
    if not (grant and grant.table == table):
        return None
    await service.authenticator.note_use(grant, request.headers.get("User-Agent", ""))
    return grant


@routes.get("/")
async def front(request: web.Request) -> web.Response:
    return await html.page("sign-in.html")


@routes.post("/t/{table}/enter")
async def enter(request: web.Request) -> web.Response:
    try:
        return await _enter(request, _checked_table(request))
    except PageError as error:
        return error.json()
    except StorageError as error:
        return html.problem(str(error), 500)


async def _enter(request: web.Request, table: str) -> web.Response:
    """A browser that is signed in stays so, even by a used link."""
    service, form = request.app[SERVICE], await request.post()
    current, cookies = await _signed_in(request, table), {}
    ticket = await asyncio.to_thread(service.access.check, "ticket", str(form.get("ticket", "")))
    with suppress(RevokedError):
        if ticket and ticket.table == table:
            cookies[COOKIE] = await _sign_in(request, ticket, current)
    if not (cookies or current):
        advice = f"A link works once, within {LIFETIMES['ticket'] / 60:.0f} minutes."
        raise PageError(401, "That link has expired or was already used", advice)

    name = (await asyncio.to_thread(_meta, service, table)).name
    response = web.json_response({"name": name}, headers=html.HEADERS)
    cookies[ZONE_COOKIE] = quote(str(form.get("zone", ""))[:100], safe="")
    for key, value in cookies.items():
        response.set_cookie(
            key,
            value,
            path="",  # The browser then takes this table's folder, wherever a proxy has put it.
            max_age=int(LIFETIMES["cookie"]),
            httponly=True,
            samesite="Strict",
            secure=request.headers["Origin"].startswith("https:"),
        )
    return response


async def _sign_in(request: web.Request, ticket: Grant, current: Grant | None) -> str:
    """Uses the ticket up, and returns the cookie. A user who is signed in keeps theirs."""
    access = request.app[SERVICE].access
    if current and current.user == ticket.user:
        await asyncio.to_thread(access.renew, current.id, ticket.id)
        return request.cookies[COOKIE]
    return await asyncio.to_thread(
        access.issue, "cookie", ticket.table, label=ticket.label, user=ticket.user, by=ticket.id
    )


def _meta(service: Service, table: str) -> TableMeta:
    with Ledger(service.folder.ledger(table)) as ledger:
        return ledger.meta()
