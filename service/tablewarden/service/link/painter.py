"""Redraws tables' views, in the time that commands leave."""

import asyncio
from collections.abc import Callable

REST_SECONDS = 0.04
"""After a table's redraw, so that a burst of entries gets one more, and not one each."""

Paint = Callable[[], None]


class Painter:
    """One table for each turn of the event loop, in the order asked.

    On a quiet service that is at once. On a busy one, answers and cards go first, and a redraw
    covers all that happened at its table while it waited.
    """

    def __init__(self) -> None:
        self._queue: dict[Paint, None] = {}
        self._resting: dict[Paint, bool] = {}
        """With whether it has been asked for meanwhile."""

    def request(self, paint: Paint) -> None:
        if paint in self._resting:
            self._resting[paint] = True
            return
        if not self._queue:
            asyncio.get_running_loop().call_soon(self._next)
        self._queue[paint] = None

    def _next(self) -> None:
        loop, paint = asyncio.get_running_loop(), next(iter(self._queue))
        del self._queue[paint]
        if self._queue:
            loop.call_soon(self._next)
        self._resting[paint] = False
        paint()
        loop.call_later(REST_SECONDS, self._wake, paint)

    def _wake(self, paint: Paint) -> None:
        if self._resting.pop(paint):
            self.request(paint)
