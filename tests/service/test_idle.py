"""What a service holds in memory while it waits for its first connection."""

import sys

from tablewarden.service.storage.folder import Folder
from tests.install.project import run

SERVE_NO_PAGE = """
import pathlib, signal, sys
import aiohttp
from tablewarden.service.cli.serve import Settings, print_next_steps, run

async def when_ready(service, address):
    await print_next_steps(service, address)
    asked = ("GET", "/healthz", 200), ("POST", "/healthz", 405), ("GET", "/favicon.ico", 404)
    for method, path, status in asked:
        async with aiohttp.request(method, address + path) as response:
            assert response.status == status
    signal.raise_signal(signal.SIGTERM)

run(Settings(pathlib.Path(sys.argv[1]), port=0), when_ready)
print(*sys.modules)
"""


def test_an_idle_service_has_loaded_neither_the_rules_nor_their_libraries(tmp_path):
    Folder(tmp_path).create_table("The Vale")

    printed = run(sys.executable, "-c", SERVE_NO_PAGE, tmp_path)

    loaded = set(printed.split())
    assert "The Vale" in printed
    assert "aiohttp" in loaded
    assert not loaded & {"tablewarden.rules", "pydantic", "pydantic_core"}
    assert not loaded & {"bs4", "jinja2", "segno", "simpleeval", "websockets"}
