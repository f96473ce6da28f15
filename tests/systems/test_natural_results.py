"""A roll's kind, the faces that succeed or fail by themselves, and how its dice are thrown."""

import pytest

from tablewarden.rules.values import MAX_NUMBER
from tablewarden.service.systems import read_saved
from tests.systems import messages as m
from tests.systems.spending import rolls, spend

ALWAYS, NEVER = -MAX_NUMBER, MAX_NUMBER
NATURALS = {1: NEVER, 20: ALWAYS}
CHAMPION = m.roll(
    m.die(4, criticalSuccess=19, criticalFailure=1), kind="D20Roll", rollType="attack"
)
READINGS = {
    "core": (m.core_check(4), "check", {}),
    "initiative": (
        m.core_check(4) | {"flags": {"core": {"initiativeRoll": True}}},
        "initiative",
        {},
    ),
    "dnd5e skill": (m.dnd5e_check(4), "check", {}),
    "dnd5e save": (m.dnd5e_check(4, kind="save", version=6), "save", {}),
    "dnd5e death save": (m.dnd5e_check(4, kind="death"), "save", NATURALS),
    "dnd5e attack": (m.dnd5e_check(4, kind="attack", version=6), "attack", NATURALS),
    "dnd5e range": (m.message(CHAMPION, system_id="dnd5e"), "attack", NATURALS | {19: ALWAYS}),
    "pf1 skill": (m.pf1_check(4), "check", {}),
    "pf1 save": (m.pf1_check(4, subject={"save": "will"}, version=10), "save", NATURALS),
    "pf1 attack": (m.pf1_full_attack(4), "attack", NATURALS),
    "dnd4e attack": (m.dnd4e_attack(4), "attack", NATURALS),
    "dnd4e save": (m.dnd4e_save(4), "save", {}),
    "dnd4e skill": (m.dnd4e_skill(4), "check", {}),
    "dnd4e initiative": (m.dnd4e_initiative(4, "Ana würfelt Initiative"), "initiative", {}),
    "pf2e": (m.pf2e_strike(9), "attack", {1: 10, 20: -9}),
}


@pytest.mark.parametrize("name", READINGS)
def test_a_roll_has_its_kind_and_natural_results(name):
    message, kind, margins = READINGS[name]
    (test,) = read_saved(message).tests
    assert (test.kind, test.margins) == (kind, margins)


@pytest.mark.parametrize(
    "adjustments",
    [{}, {"failure": {"amount": 1}}, {"all": {"amount": -1}}, {"all": {"amount": "failure"}}],
)
def test_pf2e_margins_agree_with_the_outcome_on_the_card(adjustments):
    strike = m.pf2e_strike(9, ac=21, adjustments=adjustments)
    margins = read_saved(strike).tests[0].margins
    for face in (1, 10, 20):
        for margin in (-10, -9, -5, -1, 0, 9, 10):
            after, _ = spend(strike, face, extra=21 + margin - face - 7)
            hit = after["flags"]["pf2e"]["context"]["outcome"] in ("success", "criticalSuccess")
            assert (margin >= margins.get(face, 0)) == hit


def test_a_pf2e_adjustment_that_may_depend_on_the_face_is_pointed_out():
    keen = m.pf2e_strike(19, outcome="criticalSuccess", adjustments={"success": {"amount": 1}})
    assert spend(keen, extra=1)[1] == ()
    assert "applies to the new d20" in spend(keen, 15)[1][0]


@pytest.mark.parametrize(
    ("message", "flavor", "dc"),
    [
        (m.dnd4e_save(4), "Rettungswurf (SG 12)", 12),
        (m.dnd4e_save(4, dc=13), "Saving Throw vs. <strong>Dazed</strong> (DC 13)", 13),
        (m.dnd4e_save(4, death=True), "Todesrettungswurf", 10),
    ],
)
def test_a_dnd4e_save_is_known_in_any_language(message, flavor, dc):
    save = message | {"flavor": flavor}
    assert read_saved(save).tests[0].dc == dc
    assert "now a success" in spend(save, dc)[1][0]


def test_a_dnd5e_death_saves_outcome_line_goes_with_its_result():
    fatal = m.dnd5e_check(4, bonus=0, kind="death", version=6)
    fatal["system"]["outcome"] = "death"
    saved, _ = spend(fatal, 12)
    assert saved["system"]["outcome"] is None
    assert spend(saved, 5)[0]["system"]["outcome"] == "death"


def test_the_gm_hears_that_broken_concentration_now_holds():
    save = m.dnd5e_check(2, kind="save", version=6, dc=10)
    save["system"] |= {"type": "concentration", "outcome": "broken"}
    assert spend(save, 3)[1] == ()
    assert "Restore it" in spend(save, 12)[1][0]


@pytest.mark.parametrize(
    ("modifier", "up_to"), [("r1=1", 1), ("r", 1), ("r<3", 2), ("ro<=1", 1), ("min2", None)]
)
def test_a_die_says_which_faces_it_throws_again(modifier, up_to):
    check = m.message(m.roll(m.die(4) | {"modifiers": [modifier]}))
    assert read_saved(check).tests[0].groups[0].again_up_to == up_to
    assert read_saved(spend(check, 9)[0]).tests[0].groups[0].again_up_to == up_to


def test_elven_accuracys_third_die_outlasts_a_reroll():
    attack = m.dnd5e_check(8, 2, 6, keep="adv2", kind="attack")
    after, _ = spend(attack, 11, 15, 3)
    assert [read_saved(each).tests[0].groups[0].number for each in (attack, after)] == [3, 3]
    assert (rolls(after)[0]["formula"], rolls(after)[0]["total"]) == ("1d20adv2 + 5", 20)


@pytest.mark.parametrize(
    "hidden",
    [
        '<span class="visible-dc">DC 17</span>',
        '<span class="gm-sensitive-always">DC 17</span>',
        '<span style="display: none">DC 17</span>',
    ],
)
def test_a_label_leaves_out_what_the_card_hides(hidden):
    assert read_saved(m.core_check(4, flavor=f"Climb {hidden}")).tests[0].label == "Climb"
