"""Real play fits well inside every limit. Past one comes a refusal, and the rest play on."""

import asyncio
import json
import resource

import pytest
from aiohttp import ClientSession, TCPConnector

from tablewarden.rules.commands.requests import MAX_OPEN_REQUESTS
from tablewarden.rules.model import Character
from tablewarden.rules.values import MAX_NOTE
from tablewarden.service import limits
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.frames import MAX_USERS
from tablewarden.service.protocol.reading import MAX_FRAME
from tablewarden.service.protocol.world import MAX_ACTORS
from tablewarden.service.systems.terms import MAX_DICE
from tablewarden.service.tables import peer, registry
from tests.harness import ServiceProcess
from tests.service.commands import RULESETS
from tests.service.foundry import ANA, BO, USERS, Tab, actor
from tests.service.world import Link, World
from tests.systems import messages


async def still_plays(tab):
    return (await tab.command("scene.end"))["result"] == "ok"


# What must fit


async def test_a_set_up_of_60_characters_with_300_items_each(new_link):
    world = World()
    for n in range(58):
        world.add(f"Actor.pc{n}", f"Hero {n}", "alice")
    for uuid, each in world.actors.items():
        values = {"system.uses.value": 1, "system.uses.max": 3, "system.uses.per": "day"}
        item = {"name": "A spell with a long name", "type": "spell", "values": values}
        each["items"] = [item | {"uuid": f"{uuid}.Item.{n:016}"} for n in range(300)]

    link = await new_link(*RULESETS, world=world)

    assert len(world.mirrored()) == 60
    assert await still_plays(link)


async def test_a_long_catch_up(service, new_link, full):
    link, rolls = await new_link("surges"), 10_000 if full else 100
    await link.close()
    for n in range(rolls):
        link.world.post(ANA, n % 20 + 1)

    await link.connect()
    await link.settle()

    assert service.registry.tables[link.table].table.last > rolls


async def test_many_tables_connect_at_once(service, http, full):
    tables, (soft, hard) = 1_000 if full else 20, resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 8 * tables), hard))
    tokens = [
        service.access.issue("token", service.folder.create_table("The Vale"))
        for _ in range(tables)
    ]

    async with ClientSession(connector=TCPConnector(limit=0)) as session:

        async def join(token):
            tab = Tab(await session.ws_connect(http.make_url("/link")))
            await tab.send("hello", protocol=PROTOCOL, token=token)
            assert (await tab.socket.receive_json())["type"] == "welcome"
            return tab

        tabs = await asyncio.gather(*map(join, tokens))
        assert len(service.registry.tables) == tables
        assert all(await asyncio.gather(*map(still_plays, tabs)))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_the_service_may_open_files_for_1000_tables(tmp_path):
    stingy = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 6_000))"
    with ServiceProcess(tmp_path, loaded_dice=True, prelude=stingy) as service:
        assert resource.prlimit(service.process.pid, resource.RLIMIT_NOFILE) == (6_000, 6_000)


async def test_a_quick_table_never_meets_the_rate_limit(gm, monkeypatch):
    monkeypatch.setattr(limits, "BURST", 5)
    for _ in range(30):
        assert (await gm.command("surges.mythic", "alice", who=ANA))["result"] == "ok"
        await gm.command("surges.award", who=ANA)


async def test_half_an_emoji_costs_only_itself(gm, service):
    await gm.send("actors", actors=[actor(ANA, "😀 \\ud83d Ana \ud83d", "alice")])
    await gm.ask("lease")

    state = service.registry.tables[gm.table].table.state
    assert state.the(Character, ANA).name == "😀 \\ud83d Ana \N{REPLACEMENT CHARACTER}"


# Sizes


@pytest.mark.parametrize(
    ("frame", "code", "words"),
    [
        (lambda: " " * (MAX_FRAME + 1), "too_large", "16 MiB"),
        (lambda: "[" * 100_000, "malformed", "recursion limit"),
        (lambda: {"type": "users", "users": USERS[:1] * (MAX_USERS + 1)}, "malformed", "at most"),
        (
            lambda: {"type": "actors", "actors": [actor(ANA, "Ana")] * (MAX_ACTORS + 1)},
            "malformed",
            "at most",
        ),
        (
            lambda: {"type": "command", "id": "1", "user": "bob", "command": {"do": "x" * 70_000}},
            "too_large",
            "64 KiB",
        ),
    ],
)
async def test_a_frame_past_a_limit_is_refused_alone(gm, service, frame, code, words):
    table, frame = service.registry.tables[gm.table].table, frame()

    def records():
        """The GM is told of a refused report, in an entry that may come before or after."""
        return [record for record in table.state if record.record != "notice"]

    before = records()

    await gm.socket.send_str(frame if isinstance(frame, str) else json.dumps(frame))
    error = await gm.next(type="error")

    assert (error["code"], records()) == (code, before)
    assert words in error["message"]
    assert await still_plays(gm)


async def test_a_bad_frame_is_answered_to_whoever_sent_it(gm):
    error = await gm.ask("review", "alice", chapter="the last one")

    assert (error["code"], error["user"]) == ("malformed", "alice")


async def test_text_dice_and_requests_have_limits(gm, service):
    longest = await gm.command("note", note="😀" * MAX_NOTE)
    too_long = await gm.command("note", note="x" * (MAX_NOTE + 1))
    await gm.post(ANA, messages.message(messages.roll(messages.die(*[1] * (MAX_DICE + 1)))))
    asked = [await gm.command("surges.award", "alice", who=ANA) for _ in range(MAX_OPEN_REQUESTS)]
    one_more = await gm.command("surges.award", "alice", who=ANA)

    assert (longest["result"], too_long["result"]) == ("ok", "invalid")
    assert str(MAX_NOTE) in too_long["message"]
    assert asked[0]["entry"] == too_long["entry"] + 2  # The GM is told of the dice.
    assert {answer["result"] for answer in asked} == {"pending"}
    assert "Withdraw one first" in one_more["message"]


# Connections


async def test_a_stranger_may_say_little(open_tab):
    tab = await open_tab()

    await tab.socket.send_str(" " * 2 * limits.HANDSHAKE_BYTES)

    assert (await tab.next(type="error"))["code"] == "too_large"


async def test_a_silent_stranger_is_sent_away(open_tab, monkeypatch):
    monkeypatch.setattr(limits, "HANDSHAKE_SECONDS", 0.01)

    assert (await (await open_tab()).next(type="error"))["code"] == "unauthenticated"


async def test_strangers_cannot_keep_a_gm_out(gm, open_tab, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HANDSHAKES", 5)
    strangers = [await open_tab() for _ in range(10)]

    await (tab := await open_tab()).hello(gm.token)

    for stranger in strangers[:6]:
        assert (await stranger.next(type="error"))["code"] == "busy"
    assert await still_plays(tab)


async def test_a_table_has_only_so_many_connections(gm, open_tab):
    tabs = [await open_tab() for _ in range(registry.MAX_CONNECTIONS)]
    for tab in tabs[1:]:
        await tab.hello(gm.token)

    await tabs[0].send("hello", protocol=PROTOCOL, token=gm.token)

    assert (await tabs[0].next(type="error"))["code"] == "busy"
    assert await still_plays(gm)


# Floods


async def test_a_flooding_player_fills_no_ledger_and_starves_nobody(gm, service):
    table, flood = service.registry.tables[gm.table].table, 3 * limits.BURST
    last = table.last
    for n in range(flood):
        await gm.send("command", id=f"flood{n}", user="bob", command={"do": "undo"})
    answer = await gm.command("surges.mythic", "alice", who=ANA)

    assert answer["result"] == "ok"
    assert (await gm.next(code="busy"))["user"] == "bob"
    assert table.last - last < 2 * limits.BURST
    assert (await gm.command("surges.mythic", who=BO))["result"] == "ok"


async def test_a_flood_of_frames_takes_turns_with_other_tables(gm, new_table):
    other, flood, heard = await new_table("luck"), 10_000, 0

    async def listen():
        nonlocal heard
        while heard < flood:
            heard += '"malformed"' in await gm.socket.receive_str()

    for _ in range(flood):
        await gm.socket.send_str("1")
    listening = asyncio.create_task(listen())
    for _ in range(5):
        assert await still_plays(other)
    meanwhile = heard
    await listening

    assert meanwhile < flood / 2


async def test_a_client_that_never_reads_is_dropped(service, http, new_link, monkeypatch):
    monkeypatch.setattr(peer, "MAX_BACKLOG", 2**18)
    link = await new_link("surges")
    deaf = Link(link.world, http.session, link.url)
    deaf.token = link.token
    await deaf.connect()
    live = service.registry.tables[link.table]
    for _ in range(8):
        await link.command("note", note="😀" * MAX_NOTE)

    for _ in range(500):
        if len(live.peers) == 1:
            break
        await deaf.socket.send_json({"type": "refresh", "user": "gm"})
        await link.settle()

    assert live.peers == [live.lease.holder]
    assert await still_plays(link)
