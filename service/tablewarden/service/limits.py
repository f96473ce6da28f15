"""Connections that have not yet shown a token. Anyone can open one, so they may cost little."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

from tablewarden.service.protocol.reading import LinkError

OPENING_SECONDS = 10
OPENING_BYTES = 32 * 2**10
MAX_STRANGERS = 2_000
"""One more turns away the one that has waited longest, so that they cannot keep a GM out."""

TurnAway = Callable[[LinkError], None]


class HandshakeLimits:
    def __init__(self) -> None:
        self._strangers: dict[TurnAway, None] = {}

    @asynccontextmanager
    async def wait(self, transport: asyncio.Transport) -> AsyncIterator[None]:
        """Raises `LinkError` if the connection takes too long or says too much while inside."""
        reason = LinkError("unauthenticated", "No “hello” came in time.")
        deadline = asyncio.timeout(OPENING_SECONDS)

        def turn_away(why: LinkError) -> None:
            nonlocal reason
            if turn_away in self._strangers:
                del self._strangers[turn_away]
                if not deadline.expired():
                    reason = why
                    deadline.reschedule(0)

        if len(self._strangers) >= MAX_STRANGERS:
            next(iter(self._strangers))(LinkError("busy", "Too many connections are opening."))
        meter = _Meter(cast(asyncio.Protocol, transport.get_protocol()), turn_away)
        transport.set_protocol(cast(asyncio.Protocol, meter))
        self._strangers[turn_away] = None
        try:
            async with deadline:
                yield
        except TimeoutError:
            raise reason from None
        finally:
            self._strangers.pop(turn_away, None)
        if meter.left < 0:
            raise meter.error
        if not transport.is_closing():
            transport.set_protocol(meter.protocol)


class _Meter:
    """Stands before aiohttp, whose own limit on a frame is fixed before it is known who calls."""

    def __init__(self, protocol: asyncio.Protocol, turn_away: TurnAway) -> None:
        self.protocol, self._turn_away, self.left = protocol, turn_away, OPENING_BYTES
        limit = f"{OPENING_BYTES >> 10} KiB"
        self.error = LinkError("too_large", f"Send {limit} at most before “welcome”.")

    def data_received(self, data: bytes) -> None:
        self.left -= len(data)
        if self.left >= 0:
            self.protocol.data_received(data)
        else:
            self._turn_away(self.error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.protocol, name)
