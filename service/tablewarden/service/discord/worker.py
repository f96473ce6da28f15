"""Background work that has a task only while there is something to do or to wait for."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from tablewarden.service.storage.sqlite import StorageError

AFTER_A_FAULT = 60
"""Seconds."""
CLOSING_SECONDS = 2
"""How long a step may go on as the service stops, so that a post on its way is recorded."""

Step = Callable[[], Awaitable[float | None]]
"""Returns the seconds until the next step, or None if that waits for `wake`."""

log = structlog.get_logger()


class Worker:
    def __init__(self, table: str, step: Step) -> None:
        self._table, self._step = table, step
        self._woken, self._closed = asyncio.Event(), False
        self._task: asyncio.Task[None] | None = None

    def wake(self) -> None:
        self._woken.set()
        if not (self._task or self._closed):
            self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._closed = True
        self._woken.set()
        if self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._task, CLOSING_SECONDS)

    async def _run(self) -> None:
        while not self._closed:
            self._woken.clear()
            delay = await self._try_step()
            if delay is None and not self._woken.is_set():
                break
            if delay:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), delay)
        self._task = None

    async def _try_step(self) -> float | None:
        try:
            return await self._step()
        except StorageError as error:
            log.error("discord storage failed", table=self._table, cause=str(error))
        except Exception:
            log.exception("internal error", table=self._table)
        return AFTER_A_FAULT
