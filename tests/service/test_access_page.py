"""The Access page: each row's device and last use, and the address that a phone is given."""

import re
import sqlite3
import time
from contextlib import closing

import pytest
from aiohttp import DummyCookieJar
from yarl import URL

from tablewarden.service.app import create_app
from tablewarden.service.devices import device_of
from tablewarden.service.storage import access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.sqlite import StorageError, lay_out
from tablewarden.service.web import access as page
from tests.review.test_web import Browser
from tests.service.test_revocation import FORMAT_1

WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
IPHONE = f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {WEBKIT} Mobile Safari/604.1"
WINDOWS = f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/140.0 Safari/537.36"
DAY = 24 * 60 * 60


@pytest.fixture
async def http(aiohttp_client, service):
    options = {"cookie_jar": DummyCookieJar(), "headers": {"User-Agent": IPHONE}}
    return await aiohttp_client(create_app(service), **options)


@pytest.fixture
async def browser(http, service, gm):
    browser = Browser(http, service, gm.table)
    await browser.enter()
    return browser


@pytest.mark.parametrize(
    ("user_agent", "device"),
    [
        (IPHONE, "Safari on iPhone"),
        (WINDOWS, "Chrome on Windows"),
        (f"{WINDOWS} Edg/140.0", "Edge on Windows"),
        (f"{WINDOWS} Electron/35.0", "Foundry’s app on Windows"),
        (f"Mozilla/5.0 (Linux; Android 10) {WEBKIT} Chrome/140.0 Safari/537", "Chrome on Android"),
        ("Mozilla/5.0 (Macintosh; rv:140.0) Gecko/20100101 Firefox/140.0", "Firefox on Mac"),
        ("<script>", ""),
    ],
)
def test_a_device_is_named_in_our_own_words(user_agent, device):
    assert device_of(user_agent) == device


async def test_each_row_has_its_device_and_last_use(service, browser, gm):
    service.access.issue("token", gm.table, label="Unused")
    idle = service.access.issue("token", gm.table, label="Idle")
    service.access.note_use(service.access.check("token", idle).id, "Firefox on Mac")

    text = await (await browser.get("access")).text()

    foundry, dashboard, unused, idle = text.split('<li class="split">')[1:]
    for row in (foundry, dashboard):
        assert "Safari on iPhone" in row and "In use now" in row
    assert "No use recorded yet" in unused
    assert "Firefox on Mac" in idle and re.search(r"Last used \d+ \w+ \d{4}, \d\d:\d\d", idle)


async def test_a_new_link_renews_the_sign_in_and_adds_no_row(service, browser, monkeypatch):
    later = time.time() + 29 * DAY
    monkeypatch.setattr(access.time, "time", lambda: later)

    await browser.enter()

    [cookie] = [each for each in service.access.paired(browser.table) if each.kind == "cookie"]
    assert (cookie.used, cookie.expires) == (later, later + 30 * DAY)


async def test_a_use_that_cannot_be_recorded_keeps_nobody_out(service, browser, monkeypatch):
    def full_disk(*_):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(service.access, "note_use", full_disk)

    assert (await browser.get("access")).status == 200


async def test_on_loopback_the_page_says_so_and_shows_no_qr_code(browser):
    text = await (await browser.post("access", make="link")).text()

    assert "A phone cannot reach this address" in text and f"{browser.origin}/#" in text
    assert "<svg" not in text


@pytest.mark.parametrize(
    ("asked", "listens_on", "own", "reachable"),
    [
        ("https://example.com/tw", "127.0.0.1", [], "https://example.com/tw"),
        ("http://10.0.0.7:8000", "0.0.0.0", ["192.168.1.20"], "http://10.0.0.7:8000"),
        ("http://localhost:8000", "127.0.0.1", ["192.168.1.20"], None),
        (
            "http://localhost:8000",
            "0.0.0.0",
            ["10.8.0.2", "192.168.1.2"],
            "http://192.168.1.2:8000",
        ),
        ("http://localhost:8000", "0.0.0.0", ["127.0.0.1", "172.17.0.2"], None),
    ],
)
def test_the_address_for_a_phone(monkeypatch, asked, listens_on, own, reachable):
    monkeypatch.setattr(page, "_own_addresses", lambda: own)

    assert page.phone_address(URL(asked), listens_on) == (reachable and URL(reachable))


def test_this_computers_addresses_are_read():
    assert "127.0.0.1" in page._own_addresses()


@pytest.mark.parametrize("format", [1, 2])
def test_an_older_file_opens_whole_and_then_records_use(tmp_path, format):
    folder = Folder(tmp_path)
    row = (access._hash("token", "s"), "token", "t", "Morgan", "http://x", "gm", 1.0, float("inf"))
    schema = FORMAT_1
    if format == 2:
        schema = schema.replace("expires REAL NOT NULL", "expires REAL, makers TEXT, sponsor TEXT")
        row += ("maker", "robin")
    with closing(sqlite3.connect(folder.access, isolation_level=None)) as db:
        lay_out(db, schema, format)
        db.execute(f"INSERT INTO grants VALUES ({', '.join('?' * len(row))})", row)

    with closing(access.Access(folder)) as opened:
        assert opened.check("token", "s")[: len(row)] == row
        opened.note_use(row[0], "Safari on iPhone")
    with closing(access.Access(folder)) as opened:
        assert opened.check("token", "s").device == "Safari on iPhone"
