"""A ruleset of 100 spends beside one of 10: in play, and in the editor's preview."""

import statistics
import time
from contextlib import closing

from aiohttp import ClientSession

from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.benchmark import servers
from tests.benchmark.growth import cost
from tests.benchmark.host import close, writers

HEAD = 'id = "grit"\nname = "Grit"\n\n[pool.grit]\nstart = 5\ncap = "5 + level"\n'
KINDS = ('timing = "after"\nadd = "1d6"', 'timing = "before"\nadd = 2', "approval = true", "")


def ruleset(spends):
    """Spends of each kind in turn, at prices on both sides of the balance."""
    parts = (f"[spend.s{n}]\ncost = {1 + n % 7}\n{KINDS[n % 4]}\n" for n in range(spends))
    return "\n".join([HEAD, *parts])


async def spend(tab):
    entry = (await tab.command("grit.s7", "p0", who="Actor.pc0"))["entry"]
    return lambda: tab.command("undo", entry=entry)


async def roll(tab):
    await tab.roll(tab.party[0])


async def many_spends(figures, folder, size):
    tables = [Folder(folder).create_table("Benchmark") for _ in range(2)]
    with servers.service(folder) as service:
        tabs = await writers(service, servers.tokens(folder, tables), characters=6)
        for tab, spends in zip(tabs, (100, 10), strict=True):
            defined = await tab.command("ruleset.define", text=ruleset(spends))
            turned_on = await tab.command("table.setup", rulesets=["grit"])
            assert defined["result"] == turned_on["result"] == "ok", (defined, turned_on)
            await cost(service, tab, spend, 1)
        for _ in range(size.rounds):
            for step in (spend, roll):
                cpu = [(await cost(service, tab, step, 2 * size.seconds))[0] for tab in tabs]
                figures.add(f"A {step.__name__}'s CPU, 100 spends against 10", "ms", *cpu)
            times = [await _preview(service, folder, table) for table in tables]
            figures.add("The editor's preview, 100 spends against 10", "ms", *times)
        await close(tabs)


async def _preview(service, folder, table):
    """Milliseconds from an edit's request to its reply."""
    with closing(Access(Folder(folder))) as access:
        cookie = access.issue("cookie", table)
    site, times = f"http://{service.address}", []
    headers = {"Origin": site, "Cookie": f"tablewarden={cookie}"}
    async with ClientSession(site, headers=headers, raise_for_status=True) as browser:
        opened = await browser.post(f"/t/{table}/rules/open", json={"id": "grit"})
        draft = (await opened.json())["draft"]
        for _ in range(3):
            started = time.perf_counter()
            draft["document"]["name"] = f"Grit {started}"
            checked = await browser.post(f"/t/{table}/rules/check", json={"draft": draft})
            assert not (await checked.json())["mistakes"]
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)
