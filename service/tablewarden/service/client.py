"""A Python client for bots, tools and tests. It acts as a GM of one table."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from websockets import ConnectionClosed
from websockets.asyncio.client import ClientConnection, connect

from tablewarden.service.address import DEFAULT_ADDRESS, parse_address
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.outbound import Answer

Frame = dict[str, Any]


class ServiceError(Exception):
    """The service refused a frame, or went away. A refused command is an `Answer` instead."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def link_url(address: str) -> str:
    """From `localhost:30110`, `http://…`, `https://…/` or `wss://…`."""
    url = parse_address(address) / "link"
    return str(url.with_scheme(url.scheme.replace("http", "ws")))


async def _open(socket: ClientConnection, **frame: Any) -> Frame:
    await socket.send(json.dumps({"protocol": PROTOCOL, **frame}))
    answer: Frame = json.loads(await socket.recv())
    if answer["type"] == "error":
        raise ServiceError(answer["code"], answer["message"])
    return answer


def _dial(address: str) -> connect:
    return connect(link_url(address), compression=None, max_size=None, proxy=None)


async def pair(code: str, address: str = DEFAULT_ADDRESS, label: str = "Program") -> str:
    """Trades a pairing code for a token. Keep it: a code works once."""
    async with _dial(address) as socket:
        return str((await _open(socket, type="pair", code=code, label=label))["token"])


class Client:
    def __init__(self, socket: ClientConnection, welcome: Frame) -> None:
        self.table: str = welcome["table"]
        self.view: dict[str, Frame] = {}
        """The GM's view, by part, kept up to date."""
        self._socket = socket
        self._waiting: dict[str, asyncio.Future[Frame]] = {}
        self._news = asyncio.Event()
        self._ended: ServiceError | None = None

    @classmethod
    @asynccontextmanager
    async def connect(cls, token: str, address: str = DEFAULT_ADDRESS) -> AsyncIterator[Self]:
        async with _dial(address) as socket:
            client = cls(socket, await _open(socket, type="hello", token=token))
            reader = asyncio.create_task(client._read())
            try:
                await client.until(lambda view: "table" in view)
                yield client
            finally:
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

    async def until(self, condition: Callable[[dict[str, Frame]], object]) -> None:
        """Waits for the view to meet a condition."""
        while not condition(self.view):
            if self._ended:
                raise self._ended
            self._news.clear()
            await self._news.wait()

    async def _request(self, *, id: str | None, **frame: Any) -> Frame:
        if self._ended:
            raise self._ended
        id = id or secrets.token_hex(8)
        answered = self._waiting.setdefault(id, asyncio.get_running_loop().create_future())
        with suppress(ConnectionClosed):  # The reader fails every waiting request.
            await self._socket.send(json.dumps({"id": id, **frame}))
        return await asyncio.shield(answered)

    async def _read(self) -> None:
        ended = ServiceError("closed", "The service closed the connection.")
        with suppress(ConnectionClosed):
            async for data in self._socket:
                frame = json.loads(data)
                if frame["type"] == "views":
                    self._see(frame["views"])
                elif frame["type"] != "error":
                    if waiting := self._waiting.pop(frame.get("id"), None):
                        waiting.set_result(frame)
                elif waiting := self._waiting.pop(frame["id"], None):
                    waiting.set_exception(ServiceError(frame["code"], frame["message"]))
                else:
                    ended = ServiceError(frame["code"], frame["message"])
                    break
        self._ended = ended
        self._news.set()
        for waiting in self._waiting.values():
            waiting.set_exception(ended)

    def _see(self, views: list[Frame]) -> None:
        for view in views:
            parts = view["parts"] if view["whole"] else self.view | view["parts"]
            self.view = {key: part for key, part in parts.items() if part}
        self._news.set()
