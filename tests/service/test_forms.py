"""A form with a pick-list or a sheet is left out of the view, and fetched as it opens."""

import pytest

from tablewarden.service.client import Client
from tests.service.foundry import ANA, BO

SPY = "Actor.spy"


def offer(link, label, who=ANA, user="gm"):
    offers = link.views[user][f"offers:character:{who}"]["offers"]
    return next(each for each in offers if each["label"] == label)


def fetch(link, offered, user=None):
    return link.request("ask", user=user, question=offered["form"])


async def test_a_sheets_form_shows_the_sheet_as_it_is_when_opened(start):
    link = await start("surges")
    adjust = offer(link, "Adjust")
    await link.do("surges.extra_action", who=ANA)

    form = (await fetch(link, adjust))["data"]

    assert (adjust["inputs"], offer(link, "Adjust")) == ([], adjust)
    assert {each["name"]: each["value"] for each in form["inputs"]}["set.surges.pool"] == 2
    await link.do(**form["command"])


async def test_a_player_gets_their_own_pick_list_which_names_no_npc(start):
    link = await start("hero")
    link.world.add(SPY, "The Mole")
    await link.ask("enlist", actor=link.world.actors[SPY], role="npc")
    await link.settle()
    aid = offer(link, "+4 on an ally’s next roll", user="alice")

    form = (await fetch(link, aid, "alice"))["data"]

    assert form["inputs"][0]["choices"] == [{"value": BO, "label": "Bo"}]
    assert form["command"] == aid["command"]


@pytest.mark.parametrize(("label", "user"), [("Adjust", "alice"), ("Ask for a surge", "bob")])
async def test_a_player_gets_no_form_that_is_not_in_their_view(start, label, user):
    link = await start("surges")
    offered = offer(link, label, user="gm" if label == "Adjust" else "alice")

    refusal = await fetch(link, offered, user)

    assert (refusal["type"], refusal["message"]) == ("error", "That is no longer offered.")


async def test_a_retired_characters_sheets_move_by_its_form(start):
    link = await start("surges")
    await link.do("adjust", who=ANA, set={"surges": {"pool": 1}})
    await link.do("character.status", who=ANA, status="retired")
    move = offer(link, "Move sheets to another actor")

    await link.do(**(await fetch(link, move))["data"]["command"])

    assert link.pool(BO) == 1
    assert (await fetch(link, move))["code"] == "refused"


async def test_a_client_that_fetches_no_forms_has_them_in_its_view_and_up_to_date(
    start, service, http
):
    link = await start("surges")
    token = service.access.issue("token", link.table)

    def pool_in_form(view):
        offers = view.get(f"offers:character:{ANA}", {}).get("offers", ())
        inputs = (each for offered in offers for each in offered["inputs"])
        return next((each["value"] for each in inputs if each["name"] == "set.surges.pool"), None)

    async with Client.connect(token, str(http.make_url(""))) as bot:
        await bot.until(lambda view: pool_in_form(view) == 3)
        await link.do("surges.extra_action", who=ANA)
        await bot.until(lambda view: pool_in_form(view) == 2)
