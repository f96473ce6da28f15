import json
import re
from urllib.parse import unquote

import pytest

from tablewarden.service.systems import read_saved
from tablewarden.service.systems.readings import UnreadableError
from tests.systems import messages as m
from tests.systems.spending import amend, reroll, rolls, spend


def target(message, place=0):
    return rolls(message)[place]["options"]["multirollData"]


def test_a_reroll_reveals_nothing_that_the_first_card_hides():
    strike = m.pf2e_strike(9)
    after, advice = spend(strike, 16)
    public = re.sub(r'<span data-visibility="gm".*?</span>', "", after["flavor"])
    assert "Hit" in public
    for shown in (public, read_saved(strike).tests[0].label, after["content"], *advice):
        assert not re.search(r"Vampire|21|\+2", shown)
    assert after["flavor"].count("data-visibility") == strike["flavor"].count("data-visibility")


def test_an_amended_card_keeps_its_audience():
    blind = m.dnd5e_check(3) | {"whisper": ["gm"], "blind": True}
    after, _ = spend(blind, 18)
    assert (after["whisper"], after["blind"], after["content"]) == (["gm"], True, "")


def test_critical_state_follows_the_new_die():
    after, advice = spend(m.pf1_full_attack(3), 20)
    assert 'inline-result natural-20 success critical-threat"' in after["content"]
    assert advice == ("The attack now threatens a critical hit. Roll to confirm it.",)
    after, advice = spend(m.pf1_full_attack(20), 3)
    assert not re.search("natural-20|critical-threat", after["content"])
    assert "no longer threatens" in advice[0]
    assert "natural-20" in spend(m.pf1_check(3), 20)[0]["content"]

    assert target(spend(m.dnd4e_attack(3), 20)[0])["critstate"] == "critical"
    assert target(spend(m.dnd4e_attack(20, show_defence=True), 3)[0])["hitstate"] == "miss"
    assert rolls(spend(m.pf2e_strike(9), 20)[0])[0]["options"]["degreeOfSuccess"] == 3
    d20 = rolls(spend(m.dnd5e_check(3, kind="attack"), 20)[0])[0]["terms"][0]
    assert (d20["results"], d20["options"]["criticalSuccess"]) == (m.die(20)["results"], 20)


def test_the_outcome_is_current_and_unrelated_flags_survive():
    strike = m.pf2e_strike(9)
    strike["flags"]["other-module"] = {"seen": True}
    after, _ = spend(strike, extra=8)
    context = after["flags"]["pf2e"]["context"]
    assert (context["outcome"], context["unadjustedOutcome"]) == ("success", "success")
    assert after["flags"]["other-module"] == {"seen": True}
    assert '<span class="success">Hit</span>' in after["flavor"]
    assert "by +3" in after["flavor"]


def test_damage_is_still_one_click_away_when_a_miss_becomes_a_hit():
    attack = m.pf1_full_attack(3, 5)
    after, _ = spend(attack, 17, index=1)
    links = re.findall(r'data-roll="(.*?)"', after["content"])
    assert [json.loads(unquote(link))["total"] for link in links] == [9, 9, 18, 9]
    assert after["content"].count('data-action="applyDamage" data-value="9"') == 2
    old, new = (each["system"]["rolls"]["attacks"] for each in (attack, after))
    assert [each["damage"] for each in new] == [each["damage"] for each in old]

    # pf2e draws its damage buttons from the roll's class and options, when content has no HTML.
    after, _ = spend(m.pf2e_strike(9), 16)
    (strike,) = rolls(after)
    assert (strike["class"], after["content"]) == ("CheckRoll", "23")
    assert strike["options"].items() >= {"damaging": True, "degreeOfSuccess": 2}.items()


@pytest.mark.parametrize(
    ("face", "adjustments", "outcome"),
    [
        (4, {}, "criticalFailure"),
        (5, {}, "failure"),
        (14, {}, "success"),
        (14, {"success": {"label": "Evasion", "amount": 1}}, "criticalSuccess"),
        (4, {"all": {"label": "Ward", "amount": "failure"}}, "failure"),
    ],
)
def test_pf2e_degrees_follow_the_margin_and_the_characters_adjustments(face, adjustments, outcome):
    after, _ = spend(m.pf2e_strike(9, adjustments=adjustments), face)
    assert after["flags"]["pf2e"]["context"]["outcome"] == outcome


def test_pf2es_own_reroll_is_marked_and_keeps_its_discarded_roll():
    theirs = m.pf2e_strike(9, hero_point=True)
    assert read_saved(theirs).tests[0].reroll
    assert not read_saved(spend(m.pf2e_strike(9), 12)[0]).tests[0].reroll
    after, _ = spend(theirs, extra=4)
    assert re.findall(r'dice-total">(\d+)', after["content"]) == ["9", "20"]


@pytest.mark.parametrize(
    ("first", "new", "shown", "state", "advised"),
    [
        (3, 15, True, "hit", True),
        (3, 15, False, "", True),
        (12, 15, False, "hit", False),
        (8, 4, False, "miss", False),
    ],
)
def test_a_dnd4e_hit_is_never_guessed(first, new, shown, state, advised):
    after, advice = spend(m.dnd4e_attack(14, first, show_defence=shown), new, index=1)
    assert [target(after, place)["hitstate"] for place in (0, 1)] == ["hit", state]
    assert ["effects of a miss on Kobold 2" in each for each in advice] == [True] * advised


@pytest.mark.parametrize(
    "save",
    [
        m.dnd5e_check(4, bonus=0, kind="death", dc=10),
        m.dnd5e_check(4, bonus=0, kind="death", version=6),
        m.dnd4e_save(4, death=True),
    ],
)
def test_the_gm_hears_of_a_death_save_only_if_its_result_changed(save):
    assert spend(save, 7)[1] == ()
    (advice,) = spend(save, 12)[1]
    assert re.search("as a failure.* now a success", advice)


def test_a_card_that_cannot_be_redrawn_says_so():
    _, advice = spend(m.core_check(3) | {"content": "<p>You rolled <b>8</b></p>"}, 12)
    assert advice == ("The card's own text still shows the first roll.",)


def test_a_card_with_too_many_tags_is_refused():
    with pytest.raises(UnreadableError, match="more than 5,000 tags"):
        spend(m.core_check(3) | {"content": "<br>" * 5_001}, 12)


def test_a_total_that_ignores_the_dies_minimum_is_pointed_out():
    floored = m.message(m.roll(m.pool(m.roll(m.die(3)), m.roll(10)), 5))
    to = reroll(floored, 12)
    assert (to.total, amend(floored, to)[1]) == (17, ())
    assert "makes the total 17" in amend(floored, to.model_copy(update={"total": 24}))[1][0]


def test_a_test_that_was_edited_away_is_refused():
    to = reroll(m.core_check(3), 12)
    with pytest.raises(UnreadableError, match="no longer has that roll"):
        amend(m.message(), to)
