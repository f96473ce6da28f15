"""What the card that an entry posts shows at a glance."""

import json

import pytest

from tests.service.foundry import ANA, BO

SPY = "Actor.spy"


@pytest.fixture
async def link(start):
    return await start("surges")


async def summary_of(link, do, **fields):
    await link.do(do, **fields)
    return [*link.world.posted.values()][-1]["summary"]


def texts(summary):
    return [line["start"] + line["strong"] + line["end"] for line in summary["lines"]]


async def test_a_gain_is_its_points_under_its_cause(link):
    await link.do("adjust", who=ANA, set={"surges": {"pool": 2}})
    summary = await summary_of(link, "surges.award", who=ANA, reason="motivation")
    (line,) = summary["lines"]
    assert summary["caption"] == "For a motivation"
    assert (texts(summary), line["balances"]) == (["+1 surge"], [2, 3])

    summary = await summary_of(link, "surges.award", who=ANA, amount=5)
    assert summary["caption"] == ""
    assert texts(summary) == ["+5 surges, 3 temporary, 2 lost to the cap"]


async def test_the_party_shares_a_line_where_it_gains_alike(link):
    for who in (ANA, BO):
        await link.do("adjust", who=who, set={"surges": {"pool": 1}})
    summary = await summary_of(link, "surges.award_party")
    assert (summary["title"], texts(summary)) == ("The party", ["+1 surge for everyone"])

    await link.do("adjust", who=BO, set={"surges": {"pool": 3}})
    summary = await summary_of(link, "surges.award_party")
    assert texts(summary) == ["+1 surge for Ana", "+1 surge for Bo, temporary"]


async def test_any_other_sentence_is_kept_and_has_an_icon_only_if_it_is_about_a_currency(link):
    spent, reminder = (await summary_of(link, "surges.effort", who=ANA))["lines"]
    assert (spent["start"], spent["end"]) == ("Spent ", " for Extreme Effort on the next roll.")
    assert (spent["strong"], spent["icon"]) == ("1 surge", "fa-solid fa-bolt")
    assert (reminder["start"].startswith("The attempt"), reminder["icon"]) == (True, "")


async def test_a_name_that_reads_like_points_misleads_no_card(link):
    await link.do("character.update", who=ANA, name="3 surges")
    (line,) = (await summary_of(link, "surges.award", who=ANA, amount=3, seconds=60))["lines"]
    assert texts({"lines": [line]}) == ["Gained 3 surges that last 1 minute."]
    (line,) = (await summary_of(link, "undo"))["lines"]
    assert line["start"] == "The GM undid this: 3 surges gained "


async def test_a_players_shared_words_are_marked_and_never_taken_for_points(link):
    asked = {"who": ANA, "level": 2, "note": "Ana finds 9 surges"}
    entry = await link.do("surges.complication", **asked, user="alice", result="pending")
    spent, note = (await summary_of(link, "approve", request=f"request-{entry}", share=True))[
        "lines"
    ]
    assert (spent["is_note"], spent["omits_speaker"]) == (False, True)
    assert (note["is_note"], note["strong"], note["icon"]) == (True, "", "")


async def test_an_undone_gain_is_not_shown_as_a_gain(link):
    await link.do("surges.award", who=ANA)
    assert "undid" in texts(await summary_of(link, "undo"))[0]


async def test_the_chat_hears_that_an_approval_was_undone_but_not_the_request(link):
    asked = {"who": ANA, "level": 2, "note": "the ferryman"}
    entry = await link.do("surges.complication", **asked, user="alice", result="pending")
    await link.do("approve", request=f"request-{entry}")
    summary = await summary_of(link, "undo")
    assert texts(summary) == ["The GM undid this: Ana spent 1 surge on a complication."]


async def test_an_npc_that_aids_a_pc_shows_neither_its_name_nor_its_pool(start):
    link = await start("hero")
    link.world.add(SPY, "The Mole")
    await link.ask("enlist", actor=link.world.actors[SPY], role="npc")
    await link.settle()
    await link.do("adjust", who=SPY, set={"hero": {"points": 2}})
    (line,) = (await summary_of(link, "hero.bonus", who=SPY, target=ANA))["lines"]
    assert line["start"] == "Was given +4 on the next roll."
    assert (line["currency"], line["icon"], line["balances"]) == ("", "", [])


async def test_a_private_balance_is_in_no_summary(start):
    link = await start("flux")
    await link.do("adjust", who=ANA, set={"flux": {"points": 713}})
    summary = await summary_of(link, "flux.max_out", who=ANA, pool=1)
    assert "71" not in json.dumps(summary)
    assert not any(line["balances"] for line in summary["lines"])
