"""What the start page shows and acts on: the service, and this computer."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypedDict

from tablewarden.service import installer
from tablewarden.service.address import DEFAULT_ADDRESS
from tablewarden.service.desktop.login import LoginItem
from tablewarden.service.service import Service


class ModuleState(TypedDict, total=False):
    status: Literal["no_foundry", "unusable", "missing", "outdated", "newer", "current"]
    folder: str
    version: str | None
    problem: str


def log_file(data: Path) -> Path:
    return data / "logs" / "tablewarden.log"


def is_newer(version: str, other: str) -> bool:
    ours, theirs = ([int(n) for n in re.findall(r"\d+", each)[:3]] for each in (version, other))
    return ours > theirs


class Desktop:
    """Every method blocks."""

    def __init__(self, service: Service, foundry_data: Path | None, login: LoginItem) -> None:
        self.service, self.login = service, login
        service.authenticator.requests.enabled = True
        service.install_module = self.install_module
        self.stop = asyncio.Event()
        self.address = ""
        """Known once the service listens."""
        self._choice = service.folder.root / "foundry-data.txt"
        self._foundry_data = foundry_data
        if not foundry_data:
            with suppress(FileNotFoundError, UnicodeError):
                self._foundry_data = Path(self._choice.read_text("utf-8"))

    def choose_foundry_data(self, folder: Path) -> None:
        """Remembers it for later starts, if it is Foundry's."""
        found = installer.find_modules(folder).parent.parent
        self._choice.write_text(str(found), "utf-8")
        self._foundry_data = found

    def install_module(self) -> Path:
        return installer.install(installer.find_modules(self._foundry_data), self._unusual_address)

    def module_state(self) -> ModuleState:
        try:
            return self._state_in(installer.find_modules(self._foundry_data))
        except installer.NoFoundryError:
            return {"status": "no_foundry"}
        except (installer.InstallError, OSError) as error:
            return {"status": "unusable", "problem": str(error)}

    def _state_in(self, modules: Path) -> ModuleState:
        version = installer.installed_version(modules)
        state: ModuleState = {"folder": str(modules.parent.parent), "version": version}
        if not version:
            state["status"] = "missing"
        elif is_newer(str(version), self.service.version):
            state["status"] = "newer"
        elif installer.is_current(modules, self._unusual_address):
            state["status"] = "current"
        else:
            state["status"] = "outdated"
        return state

    @property
    def _unusual_address(self) -> str | None:
        return None if self.address == f"http://{DEFAULT_ADDRESS}" else self.address
