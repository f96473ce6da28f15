"""Authentication: a code or an Allow gives a token, a ticket a cookie, and both can be revoked."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import urlencode

import structlog
from yarl import URL

from tablewarden.service.address import is_local
from tablewarden.service.devices import device_of
from tablewarden.service.limits import HandshakeLimits
from tablewarden.service.pairing_requests import PairingRequest, PairingRequests
from tablewarden.service.protocol.frames import Error, Hello, Pair, Paired, RequestPairing
from tablewarden.service.protocol.reading import LinkError
from tablewarden.service.storage.access import Access, Grant, RevokedError
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.formats import peek
from tablewarden.service.storage.sqlite import StorageError

BAD_CODE = (
    "That pairing code is wrong, expired or already used. Run “tablewarden pair” for a new one."
)
USE_SECONDS = 60
"""How exactly a grant's last use is kept, so that most requests write nothing."""

PairingFrame = Pair | RequestPairing

log = structlog.get_logger()


class Authenticator:
    def __init__(
        self, folder: Folder, access: Access, disconnect: Callable[[str, str], None]
    ) -> None:
        """`disconnect` closes the sockets that a table has open for a grant."""
        self._folder, self.access, self._disconnect = folder, access, disconnect
        self.handshakes = HandshakeLimits()
        self.requests = PairingRequests()
        self._one_at_a_time = asyncio.Lock()

    async def pair(self, pair: Pair, origin: str | None) -> Paired:
        code = await asyncio.to_thread(self.access.check, "code", pair.code)
        if code is None:
            raise LinkError("bad_code", BAD_CODE)
        async with self._one_at_a_time:  # So that one code cannot make two tables.
            try:
                paired = await asyncio.to_thread(self._redeem, code, pair, origin)
            except RevokedError:
                raise LinkError("bad_code", BAD_CODE) from None
        log.info("paired", table=paired.table, origin=origin)
        return paired

    def _redeem(self, code: Grant, pair: Pair, origin: str | None) -> Paired:
        """The code is used up last, so that it outlives a refusal or a full disk."""
        if not code.table and (returned := self._existing_pairing(pair, origin)):
            self.access.redeem("code", pair.code)
            return returned
        table = code.table or pair.table
        # Only the module says its version. A program may well want several tables for one world.
        if not code.table and pair.version:
            table = self.table_asked_for(pair, origin)
        if not (table and self._folder.has(table)):
            if not self.access.check("code", pair.code):
                raise RevokedError
            table = self._folder.create_table(_table_name(pair))
        elif not code.table:  # Every player can read a table's id in its world.
            raise LinkError(
                "forbidden",
                "This world already has a table, and that code only starts a new one. "
                "Get a code for this table: one of its GMs makes it under Dashboard, then Access, "
                f"or the host runs “tablewarden pair --table {table}”.",
            )
        token = self.access.issue("token", table, label=pair.label, origin=origin, by=code.id)
        return Paired(token=token, table=table)

    async def allow(self, id: str) -> bool:
        """Pairs the browser that made a request, unless that is gone. Raises `StorageError`."""
        if not (request := self.requests.take(id)):
            return False
        try:
            async with self._one_at_a_time:
                paired = await asyncio.to_thread(self._grant, request)
        except StorageError as error:
            request.answer(Error(code="storage", message=str(error)))
            raise
        request.answer(paired)
        log.info("paired", table=paired.table, origin=request.origin)
        return True

    def _grant(self, request: PairingRequest) -> Paired:
        frame, origin = request.frame, request.origin
        if returned := self._existing_pairing(frame, origin):
            return returned
        table = self.table_asked_for(frame, origin)
        if not (table and self._folder.has(table)):
            table = self._folder.create_table(_table_name(frame))
        token = self.access.issue("token", table, label=frame.label, origin=origin)
        return Paired(token=token, table=table)

    def table_asked_for(self, frame: PairingFrame, origin: str | None) -> str | None:
        """Until its first checkpoint, a world cannot name the table that it has. It blocks."""
        if not self._folder.has(frame.table or ""):
            for table in self._folder.tables():
                with suppress(StorageError):
                    if self._was_started_for(table, frame, origin):
                        return table
        return frame.table

    def _was_started_for(self, table: str, frame: PairingFrame, origin: str | None) -> bool:
        """Whether a table was started for the asker's world, and has no checkpoint there yet.

        Any site can claim a world's id, so a table that a distant one started is for that one only.
        """
        site = next((grant.origin for grant in self.access.paired(table) if grant.origin), None)
        if not (frame.world and site and (site == origin or is_local(URL(site)))):
            return False
        ledger = peek(self._folder.ledger(table))
        if ledger.checkpoint:
            return False
        return ledger.world == frame.world.id if ledger.world else ledger.name == _table_name(frame)

    def _existing_pairing(self, pair: PairingFrame, origin: str | None) -> Paired | None:
        """A browser that still has a token for its world's table keeps both."""
        held = self.access.check("token", pair.token or "")
        if not (pair.token and held and held.table and self._folder.has(held.table)):
            return None
        if held.origin != origin or pair.table not in (None, held.table):
            return None
        return Paired(token=pair.token, table=held.table)

    async def admit(self, hello: Hello, origin: str | None) -> Grant:
        grant = await asyncio.to_thread(self.access.check, "token", hello.token)
        if grant is None or not grant.table:
            raise LinkError("unauthenticated", "This pairing is unknown or revoked. Pair again.")
        if origin != grant.origin:
            raise LinkError(
                "origin",
                f"This pairing was made from {grant.origin or 'a program'}, not from "
                f"{origin or 'a program'!s:.200}. Pair again from here.",
            )
        if not self._folder.has(grant.table):  # The tab keeps its token, and tries again.
            raise LinkError(
                "storage",
                f"The ledger of table {grant.table} is missing. Put it back, use "
                "“tablewarden restore”, or pair again for a new table.",
            )
        if hello.world and hello.user and not grant.user:
            await asyncio.to_thread(self.access.bind, grant.id, hello.user)
        return grant

    async def note_use(self, grant: Grant, user_agent: str) -> None:
        """For the Access page. A full disk must not keep a GM out because of it."""
        device = device_of(user_agent)
        if device != grant.device or abs(time.time() - (grant.used or 0)) > USE_SECONDS:
            with suppress(StorageError):
                await asyncio.to_thread(self.access.note_use, grant.id, device)

    async def revoke(self, table: str, grant: str) -> None:
        """Revokes a token or cookie, with everything that it made."""
        self._on_revoked(table, await asyncio.to_thread(self.access.revoke, table, grant))

    async def revoke_former_gms(self, table: str, before: set[str], gms: set[str]) -> None:
        """Revokes whatever rests on a Foundry user who has been demoted or deleted."""
        revoked = await asyncio.to_thread(self.access.keep_only, table, gms, bool(before - gms))
        self._on_revoked(table, revoked)

    def _on_revoked(self, table: str, revoked: list[Grant]) -> None:
        for grant in revoked:
            self._disconnect(table, grant.id)
            log.info("revoked", table=table, kind=grant.kind, user=grant.user)


def _table_name(frame: PairingFrame) -> str:
    return (frame.world and frame.world.title) or frame.label


def sign_in_path(
    access: Access,
    tables: Iterable[str],
    label: str,
    user: str | None,
    page: str = "console",
    by: str | None = None,
) -> str:
    """A one-time link, less the service's address, to `page` of the first table or to a list."""
    tickets = {
        table: access.issue("ticket", table, label=label, user=user, by=by) for table in tables
    }
    return f"/#{urlencode({'page': page} | tickets)}"
