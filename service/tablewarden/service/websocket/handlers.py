"""The handler of each frame and question, under its schema and the permissions that it needs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

import structlog

from tablewarden.rules import (
    FORCIBLE,
    Command,
    Entry,
    Pause,
    Refusal,
    Value,
    describe_table,
    parse,
    quote,
    read_only,
    rulebook_of,
)
from tablewarden.service.auth import sign_in_path
from tablewarden.service.foundry import conflicts, setup
from tablewarden.service.foundry.farewell import farewell
from tablewarden.service.foundry.setup_form import setup_form
from tablewarden.service.installer import InstallError
from tablewarden.service.limits import QUESTION_COST
from tablewarden.service.protocol import frames, questions
from tablewarden.service.protocol.reading import LinkError, internal_error
from tablewarden.service.protocol.world import Json
from tablewarden.service.review.request import ReviewError
from tablewarden.service.review.runner import framed_request
from tablewarden.service.storage.access import RevokedError
from tablewarden.service.storage.backups import fork
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.registry import REVOKED
from tablewarden.service.views import log
from tablewarden.service.websocket.calls import (
    Call,
    Permission,
    foundry_tab,
    gm,
    no_conflict,
    writer,
)

Function = TypeVar("Function", bound=Callable[[Call, Any], Awaitable[Json | None]])


class Handler(NamedTuple):
    run: Callable[[Call, Any], Awaitable[Any]]
    needs: tuple[Permission, ...]
    background: bool
    """A question whose reply is slow, so that the connection's next frames do not wait for it."""


HANDLERS: dict[type[Value], Handler] = {}
_background_replies: set[asyncio.Task[None]] = set()


def handles(
    *schemas: type[Value], needs: tuple[Permission, ...] = (), background: bool = False
) -> Callable[[Function], Function]:
    def register(run: Function) -> Function:
        HANDLERS.update(dict.fromkeys(schemas, Handler(run, needs, background)))
        return run

    return register


async def dispatch(call: Call, message: Value) -> Any:
    """Handles a frame, or returns the reply to a question."""
    handler = HANDLERS[type(message)]
    for check in handler.needs:
        check(call)
    return await handler.run(call, message)


@contextmanager
def as_link_errors(call: Call) -> Iterator[None]:
    """Turns what a handler raises into a `LinkError`. A `StorageError` passes, to end the table."""
    try:
        yield
    except (LinkError, StorageError):
        raise
    except RevokedError:
        raise LinkError("unauthenticated", REVOKED) from None
    except Exception:
        # The table plays on: a catch-up would bring the same frame again and again.
        structlog.get_logger().exception("internal error", table=call.live.table.id)
        raise internal_error() from None


# Frames


@handles(frames.Pair, frames.RequestPairing, frames.Hello)
async def on_second_handshake(
    call: Call, frame: frames.Pair | frames.RequestPairing | frames.Hello
) -> None:
    raise LinkError("malformed", f"“{frame.type}” makes no sense on this connection.")


@handles(frames.Claim, needs=(foundry_tab,))
async def on_claim(call: Call, frame: frames.Claim) -> None:
    await call.live.lease.claim(call.peer, frame.checkpoint)


@handles(frames.Release)
async def on_release(call: Call, frame: frames.Release) -> None:
    call.live.lease.release(call.peer)


@handles(frames.Refresh)
async def on_refresh(call: Call, frame: frames.Refresh) -> None:
    if call.is_writer:
        call.on_behalf_of(frame.user)  # It counts against that user's rate limit.
    call.live.resend_view(call.peer, frame.user or call.peer.user)


@handles(frames.Command, needs=(no_conflict,))
async def on_command(call: Call, frame: frames.Command) -> None:
    call = call.on_behalf_of(frame.user)
    command: Command | Refusal
    try:
        command = parse(frame.command, call.live.table.state)
    except Refusal as refusal:
        command = refusal
    entry = await _submit(call, frame.id, command)
    sent = command.as_data() if isinstance(command, Command) else {}
    # A resent spend no longer parses if the GM has since removed it from its ruleset.
    was_removed = isinstance(command, Refusal) and command.reason == "unknown"
    has_its_name = entry.command.get("do") == frame.command.get("do")
    if entry.result != "expired" and entry.command != sent and not (was_removed and has_its_name):
        raise LinkError(
            "refused",
            f"The id “{frame.id}” was already used for another command, in entry "
            f"{entry.number}. Nothing was done. Give each command an id of its own.",
        )
    await _answer(call, frame.id, entry)


@handles(frames.Lookup, needs=(no_conflict,))
async def on_lookup(call: Call, frame: frames.Lookup) -> None:
    """Looking an id up takes it, so that its command can never land later."""
    call = call.on_behalf_of(frame.user)
    text = "That never reached Tablewarden’s ledger, and cost nothing."
    expired = Refusal("expired", text)
    await _answer(call, frame.id, await _submit(call, frame.id, expired))


async def _submit(call: Call, id: str, command: Command | Refusal) -> Entry:
    author = call.author
    stored = await call.ids.stored(id, author.viewer.user)
    return await call.live.table.submit(command, author, id=stored)


async def _answer(call: Call, id: str, entry: Entry) -> None:
    viewer = call.author.viewer
    if viewer.gm:
        call.rate_limiter.on_gm_command()
    await call.peer.answer(
        frames.Answer(
            id=id,
            user=call.user,
            result=entry.result,
            message=entry.message or next(iter(entry.lines(viewer)), ""),
            entry=entry.number,
            forcible=viewer.gm and entry.result in FORCIBLE,
        )
    )


@handles(frames.Ask)
async def on_ask(call: Call, frame: frames.Ask) -> None:
    is_quick = isinstance(frame.question, questions.AskPrice)  # It is asked as a player types.
    call = call.on_behalf_of(frame.user, 1 if is_quick else QUESTION_COST)

    async def reply() -> frames.Reply:
        try:
            data = await dispatch(call, frame.question)
        except Refusal as refusal:
            raise LinkError("refused", refusal.message) from None
        return frames.Reply(id=frame.id, user=frame.user, data=data)

    async def reply_later() -> None:
        try:
            with as_link_errors(call):
                call.peer.send(await reply())
        except LinkError as error:
            call.peer.send(error.frame(frame.id, frame.user))

    if HANDLERS[type(frame.question)].background:
        task = asyncio.create_task(reply_later())
        _background_replies.add(task)
        task.add_done_callback(_background_replies.discard)
    else:
        await call.peer.answer(await reply())


# The writer's reports


@handles(frames.Message, frames.Deleted, frames.Actors, needs=(writer,))
@handles(frames.Combat, frames.Scene, frames.Clock, needs=(writer,))
async def on_fact(call: Call, fact: frames.Fact) -> None:
    await call.live.facts.on_fact(fact)
    call.live.publish()


@handles(frames.CaughtUp, needs=(writer,))
async def on_caught_up(call: Call, fact: frames.CaughtUp) -> None:
    if call.live.lease.finish_catch_up():
        await on_fact(call, fact)


@handles(frames.Users, needs=(writer,))
async def on_users(call: Call, fact: frames.Users) -> None:
    """The web pages read who is a GM from the file, so a change is saved at once."""
    live = call.live
    before, gms = set(live.cache.gms()), {user.id for user in fact.users if user.gm}
    await on_fact(call, fact)
    if gms != before:
        await live.table.save()
    if fact.users:
        await call.service.authenticator.revoke_former_gms(live.table.id, before, gms)


@handles(frames.Ack, needs=(writer,))
async def on_ack(call: Call, ack: frames.Ack) -> None:
    live = call.live
    await live.outbox.acknowledge(ack)
    if ack.actor:
        await live.facts.actors.on_actor(ack.actor)
        live.publish()
    await live.facts.actors.follow_acknowledged()
    live.deliver()


@handles(frames.Saved, needs=(writer,))
async def on_saved(call: Call, frame: frames.Saved) -> None:
    table, checkpoint = call.live.table, frame.checkpoint
    if checkpoint.epoch == table.meta.epoch and checkpoint.entry <= table.last:
        table.remember(checkpoint=checkpoint.entry)
        await call.live.facts.actors.audit()
        await table.save()


# Questions


@handles(questions.AskLease, needs=(no_conflict, gm, writer))
async def ask_lease(call: Call, question: questions.AskLease) -> Json:
    return {}


@handles(questions.AskAmendment, needs=(no_conflict, gm, writer))
async def ask_amendment(call: Call, question: questions.AskAmendment) -> Json:
    return {"update": await call.live.outbox.amendment(question.effect, question.message)}


@handles(questions.AskSetup, needs=(gm,))
async def ask_setup(call: Call, question: questions.AskSetup) -> Json:
    return setup_form(call.live.cache, question.actors).model_dump(mode="json")


@handles(questions.AskConfigure, needs=(no_conflict, gm))
async def ask_configure(call: Call, question: questions.AskConfigure) -> Json:
    preview = await setup.configure(call.live.cache, question.draft, call.author, question.preview)
    return preview.model_dump(mode="json")


@handles(questions.AskEnlist, needs=(no_conflict, gm))
async def ask_enlist(call: Call, question: questions.AskEnlist) -> Json:
    await setup.enlist(call.live.cache, question, call.author)
    return {}


@handles(questions.AskHistory, needs=(gm,))
async def ask_history(call: Call, question: questions.AskHistory) -> Json:
    page = partial(log.page, before=question.before, viewer=call.author.viewer)
    return await call.live.table.read(page)


@handles(questions.AskUndo, needs=(no_conflict, gm))
async def ask_undo(call: Call, question: questions.AskUndo) -> Json:
    rulebook = rulebook_of(call.live.table.state)
    preview = partial(
        log.undo_preview, rulebook=rulebook, number=question.entry, viewer=call.author.viewer
    )
    return await call.live.table.read(preview)


@handles(questions.AskRules)
async def ask_rules(call: Call, question: questions.AskRules) -> Json:
    rulesets = describe_table(read_only(call.live.table.state), for_gm=call.author.viewer.gm)
    return questions.Rules(rulesets=tuple(rulesets)).model_dump(mode="json")


@handles(questions.AskForm)
async def ask_form(call: Call, question: questions.AskForm) -> Json:
    return call.live.form(question.who, question.offer, call.author.viewer)


@handles(questions.AskPrice, needs=(no_conflict,))
async def ask_price(call: Call, question: questions.AskPrice) -> Json:
    state = call.live.table.state
    return quote(read_only(state), parse(question.command, state), call.author.viewer)


@handles(questions.AskFarewell, needs=(no_conflict, gm))
async def ask_farewell(call: Call, question: questions.AskFarewell) -> Json:
    table = call.live.table
    await table.submit(Pause(), call.author)
    return farewell(table.state, table.meta.name)


@handles(questions.AskConsole, needs=(gm,))
async def ask_console(call: Call, question: questions.AskConsole) -> Json:
    author = call.author
    path = await asyncio.to_thread(
        sign_in_path,
        call.service.access,
        [call.live.table.id],
        author.name,
        author.viewer.user,
        question.page,
        call.peer.grant,
    )
    return {"path": path}


@handles(questions.AskInstallModule, needs=(gm,), background=True)
async def ask_install_module(call: Call, question: questions.AskInstallModule) -> Json:
    if call.service.install_module is None:
        raise LinkError("refused", "Only “tablewarden start” installs the module when asked.")
    try:
        await asyncio.to_thread(call.service.install_module)
    except (InstallError, OSError) as error:
        raise LinkError("refused", f"The module was not updated. {error}") from None
    return {}


@handles(questions.AskReview, background=True)
async def ask_review(call: Call, question: questions.AskReview) -> Json:
    request = framed_request(call.live.table.ledger.path, call.author.viewer, question)
    try:
        return await call.service.reports.for_foundry(request)
    except (ReviewError, StorageError) as error:
        raise LinkError("refused", str(error)) from None


@handles(questions.AskResolve, needs=(gm,))
async def ask_resolve(call: Call, question: questions.AskResolve) -> Json:
    service, live, peer = call.service, call.live, call.peer
    table, world, author = live.table, peer.world, call.author
    conflict = None
    if world and not call.is_writer:  # A writer's checkpoint has moved on since its claim.
        conflict = conflicts.conflict(table, world, peer.checkpoint)
    chosen = conflict and next((c for c in conflict.choices if c.value == question.choice), None)
    if not (world and chosen):
        raise LinkError("refused", "There is no such choice to make.")

    resolution = conflicts.resolution(table, world, peer.checkpoint, chosen, question.actors)
    if question.preview:
        return {"lines": list(resolution.lines)}
    reply: Json = {}
    if chosen == conflicts.NEW_TABLE:
        await table.save()
        id = await asyncio.to_thread(fork, service.folder, table.id, world.title)
        async with service.registry.use(id) as copy:
            await conflicts.resolve(copy.table, resolution, author)
        reply["token"] = await asyncio.to_thread(
            service.access.issue, "token", id, label=peer.label, origin=peer.origin
        )
    else:
        rivals = [other for other in live.peers if other.world and other is not peer]
        for other in reversed(rivals):  # Each may belong to the world that loses.
            live.leave(other)
            other.close()
        await conflicts.resolve(table, resolution, author)
    await live.lease.on_resolved(peer)
    return reply
