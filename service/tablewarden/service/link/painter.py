"""Redraws tables' views, in the time that commands leave."""

import asyncio
import time
from collections.abc import Callable

REST_SECONDS = 0.04
"""After a table's redraw, so that a burst of entries gets one more, and not one each."""
IDLE_TURN = 0.0002
"""A turn of the event loop that is shorter than this had nothing else to do."""
BUSY_SHARE = 0.1
"""While the service is never idle, redrawing gets this much time for each second of other work."""

Paint = Callable[[], None]


class Painter:
    """One table at a time, in the order asked.

    On a quiet service that is at once. On an overloaded one, answers and cards go first, and a
    redraw covers all that happened at its table while it waited.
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
            self._yield_turn(owed=0)
        self._queue[paint] = None

    def _yield_turn(self, owed: float) -> None:
        """`owed` is how long other work may go on before the next redraw."""
        asyncio.get_running_loop().call_soon(self._take_turn, time.perf_counter(), owed)

    def _take_turn(self, yielded: float, owed: float) -> None:
        now = time.perf_counter()
        if IDLE_TURN < now - yielded < owed:
            self._yield_turn(owed - (now - yielded))
            return
        paint = next(iter(self._queue))
        self._resting[paint] = False
        paint()
        del self._queue[paint]
        asyncio.get_running_loop().call_later(REST_SECONDS, self._wake, paint)
        if self._queue:
            self._yield_turn((time.perf_counter() - now) / BUSY_SHARE)

    def _wake(self, paint: Paint) -> None:
        if self._resting.pop(paint):
            self.request(paint)
