"""A table's store as the event loop uses it: one change at a time, and never behind the ledger."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from tablewarden.service.discord.entries import follow
from tablewarden.service.discord.store import Store, transaction
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger

P = ParamSpec("P")
T = TypeVar("T")


class PostQueue:
    def __init__(self, folder: Folder, table: str) -> None:
        self.table, self.path, self.ledger = table, folder.discord(table), folder.ledger(table)
        self.is_behind = True
        """The ledger may have entries that matter and have not been read."""
        self._lock = asyncio.Lock()

    async def change(
        self, work: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Runs `work` in a transaction, on a thread.

        New entries are read first, so that nothing is sent which has since been hidden or undone.
        """

        def run() -> T:
            with transaction(self.path) as store:
                return work(store, *args, **kwargs)

        async with self._lock:
            if self.is_behind:
                self.is_behind = False
                try:
                    await asyncio.to_thread(self._catch_up)
                except BaseException:
                    self.is_behind = True
                    raise
            return await asyncio.to_thread(run)

    def _catch_up(self) -> None:
        with transaction(self.path) as store, Ledger(self.ledger) as ledger:
            follow(store, ledger)
