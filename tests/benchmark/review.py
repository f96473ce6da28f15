"""What the review of a long campaign costs its reader, and the other tables."""

import asyncio
import statistics
import time
from contextlib import closing

import aiohttp

from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.benchmark import servers
from tests.benchmark.campaign import campaign
from tests.benchmark.host import close, writers

PAUSE_SECONDS = 0.05
"""Between the other table's commands."""


async def long_campaign(figures, folder, size):
    long, short = size.entries, size.entries // 100
    tables = [await campaign(folder, entries) for entries in (long, short)]
    tokens = servers.tokens(folder, [None])
    with servers.service(folder) as service:
        async with _signed_in(service, folder, tables[0]) as gm:
            async with _signed_in(service, folder, tables[1]) as other:
                for _ in range(size.rounds):
                    times = [await _opening(browser) for browser in (gm, other)]
                    name = f"The latest game session’s review, {long:,} entries against {short:,}"
                    figures.add(name, "ms", *times, "at most 2×")

            (tab,) = await writers(service, tokens)
            for _ in range(size.rounds):
                idle = await _playing(tab, asyncio.create_task(asyncio.sleep(size.seconds)))
                export = asyncio.create_task(_exporting(gm))
                busy = await _playing(tab, export)
                name = f"Round trip at another table while {long:,} entries export, against idle"
                figures.add_round_trips(name, busy, idle, "at most 2×")
                figures.add(f"Exporting {long:,} entries as CSV", "s", export.result())
            await close([tab])


def _signed_in(service, folder, table):
    with closing(Access(Folder(folder))) as access:
        cookie = access.issue("cookie", table)
    origin = f"http://{service.address}"
    headers = {"Cookie": f"tablewarden={cookie}", "Origin": origin}
    return aiohttp.ClientSession(
        f"{origin}/t/{table}/",
        headers=headers,
        raise_for_status=True,
        timeout=aiohttp.ClientTimeout(),
    )


async def _opening(browser):
    times = []
    for _ in range(5):
        started = time.perf_counter()
        await (await browser.get("review")).read()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


async def _exporting(browser):
    started = time.perf_counter()
    form = {"format": "csv", "scope": "campaign", "audience": "gm"}
    async for _ in (await browser.post("download", data=form)).content.iter_any():
        pass
    return time.perf_counter() - started


async def _playing(tab, meanwhile):
    """The round trips until a task is done, and at least one: some steps send only a fact."""
    before = len(tab.round_trips)
    while not meanwhile.done() or len(tab.round_trips) == before:
        await tab.step()
        await asyncio.sleep(PAUSE_SECONDS)
    return tab.round_trips[before:]
