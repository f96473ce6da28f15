"""Who gets into a table's pages, and what the pages hand out."""

import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import parse_qsl

import pytest
from aiohttp import DummyCookieJar, WSServerHandshakeError

from tablewarden.rules.audience import GM
from tablewarden.service.app import create_app
from tablewarden.service.protocol.world import User
from tablewarden.service.review import runner
from tablewarden.service.storage import access, backups
from tests.review.tables import Campaign

PAGES = ("console", "review", "sessions", "campaign", "export", "access")
POSTS = ("access", "revoke", "backup", "preview", "download")


class Browser:
    """Sends its cookie wherever it is told to, as no real one would."""

    def __init__(self, client, service, table):
        self.client, self.service, self.table, self.cookie = client, service, table, ""
        self.origin = str(client.make_url("").origin())

    def _headers(self, origin):
        return {"Cookie": f"tablewarden={self.cookie}", "Origin": origin or self.origin}

    async def get(self, page, table=None):
        return await self.client.get(f"/t/{table or self.table}/{page}", headers=self._headers(""))

    async def post(self, page, origin="", **form):
        path, headers = f"/t/{self.table}/{page}", self._headers(origin)
        return await self.client.post(path, data=form, headers=headers)

    async def socket(self, origin=""):
        path = f"/t/{self.table}/socket"
        return await self.client.ws_connect(path, headers=self._headers(origin))

    async def enter(self, ticket=None, origin=""):
        ticket = ticket or self.service.access.issue("ticket", self.table, label="Morgan")
        response = await self.post("enter", origin, ticket=ticket)
        if "tablewarden" in response.cookies:
            self.cookie = response.cookies["tablewarden"].value
        return response


@pytest.fixture
async def played(tmp_path):
    async with Campaign(tmp_path) as campaign:
        await campaign.begin("surges")
        await campaign.do("note", note="zznote")
    return campaign


@pytest.fixture
async def stranger(aiohttp_client, service, played):
    client = await aiohttp_client(create_app(service), cookie_jar=DummyCookieJar())
    return Browser(client, service, played.id)


@pytest.fixture
async def browser(stranger):
    signed_in = Browser(stranger.client, stranger.service, stranger.table)
    await signed_in.enter()
    return signed_in


async def test_without_a_cookie_every_page_says_how_to_get_in(stranger):
    responses = [await stranger.get(page) for page in (*PAGES, "socket")]
    responses += [await stranger.post(page) for page in POSTS]

    for response in responses:
        text = await response.text()
        assert response.status == 401 and "tablewarden console" in text and "Vale" not in text


async def test_a_link_works_once_and_for_ten_minutes(stranger, service, monkeypatch):
    ticket = service.access.issue("ticket", stranger.table)
    cookie = (await stranger.enter(ticket)).cookies["tablewarden"]
    assert (cookie["httponly"], cookie["samesite"], cookie["path"]) == (True, "Strict", "")
    assert not cookie["secure"]

    stranger.cookie = ""
    monkeypatch.setitem(access.LIFETIMES, "ticket", -1)
    for refused in (await stranger.enter(ticket), await stranger.enter()):
        assert "expired or was already used" in (await refused.json())["problem"]
    assert not stranger.cookie


async def test_behind_https_the_cookie_is_secure(stranger):
    response = await stranger.enter(origin=stranger.origin.replace("http", "https"))

    assert response.cookies["tablewarden"]["secure"]


async def test_tickets_and_cookies_open_one_table(browser, stranger, service):
    other = service.folder.create_table("Another")

    assert (await browser.get("review", other)).status == 401
    assert (await stranger.enter(service.access.issue("ticket", other))).status == 401
    assert (await stranger.enter(service.access.issue("token", stranger.table))).status == 401


async def test_foundrys_link_leads_to_the_page_that_was_asked_for(new_table, service):
    tab = await new_table("surges")

    path = (await tab.ask("console", page="review"))["data"]["path"]

    fields = dict(parse_qsl(path.removeprefix("/#")))
    grant = service.access.redeem("ticket", fields[tab.table])
    assert (fields["page"], grant.table, grant.user) == ("review", tab.table, "gm")


async def test_another_sites_page_can_do_nothing(browser):
    foundry = "http://127.0.0.1:30000"

    for page in (*POSTS, "enter"):
        assert (await browser.post(page, foundry)).status == 403
    with pytest.raises(WSServerHandshakeError, match="403"):
        await browser.socket(foundry)


@pytest.mark.parametrize("page", PAGES)
async def test_a_page_is_strict_and_its_addresses_are_relative(browser, page):
    response = await browser.get(page)
    addresses = re.findall(r'(?:href|src|action)="([^"#]+)', await response.text())

    assert response.status == 200 and response.headers["Cache-Control"] == "no-store"
    assert "unsafe" not in response.headers["Content-Security-Policy"]
    assert addresses and not [each for each in addresses if re.match(r"/|\w+:", each)]


@pytest.mark.parametrize(
    ("page", "table", "status", "words"),
    [
        ("review", "nope", 404, "no such table"),
        ("review?chapter=99", None, 404, "no such game session"),
        ("review?chapter=soon", None, 400, "chapter"),
        ("campaign?page=0", None, 400, "page"),
    ],
)
async def test_a_wrong_address_gets_a_page_that_says_so(browser, page, table, status, words):
    response = await browser.get(page, table)

    assert (response.status, response.content_type) == (status, "text/html")
    assert words in await response.text()


async def test_revoking_ends_the_socket_and_the_cookie(browser, stranger, service):
    socket = await browser.socket()
    assert (await socket.receive_json())["type"] == "welcome"
    await stranger.enter()

    await stranger.post("revoke", grant=service.access.check("cookie", browser.cookie).id)

    assert [json.loads(frame.data) async for frame in socket][-1]["code"] == "unauthenticated"
    assert [(await each.get("console")).status for each in (browser, stranger)] == [401, 200]


async def test_a_sign_in_ends_when_its_user_stops_being_a_gm(stranger, service):
    await stranger.enter(service.access.issue("ticket", stranger.table, user="sam"))

    for id, gm, status in (("sam", True, 200), ("sam", False, 401), ("kim", True, 401)):
        async with service.registry.use(stranger.table) as live:
            live.table.remember(users=(User(id=id, name=id, gm=gm, active=True),))
            await live.table.save()
        assert (await stranger.get("review")).status == status


async def test_a_pairing_code_is_for_this_table(browser, service):
    page = await (await browser.post("access", make="code")).text()

    code = re.search(r'secret code">([^<]+)', page)[1]
    assert service.access.redeem("code", code).table == browser.table


async def test_a_backup_can_be_restored(browser, tmp_path):
    file = tmp_path / "backup.sqlite"
    file.write_bytes(await (await browser.post("backup")).read())

    assert backups.table_of(file) == browser.table


async def test_a_download_is_for_players_unless_the_gm_says_otherwise(browser):
    default = await browser.post("download", format="json")
    own = await browser.post("download", format="json", audience="gm")

    assert "players.json" in default.headers["Content-Disposition"]
    assert "zznote" not in await default.text() and "zznote" in await own.text()


async def test_a_long_report_streams_the_same_from_a_process(browser, played, monkeypatch):
    monkeypatch.setattr(runner, "SHORT", 0)

    response = await browser.post("download", format="csv", audience="gm", scope="campaign")

    assert response.headers["Transfer-Encoding"] == "chunked"
    assert (await response.read()).decode() == played.text("csv", GM, whole=True)


async def test_a_damaged_ledger_is_named_and_not_half_exported(browser, played):
    with closing(sqlite3.connect(played.path)) as db, db:
        assert db.execute("UPDATE entries SET crc = crc + 1 WHERE command = 'note'").rowcount

    for response in (await browser.get("review"), await browser.post("download", format="md")):
        assert response.status == 500 and "tablewarden restore" in await response.text()


async def test_any_game_session_downloads_under_its_own_name(browser):
    names = {"1": "before-game-session-1", "chapter": "game-session-1", "campaign": "campaign"}

    for scope, name in names.items():
        response = await browser.post("download", format="json", scope=scope, chapter="2")
        assert response.content_disposition.filename == f"the-vale-{name}-players.json"
        assert len((await response.json())["chapters"]) == (2 if scope == "campaign" else 1)


@pytest.mark.parametrize("short", [0, runner.SHORT])
@pytest.mark.parametrize("query", ["chapter=99", "entry=2-abc"])
async def test_not_found_lists_the_game_sessions_in_the_same_edition(
    browser, query, short, monkeypatch
):
    monkeypatch.setattr(runner, "SHORT", short)

    response = await browser.get(f"review?{query}&audience=players")

    assert response.status == 404
    assert 'href="review?audience=players&amp;chapter=2"' in await response.text()
