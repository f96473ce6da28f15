"""A connection that does not finish a request is closed, and a link that has opened is not."""

import asyncio

import pytest

from tablewarden.service import app
from tests.service.conftest import dice, new_link, service  # noqa: F401

HEAD = b"POST /t/TABLE/enter HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\n"
FORM = b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 9\r\n\r\n"


@pytest.fixture
async def http(aiohttp_client, service, monkeypatch):  # noqa: F811
    monkeypatch.setattr(app, "REQUEST_SECONDS", 0.5)
    return await aiohttp_client(app.create_app(service))


async def test_silent_connections_are_closed_while_a_link_stays(http, new_link, caplog):  # noqa: F811
    link = await new_link("surges")

    async def until_closed(sent):
        reader, writer = await asyncio.open_connection(http.host, http.port)
        writer.write(sent.replace(b"TABLE", link.table.encode()))
        heard = await reader.read()
        writer.close()
        return heard[:12]

    served = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    async with asyncio.timeout(8):
        heard = await asyncio.gather(*map(until_closed, [b"", HEAD, HEAD + FORM + b"t=", served]))

    assert heard == [b"", b"", b"", b"HTTP/1.1 200"]
    assert (await link.command("session.start"))["result"] == "ok"
    assert not caplog.records
