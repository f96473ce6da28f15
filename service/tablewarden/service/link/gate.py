"""The start of a connection: a pairing code buys a token, and a token opens one table."""

import asyncio
import time
from collections import deque

import structlog

from tablewarden.service.link.doorstep import Doorstep
from tablewarden.service.link.frames import LinkError
from tablewarden.service.protocol.inbound import Hello, Pair
from tablewarden.service.protocol.outbound import Paired
from tablewarden.service.storage.access import Access, Grant
from tablewarden.service.storage.folder import Folder

WRONG_CODES_A_MINUTE = 10
"""For the whole service: behind a proxy, every client has the same address."""

log = structlog.get_logger()


class Gate:
    def __init__(self, folder: Folder, access: Access) -> None:
        self._folder, self.access = folder, access
        self.doorstep = Doorstep()
        self._guesses: deque[float] = deque(maxlen=WRONG_CODES_A_MINUTE)
        self._one_at_a_time = asyncio.Lock()

    async def pair(self, pair: Pair, origin: str | None) -> Paired:
        async with self._one_at_a_time:  # So that guesses cannot race their count.
            now = time.monotonic()
            if len(self._guesses) == WRONG_CODES_A_MINUTE and now - self._guesses[0] < 60:
                raise LinkError("busy", "Too many wrong pairing codes. Try again in a minute.")
            paired = await asyncio.to_thread(self._redeem, pair, origin)
        log.info("paired", table=paired.table, origin=origin)
        return paired

    def _redeem(self, pair: Pair, origin: str | None) -> Paired:
        code = self.access.redeem("code", pair.code)
        if code is None:
            self._guesses.append(time.monotonic())
            problem = "That pairing code is wrong, expired or already used."
            raise LinkError("bad_code", f"{problem} Run “tablewarden pair” for a new one.")
        table = code.table or pair.table
        if not (table and self._folder.has(table)):
            table = self._folder.create_table((pair.world and pair.world.title) or pair.label)
        token = self.access.issue("token", table, label=pair.label, origin=origin)
        return Paired(token=token, table=table)

    async def admit(self, hello: Hello, origin: str | None) -> Grant:
        grant = await asyncio.to_thread(self.access.check, "token", hello.token)
        if grant is None or not (grant.table and self._folder.has(grant.table)):
            raise LinkError("unauthenticated", "This pairing is unknown or revoked. Pair again.")
        if origin != grant.origin:
            raise LinkError(
                "origin",
                f"This pairing was made from {grant.origin or 'a program'}, not from "
                f"{origin or 'a program'!s:.200}. Pair again from here.",
            )
        return grant
