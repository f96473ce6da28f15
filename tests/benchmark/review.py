"""What the review of a long campaign costs its reader, and the other tables."""

import asyncio
import statistics
import subprocess
import sys
import time
from contextlib import closing, suppress

import aiohttp
import psutil

from tablewarden.rules import GM
from tablewarden.service.review.request import ReportRequest
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.benchmark import servers
from tests.benchmark.campaign import campaign
from tests.benchmark.host import close, writers

PAUSE_SECONDS = 0.05
"""Between the other table's commands."""
SAMPLE_SECONDS = 0.02
FIRST_REVIEW = """
import asyncio, os, pathlib, sys
import tablewarden.service.app
from tablewarden.rules import Viewer
from tablewarden.service.protocol.questions import AskReview
from tablewarden.service.review.runner import ReportRunner, framed_request

request = framed_request(pathlib.Path(sys.argv[1]), Viewer("p0"), AskReview())
before = sum(os.times()[:4])
assert asyncio.run(ReportRunner().for_foundry(request))["html"]
print(sum(os.times()[:4]) - before)
"""
"""As a service that has only played answers it: with loading the review, and any child process."""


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
        command = [sys.executable, "-c", FIRST_REVIEW, ledger]
        name = f"The first review inside Foundry of a game session of {many}, CPU"
        figures.add(name, "s", float(subprocess.check_output(command)), target="at most 1 s")
    for table, shape in ((one, "one game session"), (whole_campaign, "a campaign")):
        for product in ("csv", "html"):
            ledger = Folder(folder).ledger(table)
            peak = _peak_memory(
                ReportRequest(ledger=ledger, viewer=GM, product=product, whole=True)
            )
            name = f"Exporting {shape} of {many} as {product.upper()}, peak memory"
            figures.add(name, "MiB", peak, target="under 120 MiB")


def _peak_memory(request):
    """In MiB, of the process that the service starts for a long report."""
    command, peak = [sys.executable, "-m", "tablewarden.service.review.render"], 0
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(request.model_dump_json().encode())
        process.stdin.close()
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(SAMPLE_SECONDS)
    assert process.returncode == 0
    return peak / 2**20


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
