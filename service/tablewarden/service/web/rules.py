"""The rules editor's page and its requests. The editor itself is loaded at its first use."""

import asyncio

from aiohttp import web
from pydantic_core import to_json

from tablewarden.rules import TOO_LARGE, Refusal
from tablewarden.service.protocol.reading import LinkError
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.web import html
from tablewarden.service.web.sign_in import PageContext, for_gms

routes = web.RouteTableDef()


@routes.get("/t/{table}/rules")
@for_gms
async def page(context: PageContext) -> web.Response:
    return await html.page("rules.html", table=context.name)


@routes.post("/t/{table}/rules/{action:open|import|check|changes|save|undo}")
@for_gms
async def action(context: PageContext) -> web.Response:
    from tablewarden.service.editor.actions import ACTIONS, Caller

    request, registry = context.request, context.service.registry
    try:
        body = await request.read()
    except web.HTTPRequestEntityTooLarge:
        return html.problem(TOO_LARGE)
    async with registry.use(context.table) as live:
        caller = Caller(live, context.grant)
        try:
            # A browser that leaves must not cancel a commit that is under way.
            reply = await asyncio.shield(ACTIONS[request.match_info["action"]](caller, body))
        except (Refusal, LinkError) as refusal:
            return html.problem(str(refusal))
        except StorageError as error:
            live.fail(error)
            raise
    return web.Response(body=to_json(reply), content_type="application/json", headers=html.HEADERS)
