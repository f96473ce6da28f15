"""`python -m tests.benchmark [--quick] [PART…]`: prints the figures of docs/speed.md."""

import asyncio
import inspect
import os
import platform
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import structlog

from tests.benchmark import browser, commands, features, growth, history, host, review, rulesets
from tests.benchmark.figures import Figures

PARTS = {
    "start": host.start,
    "load": host.load,
    "floor": host.floor,
    "tables": host.many_tables,
    "growth": growth.growth,
    "rulesets": rulesets.many_spends,
    "history": history.long_campaign,
    "review": review.long_campaign,
    "spending": browser.spending,
    "drawing": browser.drawing,
    "footprint": browser.footprint,
    "features": features.every_offer,
    "commands": commands.command_line,
}


class Size(NamedTuple):
    rounds: int = 5
    seconds: int = 3
    tables: int = 100
    entries: int = 100_000
    messages: int = 10_000
    characters: int = 60
    clicks: int = 3


@click.command()
@click.option("--quick", is_flag=True, help="Only show that it runs: one round, tiny sizes.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(quick, parts):
    size = (
        Size(rounds=1, seconds=1, tables=4, entries=300, messages=20, characters=20, clicks=1)
        if quick
        else Size()
    )
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    for name in parts or PARTS:
        figures = Figures()
        with tempfile.TemporaryDirectory() as folder:
            work = PARTS[name](figures, Path(folder), size)
            if inspect.iscoroutine(work):
                asyncio.run(work)
        print(f"\n{figures}", flush=True)


if __name__ == "__main__":
    main()
