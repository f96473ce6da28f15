"""Reads a large ledger whole as soon as its table opens, so that damage is found before play."""

import asyncio
import threading
from pathlib import Path

import structlog

from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.sqlite import DamagedError, StorageError
from tablewarden.service.tables.live import LiveTable

STEPS_BETWEEN_LOOKS = 100_000
"""How much SQLite does, some milliseconds' worth, before it looks whether it should stop."""

log = structlog.get_logger()


class BackgroundCheck:
    """One ledger at a time, so that checks never take the disk or the threads from play."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._stops: dict[asyncio.Task[None], threading.Event] = {}

    def check(self, live: LiveTable) -> None:
        stop = threading.Event()
        task = asyncio.create_task(self._check(live, stop))
        self._stops[task] = stop
        task.add_done_callback(self._stops.pop)

    async def stop(self) -> None:
        for stop in self._stops.values():
            stop.set()
        await asyncio.gather(*self._stops)

    async def _check(self, live: LiveTable, stop: threading.Event) -> None:
        try:
            async with self._turn:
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
