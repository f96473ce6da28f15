"""The console and bots wait while a world and the ledger disagree."""

from copy import deepcopy

import pytest

from tablewarden.service.storage import backups
from tests.review.test_web import Browser
from tests.service.foundry import ANA, USERS, WORLD, Tab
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
    await service.registry.close()
    assert await awards() == {"refused"}

    await restored.connect()
    await restored.resolve(choice)
    assert await awards() == {"ok"}


async def test_a_restored_ledger_waits_for_its_world(service, link, awards):
    backup = backups.back_up(service.folder, link.table)
    await service.registry.close()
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


async def in_conflict(open_tab, code, user, checkpoint, world=WORLD):
    tab = await open_tab()
    await tab.hello(await tab.pair(code, world), user, world)
    await tab.send("claim", checkpoint=checkpoint)
    await tab.next(type="conflict")
    return tab


async def test_a_gm_promoted_since_the_backup_can_settle_a_restore(start, service, open_tab):
    link = await start("surges")
    backup = backups.back_up(service.folder, link.table)
    await link.send("users", users=[USERS[1] | {"gm": True}, USERS[2]])  # Morgan hands over.
    await link.socket.receive()
    await link.close()
    await service.registry.close()
    backups.restore(service.folder, link.table, backup)

    code = service.access.issue("code", link.table)
    alice = await in_conflict(open_tab, code, "alice", link.world.checkpoint)
    reply = await alice.ask("resolve", choice="ledger", actors=[])

    assert reply["type"] == "reply", reply["message"]


async def test_a_player_who_runs_a_copy_can_start_a_separate_table(start, service, open_tab):
    link = await start("surges")
    code, copy = service.access.issue("code", link.table), WORLD | {"id": "copy"}

    alice = await in_conflict(open_tab, code, "alice", link.world.checkpoint, copy)
    reply = await alice.ask("resolve", choice="new", actors=[])

    assert reply["type"] == "reply", reply["message"]
