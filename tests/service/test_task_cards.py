"""Which chat message shows each task, what each user reads on it, and what forms are quoted."""

import json

import pytest

from tablewarden.service.views.task_cards import MOST_ENDED
from tests.service.custom_table import CustomTable
from tests.service.foundry import ANA
from tests.service.live_world import HP

COMPLICATION = {"do": "surges.complication", "who": ANA, "level": 2, "note": "the ferryman"}


@pytest.fixture
async def link(start):
    return await start("surges")


async def ask(link):
    entry = await link.do(**COMPLICATION, user="alice", result="pending")
    return f"request-{entry}"


def card(link, user="gm"):
    (found,) = link.parts("chat", user)
    return found


async def test_a_request_keeps_its_card_through_an_answer_a_restart_and_an_undo(service, link):
    table, request = CustomTable(service, link), await ask(link)
    message = card(link)["message"]
    await table.restart()
    assert card(link, "alice") == card(link)
    assert (card(link)["message"], card(link)["outcome"]) == (message, None)

    answer = await link.do("approve", request=request, cost=2, note="he owes you", secret="a trap")
    await table.restart()
    outcome = card(link, "alice")["outcome"]
    assert (outcome["status"], outcome["reply"]) == ("approved", "he owes you")
    assert (outcome["text"], outcome["balances"]) == ("the ferryman", [3, 1])
    assert (outcome["moved"], outcome["lines"]) == ("2 surges spent", [])
    assert "a trap" in card(link)["outcome"]["lines"][0]
    assert "a trap" not in json.dumps(link.views["alice"])
    assert message not in json.dumps(link.views["bob"])

    await link.do("undo", entry=answer)
    assert (card(link, "alice")["message"], card(link, "alice")["outcome"]) == (message, None)


async def test_a_card_names_the_announcement_of_its_answer_and_its_heading_comes_in_parts(link):
    request = await ask(link)
    (task,) = link.parts("task", "alice")
    assert (task["heading"], task["details"]) == ("Complication", "level 2")
    assert card(link)["ended_by"] == ""

    await link.do("approve", request=request)
    assert "spent 1 surge" in link.world.posted[card(link, "alice")["ended_by"]]["content"]


async def test_views_keep_only_the_latest_outcomes(link):
    for _ in range(MOST_ENDED + 2):
        await link.do("deny", request=await ask(link))
    assert [each["outcome"]["status"] for each in link.parts("chat")] == ["denied"] * MOST_ENDED


async def test_a_prompt_that_recurs_gets_a_new_card_unless_it_was_undone(start):
    link = await start("hero")
    await link.do("adjust", who=ANA, set={"hero": {"points": 2}})
    await link.type_on_sheet(HP, -3)
    first = card(link, "alice")["message"]

    skipped = await link.do("dying.skip", user="alice", who=ANA)
    assert card(link, "alice")["outcome"]["choice"] == "Not now"
    await link.do("undo", entry=skipped)
    assert (card(link)["message"], card(link)["outcome"]) == (first, None)

    await link.type_on_sheet(HP, 5)
    assert card(link)["outcome"]["status"] == "lapsed"
    await link.type_on_sheet(HP, -2)
    assert [each["message"] == first for each in link.parts("chat") if not each["outcome"]] == [
        False
    ]


async def test_a_notice_that_asks_nothing_has_no_card(link):
    await link.do("notice.post", topic="edit", text="Alice edited a flag.")
    assert "Needs your attention Alice edited a flag." in link.tasks()
    assert link.parts("chat") == []


async def test_a_form_is_quoted_as_its_asker_would_pay_and_nothing_is_recorded(link):
    async def quoted(user, **fields):
        question = {"kind": "price", "command": COMPLICATION | fields}
        await link.send("ask", id="price", user=user, question=question)
        return await link.answer_to("price")

    last = link.ledger.last
    assert (await quoted("alice"))["data"] == {"cost": "1 surge", "unavailable": ""}
    dear = (await quoted("alice", level=50))["data"]
    assert dear["unavailable"] == f"That costs {dear['cost']}, and Ana has 3."
    assert (await quoted("bob"))["data"]["cost"] == ""
    assert (await quoted("alice", level="many"))["code"] == "refused"
    assert link.ledger.last == last


async def test_a_bonus_is_named_for_its_pool_and_summarised(link, dice):
    message = await link.check(4)
    dice.append(3)
    spend = await link.do("surges.bonus", user="alice", who=ANA, roll=f"{message}.0")
    source = link.world.source(message)
    assert json.loads(source["rolls"][0])["formula"] == "1d20 + 5 + 3[Surge\N{WORD JOINER}]"
    summary = source["flags"]["tablewarden"]["sources"][str(spend)]
    assert [summary[key] for key in ("name", "by", "was", "now")] == ["Surge +1d6", "Ana", 9, 12]
    await link.do("undo", entry=spend)
    assert json.loads(link.world.source(message)["rolls"][0])["formula"] == "1d20 + 5"
