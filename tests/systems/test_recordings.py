"""Messages and actors recorded from real games, read from the folder in TABLEWARDEN_TEST_DATA."""

import json
import os
from pathlib import Path

import pytest

from tablewarden.service.protocol.world import Actor
from tablewarden.service.systems import profile_for, read_saved
from tablewarden.service.systems.documents import at
from tests.systems.spending import brief, check_amending, spend

DATA = os.environ.get("TABLEWARDEN_TEST_DATA", "")
pytestmark = pytest.mark.skipif(not DATA, reason="TABLEWARDEN_TEST_DATA is not set")


def load(name):
    return json.loads(Path(DATA, name).read_text(encoding="utf-8"))


EXPECTED = load("messages/expected.json") if DATA else {}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_recording_reads_as_expected(name):
    tests = read_saved(load(f"messages/{name}")).tests
    assert all((test.kind == "damage") == ("damage" in name) for test in tests)
    tests = [test for test in tests if test.kind != "damage"]
    assert [{"d20": brief(test)[2], "total": test.total} for test in tests] == EXPECTED[name]
    assert all((test.kind == "initiative") == ("initiative" in name) for test in tests)
    assert all(test.label and "<" not in test.label and "DC" not in test.label for test in tests)


@pytest.mark.parametrize("name", [name for name, tests in EXPECTED.items() if tests])
def test_a_recording_can_be_amended_and_put_back(name):
    check_amending(load(f"messages/{name}"))


def test_recorded_cards_show_the_new_numbers():
    save, _ = spend(load("messages/pf1-save.json"), 15, extra=4)
    assert 'data-natural="15" data-bonus="4" data-total="19"' in save["content"]
    assert ">7<" not in save["content"]
    attack, _ = spend(load("messages/pf1-attack-card.json"), 9)
    assert "</i>16</a>" not in attack["content"]
    assert "critical-threat" not in attack["content"]
    skill, _ = spend(load("messages/pf2e-7-skill-dc.json"), 16)
    assert '<span class="success">Success</span>' in skill["flavor"]
    assert 'data-visibility="gm" data-whose="opposer">by +1<' in skill["flavor"]


@pytest.mark.parametrize(
    ("name", "pc", "stats"),
    [
        ("dnd5e-pc-fighter", True, {"hp": 12, "xp": 0, "con": 15}),
        ("dnd5e-pc-barbarian", True, {}),
        ("dnd5e-npc-goblin", False, {"hp": 7, "max_hp": 7, "con": 10}),
    ],
)
def test_a_stored_actor_gives_the_stats_that_are_not_derived(name, pc, stats):
    profile, data = profile_for("dnd5e"), load(f"actors/{name}.json")
    values = {path: at(data, path) for path in profile.watch.paths}
    actor = Actor(uuid="Actor.a", name=data["name"], type=data["type"], values=values)
    assert profile.is_pc(actor) == pc
    assert profile.stats(actor).items() >= stats.items()
    assert profile.delta(actor, "hp", -3).path == "system.attributes.hp.value"
