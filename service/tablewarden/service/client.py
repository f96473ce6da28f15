"""A Python client for bots, tools and tests. It acts as a GM of one table."""

import asyncio
import json
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import chain
from typing import Any, Self

from websockets import ConnectionClosed
from websockets.asyncio.client import ClientConnection, connect

from tablewarden.service.address import DEFAULT_ADDRESS, parse_address
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.frames import Answer

Frame = dict[str, Any]

TIMEOUT = 30
"""Seconds to wait for each answer, unless told otherwise. None waits for ever."""
CLOSED_BY_SERVICE = "The service closed the connection."


class ServiceError(Exception):
    """The service refused a frame, or went away. A refused command is an `Answer` instead."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class ServiceTimeoutError(ServiceError, TimeoutError):
    """No answer came in time. A command may still land: send it again with the same `id`."""

    def __init__(self, message: str, id: str | None) -> None:
        super().__init__("timeout", message)
        self.id = id


def link_url(address: str) -> str:
    """From `localhost:30110`, `http://…`, `https://…/` or `wss://…`."""
    url = parse_address(address) / "link"
    return str(url.with_scheme(url.scheme.replace("http", "ws")))


@asynccontextmanager
async def _within(
    seconds: float | None, problem: str, id: str | None = None
) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        raise ServiceTimeoutError(f"{problem} within {seconds:g} s.", id) from None


async def _open(socket: ClientConnection, timeout: float | None, **frame: Any) -> Frame:
    try:
        async with _within(timeout, f"The service did not answer “{frame['type']}”"):
            await socket.send(json.dumps({"protocol": PROTOCOL, **frame}))
            answer: Frame = json.loads(await socket.recv())
    except ConnectionClosed as error:
        raise ServiceError("closed", CLOSED_BY_SERVICE) from error
    if answer["type"] == "error":
        raise ServiceError(answer["code"], answer["message"])
    return answer


def _dial(address: str) -> connect:
    return connect(link_url(address), compression=None, max_size=None, proxy=None)


async def pair(
    code: str,
    address: str = DEFAULT_ADDRESS,
    label: str = "Program",
    *,
    timeout: float | None = TIMEOUT,
) -> str:
    """Trades a pairing code for a token. Keep it: a code works once."""
    async with _dial(address) as socket:
        return str((await _open(socket, timeout, type="pair", code=code, label=label))["token"])


class Client:
    def __init__(
        self, socket: ClientConnection, welcome: Frame, timeout: float | None = TIMEOUT
    ) -> None:
        self.table: str = welcome["table"]
        self.view: dict[str, Frame] = {}
        """The GM's view, by part, kept up to date."""
        self.timeout = timeout
        self._socket = socket
        self._waiting: dict[str, deque[asyncio.Future[Frame | None]]] = {}
        """By id, in the order sent, which is the order answered. None means that the link ended."""
        self._news = asyncio.Event()
        self._ended: ServiceError | None = None

    @classmethod
    @asynccontextmanager
    async def connect(
        cls, token: str, address: str = DEFAULT_ADDRESS, *, timeout: float | None = TIMEOUT
    ) -> AsyncIterator[Self]:
        """Calls that still wait when it is left fail with a `ServiceError`."""
        async with _dial(address) as socket:
            client = cls(socket, await _open(socket, timeout, type="hello", token=token), timeout)
            reader = asyncio.create_task(client._read())
            try:
                await client.until(lambda view: "table" in view, timeout=timeout)
                yield client
            finally:
                client._end(ServiceError("closed", "This program closed the connection."))
                reader.cancel()

    async def command(self, do: str, /, **fields: Any) -> Answer:
        return await self.submit({"do": do, **fields})

    async def submit(
        self, command: Frame, *, id: str | None = None, user: str | None = None
    ) -> Answer:
        """Sending the same `id` again is harmless. With `user`, it acts as that Foundry user."""
        return Answer(**await self._request(type="command", id=id, user=user, command=command))

    async def ask(self, kind: str, /, **fields: Any) -> Frame:
        reply = await self._request(type="ask", id=None, question={"kind": kind, **fields})
        return dict(reply["data"])

    async def until(
        self, condition: Callable[[dict[str, Frame]], object], *, timeout: float | None = None
    ) -> None:
        """Waits for the view to meet a condition. Play may take hours, so by default for ever."""
        async with _within(timeout, "The view did not meet the condition"):
            while not condition(self.view):
                if self._ended:
                    raise self._ended
                self._news.clear()
                await self._news.wait()

    async def _request(self, *, id: str | None, **frame: Any) -> Frame:
        if self._ended:
            raise self._ended
        id = id or secrets.token_hex(8)
        data = json.dumps({"id": id, **frame})
        answered: asyncio.Future[Frame | None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(id, deque()).append(answered)
        async with _within(self.timeout, "The service did not answer", id):
            with suppress(ConnectionClosed):  # The reader ends every waiting request.
                await self._socket.send(data)
            answer = await answered
        if answer is None:
            assert self._ended
            raise self._ended
        if answer["type"] == "error":
            raise ServiceError(answer["code"], answer["message"])
        return answer

    async def _read(self) -> None:
        with suppress(ConnectionClosed):
            async for data in self._socket:
                try:
                    self._receive(json.loads(data))
                except (ValueError, LookupError, TypeError) as error:
                    self._end(ServiceError("malformed", f"A frame could not be read: {error!r}"))
        self._end(ServiceError("closed", CLOSED_BY_SERVICE))

    def _receive(self, frame: Frame) -> None:
        if frame["type"] == "views":
            self._see(frame["views"])
        elif waiting := self._waiting.get(frame.get("id", "")):
            _resolve(waiting.popleft(), frame)
            if not waiting:
                del self._waiting[frame["id"]]
        elif frame["type"] == "error":
            self._end(ServiceError(frame["code"], frame["message"]))

    def _end(self, reason: ServiceError) -> None:
        self._ended = self._ended or reason
        self._news.set()
        for answered in chain.from_iterable(self._waiting.values()):
            _resolve(answered, None)

    def _see(self, views: list[Frame]) -> None:
        for view in views:
            parts = view["parts"] if view["whole"] else self.view | view["parts"]
            self.view = {key: part for key, part in parts.items() if part}
        self._news.set()


def _resolve(answered: asyncio.Future[Frame | None], answer: Frame | None) -> None:
    """A call that timed out keeps its place, so that its late answer goes to no other call."""
    if not answered.done():
        answered.set_result(answer)
