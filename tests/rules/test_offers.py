import pytest

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.values import MAX_NUMBER
from tests.rules.shipped import RULESETS
from tests.rules.table import Table

ANA = Viewer("ana")


def heroes(*names):
    characters = [{"who": id, "name": name, "owners": ["ana"]} for id, name in names]
    return Table({"do": "table.setup", "rulesets": ["hero"], "characters": characters})


def test_namesakes_get_offers_with_different_keys():
    table = heroes(("ana", "Ana"), ("left", "Twin"), ("right", "Twin"))
    table.do({"do": "roll.d20", "who": "ana", "faces": [5]})

    aid = [offer for offer in table.menus()[-1].to(ANA) if offer.label == "+2 from Twin"]

    assert len({offer.key for offer in aid}) == len(aid) == 2


def test_keys_do_not_follow_labels():
    def offers(name, spend):
        table = heroes(("ana", name))
        text = f'id = "own"\nname = "{name}"\n[pool.points]\n[spend.shout]\nname = "{spend}"'
        assert table.do({"do": "ruleset.define", "text": text}).accepted
        return [offer for menu in table.menus() for offer in menu.to(GM)]

    plain, confusing = offers("Grit", "Shout"), offers("Manage", "Retire")

    assert [(o.key, o.group_key) for o in plain] == [(o.key, o.group_key) for o in confusing]
    assert len({offer.group_key for offer in confusing if offer.group == "Manage"}) == 2


def test_an_offer_keeps_its_key_when_its_default_changes():
    table = heroes(("ana", "Ana"), ("bo", "Bo"), ("cy", "Cy"))
    before = offered(table, "+4 on an ally’s next roll")[0]
    table.do({"do": "hero.bonus", "who": "bo"})

    after = offered(table, "+4 on an ally’s next roll")[0]

    assert (after.key == before.key, after.command == before.command) == (True, False)


def test_a_pause_closes_every_offer_to_players():
    table = heroes(("ana", "Ana"))
    table.do({"do": "table.pause"})

    reasons = {offer.unavailable for menu in table.menus() for offer in menu.to(ANA)}

    assert reasons == {"The GM has paused Tablewarden."}


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("level", [0, 2_024, MAX_NUMBER])
def test_a_mistyped_level_leaves_the_offers_standing(ruleset, level):
    ana = {"who": "ana", "owners": ["ana"], "level": level}
    table = Table({"do": "table.setup", "rulesets": [ruleset], "characters": [ana]})

    assert all(menu.for_gm for menu in table.menus())


def offered(table, label, viewer=GM):
    return [offer for menu in table.menus() for offer in menu.to(viewer) if offer.label == label]


def surges(**house):
    ana = {"who": "ana", "name": "Ana", "owners": ["ana"], "level": 6}
    characters = [ana | {"set": {"surges": {"pool": 3}}}]
    return Table({"do": "table.setup", "rulesets": ["surges"], "characters": characters, **house})


def test_aid_is_offered_while_any_ally_can_take_it():
    table = heroes(("ana", "Ana"), ("bo", "Bo"), ("cy", "Cy"))
    table.do({"do": "hero.bonus", "who": "bo"})

    aid = offered(table, "+4 on an ally’s next roll")[0]

    assert (aid.command["target"], aid.unavailable) == ("cy", "")


def test_a_request_that_has_become_too_dear_can_be_approved_for_less():
    table = surges()
    table.do({"do": "surges.complication", "who": "ana", "level": 7}, ANA)
    table.do({"do": "adjust", "who": "ana", "set": {"surges": {"pool": 1}}})

    (plain,), (repriced,) = offered(table, "Approve"), offered(table, "Approve with…")

    assert "costs 3 surges" in plain.unavailable
    assert (repriced.command["cost"], repriced.unavailable) == (1, "")


@pytest.mark.parametrize(
    ("blind", "summary"), [(False, "Reroll on Stealth (7)"), (True, "Reroll on a hidden roll")]
)
def test_a_reroll_is_asked_for_once_and_names_its_roll(blind, summary):
    table = surges(needs_approval=["surges.reroll"])
    roll = {"id": "r", "faces": [7], "name": "Stealth", "blind": blind}
    table.do({"do": "roll.d20", "who": "ana", **roll})
    reroll = {"do": "surges.reroll", "who": "ana", "roll": "r"}

    assert [table.do(reroll, ANA).result for _ in range(2)] == ["pending", "duplicate"]

    assert [task.title for task in table.tasks()] == [f"Ana: {summary} · 1 surge"]
    assert [offer.label for offer in table.menus()[-1].to(ANA)] == ["Withdraw", "Reroll", "+1d6"]


def test_a_request_to_repay_holds_xp_in_the_words_of_its_own_rules():
    table = surges(needs_approval=["surges.repay"])
    table.do({"do": "adjust", "who": "ana", "set": {"surges": {"pool": 0}}})
    table.do({"do": "surges.desperate", "who": "ana"})
    table.do({"do": "character.update", "who": "ana", "xp": 5000})

    (line,) = table.do({"do": "surges.repay", "who": "ana"}, ANA).logged(GM)

    assert line.endswith("holding 1 XP.")


def test_a_gms_note_says_who_will_read_it():
    table = surges()

    hints = [offered(table, label)[0].inputs[-1].hint for label in ("Adjust", "Private note")]

    assert hints == ["Ana’s player will read this.", "Only GMs will read this."]


@pytest.mark.parametrize("fields", [{}, {"roll": "r"}])
def test_a_refusal_never_names_an_npc(fields):
    table = heroes(("ana", "Ana"))
    table.do({"do": "character.add", "who": "spy", "name": "The Mole", "kind": "npc"})
    table.do({"do": "roll.d20", "who": "ana", "id": "r", "faces": [7]})

    refused = table.do({"do": "hero.bonus", "who": "ana", "target": "spy", **fields}, ANA)

    assert (refused.result, "Mole" in refused.message) == ("not_allowed", False)
