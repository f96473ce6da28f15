"""Nobody waits for ever on a frame that is refused, and no repeat is mistaken for another."""

import asyncio
import json
from typing import get_args

import pytest

from tablewarden.rules.commands.notices import MAX_NOTICES
from tablewarden.rules.model import Notice, Roll
from tablewarden.service.foundry import facts
from tablewarden.service.protocol import frames, reading
from tablewarden.service.tables.table import Author
from tablewarden.service.websocket.connection import SUBJECTS
from tests.service.foundry import ANA, BO
from tests.service.test_access import table_of
from tests.systems import messages

JUNK = '"the junk"'


def deep(depth):
    return '{"id": "inner", "a\\"]": [' * depth + "1" + "]}" * depth


async def send_with(tab, junk, frame):
    """`junk` is JSON, which takes the place of the value `JUNK`."""
    await tab.socket.send_str(json.dumps(frame).replace(JUNK, junk))


def notices(service, gm):
    return [notice.text for notice in table_of(service, gm).state.all(Notice)]


@pytest.fixture
def new_bot(service, gm, open_tab):
    async def new_bot(token=None):
        bot = await open_tab(None)
        await bot.hello(token or service.access.issue("token", gm.table), user=None, world=None)
        return bot

    return new_bot


# Ids


async def test_two_bots_with_one_id_send_two_commands(new_bot):
    first, second = await new_bot(), await new_bot()

    answers = [await bot.command("note", None, "a1", note="Hello") for bot in (first, second)]
    repeat = await (await new_bot(first.token)).command("note", None, "a1", note="Hello")

    assert answers[1]["entry"] == answers[0]["entry"] + 1
    assert repeat == answers[0]


@pytest.mark.parametrize("user", [None, "gm"])
async def test_an_id_that_is_used_again_for_another_command_is_refused(gm, service, new_bot, user):
    bot = await new_bot()
    twin, last = await new_bot(bot.token), table_of(service, gm).last

    outcomes = await asyncio.gather(
        bot.command("surges.award", user, "a1", who=ANA),
        twin.command("surges.award", user, "a1", who=BO),
    )

    error, answer = sorted(outcomes, key=lambda frame: frame["type"], reverse=True)
    assert (error["code"], answer["result"]) == ("refused", "ok")
    assert f"already used for another command, in entry {answer['entry']}" in error["message"]
    assert table_of(service, gm).last == last + 1


async def test_an_id_that_the_released_version_stored_is_still_a_repeat(gm, service, new_bot):
    award = {"do": "surges.award", "who": ANA}
    stored = await table_of(service, gm).submit(award, Author(name="Bot"), id="user::a1")
    bot = await new_bot()

    await bot.send("lookup", id="a1")
    assert (await bot.next(id="a1"))["entry"] == stored.number
    assert (await bot.command(command_id="a1", **award))["entry"] == stored.number
    assert (await bot.command(command_id="a2", **award))["entry"] == stored.number + 1


# Frames that cannot be read


@pytest.mark.parametrize("type", ["command", "ask", "lookup", "ack", "combat", "scene"])
@pytest.mark.parametrize(
    ("junk", "code"),
    [(deep(110), "malformed"), (deep(3_000), "malformed"), (f'"{"x" * 2**18}"', "too_large")],
    ids=["deep", "deeper", "large"],
)
async def test_an_error_names_its_frame(gm, monkeypatch, type, junk, code):
    monkeypatch.setattr(reading, "MAX_FRAME", 2**18)

    await send_with(gm, junk, {"command": JUNK[1:-1], "type": type, "user": "alice", "id": "a1"})

    error = await gm.next(type="error")
    assert (error["code"], error["id"], error["user"]) == (code, "a1", "alice")


async def test_a_command_that_is_too_deep_is_not_played_in_part(gm, service):
    last = table_of(service, gm).last
    command = {"do": "note", "note": "Hello", "junk": JUNK[1:-1]}

    await send_with(gm, deep(110), {"type": "command", "id": "a1", "command": command})

    assert "nested" in (await gm.next(id="a1"))["message"]
    await gm.ask("lease")
    assert table_of(service, gm).last == last


async def test_a_roll_counts_though_its_actor_has_junk_and_the_gm_is_told_once(gm, service):
    speaker = gm.actors[ANA] | {"flags": {"junk": JUNK[1:-1]}}

    for id in ("m1", "m2"):
        message = messages.core_check(7, 0) | {"_id": id, "author": "alice"}
        await send_with(gm, deep(110), {"type": "message", "message": message, "actor": speaker})
    await gm.until(lambda: "nested" in json.dumps(gm.views.get("gm")))
    await gm.ask("lease")

    assert {roll.id for roll in table_of(service, gm).state.all(Roll)} == {"m1.0", "m2.0"}
    (notice,) = notices(service, gm)
    assert "a chat message (Ana)" in notice
    assert "nested" not in json.dumps(gm.views["alice"])


async def test_the_gm_is_told_why_a_report_was_refused(gm, service, monkeypatch):
    monkeypatch.setattr(facts.Facts, "_map", None)

    await gm.send("combat", id="c", round="soon")
    await gm.send("scene", id="s", name="Ford")
    await gm.ask("lease")

    malformed, fault = notices(service, gm)
    assert "a combat" in malformed and "round" in malformed and "soon" in malformed
    assert "the active map" in fault and "log has details" in fault


def test_every_fact_can_be_named_to_the_gm():
    assert {fact.model_fields["type"].default for fact in get_args(frames.Fact)} <= set(SUBJECTS)


async def test_only_the_writers_reports_make_notices_and_not_without_end(gm, service, new_bot):
    bot = await new_bot()
    await bot.send("combat", id="c", round="soon")
    await bot.ask("lease")
    assert notices(service, gm) == []

    for number in range(MAX_NOTICES + 5):
        await gm.send("combat", id="c", round=f"round {number}")
    await gm.ask("lease")

    assert len(notices(service, gm)) == MAX_NOTICES
