"""One websocket, from its first frame to its last."""

import asyncio
from collections.abc import AsyncIterator

import structlog
from aiohttp import WSMsgType, web

from tablewarden.rules import FORCIBLE, Command, Refusal, parse
from tablewarden.service.protocol import inbound
from tablewarden.service.protocol.outbound import Answer, Error, Reply, Welcome
from tablewarden.service.protocol.reading import MAX_FRAME, LinkError, check_version, read
from tablewarden.service.protocol.world import Json
from tablewarden.service.service import Service
from tablewarden.service.storage.access import Grant, RevokedError
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.systems import profile_for
from tablewarden.service.tables import disputes
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.peer import Peer
from tablewarden.service.tables.registry import REVOKED
from tablewarden.service.tables.table import Author
from tablewarden.service.websocket import handlers, rate_limiter, refusals
from tablewarden.service.websocket.command_ids import CommandIds
from tablewarden.service.websocket.revocation import revoke_former_gms

PING_SECONDS = 20
"""Well inside the minute after which proxies drop an idle socket."""

FRAMES_A_TURN = 8
"""How many waiting frames are handled before other connections get a turn."""

NEVER_ARRIVED = "That never reached Tablewarden’s ledger, and cost nothing."
HARMLESS_IN_CONFLICT = (
    inbound.AskResolve,
    inbound.AskSetup,
    inbound.AskConsole,
    inbound.AskHistory,
)

log = structlog.get_logger()


async def serve(
    service: Service, request: web.Request, grant: Grant | None = None
) -> web.WebSocketResponse:
    """With a `grant` from a console's cookie, the connection needs no `hello`."""
    socket = web.WebSocketResponse(
        heartbeat=PING_SECONDS, max_msg_size=2 * MAX_FRAME, compress=False, timeout=2
    )
    await socket.prepare(request)
    if transport := request.transport:
        # A client that leaves must not cancel a commit that is under way.
        await asyncio.shield(_attend(service, Peer(request, socket), transport, grant))
    return socket


async def _attend(
    service: Service, peer: Peer, transport: asyncio.Transport, grant: Grant | None
) -> None:
    frames = _frames(peer.socket)
    peer.user = grant.user if grant else None
    try:
        if grant is None and not transport.is_closing():
            async with service.authenticator.handshakes.wait(transport):
                grant = await _open(service, peer, frames)
        if grant and grant.table:
            peer.grant, peer.label = grant.id, grant.label
            async with service.registry.visit(grant.table) as live:
                service.registry.check_admission(live, peer)
                await Connection(service, live, peer).run(frames)
    except LinkError as error:
        peer.send(error.frame())
    except StorageError as error:
        log.error("storage failed", table=grant and grant.table, cause=str(error))
        peer.send(Error(code="storage", message=str(error)))
    peer.hang_up()
    await peer.flushed()
    if transport.get_write_buffer_size():
        transport.abort()  # It does not read, so it would never hear that the socket closes.


async def _frames(socket: web.WebSocketResponse) -> AsyncIterator[str | bytes]:
    count = 0
    async for message in socket:
        if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            return
        if not message.data:  # These weigh nothing, so a flood of them meets no backpressure.
            raise LinkError("malformed", "A frame cannot be empty.")
        yield message.data
        count += 1
        if not count % FRAMES_A_TURN:
            await asyncio.sleep(0)


async def _open(service: Service, peer: Peer, frames: AsyncIterator[str | bytes]) -> Grant | None:
    async for data in frames:
        check_version(data)
        match frame := read(data):
            case inbound.Pair():
                peer.send(await service.authenticator.pair(frame, peer.origin))
            case inbound.Hello():
                peer.user, peer.world = frame.user, frame.world
                return await service.authenticator.admit(frame, peer.origin)
            case _:
                raise LinkError("unauthenticated", "Say “hello” with a token first.")
    return None


class Connection:
    """Handles one frame at a time, so a client's frames take effect in the order sent."""

    def __init__(self, service: Service, live: LiveTable, peer: Peer) -> None:
        self._service, self._live, self._peer = service, live, peer
        self._rate_limiter = rate_limiter.RateLimiter()
        self._ids = CommandIds(live.table, peer.grant)

    async def run(self, frames: AsyncIterator[str | bytes]) -> None:
        live, peer = self._live, self._peer
        world = peer.world or live.table.meta.world
        profile = profile_for(world.system if world else "", live.table.meta.paths)
        peer.send(
            Welcome(
                table=live.table.id,
                version=self._service.version,
                watch=profile.watch,
                pc_types=profile.pc_types,
            )
        )
        live.join(peer)
        try:
            async for data in frames:
                if peer not in live.peers:
                    break
                await self._receive(data)
        finally:
            live.leave(peer)

    async def _receive(self, data: str | bytes) -> None:
        try:
            frame = await self._read(data)
            if frame and (error := await self._attempt(frame, len(data))):
                await refusals.refuse(self._live, self._peer, frame, data, error)
        except StorageError as failure:
            # No command is answered, since only the file knows whether it was recorded.
            self._live.fail(failure)
            self._live.leave(self._peer)
            self._peer.hang_up()

    async def _read(self, data: str | bytes) -> inbound.Inbound | None:
        try:
            return read(data)
        except LinkError as error:
            return await refusals.refuse_unread(self._live, self._peer, data, error)

    async def _attempt(self, frame: inbound.Inbound, size: int) -> LinkError | None:
        """Returns why the frame was refused, if it was."""
        try:
            await self._handle(frame, size)
        except LinkError as error:
            return error
        except RevokedError:
            return LinkError("unauthenticated", REVOKED)
        except StorageError:
            raise
        except Exception:
            # The table plays on: a catch-up would bring the same frame again and again.
            log.exception("internal error", table=self._live.table.id)
            return LinkError("internal", "Tablewarden hit a fault. Its log has details.")
        return None

    async def _handle(self, frame: inbound.Inbound, size: int) -> None:
        live, peer = self._live, self._peer
        match frame:
            case inbound.Command() | inbound.Lookup():
                disputes.check_may_play(live, peer)
                await self._command(frame, self._author(frame.user, size))
            case inbound.Ask(question=inbound.AskReview(chapter=chapter)):
                author = self._author(frame.user, size, rate_limiter.QUESTION)
                handlers.send_review(self._service, live, peer, author, frame, chapter)
            case inbound.Ask():
                if not isinstance(frame.question, HARMLESS_IN_CONFLICT):
                    disputes.check_may_play(live, peer)
                author = self._author(frame.user, size, rate_limiter.QUESTION)
                data = await handlers.reply(self._service, live, peer, author, frame.question)
                if isinstance(frame.question, inbound.AskResolve) and not frame.question.preview:
                    await disputes.note_choice(live, peer)
                await peer.answer(Reply(id=frame.id, user=frame.user, data=data))
            case inbound.Claim() if peer.world:
                live.claim(peer, frame.checkpoint)
                await disputes.note_claim(live, peer)
            case inbound.Release():
                live.release(peer)
            case inbound.Refresh():
                if peer is live.writer:
                    self._author(frame.user, size)
                live.resend_view(peer, frame.user or peer.user)
            case inbound.Pair() | inbound.Hello() | inbound.Claim():
                raise LinkError("malformed", f"“{frame.type}” makes no sense on this connection.")
            case _ if peer is not live.writer:
                raise LinkError("not_writer", "Another tab holds the writer’s role.")
            case inbound.Ack():
                await live.hear_ack(frame)
            case inbound.Saved():
                await live.hear_saved(frame.checkpoint)
            case inbound.Users():
                await self._users(frame)
            case _:
                await live.hear_fact(frame)

    async def _users(self, fact: inbound.Users) -> None:
        """The web pages read who is a GM from the file, so a change is saved at once."""
        live = self._live
        before, gms = set(live.cache.gms()), {user.id for user in fact.users if user.gm}
        await live.hear_fact(fact)
        if gms != before:
            await live.table.save()
        if fact.users:
            await revoke_former_gms(self._service, live.table.id, before, gms)

    def _author(self, user: str | None, size: int, cost: int = 1) -> Author:
        """Who acts, if this connection may speak for them and they have not said too much."""
        live, peer = self._live, self._peer
        if peer.world and peer is not live.writer and user not in (None, peer.user):
            raise LinkError("not_writer", "Only the writer passes on other users’ commands.")
        author = live.author(peer, user)
        if not author.viewer.gm:
            self._rate_limiter.take(author.viewer.user, size, cost)
        return author

    async def _command(self, frame: inbound.Command | inbound.Lookup, author: Author) -> None:
        """Looking an id up takes it, so that its command can never land later."""
        command: Command | Refusal = Refusal("unknown", NEVER_ARRIVED)
        if isinstance(frame, inbound.Command):
            command = _parsed(frame.command)
        id = await self._ids.stored(frame.id, author.viewer.user)
        entry = await self._live.table.submit(command, author, id=id)
        expired = entry.message == NEVER_ARRIVED
        sent = command.as_data() if isinstance(command, Command) else {}
        if isinstance(frame, inbound.Command) and not expired and entry.command != sent:
            raise LinkError(
                "refused",
                f"The id “{frame.id}” was already used for another command, in entry "
                f"{entry.number}. Nothing was done. Give each command an id of its own.",
            )
        if author.viewer.gm:
            self._rate_limiter.hear_gm()
        await self._peer.answer(
            Answer(
                id=frame.id,
                user=frame.user,
                result="expired" if expired else entry.result,
                message=entry.message or next(iter(entry.lines(author.viewer)), ""),
                entry=entry.number,
                forcible=author.viewer.gm and entry.result in FORCIBLE,
            )
        )


def _parsed(data: Json) -> Command | Refusal:
    try:
        return parse(data)
    except Refusal as refusal:
        return refusal
