"""Redraws tables' views, in the time that commands leave."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

REST_SECONDS = 0.02
"""Before a redraw. A burst of entries then gets one, and a GM's browser amends a card before it
has a panel to draw."""
IDLE_TURN = 0.0002
"""A turn of the event loop that is shorter than this had nothing else to do."""
BUSY_SHARE = 0.1
"""While the service is never idle, redrawing gets this much time for each second of other work."""

Paint = Callable[[], None]


class Painter:
    """One table at a time, in the order asked.

    On a quiet service none waits for another. On an overloaded one, answers and cards go first, and a
    redraw covers all that happened at its table while it waited.
    """

    def __init__(self) -> None:
        self._queue = deque[Paint]()
        self._wanted: set[Paint] = set()

    def request(self, paint: Paint) -> None:
        if paint not in self._wanted:
            self._wanted.add(paint)
            asyncio.get_running_loop().call_later(REST_SECONDS, self._enqueue, paint)

    def _enqueue(self, paint: Paint) -> None:
        if not self._queue:
            self._yield_turn(owed=0)
        self._queue.append(paint)

    def _yield_turn(self, owed: float) -> None:
        """`owed` is how long other work may go on before the next redraw."""
        asyncio.get_running_loop().call_soon(self._take_turn, time.perf_counter(), owed)

    def _take_turn(self, yielded: float, owed: float) -> None:
        now = time.perf_counter()
        if IDLE_TURN < now - yielded < owed:
            self._yield_turn(owed - (now - yielded))
            return
        paint = self._queue.popleft()
        self._wanted.remove(paint)
        paint()
        if self._queue:
            self._yield_turn((time.perf_counter() - now) / BUSY_SHARE)
