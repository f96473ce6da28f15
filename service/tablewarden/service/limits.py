"""What a client may cost: limits on handshakes, and a rate limit for each player."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

from tablewarden.service.protocol.reading import LinkError

HANDSHAKE_SECONDS = 10
HANDSHAKE_BYTES = 32 * 2**10
MAX_HANDSHAKES = 2_000
"""One more rejects the one that has waited longest, so that they cannot keep a GM out."""

Reject = Callable[[LinkError], None]


class HandshakeLimits:
    """Anyone can open a connection, so one that has shown no token yet may cost little."""

    def __init__(self) -> None:
        self._waiting: dict[Reject, None] = {}

    @asynccontextmanager
    async def wait(
        self,
        transport: asyncio.Transport,
        seconds: float | None = None,
        late: LinkError | None = None,
    ) -> AsyncIterator[None]:
        """Raises `LinkError` if the connection takes too long or says too much while inside."""
        reason = late or LinkError("unauthenticated", "No “hello” came in time.")
        deadline = asyncio.timeout(seconds or HANDSHAKE_SECONDS)

        def reject(why: LinkError) -> None:
            nonlocal reason
            if reject in self._waiting:
                del self._waiting[reject]
                if not deadline.expired():
                    reason = why
                    deadline.reschedule(0)

        if len(self._waiting) >= MAX_HANDSHAKES:
            next(iter(self._waiting))(LinkError("busy", "Too many connections are opening."))
        counter = _ByteCounter(cast(asyncio.Protocol, transport.get_protocol()), reject)
        transport.set_protocol(cast(asyncio.Protocol, counter))
        self._waiting[reject] = None
        try:
            async with deadline:
                yield
        except TimeoutError:
            raise reason from None
        finally:
            self._waiting.pop(reject, None)
        if counter.left < 0:
            raise counter.error
        if not transport.is_closing():
            transport.set_protocol(counter.protocol)


class _ByteCounter:
    """Wraps aiohttp's protocol, whose own limit on a frame is fixed before the client is known."""

    def __init__(self, protocol: asyncio.Protocol, reject: Reject) -> None:
        self.protocol, self._reject, self.left = protocol, reject, HANDSHAKE_BYTES
        limit = f"{HANDSHAKE_BYTES >> 10} KiB"
        self.error = LinkError("too_large", f"Send {limit} at most before “welcome”.")

    def data_received(self, data: bytes) -> None:
        self.left -= len(data)
        if self.left >= 0:
            self.protocol.data_received(data)
        else:
            self._reject(self.error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.protocol, name)


MAX_PLAYER_FRAME = 64 * 2**10
BURST = 300
"""What a player who has been quiet may send at once. A frame counts one, and one for each KiB."""
EACH_SECOND = 1
EACH_GM_COMMAND = 5
"""A table that moves quickly, such as one played by a program, earns its players more."""
QUESTION_COST = 10


class RateLimiter:
    """A token bucket for each player, since all share the writer's connection and the ledger."""

    def __init__(self) -> None:
        self._earned = 0
        self._paid_up_to: dict[str | None, float] = {}

    def on_gm_command(self) -> None:
        self._earned += EACH_GM_COMMAND

    def take(self, player: str | None, size: int, cost: int = 1) -> None:
        """Raises `LinkError`, and then takes nothing."""
        if size > MAX_PLAYER_FRAME:
            limit = f"{MAX_PLAYER_FRAME >> 10} KiB"
            raise LinkError("too_large", f"A player’s command may hold {limit} at most.")
        now = time.monotonic() * EACH_SECOND + self._earned
        after = max(now, self._paid_up_to.get(player, now)) + cost + size // 1024
        if after > now + BURST:
            raise LinkError("busy", "That is too much at once. Wait a few seconds.")
        self._paid_up_to[player] = after
