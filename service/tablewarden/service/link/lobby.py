"""The open tables of one process. They share nothing, and an empty one is closed."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from functools import partial

import structlog
from filelock import BaseFileLock

from tablewarden.rules.core.play import Dice
from tablewarden.service.link.archivist import Archivist
from tablewarden.service.link.background_check import BackgroundCheck
from tablewarden.service.link.frames import LinkError
from tablewarden.service.link.painter import Painter
from tablewarden.service.link.room import Room
from tablewarden.service.link.seat import Seat
from tablewarden.service.storage.database import StorageError
from tablewarden.service.storage.folder import Folder
from tablewarden.service.table import Table, fair_dice

IDLE_SECONDS = 60
"""How long an empty table stays open, which spares a reloading tab the wait."""
MAX_SEATS = 64
"""Connections to one table. Players share the writer's."""

REVOKED = "The GM revoked this pairing."

log = structlog.get_logger()


class Lobby:
    def __init__(self, folder: Folder, dice: Dice = fair_dice) -> None:
        self.folder, self._dice = folder, dice
        self.rooms: dict[str, Room] = {}
        self._painter, self._archivist = Painter(), Archivist(folder)
        self._checker = BackgroundCheck()
        self._locks: dict[str, BaseFileLock] = {}
        self._failed: set[str] = set()
        self._revoked: set[str] = set()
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
                opened = await asyncio.to_thread(self._open, table)
                room = self.rooms[table] = Room(opened, self._painter, on_failure=self._fail)
                opened.listeners.append(partial(self._archivist.hear, room))
                if opened.ledger.file.unchecked:
                    self._checker.check(room)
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

    def _open(self, table: str) -> Table:
        """A table that failed must prove that it can be written before anyone is welcomed, so
        that a full disk shows as the reason for a refusal, and not as a link that keeps dropping.
        """
        with ExitStack() as undo:
            lock = self.folder.occupy(table)
            undo.callback(lock.release)
            opened = Table(self.folder.ledger(table), self._dice)
            undo.callback(opened.ledger.close)
            if table in self._failed:
                opened.ledger.prove_writable()
                self._failed.discard(table)
            undo.pop_all()
        self._locks[table] = lock
        return opened

    def check_admission(self, room: Room, seat: Seat) -> None:
        """Its pairing may have been revoked while the table was being opened."""
        if seat.grant in self._revoked:
            raise LinkError("unauthenticated", REVOKED)
        if len(room.seats) >= MAX_SEATS:
            raise LinkError("busy", f"This table has {MAX_SEATS} connections. Close some tabs.")

    def expel(self, table: str, grant: str) -> None:
        """Closes the sockets of a token or cookie that was revoked."""
        self._revoked.add(grant)
        if (room := self.rooms.get(table)) is None:
            return
        for seat in [seat for seat in room.seats if seat.grant == grant]:
            room.leave(seat)
            seat.send(LinkError("unauthenticated", REVOKED).frame())
            seat.hang_up()

    def _fail(self, room: Room) -> None:
        self._failed.add(room.table.ledger.path.stem)
        self._shut(room)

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
                finally:
                    self._locks.pop(table).release()

    async def close(self) -> None:
        await self._archivist.finish()
        await self._checker.stop()
        for room in list(self.rooms.values()):
            self._shut(room)
        await asyncio.gather(*self._closing)
