"""Redraws tables' views, in the time that commands leave."""

import asyncio
from collections.abc import Callable


class Painter:
    """One table for each turn of the event loop, in the order asked.

    On a quiet service that is at once. On a busy one, answers and cards go first, and a redraw
    covers all that happened at its table while it waited.
    """

    def __init__(self) -> None:
        self._queue: dict[Callable[[], None], None] = {}

    def request(self, paint: Callable[[], None]) -> None:
        if not self._queue:
            asyncio.get_running_loop().call_soon(self._next)
        self._queue[paint] = None

    def _next(self) -> None:
        paint = next(iter(self._queue))
        del self._queue[paint]
        if self._queue:
            asyncio.get_running_loop().call_soon(self._next)
        paint()
