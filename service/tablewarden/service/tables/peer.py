"""Who is at the other end of a connection, and the frames on their way to it."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic_core import to_json

from tablewarden.rules import Viewer
from tablewarden.service.protocol.frames import Outbound, Views
from tablewarden.service.protocol.world import Checkpoint, World

MAX_BACKLOG = 16 * 2**20
"""Bytes that may wait for a client before it counts as not reading."""
BEHIND = 2**20
"""With more bytes than this waiting, a client is sent no views. A frame of views counts as this
much at most, so that one large view never gets a client dropped."""


class Peer:
    """Sending never waits, so a slow client delays nobody else. One too slow is dropped."""

    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self.socket, self.origin = socket, request.headers.get("Origin")
        self.grant = ""
        """The id of the token or cookie that let it in."""
        self.label = ""
        self.user: str | None = None
        self.world: World | None = None
        self.takes_patches = False
        """It asked for the changed fields of offers in place of whole parts."""
        self.fetches_forms = True
        """As the dashboard does, which sends no `hello`."""
        self._transport = request.transport
        self.checkpoint: Checkpoint | None = None
        """The checkpoint that its world presented with its last claim."""
        self.in_conflict = False
        """Its last claim found that its world and the ledger disagree."""
        self.viewers: set[Viewer] = set()
        """Those whose whole view it has been sent, so that changes are enough."""
        self.on_drained: Callable[[], None] | None = None
        """Called once, when nothing waits to be sent any more."""
        self._queue: deque[tuple[bytes, int] | None] = deque()
        self._backlog = 0
        self._sender: asyncio.Task[None] | None = None

    @property
    def is_behind(self) -> bool:
        return self._backlog >= BEHIND

    def send(self, frame: Outbound) -> None:
        data = to_json(frame)
        weight = min(len(data), BEHIND) if isinstance(frame, Views) else len(data)
        self._backlog += weight
        if self._backlog > MAX_BACKLOG:
            self._queue.clear()
            if self._transport:
                self._transport.abort()
        else:
            self._enqueue((data, weight))

    async def answer(self, frame: Outbound) -> None:
        """The quickest way out, for the connection's own task, which may wait for its client."""
        if self._sender:
            self.send(frame)
        else:
            with suppress(ConnectionError):
                await self.socket.send_frame(to_json(frame), WSMsgType.TEXT)

    def close(self) -> None:
        """Closes the socket after what is already on its way."""
        self._enqueue(None)

    def _enqueue(self, item: tuple[bytes, int] | None) -> None:
        self._queue.append(item)
        if self._sender is None:
            self._sender = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        with suppress(ConnectionError):
            while self._queue:
                item = self._queue.popleft()
                if item is None:
                    await self.socket.close(code=WSCloseCode.GOING_AWAY)
                else:
                    data, weight = item
                    await self.socket.send_frame(data, WSMsgType.TEXT)
                    self._backlog -= weight
        self._queue.clear()
        self._sender = None
        if (notify := self.on_drained) and not self.is_behind:
            self.on_drained = None
            notify()

    async def flushed(self) -> None:
        if self._sender:
            await asyncio.wait([self._sender], timeout=5)
