"""The service under a subpath of Foundry's own domain, behind the routes that we ship."""

import asyncio
import io
import json
import re
from contextlib import AsyncExitStack
from zipfile import ZipFile

import aiohttp
import pytest
from aiohttp import WSMsgType
from yarl import URL

from tablewarden.service.app import create_app
from tablewarden.service.client import Client, pair
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.service import Service, Settings
from tablewarden.service.websocket import connection
from tests.install.proxies import DOMAIN, Caddy, Nginx, Traefik
from tests.service.foundry import ANA, Tab


class Site:
    """A browser's view of the domain."""

    def __init__(self, proxy, service, http):
        self.proxy, self.service, self.http = proxy, service, http

    async def get(self, path, host="localhost", **options):
        headers = {"Host": f"{host}:{self.proxy.port}"}
        if self.proxy.tls:
            options["server_hostname"] = host
        response = await self.http.get(self.proxy.origin + path, headers=headers, **options)
        await response.read()
        return response

    async def socket(self, **options):
        options.setdefault("origin", self.proxy.origin)
        return await self.http.ws_connect(f"{self.proxy.address}/link", **options)

    def code(self):
        return self.service.access.issue("code", None)


@pytest.fixture
async def host(tmp_path, aiohttp_server):
    async with AsyncExitStack() as stack:

        async def host(kind, url="", changes=()):
            service = Service(Settings(tmp_path / "data", url=url))
            server = await aiohttp_server(create_app(service))
            proxy = stack.enter_context(kind(tmp_path)).start(server.port, changes)
            http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=proxy.tls or True))
            return Site(proxy, service, await stack.enter_async_context(http))

        yield host


@pytest.fixture(params=[Caddy, Nginx, pytest.param(Traefik, marks=pytest.mark.full_only)])
def kind(request):
    return request.param


@pytest.mark.parametrize("kind", [Caddy, Nginx, Traefik])
async def test_a_player_spends_through_the_proxy(host, kind):
    site = await host(kind)
    gm = Tab(await site.socket())
    await gm.hello(await gm.pair(site.code()))
    await gm.take_lease()
    await gm.set_up("surges")
    await gm.command("session.start")
    await gm.until(lambda: gm.balance(ANA) == 1)

    assert (await gm.command("surges.mythic", "alice", who=ANA))["result"] == "ok"
    await gm.until(lambda: gm.balance(ANA) == 0)


async def test_the_module_installs_from_the_subpath(host, kind):
    site = await host(kind)
    manifest = await (await site.get("/tablewarden/module.json")).json()

    assert manifest["manifest"] == f"{site.proxy.address}/module.json"
    async with site.http.get(manifest["download"]) as download:
        archive = ZipFile(io.BytesIO(await download.read()))
    assert json.loads(archive.read("module.json")) == manifest
    bare = await site.get("/tablewarden", allow_redirects=False)
    assert bare.headers["Location"].endswith("/tablewarden/")
    for path in ("/game", "/modules/tablewarden/module.json", "/tablewardens"):
        assert await (await site.get(path)).text() == "Foundry"


async def test_a_domain_is_answered_once_the_service_is_told_of_it(host, kind):
    site = await host(kind, url=f"https://{DOMAIN}/tablewarden")
    manifest = await (await site.get("/tablewarden/module.json", DOMAIN)).json()

    assert manifest["download"] == f"https://{DOMAIN}/tablewarden/module.zip"


async def test_coming_from_a_local_proxy_earns_no_trust(host, kind):
    site = await host(kind)
    unknown = await site.get("/tablewarden/healthz", DOMAIN)
    assert unknown.status == 421
    assert "--url" in await unknown.text()

    stranger = Tab(await site.socket())
    await stranger.send("command", id="1", command={"do": "session.start"})
    assert (await stranger.next(type="error"))["code"] == "unauthenticated"

    token = await Tab(await site.socket()).pair(site.code())
    elsewhere = Tab(await site.socket(origin="https://other.example"))
    await elsewhere.send("hello", protocol=PROTOCOL, token=token)
    assert (await elsewhere.next(type="error"))["code"] == "origin"


async def test_the_console_works_under_the_subpath_and_only_for_its_gm(host, kind):
    site = await host(kind)
    table = site.service.folder.create_table("The Vale")
    pages, ours = f"{site.proxy.address}/t/{table}", {"Origin": site.proxy.origin}
    assert (await site.http.get(f"{pages}/console")).status == 401

    ticket = {"ticket": site.service.access.issue("ticket", table)}
    await site.http.post(f"{pages}/enter", data=ticket, headers=ours, raise_for_status=True)
    page = await site.http.get(f"{pages}/console", raise_for_status=True)
    links = re.findall(r'(?:href|src)="([^"#]+)"', await page.text())

    assert links
    for url in (page.url.join(URL(link)) for link in links):
        assert url.path.startswith("/tablewarden/")
        assert (await site.http.get(url)).ok
    async with site.http.ws_connect(f"{pages}/socket", headers=ours) as socket:
        assert (await socket.receive_json())["table"] == table
    assert {cookie["path"] for cookie in site.http.cookie_jar} == {f"/tablewarden/t/{table}"}


async def test_the_python_client_speaks_wss(host, monkeypatch):
    site = await host(Caddy)
    monkeypatch.setenv("SSL_CERT_FILE", str(site.proxy.certificate))
    token = await pair(site.code(), f"{site.proxy.address}/")

    async with Client.connect(token, site.proxy.address.replace("https", "wss")) as client:
        assert client.table in site.service.folder.tables()


async def idle_link(site):
    """Like a browser's, it sends no pings of its own."""
    tab = Tab(await site.socket(autoping=False))
    await tab.hello(await tab.pair(site.code()))
    await tab.next(type="views")
    return tab


async def test_an_idle_link_outlives_the_proxys_timeout(host, kind, full, monkeypatch):
    timeout = 60 if full else 5
    if not full:
        monkeypatch.setattr(connection, "PING_SECONDS", 2)
    changes = [("timeout 60s", f"timeout {timeout}s")] if kind is Nginx else []
    tab = await idle_link(await host(kind, changes=changes))

    for _ in range(timeout // connection.PING_SECONDS + 1):
        ping = await tab.socket.receive()
        assert ping.type == WSMsgType.PING
        await tab.socket.pong(ping.data)

    assert (await tab.command("session.end"))["type"] == "answer"


async def test_without_pings_in_time_nginx_would_drop_it(host):
    tab = await idle_link(await host(Nginx, changes=[("timeout 60s", "timeout 3s")]))
    ending = await asyncio.wait_for(tab.socket.receive(), 60)

    assert ending.type in (WSMsgType.CLOSED, WSMsgType.ERROR)
