"""Scenario files as people write them, mistakes included."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tablewarden.rules.scenario import BadScenarioError, Scenario, report
from tablewarden.service.cli.simulate import simulate

GOOD = """\
rulesets = ["surges"]
options = { surges.xp_per_surge = 1 }

[characters.ana]
level = 2
surges.pool = 1

[[step]]
do = "surges.mythic"
by = "ana"
who = "ana"
expect = { ana.surges.pool = 0 }
"""
SAMPLES = sorted(Path(__file__).parents[1].glob("scenarios/*/*.toml"))


def play(text):
    return list(Scenario(text).play())


def test_a_file_saved_by_notepad_plays_the_same():
    clean, saved = (
        CliRunner().invoke(simulate, ["-", "--json"], input=text.encode())
        for text in (GOOD, "\ufeff" + GOOD.replace("\n", "\r\n"))
    )

    assert (saved.exit_code, saved.output) == (0, clean.output)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("rulesets", "ruleset"),
        ("options", "option"),
        ("xp_per_surge", "xp_per_surges"),
        ("characters", "character"),
        ("level", "levl"),
        ("pool", "pol"),
        ("surges", "surge"),
        ("step", "steps"),
        ("surges.mythic", "surges.mithic"),
        ("who", "whom"),
        ("expect", "expects"),
    ],
)
def test_a_misspelling_is_named_with_the_nearest_right_word(right, wrong):
    with pytest.raises(BadScenarioError, match=f"“{wrong}”. Did you mean “{right}”"):
        play(GOOD.replace(right, wrong, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["surges"]', '["surges", "hero"]', "Choose Surges or Hero Points, not both"),
        ('"surges.mythic"', "“surges.mythic”", "not valid TOML.*line 9"),
        ('who = "ana"', "", "Step 1: “who” is missing"),
        ('by = "ana"', 'by = "Ana"', "Step 1: There is no character “Ana”"),
        ("ana.surges.pool = 0", "ana.surges.pol = 0", "Step 1, expect: .*Did you mean “pool”"),
        ("level = 2", "level = 2.5", "level: should be a valid integer"),
        ("level = 2", "level = " + "9" * 5_000, "not valid TOML"),
        ("level = 2", "level = 0x" + "f" * 5_000, "not valid TOML"),
        ("level = 2", "level = " + "[" * 5_000, "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_its_fault(old, new, message):
    with pytest.raises(BadScenarioError, match=message):
        play(GOOD.replace(old, new))


def test_a_wrong_expectation_fails_its_step_and_play_goes_on():
    first, second = play(GOOD.replace("pool = 0", "pool = 5") + GOOD[GOOD.index("[[step]]") :])

    assert first.failures == ["ana.surges.pool is 0, not 5"]
    assert second.failures == ["the result is insufficient, not ok"]


ODD = ["-1", "0", "1e400", "nan", "1_000_000_000", "true", '""', '"ana"', "[]", "[[1]]", "{}"]
ODD += ["{ a = 1 }", "2027-01-01", "0x" + "f" * 4_000]


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False), st.sampled_from(ODD))
def test_any_value_anywhere_plays_or_is_named(path, chance, odd):
    words = path.read_text(encoding="utf-8").split(" ")
    place = chance.choice([n + 1 for n, word in enumerate(words) if word == "="])
    value, newline, rest = words[place].partition("\n")
    words[place] = odd + "," * value.endswith(",") + newline + rest

    with suppress(BadScenarioError):
        for outcome in play(" ".join(words)):
            assert json.dumps(report(outcome.state), allow_nan=False)
