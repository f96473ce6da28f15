from pathlib import Path

import pytest

from tablewarden.rules.scenario import Scenario

SCENARIOS = sorted(Path(__file__).parents[1].glob("scenarios/*/*.toml"))


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_scenario(path):
    outcomes = list(Scenario(path.read_text(encoding="utf-8")).play())

    assert outcomes
    assert [
        (o.entry.number, o.failures + o.remarks) for o in outcomes if o.failures or o.remarks
    ] == []
