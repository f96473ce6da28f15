"""The command line, on a usual input and on one ten times it."""

import asyncio
import json
import time

from tests.benchmark.campaign import campaign
from tests.harness import tablewarden
from tests.systems.messages import core_check

ON_A_LEDGER = ("tables", "pair", "verify", "backup", "export --format md", "export --format html")
TURN = """
[[step]]
do = "roll.d20"
who = "ana"
id = "r{0}"
faces = [7]
[[step]]
do = "surges.award"
who = "ana"
[[step]]
do = "surges.reroll"
who = "ana"
roll = "r{0}"
[[step]]
do = "scene.end"
"""


def command_line(figures, folder, size):
    large = size.entries // 10
    runs = [_arguments(folder / str(entries), entries) for entries in (large, large // 10)]
    for _ in range(size.rounds):
        for ten_times, usual in zip(*runs, strict=True):
            name = f"{ten_times[0]} against {usual[0].rpartition(', ')[2]}"
            figures.add(name, "ms", _time(*ten_times[1:]), _time(*usual[1:]))


def _arguments(folder, entries):
    """Each is a name, and then a command's arguments."""
    asyncio.run(campaign(folder, entries))
    scenario, message = folder / "scenario.toml", folder / "message.json"
    steps, rolls = entries // 10, max(1, entries // 100)
    turns = "".join(map(TURN.format, range(steps // 4)))
    scenario.write_text(f'rulesets = ["surges"]\ncharacters.ana.level = 4\n{turns}')
    message.write_text(json.dumps(core_check(7) | {"rolls": core_check(7)["rolls"] * rolls}))
    return [
        *((f"`{c}`, {entries:,} entries", *c.split(), "--data", folder) for c in ON_A_LEDGER),
        (f"`simulate`, {steps:,} steps", "simulate", scenario),
        (f"`read-message`, {rolls} rolls", "read-message", message),
    ]


def _time(*arguments):
    started = time.perf_counter()
    tablewarden(*arguments, check=True)
    return 1000 * (time.perf_counter() - started)
