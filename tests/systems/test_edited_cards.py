"""Amending a card that another module has edited since Tablewarden last did."""

import pytest

from tablewarden.service.systems import read_saved
from tests.systems import messages as m
from tests.systems.spending import rolls, spend


def with_roll(message, roll):
    return message | {"rolls": [m.stored(roll)]}


def own_term(amount):
    """As Foundry rebuilds it from a formula."""
    return m.term("NumericTerm", options={"flavor": "Tablewarden"}, number=amount)


@pytest.mark.parametrize("extra", [6, -2])
def test_a_reading_gives_the_size_of_our_term(extra):
    after, _ = spend(m.core_check(4), extra=extra)
    assert [read_saved(each).tests[0].extra for each in (m.core_check(4), after)] == [0, extra]


def test_a_term_rebuilt_from_the_formula_is_replaced_and_not_added_to():
    copy = m.message(m.roll(m.die(4), 5, own_term(6), 2))
    assert read_saved(copy).tests[0].extra == 6
    assert rolls(spend(copy, extra=3)[0])[0]["formula"] == "1d20 + 5 + 2 + 3[Tablewarden]"


def test_dice_that_were_edited_in_are_kept_as_they_are():
    boosted, _ = spend(m.dnd5e_check(4), extra=3)
    advantage = m.die(4, 17, keep="kh", flavor="Inspired")
    after, _ = spend(with_roll(boosted, m.roll(advantage, 5, own_term(3))), extra=5)
    (roll,) = rolls(after)
    assert (roll["terms"][0], roll["total"]) == (advantage, 27)
    assert roll["formula"] == "2d20kh + 5 + 5[Tablewarden]"


def test_a_minimum_that_was_edited_in_holds_for_a_reroll():
    boosted, _ = spend(m.dnd5e_check(4), extra=3)
    reliable = m.die(4) | {"modifiers": ["min10"]}
    reliable["results"][0]["count"] = 10
    after, advice = spend(with_roll(boosted, m.roll(reliable, 5)), 2)
    assert (rolls(after)[0]["formula"], rolls(after)[0]["total"], advice) == (
        "1d20min10 + 5",
        15,
        (),
    )


def test_a_term_that_was_edited_out_is_put_back():
    boosted, _ = spend(m.dnd5e_check(4), extra=3)
    after, _ = spend(with_roll(boosted, m.dnd5e_roll(4, bonus=7)), extra=3)
    assert (rolls(after)[0]["formula"], rolls(after)[0]["total"]) == (
        "1d20 + 7 + 3[Tablewarden]",
        14,
    )


def test_the_words_of_an_edited_outcome_replace_those_on_record():
    boosted, _ = spend(m.pf2e_strike(9), extra=1)
    edited = m.pf2e_strike(9, 12, outcome="success")
    edited["flavor"] = edited["flavor"].replace(">Hit<", ">Treffer<")
    edited["flags"]["tablewarden"] = boosted["flags"]["tablewarden"]
    after, _ = spend(edited, extra=2)
    assert '<span class="success">Treffer</span>' in after["flavor"]
    assert rolls(after)[0]["options"]["totalModifier"] == 14


def test_a_tests_index_stays_when_its_card_gains_damage():
    attack, damage = m.dnd5e_roll(4, kind="attack"), m.roll(m.die(12), kind="DamageRoll")
    before, after = (m.message(*each, system_id="dnd5e") for each in ([attack], [damage, attack]))
    assert read_saved(after).tests[:1] == read_saved(before).tests
