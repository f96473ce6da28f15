"""Start at login, for this user alone: each system's own kind of entry. All of it blocks."""

import plistlib
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal

from platformdirs import user_config_path

RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
NAME = "Tablewarden"


class LoginError(Exception):
    """The message says why this program cannot start at login, and what to do."""


class LoginItem(ABC):
    def __init__(self, command: list[str]) -> None:
        self.command = command

    def status(self) -> Literal["on", "off", "other"]:
        """`other` is the entry of another copy, or of this one before it was moved."""
        try:
            return "on" if self._read() == self.entry() else "other"
        except FileNotFoundError:
            return "off"

    @abstractmethod
    def entry(self) -> str: ...

    @abstractmethod
    def _read(self) -> str: ...

    @abstractmethod
    def turn_on(self) -> None: ...

    @abstractmethod
    def turn_off(self) -> None: ...


class FileItem(LoginItem):
    @property
    @abstractmethod
    def path(self) -> Path: ...

    def _read(self) -> str:
        return self.path.read_text("utf-8", "surrogateescape")

    def turn_on(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(self.entry(), "utf-8", "surrogateescape")

    def turn_off(self) -> None:
        self.path.unlink(missing_ok=True)


class Autostart(FileItem):
    """Linux desktops read this folder, by the XDG Autostart specification."""

    @property
    def path(self) -> Path:
        return user_config_path("autostart") / "tablewarden.desktop"

    def entry(self) -> str:
        command = " ".join(map(self._quoted, self.command))
        return f"[Desktop Entry]\nType=Application\nName={NAME}\nExec={command}\nTerminal=false\n"

    @staticmethod
    def _quoted(argument: str) -> str:
        """Escaped once as an argument, and again as a value in the file."""
        escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%")
        return '"' + escaped.replace("\\", "\\\\").replace("\n", r"\n") + '"'


class LaunchAgent(FileItem):
    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / "tablewarden.plist"

    def entry(self) -> str:
        agent = {"Label": "tablewarden", "ProgramArguments": self.command, "RunAtLoad": True}
        return plistlib.dumps(agent).decode()

    def turn_on(self) -> None:
        if "/AppTranslocation/" in self.command[0]:
            raise LoginError(
                "macOS runs a downloaded program from a temporary place. Quit Tablewarden, "
                "move it to Applications, and open it from there."
            )
        super().turn_on()


if sys.platform == "win32":
    import winreg
    from contextlib import suppress

    class RunKey(LoginItem):
        def entry(self) -> str:
            return subprocess.list2cmdline(self.command)

        def _read(self) -> str:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
                return str(winreg.QueryValueEx(key, NAME)[0])

        def turn_on(self) -> None:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
                winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, self.entry())

        def turn_off(self) -> None:
            with (
                suppress(FileNotFoundError),
                winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key,
            ):
                winreg.DeleteValue(key, NAME)


def login_item(options: list[str]) -> LoginItem:
    """This system's entry for running this program's `start` with these options."""
    command = [*_program(), "start", "--at-login", *options]
    if sys.platform == "win32":
        return RunKey(command)
    return LaunchAgent(command) if sys.platform == "darwin" else Autostart(command)


def _program() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    python = Path(sys.executable)
    if sys.platform == "win32":
        python = python.with_name("pythonw.exe")  # It opens no console.
    return [str(python), "-m", "tablewarden.service"]
