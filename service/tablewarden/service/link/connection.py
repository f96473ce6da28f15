"""One websocket, from its first frame to its last."""

import asyncio
from collections.abc import AsyncIterator

import structlog
from aiohttp import WSMsgType, web

from tablewarden.rules import Refusal
from tablewarden.rules.refusals import FORCIBLE
from tablewarden.service.foundry.conflicts import conflict
from tablewarden.service.link import questions, rations
from tablewarden.service.link.frames import MAX_FRAME, LinkError, check_version, read
from tablewarden.service.link.room import Room
from tablewarden.service.link.seat import Seat
from tablewarden.service.protocol import inbound
from tablewarden.service.protocol.outbound import Answer, Error, Reply, Welcome
from tablewarden.service.service import Service
from tablewarden.service.storage.access import Grant
from tablewarden.service.storage.database import StorageError
from tablewarden.service.systems import profile_for
from tablewarden.service.table import Author

PING_SECONDS = 20
"""Well inside the minute after which proxies drop an idle socket."""

FRAMES_A_TURN = 8
"""How many waiting frames are handled before other connections get a turn."""

NEVER_ARRIVED = "That never reached Tablewarden’s ledger, and cost nothing."
HARMLESS_IN_CONFLICT = (inbound.AskResolve, inbound.AskSetup, inbound.AskConsole)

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
        await asyncio.shield(_attend(service, Seat(request, socket), transport, grant))
    return socket


async def _attend(
    service: Service, seat: Seat, transport: asyncio.Transport, grant: Grant | None
) -> None:
    frames = _frames(seat.socket)
    try:
        if grant is None and not transport.is_closing():
            async with service.gate.doorstep.wait(transport):
                grant = await _open(service, seat, frames)
        if grant and grant.table:
            seat.grant, seat.label, seat.user = grant.id, grant.label, seat.user or grant.user
            async with service.lobby.visit(grant.table) as room:
                service.lobby.check_admission(room, seat)
                await Connection(service, room, seat).run(frames)
    except LinkError as error:
        seat.send(error.frame())
    except StorageError as error:
        log.error("storage failed", table=grant and grant.table, cause=str(error))
        seat.send(Error(code="storage", message=str(error)))
    seat.hang_up()
    await seat.flushed()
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


async def _open(service: Service, seat: Seat, frames: AsyncIterator[str | bytes]) -> Grant | None:
    async for data in frames:
        check_version(data)
        match frame := read(data):
            case inbound.Pair():
                seat.send(await service.gate.pair(frame, seat.origin))
            case inbound.Hello():
                seat.user, seat.world = frame.user, frame.world
                return await service.gate.admit(frame, seat.origin)
            case _:
                raise LinkError("unauthenticated", "Say “hello” with a token first.")
    return None


class Connection:
    """Handles one frame at a time, so a client's frames take effect in the order sent."""

    def __init__(self, service: Service, room: Room, seat: Seat) -> None:
        self._service, self._room, self._seat = service, room, seat
        self._rations = rations.Rations()
        self._in_conflict = False

    async def run(self, frames: AsyncIterator[str | bytes]) -> None:
        room, seat = self._room, self._seat
        world = seat.world or room.table.memo.world
        profile = profile_for(world.system if world else "", room.table.memo.paths)
        seat.send(
            Welcome(
                table=room.table.id,
                version=self._service.version,
                watch=profile.watch,
                pc_types=profile.pc_types,
            )
        )
        room.join(seat)
        try:
            async for data in frames:
                if seat not in room.seats:
                    break
                await self._receive(data)
        finally:
            room.leave(seat)

    async def _receive(self, data: str | bytes) -> None:
        try:
            await self._handle(read(data), len(data))
        except LinkError as error:
            await self._seat.answer(error.reply_to(data))
        except StorageError as error:
            # No command is answered, since only the file knows whether it was recorded.
            self._room.fail(error)
            self._room.leave(self._seat)
            self._seat.hang_up()
        except Exception:
            # The table plays on: a catch-up would bring the same frame again and again.
            log.exception("internal error", table=self._room.table.id)
            fault = LinkError("internal", "Tablewarden hit a fault. Its log has details.")
            await self._seat.answer(fault.reply_to(data))

    async def _handle(self, frame: inbound.Inbound, size: int) -> None:
        room, seat = self._room, self._seat
        match frame:
            case inbound.Command() | inbound.Lookup():
                self._check_no_conflict()
                await self._command(frame, self._author(frame.user, size))
            case inbound.Ask(question=inbound.AskReview(chapter=chapter)):
                author = self._author(frame.user, size, rations.QUESTION)
                questions.send_review(self._service, room, seat, author, frame, chapter)
            case inbound.Ask():
                if not isinstance(frame.question, HARMLESS_IN_CONFLICT):
                    self._check_no_conflict()
                author = self._author(frame.user, size, rations.QUESTION)
                data = await questions.reply(self._service, room, seat, author, frame.question)
                await seat.answer(Reply(id=frame.id, user=frame.user, data=data))
            case inbound.Claim() if seat.world:
                room.claim(seat, frame.checkpoint)
                self._in_conflict = seat is not room.writer and bool(
                    conflict(room.table, seat.world, frame.checkpoint)
                )
            case inbound.Release():
                room.release(seat)
            case inbound.Refresh():
                if seat is room.writer:
                    self._author(frame.user, size)
                room.resend_view(seat, frame.user)
            case inbound.Pair() | inbound.Hello() | inbound.Claim():
                raise LinkError("malformed", f"“{frame.type}” makes no sense on this connection.")
            case _ if seat is not room.writer:
                raise LinkError("not_writer", "Another tab holds the writer’s role.")
            case inbound.Ack():
                await room.hear_ack(frame)
            case inbound.Saved():
                await room.hear_saved(frame.checkpoint)
            case _:
                await room.hear_fact(frame)

    def _check_no_conflict(self) -> None:
        """A copied or restored world must not play on a ledger that may not be its own."""
        if self._in_conflict:
            raise LinkError("refused", "This world and the ledger disagree. Settle that first.")

    def _author(self, user: str | None, size: int, cost: int = 1) -> Author:
        """Who acts, if this connection may speak for them and they have not said too much."""
        room, seat = self._room, self._seat
        if seat.world and seat is not room.writer and user not in (None, seat.user):
            raise LinkError("not_writer", "Only the writer passes on other users’ commands.")
        author = room.author(seat, user)
        if not author.viewer.gm:
            self._rations.take(author.viewer.user, size, cost)
        return author

    async def _command(self, frame: inbound.Command | inbound.Lookup, author: Author) -> None:
        """Ids are each user's own. Looking one up takes it, so that it can never land later."""
        command = (
            frame.command
            if isinstance(frame, inbound.Command)
            else Refusal("unknown", NEVER_ARRIVED)
        )
        id = f"user:{author.viewer.user or ''}:{frame.id}"
        entry = await self._room.table.submit(command, author, id=id)
        if author.viewer.gm:
            self._rations.hear_gm()
        await self._seat.answer(
            Answer(
                id=frame.id,
                user=frame.user,
                result="expired" if entry.message == NEVER_ARRIVED else entry.result,
                message=entry.message or next(iter(entry.lines(author.viewer)), ""),
                entry=entry.number,
                forcible=author.viewer.gm and entry.result in FORCIBLE,
            )
        )
