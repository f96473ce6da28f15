"""What carries over, and the GM's last look, follow what is done between games."""

import json
import re

import pytest

from tablewarden.rules.audience import GM, PLAYERS
from tests.review.tables import ALICE, BOB, CAST, pc


def last_look(campaign, viewer=GM, **scope):
    """By kind: the ids of the page's slots."""
    slots = {}
    page = campaign.text("session", viewer, **scope)
    for kind, id in re.findall(r'data-slot="(\w+)" data-id="([^"]*)"', page):
        slots.setdefault(kind, []).append(id)
    return slots


def surges(review):
    return [standing.meters[0].value for standing in review.carried.standings]


@pytest.fixture
async def ended(campaign):
    await campaign.begin("surges", cast=[*CAST, pc("cy", "Cy", "cy", set={"surges": {"pool": 99}})])
    await campaign.do("surges.award", who="cy")
    await campaign.do("surges.complication", ALICE, who="ana", id="q", level=1, note="Fog")
    await campaign.do("session.end")
    return campaign


async def test_an_answer_and_an_award_between_games_carry_over(ended):
    await ended.do("approve", request="q", note="Thick")
    await ended.do("surges.award", who="bo")

    for later in ("now", "once the next game has been played"):
        review = ended.reviews()[1]
        (request,) = review.requests
        assert surges(review)[:2] == [0, 2], later
        assert (request.state, request.reply, request.paid) == ("approved", "Thick", "Surges 1 → 0")
        assert review.carried.to_play == ["Ana’s complication of level 1: Fog"]
        assert "Waiting" not in ended.text("session", GM, chapter=2) + ended.text("md", ALICE)
        await ended.do("session.start")
        await ended.do("session.end")


async def test_the_json_keeps_each_chapter_as_it_ended(ended):
    await ended.do("approve", request="q")

    _, evening, after = json.loads(ended.text("json", GM, whole=True))["chapters"]

    assert [each["requests"][0]["state"] for each in (evening, after)] == ["waiting", "approved"]
    assert [each["standings"][0]["meters"][0]["value"] for each in (evening, after)] == [1, 0]


async def test_an_answer_that_is_undone_between_games_waits_again(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.complication", ALICE, who="ana", id="q", level=1)
    denial = await campaign.do("deny", request="q", note="No")
    await campaign.do("session.end")
    await campaign.do("undo", entry=denial.number)

    (request,) = campaign.reviews()[1].requests
    assert (request.state, request.reply, request.answer) == ("waiting", "", None)
    assert last_look(campaign)["request"] == ["q"]


async def test_the_last_look_is_true_to_the_table_as_it_stands(ended):
    assert last_look(ended) == {"request": ["q"], "award": ["ana", "bo"], "cap": ["cy"]}

    approval = await ended.do("approve", request="q")
    await ended.do("surges.award", who="bo")
    await ended.do("adjust", who="cy", set={"surges": {"pool": 1}})
    assert last_look(ended) == {"notice": [f"notice-{approval.number}"], "award": ["ana"]}

    await ended.do("notice.dismiss", notice=f"notice-{approval.number}")
    await ended.do("surges.award", who="ana")
    assert "Nothing needs you" in ended.text("session", GM)

    await ended.do("undo")
    assert last_look(ended) == {"award": ["ana"]}


async def test_only_the_gms_latest_page_has_a_last_look(ended):
    for viewer in (PLAYERS, ALICE):
        assert "last-look" not in "".join(ended.everything(viewer))
    await ended.do("session.start")

    assert last_look(ended) and not last_look(ended, chapter=2)


async def test_a_player_is_not_told_what_is_held_for_anothers_request(ended):
    (ana, *_) = json.loads(ended.text("json", BOB))["chapters"][0]["standings"]

    assert (ana["meters"][0]["held"], ana["notes"]) == (0, [])


async def test_an_adjustment_that_changes_nothing_is_no_exception(campaign):
    await campaign.begin("surges")
    await campaign.do("adjust", who="ana", set={"surges": {"pool": 1}})

    moment = campaign.latest().moments[-1]
    assert moment.lines == ["Morgan used “Adjust”, which changed nothing."]
    assert ">Exceptions</h2>" not in campaign.text("session", GM)
