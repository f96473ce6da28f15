"""The Discord page and its forms. The `discord` package is loaded at their first use."""

from typing import TYPE_CHECKING, Any

from aiohttp import web

from tablewarden.service.review.formatting import Zone
from tablewarden.service.web import html
from tablewarden.service.web.html import PageError
from tablewarden.service.web.review import composed
from tablewarden.service.web.sign_in import PageContext, for_gms

if TYPE_CHECKING:
    from tablewarden.service.discord.post_queue import PostQueue

routes = web.RouteTableDef()


@routes.get("/t/{table}/discord")
@for_gms
async def page(context: PageContext) -> web.Response:
    return await _page(context, done=context.request.query.get("done", ""))


async def _page(context: PageContext, status: int = 200, **values: Any) -> web.Response:
    from tablewarden.service.discord import actions

    overview = await context.service.discord(context.table).queue.change(actions.overview)
    values = {"done": "", "problem": "", "channel": None} | values | overview._asdict()
    zone = Zone(context.zone)
    return await html.page("discord.html", status, table=context.name, zone=zone, **values)


@routes.post("/t/{table}/discord")
@for_gms
async def act(context: PageContext) -> web.Response:
    from tablewarden.service.discord.address import DiscordError

    follower = context.service.discord(context.table)
    try:
        done = await _act(context, follower.queue)
    except DiscordError as error:
        channel = (await context.request.post()).get("channel")
        return await _page(context, 409, problem=str(error), channel=channel)
    follower.wake()
    raise web.HTTPSeeOther(f"discord?done={done}" if done else "discord")


async def _act(context: PageContext, queue: "PostQueue") -> str:
    """Returns a word by which the page says what was done."""
    from tablewarden.service.discord import actions
    from tablewarden.service.discord.store import CHANNELS, Choices

    form = await context.request.post()
    channel = next((each for each in CHANNELS if each == form.get("channel")), None)
    about_a_post = {"remove": actions.remove, "retry": actions.retry, "dismiss": actions.dismiss}
    match form.get("do"):
        case "test" if channel:
            pasted = str(form.get("address", ""))
            await actions.test(queue, channel, pasted, context.name, context.zone)
            return channel
        case "disconnect" if channel:
            await queue.change(actions.disconnect, channel)
        case "choose":
            choices = Choices.model_validate({"recap": form.get("recap"), "play": "play" in form})
            await queue.change(actions.choose, choices, context.zone)
            return "choices"
        case "recap":
            await queue.change(actions.post_recap, await composed(context, "preview"))
            return "recap"
        case "hurry":
            await queue.change(actions.hurry)
        case str(action) if action in about_a_post:
            await queue.change(about_a_post[action], str(form.get("post")))
        case _:
            raise PageError(400, "That cannot be done", "Reload the Discord page, and try again.")
    return ""


@routes.get("/t/{table}/recap")
@for_gms
async def recap(context: PageContext) -> web.Response:
    """Where a reminder leads: the composer, at the game session whose recap waits."""
    queue = context.service.discord(context.table).queue
    unposted = await queue.change(lambda store: store.state.unposted)
    raise web.HTTPSeeOther(f"export?chapter={unposted.chapter}" if unposted else "export")
