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


def titles(campaign):
    return [review.heading.title for review in campaign.reviews()]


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


async def test_a_correction_of_flux_is_no_award(campaign):
    await campaign.begin("surges", "flux")
    await campaign.do("point.add", who="ana", currency="flux")
    await campaign.do("point.add", who="bo", currency="surges")

    assert last_look(campaign)["award"] == ["ana"]
    assert [moment.gain for moment in campaign.latest().moments[-2:]] == [False, True]


async def test_an_award_that_repays_debt_is_an_award(campaign):
    await campaign.begin("surges")
    await campaign.do("adjust", who="ana", set={"surges": {"pool": -2}})
    await campaign.do("surges.award", who="ana")

    assert last_look(campaign)["award"] == ["bo"]


async def test_a_point_added_on_the_character_sheet_is_an_award(campaign):
    pool = '[pool.points]\nname = "Points"\nsheet = "system.points"'
    await campaign.begin("own", files=[f'id = "own"\nname = "Own"\n{pool}'])
    for who, amount in (("ana", 1), ("bo", -1)):
        bound = {"who": who, "pool": "own.points"}
        await campaign.do("sheet.bind", None, points=1, **bound)
        await campaign.do("sheet.edit", None, amount=amount, by_gm=True, **bound)

    assert last_look(campaign)["award"] == ["bo"]
    assert not campaign.latest().moments[-1].gain


async def test_an_answer_that_is_undone_leaves_nothing_done_since(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.award", who="ana")
    for level in (1, 2):
        await campaign.do("surges.complication", ALICE, who="ana", id=f"q{level}", level=level)
    await campaign.do("session.end")
    await campaign.do("deny", request="q1")
    await campaign.do("undo")

    assert "With what was done after" not in campaign.text("session", GM)


@pytest.mark.parametrize("between_games", [False, True])
async def test_a_request_that_nobody_answered_or_undid_has_lapsed(campaign, between_games):
    await campaign.begin("surges")
    await campaign.do("surges.complication", ALICE, who="ana", level=1)
    if between_games:
        await campaign.do("session.end")
    await campaign.do("table.setup", rulesets=["luck"], note="No reply")

    (request,) = campaign.reviews(ALICE)[1].requests
    assert (request.state, request.reply, request.paid) == ("lapsed", "", "")


async def test_undoing_an_end_and_the_next_start_goes_on_with_the_game_session(campaign):
    await campaign.begin("surges")
    end, start = await campaign.do("session.end"), await campaign.do("session.start")
    await campaign.do("undo", entry=end.number, along=[start.number])
    await campaign.do("surges.award", who="ana")

    assert titles(campaign) == ["Before game session 1", "Game session 1"]
    assert campaign.latest().awarded == {"ana"}
    await campaign.do("session.end")
    await campaign.do("session.start")
    assert titles(campaign) == ["Before game session 1", "Game session 1", "Game session 2"]


async def test_a_game_session_that_is_undone_whole_is_not_listed(campaign):
    await campaign.begin("surges")
    end = await campaign.do("session.end")
    await campaign.do("undo", entry=end.number - 1, along=[end.number])

    assert titles(campaign) == ["Outside any game session"]
    await campaign.do("session.start")
    assert titles(campaign) == ["Before game session 1", "Game session 1"]
