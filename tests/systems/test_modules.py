"""The cards of Midi-QOL, Ready Set Roll, Beyond20 and Monk's TokenBar."""

import re

import pytest

from tablewarden.service.systems import read_saved
from tests.systems import messages as m
from tests.systems.module_messages import beyond20, midi_attack, ready_set_roll_attack, tokenbar
from tests.systems.spending import amend, brief, reroll, rolls, spend


def marks(message):
    return re.findall(r'"target (\w+) .*?fas (fa-\S+)', message["content"])


HIT, MISS = ("success", "fa-check"), ("failure", "fa-times")


def test_a_midi_miss_rerolled_into_a_hit_says_so_and_tells_the_gm():
    miss = midi_attack(4, 13)
    (test,) = read_saved(miss).tests
    assert (test.label, test.kind, test.dc) == ("Pike: Attack", "attack", 13)
    after, advice = spend(miss, 16)
    assert marks(after) == [HIT]
    assert '<span class="value">16</span>' in after["content"]
    assert '"dice-total">21<div class="midi-attack-reasons">Flanking' in after["content"]
    flags = after["flags"]["midi-qol"]
    assert (flags["isHit"], flags["hitTargetUuids"]) == (True, ["Token.goblin0"])
    assert (flags["attackTotal"], flags["d20AttackRoll"]) == (21, 16)
    assert flags["attackRoll"] == rolls(after)[0]
    assert advice == (
        "Midi-QOL resolved the attack as a miss, and it now hits. "
        "Apply its damage and effects by hand.",
    )


@pytest.mark.parametrize(
    ("first", "new", "show_ac", "shown", "advised"),
    [
        (4, 5, True, [MISS, MISS], ""),
        (4, 10, True, [HIT, MISS], "now hits"),
        (15, 10, True, [HIT, MISS], "now misses"),
        (4, 10, False, [MISS, MISS], "Compare the new total"),
        (4, 3, False, [MISS, MISS], ""),
        (4, 20, False, [HIT, HIT], "now hits"),
        (15, 20, True, [HIT, HIT], "now a critical hit"),
        (20, 19, True, [HIT, HIT], "no longer a critical hit"),
    ],
)
def test_each_midi_target_follows_its_own_ac_or_is_left_to_the_gm(
    first, new, show_ac, shown, advised
):
    after, advice = spend(midi_attack(first, 13, 18, show_ac=show_ac), new)
    assert marks(after) == shown
    assert [advised in each for each in advice] == ([True] if advised else [])


def test_a_midi_miss_that_the_ac_does_not_explain_is_not_guessed_at():
    shielded = midi_attack(9, 13, show_ac=False)
    shielded["content"] = midi_attack(9, 18, show_ac=False)["content"]
    after, (advice,) = spend(shielded, 10)
    assert marks(after) == [MISS]
    assert "Compare" in advice


def test_targets_that_midi_lists_after_a_bonus_are_put_right_by_amending_again():
    judged = midi_attack(4, 13)
    early = judged | {"content": judged["content"].partition('<li class="target')[0] + "</ul>"}
    to = reroll(early, extra=6)
    boosted, advice = amend(early, to)
    assert "now hits" in advice[0]
    again, _ = amend(boosted | {"content": judged["content"]}, to)
    assert marks(again) == [HIT]


def test_the_gm_hears_of_a_new_hit_on_a_midi_card_that_is_drawn_from_its_data():
    attack = m.roll(m.die(4), 5, kind="D20Roll", **{"midi-qol": {"rollType": "attack"}})
    system = {"midi": {}, "item": {"name": "Pike"}, "targets": [{"ac": 13}, {"ac": 25}]}
    card = m.message(attack, system_id="dnd5e", type="usage", content="", system=system)
    assert read_saved(card).tests[0].label == "Pike: Attack"
    assert spend(card, 7)[1] == ()
    assert "now hits" in spend(card, 8)[1][0]


def test_a_midi_card_in_an_unknown_layout_is_reported():
    card = midi_attack(4, 13)
    card["content"] = card["content"].replace("midi-attack-roll", "")
    assert spend(card, 5)[1] == ("The card's own text still shows the first roll.",)


def test_only_the_attack_on_a_midi_card_is_the_speakers():
    tests = read_saved(midi_attack(15, 13, 13, saves=(6, 11))).tests
    assert [(test.index, *test.groups[0].faces) for test in tests] == [(0, 15)]

    saves = [m.roll(m.die(face), 2, kind="D20Roll") for face in (6, 11)]
    flags = {"dnd5e": {"messageType": "usage", "activity": {"type": "save"}}, "midi-qol": {}}
    assert read_saved(m.message(*saves, system_id="dnd5e", flags=flags)).tests == ()


def test_the_gm_hears_when_a_save_that_midi_asked_for_turns():
    save = m.dnd5e_check(4, kind="save", dc=13)
    assert spend(save, 15)[1] == ()
    save["flags"]["midi-qol"] = {}
    assert spend(save, 5)[1] == ()
    assert "as a failure, and it now succeeds" in spend(save, 15)[1][0]


def test_a_ready_set_roll_card_has_one_named_attack_and_draws_itself():
    card = ready_set_roll_attack(4)
    (test,) = read_saved(card).tests
    assert (test.label, test.kind, test.total) == ("Pike: Attack", "attack", 9)
    after, advice = spend(card, 12)
    assert (after["content"], advice) == (card["content"], ())
    assert "now a critical hit" in spend(card, 20)[1][0]


@pytest.mark.parametrize(
    ("card", "expected"),
    [
        (beyond20(4, 17, keep=max), [((4, 17), "highest", 17, 22)]),
        (beyond20(4, 17, keep=min), [((4, 17), "lowest", 4, 9)]),
        (beyond20(17, 2, 9, keep=max), [((17, 2, 9), "highest", 17, 22)]),
        (beyond20(4, 17), [((4,), None, 4, 9), ((17,), None, 17, 22)]),
        (beyond20(4, damage=12), [((4,), None, 4, 9)]),
        (beyond20(damage=12), []),
    ],
)
def test_beyond20s_discarded_rolls_and_damage_are_no_tests(card, expected):
    tests = read_saved(card).tests
    assert [brief(test) for test in tests] == expected


@pytest.mark.parametrize(
    ("title", "damage", "kind"),
    [
        ("Stealth (+5)", None, "check"),
        ("Wisdom Save (+5)", None, "save"),
        ("Initiative (+5)", None, "initiative"),
        ("Pike", 7, "attack"),
    ],
)
def test_a_beyond20_roll_has_its_title_and_kind(title, damage, kind):
    (test,) = read_saved(beyond20(4, title=title, damage=damage)).tests
    assert (test.label, test.kind) == (title, kind)


def test_a_bonus_that_passes_beyond20s_discarded_roll_leaves_it_discarded():
    after, advice = spend(beyond20(9, 6, keep=min), extra=8)
    assert re.findall(r'detail-([\w-]+)">(\d+)<', after["content"]) == [
        ("discarded", "14"),
        ("normal", "19"),
    ]
    (test,) = read_saved(after).tests
    assert (test.groups[0].keep, test.total, test.extra, advice) == ("lowest", 19, 8, ())


def test_a_beyond20_critical_follows_the_new_die():
    after, (advice,) = spend(beyond20(4, title="Pike", damage=7), 20)
    assert 'beyond20-roll-detail-crit">25<' in after["content"]
    assert "now a critical hit" in advice


def test_the_gm_hears_that_a_beyond20_tie_was_rerolled_with_one_die():
    tie = beyond20(6, 6, keep=max)
    assert spend(tie, extra=3)[1] == ()
    assert "rerolled with one die" in spend(tie, 9)[1][0]


def tokens(message):
    flags = message["flags"]["monks-tokenbar"]
    return {each["actorid"]: each for key, each in flags.items() if key.startswith("token")}


@pytest.mark.parametrize("system_id", ["dnd5e", "pf1", "worldbuilding"])
def test_a_tokenbar_roll_keeps_its_index_whoever_rolls_first(system_id):
    (bo,) = read_saved(tokenbar({"Ana": None, "Bo": 4}, system_id=system_id)).tests
    ana, later = read_saved(tokenbar({"Ana": 12, "Bo": 4}, system_id=system_id)).tests
    assert later == bo
    assert (ana.index, ana.actor, bo.index, bo.actor) == (0, "Actor.Ana", 1, "Actor.Bo")
    assert (bo.label, bo.kind, bo.dc, bo.total) == ("Dexterity Saving Throw", "save", 15, 9)


@pytest.mark.parametrize(
    ("mode", "private", "blind"),
    [
        ("roll", False, False),
        ("gmroll", True, False),
        ("blindroll", True, True),
        ("selfroll", True, True),
    ],
)
def test_a_tokenbar_roll_is_as_secret_as_its_row(mode, private, blind):
    (test,) = read_saved(tokenbar({"Ana": 4}, mode=mode)).tests
    assert (test.private, test.blind) == (private, blind)


def test_a_hidden_tokens_row_is_private():
    request = tokenbar({"Ghost": 4})
    tokens(request)["Ghost"]["showtoken"] = False
    assert read_saved(request).tests[0].private


def test_a_tokenbar_reroll_changes_that_tokens_row_flags_and_copy():
    request = tokenbar({"Ana": None, "Bo": 12, "Cy": 4})
    after, (advice,) = spend(request, 16, index=2)
    assert re.findall(r'"total">(\d+)', after["content"]) == ["17", "21"]
    assert re.findall(r'd20">(\d+)', after["content"]) == ["12", "16"]
    assert [each["total"] for each in rolls(after)] == [17, 21]
    cy = tokens(after)["Cy"]
    assert (cy["total"], cy["roll"]["total"], cy["passed"]) == (21, 21, True)
    assert tokens(after)["Bo"] == tokens(request)["Bo"]
    assert advice.startswith("Cy’s result on the request has changed")


def test_the_gms_own_mark_on_a_request_stands_while_the_result_does():
    request = tokenbar({"Ana": 4})
    tokens(request)["Ana"]["passed"] = True
    after, advice = spend(request, 5)
    assert (tokens(after)["Ana"]["passed"], advice) == (True, ())
    request["flags"]["monks-tokenbar"]["dc"] = ""
    assert "still marks Ana" in spend(request, 5)[1][0]


def test_a_request_has_its_game_systems_degrees_and_natural_results():
    after, _ = spend(tokenbar({"Ana": 4}, system_id="pf2e"), 20)
    assert tokens(after)["Ana"]["passed"] == "success"
    assert read_saved(after).tests[0].margins == {20: -9, 1: 10}
    death = tokenbar({"Ana": 4}, dc=10, key="death")
    assert set(read_saved(death).tests[0].margins) == {1, 20}
    assert "counted this death save as a failure" in spend(death, 12)[1][0]


@pytest.mark.parametrize(("face", "passed"), [(16, ["won", "failed"]), (9, ["tied", "tied"])])
def test_a_contest_follows_a_reroll(face, passed):
    after, _ = spend(tokenbar({"Ana": 4, "Bo": 9}, dc="", what="contestedroll"), face)
    assert [each["passed"] for each in tokens(after).values()] == passed
