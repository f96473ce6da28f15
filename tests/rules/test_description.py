"""Rules in plain sentences: that every key is told, and what players are not told."""

import tomllib

import pytest
import tomli_w

from tablewarden.rules import describe, describe_table, presets, read_only, read_ruleset
from tablewarden.rules.file_sections import BargainSection, GainSection, PoolSection, SpendSection
from tablewarden.rules.rulesets.flux.nova import FluxOptions
from tablewarden.rules.rulesets.milestones.sheets import MilestoneOptions
from tablewarden.rules.rulesets.vitality.tracks import VitalityOptions
from tablewarden.rules.scenario import Scenario
from tablewarden.service.editor.keys import labels

PLAIN = """
id = "grit"
name = "Grit"
option.on = { value = true }
pool.grit = { limit = { points = 1, per = "round" }, reasons = ["vow"] }
pool.spare = {}
pool.pot = { holder = "party" }
gain = [{ pool = "grit", when = "roll", add = 1 }]
spend.after = { pool = "grit", timing = "after", reroll = "new" }
spend.before = { pool = "grit", timing = "before" }
spend.now = { pool = "grit", approval = true }
bargain.deal = { pool = "grit" }
"""
EDITS = {
    "pool.spare": """name = "N"; holder = "gm"; start = 2; cap = 2; shared = false; gifts = true;
        limit = { points = 2, per = "scene" }; reasons = ["a"]; once = ["a"]; sheet = "system.a";
        temporary = {}; debt = "Debt"; part_of = "All" """,
    "pool.grit": 'one = "Bit"; many = "Bits"; personal = { vow = "Vows" }',
    "gain.0": """pool = "pot"; add = "-1d4"; if = { natural = [1] }; if = { not_natural = [1] };
        if = { outcome = "failure" }; if = { kind = ["save"] }; ask = true; everyone = true;
        option = "on"; when = "long_rest" """,
    "spend.after": """name = "N"; help = "H"; pool = "pot"; cost = "level"; target = "ally";
        approval = true; if = { natural = [1] }; again = true; final = true; limited = false;
        limited = "counts"; paid_to = "pot"; reroll = "better"; least = 10; add = 2; hp = -2;
        lift = { at_most = 10, by = 10 }; refund = { chance = 5, name = "N" }; exclusive = "e";
        only_when_empty = "spare"; reminder = "R" """,
    "spend.before": 'timing = "after"; advantage = true; risk = { hp = 1 }',
    "spend.now": 'effect = "recall"; reprice = false',
    "bargain.deal": 'name = "N"; help = "H"; pool = "spare"; reward = 2; refusal = 1',
}
TOLD_BELOW = {"set", "raise_to", "minutes"}
WORDING = {"icon", "causes", "flag", "says", "command", "choice", "button", "listed_as"}
WORDING |= {"price", "use", "suggest", "prominent"}
CASES = [(path, edit.strip()) for path, edits in EDITS.items() for edit in edits.split(";")]


def told(text):
    return list(describe(read_ruleset(text)))


def read_by_players(scenario, file="", for_gm=False):
    played = Scenario(scenario, lambda name: file)
    state = [played.start, *(outcome.state for outcome in played.play())][-1]
    return " ".join(each.model_dump_json() for each in describe_table(read_only(state), for_gm))


@pytest.mark.parametrize(("path", "edit"), CASES)
def test_a_key_changes_the_sentences(path, edit):
    file, (kind, id) = tomllib.loads(PLAIN), path.split(".")
    file[kind][0 if kind == "gain" else id] |= tomllib.loads(edit)

    assert told(tomli_w.dumps(file)) != told(PLAIN)


def test_a_timer_and_a_shared_rest_are_worded_as_in_the_editor():
    text = """id = "t"
    name = "T"
    pool = { own = {}, all.holder = "party" }
    gain = [
      { pool = "own", when = "timer", minutes = 30, add = 1 },
      { pool = "own", when = "timer", minutes = 30, raise_to = 2 },
      { pool = "all", when = "long_rest", add = 1 },
    ]"""

    assert list(describe(read_ruleset(text)))[3:] == [
        "A PC whom the GM picks gains 1 Own after every 30 minutes of play.",
        "The GM picks a PC, whose balance of Own is raised to 2 after every 30 minutes of play.",
        f"The party gains 1 All when {labels()['choices']['when']['long_rest']}.",
    ]


def test_no_key_is_left_out():
    sections = (PoolSection, GainSection, SpendSection, BargainSection)
    keys = {field.alias or name for each in sections for name, field in each.model_fields.items()}

    assert keys == {edit.split()[0] for _, edit in CASES} | TOLD_BELOW | WORDING


@pytest.mark.parametrize(
    ("gain", "sentence"),
    [
        ('when = "roll", add = 1, if.natural = [1]', "gains 1 Grit when they roll a natural 1."),
        ('when = "long_rest", set = 2', "balance of Grit is set to 2 when they take a long rest."),
        ('when = "scene_end", raise_to = "pcs"', "is raised to the number of PCs, when a scene"),
        ('when = "timer", minutes = 45, add = 1', "gains 1 Grit after every 45 minutes of play."),
        ('when = "dropped", add = -2', "Each PC loses 2 Grit when they drop to 0 HP."),
        ('when = "new_level", add = "ceil(level / 2)"', "That is 1 at level 1, 3 at level 5 and"),
        ('when = "combat_end", add = "1 / 0"', "gains Grit equal to 1 ÷ 0, when a combat ends."),
    ],
)
def test_a_gain_is_a_sentence(gain, sentence):
    assert sentence in told(f'id = "grit"\nname = "G"\npool.grit = {{}}\ngain = [{{ {gain} }}]')[2]


@pytest.mark.parametrize("id", presets())
def test_a_preset_is_told_without_its_keys(id):
    for_players = read_by_players(f'rulesets = ["{id}"]')

    assert presets()[id].summary in for_players
    assert not [sign for sign in ("//", "system.", "max(", "pcs") if sign in for_players]


DOOM = """
id = "hope"
name = "Hope"
pool.hope = { cap = "9 - doom" }
pool.doom = { holder = "gm", shared = false, start = 77 }
gain = [{ pool = "doom", when = "scene_end", add = 55 }]
spend.pray = { pool = "hope", paid_to = "doom" }
spend.ambush = { pool = "doom", cost = 33 }
"""


@pytest.mark.parametrize("secret", ["Doom", "77", "55", "Ambush"])
def test_a_hidden_pool_is_told_to_the_gm_alone_until_it_is_shared(secret):
    scenario = 'rulesets = ["hope.toml"]\n'
    share = 'step = [{ do = "table.setup", rulesets = ["hope"], sharing = { "hope.doom" = true } }]'

    assert secret not in read_by_players(scenario, DOOM)
    assert secret in read_by_players(scenario, DOOM, for_gm=True)
    assert secret in read_by_players(scenario + share, DOOM)


def test_a_ruleset_that_is_all_hidden_is_not_even_named():
    file = 'id = "doom"\nname = "Doom"\npool.doom = { holder = "gm", shared = false }'

    assert read_by_players('rulesets = ["doom.toml"]', file) == ""


def test_the_tables_options_and_approvals_are_told():
    text = read_by_players(
        'rulesets = ["hero"]\noptions = { hero.cap = 8, needs_approval = ["hero.recall"] }'
    )

    assert "The cap is 8." in text
    assert "It restores one spell or one daily use. The GM must approve it." in text


OPTIONS = {"flux": FluxOptions, "vitality": VitalityOptions, "milestones": MilestoneOptions}


@pytest.mark.parametrize(
    ("ruleset", "option"),
    [(id, name) for id in OPTIONS for name in OPTIONS[id].model_fields if name != "id"],
)
def test_every_number_of_a_python_ruleset_is_the_tables_own(ruleset, option):
    odd = {"at_will_revives": "true", "rows": "[]", "bleed_percent": 160, "vent_percent": 210}
    value, scenario = odd.get(option, 4), f'rulesets = ["{ruleset}"]\n'

    changed = read_by_players(f"{scenario}options.{ruleset}.{option} = {value}")
    assert changed != read_by_players(scenario)
