"""What the service costs its host, beside a bare echo server."""

import asyncio
import shutil
import time
from contextlib import ExitStack

from tests.benchmark import servers
from tests.benchmark.echo_client import echo_rate
from tests.benchmark.figures import percentile
from tests.benchmark.play import Peer, Writer, paced, saturated

SETTLE_SECONDS = 0.1
"""For the last step's views, which are part of its cost."""


async def writers(server, tokens, **options):
    return [await (await Writer.open(server.address)).join(token, **options) for token in tokens]


async def close(*groups):
    await asyncio.gather(*(peer.close() for group in groups for peer in group))


async def start(figures, folder, size):
    # An installation has its bytecode, which a checkout may lack, so an unmeasured run writes it.
    compiled = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    first, *tokens = servers.tokens(folder / "data", [None] * (1 + size.rounds))
    with servers.echo(compiled), servers.service(folder / "data", compiled) as service:
        tabs = await writers(service, [first])
        await _play(tabs, 40)
        await close(tabs)
    for token in tokens:
        with servers.echo(compiled) as echo:
            baseline = echo.start_seconds, echo.mib()
        with servers.service(folder / "data", compiled) as service:
            ours = service.start_seconds, service.mib()
            started, tabs = time.perf_counter(), await writers(service, [token])
            set_up = 1000 * (service.start_seconds + time.perf_counter() - started)
            await _play(tabs, 40)
            in_play = service.mib()
            await close(tabs)
        figures.add("Start to ready", "ms", 1000 * ours[0], 1000 * baseline[0], "at most 2.4×")
        figures.add("Idle memory", "MiB", ours[1], baseline[1], "at most 1.55×")
        figures.add("Start to the first table set up", "ms", set_up, 1000 * baseline[0])
        figures.add("Memory with one table in play", "MiB", in_play, baseline[1])


async def load(figures, folder, size):
    disks = {"": ({}, ("at most 7×", "at most 15×", "at least 0.04×", "at most 500 ms"))}
    if shutil.which("cc"):
        disks[", syncs 5 ms slower"] = (servers.slow_disk(folder), ("", "", "", ""))
    for disk, (environment, (trip_target, cpu_target, rate_target, lag_target)) in disks.items():
        data = folder / ("slow" if disk else "fast")
        tokens = servers.tokens(data, [None] * size.tables)
        with ExitStack() as running:
            echo = running.enter_context(servers.echo())
            service = running.enter_context(servers.service(data, environment))
            bare = [await Peer.open(echo.address) for _ in tokens]
            tabs = await writers(service, tokens)
            # The evening is under way, and each table is at another point of a turn.
            await asyncio.gather(*(_play([tab], 40 + n % 4) for n, tab in enumerate(tabs)))
            name = f"{size.tables} tables at 1 command/s{disk}"
            for _ in range(size.rounds):
                ours, theirs = [
                    await _pace(*each, size) for each in ((service, tabs), (echo, bare))
                ]
                figures.add_round_trips(f"Round trip, {name}", ours[0], theirs[0], trip_target)
                figures.add(f"CPU for a command, {name}", "ms", ours[1], theirs[1], cpu_target)
            name = f"Saturated, {size.tables} tables{disk}"
            for _ in range(size.rounds):
                rate, lags = await saturated(tabs, size.seconds)
                baseline = await echo_rate(echo.address, size.tables, size.seconds)
                figures.add(name, "a second", rate, baseline, rate_target)
                lag = 1000 * percentile(lags, 99)
                figures.add(f"{name}: from answer to view, p99", "ms", lag, target=lag_target)
            refused = {result for tab in tabs for result in tab.results} - {"ok", "pending"}
            assert not refused, f"Refusals are cheaper than real play: {refused}"
            await close(bare, tabs)


async def _pace(server, peers, size):
    """The round trips, and the milliseconds of CPU for each step."""
    cpu, sent = server.cpu_seconds(), sum(peer.sent for peer in peers)
    trips = await paced(peers, size.seconds)
    await asyncio.sleep(SETTLE_SECONDS)
    steps = sum(peer.sent for peer in peers) - sent
    return trips, 1000 * (server.cpu_seconds() - cpu) / steps


async def floor(figures, folder, size):
    """What this machine's disk and threads take of a round trip, before any rule."""
    with servers.echo() as echo, servers.durable_echo(folder) as durable:
        groups = [[await Peer.open(s.address) for _ in range(size.tables)] for s in (durable, echo)]
        await _play(groups[0], 40)
        for _ in range(size.rounds):
            trips = [await paced(peers, size.seconds) for peers in groups]
            figures.add_round_trips("An echo that only commits each frame first", *trips)
        await close(*groups)


async def many_tables(figures, folder, size):
    """Each is set up, has its writer connected and has played a round of combat."""
    for round in range(size.rounds):
        data = folder / str(round)
        first, *tokens = servers.tokens(data, [None] * (1 + 10 * size.tables))
        with servers.service(data) as service:
            tabs = await writers(service, [first])
            await _play(tabs, 40)
            before = service.mib()
            tabs += await writers(service, tokens)
            await _play(tabs[1:], 16)
            each = (service.mib() - before) / len(tokens)
            figures.add(
                f"Memory per table, at {len(tokens):,}", "MiB", each, target="at most 0.5 MiB"
            )
            await close(tabs)


async def _play(tabs, steps):
    async def play(tab):
        for _ in range(steps):
            await tab.step()
        await tab.command("time.advance", seconds=0)

    await asyncio.gather(*map(play, tabs))
