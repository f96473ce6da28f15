"""The real process, killed while three tables play as fast as they can."""

import asyncio
import math
import random

import pytest
from aiohttp import ClientSession

from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tests.durability.evening import Evening
from tests.harness import ServiceProcess, tablewarden
from tests.service.foundry import ANA
from tests.service.world import PLENTY, Gone, Link, World


async def test_kills_lose_nothing_and_double_nothing(tmp_path, full):
    kills, chance, evenings, cut_short = 200 if full else 3, random.Random(1), [], 0

    async def play_until_killed(evening):
        with pytest.raises(Gone):
            await evening.play(math.inf)

    with ServiceProcess(tmp_path) as service:
        async with ClientSession() as session:
            folder = Folder(service.data)
            for seed in range(3):
                link = Link(World(), session, f"http://{service.address}/link")
                await link.pair(service.code)
                await link.set_up("surges")
                evenings.append(Evening(link, seed))
                service.code = service.new_code()

            for _ in range(kills):
                playing = asyncio.gather(*map(play_until_killed, evenings))
                await asyncio.sleep(chance.uniform(0.01, 0.3))  # The moment is what is varied.
                service.kill()
                await playing
                cut_short += sum(bool(evening.unanswered) for evening in evenings)
                service.start()
                await asyncio.gather(*(evening.resume() for evening in evenings))

            for evening in evenings:
                await evening.play(evening.turns + 1)
                evening.check(folder.ledger(evening.link.table))
            while_running = tablewarden("verify", "--data", service.data)
        service.kill()

    after_a_kill = tablewarden("verify", "--data", service.data)
    assert (while_running.returncode, after_a_kill.returncode) == (0, 0)
    assert after_a_kill.stdout.count(" ok ") == 3
    assert cut_short
    assert not [line for line in service.logs() if line.get("level") != "info"]
    entries = 0
    for table in folder.tables():
        with Ledger(folder.ledger(table)) as ledger:
            entries += ledger.last()
    answers = sum(len(evening.told) for evening in evenings)
    print(f"{kills} kills, {entries} entries, {answers} answers, {cut_short} commands cut short")


async def test_a_cancelled_change_gives_nothing_back_when_it_is_sent_again(new_link):
    link = await new_link("surges")
    await link.send("release")
    verdicts = []
    for roll in ("undone", "standing"):
        await link.command("surges.award", who=ANA)
        await link.command("surges.effort", who=ANA)
        await link.command("roll.d20", who=ANA, id=roll, faces=[2])
        verdicts.append(await link.command("roll.verdict", roll=roll, success=False))
    assert (await link.command("undo", entry=verdicts[0]["entry"]))["result"] == "ok"

    async def forget_acknowledgements(type, send=link.send, **fields):
        if type != "ack":
            await send(type, **fields)

    link.send = forget_acknowledgements
    await link.connect()
    await link.settle()
    del link.send
    await link.connect()
    await link.settle()

    assert link.world.actors[ANA]["values"]["system.hp.value"] == PLENTY - 12


def test_a_second_service_on_the_same_folder_is_refused(tmp_path):
    with ServiceProcess(tmp_path) as first:
        second = tablewarden("serve", "--data", first.data, "--port", 0)

        assert second.returncode == 1
        assert "already using" in second.stderr
        assert first.process.poll() is None
