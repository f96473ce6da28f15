"""Work that follows a table without delaying play: automatic backups and integrity checks."""

import asyncio
import threading
from pathlib import Path

import structlog

from tablewarden.rules import Entry, Event, Report, Session
from tablewarden.service.storage import backups
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.sqlite import DamagedError, StorageError
from tablewarden.service.tables.live import LiveTable

log = structlog.get_logger()


class AutoBackup:
    """Backs a table up whenever a game session ends.

    One copy at a time, so that backups never take the disk or the threads from play.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._due: dict[str, LiveTable] = {}
        self._task: asyncio.Task[None] | None = None

    def on_entry(self, live: LiveTable, entry: Entry) -> None:
        if any(map(_closes_session, entry.events)):
            self._due[live.table.ledger.path.stem] = live
            self._task = self._task or asyncio.create_task(self._work())

    async def finish(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def _work(self) -> None:
        try:
            while self._due:
                table = next(iter(self._due))
                await self._back_up(table, self._due.pop(table))
        finally:
            self._task = None

    async def _back_up(self, table: str, live: LiveTable) -> None:
        try:
            made = await asyncio.to_thread(backups.back_up_and_rotate, self._folder, table)
            log.info("backed up", table=table, file=made.name)
        except DamagedError as damage:
            live.table.ledger.file.mark_damaged(damage)
            live.fail(damage)
        except StorageError as error:
            log.error("backup failed", table=table, cause=str(error))
            try:
                text = f"The backup after the game session failed. {error}"
                await live.table.submit(Report(topic="failure", text=text))
            except StorageError as too:
                live.fail(too)


def ends_session(entry: Entry) -> bool:
    """To undo a game session's start closes it too, but does not end it."""
    return not entry.undid and any(map(_closes_session, entry.events))


def _closes_session(event: Event) -> bool:
    if event.event != "changed" or event.record != Session.record:
        return False
    return (event.after or {}).get("open") is False


STEPS_BETWEEN_LOOKS = 100_000
"""How much SQLite does, some milliseconds' worth, before it looks whether it should stop."""
CHECK_AFTER_SECONDS = 2
"""By then, the tab that opened the table has caught up, which the check would have slowed."""


class BackgroundCheck:
    """Reads a large ledger whole just after its table opens, so that damage is found before play.

    One ledger at a time, so that checks never take the disk or the threads from play.
    """

    def __init__(self) -> None:
        self._one_at_a_time = asyncio.Lock()
        self._stops: dict[asyncio.Task[None], threading.Event] = {}
        self._timers: dict[LiveTable, asyncio.TimerHandle] = {}

    def check(self, live: LiveTable) -> None:
        loop = asyncio.get_running_loop()
        self._timers[live] = loop.call_later(CHECK_AFTER_SECONDS, self._start, live)

    def _start(self, live: LiveTable) -> None:
        del self._timers[live]
        stop = threading.Event()
        task = asyncio.create_task(self._check(live, stop))
        self._stops[task] = stop
        task.add_done_callback(self._stops.pop)

    async def stop(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        self._timers.clear()
        for stop in self._stops.values():
            stop.set()
        await asyncio.gather(*self._stops)

    async def _check(self, live: LiveTable, stop: threading.Event) -> None:
        try:
            async with self._one_at_a_time:
                await asyncio.to_thread(_read_whole, live.table.ledger.path, stop)
            log.info("checked", table=live.table.id)
        except DamagedError as damage:
            live.table.ledger.file.mark_damaged(damage)
            live.fail(damage)
        except StorageError as error:
            if not stop.is_set():
                log.error("check failed", table=live.table.id, cause=str(error))


def _read_whole(path: Path, stop: threading.Event) -> None:
    with Ledger(path) as ledger:
        ledger.file.db.set_progress_handler(stop.is_set, STEPS_BETWEEN_LOOKS)
        ledger.file.check()
