"""Backs up a table whenever a game session ends, while play goes on."""

import asyncio

import structlog

from tablewarden.rules import Entry, Event, Report, Session
from tablewarden.service.storage import backups
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.sqlite import DamagedError, StorageError
from tablewarden.service.tables.live import LiveTable

log = structlog.get_logger()


class AutoBackup:
    """One copy at a time, so that backups never take the disk or the threads from play."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._due: dict[str, LiveTable] = {}
        self._task: asyncio.Task[None] | None = None

    def hear(self, live: LiveTable, entry: Entry) -> None:
        if any(map(_ends_session, entry.events)):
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


def _ends_session(event: Event) -> bool:
    if event.event != "changed" or event.record != Session.record:
        return False
    return (event.after or {}).get("open") is False
