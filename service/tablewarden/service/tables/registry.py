"""The open tables of one process. They share nothing, and an empty one is closed."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import partial

import structlog
from filelock import BaseFileLock

from tablewarden.rules import Dice, Entry
from tablewarden.service.protocol.reading import LinkError
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.followers import AutoBackup, BackgroundCheck
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.peer import Peer
from tablewarden.service.tables.table import Table, fair_dice

IDLE_SECONDS = 60
"""How long an empty table stays open, which spares a reloading tab the wait."""
MAX_CONNECTIONS = 64
"""Connections to one table. Players share the writer's."""

REVOKED = "The GM revoked this pairing."

log = structlog.get_logger()


class TableRegistry:
    def __init__(self, folder: Folder, dice: Dice = fair_dice) -> None:
        self.folder, self._dice = folder, dice
        self.tables: dict[str, LiveTable] = {}
        self.listeners: list[Callable[[str, Entry], None]] = []
        """Each is called with a table's id and every entry of any table, once it is on disk."""
        self._auto_backup = AutoBackup(folder)
        self._checker = BackgroundCheck()
        self._locks: dict[str, BaseFileLock] = {}
        self._failed: set[str] = set()
        self._revoked: set[str] = set()
        self._opening: dict[str, asyncio.Lock] = {}
        """A table is opened or closed by one task at a time."""
        self._uses = Counter[LiveTable]()
        self._idle: dict[LiveTable, asyncio.TimerHandle] = {}
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def use(self, table: str) -> AsyncIterator[LiveTable]:
        """Keeps a table open while inside. Raises `StorageError`."""
        async with self._opening.setdefault(table, asyncio.Lock()):
            if table not in self.tables:
                opened = await asyncio.to_thread(self._open, table)
                live = self.tables[table] = LiveTable(opened, self._fail)
                opened.listeners.append(partial(self._auto_backup.on_entry, live))
                opened.listeners += [partial(listener, table) for listener in self.listeners]
                if opened.ledger.file.unchecked:
                    self._checker.check(live)
            live = self.tables[table]
        self._uses[live] += 1
        if timer := self._idle.pop(live, None):
            timer.cancel()
        try:
            yield live
        finally:
            self._uses[live] -= 1
            if not self._uses[live]:
                del self._uses[live]
                if self.tables.get(table) is live:
                    loop = asyncio.get_running_loop()
                    self._idle[live] = loop.call_later(IDLE_SECONDS, self._close_soon, live)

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

    def check_admission(self, live: LiveTable, peer: Peer) -> None:
        """Its pairing may have been revoked while the table was being opened."""
        if peer.grant in self._revoked:
            raise LinkError("unauthenticated", REVOKED)
        if len(live.peers) >= MAX_CONNECTIONS:
            raise LinkError(
                "busy", f"This table has {MAX_CONNECTIONS} connections. Close some tabs."
            )

    def disconnect(self, table: str, grant: str) -> None:
        """Closes the sockets of a token or cookie that was revoked."""
        self._revoked.add(grant)
        if (live := self.tables.get(table)) is None:
            return
        for peer in [peer for peer in live.peers if peer.grant == grant]:
            live.leave(peer)
            peer.send(LinkError("unauthenticated", REVOKED).frame())
            peer.close()

    def _fail(self, live: LiveTable) -> None:
        self._failed.add(live.table.ledger.path.stem)
        self._close_soon(live)

    def _close_soon(self, live: LiveTable) -> None:
        if timer := self._idle.pop(live, None):
            timer.cancel()
        task = asyncio.create_task(self._close(live))
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def _close(self, live: LiveTable) -> None:
        table = live.table.ledger.path.stem
        async with self._opening[table]:
            if self.tables.get(table) is live:
                del self.tables[table]
                try:
                    await live.close()
                except StorageError as error:
                    log.error("storage failed", table=table, cause=str(error))
                finally:
                    self._locks.pop(table).release()

    async def close(self) -> None:
        await self._auto_backup.finish()
        await self._checker.stop()
        for live in list(self.tables.values()):
            self._close_soon(live)
        await asyncio.gather(*self._closing)
