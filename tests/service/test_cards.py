"""The ledger follows a roll's card, and what a card cannot show is refunded."""

import json

import pytest

from tablewarden.rules.model import Request, Roll
from tablewarden.service.foundry import merges
from tests.service.foundry import ANA, BO
from tests.service.live_world import LiveWorld
from tests.systems import messages, module_messages
from tests.systems.messages import die, roll, stored


def rolls(*faces, bonus=5, keep=""):
    return [stored(roll(die(*faces, keep=keep), bonus))]


async def item_card(link):
    return await link.post(ANA, {"rolls": [], "content": "Pike"})


async def review(link, user):
    reply = await link.request("ask", user=user, question={"kind": "review"})
    return reply["data"]["html"]


# Audience


async def test_a_roll_hidden_afterwards_is_hidden_with_all_that_was_said_of_it(start, dice):
    link = await start("surges", "luck")
    lore = await link.check(3, 700)
    dice += [9, 14]
    early = await link.do("luck.free", "alice", who=ANA, roll=f"{lore}.0")
    assert "709" in json.dumps(link.views["bob"])

    await link.edit(lore, whisper=["gm"])
    late = await link.do("surges.reroll", "alice", who=ANA, roll=f"{lore}.0")
    assert link.world.totals(lore) == [714]
    assert "709 → 714" in json.dumps(link.views["alice"], ensure_ascii=False)
    await link.do("undo", entry=late)
    await link.do("undo", entry=early)

    seen = json.dumps([link.views["bob"], link.world.posted, await review(link, "bob")])
    assert "reroll the dice" in seen
    assert [total for total in (": 703", "709", "714") if total in seen] == []


async def test_a_botch_that_its_owner_cannot_see_waits_for_the_gm(start):
    link = await start("flux")
    before = json.dumps(link.views["alice"])

    hidden = {"audience": {"users": []}, "faces": [1, 2], "source": "power"}
    await link.do("roll.pool", who=ANA, id="whispered", **hidden)

    assert json.dumps(link.views["alice"]) == before
    assert any("rolled blind" in task for task in link.tasks())


async def test_an_effort_made_blind_afterwards_costs_nothing_until_it_is_revealed(start, dice):
    link = await start("surges")
    await link.do("surges.effort", who=ANA)
    climb = await link.check(3)

    await link.edit(climb, whisper=["gm"], blind=True)
    await link.do("roll.verdict", roll=f"{climb}.0", success=False)
    assert link.world.stat("system.hp.value") == 40

    await link.do("roll.reveal", roll=f"{climb}.0")
    assert link.world.stat("system.hp.value") == 35


# Dice


@pytest.mark.parametrize(("editor", "told"), [("gm", []), ("alice", ["Alice"])])
async def test_a_bonus_builds_on_an_edited_roll(start, dice, editor, told):
    link = await start("surges")
    check = await link.check(4)

    await link.edit(check, editor, rolls=rolls(4, 17, keep="kh"))
    dice.append(3)
    await link.do("surges.bonus", "alice", who=ANA, roll=f"{check}.0")

    assert (link.world.totals(check), link.pool()) == ([25], 2)
    assert [text.split()[0] for text in link.notices() if "9 → 22" in text] == told


async def test_a_bonus_on_its_way_lands_on_the_card_as_it_now_is(start, dice):
    link = await start("surges")
    check = await link.check(4)
    dice.append(3)

    link.holding = True
    await link.do("surges.bonus", "alice", who=ANA, roll=f"{check}.0")
    await link.edit(check, rolls=rolls(4, 17, keep="kh"))
    link.holding = False
    await link.settle()

    assert (link.world.totals(check), link.recorded(f"{check}.0").total) == ([25], 25)
    assert link.pool() == 2


@pytest.mark.parametrize(("spend", "face", "total"), [("bonus", 3, 12), ("reroll", 2, 7)])
async def test_what_an_edit_wipes_out_is_put_back_but_not_for_ever(start, dice, spend, face, total):
    link = await start("surges")
    check = await link.check(4)
    dice.append(face)
    await link.do(f"surges.{spend}", "alice", who=ANA, roll=f"{check}.0")

    for _ in range(3):
        await link.edit(check, rolls=rolls(4))
        assert (link.world.totals(check), link.notices()) == ([total], [])
    await link.edit(check, rolls=rolls(4))

    assert (link.world.totals(check), link.recorded(f"{check}.0").total) == ([9], 9)
    assert "Undo the spend" in link.notices()[0]
    await link.do(f"surges.{spend}", "alice", "duplicate", who=ANA, roll=f"{check}.0")


async def test_undoing_a_reroll_keeps_the_dice_of_a_later_edit(start, dice):
    link = await start("surges")
    check = await link.check(4)
    dice.append(9)
    reroll = await link.do("surges.reroll", who=ANA, roll=f"{check}.0")
    await link.edit(check, rolls=rolls(9, 17, keep="kh"))

    await link.do("undo", entry=reroll)

    assert (link.world.totals(check), link.recorded(f"{check}.0").total) == ([22], 22)
    assert link.pool() == 3


async def test_adding_a_roll_to_an_old_card_does_not_reopen_its_first(start):
    link = await start("surges")
    old = await link.check(4)
    await link.check(12)

    await link.edit(old, "alice", rolls=[*rolls(4), *rolls(6)])

    await link.do("surges.reroll", "alice", "stale_roll", who=ANA, roll=f"{old}.0")
    await link.do("surges.reroll", "alice", who=ANA, roll=f"{old}.1")


async def test_a_botch_counts_once_whatever_becomes_of_its_card(start):
    link = await start("flux")
    botch = {"rolls": [stored(roll(die(1, 2, 3, sides=10)))]}
    item, power = await item_card(link), await link.post(ANA, botch)
    await link.do("flux.source", "alice", roll=f"{power}.pool", source="power")

    await link.edit(power, "alice", rolls=[stored(roll(die(9, 9, 9, sides=10)))])
    await link.edit(item, "alice", **botch)
    await link.delete(power)

    flux = {m["label"]: m["value"] for m in link.views["gm"][f"character:{ANA}"]["meters"]}["Flux"]
    assert (flux, [task for task in link.tasks() if "botch" in task]) == (1, [])


# Merging and deleting


@pytest.mark.parametrize("deleted_first", [False, True])
async def test_spends_follow_a_roll_into_another_card(start, dice, deleted_first):
    link = await start("surges")
    item, attack = await item_card(link), await link.check(4)
    dice += [11, 3]
    reroll = await link.do("surges.reroll", who=ANA, roll=f"{attack}.0")

    steps = [link.edit(item, "alice", rolls=rolls(4)), link.delete(attack)]
    for step in steps[::-1] if deleted_first else steps:
        await step

    assert link.world.totals(item) == [16]
    assert "final" in link.offers(item)["Reroll"]
    await link.do("undo", entry=reroll)
    assert (link.world.totals(item), link.pool(), link.notices()) == ([9], 3, [])


async def test_a_waiting_bonus_follows_a_roll_that_is_merged_at_once(start, dice):
    link = await start("surges")
    item = await item_card(link)
    await link.do("surges.bonus", who=ANA)
    dice.append(9)

    link.holding = True
    attack = await link.check(4)
    await link.edit(item, "alice", rolls=rolls(4))
    await link.delete(attack)
    link.holding = False
    await link.settle()

    assert (link.world.totals(item), link.pool(), link.notices()) == ([18], 2, [])


async def test_an_equal_roll_made_later_is_another_roll(start, dice, monkeypatch):
    monkeypatch.setattr(merges, "MERGE_SECONDS", 0)
    link = await start("surges")
    item, attack = await item_card(link), await link.check(4)
    await link.do("surges.reroll", who=ANA, roll=f"{attack}.0")
    await link.delete(attack)

    await link.edit(item, "alice", rolls=rolls(4))

    assert (link.world.totals(item), link.offers(item)["Reroll"]) == ([9], "")


async def test_a_deleted_card_takes_no_spend_and_refunds_none_that_it_showed(start):
    link = await start("surges", "luck")
    check = await link.check(4)
    await link.do("surges.bonus", who=ANA, roll=f"{check}.0")

    await link.delete(check)

    await link.do("luck.free", result="not_allowed", who=ANA, roll=f"{check}.0", force=True)
    assert (link.offers(check), link.pool()) == ({}, 2)


async def test_deleting_a_failed_effort_does_not_escape_its_cost(start):
    link = await start("surges")
    await link.do("surges.effort", who=ANA)
    climb = await link.check(3)

    await link.delete(climb)
    await link.do("roll.verdict", roll=f"{climb}.0", success=False)

    assert (link.world.stat("system.hp.value"), link.pool()) == (35, 2)
    assert any("failed" in card["content"] for card in link.world.posted.values())


async def spoil(link, message, how):
    link.world.vetoes_amendments = how == "vetoed"
    if how == "deleted":
        await link.delete(message)
    elif how == "edited":
        await link.edit(message, rolls=rolls(4, 17, keep="kh"))
    elif how == "emptied":
        await link.edit(message, rolls=[])
    link.holding = False
    await link.settle()


@pytest.mark.parametrize("how", ["deleted", "vetoed", "edited", "emptied"])
async def test_spends_that_their_card_cannot_show_are_refunded(start, dice, how):
    link = await start("surges")
    check = await link.check(4)
    dice += [12, 3]

    link.holding = True
    await link.do("surges.reroll", "alice", who=ANA, roll=f"{check}.0")
    await link.do("surges.bonus", "alice", who=ANA, roll=f"{check}.0")
    await spoil(link, check, how)

    assert link.pool() == 3
    assert "Taken back at no cost" in json.dumps(link.views["alice"])
    if how in ("vetoed", "edited"):
        assert link.world.totals(check) == [link.recorded(f"{check}.0").total]
        assert len(link.notices()) == 1


async def test_a_bonus_that_its_roll_cannot_show_waits_on(start, dice):
    link = await start("surges")
    await link.do("surges.effort", who=ANA)

    link.holding = True
    await spoil(link, await link.check(4), "deleted")

    assert link.views["alice"][f"character:{ANA}"]["waiting"] == ["Extreme Effort"]
    assert [task for task in link.tasks() if "succeed" in task] == []


async def test_a_programs_roll_has_no_card_to_fail_on(start):
    link = await start("surges")
    await link.do("roll.d20", who=ANA, id="bot.0", faces=[4])

    await link.do("surges.reroll", who=ANA, roll="bot.0")

    assert (link.pool(), link.notices()) == (2, [])


async def test_a_new_writer_is_asked_about_the_cards_in_play(gm, open_tab):
    await gm.roll(ANA, 4)
    await gm.ask("lease")
    await gm.socket.close()

    tab = await open_tab()
    await tab.hello(gm.token)
    await tab.send("claim")

    assert (await tab.next(type="lease", held=True))["messages"] == [gm.last_message["_id"]]


# Whose roll it is


async def test_a_bonus_waits_on_the_gms_word_about_a_late_roll(start, dice):
    link = await start("surges")
    await link.do("surges.bonus", who=ANA)
    missed, also_missed = await link.check(4, late=True), await link.check(5, late=True)
    next_one = await link.check(6)
    dice.append(10)

    await link.do("roll.reveal", roll=f"{missed}.0")

    totals = [link.world.totals(each) for each in (missed, also_missed, next_one)]
    assert totals == [[19], [10], [11]]
    assert [task for task in link.tasks() if "away" in task] == []


async def test_a_roll_by_someone_who_does_not_own_the_character_is_reported(start):
    link = await start("surges")

    forged = await link.check(20, author="bob")

    assert link.offers(forged, "gm") == {}
    assert "does not own" in link.notices()[0]


@pytest.mark.parametrize(
    ("spoilt", "cause"),
    [
        ({"rolls": ["{"]}, "not JSON"),
        ({"rolls": rolls(4) * 201}, "more than 200 rolls"),
        ({"rolls": rolls(25)}, "from 1 to 20"),
    ],
)
async def test_the_gm_is_told_why_a_roll_cannot_be_read(start, spoilt, cause):
    link = await start("surges")

    await link.post(ANA, spoilt)

    (notice,) = link.notices()
    assert "Ana" in notice
    assert cause in notice


async def test_a_long_message_is_one_entry(start):
    link = await start("surges")
    before = link.ledger.last

    volley = await link.post(BO, messages.message(*[roll(die(7), 2)] * 200))

    assert link.ledger.last == before + 1
    await link.do("surges.reroll", "bob", who=BO, roll=f"{volley}.199")
    assert (await review(link, "bob")).count("Bo rolled") == 200


# Several changes to one card


async def test_a_switch_to_advantage_on_the_same_dice_is_followed(start, dice):
    link = await start("surges")
    check = await link.post(ANA, {"rolls": rolls(4, 17, keep="kl")})

    await link.edit(check, "alice", rolls=rolls(4, 17, keep="kh"))

    told = [text for text in link.notices() if "9 → 22" in text]
    assert (link.recorded(f"{check}.0").total, len(told)) == (22, 1)


async def test_a_switch_to_disadvantage_still_lets_the_roll_be_rerolled(start, dice):
    link = await start("surges")
    check = await link.post(ANA, {"rolls": rolls(4, 17, keep="kh")})
    await link.edit(check, rolls=rolls(4, 17, keep="kl"))
    dice += [10, 12]

    await link.do("surges.reroll", "alice", who=ANA, roll=f"{check}.0")

    assert (link.world.totals(check), link.pool()) == ([15], 2)


async def test_a_bonus_stays_with_its_roll_when_an_earlier_one_is_removed(start, dice):
    link = await start("surges")
    card = await link.post(ANA, {"rolls": [*rolls(4), *rolls(15)]})
    dice.append(3)
    await link.do("surges.bonus", "alice", who=ANA, roll=f"{card}.0")
    assert link.world.totals(card) == [12, 20]

    await link.edit(card, rolls=rolls(15))

    assert link.world.totals(card) == [20]


async def test_a_players_removal_of_a_roll_does_not_reopen_the_next(start, dice):
    link = await start("surges")
    card = await link.post(ANA, {"rolls": [*rolls(15), *rolls(4)]})
    dice.append(2)
    await link.do("surges.reroll", "alice", who=ANA, roll=f"{card}.1")

    await link.edit(card, "alice", rolls=link.world.source(card)["rolls"][1:])

    assert "final" in link.offers(card)["Reroll"]


async def test_a_deleted_late_roll_does_not_hold_up_a_bonus(start, dice):
    link = await start("surges")
    await link.do("surges.bonus", who=ANA)
    await link.delete(await link.check(4, late=True))
    dice.append(9)

    climb = await link.check(6)

    assert link.world.totals(climb) == [20], link.tasks()


async def test_a_spend_is_refunded_although_another_followed_it(start, dice):
    link = await start("surges")
    check = await link.check(4)
    link.holding = True
    await link.do("surges.reroll", "alice", who=ANA, roll=f"{check}.0")
    await link.do("surges.extra_action", "alice", who=ANA)
    link.world.vetoes_amendments, link.holding = True, False
    await link.settle()

    assert link.pool() == 2, link.notices()


async def test_the_gm_is_told_of_a_player_who_edits_a_pool(start):
    link = await start("flux")
    power = await link.post(ANA, {"rolls": [stored(roll(die(1, 2, 3, sides=10)))]})

    await link.edit(power, "alice", rolls=[stored(roll(die(9, 9, 9, sides=10)))])

    assert link.notices()


@pytest.mark.parametrize("merged", [False, True])
async def test_hiding_a_merged_roll_of_an_earlier_scene_hides_it(start, dice, merged):
    link = await start("surges")
    await link.do("session.start")
    item, card = await item_card(link), await link.check(4, 700)
    dice.append(11)
    await link.do("surges.reroll", who=ANA, roll=f"{card}.0")
    if merged:
        await link.edit(item, "alice", rolls=rolls(4, bonus=700))
        await link.delete(card)
        card = item
    await link.check(8)
    await link.do("scene.end")
    await link.check(8)
    while any(each.message == card for each in link.ledger.state.all(Roll)):
        assert link.ledger.last < 1500
        await link.command("note", note="Play goes on")

    await link.edit(card, whisper=["gm"])

    assert "711" not in json.dumps([link.views["bob"], await review(link, "bob")])


async def test_a_merged_copy_does_not_use_up_the_next_bonus(start, dice):
    link = await start("surges")
    item, attack = await item_card(link), await link.check(4)
    await link.do("surges.reroll", who=ANA, roll=f"{attack}.0")
    await link.do("surges.bonus", who=ANA)

    await link.edit(item, "alice", rolls=rolls(4))
    await link.delete(attack)

    assert (
        link.views["gm"][f"character:{ANA}"]["waiting"],
        "final" in link.offers(item)["Reroll"],
    ) == (["+1d12"], True)


async def test_a_request_about_a_deleted_roll_holds_nothing(start, dice):
    link = await start("surges")
    await link.do("table.setup", rulesets=["surges"], needs_approval=["surges.reroll"])
    check = await link.check(4)
    await link.do("surges.reroll", "alice", "pending", who=ANA, roll=f"{check}.0", id="r")
    await link.delete(check)
    assert list(link.ledger.state.all(Request)) == [], link.tasks()


@pytest.mark.parametrize("deleted_first", [False, True])
async def test_a_roll_merged_into_a_private_card_is_hidden(start, dice, deleted_first):
    link = await start("surges")
    await link.do("session.start")
    item = await link.post(ANA, {"rolls": [], "content": "Pike", "whisper": ["gm"]})
    attack = await link.check(4, 700)
    dice.append(11)
    await link.do("surges.reroll", who=ANA, roll=f"{attack}.0")

    steps = [link.edit(item, "alice", rolls=rolls(4, bonus=700)), link.delete(attack)]
    for step in steps[::-1] if deleted_first else steps:
        await step

    assert ("711" in json.dumps(link.views["bob"]), "711" in await review(link, "bob")) == (
        False,
        False,
    )


async def test_a_private_row_stays_private_when_its_card_cannot_be_read(start, dice):
    world = LiveWorld()
    world.about["system"] = "dnd5e"
    link = await start("surges", world=world)
    request = module_messages.tokenbar({"ana": 13, "bo": 5}, mode="gmroll") | {"author": "gm"}
    card = await link.post(ANA, request)
    link.world.source(card)["flags"]["monks-tokenbar"]["tokenTbo"]["roll"] = "{"
    await link.edit(card)
    dice.append(2)

    await link.command("surges.reroll", "alice", who=ANA, roll=f"{card}.0")
    await link.settle()

    assert "18 → 7" not in json.dumps([link.views["bob"], link.world.posted], ensure_ascii=False)
