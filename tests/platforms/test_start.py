"""A double click, in a home folder of the test's own, with a browser that only notes its links."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request

import psutil
import pytest

from release import smoke
from tablewarden.service.desktop import login
from tablewarden.service.logs import FILE_BYTES

pytestmark = pytest.mark.full_only

USUAL = {"win32": "AppData/Local", "darwin": "Library/Application Support"}
BROWSER = "import sys; open(sys.argv[1], 'a').write(sys.argv[2] + '\\n')"


def eventually(condition):
    deadline = time.monotonic() + smoke.START_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Computer(ExitStack):
    def __init__(self, command, home, scratch):
        super().__init__()
        self.usual, self.port = home / USUAL.get(sys.platform, ".local/share"), smoke.free_port()
        self.address, self.key = f"http://localhost:{self.port}", ""
        self.log = self.usual / "tablewarden/logs/tablewarden.log"
        self._links, self._taken = scratch / "links", 0
        self._links.touch()
        (scratch / "browser.py").write_text(BROWSER)
        browser = [Path(sys.executable), scratch / "browser.py", self._links]
        self.home, self.command = home, [*command, "start"]
        self.settings = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")} | {
            "HOME": str(home),
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(self.usual),
            "BROWSER": " ".join(f'"{each.as_posix()}"' for each in browser) + " %s",
            "TABLEWARDEN_PORT": str(self.port),
        }

    def double_click(self):
        """Windows then gives it no console and no streams."""
        flags = getattr(subprocess, "DETACHED_PROCESS", 0)
        process = psutil.Popen(self.command, env=self.settings, creationflags=flags)
        self.callback(smoke.kill, process)
        return process

    def next_link(self):
        link = eventually(lambda: self._links.read_text().split()[self._taken :])[0]
        self._taken += 1
        return link

    def sign_in(self):
        self.key = self.ask("enter", ticket=self.next_link().partition("#ticket=")[2])["key"]

    def ask(self, action, **form):
        headers = {"Origin": self.address, "Authorization": f"Bearer {self.key}"}
        body = None if action == "state" else urlencode(form).encode()
        return json.loads(smoke.fetch(Request(f"{self.address}/start/{action}", body, headers)))

    def login_entry(self):
        """As the system will read it, or None."""
        with suppress(FileNotFoundError):
            if sys.platform == "win32":
                import winreg

                with winreg.OpenKey(winreg.HKEY_CURRENT_USER, login.RUN_KEY) as key:
                    return winreg.QueryValueEx(key, "Tablewarden")[0]
            if sys.platform == "darwin":
                return (self.home / "Library/LaunchAgents/tablewarden.plist").read_text("utf-8")
            return (self.home / ".config/autostart/tablewarden.desktop").read_text("utf-8")
        return None


@pytest.fixture
def computer(command, home, tmp_path):
    with Computer(command, home, tmp_path) as computer:
        yield computer


def test_it_installs_the_module_opens_again_and_quits(computer):
    (foundry := computer.usual / "FoundryVTT/Data").mkdir(parents=True)
    first = computer.double_click()
    computer.sign_in()

    assert computer.ask("state")["module"]["status"] == "missing"
    computer.ask("install")
    (foundry / "modules/tablewarden/main.js").write_text("An older one")
    assert computer.ask("state")["module"]["status"] == "outdated"
    computer.ask("install")
    assert computer.ask("state")["module"]["status"] == "current"

    assert computer.double_click().wait(smoke.START_SECONDS) == 0
    computer.sign_in()
    computer.ask("quit")
    assert first.wait(smoke.START_SECONDS) == 0
    lines = computer.log.read_text("utf-8").splitlines()
    assert {json.loads(line)["level"] for line in lines} == {"info"}
    assert json.loads(lines[-1])["event"] == "stopped"


def test_it_starts_at_login_until_that_is_turned_off(computer):
    if computer.login_entry():
        pytest.skip("This user's own Tablewarden starts at login, and the registry is shared.")
    first = computer.double_click()
    computer.sign_in()

    computer.ask("login", on="true")
    entry, status = computer.login_entry(), computer.ask("state")["login"]
    computer.ask("login", on="false")
    assert "--at-login" in entry and status == "on"
    assert computer.login_entry() is None

    if sys.platform == "win32":  # There the entry is a command line. This also follows a kill.
        smoke.kill(first)
        computer.command = entry
        computer.double_click()
        smoke.wait_for(computer.address)
        assert computer.ask("state")["login"] == "off"


def test_a_port_in_use_is_explained_in_the_browser(computer):
    with socket.create_server(("127.0.0.1", computer.port)):
        process = computer.double_click()
        assert f"Port {computer.port}" in smoke.fetch(computer.next_link()).decode()
        assert process.wait(smoke.START_SECONDS) == 1


@pytest.mark.parametrize("is_open_elsewhere", [False, True])
def test_a_full_log_loses_no_line(computer, is_open_elsewhere):
    """Windows cannot rename a file that a viewer or a virus scanner has open."""
    computer.log.parent.mkdir(parents=True)
    computer.log.write_bytes(b"\n" * FILE_BYTES)
    older = computer.log.with_suffix(".log.1")
    older.write_text("older\n")
    if is_open_elsewhere:
        computer.enter_context(computer.log.open())
    process = computer.double_click()
    computer.sign_in()
    computer.ask("quit")
    assert process.wait(smoke.START_SECONDS) == 0

    kept = "".join(file.read_text("utf-8") for file in computer.log.parent.iterdir())
    assert "older" in kept and '"started"' in kept and '"stopped"' in kept
    assert is_open_elsewhere or older.stat().st_size == FILE_BYTES
