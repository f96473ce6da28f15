"""What goes to Discord, and what never does."""

import asyncio

from tablewarden.rules import GM_ONLY, PLAYERS
from tests.discord.site import until
from tests.review.tables import ALICE, CAST, pc
from tests.review.test_secrets import markers, plant


async def test_only_spends_and_awards_after_it_is_turned_on_are_posted(site, discord):
    hook = discord.new_hook()
    await site.begin("surges")
    await site.award("bo")
    await site.connect(hook)
    await site.award("bo")
    await site.choose(play=True)
    await site.award("ana")
    await site.roll("ana", "r", 5, name="Climb")
    await site.do("surges.reroll", ALICE, who="ana", roll="r", dice=[17])
    await site.do("scene.end")
    await site.settled()

    award, reroll = hook.texts
    assert award.startswith("Ana gained 1 surge")
    assert reroll == "Ana spent 1 surge to reroll Climb: 5 → 17."


async def test_no_planted_secret_reaches_the_players_and_requests_reach_the_gm(site, discord):
    players, gm = discord.new_hook(), discord.new_hook()
    await site.connect(players)
    await site.connect(gm, "gm")
    await site.choose("auto", play=True)
    await plant(site)
    await site.settled()

    assert len(players.texts) > 5 and "# The Vale: Game session 1" in players.texts[-1]
    assert not markers(players.texts)
    assert "zzpending" in gm.texts[-1] and markers(gm.texts) <= {
        "zzdenied",
        "zzapproved",
        "zzpending",
    }


async def test_a_private_balance_that_moves_makes_no_post(site, hook):
    await site.do("table.setup", rulesets=["surges"], sharing={"surges": False})
    await site.award()
    await site.do("surges.extra_action", ALICE, who="ana")
    await site.settled()

    assert hook.texts == []


async def test_a_name_stays_text(site, hook):
    name = "@everyone <@1> [x](https://a.invalid) discord.gg/x ||**"
    await site.do("table.setup", rulesets=["surges"], characters=[*CAST, pc("x", name, "bob")])
    await site.award("x")
    await site.settled()

    for live in ("@everyone", "<@1>", "[x]", "://", "discord.gg/", "||", "**"):
        assert live not in hook.texts[-1]
    assert hook.texts[-1].replace("\\", "").replace("\N{ZERO WIDTH SPACE}", "").startswith(name)


async def test_an_undo_strikes_its_post_out(site, hook):
    first = await site.award("ana")
    await site.award("bo")
    await site.settled()
    ana, bo = hook.texts
    await site.do("undo", entry=first.number)
    await site.settled()

    assert hook.texts == [f"~~{ana}~~ (undone)", bo]


async def test_what_is_undone_before_it_can_go_never_goes(site, hook, discord):
    discord.outage = (503, "", {})
    await site.award("ana")
    await site.award("bo")
    await site.do("undo")
    discord.outage = None
    await site.settled()

    assert [text[:3] for text in hook.texts] == ["Ana"]


async def test_a_roll_that_is_hidden_later_leaves_its_post_and_the_recap(site, hook):
    await site.roll("ana", "m.0", 5, name="zzlater", message="m")
    await site.do("surges.reroll", ALICE, who="ana", roll="m.0", dice=[17])
    await site.do("session.end")
    chapter = site.reviews(PLAYERS)[1]
    highlights = [moment.id for moment in chapter.moments]
    await site.press("recap", chapter=str(chapter.heading.number), highlights=highlights)
    await site.settled()
    assert [bool(markers([text])) for text in hook.texts] == [True, True]

    await site.do("card.update", None, message="m", audience=GM_ONLY.model_dump())
    await site.settled()

    assert "Game session 1" in hook.texts[-1] and not markers(hook.texts)


async def test_a_request_is_struck_out_once_answered_and_comes_back_with_an_undo(site, discord):
    gm = discord.new_hook()
    await site.begin("surges")
    await site.connect(gm, "gm")
    await site.do("surges.complication", ALICE, who="ana", id="q", level=1, note="*Fog*")
    await site.settled()
    (asked,) = gm.texts
    assert "Ana asked for: Complication" in asked and r"\*Fog\*" in asked

    await site.do("deny", request="q")
    await site.settled()
    assert gm.texts[0].endswith("~~ (no longer waiting)")

    await site.do("undo")
    await site.settled()
    assert gm.texts == [asked]


# The recap


async def test_the_recap_waits_for_the_gm_and_two_presses_post_it_once(site, hook):
    await site.do("session.end")
    await until(lambda: site.reminders("recap"))
    await site.choose()
    await site.do("session.start")
    composer = await site.get("recap")
    assert "For Discord: Game session 1" in await composer.text()
    assert "Post to Discord" in await composer.text()
    assert hook.texts == []

    words = "A *long* night. [The map](https://maps.invalid/vale)"
    await asyncio.gather(site.post_recap(words), site.post_recap(words))
    await site.settled()
    (recap,) = hook.texts
    assert words in recap and "**Ana**: 0 → 1" in recap
    await until(lambda: not site.reminders("recap"))


async def test_a_long_recap_is_split_and_a_later_press_edits_it(site, hook):
    await site.do("session.end")
    await site.post_recap("\n".join(f"Line {number} of the tale" for number in range(180)))
    await site.settled()
    whole = "\n".join(hook.texts)
    assert len(hook.texts) > 1 and whole.index("Line 0 ") < whole.index("Line 179 ")
    first = list(hook.messages)[1]

    await site.post_recap("Shorter")
    await site.settled()
    assert len(hook.texts) == 1 and "Shorter" in hook.messages[first]["content"]


async def test_a_recap_that_was_deleted_in_discord_comes_back_only_when_pressed(site, hook):
    await site.choose()
    award = await site.award()
    await site.do("session.end")
    await site.post_recap("First")
    await site.settled()
    hook.messages.clear()
    await site.do("undo", entry=award.number)
    await site.settled()
    assert hook.texts == [] and "Deleted in Discord" in (await site.listed("sent"))[0].text

    await site.post_recap("Second")
    await site.settled()
    assert len(hook.texts) == 1 and "Second" in hook.texts[0]


async def test_undoing_the_end_takes_the_recap_and_the_reminder_back(site, hook):
    await site.do("session.end")
    await until(lambda: site.reminders("recap"))
    await site.do("undo")
    await until(lambda: not site.reminders("recap"))

    await site.choose("auto")
    await site.do("session.end")
    await until(lambda: hook.texts)
    await site.do("undo")
    await until(lambda: not hook.texts)
    await site.do("session.start", after=1)
    await site.settled()
    assert len(hook.texts) == 1 and "Game session 1" in hook.texts[0]
    assert not site.reminders("recap")


async def test_a_currency_that_is_hidden_later_leaves_the_recap(site, hook):
    await site.do("session.end")
    await site.post_recap()
    await site.settled()
    assert "**Ana**" in hook.texts[0]

    await site.do("table.setup", rulesets=["surges"], sharing={"surges": False})
    await site.settled()
    assert "**Ana**" not in hook.texts[0]


async def test_a_recap_needs_a_channel_and_an_ended_game_session(site, discord):
    await site.begin("surges")
    assert "Connect the players’ channel first" in await site.post_recap()
    await site.connect(discord.new_hook())
    assert "has ended" in await site.post_recap()


async def test_the_gm_removes_a_post_from_discord(site, hook):
    await site.award()
    await site.press_beside((await until(lambda: site.listed("sent")))[0], "remove")
    await site.settled()

    assert hook.texts == [] and not await site.listed("sent")
