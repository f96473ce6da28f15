"""Running the service: its hold on the data folder, its port, and the signals that stop it."""

import asyncio
import errno
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from aiohttp import web
from filelock import FileLock, Timeout
from yarl import URL

from tablewarden.service.service import Service, Settings
from tablewarden.service.storage.folder import Folder
from tablewarden.service.web import SERVICE

OPEN_FILES = 10_240
"""The most that every macOS grants."""


class FolderInUseError(Exception):
    """Another service has the data folder."""


class PortError(Exception):
    """The port is in use or reserved."""


class HostError(Exception):
    """The host is not an address of this computer."""


@contextmanager
def sole_service(settings: Settings) -> Iterator[Service]:
    """Only one service at a time may use a data folder."""
    _allow_open_files()
    folder = Folder(settings.data)
    folder.prepare()
    try:
        held = FileLock(folder.lock).acquire(blocking=False)
    except Timeout:
        raise FolderInUseError from None
    with held:
        yield Service(settings)


def _allow_open_files() -> None:
    """A table in play needs five, and systems start a program with as few as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


async def serve_until(
    stop: asyncio.Event, app: web.Application, when_ready: Callable[[str], Awaitable[None]]
) -> None:
    """A signal sets `stop` too. `when_ready` gets the service's address, once it answers."""
    settings, loop = app[SERVICE].settings, asyncio.get_running_loop()
    for stopping in (signal.SIGINT, signal.SIGTERM):
        if sys.platform == "win32":
            signal.signal(stopping, lambda *_: loop.call_soon_threadsafe(stop.set))
        else:  # This also wakes the loop when another thread takes the signal.
            loop.add_signal_handler(stopping, stop.set)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        await _listen(runner, settings)
        host = "localhost" if settings.host in (Settings.host, "0.0.0.0", "::") else settings.host
        own = URL.build(scheme="http", host=host, port=runner.addresses[0][1])
        await when_ready(settings.url or str(own))
        await stop.wait()
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: Settings) -> None:
    """Windows refuses a busy or reserved port in several ways, so the port is the default cause."""
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except OSError as error:
        if isinstance(error, socket.gaierror) or error.errno in (errno.EADDRNOTAVAIL, None):
            raise HostError from error
        raise PortError from error


def another_port(port: int) -> int:
    """One to suggest in the place of a port that cannot be had."""
    return port + 1 if 1024 <= port < 65535 else Settings.port
