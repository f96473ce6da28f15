"""The manual's examples work, and it leaves nothing out."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tablewarden.rules.command import COMMANDS
from tablewarden.rules.price_list import read_price_list
from tablewarden.rules.ruleset import RULESETS
from tablewarden.rules.scenario import Scenario

DOCS = Path(__file__).parents[2] / "docs"

PLAY_WITH_GRIT = """
import sys
from tablewarden.rules import rulesets
from tablewarden.rules.scenario import Scenario

rulesets.__path__.append(sys.argv[1])
from tablewarden.rules.rulesets import grit

assert grit.Reroll.ruleset() == "grit"
for outcome in Scenario(sys.stdin.read()).play():
    print(outcome.entry.result, *outcome.failures)
"""


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def example(name, language):
    return re.search(f"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_the_example_ruleset_loads_and_plays(tmp_path):
    """In a process of its own, since a ruleset stays registered."""
    guide = "rulesets/adding-a-ruleset"
    (tmp_path / "grit.py").write_text(example(guide, "python"), encoding="utf-8")

    printed = subprocess.check_output(
        [sys.executable, "-c", PLAY_WITH_GRIT, tmp_path], input=example(guide, "toml"), text=True
    )

    assert printed.splitlines() == ["ok", "ok", "forbidden", "ok", "insufficient", "ok"]


def test_the_example_scenario_passes():
    outcomes = Scenario(example("scenarios", "toml")).play()

    assert [outcome.failures for outcome in outcomes] == [[]] * 4


def test_the_example_power_pool_reads_as_described():
    powers = read_price_list(example("rulesets/milestones", "text"))

    assert [power.price for power in powers] == [4, 6, None, 8]


@pytest.mark.parametrize("name", ["", *RULESETS])
def test_each_command_and_option_is_on_its_page(name):
    options = RULESETS[name].Options if name else None
    words = {do for do, kind in COMMANDS.items() if kind.ruleset() == name}
    words |= options.model_fields.keys() - {"id"} if options else set()

    text = page(f"rulesets/{name or 'README'}")

    assert {word for word in words if f"`{word}`" not in text} == set()
