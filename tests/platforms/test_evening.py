"""Play, a kill, a backup, a restore and a long export, in a folder with an awkward name."""

import asyncio
import json
import math
import subprocess
from contextlib import closing

import pytest
from aiohttp import ClientSession, CookieJar

from release.smoke import Running
from tablewarden.service.review.runner import SHORT
from tablewarden.service.storage import backups
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tests.benchmark.campaign import campaign
from tests.durability.evening import Evening
from tests.service.world import Gone, Link, World

pytestmark = pytest.mark.full_only


@pytest.fixture
def folder(home):
    return Folder(home / "données")


@pytest.fixture
def service(command, folder):
    with Running([*command, "serve", "--data", str(folder.root)]) as service:
        yield service


@pytest.fixture
def cli(command, folder):
    def cli(*arguments, fails=False):
        words = [*command, *arguments, "--data", folder.root]
        done = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == fails and "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return cli


@pytest.fixture
async def http():
    async with ClientSession(cookie_jar=CookieJar(unsafe=True)) as session:
        yield session


def issue(folder, kind, table=None):
    with closing(Access(folder)) as access:
        return access.issue(kind, table)


def last_entry(path):
    with Ledger(path) as ledger:
        return ledger.last()


async def test_an_evening_outlives_a_kill_and_is_restored(service, folder, cli, http, home):
    link = Link(World(), http, f"{service.address}/link")
    await link.pair(issue(folder, "code"))
    await link.set_up("surges")
    evening, ledger = Evening(link, seed=1), folder.ledger(link.table)
    await evening.play(15)

    cli("backup", "--to", home / "clé USB")
    (copy,) = (home / "clé USB").iterdir()
    await link.connect()  # It answers no ping while a command runs, and a slow one outlasts that.
    assert "is in use" in cli("restore", copy, fails=True)

    await link.connect()
    playing = asyncio.create_task(evening.play(math.inf))
    while evening.turns < 30 and not playing.done():
        await asyncio.sleep(0.01)
    service.kill()
    with pytest.raises(Gone):
        await playing
    assert evening.turns >= 30
    service.start()
    await evening.resume()
    await evening.play(evening.turns + 5)
    evening.check(ledger)

    service.kill()
    played = last_entry(ledger)
    cli("restore", copy)
    assert last_entry(ledger) == last_entry(copy) < played
    assert played in map(last_entry, backups.listed(folder, link.table))

    service.start()
    assert (await link.connect()).conflict
    await link.resolve("ledger")
    assert (await link.command("session.end"))["result"] == "ok"
    assert " ok " in cli("verify")


async def test_a_long_export_comes_whole_from_a_second_process(service, folder, cli, http, home):
    table = await campaign(folder.root, 2 * SHORT)
    pages, ours = f"{service.address}/t/{table}", {"Origin": service.address}
    ticket = {"ticket": issue(folder, "ticket", table), "zone": "Europe/Warsaw"}
    await http.post(f"{pages}/enter", data=ticket, headers=ours, raise_for_status=True)

    async def download(format):
        form = {"format": format, "scope": "campaign", "audience": "gm", "title": "Wałęsa 🎲"}
        async with http.post(f"{pages}/download", data=form, headers=ours) as response:
            assert response.status == 200, await response.text()
            return await response.read()

    assert "Wałęsa 🎲" in (await download("html")).decode()
    chapters = json.loads(await download("json"))["chapters"]
    assert sum(len(chapter["entries"]) for chapter in chapters) > SHORT
    file = home / "résumé.csv"
    cli("export", "--format=csv", "--audience=gm", "--zone=Europe/Warsaw", "--output", file)
    assert file.read_bytes() == await download("csv")
    assert b"\r\r\n" not in file.read_bytes()
