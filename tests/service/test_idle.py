"""What a service holds in memory while it waits for its first connection."""

import sys

from tablewarden.service.storage.folder import Folder
from tests.install.project import run

SERVE_ONE_HEALTH_CHECK = """
import pathlib, signal, sys
import aiohttp
from tablewarden.service.cli.serve import Settings, print_next_steps, run

async def when_ready(service, address):
    await print_next_steps(service, address)
    async with aiohttp.request("GET", f"{address}/healthz", raise_for_status=True):
        signal.raise_signal(signal.SIGTERM)

run(Settings(pathlib.Path(sys.argv[1]), port=0), when_ready)
print(*sys.modules)
"""


def test_an_idle_service_has_loaded_neither_the_rules_nor_their_libraries(tmp_path):
    Folder(tmp_path).create_table("The Vale")

    printed = run(sys.executable, "-c", SERVE_ONE_HEALTH_CHECK, tmp_path)

    loaded = set(printed.split())
    assert "The Vale" in printed
    assert "aiohttp" in loaded
    assert not loaded & {"tablewarden.rules", "pydantic", "pydantic_core"}
    assert not loaded & {"bs4", "jinja2", "segno", "simpleeval", "websockets"}
