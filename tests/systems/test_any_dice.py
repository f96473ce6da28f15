"""Rolls of any dice: how they read, and that what is written reads back."""

import random
import re

import pytest

from tablewarden.rules.dice import Group, faces_of, total_of
from tablewarden.service.systems import read_saved
from tablewarden.service.systems.readings import OTHER_ROLLS, UnreadableError
from tests.systems import messages as m
from tests.systems.messages import brackets, die, function, message, pool, roll
from tests.systems.spending import amend, amendment, reroll, rolls, without_our_flag


def dice(number, sides, *faces, modifiers=""):
    return m.thrown(iter(faces), number, sides, modifiers.split())


def only_test(saved):
    (test,) = read_saved(saved).tests
    return test


@pytest.mark.parametrize(
    ("written", "groups"),
    [
        (roll(dice(2, 6, 3, 4), 2), [Group(sides=6, number=2, faces=(3, 4))]),
        (roll(dice(1, 100, 73)), [Group(sides=100, faces=(73,))]),
        (roll(dice(4, "F", -1, 0, 1, 1)), [Group(sides="F", number=4, faces=(-1, 0, 1, 1))]),
        (roll(die(3), die(18)), [Group(sides=20, faces=(3,)), Group(sides=20, faces=(18,))]),
        (roll(die(3), dice(1, 4, 2)), [Group(sides=20, faces=(3,))]),
        (roll(dice(0, 6), dice(1, 4, 2)), [Group(sides=4, faces=(2,))]),
        (
            roll(dice(3, 6, 6, 1, 6, 6, 2, 3, 4, 5, modifiers="r1 x")),
            [Group(sides=6, number=3, faces=(6, 2, 1, 6, 4, 6, 3), explodes=True, again_up_to=1)],
        ),
        (
            roll(dice(2, 20, 3, 15, modifiers="kh min10")),
            [Group(sides=20, number=2, faces=(3, 15), keep="highest", least=10)],
        ),
        (
            roll(dice(2, 20, 1, 15, modifiers="kh r1") | {"modifiers": ["adv", "r1=1"]}),
            [Group(sides=20, number=2, faces=(1, 1, 15), keep="highest", again_up_to=1)],
        ),
    ],
    ids=lambda each: each["formula"] if isinstance(each, dict) else "",
)
def test_dice_read_as_groups_with_their_rules(written, groups):
    test = only_test(message(written))
    assert (list(test.groups), test.best, test.fixed) == (groups, False, "")


def test_the_best_of_two_groups_is_thrown_again_in_place():
    card = m.best_of_two((8, 3), (4,))
    test = only_test(card)
    trait, wild = test.groups
    assert (test.best, test.total, trait.faces, wild.faces) == (True, 12, (8, 3), (4,))
    after, _ = amend(card, amendment(test, (trait.with_dice([[2]]), wild.with_dice([[6, 6, 1]]))))
    assert (rolls(after)[0]["formula"], after["content"]) == ("{1d8x,1d6x}kh + 1", "14")


@pytest.mark.parametrize(
    ("written", "shown", "named"),
    [
        (roll(dice(4, 6, 2, 5, 1, 6, modifiers="kh3"), 1), 13, "4d6kh3"),
        (roll(dice(1, 20, 1, 1, 7, modifiers="rr1"), 1), 7, "1d20rr1"),
        (roll(dice(1, 20, 2, 7, modifiers="r2")), 7, "1d20r2"),
        (roll(dice(2, 6, 6, 2, 6, modifiers="xo")), 14, "2d6xo"),
        (roll(dice(1, 10, 9, 4, modifiers="x>=9")), 13, "1d10x>=9"),
        (roll(dice(2, 6, 6, 2, 3, modifiers="x kh")), 6, "2d6xkh"),
        (roll(dice(3, 6, 2, 3, 4) | {"modifiers": ["r1=1"]}), 9, "3d6r1=1"),
        (roll(pool(roll(dice(1, 8, 5)), roll(dice(1, 6, 2)), keep="kl")), 2, "{1d8,1d6}kl"),
        (roll(pool(roll(dice(1, 8, 5), 2), roll(dice(1, 6, 6)))), 5, "{1d8 + 2,1d6}kh"),
        (roll(function("max", 7, roll(dice(2, 6, 3, 4)), roll(5))), 7, "max(2d6,5)"),
        (roll(pool(roll(dice(1, 8, 5)), roll(dice(1, 6, 2))), dice(1, 4, 3)), 8, "best of"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_dice_that_cannot_be_repeated_say_why_and_still_take_a_bonus(written, shown, named):
    card = message(written)
    test = only_test(card)
    assert named in test.fixed
    assert total_of(test.groups, test.best) == shown
    after, _ = amend(card, amendment(test, test.groups, extra=2))
    assert rolls(after)[0]["terms"][:-2] == written["terms"]
    assert only_test(after) == test.model_copy(update={"total": test.total + 2, "extra": 2})
    with pytest.raises(UnreadableError, match="cannot be thrown again"):
        amend(card, amendment(test, [each.thrown_again(lambda _: 4) for each in test.groups]))


MINUS = m.term("OperatorTerm", operator="-")


@pytest.mark.parametrize(
    "written",
    [
        roll(dice(2, 6, 5, 6)) | {"total": 2},
        roll(dice(1, 6, 5)) | {"terms": [dice(1, 6, 5), MINUS, dice(1, 6, 2)], "total": 3},
        roll(dice(2, 2, 0, 1) | {"class": "Coin"}),
        roll(dice(1, 10_000, 4_321)),
    ],
    ids=["hits in the total", "subtracted dice", "coins", "too many sides"],
)
def test_other_totals_are_no_tests(written):
    assert read_saved(message(written)).tests == ()


@pytest.mark.parametrize(
    "card",
    [
        message(roll(die(12), die(3, sides=6), kind="DamageRoll")),
        message(roll(die(12), die(3, sides=6), hitTypeDamage=False), system_id="dnd4e"),
        message(roll(die(12), die(3, sides=6)), system_id="dnd5e", type="healing"),
    ],
)
def test_damage_has_all_its_dice_and_no_natural_results(card):
    test = only_test(card)
    assert (test.kind, [each.sides for each in test.groups]) == ("damage", [20, 6])
    assert (test.index, test.dc, test.margins) == (OTHER_ROLLS, None, {})


def test_other_rolls_leave_the_d20_tests_their_indexes():
    tests = read_saved(message(roll(dice(2, 6, 1, 2)), roll(die(4)), roll(die(9)))).tests
    assert {test.index: test.total for test in tests} == {0: 4, 1: 9, OTHER_ROLLS: 3}


def test_a_roll_of_d10s_is_a_pool_and_a_test():
    reading = read_saved(message(roll(dice(3, 10, 1, 5, 7))))
    assert reading.pool.faces == reading.tests[0].groups[0].faces == (1, 5, 7)


def test_a_rendered_card_shows_the_new_dice():
    def part(classes, *labels):
        faces = "".join(f'<li class="roll {classes}">{label}</li>' for label in labels)
        return f'<section class="tooltip-part"><ol class="dice-rolls">{faces}</ol></section>'

    parts = part("fatedie d3", "+", "+") + part("die d6", 2)
    content = f'<div class="dice-roll">{parts}<h4 class="dice-total">4</h4></div>'
    card = message(roll(dice(2, "F", 1, 1), dice(1, 6, 2, modifiers="x")), content=content)
    test = only_test(card)
    fate, d6 = test.groups
    after, _ = amend(card, amendment(test, (fate.with_dice([[-1], [1]]), d6.with_dice([[6, 3]]))))
    assert re.findall(r'class="([^"]*)">([^<]+)<', after["content"]) == [
        ("roll fatedie d3", "-"),
        ("roll fatedie d3", "+"),
        ("roll die d6 exploded max", "6"),
        ("roll die d6", "3"),
        ("dice-total", "9"),
    ]


def test_a_card_that_an_earlier_release_amended_can_be_put_back():
    first = m.dnd5e_check(8, 2, 6, keep="adv2")
    bonus = m.term("NumericTerm", options={"flavor": "Tablewarden", "tablewarden": 3}, number=3)
    flags = first["flags"] | {"tablewarden": {"first": {"new": {"roll0": first["rolls"][0]}}}}
    card = first | {"rolls": [m.stored(roll(die(11, 15, keep="kh"), 5, bonus))], "flags": flags}
    assert (only_test(card).total, only_test(card).extra) == (23, 3)
    assert rolls(amend(card, reroll(first))[0])[0]["terms"] == rolls(first)[0]["terms"]


# Random formulas. Each is a function from the faces to throw to a roll, so that it can be repeated.


def random_dice(rng, number, sides):
    if sides == "F":
        modifiers = rng.choice([[], ["r<0"], ["kh"]])
    else:
        last = rng.choice([[], [], ["x"], ["min2"], ["max3"], ["kh"], ["kl"], ["kh", "min3"]])
        modifiers = rng.choice([[], [], ["r1"], ["r<=2"]]) + last
    return lambda throw: m.thrown(iter(lambda: throw(sides), None), number, sides, modifiers)


def random_formula(rng):
    def some_dice(number=None):
        sides = rng.choice([4, 6, 6, 8, 20, 100, "F"])
        return random_dice(rng, number or rng.randint(1, 4), sides)

    def best(throw, rivals):
        return [pool(*(roll(each(throw), inner) for each in rivals))]

    inner, outer = rng.randint(-3, 3), rng.randint(-5, 5)
    a, b, single = some_dice(), some_dice(), some_dice(1)
    parts = rng.choice(
        [
            lambda throw: [a(throw)],
            lambda throw: [a(throw), inner, b(throw)],
            lambda throw: [brackets(a(throw), inner), brackets(brackets(b(throw)))],
            lambda throw: best(throw, [a, b]),
            lambda throw: best(throw, [single, single]),
            lambda throw: [pool(roll(single(throw)), roll(3))],
        ]
    )
    return lambda throw: roll(*parts(throw), outer)


def added_up(written):
    """A roll's total, from its results alone, having checked each level's own."""
    total, sign = 0, 1
    for term in written["terms"]:
        inside = [added_up(each) for each in term.get("rolls", [])]
        if "rolls" in term:
            assert [each["result"] for each in term["results"]] == inside
            assert m.value(term) == max(inside)
        if "roll" in term:
            added_up(term["roll"])
        if "operator" not in term:
            total += sign * m.value(term)
        sign = -1 if term.get("operator") == "-" else 1
    assert written["total"] == total
    assert written["formula"] == "".join(map(m.formula, written["terms"]))
    return total


def random_cards(seed):
    """Cards with their tests, and dice to throw."""
    rng = random.Random(seed)

    def throw(sides):
        return rng.choice(faces_of(sides))

    for _ in range(100):
        formula = random_formula(rng)
        card = message(formula(throw))
        yield card, only_test(card), formula, throw


@pytest.mark.parametrize("seed", range(3))
def test_an_amended_card_reads_as_its_amendment_and_can_be_put_back(seed):
    rerolled = 0
    for card, test, _, throw in random_cards(seed):
        boosted, _ = amend(card, amendment(test, test.groups, extra=3))
        assert rolls(boosted)[0]["terms"][:-2] == rolls(card)[0]["terms"]
        if test.fixed:
            continue
        rerolled += 1
        groups = tuple(each.thrown_again(throw) for each in test.groups)
        if test.index == 0 and not test.best and throw(4) == 1:
            groups = (groups[0].with_advantage(throw),)
        to = amendment(test, groups, extra=-2)
        after, advice = amend(card, to)
        assert only_test(after) == test.model_copy(update=dict(to))
        assert (added_up(rolls(after)[0]), after["content"]) == (to.total, str(to.total))
        assert amend(boosted, to) == amend(after, to) == (after, advice)
        plain, _ = amend(after, amendment(test, groups))
        assert rolls(plain)[0]["terms"] == rolls(after)[0]["terms"][:-2]
        back, _ = amend(after, amendment(test, test.groups))
        assert without_our_flag(back) == without_our_flag(card)
    assert rerolled > 80


def shown_results(written):
    for term in written["terms"]:
        for inner in [term["roll"]] if "roll" in term else term.get("rolls", []):
            yield from shown_results(inner)
        if results := term.get("results"):  # Of two equal dice, either may be the kept one.
            yield [(each["result"], each.get("exploded")) for each in results], m.value(term)


@pytest.mark.parametrize("seed", range(3, 5))
def test_new_dice_are_written_as_foundry_would_have_rolled_them(seed):
    compared = 0
    for card, test, formula, throw in random_cards(seed):
        other = message(formula(throw))
        wanted = only_test(other)
        if test.fixed or test.index == 0:  # A d20 test's other dice are not thrown again.
            continue
        compared += 1
        after, _ = amend(card, amendment(test, wanted.groups))
        assert list(shown_results(rolls(after)[0])) == list(shown_results(rolls(other)[0]))
        assert after["content"] == other["content"]
    assert compared > 50
