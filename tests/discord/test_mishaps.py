"""What the GM changes while posts wait or have failed, and ledgers that come and go."""

import pytest

from tablewarden.rules import GM_ONLY, PLAYERS
from tablewarden.service.discord import entries
from tablewarden.service.storage import backups
from tests.discord.mock import error
from tests.discord.site import until
from tests.review.tables import ALICE
from tests.review.test_secrets import markers

DOWN, BLOCKED = (503, "", {}), error(400, 200000)
LONG = "\n".join(f"Line {number} of the tale" for number in range(180))


async def hide_the_currency(site):
    await site.do("table.setup", rulesets=["surges"], sharing={"surges": False})


async def make_ana_an_npc(site):
    await site.do("character.add", who="ana", kind="npc")


HIDINGS = pytest.mark.parametrize("hide", [hide_the_currency, make_ana_an_npc])


async def restore(site, backup):
    await site.stop()
    backups.restore(site.folder, site.id, backup)
    await site.start()


async def failed_post(site):
    return (await until(lambda: site.listed("failed")))[0]


@HIDINGS
async def test_a_hidden_balance_stops_unsent_posts_and_leaves_sent_ones(site, hook, discord, hide):
    await site.award()
    await site.settled()
    sent = hook.texts
    discord.script.append(BLOCKED)
    await site.award()
    refused = await failed_post(site)
    discord.outage = DOWN
    await site.award()
    await until(lambda: site.listed("waiting"))

    await hide(site)
    await site.page()
    discord.outage = None
    await site.press_beside(refused, "retry")
    await site.settled()
    assert hook.texts == sent


@HIDINGS
async def test_a_hidden_balance_leaves_even_an_old_recap(site, hook, monkeypatch, hide):
    monkeypatch.setattr(entries, "REACH", 0)
    await site.do("session.end")
    await site.post_recap()
    await site.settled()
    (recap,) = hook.texts
    assert "**Ana**" in recap

    await hide(site)
    await site.settled()
    assert "**Ana**" not in hook.texts[0]
    await site.do("undo")
    await site.settled()
    assert hook.texts == [recap]


async def test_a_restore_that_hides_a_balance_stops_its_waiting_posts(site, hook, discord):
    await hide_the_currency(site)
    hidden = backups.back_up(site.folder, site.id)
    await site.do("undo")
    discord.outage = DOWN
    await site.award()
    await until(lambda: site.listed("waiting"))

    await restore(site, hidden)
    discord.outage = None
    await site.settled()
    assert hook.texts == []


async def test_a_restore_shows_no_roll_in_a_recap_that_was_hidden_since(site, hook):
    await site.roll("ana", "m.0", 5, name="zzlater", message="m")
    await site.do("surges.reroll", ALICE, who="ana", roll="m.0", dice=[17])
    backup = backups.back_up(site.folder, site.id)
    await site.do("session.end")
    chapter = site.reviews(PLAYERS)[1]
    highlights = [moment.id for moment in chapter.moments]
    await site.press("recap", chapter=str(chapter.heading.number), highlights=highlights)
    await site.settled()

    await restore(site, backup)
    await site.do("card.update", None, message="m", audience=GM_ONLY.model_dump())
    await site.settled()
    assert not markers(hook.texts)


async def test_a_dismissed_recap_is_not_posted_twice(site, hook, discord):
    await site.do("session.end")
    discord.script += [None, BLOCKED]
    await site.post_recap(LONG)
    await site.press_beside(await failed_post(site), "dismiss")
    await until(lambda: not site.reminders("discord"))
    assert not await site.listed("failed") and len(hook.texts) == 1

    await site.post_recap(LONG)
    await site.settled()
    assert "\n".join(hook.texts).count("Line 0 ") == 1 and "Line 179 " in "".join(hook.texts)


async def test_a_post_that_one_webhook_refused_can_go_to_the_next(site, hook, discord):
    await site.do("session.end")
    discord.script.append(error(400, 50083))
    await site.post_recap("My words")
    await failed_post(site)

    await site.connect(successor := discord.new_hook())
    await site.press_beside(await failed_post(site), "retry")
    await site.settled()
    assert "My words" in successor.texts[0]


async def test_a_table_that_is_restored_while_the_service_runs_goes_on_posting(site, hook):
    backup = backups.back_up(site.folder, site.id)
    await site.stop()
    site.path.unlink()
    await site.start()
    backups.restore(site.folder, site.id, backup)

    await site.award()
    await until(lambda: hook.texts)


async def test_a_recap_is_posted_once_and_corrected_across_older_and_newer_backups(site, hook):
    await site.choose("auto")
    older = backups.back_up(site.folder, site.id)
    await site.award()
    await site.do("session.end")
    await site.settled()
    newer = backups.back_up(site.folder, site.id)
    await restore(site, older)
    await site.do("session.end")
    await site.settled()

    await restore(site, newer)
    await hide_the_currency(site)
    await site.settled()
    (recap,) = hook.texts
    assert "**Ana**" not in recap


async def test_a_restore_that_hides_a_balance_takes_it_from_a_waiting_recap(site, hook, discord):
    await site.do("session.end")
    await hide_the_currency(site)
    hidden = backups.back_up(site.folder, site.id)
    await site.do("table.setup", rulesets=["surges"], sharing={"surges": True})
    discord.outage = DOWN
    discord.requests.clear()
    await site.post_recap()
    await until(lambda: discord.requests)

    await restore(site, hidden)
    discord.outage = None
    await site.settled()
    assert "**Ana**" not in hook.texts[0]


async def test_a_hidden_roll_in_the_next_game_session_leaves_the_recap_alone(site, hook):
    await site.do("session.end")
    await site.post_recap()
    await site.do("session.start")
    await site.roll("ana", "m.0", 5, message="m")
    await site.do("card.update", None, message="m", audience=GM_ONLY.model_dump())
    await site.settled()

    assert "Game session 1" in hook.texts[0]
