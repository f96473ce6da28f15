"""The Python client never leaves a call waiting for ever."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.server import serve

from tablewarden.service.client import Client, ServiceError, pair
from tests.service.foundry import ANA

WELCOME = [
    {"type": "welcome", "table": "t"},
    {"type": "views", "views": [{"whole": True, "parts": {"table": {"title": "The Vale"}}}]},
]


@asynccontextmanager
async def stalled_service(opening=WELCOME):
    """Says `opening` and no more. Gives its address, and each later frame with its socket."""
    heard = asyncio.Queue()

    async def attend(socket):
        await socket.recv()
        for frame in opening:
            await socket.send(json.dumps(frame))
        async for data in socket:
            heard.put_nowait((socket, json.loads(data)))

    async with serve(attend, "127.0.0.1", 0) as server, asyncio.timeout(20):
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", heard


async def codes(*calls):
    return [error.code for error in await asyncio.gather(*calls, return_exceptions=True)]


async def test_leaving_fails_the_calls_that_wait_and_any_later_one():
    async with stalled_service() as (address, heard):
        async with Client.connect("token", address) as client:
            calls = (client.until(lambda _: False), client.ask("setup"), client.command("undo"))
            tasks = list(map(asyncio.create_task, calls))
            await heard.get()

        assert await codes(*tasks, client.command("undo")) == ["closed"] * 4


async def test_a_frame_that_cannot_be_read_fails_the_calls_that_wait():
    async with stalled_service() as (address, heard), Client.connect("token", address) as client:
        call = asyncio.create_task(client.command("undo"))
        socket, _ = await heard.get()
        await socket.send("<html>")

        assert await codes(call) == ["malformed"]


@pytest.mark.parametrize("opening", [[], WELCOME[:1]], ids=["no welcome", "no view"])
async def test_connecting_times_out(opening):
    async with stalled_service(opening) as (address, _):
        with pytest.raises(ServiceError, match=r"within 0\.1 s"):
            async with Client.connect("token", address, timeout=0.1):
                pass


async def test_pairing_times_out():
    async with stalled_service([]) as (address, _):
        assert await codes(pair("ABCD-EFGH", address, timeout=0.1)) == ["timeout"]


async def test_a_call_times_out_with_its_id_and_can_be_sent_again():
    async with stalled_service() as (address, heard), Client.connect("token", address) as client:
        client.timeout = 0.1
        with pytest.raises(TimeoutError) as raised:
            await client.command("undo")
        client.timeout = None
        again = asyncio.create_task(client.submit({"do": "undo"}, id=raised.value.id))
        for entry in (1, 2):
            socket, frame = await heard.get()
            answer = {"id": frame["id"], "result": "ok", "message": "", "entry": entry}
            await socket.send(json.dumps({"type": "answer", **answer}))

        assert ((await again).id, (await again).entry) == (raised.value.id, 2)


async def test_calls_at_once_each_get_their_own_answer(gm, service, http):
    address, award = str(http.make_url("/")), {"do": "surges.award", "who": ANA}
    token = await pair(service.access.issue("code", gm.table), address)
    async with Client.connect(token, address) as client:
        equal = await asyncio.gather(client.submit(award), client.submit(award))
        repeated = await asyncio.gather(*(client.submit(award, id="a1") for _ in range(2)))
        users = ["alice", "bob"]
        relayed = await asyncio.gather(*(client.submit(award, id="a2", user=u) for u in users))

    assert len({answer.entry for answer in equal}) == 2
    assert len({answer.entry for answer in repeated}) == 1
    assert [answer.user for answer in relayed] == users
