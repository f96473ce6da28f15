"""The two processes under test, started the same way."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import psutil

from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.harness import PROGRAM

IDLE_SECONDS = 0.06
"""Longer than a view waits to be drawn."""
SLOW_SYNC = """
#include <sys/syscall.h>
#include <unistd.h>
int fsync(int fd) { usleep(5000); return syscall(SYS_fsync, fd); }
int fdatasync(int fd) { usleep(5000); return syscall(SYS_fdatasync, fd); }
"""


def slow_disk(folder):
    """The environment in which each sync takes 5 ms longer. Needs Linux and a C compiler."""
    library = folder / "slow_sync.so"
    build = ["cc", "-shared", "-fPIC", "-o", library, "-x", "c", "-"]
    subprocess.run(build, input=SLOW_SYNC, text=True, check=True)
    return {"LD_PRELOAD": str(library)}


def echo(environment=None):
    return _running([sys.executable, Path(__file__).with_name("echo.py")], environment or {})


def durable_echo(folder):
    return _running([sys.executable, Path(__file__).with_name("durable_echo.py"), folder], {})


def service(data, environment=None):
    return _running([PROGRAM, "serve", "--data", data, "--port"], environment or {})


def tokens(data, tables):
    """A token for each table, made new where its id is None."""
    folder = Folder(data)
    with closing(Access(folder)) as access:
        return [access.issue("token", id or folder.create_table("Benchmark")) for id in tables]


@contextmanager
def _running(command, environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    started = time.perf_counter()
    process = subprocess.Popen(
        [*map(str, command), str(port)],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        while not _answers(port):
            if process.poll() is not None or time.perf_counter() - started > 60:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.002)
        watched = psutil.Process(process.pid)
        yield SimpleNamespace(
            address=f"127.0.0.1:{port}",
            start_seconds=time.perf_counter() - started,
            mib=lambda: watched.memory_info().rss / 2**20,
            cpu_seconds=lambda: _cpu_seconds(watched),
            pid=process.pid,
        )
    finally:
        process.terminate()
        process.wait()


async def until_idle(server):
    """Until its views are drawn, and any work in the background is done."""
    before = -1
    while (now := server.cpu_seconds()) - before > 0.001:
        before = now
        await asyncio.sleep(IDLE_SECONDS)


def _cpu_seconds(process):
    """Linux counts each thread's time in nanoseconds. Other counts are in steps of 10 ms."""
    exact = list(Path(f"/proc/{process.pid}/task").glob("*/schedstat"))
    if exact:
        return sum(int(each.read_text().split()[0]) for each in exact) / 1e9
    return sum(process.cpu_times()[:2])


def _answers(port):
    try:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
    except OSError:
        return False
