"""Renders reports without delaying play.

Python runs one thread at a time, so only a short report is rendered on one. A long one goes to a
process of its own, at a low priority.
"""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import Any

from tablewarden.rules import PLAYERS, Viewer
from tablewarden.service.protocol.questions import AskReview
from tablewarden.service.review.request import (
    Filters,
    NoSuchEntryError,
    Recap,
    ReportRequest,
    ReviewError,
)

SHORT = 1_000
"""Entries: a long evening."""
COOLDOWN_FACTOR = 4
"""After a player's report, their next waits this many times as long as it took."""
CHUNK = 2**16


class ReportRunner:
    def __init__(self) -> None:
        self._thread, self._processes = asyncio.Semaphore(1), asyncio.Semaphore(2)
        self._ready_at: dict[tuple[object, str | None], float | None] = {}
        """By ledger and user: when they may next be served, or None while they are."""

    async def stream(self, request: ReportRequest) -> AsyncGenerator[bytes]:
        """Raises `ReviewError` or `StorageError`. Close it, to end a process that is not needed."""
        async with self._thread:
            whole = await asyncio.to_thread(_render_if_short, request)
        if whole is not None:
            yield whole
            return
        async with self._processes, aclosing(_from_process(request)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def render(self, request: ReportRequest) -> bytes:
        async with aclosing(self.stream(request)) as chunks:
            return b"".join([chunk async for chunk in chunks])

    async def players_recap(
        self, ledger: Path, chapter: int | None, recap: Recap, zone: str = ""
    ) -> list[str]:
        """A game session's recap and balances for every player, as messages that fit Discord."""
        request = ReportRequest(
            ledger=ledger,
            viewer=PLAYERS,
            product="preview",
            chapter=chapter,
            recap=recap,
            zone=zone,
        )
        return list(json.loads(await self.render(request)))

    async def for_foundry(self, request: ReportRequest) -> dict[str, Any]:
        """One at a time for each user, with a cooldown, so that no player loads the service."""
        asker = (request.ledger, request.viewer.user)
        ready_at = self._ready_at.get(asker, 0)
        if ready_at is None:
            raise ReviewError("Your review is still on its way. Try again in a moment.")
        self._ready_at[asker], started = None, max(ready_at, time.monotonic())
        try:
            await asyncio.sleep(started - time.monotonic())
            return dict(json.loads(await self.render(request)))
        finally:
            now = time.monotonic()
            self._ready_at[asker] = now + COOLDOWN_FACTOR * (now - started)


def framed_request(ledger: Path, viewer: Viewer, question: AskReview) -> ReportRequest:
    """Without a page or an entry, the timeline shows its end."""
    filters = Filters(
        character=question.character,
        ruleset=question.ruleset,
        kind=question.show,
        text=question.text,
        page=question.page or 1,
    )
    from_end = not (question.page or question.entry)
    return ReportRequest(
        ledger=ledger,
        viewer=viewer,
        product="framed",
        chapter=question.chapter,
        entry=question.entry,
        whole=question.campaign,
        filters=filters,
        from_end=from_end,
        latest_only=from_end,
    )


def _render_if_short(request: ReportRequest) -> bytes | None:
    from tablewarden.service.review import render  # A service that only plays never loads it.

    return render.render_if_short(request, SHORT)


async def _from_process(request: ReportRequest) -> AsyncGenerator[bytes]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"{__package__}.render"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
    assert process.stdin and process.stdout
    try:
        process.stdin.write(request.model_dump_json().encode())
        process.stdin.close()
        while chunk := await process.stdout.read(CHUNK):
            yield chunk
        if await process.wait() == NoSuchEntryError.EXIT_CODE:
            raise NoSuchEntryError
        if process.returncode:
            raise ReviewError("The ledger could not be read. “tablewarden verify” says why.")
    finally:
        if process.returncode is None:
            process.kill()
            await process.communicate()
