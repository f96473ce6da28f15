import copy
import json
import random

import pytest

from tablewarden.rules import Healing, PowerUsed
from tablewarden.rules.dice import faces_of
from tablewarden.service.protocol.world import Actor, Item
from tablewarden.service.systems import profile_for, read_saved
from tablewarden.service.systems.cards import CardEditor
from tablewarden.service.systems.readings import UnreadableError
from tests.systems import messages as m
from tests.systems import module_messages as modules
from tests.systems.messages import brackets, die, function, message, pool, roll
from tests.systems.spending import amendment, brief, check_amending, rolls, spend

HALFLING = die(14) | {
    "modifiers": ["r1=1"],
    "results": [{"result": 1, "active": False, "rerolled": True}, {"result": 14, "active": True}],
}
RELIABLE = die(3) | {
    "modifiers": ["min10"],
    "results": [{"result": 3, "active": True, "count": 10, "rerolled": True}],
}
TESTS = {
    "plain": (roll(die(12), 5), (12,), None, 12, 17),
    "die last": (roll(5, die(2, sides=4), die(12), -1), (12,), None, 12, 18),
    "fraction": (roll(die(12), 3, 0.03), (12,), None, 12, 15.03),
    "brackets": (roll(brackets(brackets(die(12), 1)), 2), (12,), None, 12, 15),
    "kh": (roll(die(4, 15, keep="kh"), 1), (4, 15), "highest", 15, 16),
    "kh1": (roll(die(15, 4, keep="kh1")), (15, 4), "highest", 15, 15),
    "k": (roll(die(9, 9, keep="k")), (9, 9), "highest", 9, 9),
    "dl1": (roll(die(4, 15, keep="dl1")), (4, 15), "highest", 15, 15),
    "kl": (roll(die(4, 15, keep="kl")), (4, 15), "lowest", 4, 4),
    "dh": (roll(die(4, 15, keep="dh")), (4, 15), "lowest", 4, 4),
    "dis": (roll(die(4, 15, keep="dis")), (4, 15), "lowest", 4, 4),
    "elven accuracy": (roll(die(8, 2, 18, keep="adv2")), (8, 2, 18), "highest", 18, 18),
    "halfling": (roll(HALFLING, 2), (14,), None, 14, 16),
    "minimum": (roll(RELIABLE, 5), (3,), None, 3, 15),
    "pool": (roll(pool(roll(die(6)), roll(die(13))), 2), (6, 13), "highest", 13, 15),
    "pool of sums": (
        roll(pool(roll(die(6), 4), roll(die(13), 4), keep="kl")),
        *((6, 13), "lowest", 6, 10),
    ),
    "pool with a floor": (roll(pool(roll(die(6)), roll(10)), 1), (6,), None, 6, 11),
    "max": (roll(function("max", 13, roll(die(6)), roll(die(13)))), (6, 13), "highest", 13, 13),
    "min with a cap": (roll(function("min", 9, roll(die(9)), roll(15))), (9,), None, 9, 9),
    "floor": (roll(function("floor", 11, roll(die(9), 2.5))), (9,), None, 9, 11),
}
TIMES = m.term("OperatorTerm", operator="*")
NOT_TESTS = {
    "chat": message(content="I rolled a 20"),
    "scaled": message(roll(die(3)) | {"terms": [die(3), TIMES, m.term("NumericTerm", number=2)]}),
    "counted": message(roll(die(12) | {"modifiers": ["cs>=10"]})),
    "table": message(roll(die(12)), flags={"core": {"RollTable": "loot"}}),
    "hit die": m.dnd5e_check(12, kind="hitDie"),
    "pf2e damage": message(roll(die(12), kind="DamageRoll"), system_id="pf2e"),
    "take 10": m.pf1_check(10, take=10),
}
SYSTEM_MESSAGES = {
    "dnd5e 5": m.dnd5e_check(4, 15, keep="adv", dc=12),
    "dnd5e 6": m.dnd5e_check(4, kind="death", version=6, dc=10),
    "pf1 10 check": m.pf1_check(8, version=10),
    "pf1 11 check": m.pf1_check(8),
    "pf1 10 attack": m.pf1_full_attack(19, 4, version=10),
    "pf1 11 attack": m.pf1_full_attack(4, 20, 1),
    "pf2e": m.pf2e_strike(9),
    "pf2e reroll": m.pf2e_strike(9, hero_point=True),
    "dnd4e attack": m.dnd4e_attack(3, 14, 20),
    "dnd4e save": m.dnd4e_save(6),
    "Midi-QOL": modules.midi_attack(9, 13, 18, saves=(6,)),
    "Midi-QOL critical": modules.midi_attack(20, 13, show_ac=False),
    "Ready Set Roll": modules.ready_set_roll_attack(4, 15, keep="adv"),
    "Beyond20": modules.beyond20(9, 20, keep=max, damage=7),
    "Beyond20 twice": modules.beyond20(9, 1),
    "TokenBar": modules.tokenbar({"Ana": 12, "Bo": None, "Cy": 4}),
    "TokenBar in pf2e": modules.tokenbar({"Ana": 12}, system_id="pf2e"),
}


@pytest.mark.parametrize("name", TESTS)
def test_a_d20_is_found_in_each_spelling(name):
    written, *expected = TESTS[name]
    for saved in (message(written), {"rolls": [written]}):
        (test,) = read_saved(saved).tests
        assert list(brief(test)) == expected


@pytest.mark.parametrize("name", TESTS)
def test_each_spelling_can_be_amended_and_still_adds_up(name):
    original = message(TESTS[name][0])
    check_amending(original)
    after, advice = spend(original, 2, 19, extra=3)
    (amended,) = rolls(after)
    total, sign = 0, 1
    for term in amended["terms"]:
        if "operator" in term:
            sign = -1 if term["operator"] == "-" else 1
        else:
            total += sign * m.value(term)
    assert amended["total"] == pytest.approx(total)
    assert amended["formula"] == "".join(map(m.formula, amended["terms"]))
    assert amended["formula"].endswith(" + 3[Tablewarden]")
    assert (after["content"], advice) == (str(amended["total"]), ())


@pytest.mark.parametrize("name", SYSTEM_MESSAGES)
def test_each_systems_cards_can_be_amended_and_put_back(name):
    assert read_saved(SYSTEM_MESSAGES[name]).tests
    check_amending(SYSTEM_MESSAGES[name])


@pytest.mark.parametrize("name", NOT_TESTS)
def test_other_messages_hold_nothing(name):
    reading = read_saved(NOT_TESTS[name])
    assert (reading.tests, reading.pool, reading.deeds) == ((), None, ())


@pytest.mark.parametrize("version", [10, 11])
def test_a_full_attack_has_each_confirmation_after_its_attack(version):
    tests = read_saved(m.pf1_full_attack(19, 4, version=version)).tests
    assert [(test.index, test.label, *test.groups[0].faces, test.total) for test in tests] == [
        (0, "Longsword: Attack 1", 19, 25),
        (1, "Longsword: Confirmation", 11, 17),
        (2, "Longsword: Attack 2", 4, 5),
    ]


def test_a_dnd4e_attack_has_a_test_for_each_target():
    tests = read_saved(m.dnd4e_attack(3, 14, show_defence=True)).tests
    assert [(test.label, test.total, test.dc) for test in tests] == [
        ("Attack Roll: Sweeping Blow, target 1", 9, 17),
        ("Attack Roll: Sweeping Blow, target 2", 20, 17),
    ]
    assert read_saved(m.dnd4e_attack(3)).tests[0].dc is None


def test_a_label_is_plain_text_without_secrets():
    flavor = '<b>Ar</b>cana &amp; lore<section class="secret">a mimic</section><!-- a trap -->'
    assert read_saved(m.core_check(3, flavor=flavor)).tests[0].label == "Arcana & lore"


@pytest.mark.parametrize(
    ("written", "faces"),
    [
        (roll(die(1, 5, 7, sides=10)), (1, 5, 7)),
        (roll(brackets(die(1, 9, sides=10) | {"modifiers": ["x10", "cs>=8"]}), 2), (1, 9)),
        (roll(die(1, sides=10)), None),
        (roll(die(1, 5, sides=10), 3), None),
        (roll(die(1, 5, sides=10, keep="kh")), None),
    ],
)
def test_the_generic_profile_reads_plain_d10s_as_a_pool(written, faces):
    found = read_saved(message(written)).pool
    assert (found and (found.faces, found.source)) == (faces and (faces, None))


def test_d10s_are_no_pool_in_a_d20_system():
    assert read_saved(message(roll(die(1, 2, 3, sides=10)), system_id="pf1")).pool is None


def owner(*items):
    owned = [Item(uuid=f"Item.{name}", name=name, type=kind, values=v) for name, kind, v in items]
    return Actor(uuid="Actor.a", name="Ada", type="character", items=owned)


NOVA = owner(
    ("Plasma Lance", "quantumpower", {"system.cost": " 3"}),
    ("Fire + Ice", "quantumpower", {"system.cost": "1 per dot"}),
    ("Fast Mind", "edge", {"system.isMegaEdge": True}),
    ("Shield", "quantumpower", {}),
    ("Shield", "buff", {}),
)


@pytest.mark.parametrize(
    ("title", "source", "deeds"),
    [
        ("Plasma Lance", "power", [PowerUsed("Plasma Lance", 3)]),
        ("Aim + plasma lance", "power", [PowerUsed("Plasma Lance", 3)]),
        ("Fire + Ice", "power", [PowerUsed("Fire + Ice")]),
        ("Mega-might", "mega_attribute", []),
        ("Fast Mind", "mega_edge", []),
        ("Might + Close Combat", "other", []),
        ("Might + Something", None, []),
        ("Shield", None, []),
    ],
)
def test_a_trinity_pool_has_a_source_only_when_that_is_certain(title, source, deeds):
    reading = profile_for("trinity").cards.read(m.trinity_pool(title, 1, 4), NOVA)
    assert (reading.pool.label, reading.pool.faces, reading.pool.source) == (title, (1, 4), source)
    assert list(reading.deeds) == deeds


def test_a_trinity_macros_single_die_offers_the_power_but_cannot_botch():
    macro = message(roll(die(1, sides=10)), flavor="<b>Plasma Lance</b>")
    reading = profile_for("trinity").cards.read(macro, NOVA)
    assert (reading.pool, reading.deeds[0].name) == (None, "Plasma Lance")


def test_a_dnd4e_healing_card_offers_the_heal():
    cleric = owner(("Mend - Greater", "power", {"system.useType": "atwill"}))
    card = m.dnd4e_healing("Mend - Greater")
    (known,) = profile_for("dnd4e").cards.read(card, cleric).deeds
    assert known == Healing("Mend - Greater", 11, "at_will")
    assert read_saved(card).deeds == (Healing("Mend", 11),)


def nested(depth):
    part = die(5)
    for _ in range(depth):
        part = brackets(part)
    return part


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ([], "must be a JSON object"),
        ({"rolls": "1d20"}, "must be a list"),
        ({"rolls": ["1d20"]}, "not JSON"),
        ({"rolls": ["[" * 100_000]}, "not JSON"),
        ({"rolls": [{"total": 3}]}, "no terms"),
        (message(roll(die(21))), "from 1 to 20"),
        (message(roll(die())), "not been rolled"),
        (message(roll(die(5)) | {"total": float("nan")}), "no total"),
        (message(roll(nested(30))), "nested more than 20"),
        (message(roll(die(*[1] * 3_000, sides=6))), "more than 2,000 dice"),
        (message(*[roll(die(5))] * 201), "more than 200 rolls"),
        (m.core_check(5, flavor="<div>" * 500), "nested more than 200"),
    ],
)
def test_a_malformed_message_is_refused_with_the_cause(saved, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_saved(saved)


JUNK = [None, True, -1, 0, 20, 1.5, 10**400, float("inf"), "", "max", "{", "<![x", "\ud800"]
JUNK += [[], [None], [{}], [[1]], {}, {"terms": []}, die(7), roll(die(7)), ["kh", "min30"]]


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damage(original, rng):
    damaged = copy.deepcopy(original | {"rolls": rolls(original)})
    for _ in range(rng.randint(1, 3)):
        holder, key = rng.choice(list(slots(damaged)))
        holder[key] = copy.deepcopy(rng.choice(JUNK))
        if rng.random() < 0.2:
            del holder[key]
    return damaged


def fuzz(count, seed):
    """How many damaged messages were read and amended, and how many refused."""
    rng, refused = random.Random(seed), 0
    originals = [message(each[0]) for each in TESTS.values()] + list(SYSTEM_MESSAGES.values())
    originals += [spend(each, 2, 19, extra=3)[0] for each in originals]
    originals += [m.trinity_pool("Plasma Lance", 1, 4), m.dnd4e_healing("Mend")]
    originals += [m.fate_check(1, 0, -1, 1), m.best_of_two((8, 3), (6, 6, 1))] * 4

    def throw(sides):
        return rng.choice(faces_of(sides))

    for _ in range(count):
        original = rng.choice(originals)
        profile, damaged = profile_for(original["_stats"]["systemId"]), damage(original, rng)
        try:
            reading = profile.cards.read(damaged, NOVA)
            json.loads(reading.model_dump_json())
            for test in reading.tests[:1]:
                groups = [each.thrown_again(throw).with_advantage(throw) for each in test.groups]
                CardEditor(profile.cards, damaged).amend([amendment(test, groups, extra=2)])
        except UnreadableError:
            refused += 1
    return count - refused, refused


def test_damaged_messages_are_read_or_refused_and_nothing_else():
    read, refused = fuzz(2_000, seed=1)
    assert read > 1_000
    assert refused > 100
