"""Posts while Discord refuses, fails or hangs, and while the service restarts or is restored."""

import shutil
import socket
from itertools import pairwise

import pytest

from tablewarden.service.discord import client, sender
from tablewarden.service.storage import backups
from tests.discord.mock import error, rate_limit, sessions_to
from tests.discord.site import until


def names(hook):
    return [text.split()[0] for text in hook.texts]


def writes(discord):
    return [at for at, method in discord.requests if method != "GET"]


async def test_posts_keep_their_order_through_failures_and_the_waits_grow(site, hook, discord):
    discord.requests.clear()
    redirect = (307, "", {"Location": f"http://127.0.0.1:{discord.port}/elsewhere"})
    discord.script += [error(500, 0), (502, "<html>", {}), (403, "<html>", {}), redirect]
    for who in ("ana", "bo", "ana"):
        await site.award(who)
    await site.settled()

    assert names(hook) == ["Ana", "Bo", "Ana"]
    waits = [later - earlier for earlier, later in pairwise(writes(discord))]
    assert all(wait >= least for wait, least in zip(waits, (0.015, 0.03, 0.06), strict=False))
    assert "twice" not in (await site.page()).text


@pytest.mark.parametrize("how", ["429", "headers"])
async def test_a_rate_limit_is_waited_out_whatever_is_pressed(site, hook, discord, how):
    discord.requests.clear()
    if how == "429":
        discord.script.append(rate_limit(0.5))
    else:
        discord.headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-After": 0.5}
    await site.award("ana")
    await until(lambda: discord.requests)
    await site.award("bo")
    await site.press("hurry")
    await site.settled()

    first, second, *_ = writes(discord)
    assert second - first >= 0.5 and names(hook) == ["Ana", "Bo"]


async def test_play_goes_on_while_discord_hangs_and_a_restart_sends_the_rest(site, hook, discord):
    await site.award("bo")
    await site.settled()
    discord.script.append("hang")
    await site.award("ana")
    await until(lambda: not discord.script)
    await site.award("bo")
    assert len(await site.listed("waiting")) == 2

    await site.stop()
    await site.start()
    await until(lambda: len(hook.texts) == 3)
    assert names(hook) == ["Bo", "Ana", "Bo"] and not site.service.registry.tables


async def test_the_page_says_when_discord_cannot_be_reached(site, hook, discord, monkeypatch):
    async def says_so():
        return "Discord cannot be reached" in (await site.page()).text

    with socket.socket() as deaf, monkeypatch.context() as offline:
        deaf.bind(("127.0.0.1", 0))
        offline.setattr(client, "new_session", sessions_to(deaf.getsockname()[1]))
        offline.setattr(sender, "FIRST_WAIT", 300)
        offline.setattr(sender, "LONGEST_WAIT", 300)
        await site.award()
        await until(says_so)
    await site.press("hurry")
    await site.settled()

    assert names(hook) == ["Ana"] and not await says_so()
    assert "twice" not in (await site.page()).text


async def test_a_post_that_arrived_unanswered_is_sent_again_and_marked(
    site, hook, discord, monkeypatch
):
    monkeypatch.setattr(client, "ANSWER_SECONDS", 0.5)
    discord.script.append("swallow")
    await site.award()
    await site.settled()

    assert names(hook) == ["Ana", "Ana"]
    assert "May be there twice" in (await site.listed("sent"))[0].text


async def test_a_post_that_is_never_answered_is_set_aside(site, hook, discord):
    discord.script += ["drop"] * 3
    await site.award("ana")
    await site.award("bo")
    await site.settled()

    (failed,) = await site.listed("failed")
    assert "never confirmed" in failed.text and names(hook) == ["Bo"]


async def test_an_outage_without_answers_sets_nothing_aside(site, hook, discord):
    discord.requests.clear()
    discord.outage = "drop"
    await site.award()
    await until(lambda: len(discord.requests) > 8)
    assert len(writes(discord)) == 1
    discord.outage = None
    await site.settled()

    assert names(hook) == ["Ana"]


async def test_a_refused_post_holds_up_no_other_and_can_be_tried_again(site, hook, discord):
    discord.script.append(error(400, 200000))
    await site.award("ana")
    await site.award("bo")
    await site.settled()
    (failed,) = await site.listed("failed")
    assert "AutoMod" in failed.text and names(hook) == ["Bo"]
    await until(lambda: site.reminders("discord"))

    await site.press_beside(failed, "retry")
    await site.settled()
    assert names(hook) == ["Bo", "Ana"]
    await until(lambda: not site.reminders("discord"))


async def test_the_gm_is_told_once_of_a_deleted_webhook_and_its_successor_gets_what_waited(
    site, hook, discord
):
    gm, successor = discord.new_hook(), discord.new_hook()
    await site.connect(gm, "gm")
    await site.award("bo")
    await site.settled()
    hook.deleted = True
    await site.award("ana")
    (notice,) = await until(lambda: site.reminders("discord"))
    await until(lambda: len(gm.texts) == 1)
    await until(lambda: site.listed("sent", "have stopped"))
    assert "has been deleted" in notice.text and gm.texts == [notice.text]

    await site.do("notice.dismiss", notice=notice.id)
    await site.stop()
    discord.requests.clear()
    await site.start()
    await site.award("bo")
    assert "Stopped" in (await site.page()).text
    assert not site.reminders("discord") and not discord.requests

    await site.connect(successor)
    await site.settled()
    assert names(successor) == ["Ana"] and len(gm.texts) == 1


@pytest.mark.parametrize("how", ["restore", "copy"])
async def test_nothing_is_sent_again_after_a_restore(site, hook, how):
    async def put_back(backup):
        await site.stop()
        if how == "restore":
            backups.restore(site.folder, site.id, backup)
        else:
            shutil.copy(backup, site.path)
        await site.start()

    await site.award("ana")
    earlier = backups.back_up(site.folder, site.id)
    await site.award("ana")
    await site.award("ana")
    await site.settled()
    later = backups.back_up(site.folder, site.id)

    await put_back(earlier)
    await site.award("bo")
    await site.settled()
    await site.do("undo")
    await site.settled()
    await put_back(later)
    await site.award("bo")
    await site.settled()

    assert names(hook) == ["Ana", "Ana", "Ana", "~~Bo", "Bo"]


@pytest.mark.parametrize("place", ["thread", "forum"])
async def test_a_thread_or_a_forum_takes_posts_and_corrections(site, discord, place):
    hook = discord.new_hook(forum=place == "forum")
    query = f"?thread_id={discord.new_thread(hook, 'The Vale')}" if place == "thread" else ""
    await site.begin("surges")
    await site.connect(hook, query=query)
    await site.choose(play=True)
    await site.award()
    await site.settled()
    await site.do("undo")
    await site.settled()

    assert names(hook) == ["~~Ana"] and list(hook.threads.values()) == ["The Vale"]
    assert {message["channel_id"] for message in hook.messages.values()} == set(hook.threads)


async def test_a_restore_brings_back_no_reminder_of_a_recap_that_was_posted(site, hook):
    await site.do("session.end")
    await until(lambda: site.reminders("recap"))
    backup = backups.back_up(site.folder, site.id)
    await site.post_recap("Once")
    await site.settled()
    await until(lambda: not site.reminders("recap"))
    await site.stop()
    backups.restore(site.folder, site.id, backup)
    await site.start()

    await until(lambda: not site.reminders("recap"))
    await site.post_recap("Once")
    await site.settled()
    assert len(hook.texts) == 1


async def test_a_new_address_gets_no_old_post_that_only_waited_to_be_corrected(site, hook, discord):
    award = await site.award()
    await site.do("session.end")
    await site.post_recap()
    await site.settled()
    hook.deleted = True
    await site.do("undo", entry=award.number)
    await until(lambda: site.reminders("discord"))

    await site.connect(successor := discord.new_hook())
    await site.settled()
    assert successor.texts == []
