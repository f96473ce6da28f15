"""What the card that an entry posts shows at a glance."""

import json

import pytest

from tests.service.foundry import ANA, BO


@pytest.fixture
async def link(start):
    return await start("surges")


async def summary_of(link, do, **fields):
    await link.do(do, **fields)
    return [*link.world.posted.values()][-1]["summary"]


def texts(summary):
    return [line["text"] for line in summary["lines"]]


async def test_a_gain_is_its_points_under_its_cause(link):
    await link.do("adjust", who=ANA, set={"surges": {"pool": 2}})
    summary = await summary_of(link, "surges.award", who=ANA, reason="motivation")
    (line,) = summary["lines"]
    assert summary["caption"] == "For a motivation"
    assert (line["text"], line["balances"]) == ("+1 surge", [2, 3])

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


async def test_any_other_sentence_is_kept_and_has_an_icon_only_if_it_names_a_currency(link):
    spent, reminder = (await summary_of(link, "surges.effort", who=ANA))["lines"]
    assert spent["text"] == "Spent 1 surge for Extreme Effort on the next roll."
    assert (spent["strong"], spent["icon"]) == ("1 surge", "fa-solid fa-bolt")
    assert (reminder["text"].startswith("The attempt"), reminder["icon"]) == (True, "")


async def test_an_undone_gain_is_not_shown_as_a_gain(link):
    await link.do("surges.award", who=ANA)
    assert "undid" in texts(await summary_of(link, "undo"))[0]


async def test_a_private_balance_is_in_no_summary(start):
    link = await start("flux")
    await link.do("adjust", who=ANA, set={"flux": {"points": 713}})
    summary = await summary_of(link, "flux.max_out", who=ANA, pool=1)
    assert "71" not in json.dumps(summary)
    assert not any(line["balances"] for line in summary["lines"])
