"""One websocket, from its first frame to its last."""

import asyncio
from collections.abc import AsyncIterator

import structlog
from aiohttp import WSMsgType, web

from tablewarden.rules import Notice
from tablewarden.service import pairing_requests
from tablewarden.service.limits import HandshakeLimits, RateLimiter
from tablewarden.service.protocol import frames
from tablewarden.service.protocol.frames import Error, Welcome
from tablewarden.service.protocol.reading import (
    MAX_FRAME,
    TOO_DEEP,
    LinkError,
    RefusedFrame,
    check_version,
    inspect_refused,
    read,
)
from tablewarden.service.service import Service
from tablewarden.service.storage.access import Grant
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.systems import profile_for
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.peer import Peer
from tablewarden.service.websocket.calls import Call, CommandIds
from tablewarden.service.websocket.handlers import as_link_errors, dispatch

PING_SECONDS = 20
"""Well inside the minute after which proxies drop an idle socket."""

FRAMES_A_TURN = 8
"""How many waiting frames are handled before other connections get a turn."""

SUBJECTS = {
    "users": "the users",
    "message": "a chat message",
    "deleted": "a deleted chat message",
    "actors": "a sheet",
    "combat": "a combat",
    "scene": "the active map",
    "clock": "the world’s time",
    "caught_up": "what was missed",
    "ack": "a change that Tablewarden asked for",
    "saved": "the checkpoint",
}
"""Of the writer's reports, by frame type."""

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
        user_agent = request.headers.get("User-Agent", "")
        # A client that leaves must not cancel a commit that is under way.
        await asyncio.shield(_run(service, Peer(request, socket), transport, grant, user_agent))
    return socket


async def _run(
    service: Service, peer: Peer, transport: asyncio.Transport, grant: Grant | None, user_agent: str
) -> None:
    incoming = _incoming(peer.socket)
    peer.user = grant.user if grant else None
    other_release = False
    try:
        if grant is None and not transport.is_closing():
            async with service.authenticator.handshakes.wait(transport):
                opening = await _opening(service, peer, incoming)
                if isinstance(opening, frames.Hello):
                    grant = await service.authenticator.admit(opening, peer.origin)
                    other_release = opening.version not in (None, service.version)
            if isinstance(opening, frames.RequestPairing):
                await _wait_for_allow(service, peer, transport, opening, incoming)
        if grant and grant.table:
            peer.grant, peer.label = grant.id, grant.label
            await service.authenticator.note_use(grant, user_agent)
            async with service.registry.use(grant.table) as live:
                service.registry.check_admission(live, peer)
                await Connection(service, live, peer, other_release).run(incoming)
    except LinkError as error:
        peer.send(error.frame())
    except StorageError as error:
        log.error("storage failed", table=grant and grant.table, cause=str(error))
        peer.send(Error(code="storage", message=str(error)))
    peer.close()
    await peer.flushed()
    if transport.get_write_buffer_size():
        transport.abort()  # It does not read, so it would never hear that the socket closes.
    if grant:
        await service.authenticator.note_use(grant, user_agent)


async def _incoming(socket: web.WebSocketResponse) -> AsyncIterator[str | bytes]:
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


async def _opening(
    service: Service, peer: Peer, incoming: AsyncIterator[str | bytes]
) -> frames.Hello | frames.RequestPairing | None:
    """Trades any code for a token, and returns the frame that says what the connection is for."""
    async for data in incoming:
        other_release = check_version(data) not in (None, service.version)
        match frame := read(data, other_release):
            case frames.RequestPairing():
                return frame
            case frames.Pair():
                peer.send(await service.authenticator.pair(frame, peer.origin))
            case frames.Hello():
                peer.user, peer.world, peer.takes_patches = frame.user, frame.world, frame.patches
                peer.fetches_forms = frame.fetches_forms
                return frame
            case _:
                raise LinkError("unauthenticated", "Say “hello” with a token first.")
    return None


async def _wait_for_allow(
    service: Service,
    peer: Peer,
    transport: asyncio.Transport,
    frame: frames.RequestPairing,
    incoming: AsyncIterator[str | bytes],
) -> None:
    """Only this connection hears the answer, and the request ends with it."""

    def answer(last: frames.Paired | Error) -> None:
        peer.send(last)
        peer.close()

    expired = LinkError("expired", "Nobody pressed Allow in time.")
    # Limits of its own, so that a flood of other connections cannot end the wait.
    async with HandshakeLimits().wait(transport, pairing_requests.REQUEST_SECONDS, expired):
        known = await asyncio.to_thread(service.access.has_paired, peer.origin or "")
        with service.authenticator.requests.listing(frame, peer.origin, known, answer) as request:
            peer.send(frames.PairingRequested(number=request.number))
            await anext(incoming, None)


class Connection:
    """Handles one frame at a time, so a client's frames take effect in the order sent."""

    def __init__(self, service: Service, live: LiveTable, peer: Peer, other_release: bool) -> None:
        self._service, self._live, self._peer = service, live, peer
        self._other_release = other_release
        self._rate_limiter = RateLimiter()
        self._ids = CommandIds(live.table, peer.grant)

    async def run(self, incoming: AsyncIterator[str | bytes]) -> None:
        live, peer = self._live, self._peer
        world = peer.world or live.table.meta.world
        profile = profile_for(world.system if world else "", live.table.meta.paths)
        peer.send(
            Welcome(
                table=live.table.id,
                version=self._service.version,
                watch=live.cache.watch_with(profile),
                pc_types=profile.pc_types,
                installs_module=self._service.install_module is not None,
            )
        )
        live.join(peer)
        try:
            async for data in incoming:
                if peer not in live.peers:
                    break
                await self._receive(data)
        finally:
            live.leave(peer)

    async def _receive(self, data: str | bytes) -> None:
        try:
            frame = await self._read(data)
            if frame and (error := await self._attempt(frame, len(data))):
                await self._refuse(frame, data, error)
        except StorageError as failure:
            # No command is answered, since only the file knows whether it was recorded.
            self._live.fail(failure)
            self._live.leave(self._peer)
            self._peer.close()

    async def _read(self, data: str | bytes) -> frames.Inbound | None:
        """Of a writer's report that is nested too deep, the rest is still used."""
        try:
            return read(data, self._other_release)
        except LinkError as error:
            refused = await asyncio.to_thread(inspect_refused, data)
            await self._send_error(
                refused, LinkError("malformed", TOO_DEEP) if refused.shallow else error
            )
            return refused.shallow if self._is_report(refused) else None

    async def _attempt(self, frame: frames.Inbound, size: int) -> LinkError | None:
        """Returns why the frame was refused, if it was."""
        call = Call(self._service, self._live, self._peer, self._rate_limiter, self._ids, size)
        try:
            with as_link_errors(call):
                await dispatch(call, frame)
        except LinkError as error:
            return error
        return None

    async def _refuse(self, frame: frames.Inbound, data: str | bytes, error: LinkError) -> None:
        if isinstance(frame, frames.Command | frames.Lookup | frames.Ask):
            await self._peer.answer(error.frame(frame.id, frame.user))
        else:
            refused = await asyncio.to_thread(inspect_refused, data)
            await self._send_error(refused._replace(shallow=None), error)

    async def _send_error(self, refused: RefusedFrame, error: LinkError) -> None:
        """Nobody waits for the error of a writer's report, so the GM gets a notice too."""
        await self._peer.answer(error.frame(refused.id, refused.user))
        if not self._is_report(refused):
            return
        text = _notice(refused, error)
        if all(notice.text != text for notice in self._live.table.state.all(Notice)):
            await self._live.cache.tell_gm("failure", text)

    def _is_report(self, refused: RefusedFrame) -> bool:
        return self._peer is self._live.lease.holder and refused.type in SUBJECTS


def _notice(report: RefusedFrame, error: LinkError) -> str:
    subject = SUBJECTS[report.type or ""]
    if report.actor:
        subject += f" ({report.actor})"
    if report.shallow:
        return f"Tablewarden left out part of Foundry’s report of {subject}. {error}"
    return f"Tablewarden could not use Foundry’s report of {subject}. {error}"
