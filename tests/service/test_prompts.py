"""The rules notice their moment: a combat's end, a dying PC, a goal and a game session's end."""

import json
import time
import weakref

import pytest

from tests.service.custom_table import CustomTable
from tests.service.foundry import ANA, BO
from tests.service.live_world import HP, LEVEL


@pytest.fixture
def table_with(service, start):
    """Ana and Bo are level 5. With Surges, their pools are full."""

    async def table_with(*rulesets, session=True):
        link = await start(*rulesets)
        if session:
            await link.do("session.start")
        return CustomTable(service, link)

    return table_with


async def fight(link, id="c1", members=(ANA, BO)):
    await link.send("combat", id=id, round=1, members=members)
    await link.send("combat", id=id, round=0)
    await link.settle()


def prompt(link, user="gm"):
    (task,) = link.parts("task", user)
    return task


def offers_of(link, who, user):
    parts = link.parts("offers", user)
    return next(part["offers"] for part in parts if part["of"] == f"character:{who}")


def offer(offers, label):
    (found,) = (each for each in offers if each["label"] == label)
    return found


def last_card(link):
    return [*link.world.posted.values()][-1]["content"]


def heard_by(link, user):
    """A player's view, and all that every browser gets."""
    return json.dumps([link.views[user], link.world.posted, link.world.actors], ensure_ascii=False)


# A combat ends


async def test_a_combat_asks_the_gm_about_a_surge_for_those_who_were_in_it(table_with):
    table = await table_with("surges")
    link = table.link
    await link.do("adjust", who=ANA, set={"surges": {"pool": 0}})
    await link.do("scene.end")
    await fight(link, members=[ANA])

    asked = prompt(link)
    award = asked["offers"][0]
    assert asked["text"] == "It takes CR 6 or more for Ana."
    assert award["prominent"]
    assert [(each["name"], each["value"]) for each in award["inputs"]] == [("cr", 6)]
    assert link.tasks("alice") == []

    entry = await table.press(asked["offers"], "Award a surge each")
    await table.press(asked["offers"], "Award a surge each", result="duplicate")
    assert (link.tasks(), link.pool(ANA), link.world.sheet(BO)["temporary"]) == ([], 1, 0)

    await link.do("undo", entry=entry)
    assert (prompt(link), link.pool(ANA)) == (asked, 0)
    await table.press(asked["offers"], "Skip")
    await table.press(asked["offers"], "Skip", result="duplicate")
    assert link.tasks() == []


async def test_only_a_combat_that_pcs_fought_is_asked_about_and_only_once(table_with):
    table = await table_with("surges")
    link = table.link
    await link.send("combat", id="prepared", round=0, unstarted=True, members=[ANA])
    await link.send("combat", id="prepared", round=0)
    await link.send("combat", id="stepped back", round=1, members=[ANA])
    await link.send("combat", id="stepped back", round=0, unstarted=True, members=[ANA])
    await link.send("combat", id="stepped back", round=0)
    await fight(link, "monsters", members=["Actor.ogre"])
    assert link.tasks() == []

    await fight(link, "first")
    await fight(link, "second", members=[BO])
    await table.restart()
    assert prompt(link)["text"] == "It takes CR 6 or more for Bo."

    await link.do("surges.pivotal", cr=6)
    await table.restart()
    await link.send("combat", id="second", round=0)
    await link.settle()
    assert link.tasks() == []


async def test_a_combat_pays_the_next_encounter_of_a_secret_critical_path(table_with):
    table = await table_with("milestones")
    link = table.link
    await link.do("milestones.plan", encounters="The Ford, 4\nThe Traitor")
    await fight(link, "side")
    await table.press(prompt(link)["offers"], "No, only award EXP")
    await fight(link, "ford")

    asked = prompt(link)
    assert asked["title"] == "Was that combat “The Ford”?"
    assert "Ford" not in heard_by(link, "alice")
    entry = await table.press(asked["offers"], "Yes, award it")
    await table.press(asked["offers"], "No, only award EXP", result="duplicate")

    assert "“The Ford”: 4 EXP each" in last_card(link)
    assert link.world.stat(LEVEL) == 6
    assert "Traitor" not in heard_by(link, "alice")
    listing = offer(table.offers("table"), "List the critical path")
    assert listing["inputs"][0]["value"] == "The Traitor"

    await link.do("undo", entry=entry)
    assert (prompt(link), link.world.stat(LEVEL)) == (asked, 5)
    await link.do("milestones.plan", encounters="")
    await table.press(prompt(link)["offers"], "Award EXP")
    assert link.tasks() == []


async def test_each_ruleset_has_its_own_question_while_it_is_on(table_with):
    link = (table := await table_with("surges", "milestones")).link
    await fight(link)
    assert len(link.tasks()) == 2

    await link.do("table.setup", rulesets=["surges"])
    await table.press(prompt(link)["offers"], "Skip")
    assert link.tasks() == []


# A PC is dying


@pytest.fixture
async def heroes(table_with):
    table = await table_with("hero")
    await table.link.do("adjust", who=ANA, set={"hero": {"points": 4}})
    return table


def cheat_death_asks(link):
    return bool(offer(offers_of(link, ANA, "alice"), "Cheat death").get("confirm"))


async def test_a_dying_pc_cheats_death_in_one_click_and_pays_once(heroes):
    link = heroes.link
    assert cheat_death_asks(link)
    await link.type_on_sheet(HP, -20)

    asked = prompt(link, "alice")
    assert (asked["title"], asked["yours"], link.tasks("bob")) == ("Ana is dying", True, [])
    assert not cheat_death_asks(link)
    entry = await heroes.press(asked["offers"], "Cheat death", "alice")
    await heroes.press(asked["offers"], "Cheat death", result="duplicate")
    assert (link.tasks(), link.world.stat(HP), heroes.points("hero.points", ANA)) == ([], -9, [2])
    assert cheat_death_asks(link)

    await link.do("undo", entry=entry)
    assert prompt(link, "alice") == asked
    await heroes.press(asked["offers"], "Cheat death", "alice")
    await link.type_on_sheet(HP, -11)
    assert prompt(link, "alice")["text"].startswith("At −11 HP.")


async def test_the_prompt_goes_when_they_are_healed_or_cannot_pay(heroes):
    link = heroes.link
    await link.type_on_sheet(HP, -2, BO)  # Bo has 1 point.
    await link.type_on_sheet(HP, -2)
    offers = prompt(link)["offers"]
    await link.do("hero.traits", who=ANA, blocked=True)
    assert link.tasks() == []

    await link.do("undo")
    await link.type_on_sheet(HP, 0)
    assert link.tasks() == []
    await heroes.press(offers, "Cheat death", "alice", result="duplicate")


async def test_a_skipped_prompt_comes_back_at_death_or_the_next_fall(heroes):
    link = heroes.link
    for hp, is_asked in (
        (-2, True),
        (-3, False),
        (-10, True),
        (-12, False),
        (5, False),
        (-1, True),
    ):
        await link.type_on_sheet(HP, hp)
        assert bool(link.tasks("alice")) == is_asked, hp
        if is_asked:
            await heroes.press(prompt(link)["offers"], "Not now", "alice")
    assert not cheat_death_asks(link)


async def test_the_prompt_waits_while_the_gm_is_asked(heroes):
    link = heroes.link
    await link.do("table.setup", rulesets=["hero"], needs_approval=["hero.cheat_death"])
    await link.type_on_sheet(HP, -2)

    await heroes.press(prompt(link, "alice")["offers"], "Cheat death", "alice", "pending")
    await heroes.press(prompt(link)["offers"], "Approve")

    assert (link.tasks(), heroes.points("hero.points", ANA)) == ([], [2])


# Goals, benefits and powers


async def test_an_aspiration_is_kept_in_private_and_claimed_in_its_own_words(table_with):
    link = (table := await table_with("surges")).link
    await link.do("surges.goals", "alice", who=ANA, goals={"aspiration": ["Find Mira"] * 2})
    await link.do("surges.goals", "alice", who=ANA, goals={"motivation": ["Keep my oath"]})
    offers = offers_of(link, ANA, "alice")
    form = offer(offers, "Edit aspirations and motivations")["form"]
    inputs = (await link.ask(user="alice", **form))["data"]["inputs"]
    assert [each["value"] for each in inputs] == [["Find Mira"], ["Keep my oath"]]
    assert (await link.ask(user="bob", **form))["type"] != "reply"

    await table.press(offers, "Aspiration: Find Mira", "alice", "pending")
    await table.press(offers, "Aspiration: Find Mira", "alice", "duplicate")
    assert prompt(link)["title"] == "Ana: A surge for an aspiration: “Find Mira”"
    await table.press(prompt(link)["offers"], "Approve")
    assert "Ana gained 1 surge for an aspiration" in last_card(link)
    assert "Mira" not in heard_by(link, "bob")

    await link.do("surges.goals", "alice", who=ANA, goals={"aspiration": []})
    await link.do("undo")
    assert offers_of(link, ANA, "alice") == offers
    await link.do("surges.goals", who=ANA, goals={"aspiration": [*"abcdefghijk"]}, result="invalid")


async def test_a_benefit_is_called_one_throughout(table_with):
    link = (table := await table_with("surges")).link
    await link.do("surges.complication", "alice", "pending", who=ANA, level=2, benefit=True)
    assert prompt(link)["title"] == "Ana: Benefit (level 2) · 1 surge"

    await table.press(prompt(link)["offers"], "Approve")

    assert "Ana spent 1 surge on a benefit." in last_card(link)
    assert prompt(link)["text"] == "Ana’s benefit of level 2"


async def test_a_player_sees_their_powers_and_only_the_gm_removes_one(table_with):
    link = (table := await table_with("milestones")).link
    await link.do("milestones.offer_list", who=ANA, variant="Healer", powers="Rally, 0\nMend")
    await link.do("milestones.learn", "alice", who=ANA, variant="Healer", power="Rally")
    assert "Remove" not in json.dumps(offers_of(link, ANA, "alice"))

    await table.press(offers_of(link, ANA, "gm"), "Remove a Healer power")

    (meter,) = link.views["alice"][f"character:{ANA}"]["meters"]
    assert meter["details"] == ["1 power learned: Rally (Healer)"]
    assert f"offers:character:{ANA}" not in link.views["alice"]


# What the chat says


async def test_an_award_to_the_party_is_one_card_and_one_sentence(table_with):
    link = (await table_with("hero")).link
    cards = len(link.world.posted)
    await link.do("hero.award_party", reason="journal")

    assert len(link.world.posted) == cards + 1
    assert link.latest_entry("journal")["lines"] == [
        "Ana and Bo each gained 1 Hero Point for a journal."
    ]

    await link.do("table.setup", rulesets=["hero"], sharing={"hero_points": False})
    await link.do("hero.award_party", reason="miniature")
    assert "miniature" not in json.dumps(link.world.posted)
    assert "Ana gained 1 Hero Point for a miniature" not in heard_by(link, "bob")


async def test_those_who_gain_something_else_get_a_sentence_of_their_own(table_with):
    link = (await table_with("surges", session=False)).link
    await link.do("adjust", who=ANA, set={"surges": {"pool": 0}})
    await link.do("session.start")

    assert link.latest_entry("began")["lines"][1:] == [
        "Ana gained 1 surge for the game session.",
        "Bo gained 1 temporary surge for the game session.",
    ]


async def test_a_recap_counts_what_stands_of_this_game_session_and_nothing_secret(table_with):
    link = (await table_with("surges", "milestones", session=False)).link
    link.world.add("lich", "The Lich")
    await link.do("surges.mythic", who=BO, cost=3)
    await link.do("session.start")
    await link.do("surges.mythic", who=ANA, cost=2)
    await link.do("undo", entry=await link.do("surges.mythic", who=ANA))
    await link.do("character.add", who="lich", kind="npc", set={"surges": {"pool": 3}})
    await link.do("surges.mythic", who="lich", cost=3)
    await link.do("milestones.encounter", name="Ford", exp=4, critical=True)
    await link.do("scene.end")
    await link.do("undo", entry=await link.do("session.end"))
    await link.do("session.end")
    await link.do("session.end", result="not_allowed")

    recap = [
        "Game session 1 ended.",
        "You played 2 scenes.",
        "Surges: 2 gained and 2 spent. Ana spent the most (2).",
        "Ana and Bo levelled up.",
    ]
    assert link.latest_entry("You played")["lines"] == recap
    assert all(line in last_card(link) for line in recap)


async def test_a_recap_reads_no_entry_from_before_its_game_session(table_with, monkeypatch):
    link = (await table_with("luck", session=False)).link
    began = await link.do("session.start")
    ledger, read = link.ledger.ledger, []
    entries = ledger.newest_first
    monkeypatch.setattr(
        ledger, "newest_first", lambda: (read.append(e.number) or e for e in entries())
    )

    await link.do("session.end")

    assert min(read) == began


async def test_a_recap_keeps_none_of_the_entries_that_it_has_read(table_with, monkeypatch):
    link = (await table_with("surges")).link
    for _ in range(10):
        await link.do("surges.award", who=ANA)
    ledger, alive, counts = link.ledger.ledger, weakref.WeakValueDictionary(), []

    def one_at_a_time():
        for number in range(ledger.last(), 0, -1):
            alive[number] = entry = ledger.entry(number)
            counts.append(len(alive))
            yield entry

    monkeypatch.setattr(ledger, "newest_first", one_at_a_time)

    await link.do("session.end")

    assert len(counts) > 10
    assert max(counts) <= 2


@pytest.mark.parametrize(
    ("hours", "played"), [(3.5, "1 scene in 3 hours 30 minutes"), (99, "1 scene")]
)
async def test_a_recap_tells_a_believable_length(table_with, monkeypatch, hours, played):
    link = (await table_with("luck")).link
    end = time.time() + 3600 * hours
    monkeypatch.setattr(link.ledger, "_clock", lambda: end)

    await link.do("session.end")

    assert f"You played {played}." in last_card(link)
