"""Reading a ruleset file: wrong keys, limits, formulas, and files as people save them."""

import copy
import random
import time
import tomllib
from pathlib import Path

import pytest
import tomli_w

from tablewarden.rules import (
    Define,
    Refusal,
    Scenario,
    State,
    any_face,
    decide,
    describe,
    read_ruleset,
    report,
    rulebook_of,
)
from tablewarden.rules.definition import MAX_BYTES, read_definition
from tablewarden.rules.formulas import MAX_FORMULA, Formula, FormulaError

EXAMPLES = sorted(
    path for path in Path(__file__).parents[1].glob("scenarios/*/*/*.toml") if "-" not in path.name
)
TEXTS = {path.stem: path.read_text(encoding="utf-8") for path in EXAMPLES}
TEXTS |= {name: each.text for name, each in rulebook_of(State()).rulesets.items() if each.text}

HEAD = 'id = "grit"\nname = "Grit"\n'
GRIT = HEAD + 'pool.grit.name = "Grit"\n'
TWO = GRIT + 'pool.doom.holder = "gm"\n'


def refusal_of(text):
    with pytest.raises(Refusal) as caught:
        read_ruleset(text)
    assert caught.value.reason == "invalid"
    return caught.value.message


def gain(keys):
    return f"gain = [{{ {keys} }}]"


WRONG = [
    (GRIT + 'sumary = "x"', "sumary", "“summary”"),
    (GRIT + 'pools.x.name = "X"', "pools", "“pool”"),
    (GRIT.replace('"grit"', '"My Grit"'), "id", "“my_grit”"),
    (GRIT.replace('"grit"', '"table"'), "id", "reserved"),
    (GRIT.replace('id = "grit"', ""), "id", "missing"),
    (GRIT.replace('"Grit"', '""'), "name", "it should have at least 1"),
    (HEAD, "pool", "missing"),
    (GRIT + "dice = 20", "dice", "a list"),
    (GRIT + "dice = [6, 0]", "dice.2", "1"),
    (GRIT + "pool.grit.capp = 3", "pool.grit.capp", "“cap”"),
    (GRIT + "pool.grit.cap = true", "pool.grit.cap", "whole number"),
    (GRIT + "pool.grit.cap = 2.5", "pool.grit.cap", "whole number"),
    (GRIT + 'pool.grit.cap = "levl + 1"', "pool.grit.cap", "“level”"),
    (GRIT + 'pool.grit.cap = "cel(level / 2)"', "pool.grit.cap", "“ceil”"),
    (GRIT + 'pool.grit.cap = "amount"', "pool.grit.cap", "only a spend"),
    (GRIT + 'pool.grit.cap = "1d6"', "pool.grit.cap", "only an “add”"),
    (GRIT + 'pool.grit.start = "grit"', "pool.grit.start", "not “grit”"),
    (GRIT + "pool.grit.start = -1", "pool.grit.start", "0 or more"),
    (GRIT + 'pool.grit.holder = "partie"', "pool.grit.holder", "“party”"),
    (GRIT + 'pool.grit.shared = "no"', "pool.grit.shared", "true or false"),
    (GRIT + 'pool.grit.limit = { points = 1, per = "rond" }', "pool.grit.limit.per", "“round”"),
    (GRIT + 'pool.grit.reasons = ["deed"]\npool.grit.once = ["ded"]', "pool.grit.once", "“deed”"),
    (GRIT + "pool.Luck = {}", "pool.Luck", "“luck”"),
    (GRIT + "pool.level = {}", "pool.level", "reserved"),
    (TWO + 'pool.doom.cap = "level"', "pool.doom.cap", "no character"),
    (GRIT + '[gain]\nwhen = "roll"\nadd = 1', "gain", "a list"),
    (GRIT + gain('when = "scene_ends", add = 1'), "gain.1.when", "“scene_end”"),
    (GRIT + gain('when = "roll"'), "gain.1.add", "exactly one"),
    (GRIT + gain('when = "roll", add = 1, set = 2'), "gain.1.set", "exactly one"),
    (GRIT + gain('when = "roll", add = 1, pool = "grot"'), "gain.1.pool", "“grit”"),
    (GRIT + gain('when = "roll", add = 1, if.natral = [1]'), "gain.1.if.natral", "“natural”"),
    (GRIT + gain('when = "dropped", add = 1, if.natural = [1]'), "gain.1.if", 'when = "roll"'),
    (GRIT + gain('when = "timer", add = 1'), "gain.1.minutes", "a timer"),
    (TWO + gain('when = "roll", add = 1'), "gain.1.pool", "grit, doom"),
    (TWO + gain('when = "scene_end", pool = "doom", add = "grit"'), "gain.1.add", "no character"),
    (GRIT + "spend.x.cots = 1", "spend.x.cots", "“cost”"),
    (GRIT + 'spend.x.reroll = "new"', "spend.x.reroll", 'timing = "after"'),
    (GRIT + 'spend.x = { timing = "after", reroll = "beter" }', "spend.x.reroll", "“better”"),
    (GRIT + 'spend.x = { timing = "after", least = 5 }', "spend.x.least", "“reroll”"),
    (GRIT + 'spend.x = { timing = "after", advantage = true }', "spend.x.advantage", '"before"'),
    (GRIT + 'spend.x = { timing = "after", add = "1d6 + 1" }', "spend.x.add", "“1d6”"),
    (GRIT + 'spend.x = { timing = "after", if.kind = ["atack"] }', "spend.x.if.kind.1", "“attack”"),
    (GRIT + 'spend.x = { timing = "before", if.natural = [1] }', "spend.x.if", "“kind”"),
    (GRIT + "spend.award = {}", "spend.award", "reserved"),
    (TWO + 'spend.x = { pool = "grit", paid_to = "dom" }', "spend.x.paid_to", "“doom”"),
    (TWO + 'spend.x = { pool = "doom", paid_to = "grit" }', "spend.x.paid_to", "“party” or “gm”"),
    (TWO + 'spend.x = { pool = "doom", cost = "level" }', "spend.x.cost", "no character"),
    (TWO + 'bargain.x.pool = "doom"', "bargain.x.pool", "“pc”"),
    (GRIT + "bargain.x.rewards = 2", "bargain.x.rewards", "“reward”"),
    (GRIT + "spend.x = {}\nbargain.x = {}", "bargain.x", "a spend has that id"),
]


@pytest.mark.parametrize(("text", "path", "advice"), WRONG, ids=[path for _, path, _ in WRONG])
def test_a_wrong_file_names_the_key_and_what_to_write(text, path, advice):
    named, _, problem = refusal_of(text).partition(": ")

    assert named == path
    assert advice in problem


@pytest.mark.parametrize("line", ["pool.grit.cap = level", "pool.grit.cap = [", 'id = "again"'])
def test_bad_toml_is_told_its_line(line):
    assert "line 4" in refusal_of(GRIT + line)


def test_a_stray_word_is_told_in_the_parser_s_own_words():
    assert "end of document after a statement (at line 4," in refusal_of(GRIT + "under = true x")


@pytest.mark.parametrize(
    ("head", "part", "most", "path"),
    [
        (HEAD, "[pool.p{}]\n", 20, "pool"),
        (GRIT, '[[gain]]\nwhen = "roll"\nadd = {}\n', 100, "gain"),
        (GRIT, "[spend.s{}]\n", 100, "spend"),
    ],
    ids=["pools", "gains", "spends"],
)
def test_the_number_of_parts_is_limited(head, part, most, path):
    text = head + "".join(part.format(number) for number in range(most))

    assert len(getattr(read_definition(text), path)) == most
    assert refusal_of(text + part.format(most)).startswith(f"{path}: it may have {most} at most")


def test_the_size_is_limited_in_bytes():
    full = GRIT.ljust(MAX_BYTES, "#")

    assert read_definition(full).id == "grit"
    assert "64 KiB" in refusal_of(full + "#")
    assert "64 KiB" in refusal_of(full[:-1] + "é")


def test_a_formula_is_limited_in_length():
    longest = "1".ljust(MAX_FORMULA)

    assert read_definition(GRIT + f'pool.grit.cap = "{longest}"')
    assert "200 characters" in refusal_of(GRIT + f'pool.grit.cap = "{longest} "')


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("2 + level // 5", 3),
        ("1 / 49 * 49", 1),
        ("level / 2 + level / 2", 7),
        ("-level / 2", -4),
        ("ceil(level / 2) - floor(level / 2)", 1),
        ("max(1, min(level, 3, 4)) * (1 + 1)", 6),
    ],
)
def test_a_formula_is_exact_and_rounded_down_at_the_end(source, value):
    assert Formula.read(source).value({"level": 7}.get) == value


@pytest.mark.parametrize(
    "source",
    [
        *("__import__('os')", "open(level)", "level.real", "(1, 2)", "[1][0]", "lambda: 1"),
        *("9 ** 9 ** 9", "1 << 99", "1e999", "0x10", "1 if level else 2", "not level", "True"),
        *("min(*level)", "min(**level)", "min(1)(2)", "min()", "(a for a in level)", "(yield)"),
        *("", "1 +", "1; 2", "1\0", "(" * MAX_FORMULA, "101d6", "1d0"),
    ],
    ids=lambda source: ascii(source[:20]),
)
def test_a_formula_is_only_arithmetic(source):
    with pytest.raises(ValueError, match=r"\w"):
        Formula.read(source)


@pytest.mark.parametrize(
    "source",
    [
        "9" * MAX_FORMULA,
        "*".join("n" * 100),
        "-" * 199 + "n",
        "(" * 99 + "n" + ")" * 99,
        "min(" * 39 + "n" + ")" * 39,
    ],
    ids=["digits", "products", "signs", "brackets", "calls"],
)
def test_the_hardest_formulas_take_a_moment(source):
    started = time.process_time()

    with pytest.raises(FormulaError, match="comes to more than"):
        Formula.read(source).value(lambda name: 10**12)

    assert time.process_time() - started < 0.5


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_saved_on_windows_reads_as_a_clean_one(name):
    clean = TEXTS[name]

    assert read_definition("\ufeff" + clean.replace("\n", "\r\n")) == read_definition(clean)


# Fuzzing

ODD = [0, -1, 2**63, 1.5, float("nan"), True, False, "", " ", "_", "{", "桜", "x" * 5000, "1/0"]
ODD += ["level", "amount", "2d6", "gm", "party", "before", [], [[]], [0], ["F"], {}, {"": {}}, [{}]]


def places(data):
    """Each table or list in a file, with each of its keys."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def with_other_keys(chance, text, donors):
    data = tomllib.loads(text)
    for _ in range(chance.randint(1, 2)):
        parent, key = chance.choice(list(places(data)))
        donor, other = chance.choice(donors)
        match chance.randrange(4):
            case 0:
                del parent[key]
            case 1:
                parent[key] = copy.deepcopy(chance.choice(ODD))
            case _ if isinstance(parent, dict) and isinstance(other, str):
                parent[other] = copy.deepcopy(donor[other])
    return tomli_w.dumps(data)


def with_a_typo(chance, text):
    at = chance.randrange(len(text))
    return (
        text[:at] + chance.choice(["", *"\"'[]{}=.,\n\\\0-9é"]) + text[at + chance.randrange(3) :]
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_refused_or_else_works(seed):
    chance, texts, accepted = random.Random(seed), list(TEXTS.values()), 0
    donors = [place for text in texts for place in places(tomllib.loads(text))]
    table = Scenario('rulesets = ["flux"]\ncharacters = { ana = {}, orc.kind = "npc" }').start

    for _ in range(100):
        text = chance.choice(texts)
        is_typo = chance.random() < 0.25
        text = with_a_typo(chance, text) if is_typo else with_other_keys(chance, text, donors)
        try:
            rules = read_ruleset(text)
        except Refusal:
            continue
        decision = decide(table, Define(text=text), any_face, entry=1)

        assert not isinstance(decision, Refusal), text
        assert rules.name in report(decision.state)["table"]
        assert all(describe(rules))
        accepted += 1

    assert 10 < accepted < 90
