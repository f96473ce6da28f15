"""What the service makes of Foundry's facts, and what it does when Foundry will not follow."""

from copy import deepcopy
from types import SimpleNamespace

import pytest

from tablewarden.rules import report
from tablewarden.rules.audience import Viewer
from tablewarden.rules.model import Character, Clock, Combat, Notice, Roll, Session
from tablewarden.service.foundry import facts
from tests.service.conftest import dice, http, new_link, service  # noqa: F401
from tests.service.foundry import ANA, BO, USERS
from tests.service.world import PLENTY, World
from tests.systems import messages

HP = "system.hp.value"
POINTS = "system.nova.quantumPoints.value"


class StubbornWorld(World):
    """It takes a mirror's fields too, and can veto changes."""

    veto = ""

    def land(self, effect):
        if effect["kind"] == "change" and self.veto:
            return {"error": self.veto, "actor": self.actors[effect["document"]]}
        if effect["kind"] == "mirror":
            self.actors[effect["document"]]["values"] |= effect["fields"]
        return super().land(effect)


class Play:
    """A writer's link, with a window on its table."""

    def __init__(self, link, registry):
        self.link, self.world, self._registry = link, link.world, registry

    @property
    def table(self):
        return self._registry.tables[self.link.table].table

    def the(self, kind, id=""):
        return self.table.state.get(kind, id) if id else self.table.state.the(kind)

    def sheet(self, ruleset, who=ANA):
        return SimpleNamespace(**report(self.table.state)[who][ruleset])

    def view(self, user):
        whole = self._registry.tables[self.link.table].view_cache.whole()
        return {key: part for key, (_, part) in whole(Viewer(user, gm=user == "gm")).items()}

    def notices(self):
        return [notice.text for notice in self.table.state.all(Notice)]

    def values(self, who=ANA):
        return self.world.actors[who]["values"]

    async def settle(self):
        await self.link.settle()
        while self.table.pending and self._registry.tables[self.link.table].lease.holder:
            await self.link.settle()
        await self.link.settle()

    async def do(self, do, **fields):
        answer = await self.link.command(do, **fields)
        assert answer["result"] == "ok", answer
        await self.settle()
        return answer

    async def tell(self, type, **fact):
        await self.link.send(type, **fact)
        await self.settle()

    async def tick(self, *times):
        """Without settling, which reports a time of its own."""
        for time in times:
            await self.link.send("clock", time=time)
        await self.link.ask("lease")

    async def edit(self, changes=None, who=ANA, **fact):
        self.values(who).update(changes or {})
        await self.tell("actors", actors=[self.world.actors[who]], **fact)

    async def reconnect(self):
        await self.link.connect()
        await self.settle()

    async def risk_an_effort(self):
        """Returns the verdict that costs Ana 12 HP and 12 mana."""
        await self.do("surges.effort", who=ANA)
        return {"do": "roll.verdict", "roll": await self.link.roll(ANA, 2), "success": False}


@pytest.fixture
def start(new_link, service, monkeypatch):  # noqa: F811
    monkeypatch.setattr("tablewarden.service.tables.debounce.DELAY_SECONDS", 0)

    async def start(*rulesets, world=None, **session):
        play = Play(await new_link(*rulesets, world=world or StubbornWorld()), service.registry)
        await play.do("session.start", **session)
        return play

    return start


@pytest.fixture
async def play(start):
    return await start("surges")


# Rolls made during a gap


async def test_a_late_roll_takes_a_waiting_bonus_only_if_the_gm_agrees(play, dice):  # noqa: F811
    await play.do("surges.bonus", who=ANA)
    await play.link.close()
    roll = play.world.post(ANA, 10) + ".0"
    await play.reconnect()
    assert (play.the(Roll, roll).total, play.the(Roll, roll).withheld) == (10, True)

    dice.append(7)
    await play.do("roll.reveal", roll=roll)

    assert play.the(Roll, roll).total == 17


async def test_a_gap_is_recorded_with_its_new_rolls_only(play):
    await play.link.roll(ANA, 3)
    await play.settle()
    play.world.post(ANA, 10)
    await play.reconnect()

    assert "with 1 roll made" in next(play.table.ledger.newest_first()).command["text"]
    assert len(list(play.table.state.all(Roll))) == 2


async def test_rolls_from_before_pairing_stay_history(start):
    world = StubbornWorld()
    oldest, _ = world.post(ANA, 1), world.post(ANA, 2)
    play = await start("surges", world=world)

    await play.link.report(oldest, late=True)  # Its author added a roll to it.
    await play.reconnect()

    assert [roll.message for roll in play.table.state.all(Roll)] == [oldest]


# Time, combat and maps


async def test_the_clock_follows_foundrys_from_its_first_report(play):
    play.table.remember(clock=None)

    await play.tick(5_000, 5_060, 5_060)
    await play.link.connect()
    await play.tick(5_070)

    assert play.the(Clock).seconds == 70


@pytest.mark.parametrize(("round_seconds", "counted"), [(0, 12), (6, 0)])
async def test_a_round_counts_six_seconds_unless_foundry_counts_it(start, round_seconds, counted):
    world = StubbornWorld()
    world.about["round_seconds"] = round_seconds
    play = await start("surges", world=world)

    for round in (1, 2, 2, 3):
        await play.tell("combat", id="c", round=round, members=[ANA])

    assert play.the(Clock).seconds == counted


async def test_leaving_the_tracker_leaves_the_combat(play):
    await play.tell("combat", id="c", round=1, members=[ANA, BO])
    await play.tell("combat", id="c", round=1, members=[ANA])

    assert [play.the(Character, who).combat for who in (ANA, BO)] == ["c", None]


async def test_a_combat_that_ended_during_a_gap_is_over(play):
    await play.tell("combat", id="c", round=1, members=[ANA])
    await play.reconnect()

    assert play.the(Combat, "c") is None


async def test_the_gm_is_asked_about_the_latest_new_map_only(play):
    await play.tell("scene", id="crypt", name="Crypt")
    assert play.notices() == []

    for name in ("Tavern", "Tavern", "Road"):
        await play.tell("scene", id=name.lower(), name=name)

    assert play.notices() == ["The map changed to Road."]


# A game system's own cards


@pytest.fixture
async def healer(start):
    world = StubbornWorld()
    world.about["system"] = "dnd4e"
    return await start("vitality", world=world)


async def roll_healing(play, bonus=7, targets=(), **fields):
    card = messages.dnd4e_healing("Mend", bonus=bonus) | {"_id": "heal", "author": "alice"}
    await play.tell("message", message=card | fields, actor=play.world.actors[ANA], targets=targets)


@pytest.mark.parametrize(
    ("mode", "readers"),
    [
        ({}, {"gm", "alice"}),
        ({"blind": True, "whisper": ["gm"]}, {"gm"}),
        ({"whisper": ["alice"]}, {"alice"}),
        ({"author": "gm", "whisper": ["gm"]}, {"gm"}),
    ],
)
async def test_a_cards_offer_goes_only_to_those_who_see_the_card(healer, mode, readers):
    await roll_healing(healer, **mode)

    assert {user["id"] for user in USERS if f"hint:{ANA}" in healer.view(user["id"])} == readers


@pytest.mark.parametrize("target", ["Actor.ogre", "Actor.stranger"])
async def test_a_heal_with_an_enemy_still_targeted_asks_whom(healer, target):
    await healer.do("character.add", who="Actor.ogre", kind="npc")

    await roll_healing(healer, targets=[target])

    (offer,) = healer.view("alice")[f"hint:{ANA}"].offers
    assert (offer.unavailable, offer.command["target"]) == ("", ANA)
    assert offer.inputs[0].name == "target"


async def test_a_card_with_an_impossible_number_offers_nothing(healer):
    await roll_healing(healer, bonus=10**9)

    assert f"hint:{ANA}" not in healer.view("alice")


# Latecomers


async def bob_comes_online(play):
    await play.tell("users", users=[user | {"active": user["id"] != "bob"} for user in USERS])
    await play.tell("users", users=USERS)


async def test_a_latecomer_gets_the_game_sessions_surge_once(start):
    play = await start("surges", absent=[BO])
    assert play.sheet("surges", BO).pool == 0

    await bob_comes_online(play)
    await bob_comes_online(play)

    assert play.sheet("surges", BO).pool == 1


async def test_nobody_joins_a_game_session_that_was_left_open(start, monkeypatch):
    play = await start("surges", absent=[BO])
    monkeypatch.setattr(facts, "STALE_SESSION_HOURS", 0)

    await bob_comes_online(play)

    assert play.the(Session).present == (ANA,)


# Dropping to 0 HP


async def test_one_fall_is_one_defeat(start):
    play = await start("vitality")
    await play.tell("combat", id="c", round=1, members=[ANA])

    await play.edit({HP: 0})
    await play.tell("combat", id="c", round=1, members=[ANA], defeated=[ANA])
    await play.reconnect()
    await play.edit({HP: -3})

    assert play.sheet("vitality").vitality == 8


async def test_a_fall_during_a_gap_is_a_defeat(start):
    play = await start("vitality")
    play.values()[HP] = 0

    await play.reconnect()

    assert play.sheet("vitality").vitality == 8


async def test_a_fall_by_our_own_unacknowledged_change_is_a_defeat(start):
    play = await start("surges", "vitality")
    await play.edit({HP: 12})
    verdict = await play.risk_an_effort()
    await play.tell("release")
    await play.table.submit(verdict)
    marker = {"uuid": ANA, "epoch": play.table.meta.epoch, "entry": play.table.last}
    play.world.actors[ANA]["flags"]["marker"], play.values()[HP] = marker, 0

    await play.reconnect()

    assert (play.values()[HP], play.sheet("vitality").vitality) == (0, 8)


# Hand edits


@pytest.fixture
async def nova(start):
    world = StubbornWorld()
    world.about["system"] = "trinity"
    for actor in world.actors.values():
        actor["values"] = {POINTS: 25, "system.nova.quantumPoints.max": 25}
        actor["values"] |= {"system.nova.quantum.value": 3, "system.nova.flux.value": 0}
    return await start("flux", world=world)


async def test_points_spent_on_a_trinity_sheet_are_charged_once(nova):
    nova.values()[POINTS] = 22
    edited = deepcopy(nova.world.actors[ANA])

    await nova.tell("actors", actors=[edited, edited])
    await nova.reconnect()

    assert (nova.sheet("flux").points, nova.values()[POINTS]) == (22, 22)


async def test_a_former_writers_late_mirror_refunds_nothing(nova):
    old = deepcopy(nova.world.actors[ANA])
    await nova.edit({POINTS: 22})
    await nova.edit()

    nova.world.actors[ANA] = old
    await nova.edit()

    assert (nova.sheet("flux").points, nova.values()[POINTS]) == (22, 22)


async def test_our_own_write_to_a_trinity_sheet_is_no_spend(nova):
    await nova.do("flux.use", who=ANA, cost=5)
    await nova.edit()

    assert (nova.sheet("flux").points, nova.values()[POINTS]) == (20, 20)


async def edit_flags(play, editor):
    """The actor is reported again, for something else, before the mirror that answers."""
    play.world.sheet(ANA)["pool"] = 3
    await play.link.send("actors", actors=[play.world.actors[ANA]], flag_editor=editor)
    await play.edit({HP: 7})


async def test_a_gms_edit_of_our_flags_is_an_adjustment(play):
    await edit_flags(play, "gm")

    assert (play.sheet("surges").pool, play.world.sheet(ANA)["pool"]) == (3, 3)
    assert play.notices() == []


async def test_a_players_edit_of_our_flags_is_put_back_and_reported_once(play):
    await edit_flags(play, "alice")

    assert (play.sheet("surges").pool, play.world.sheet(ANA)["pool"]) == (1, 1)
    assert [text.split()[0] for text in play.notices()] == ["Alice"]


# Effects that do not land


async def test_a_vetoed_change_is_reported_and_blocks_nothing(play):
    play.world.veto = "A module said no."
    failed = await play.do(**await play.risk_an_effort())
    assert play.the(Character, ANA).hp == PLENTY

    play.world.veto = ""
    await play.do("undo", entry=failed["entry"])

    (notice,) = play.notices()
    assert "Ana (HP -12) (mana -12) failed. A module said no." in notice
    assert (play.values()[HP], play.the(Character, ANA).hp) == (PLENTY, PLENTY)
    assert play.table.pending == {}


async def test_a_change_for_an_actor_that_is_gone_blocks_nothing(play):
    verdict = await play.risk_an_effort()
    await play.settle()
    await play.link.close()
    await play.table.submit(verdict)
    del play.world.actors[ANA]

    await play.reconnect()

    assert play.the(Character, ANA).status == "retired"
    assert "Ana’s actor is gone" in play.notices()[0]
    assert play.table.pending == {}


async def test_undo_cancels_a_change_that_was_never_sent(play):
    verdict = await play.risk_an_effort()
    await play.tell("release")
    failed = await play.table.submit(verdict)
    await play.do("undo", entry=failed.number)

    await play.reconnect()

    assert "marker" not in play.world.actors[ANA]["flags"]
    assert play.the(Character, ANA).hp == PLENTY


async def test_a_change_that_a_stalled_write_overwrote_is_reported_once(play):
    await play.edit({"system.xp": 10})
    await play.do("surges.desperate", who=ANA)
    stalled = deepcopy(play.world.actors[ANA])
    second = await play.do("surges.desperate", who=ANA)

    play.world.actors[ANA] = stalled
    await play.edit()
    await play.reconnect()

    (notice,) = play.notices()
    assert f"overwrote what entry {second['entry']} changed on Ana" in notice
    assert play.world.sheet(ANA)["temporary"] == 2


async def test_undo_reaches_past_a_command_that_never_arrived(play):
    await play.do("surges.mythic", who=ANA)
    await play.link.request("lookup")

    await play.do("undo")

    assert play.sheet("surges").pool == 1


# Pause


async def test_nothing_in_foundry_counts_during_a_pause(start):
    play = await start("vitality")
    await play.tick(0)
    await play.do("table.pause")
    last = play.table.last

    await play.link.roll(ANA, 5)
    await play.edit({HP: 0})
    await play.tick(600)
    assert (play.table.last, play.table.meta.clock) == (last, 600)
    await play.tick(0)
    await play.do("table.pause", paused=False)

    assert (play.the(Clock).seconds, play.sheet("vitality").vitality) == (0, 10)
    assert play.the(Character, ANA).hp == 0


async def test_a_change_that_is_owed_lands_during_a_pause(play):
    verdict = await play.risk_an_effort()
    await play.tell("release")
    await play.table.submit(verdict)
    await play.do("table.pause")

    await play.reconnect()

    assert play.values()[HP] == PLENTY - 12
