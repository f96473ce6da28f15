"""Connecting a webhook, and keeping its address secret."""

import sys

import pytest
from structlog.testing import capture_logs

from tablewarden.service.storage import backups
from tests.discord.mock import TOKEN, error, rate_limit
from tests.discord.site import until
from tests.install.project import run

SECRET = TOKEN[:15]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(404, 10015), "has been deleted"),
        (error(401, 50027), "Part of it may be missing"),
        (rate_limit(4.2), "Try again in 5 seconds"),
        ((500, "", {}), "having trouble"),
        ((302, "", {"Location": "/elsewhere"}), "redirect"),
        ((200, "<html>Sign in to the Wi-Fi", {}), "did not confirm"),
        ("drop", "did not answer"),
    ],
)
async def test_a_test_that_fails_says_why_and_saves_nothing(site, discord, answer, cause):
    discord.outage = answer
    problem = await site.press("test", channel="players", address=discord.new_hook().address)

    assert cause in problem and SECRET not in problem
    assert not site.folder.tables_with_discord()


async def test_the_gms_webhook_may_not_share_the_players_channel(site, hook, discord):
    neighbour = discord.new_hook(hook.channel)

    for same in (hook, neighbour):
        assert "same channel" in await site.press("test", channel="gm", address=same.address)
    assert not neighbour.messages


async def test_an_empty_field_tests_the_saved_address(site, hook):
    assert not await site.press("test", channel="players", address="")
    assert len(hook.messages) == 2


async def test_the_address_is_in_one_file_and_nowhere_else(site, hook, discord):
    discord.script += ["drop", (99999, "", {}), (307, "", {"Location": "//"}), error(404, 10015)]
    with capture_logs() as logs:
        await site.award()
        await until(lambda: site.reminders("discord"))
    await site.do("session.end")
    backups.back_up(site.folder, site.id)
    pages = [await (await site.get(page)).text() for page in ("discord", "export", "access")]

    def files_with_it():
        files = (path for path in site.folder.root.rglob("*") if path.is_file())
        return [path for path in files if SECRET.encode() in path.read_bytes()]

    assert sum(line["event"] == "discord failed" for line in logs) == 4
    assert SECRET not in f"{logs}{pages}"
    await site.stop()
    assert files_with_it() == [site.folder.discord(site.id)]
    assert sys.platform == "win32" or site.folder.discord(site.id).stat().st_mode & 0o77 == 0

    await site.start()
    await site.press("disconnect", channel="players")
    await until(lambda: not site.folder.tables_with_discord())
    assert not site.reminders("discord") and not site.reminders("recap")
    await site.stop()
    assert not files_with_it()


async def test_only_a_signed_in_gm_gets_in(site, discord):
    form = {"do": "test", "channel": "players", "address": discord.new_hook().address}
    path, origin = f"/t/{site.id}/discord", str(site.client.make_url("").origin())

    assert (await site.client.get(path)).status == 401
    assert (await site.client.post(path, data=form, headers={"Origin": origin})).status == 401
    assert not discord.requests


async def test_a_damaged_file_is_explained_and_stops_no_play(site, hook):
    await site.stop()
    site.folder.discord(site.id).write_bytes(b"?" * 4096)
    await site.start()
    await site.award()

    assert "paste the addresses again" in await (await site.get("discord")).text()


@pytest.mark.full_only
def test_a_service_whose_tables_do_not_use_discord_never_loads_it(tmp_path):
    script = """
import pathlib, sys
from tablewarden.service.cli.serve import Service, Settings
service = Service(Settings(pathlib.Path(sys.argv[1])))
service.folder.create_table("The Vale")
service.start()
print(*sys.modules)
"""
    assert "tablewarden.service.discord" not in run(sys.executable, "-c", script, tmp_path).split()
