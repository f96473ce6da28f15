"""A GM's computer: a home folder, a browser that only notes its links, and a program to start."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from tests.browser.driver import wait_until
from tests.install.proxies import free_port

WINDOWED = """
import sys
sys.stdin = sys.stdout = sys.stderr = None
from tablewarden.service.cli.program import main
main()
"""
"""The program as Windows runs it after a double click."""


def from_source(prelude=""):
    return [sys.executable, "-c", prelude + WINDOWED]


class Computer(ExitStack):
    def __init__(self, home, program=None):
        if sys.platform != "linux":
            pytest.skip("It moves the home folder.")
        super().__init__()
        self.home, self.port, self.program = home, free_port(), program or from_source()
        self.address = f"http://localhost:{self.port}"
        self.data = home / ".local/share/tablewarden"
        self.foundry_data = home / ".local/share/FoundryVTT"
        self.module = self.foundry_data / "Data/modules/tablewarden"
        self.log = self.data / "logs/tablewarden.log"
        self.key = ""
        self._links, self._taken = home / "links", 0
        home.mkdir(parents=True, exist_ok=True)
        self._links.touch()
        browser = home / "browser"
        browser.write_text('#!/bin/sh\necho "$1" >> "$HOME/links"\n')
        browser.chmod(0o755)
        self.environment = {
            "HOME": str(home),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "BROWSER": str(browser),
            "TABLEWARDEN_PORT": str(self.port),
        }

    def with_foundry(self):
        self.module.parent.mkdir(parents=True)
        return self

    def double_click(self, *arguments, program=None):
        command = [*(program or self.program), *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, cwd=self.home)
        self.callback(process.wait, 30)
        self.callback(process.terminate)
        return process

    def links(self):
        return self._links.read_text().split()

    def next_link(self):
        """The next page that the program opens in the browser."""
        link = wait_until(lambda: self.links()[self._taken :], timeout=90)[0]
        self._taken += 1
        return link

    def start(self, *arguments, program=None):
        """Starts the program, and signs in with the link that it opens."""
        process = self.double_click(*arguments, program=program)
        self.key = self.act("enter", ticket=ticket_of(self.next_link()))["key"]
        return process

    def request(self, path, form=None, **headers):
        """The status, headers and text. With a form, it is a POST."""
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        with closing(HTTPConnection("localhost", self.port, timeout=30)) as connection:
            method, body = ("GET", None) if form is None else ("POST", urlencode(form))
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode(errors="replace")

    def as_the_page(self, name, form=None):
        headers = {"Origin": self.address, "Authorization": f"Bearer {self.key}"}
        return json.loads(self.request(f"/start/{name}", form, **headers)[2])

    def state(self):
        return self.as_the_page("state")

    def act(self, action, **form):
        return self.as_the_page(action, form)


def ticket_of(link):
    return link.split("#ticket=")[1]


@pytest.fixture
def computer(tmp_path):
    with Computer(tmp_path / "Zoë’s home") as computer:
        yield computer
