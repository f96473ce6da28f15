"""One websocket, from its first frame to its last."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import WSMsgType, web

from tablewarden.rules import Refusal
from tablewarden.rules.refusals import FORCIBLE
from tablewarden.service.link import questions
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

OPENING_SECONDS = 10
PING_SECONDS = 20
"""Well inside the minute after which proxies drop an idle socket."""

NEVER_ARRIVED = "That never reached Tablewarden, and cost nothing."


async def serve(
    service: Service, request: web.Request, grant: Grant | None = None
) -> web.WebSocketResponse:
    """With a `grant` from a console's cookie, the connection needs no `hello`."""
    socket = web.WebSocketResponse(
        heartbeat=PING_SECONDS, max_msg_size=2 * MAX_FRAME, compress=False, timeout=2
    )
    await socket.prepare(request)
    seat = Seat(request, socket)
    frames = _frames(socket)
    try:
        if grant is None:
            async with asyncio.timeout(OPENING_SECONDS):
                grant = await _open(service, seat, frames)
        if grant and grant.table:
            seat.grant, seat.label, seat.user = grant.id, grant.label, seat.user or grant.user
            async with service.lobby.visit(grant.table) as room:
                await Connection(service, room, seat).run(frames)
    except LinkError as error:
        seat.send(error.frame())
    except StorageError as error:
        seat.send(Error(code="storage", message=str(error)))
    except TimeoutError:
        seat.send(Error(code="unauthenticated", message="No “hello” came in time."))
    seat.hang_up()
    await seat.flushed()
    return socket


async def _frames(socket: web.WebSocketResponse) -> AsyncIterator[str | bytes]:
    async for message in socket:
        if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            return
        if len(message.data) > MAX_FRAME:
            raise LinkError("too_large", f"A frame may hold {MAX_FRAME >> 20} MiB at most.")
        yield message.data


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
        frame = None
        try:
            frame = read(data)
            await self._handle(frame)
        except LinkError as error:
            if isinstance(frame, inbound.Command | inbound.Lookup | inbound.Ask):
                self._seat.send(error.frame(frame.id, frame.user))
            else:
                self._seat.send(error.frame())
        except Exception as error:
            self._room.fail(error)
            self._room.leave(self._seat)

    async def _handle(self, frame: inbound.Inbound) -> None:
        room, seat = self._room, self._seat
        match frame:
            case inbound.Command() | inbound.Lookup():
                await self._command(frame)
            case inbound.Ask():
                author = self._author(frame.user)
                data = await questions.reply(self._service, room, seat, author, frame.question)
                seat.send(Reply(id=frame.id, user=frame.user, data=data))
            case inbound.Claim() if seat.world:
                room.claim(seat, frame.checkpoint)
            case inbound.Release():
                room.release(seat)
            case inbound.Refresh():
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

    def _author(self, user: str | None) -> Author:
        room, seat = self._room, self._seat
        if seat.world and seat is not room.writer and user not in (None, seat.user):
            raise LinkError("not_writer", "Only the writer passes on other users’ commands.")
        return room.author(seat, user)

    async def _command(self, frame: inbound.Command | inbound.Lookup) -> None:
        """Ids are each user's own. Looking one up takes it, so that it can never land later."""
        author = self._author(frame.user)
        command = (
            frame.command
            if isinstance(frame, inbound.Command)
            else Refusal("unknown", NEVER_ARRIVED)
        )
        id = f"user:{author.viewer.user or ''}:{frame.id}"
        entry = await self._room.table.submit(command, author, id=id)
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
