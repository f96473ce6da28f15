"""Play goes on whatever becomes of the service's standard output and standard error."""

import asyncio
import fcntl
import os
import subprocess
from contextlib import closing, suppress

import pytest
import structlog

from tablewarden.service import logs
from tablewarden.service.client import Client, pair
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.harness import PROGRAM
from tests.install.proxies import free_port


@pytest.fixture
def full_pipe():
    """The ends of a pipe that has no room left."""
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    with os.fdopen(reader) as reading, os.fdopen(writer, "w") as writing:
        yield reading, writing


async def pair_once_it_listens(process, code, address):
    while process.poll() is None:
        with suppress(ConnectionRefusedError):
            return await pair(code, address)
        await asyncio.sleep(0.05)
    pytest.fail("The service stopped.")


@pytest.mark.parametrize(
    "redirection", ["", ">/dev/full 2>&1", ">&- 2>&-"], ids=["unread", "full", "closed"]
)
async def test_pairing_play_and_stopping_need_no_output(redirection, full_pipe, tmp_path):
    with closing(Access(Folder(tmp_path))) as access:
        code = access.issue("code", None)
    address = f"127.0.0.1:{(port := free_port())}"
    serve = [PROGRAM, "serve", "--data", tmp_path, "--port", str(port)]
    process = subprocess.Popen(
        ["sh", "-c", f'exec "$@" {redirection}', "sh", *serve],
        stdout=full_pipe[1],
        stderr=full_pipe[1],
    )
    try:
        token = await pair_once_it_listens(process, code, address)
        async with Client.connect(token, address) as client:
            answers = [await client.command("time.advance", seconds=1) for _ in range(3)]
        process.terminate()

        assert [answer.entry for answer in answers] == [1, 2, 3]
        assert await asyncio.to_thread(process.wait, 20) == 0
    finally:
        process.kill()


def test_lines_past_the_limit_are_dropped_and_counted(full_pipe, monkeypatch):
    reading, writing = full_pipe
    stream = logs.BackgroundStream(writing)
    monkeypatch.setattr(logs, "MAX_WAITING", 5)
    monkeypatch.setattr(logs, "log", structlog.wrap_logger(structlog.WriteLogger(stream)))

    for number in range(100):
        stream.write(f"{number}\n")
    lines = filter(str.strip, reading)
    kept = 0
    while (line := next(lines)) == f"{kept}\n":
        kept += 1

    assert kept <= 6
    assert "dropped" in line and str(100 - kept) in line
