"""The parts of a running service that its connections and pages share.

Most of them need the rules, which are a third of the process's memory. Each is loaded at its first
use, so a service that waits for its first connection holds none of them.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from tablewarden.service.address import DEFAULT_HOST, DEFAULT_PORT
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder

if TYPE_CHECKING:
    from tablewarden.rules import Dice, Entry
    from tablewarden.service.auth import Authenticator
    from tablewarden.service.discord.follower import Follower
    from tablewarden.service.review.runner import ReportRunner
    from tablewarden.service.tables.registry import TableRegistry


@dataclass(frozen=True)
class Settings:
    data: Path
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    url: str = ""
    """The address that browsers use, when a proxy stands in front."""


class Service:
    def __init__(self, settings: Settings, dice: "Dice | None" = None) -> None:
        """Without `dice`, they are fair."""
        self.settings, self.version = settings, version("tablewarden")
        self.folder = Folder(settings.data)
        self.access = Access(self.folder)
        self.install_module: Callable[[], object] | None = None
        """Puts this release's module in Foundry, and blocks. Only the desktop program has it."""
        self._dice = dice
        self._registry: TableRegistry | None = None
        self._discord: dict[str, Follower] = {}

    @property
    def registry(self) -> "TableRegistry":
        if self._registry is None:
            from tablewarden.service.tables.registry import TableRegistry
            from tablewarden.service.tables.table import fair_dice

            self._registry = TableRegistry(self.folder, self._dice or fair_dice)
            self._registry.listeners.append(self._tell_discord)
        return self._registry

    @cached_property
    def authenticator(self) -> "Authenticator":
        from tablewarden.service.auth import Authenticator

        return Authenticator(self.folder, self.access, self.registry.disconnect)

    @cached_property
    def reports(self) -> "ReportRunner":
        from tablewarden.service.review.runner import ReportRunner

        return ReportRunner()

    def discord(self, table: str) -> "Follower":
        from tablewarden.service.discord.follower import Follower

        if table not in self._discord:
            self._discord[table] = Follower(table, self.registry, self.reports)
        return self._discord[table]

    def _tell_discord(self, table: str, entry: "Entry") -> None:
        if follower := self._discord.get(table):
            follower.on_entry(entry)

    def start(self) -> None:
        """Takes up the posts that were waiting when the service last stopped."""
        for table in self.folder.tables_with_discord():
            self.discord(table).wake()

    async def close_tables(self) -> None:
        await asyncio.gather(*(follower.close() for follower in self._discord.values()))
        if self._registry:
            await self._registry.close()
