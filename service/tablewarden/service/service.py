"""The parts of a running service that its connections and pages share."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from tablewarden.rules import Dice, Entry
from tablewarden.service.address import DEFAULT_HOST, DEFAULT_PORT
from tablewarden.service.auth import Authenticator
from tablewarden.service.review.runner import ReportRunner
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.tables.registry import TableRegistry
from tablewarden.service.tables.table import fair_dice

if TYPE_CHECKING:
    from tablewarden.service.discord.follower import Follower


@dataclass(frozen=True)
class Settings:
    data: Path
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    url: str = ""
    """The address that browsers use, when a proxy stands in front."""


class Service:
    def __init__(self, settings: Settings, dice: Dice = fair_dice) -> None:
        self.settings, self.version = settings, version("tablewarden")
        self.folder = Folder(settings.data)
        self.access = Access(self.folder)
        self.registry = TableRegistry(self.folder, dice)
        self.authenticator = Authenticator(self.folder, self.access, self.registry.disconnect)
        self.reports = ReportRunner()
        self.install_module: Callable[[], object] | None = None
        """Puts this release's module in Foundry, and blocks. Only the desktop program has it."""
        self._discord: dict[str, Follower] = {}
        self.registry.listeners.append(self._tell_discord)

    def discord(self, table: str) -> "Follower":
        # A service whose tables do not use Discord never loads it.
        from tablewarden.service.discord.follower import Follower

        if table not in self._discord:
            self._discord[table] = Follower(table, self.registry, self.reports)
        return self._discord[table]

    def _tell_discord(self, table: str, entry: Entry) -> None:
        if follower := self._discord.get(table):
            follower.on_entry(entry)

    def start(self) -> None:
        """Takes up the posts that were waiting when the service last stopped."""
        for table in self.folder.tables_with_discord():
            self.discord(table).wake()

    async def close_tables(self) -> None:
        await asyncio.gather(*(follower.close() for follower in self._discord.values()))
        await self.registry.close()
