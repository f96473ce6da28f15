"""Tries what was built, as its user would first meet it. A failure raises."""

import asyncio
import io
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Self
from urllib.request import ProxyHandler, Request, build_opener
from zipfile import ZipFile

import psutil

from release.images import docker
from release.program import LICENCES
from tablewarden.service import bundle
from tablewarden.service.client import Client, pair
from tablewarden.service.desktop.running import ask_to_quit
from tablewarden.service.desktop.sign_in import new_ticket
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.web.files import ICON_FILES

START_SECONDS = 300
"""Enough for an emulated computer."""


class SmokeError(Exception):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


class Running:
    """A service on a free port, which it is told by `TABLEWARDEN_PORT`."""

    def __init__(self, command: Sequence[str | Path], settings: Mapping[str, str] = {}) -> None:
        self.command, self.port = command, free_port()
        self.settings = {**os.environ, **settings, "TABLEWARDEN_PORT": str(self.port)}
        self.address = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        self.process = psutil.Popen(self.command, env=self.settings, stdin=subprocess.DEVNULL)
        try:
            wait_for(self.address)
        except SmokeError:
            self.kill()
            raise

    def kill(self) -> None:
        kill(self.process)


def kill(process: psutil.Process) -> None:
    """A program of one file runs the service as its child."""
    with suppress(psutil.NoSuchProcess):
        family = [*process.children(recursive=True), process]
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        psutil.wait_procs(family, 10)


def fetch(address: str | Request) -> bytes:
    with build_opener(ProxyHandler({})).open(address, timeout=60) as response:
        return bytes(response.read())


def wait_for(address: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            fetch(f"{address}/healthz")
            return
        time.sleep(0.05)
    raise SmokeError(f"Nothing answered at {address} within {START_SECONDS} s.")


def try_module(archive: bytes) -> None:
    """It must hold all that its manifest names, and be of the service's version."""
    with ZipFile(io.BytesIO(archive)) as module:
        manifest = json.loads(module.read(bundle.MANIFEST))
        styles = [style["src"] for style in manifest["styles"]]
        languages = [language["path"] for language in manifest["languages"]]
        for name in (*manifest["esmodules"], *styles, *languages):
            module.read(name)
    if manifest["version"] != version("tablewarden"):
        raise SmokeError("The module's version differs from the service's.")


def try_program(program: Path, data: Path) -> None:
    """Without arguments, as a double-click runs it. No Python is on its path."""
    browser = f"{Path(sys.executable).as_posix()!r} -c pass %s"
    settings = {"TABLEWARDEN_DATA": str(data), "PATH": "", "BROWSER": browser}
    with Running([program], settings) as service:
        fetch(f"{service.address}/static/{LICENCES}")
        try_service(service.address, [program], service.settings)
        with closing(Access(Folder(data))) as access:
            asyncio.run(ask_to_quit(service.address, new_ticket(access)))
        if status := service.process.wait(START_SECONDS):
            raise SmokeError(f"After Quit, the program ended with status {status}.")


def try_wheel(wheel: Path, scratch: Path) -> None:
    places = {"UV_TOOL_DIR": str(scratch / "tools"), "UV_TOOL_BIN_DIR": str(scratch)}
    install = ["uv", "tool", "install", "--quiet", "--python", sys.executable, str(wheel)]
    subprocess.run(install, env=os.environ | places, check=True)
    command = scratch / "tablewarden"
    with Running([command, "serve"], {"TABLEWARDEN_DATA": str(scratch / "data")}) as service:
        try_service(service.address, [command], service.settings)


def try_image(image: str) -> None:
    """As confined as the Compose file has it."""
    port, name = free_port(), f"tablewarden-{os.getpid()}"
    confined = ["--read-only", "--tmpfs=/tmp", "--cap-drop=ALL"]
    published = f"--publish=127.0.0.1:{port}:30110"
    docker("run", "--detach", f"--name={name}", published, *confined, image)
    try:
        wait_for(address := f"http://127.0.0.1:{port}")
        try_service(address, ["docker", "exec", name, "tablewarden"], os.environ)
    finally:
        docker("rm", "--force", "--volumes", name)


def try_service(address: str, command: Sequence[str | Path], settings: Mapping[str, str]) -> None:
    """`command` runs the command line on that service's data folder."""

    def output(*arguments: str) -> bytes:
        words = [*command, *arguments]
        return subprocess.check_output(words, env=settings, stdin=subprocess.DEVNULL)

    for path in ("", "static/site.css", *(f"icons/{name}" for name in ICON_FILES)):
        fetch(f"{address}/{path}")
    try_module(fetch(f"{address}/{bundle.ZIP}"))
    output("--help")  # This imports every command.
    (code,) = re.findall(rb"Pairing code: (\S+)", output("pair"))
    asyncio.run(_spend(address, code.decode()))
    output("verify")
    if b"Ana" not in output("export", "--format", "html"):
        raise SmokeError("The review lacks the spend.")


async def _spend(address: str, code: str) -> None:
    ana = {"who": "Actor.ana", "name": "Ana", "level": 4}
    async with Client.connect(await pair(code, address), address) as gm:
        for answer in (
            await gm.command("table.setup", rulesets=["surges"], characters=[ana]),
            await gm.command("session.start"),
            await gm.command("surges.mythic", who=ana["who"]),
        ):
            if answer.result != "ok":
                raise SmokeError(f"A command was not carried out: {answer}")
