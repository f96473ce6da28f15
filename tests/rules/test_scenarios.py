from pathlib import Path

import pytest

from tablewarden.rules.scenario import Scenario

FOLDER = Path(__file__).parents[1] / "scenarios"
SCENARIOS = sorted([*FOLDER.glob("*/*.toml"), *FOLDER.glob("*/*/*-*.toml")])
"""A ruleset file lies beside its scenarios, and has no hyphen in its name."""


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_scenario(path):
    def read(name):
        return path.with_name(name).read_text(encoding="utf-8")

    outcomes = list(Scenario(read(path.name), read).play())

    assert outcomes
    assert [
        (o.entry.number, o.failures + o.remarks) for o in outcomes if o.failures or o.remarks
    ] == []
