"""How much each player may send. All of them share the writer's connection and the ledger."""

import time

from tablewarden.service.protocol.reading import LinkError

MAX_PLAYER_FRAME = 64 * 2**10
BURST = 300
"""What a player who has been quiet may send at once. A frame counts one, and one for each KiB."""
EACH_SECOND = 1
EACH_GM_COMMAND = 5
"""A table that moves quickly, such as one played by a program, earns its players more."""
QUESTION = 10


class RateLimiter:
    def __init__(self) -> None:
        self._earned = 0
        self._paid_up_to: dict[str | None, float] = {}

    def hear_gm(self) -> None:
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
