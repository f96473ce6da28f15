"""The redraw scheduler: it redraws tables' views in the time that commands leave."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator

REST_SECONDS = 0.02
"""Before a redraw. A burst of entries then gets one, and a GM's browser amends a card before it
has a panel to draw."""
SLICE_SECONDS = 0.0001
"""A redraw that has run this long gives way at its next pause."""
IDLE_TURN = 0.0002
"""A turn of the event loop that is shorter than this had nothing else to do."""
COMMIT_SECONDS = 0.002
"""A busier turn may have begun a commit, whose thread needs the interpreter for about this long."""
BUSY_SHARE = 0.1
"""While the service is never idle, redrawing gets this much time for each second of other work."""

Redraw = Callable[[], Iterator[None]]
"""Redraws one table, pausing wherever a command may come between."""


class RedrawScheduler:
    """One table at a time, in the order asked.

    On an overloaded service, answers and cards go first, and a redraw covers all that happened at
    its table while it waited.
    """

    def __init__(self) -> None:
        self._queue = deque[Iterator[None]]()
        self._wanted: set[Redraw] = set()

    def request(self, redraw: Redraw) -> None:
        if redraw not in self._wanted:
            self._wanted.add(redraw)
            asyncio.get_running_loop().call_later(REST_SECONDS, self._enqueue, redraw)

    def _enqueue(self, redraw: Redraw) -> None:
        if not self._queue:
            self._give_way(delay=0)
        self._queue.append(self._steps(redraw))

    def _steps(self, redraw: Redraw) -> Iterator[None]:
        self._wanted.remove(redraw)
        yield from redraw()

    def _give_way(self, delay: float, busy: bool = False) -> None:
        """`delay` is how long other work may go on before the next slice."""
        loop, now = asyncio.get_running_loop(), time.thread_time()
        if busy:
            loop.call_later(COMMIT_SECONDS, self._take_turn, now, delay)
        else:
            loop.call_soon(self._take_turn, now, delay)

    def _take_turn(self, since: float, delay: float) -> None:
        started = time.thread_time()
        others = started - since
        busy = others > IDLE_TURN
        if busy and others < delay:
            self._give_way(delay - others, busy)
            return
        until = started + max(SLICE_SECONDS, others * BUSY_SHARE)
        for _ in self._queue[0]:
            if time.thread_time() >= until:
                break
        else:
            self._queue.popleft()
        if self._queue:
            self._give_way((time.thread_time() - started) / BUSY_SHARE, busy)
