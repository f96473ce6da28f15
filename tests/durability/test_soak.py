"""The real process under a long campaign, with reconnections and backups along the way."""

import asyncio
import json
import signal

import psutil
from aiohttp import ClientSession

from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tests.durability.evening import Evening
from tests.harness import ServiceProcess
from tests.service.world import Link, World

MIB = 2**20
PASSING = ("AutoBackup._work", "LiveTable._deliver", "Debounce._run", "Peer._drain")
COME_AND_GO = 3_000
"""Python's allocations, for the rolls at hand. By default, a leak of 3 an entry is more."""

# On a signal, the service says what only it can know.
WATCHED = """
import asyncio, gc, json, pydantic_core, signal, sys
# Pydantic caches short strings, up to a limit. Filled now, that cache does not look like a leak.
pydantic_core.from_json(json.dumps(list(map(str, range(10**6, 10**6 + 200_000)))))
def report(*_):
    gc.collect()
    tasks = [task.get_coro().__qualname__ for task in asyncio.all_tasks()]
    print(json.dumps({"tasks": tasks, "blocks": sys.getallocatedblocks()}), flush=True)
signal.signal(signal.SIGUSR1, report)
"""


class Campaign(Evening):
    """Adds a fight and a whole party, and waits for only every 50th answer."""

    async def turn(self):
        await super().turn()
        fight = {"id": f"fight{self.turns // 10}", "members": list(self.link.world.actors)}
        await self.link.send("combat", round=(self.turns + 1) % 10, **fight)
        await self.command("surges.award_party")

    async def send(self, type, frame):
        self.unanswered = None
        await (self.link.send(type, **frame) if self.commands % 50 else super().send(type, frame))


async def measure(service):
    """With one connection, and once any backup or frame on its way is done."""
    while True:
        service.process.send_signal(signal.SIGUSR1)
        inside = json.loads(
            await asyncio.to_thread(next, filter(str.strip, service.process.stdout))
        )
        if not any(task.startswith(PASSING) for task in inside["tasks"]):
            break
        await asyncio.sleep(0.5)
    process = psutil.Process(service.process.pid)
    outside = {"handles": process.num_fds(), "mib": round(process.memory_info().rss / MIB, 1)}
    return inside | outside | {"tasks": len(inside["tasks"])}


def count_events(path, after):
    with Ledger(path) as ledger:
        return sum(len(entry.events) for entry in ledger.entries(after + 1)), ledger.last()


async def test_memory_tasks_and_handles_stay_flat(tmp_path, full):
    goal, turns = (1_000_000, 500) if full else (18_000, 25)
    service = ServiceProcess(tmp_path, loaded_dice=True, prelude=WATCHED)
    samples, events, entries = [], 0, 0
    with service:
        async with ClientSession() as session:
            world = World()
            for n in range(4):
                world.add(f"Actor.pc{n}", f"Hero {n}", "bob")
            link = await Link(world, session, f"http://{service.address}/link").pair(service.code)
            await link.set_up("surges")
            evening, path = Campaign(link, seed=1), Folder(service.data).ledger(link.table)
            while events < goal:
                await evening.resume()
                await evening.play(evening.turns + turns)
                more, entries = count_events(path, after=entries)
                events += more
                samples.append(await measure(service))
                print(events, "events", entries, "entries", samples[-1], flush=True)
            evening.check(path)

    early, last = samples[: len(samples) // 3 + 1], samples[-1]
    most = {name: max(sample[name] for sample in early) for name in last}
    assert last["tasks"] <= most["tasks"]
    assert last["handles"] <= most["handles"] + 1  # SQLite keeps a backup's, to use again.
    assert last["blocks"] < most["blocks"] + COME_AND_GO
    assert last["mib"] < most["mib"] + 10
