"""The open tables of one process. They share nothing, and an empty one is closed."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from tablewarden.rules.core.play import Dice
from tablewarden.service.link.painter import Painter
from tablewarden.service.link.room import Room
from tablewarden.service.protocol.outbound import Error
from tablewarden.service.storage.database import StorageError
from tablewarden.service.storage.folder import Folder
from tablewarden.service.table import Table, fair_dice

IDLE_SECONDS = 60
"""How long an empty table stays open, which spares a reloading tab the wait."""

log = structlog.get_logger()


class Lobby:
    def __init__(self, folder: Folder, dice: Dice = fair_dice) -> None:
        self.folder, self._dice = folder, dice
        self.rooms: dict[str, Room] = {}
        self._painter = Painter()
        self._doors: dict[str, asyncio.Lock] = {}
        """A table is opened or closed by one task at a time."""
        self._guests = Counter[Room]()
        self._idle: dict[Room, asyncio.TimerHandle] = {}
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def visit(self, table: str) -> AsyncIterator[Room]:
        """Keeps a table open while inside. Raises `StorageError`."""
        async with self._doors.setdefault(table, asyncio.Lock()):
            if table not in self.rooms:
                opened = await asyncio.to_thread(Table, self.folder.ledger(table), self._dice)
                self.rooms[table] = Room(opened, self._painter, on_failure=self._shut)
            room = self.rooms[table]
        self._guests[room] += 1
        if timer := self._idle.pop(room, None):
            timer.cancel()
        try:
            yield room
        finally:
            self._guests[room] -= 1
            if not self._guests[room]:
                del self._guests[room]
                if self.rooms.get(table) is room:
                    loop = asyncio.get_running_loop()
                    self._idle[room] = loop.call_later(IDLE_SECONDS, self._shut, room)

    def expel(self, table: str, grant: str) -> None:
        """Closes the sockets of a token or cookie that was revoked."""
        if (room := self.rooms.get(table)) is None:
            return
        for seat in [seat for seat in room.seats if seat.grant == grant]:
            room.leave(seat)
            seat.send(Error(code="unauthenticated", message="The GM revoked this pairing."))
            seat.hang_up()

    def _shut(self, room: Room) -> None:
        if timer := self._idle.pop(room, None):
            timer.cancel()
        task = asyncio.create_task(self._close(room))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def _close(self, room: Room) -> None:
        table = room.table.ledger.path.stem
        async with self._doors[table]:
            if self.rooms.get(table) is room:
                del self.rooms[table]
                try:
                    await room.close()
                except StorageError as error:
                    log.error("storage failed", table=table, cause=str(error))

    async def close(self) -> None:
        for room in list(self.rooms.values()):
            self._shut(room)
        await asyncio.gather(*self._closing)
