"""What the review of a long campaign costs its reader, and the other tables."""

import asyncio
import os
import statistics
import subprocess
import sys
import time
from contextlib import closing, suppress

import aiohttp
import psutil

from tablewarden.rules import GM, Viewer
from tablewarden.service.protocol.questions import AskReview
from tablewarden.service.review.request import ReportRequest
from tablewarden.service.review.runner import framed_request
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.benchmark import servers
from tests.benchmark.campaign import campaign
from tests.benchmark.host import close, writers

PAUSE_SECONDS = 0.05
"""Between the other table's commands."""
SAMPLE_SECONDS = 0.02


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
    await _long_game_session(figures, folder, size, tables[0])


async def _long_game_session(figures, folder, size, whole_campaign):
    one = await campaign(folder, size.entries, a_session=size.entries)
    ledger, many = Folder(folder).ledger(one), f"{size.entries:,} entries"
    for _ in range(size.rounds):
        seconds, _ = _rendering(framed_request(ledger, Viewer("p0"), AskReview()))
        name = f"The review inside Foundry of a game session of {many}, CPU with Python’s start"
        figures.add(name, "s", seconds, target="at most 1 s")
    for table, shape in ((one, "one game session"), (whole_campaign, "a campaign")):
        for product in ("csv", "html"):
            ledger = Folder(folder).ledger(table)
            _, peak = _rendering(
                ReportRequest(ledger=ledger, viewer=GM, product=product, whole=True)
            )
            name = f"Exporting {shape} of {many} as {product.upper()}, peak memory"
            figures.add(name, "MiB", peak, target="under 120 MiB")


def _rendering(request):
    """The CPU seconds and peak MiB of the process that the service starts for a long report."""
    command = [sys.executable, "-m", "tablewarden.service.review.render"]
    before, peak = os.times(), 0
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(request.model_dump_json().encode())
        process.stdin.close()
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(SAMPLE_SECONDS)
    assert process.returncode == 0
    after = os.times()
    used = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return used, peak / 2**20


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
