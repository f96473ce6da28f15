"""The console and bots wait while a world and the ledger disagree."""

from copy import deepcopy

import pytest

from tablewarden.service.storage import backups
from tests.review.test_web import Browser
from tests.service.foundry import ANA, Tab
from tests.service.world import Link


@pytest.fixture
async def link(new_link):
    return await new_link("surges")


@pytest.fixture
def awards(service, http, open_tab, link):
    """What a bot and the console each get for an award."""

    async def awards():
        bot, browser = await open_tab(None), Browser(http, service, link.table)
        await bot.hello(service.access.issue("token", link.table), user=None, world=None)
        await browser.enter()
        outcomes = set()
        for tab in (bot, Tab(await browser.socket())):
            outcome = await tab.command("surges.award", who=ANA)
            outcomes.add(outcome.get("result") or outcome["code"])
            await tab.socket.close()
        return outcomes

    return awards


async def older_copy(link, http):
    copy = Link(deepcopy(link.world), http.session, link.url)
    copy.token = link.token
    await link.command("surges.award", who=ANA)
    await link.settle()
    return copy


async def hang_up(link):
    await link.send("release")
    await link.ask("lease")
    await link.close()


@pytest.mark.parametrize("choice", ["ledger", "world", "new"])
async def test_nothing_is_played_until_the_gm_chooses(service, http, link, awards, choice):
    restored = await older_copy(link, http)
    await hang_up(link)
    assert await awards() == {"ok"}

    await restored.connect()
    await restored.ask("resolve", choice=choice, actors=[], preview=True)
    assert await awards() == {"refused"}
    await hang_up(restored)
    await service.lobby.close()
    assert await awards() == {"refused"}

    await restored.connect()
    await restored.resolve(choice)
    assert await awards() == {"ok"}


async def test_a_restored_ledger_waits_for_its_world(service, link, awards):
    backup = backups.back_up(service.folder, link.table)
    await service.lobby.close()
    backups.restore(service.folder, link.table, backup)

    assert await awards() == {"refused"}
    await link.connect()
    await link.resolve("ledger")
    assert await awards() == {"ok"}


@pytest.mark.parametrize("world", ["w", "another"])
async def test_a_stray_copy_does_not_lock_the_world_that_holds_the_lease(http, link, awards, world):
    stray = await older_copy(link, http)
    stray.world.about["id"] = world

    await stray.connect()
    assert stray.conflict
    assert await awards() == {"ok"}
    assert (await link.command("surges.award", who=ANA))["result"] == "ok"

    await hang_up(link)
    assert await awards() == {"refused"}
    await hang_up(stray)
    await link.connect()
    assert await awards() == {"ok"}
