"""A debounce: one run of some work for a whole burst of requests."""

import asyncio
from collections.abc import Awaitable, Callable

DELAY_SECONDS = 0.02
"""Long enough for a GM's browser to amend a card before it has a panel to draw."""


class Debounce:
    def __init__(self, work: Callable[[], Awaitable[None]]) -> None:
        self._work, self._wanted = work, False
        self._task: asyncio.Task[None] | None = None

    def request(self) -> None:
        self._wanted = True
        self._task = self._task or asyncio.create_task(self._run())

    async def _run(self) -> None:
        try:
            while self._wanted:
                await asyncio.sleep(DELAY_SECONDS)
                self._wanted = False
                await self._work()
        finally:
            self._task = None
