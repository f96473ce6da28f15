"""The parts of a running service that its connections and pages share."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tablewarden.rules import Dice
from tablewarden.service.address import DEFAULT_PORT
from tablewarden.service.auth import Authenticator
from tablewarden.service.review.runner import ReportRunner
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.tables.registry import TableRegistry
from tablewarden.service.tables.table import fair_dice


@dataclass(frozen=True)
class Settings:
    data: Path
    host: str = "127.0.0.1"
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
