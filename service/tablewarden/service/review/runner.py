"""Gets orders filled without delaying play.

Python runs one thread at a time, so only a short order is filled on one. A long one goes to a
process of its own, at a low priority.
"""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from tablewarden.service.review.request import ReportRequest, ReviewError

SHORT = 1_000
"""Entries: a long evening."""
PLAYERS_REST = 4
"""After a player's order, their next waits this many times as long as it took."""
CHUNK = 2**16


class ReportRunner:
    def __init__(self) -> None:
        self._thread, self._processes = asyncio.Semaphore(1), asyncio.Semaphore(2)
        self._rested: dict[tuple[object, str | None], float | None] = {}
        """By ledger and user: when they may next be served, or None while they are."""

    async def stream(self, order: ReportRequest) -> AsyncGenerator[bytes]:
        """Raises `ReviewError` or `StorageError`. Close it, to end a process that is not needed."""
        async with self._thread:
            whole = await asyncio.to_thread(_fill_if_short, order)
        if whole is not None:
            yield whole
            return
        async with self._processes, aclosing(_from_process(order)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def fill(self, order: ReportRequest) -> bytes:
        async with aclosing(self.stream(order)) as chunks:
            return b"".join([chunk async for chunk in chunks])

    async def for_foundry(self, order: ReportRequest) -> dict[str, Any]:
        """One at a time for each user, with rests between, so that no player loads the service."""
        asker = (order.ledger, order.viewer.user)
        rested = self._rested.get(asker, 0)
        if rested is None:
            raise ReviewError("Your review is still on its way. Try again in a moment.")
        self._rested[asker], started = None, max(rested, time.monotonic())
        try:
            await asyncio.sleep(started - time.monotonic())
            return dict(json.loads(await self.fill(order)))
        finally:
            now = time.monotonic()
            self._rested[asker] = now + PLAYERS_REST * (now - started)


def _fill_if_short(order: ReportRequest) -> bytes | None:
    from tablewarden.service.review import render  # A service that only plays never loads it.

    return render.fill_if_short(order, SHORT)


async def _from_process(order: ReportRequest) -> AsyncGenerator[bytes]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"{__package__}.render"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(order.model_dump_json().encode())
        process.stdin.close()
        while chunk := await process.stdout.read(CHUNK):
            yield chunk
        if await process.wait():
            raise ReviewError("The ledger could not be read. “tablewarden verify” says why.")
    finally:
        if process.returncode is None:
            process.kill()
            await process.communicate()
