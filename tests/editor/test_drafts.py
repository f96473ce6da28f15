"""The editor's side in the service: keys, ids, mistakes, the preview, and what a save changes."""

import copy
import random
import time
import tomllib
from typing import get_args

import pytest
from pydantic_core import to_jsonable_python

from tablewarden.rules import (
    Definition,
    PythonRuleset,
    Refusal,
    Scenario,
    State,
    any_face,
    decide,
    file_sections,
    parse,
    presets,
    read_only,
    report,
    shipped,
)
from tablewarden.service.editor.changes import changes_of
from tablewarden.service.editor.document import SECTIONS
from tablewarden.service.editor.drafts import Draft, Editor
from tablewarden.service.editor.keys import keys_of, labels
from tablewarden.service.editor.preview import MAX_STEPS, Step, Trial
from tests.rules.test_definitions import ODD, WRONG, places

GRIT = """
id = "grit"
name = "Grit"
pool.grit = { name = "Grit", start = 1, cap = 3, gifts = true }
gain = [{ when = "roll", if.natural = [1], add = 1 }, { when = "scene_end", add = 1 }]
spend.reroll = { name = "Reroll", timing = "after", reroll = "better" }
spend.twist = { name = "Twist", approval = true }
"""


class Table:
    """Ana and Bo at a table without a ledger, and the editor on it."""

    def __init__(self, *rulesets):
        characters = "characters = { ana.level = 8, bo = {} }"
        names = [each.replace("grit", "grit.toml") for each in rulesets]
        self.state = Scenario(f"rulesets = {names}\n{characters}", lambda _: GRIT).start

    @property
    def editor(self):
        return Editor(read_only(self.state), "")

    def do(self, command, **by):
        command = parse(command, self.state) if isinstance(command, dict) else command
        decision = decide(self.state, command, any_face, entry=1, **by)
        if isinstance(decision, Refusal):
            raise decision
        self.state = decision.state

    def save(self, draft):
        self.do(self.editor.command(self.editor.completed(draft)))

    def changes(self, draft, system=""):
        draft = self.editor.completed(draft)
        return changes_of(self.editor.tx, system, self.editor.command(draft), draft.document["id"])


@pytest.fixture
def table():
    return Table("grit")


EMPTY = Editor(read_only(State()), "")


def check(draft, *steps, editor=EMPTY, **trial):
    steps = [Step(key=key.removeprefix("GM "), gm=key.startswith("GM ")) for key in steps]
    return to_jsonable_python(editor.check(draft, Trial(steps=steps, **trial), {}))


def edited(draft, *edits):
    """As the browser applies them."""
    document = copy.deepcopy(draft.document)
    for path, value in edits:
        parent = document
        for part in path[:-1]:
            parent = parent[part]
        if value is None:
            del parent[path[-1]]
        elif isinstance(parent, list) and path[-1] == len(parent):
            parent.append(value)
        else:
            parent[path[-1]] = value
    return Draft(**draft.model_dump() | {"document": document})


# Keys


def test_every_key_of_a_file_has_words_and_no_words_are_left_over():
    for section in file_sections.Section.__subclasses__():
        keys = {field.alias or name for name, field in section.model_fields.items()} - {"id"}

        assert labels()[section.__name__].keys() == keys
        assert {key["name"] for key in keys_of(section)} == keys
    assert tuple(labels()["choices"]["when"]) == get_args(file_sections.When)


def test_every_section_is_reached_from_the_top():
    def names(keys):
        return [
            {key["name"] for key in keys},
            *(n for key in keys for n in names(key.get("keys", []))),
        ]

    for section in file_sections.Section.__subclasses__():
        assert {key["name"] for key in keys_of(section)} in names(keys_of(Definition))


@pytest.mark.parametrize("id", [*(each.name for each in shipped()), *presets()])
def test_every_source_opens_without_mistakes_and_plays_each_event(id):
    draft = EMPTY.open(id)
    first = check(draft)
    events = [key for key, _ in first["preview"]["events"]]

    assert first["mistakes"] == [] and first["text"] == draft.text
    assert len(check(draft, *events, gm=True)["preview"]["story"]) >= len(events)


@pytest.mark.parametrize("ruleset", [r for r in shipped() if isinstance(r, PythonRuleset)])
def test_every_option_of_a_python_ruleset_has_a_key(ruleset):
    names = {key["name"] for key in EMPTY.keys(EMPTY.open(ruleset.name))}

    assert names == ruleset.options(EMPTY.tx).keys()


def test_a_penalty_row_is_edited_and_applies_at_once():
    table = Table("vitality")
    draft = table.editor.open("vitality")
    draft = edited(draft, (("rows", 12), {"track": "resolve", "at": 10, "penalties": ["shaken"]}))
    wrong = check(edited(draft, (("rows", 3, "at"), "two"), (("per_point",), 0)))

    assert [each["path"] for each in wrong["mistakes"]] == [["per_point"], ["rows", 3, "at"]]
    assert check(draft)["preview"]["conditions"] == ["Shaken"]
    table.save(draft)
    assert report(table.state)["ana"]["vitality"]["penalties"] == ["shaken"]


# Ids


def test_what_is_new_gets_its_id_from_its_name(table):
    document = {
        "name": "Grit",
        "pool": [
            {"id": "new 1", "name": "Level"},
            {"id": "new 2", "name": "נקודות 🎲", "holder": "gm"},
        ],
        "spend": [
            {"id": "new 3", "name": "Dig deep!", "pool": "new 1", "paid_to": "new 2"},
            {"id": "new 4", "name": "Dig deep", "pool": "new 2"},
        ],
    }

    file = tomllib.loads(check(Draft(document=document), editor=table.editor)["text"])

    assert (file["id"], *file["pool"]) == ("grit_2", "level_2", "pool")
    assert list(file["spend"]) == ["dig_deep", "dig_deep_2"]
    assert file["spend"]["dig_deep"] == {"name": "Dig deep!", "pool": "level_2", "paid_to": "pool"}


@pytest.mark.parametrize("name", ["Flux", "Session", "Table", "Surges", "Give", "桜", "1"])
def test_no_name_makes_an_id_that_is_refused_or_taken(table, name):
    before = dict(table.editor.tx.rulebook.rulesets)

    table.save(Draft(document={"name": name, "pool": [{"id": "new 1", "name": name}]}))

    assert len(table.editor.tx.rulebook.rulesets) == len(before) + 1


def test_renaming_keeps_the_balances(table):
    table.do({"do": "grit.award", "who": "ana", "amount": 2})
    draft = edited(table.editor.open("grit"), (("name",), "Nerve"), (("pool", 0, "name"), "Nerve"))

    assert table.changes(draft)["warnings"] == []
    table.save(draft)
    assert report(table.state)["ana"]["grit"] == {"grit": 3}


def test_a_renamed_pool_offers_to_drop_its_old_words():
    draft = edited(EMPTY.open("bennies"), (("pool", 0, "name"), "Chips"))
    (note,) = check(draft)["notes"]

    assert note["text"] == "Sentences still say “Benny”."
    assert check(edited(draft, *note["fix"]["edits"]))["notes"] == []


def test_a_cap_that_follows_the_level_has_examples():
    (note,) = check(EMPTY.open("surges"))["notes"]

    assert "1 at level 1, 3 at level 5 and 5 at level 10" in note["text"]


def test_a_spend_that_set_up_has_approved_says_so(table):
    table.do({"do": "table.setup", "rulesets": ["grit"], "needs_approval": ["grit.reroll"]})

    (note,) = check(table.editor.open("grit"), editor=table.editor)["notes"]

    assert note["path"] == ["spend", 0] and "ask the GM" in note["text"]


def test_an_edited_preset_loses_the_summary_that_gave_its_old_numbers():
    draft = EMPTY.open("inspiration")

    assert "summary" in check(edited(draft, (("name",), "Spark")))["document"]
    assert "summary" not in check(edited(draft, (("pool", 0, "cap"), 3)))["document"]


# Mistakes


@pytest.mark.parametrize(("text", "path", "advice"), WRONG, ids=[path for _, path, _ in WRONG])
def test_a_wrong_file_is_refused_or_mended_or_shown_at_its_key(text, path, advice):
    try:
        checked = check(EMPTY.imported(text))
    except Refusal as refusal:
        assert refusal.message.startswith(f"{path}: ")
        return
    if not checked["mistakes"]:  # An id was at fault, and the GM never has to mind those.
        assert path == "id" or (path.count(".") == 1 and path.startswith(SECTIONS))
        return
    first = checked["mistakes"][0]
    assert advice in first["text"]
    assert first["path"][0] == path.split(".")[0]


def test_every_mistake_is_found_at_once_and_fixed_in_one_click_each():
    text = GRIT.replace("cap = 3", 'cap = "cel(level / 2)", shard = false').replace(
        '"scene_end", add = 1 }',
        '"scene_ends", add = 1 }, { when = "dropped", add = "levle // 2" }',
    )
    draft = EMPTY.imported(text + "spend.odd = { advantage = true }")
    checked = check(draft, "low")

    assert {(*each["path"], each["fix"]["label"]) for each in checked["mistakes"]} == {
        ("pool", 0, "shard", "Change it to “shared”"),
        ("pool", 0, "cap", "Change it to “ceil”"),
        ("gain", 1, "when", "Change it to “scene_end”"),
        ("gain", 2, "add", "Change it to “level”"),
        ("spend", 2, "advantage", "Remove it"),
    }
    assert checked["preview"]["holders"][0]["meters"][0]["value"] == 2
    fixed = edited(draft, *(edit for each in checked["mistakes"] for edit in each["fix"]["edits"]))
    assert check(fixed)["mistakes"] == []
    assert fixed.document["gain"][2]["add"] == "level // 2"
    assert fixed.document["pool"][0]["shared"] is False


@pytest.mark.parametrize("seed", range(2))
def test_any_value_at_any_key_is_a_mistake_or_else_can_be_saved(seed, full):
    chance, saved = random.Random(seed), 0
    odd = [each for each in ODD if not isinstance(each, float)]
    for _ in range(600 if full else 40):
        draft = EMPTY.open(chance.choice(["surges", "luck", "vitality", *presets()]))
        document = copy.deepcopy(draft.document)
        parent, key = chance.choice(
            [(p, k) for p, k in places(document) if k not in ("id", *SECTIONS)]
        )
        parent[key] = chance.choice(odd)
        try:
            draft = Draft(**draft.model_dump() | {"document": document})
        except ValueError:
            continue
        if not check(draft, "low", "long_rest")["mistakes"]:
            Table("flux").save(draft)
            saved += 1

    assert saved


# The preview


def test_the_preview_plays_a_gain_a_spend_and_a_request():
    draft = EMPTY.imported(GRIT)

    def grit(*steps):
        return check(draft, *steps)["preview"]["holders"][0]["meters"][0]["value"]

    reroll = check(draft, "low")["preview"]["roll"]["buttons"][0]["key"]
    twist = check(draft)["preview"]["areas"][0]["buttons"][0]["key"]

    assert [grit(), grit("low"), grit("high"), grit("low", reroll)] == [1, 2, 1, 1]
    waiting = check(draft, twist, gm=True)["preview"]["areas"][0]["buttons"]
    assert [button["label"] for button in waiting] == ["Approve", "Deny"]
    assert grit(twist, f"GM {waiting[0]['key']}") == 0
    assert grit(twist, waiting[0]["key"], "pc/Gone", "nowhere") == 1
    draft = edited(draft, (("spend", 0, "name"), "Again"))
    assert grit("low", reroll) == 1


def test_the_preview_hides_from_the_player_what_is_not_shared():
    draft = edited(EMPTY.imported(GRIT), (("pool", 0, "shared"), False))

    def seen(gm):
        return [len(each["meters"]) for each in check(draft, gm=gm)["preview"]["holders"]]

    assert (seen(gm=False), seen(gm=True)) == ([1, 0, 0, 0], [1, 1, 1, 0])


def test_the_largest_preview_takes_a_moment(full):
    document = {
        "name": "Big",
        "pool": [{"id": f"p{n}", "start": 999} for n in range(20)],
        "gain": [
            {"pool": f"p{n % 20}", "when": "scene_end", "add": "100d1000"} for n in range(100)
        ],
        "spend": [
            {"id": f"s{n}", "pool": "p0", "timing": "after", "target": "any"} for n in range(100)
        ],
    }
    started = time.process_time()

    checked = check(
        Draft(document=document), *["scene_end"] * (MAX_STEPS - 1 if full else 1), "low"
    )

    assert len(checked["preview"]["roll"]["buttons"]) == 100
    assert time.process_time() - started < 10
    with pytest.raises(ValueError, match="at most 16"):
        check(Draft(document=document), *["low"] * (MAX_STEPS + 1))


# Saving


def test_a_save_says_only_what_changes(table):
    draft = table.editor.open("grit")
    changes = table.changes(edited(draft, (("pool", 0, "cap"), 5), (("spend", 1), None)))

    assert table.changes(draft) is None
    assert changes["new"] == ["Grit: The cap is 5."]
    assert changes["gone"][0] == "Grit: The cap is 3." and changes["gone"][1].startswith("Twist")


def test_a_removed_pool_is_warned_of_and_keeps_its_balances(table):
    draft = table.editor.open("grit")
    without = edited(draft, (("pool", 0), {"id": "new 1", "name": "Nerve"}))

    assert "ana’s Grit (1) will be out of play" in table.changes(without)["warnings"][0]
    table.do({"do": "grit.award", "who": "ana"})
    table.save(without)
    table.save(edited(table.editor.open("grit"), (("pool", 0), draft.document["pool"][0])))
    assert report(table.state)["ana"]["grit"] == {"grit": 2}


def test_turning_on_another_systems_rules_is_warned_of(table):
    draft = table.editor.open("fate_points", preset=True)

    assert "but this world runs pf2e" in table.changes(draft, "pf2e")["warnings"][0]
    assert table.changes(draft, "fate-core-official")["warnings"] == []
    table.save(draft)
    later = edited(table.editor.open("fate_points"), (("pool", 0, "cap"), 9))
    assert table.changes(later, "pf2e")["warnings"] == []


def test_a_removed_bargain_that_waits_is_said_to_need_withdrawing(table):
    table.save(table.editor.open("fate_points", preset=True))
    table.do({"do": "fate_points.compel", "who": "ana"})

    without = edited(table.editor.open("fate_points"), (("bargain", 0), None))

    assert "can then only be withdrawn" in table.changes(without)["warnings"][0]


def test_what_set_up_chose_is_shown_and_can_be_changed_back():
    table = Table("hero")
    choices = {"options": {"hero": {"cap": 7}}, "sharing": {"hero_points": False}}
    table.do({"do": "table.setup", "rulesets": ["hero"], **choices})
    draft = table.editor.open("hero")

    assert (draft.document["option"][0]["value"], draft.document["pool"][0]["shared"]) == (7, False)
    table.save(edited(draft, (("option", 0, "value"), 5), (("pool", 0, "shared"), None)))
    assert table.editor.open("hero").document == EMPTY.open("hero").document


@pytest.mark.parametrize(
    ("id", "theirs", "mine"),
    [
        ("grit", (("pool", 0, "cap"), 5), (("pool", 0, "start"), 2)),
        ("grit", (("spend", 0), None), (("spend", 1, "cost"), 2)),
        ("grit", (("gain", 0, "add"), 2), (("gain", 1, "add"), 3)),
        ("grit", (("gain", 2), {"when": "dropped", "add": 1}), (("gain", 0), None)),
        ("flux", (("target",), 7), (("again",), 11)),
    ],
)
def test_two_gms_changes_are_combined(id, theirs, mine):
    table = Table(id)
    draft = table.editor.open(id)
    table.save(edited(draft, theirs))

    with pytest.raises(Refusal, match="have changed since"):
        table.save(edited(draft, mine))
    combined, clashes = table.editor.rebased(edited(draft, mine))

    both = (mine, theirs) if theirs[1] is None else (theirs, mine)
    assert not clashes and combined.document == edited(draft, *both).document
    table.save(combined)


@pytest.mark.parametrize("mine", [(("spend", 1, "cost"), 3), (("spend", 1), None)])
def test_two_changes_to_one_thing_are_a_clash(table, mine):
    draft = table.editor.open("grit")
    table.save(edited(draft, (("spend", 1, "cost"), 2)))

    combined, clashes = table.editor.rebased(edited(draft, mine))

    assert clashes and combined.document == edited(draft, mine).document
