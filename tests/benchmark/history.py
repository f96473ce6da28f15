"""What a long campaign costs, beside a short one."""

import asyncio
import time

from tablewarden.service.tables.followers import CHECK_AFTER_SECONDS
from tests.benchmark import servers
from tests.benchmark.campaign import campaign
from tests.benchmark.host import close, writers


async def long_campaign(figures, folder, size):
    long, short = size.entries, size.entries // 100
    tables = [await campaign(folder, entries) for entries in (long, short, short)]
    *tokens, new, warm_up = servers.tokens(folder, [*tables[:2], None, tables[2]])
    against = f"{long:,} entries against {short:,}"
    for _ in range(size.rounds):
        with servers.service(folder) as service:
            await _connecting(service, warm_up)  # A process loads the rules for its first table.
            for name in ("Opening a table", "Reconnecting"):
                times = [await _connecting(service, token) for token in tokens]
                figures.add(f"{name}, {against}", "ms", *times, "at most 2×")

            tabs = await writers(service, [tokens[0], new])
            await asyncio.sleep(CHECK_AFTER_SECONDS)
            await servers.until_idle(service)  # The large ledger has been checked.
            for _ in range(100 * size.seconds):
                for tab in tabs:
                    await tab.step()
            name = f"A command, {long:,} entries against a new table"
            figures.add_round_trips(name, *(tab.round_trips for tab in tabs), "at most 1.2×")
            await close(tabs)


async def _connecting(service, token):
    """From dialling to the answer to a first command, in milliseconds."""
    await servers.until_idle(service)
    started = time.perf_counter()
    (tab,) = await writers(service, [token])
    await tab.command("time.advance", seconds=0)
    elapsed = time.perf_counter() - started
    await tab.close()
    return 1000 * elapsed
