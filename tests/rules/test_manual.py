"""The manual's examples work, and it leaves nothing out."""

import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from tablewarden.rules import Refusal, State, definition, file_sections, read_only, rulebook_of
from tablewarden.rules.files.awards import Award, AwardParty, Give
from tablewarden.rules.files.levels import LevelFell
from tablewarden.rules.price_list import read_price_list
from tablewarden.rules.scenario import Scenario

DOCS = Path(__file__).parents[2] / "docs"
RULEBOOK = rulebook_of(State())
REFERENCE = "rulesets/ruleset-files"
OF_EVERY_FILE = (Award, AwardParty, Give, LevelFell)

PLAY_WITH_FAVOURS = """
import sys
from favours import Favours
from tablewarden.rules import library
from tablewarden.rules.scenario import Scenario

rulesets = (*library.shipped(), Favours())
library.shipped = lambda: rulesets
for outcome in Scenario(sys.stdin.read()).play():
    print(outcome.entry.result, *outcome.failures)
"""


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.DOTALL)


def missing(words, name):
    text = page(name)
    return {word for word in words if f"`{word}`" not in text}


def test_the_example_python_ruleset_plays(tmp_path):
    """In a process of its own, since its kinds of record stay registered."""
    guide = "rulesets/adding-a-ruleset"
    (tmp_path / "favours.py").write_text(examples(guide, "python")[0], encoding="utf-8")

    printed = subprocess.check_output(
        [sys.executable, "-c", PLAY_WITH_FAVOURS],
        input=examples(guide, "toml")[0],
        text=True,
        cwd=tmp_path,
    )

    assert printed.splitlines() == ["ok", "forbidden", "ok", "duplicate", "ok"]


def test_the_example_ruleset_file_plays():
    file, scenario = examples(REFERENCE, "toml")

    outcomes = Scenario(scenario, {"grit.toml": file}.__getitem__).play()

    assert [outcome.failures for outcome in outcomes] == [[]] * 3


def test_the_example_error_is_the_real_one():
    misspelt = examples(REFERENCE, "toml")[0].replace("timing", "timming")

    with pytest.raises(Refusal) as refusal:
        definition.read_definition(misspelt)

    assert refusal.value.message == examples(REFERENCE, "text")[0].strip()


def test_the_example_scenario_passes():
    outcomes = Scenario(examples("scenarios", "toml")[0]).play()

    assert [outcome.failures for outcome in outcomes] == [[]] * 4


def test_the_example_power_pool_reads_as_described():
    powers = read_price_list(examples("rulesets/milestones", "text")[0])

    assert [power.price for power in powers] == [4, 6, None, 8]


@pytest.mark.parametrize("name", ["", *RULEBOOK.rulesets])
def test_each_command_and_option_is_on_its_page(name):
    rules = [rule for rule in RULEBOOK.rules.values() if rule.ruleset == name]
    commands = [rule.name for rule in rules if rule.model not in OF_EVERY_FILE]
    options = RULEBOOK.rulesets[name].options(read_only(State())) if name else ()

    assert missing([*commands, *options], f"rulesets/{name or 'commands'}") == set()


def test_the_reference_has_every_key_effect_and_command_of_a_file():
    sections = file_sections.Section.__subclasses__()
    keys = [f.alias or name for section in sections for name, f in section.model_fields.items()]
    moments = set(get_args(file_sections.When)) - {"timer"} | {'when = "timer"'}
    commands = [f"RULESET.{command.do}" for command in OF_EVERY_FILE]

    assert (
        missing([*keys, *moments, *get_args(file_sections.Effect), *commands], REFERENCE) == set()
    )
