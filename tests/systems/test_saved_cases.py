"""Saved messages, with invented names, of kinds that were once misread."""

import json
from pathlib import Path

import pytest

from tablewarden.service.systems import read_saved
from tests.systems.spending import brief, rolls, spend


def case(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text())


def test_advantage_as_two_whole_rolls_is_one_test_on_the_kept_roll():
    message = case("advantage-as-two-rolls")
    (test,) = read_saved(message).tests
    assert brief(test) == ((4, 17), "highest", 17, 22)
    after, _ = spend(message, extra=6)
    assert [each["total"] for each in rolls(after)] == [9, 28]
    assert after["content"] == message["content"].replace("22", "28")


def test_the_targets_saves_on_a_spells_card_are_not_the_casters():
    assert read_saved(case("spell-card-with-targets-saves")).tests == ()


def test_a_flat_check_is_of_its_own_kind():
    (test,) = read_saved(case("flat-check")).tests
    assert (*test.groups[0].faces, test.kind, test.dc) == (8, "flat", 15)
    assert spend(case("flat-check"), 14)[1] == ()
    assert "persistent damage" in spend(case("flat-check"), 15)[1][0]


@pytest.mark.parametrize("name", ["dnd4e-death-save", "dnd4e-quick-save"])
def test_a_dnd4e_save_without_a_target_has_its_dc_and_advice(name):
    (test,) = read_saved(case(name)).tests
    assert (test.kind, test.total, test.dc) == ("save", 4, 10)
    assert spend(case(name), 9)[1] == ()
    assert "as a failure; it is now a success" in spend(case(name), 10)[1][0]


def test_a_total_with_binary_noise_is_replaced_on_the_card():
    after, _ = spend(case("dnd4e-tracker-initiative"), 19)
    assert after["content"] == "22.0302"


def test_a_save_from_a_spells_card_keeps_its_origin():
    message = case("dnd5e6-save-from-spell-card")
    (test,) = read_saved(message).tests
    assert (test.kind, test.dc) == ("save", 14)
    after, _ = spend(message, 15)
    assert (after["content"], after["system"]) == ("17", message["system"])
