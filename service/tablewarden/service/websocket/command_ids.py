"""The ids under which clients' commands are stored, which make a repeat harmless."""

from tablewarden.service.tables.table import Table

SHARED = "user::"
"""Ledger format 1 stored the ids of every client that named no user under this one prefix."""


class CommandIds:
    """Ids are each user's own, whichever tab passes them on, or else each pairing's own."""

    def __init__(self, table: Table, grant: str) -> None:
        self._table, self._own = table, f"pairing:{grant[:16]}:"
        self._has_shared: bool | None = None

    async def stored(self, id: str, user: str | None) -> str:
        if user:
            return f"user:{user}:{id}"
        table = self._table
        if self._has_shared is None:
            self._has_shared = await table.read(lambda ledger: ledger.has_id_starting(SHARED))
        if self._has_shared:
            earlier = await table.read(lambda ledger: ledger.find(SHARED + id))
            if earlier:
                return earlier.id
        return self._own + id
