"""Chat messages become rolls in the ledger, which then follow their cards."""

import time
from collections.abc import Iterable
from typing import Any

import structlog

from tablewarden.rules import Command, Refusal, parse
from tablewarden.rules.common.cards import CardTest, DeleteCard, MoveRoll, UpdateCard
from tablewarden.rules.common.dice import TERMS, RollD20, RollSeveral
from tablewarden.rules.core import rolls
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import D20, Character, Pool, Roll
from tablewarden.rules.sight import Sight
from tablewarden.rules.values import MAX_NAME
from tablewarden.service.chores import roll_id
from tablewarden.service.foundry.amendments import is_contradicted
from tablewarden.service.foundry.audience import audience
from tablewarden.service.foundry.merges import RecentRolls, is_copy
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.speakers import Roller, Speakers
from tablewarden.service.foundry.stage import Stage
from tablewarden.service.protocol.inbound import Message
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems.documents import at, text
from tablewarden.service.systems.readings import D20Test, Reading, UnreadableError
from tablewarden.service.views.blocks import Hint
from tablewarden.service.views.board import Board

CLOCK_SKEW_MS = 3_600_000
"""How far Foundry's clock may run ahead of ours before its times are taken for a mistake."""

log = structlog.get_logger()


def believable(foundry_time: float, otherwise: float) -> float:
    """A cursor in the future would hide every missed roll until that day came."""
    return foundry_time if foundry_time <= time.time() * 1000 + CLOCK_SKEW_MS else otherwise


class Card:
    """A reported message, with what all of its rolls share."""

    def __init__(self, fact: Message, gms: set[str]) -> None:
        self.fact = fact
        self.id, self.author = (text(fact.message.get(key)) for key in ("_id", "author"))
        self.sight: Sight = audience(fact, gms)
        self.blind = fact.message.get("blind") is True

    def command(self, do: str, id: str, roller: Roller, **fields: Any) -> dict[str, Any]:
        shared = {"message": self.id, "sight": self.sight, "blind": self.blind}
        return {"do": do, "id": id, "late": self.fact.late, **roller._asdict(), **shared, **fields}

    def d20(self, test: D20Test, roller: Roller, owners: Sight) -> RollD20:
        """Raises a `Refusal` for a number out of range."""
        command = self.command(
            RollD20.do,
            roll_id(self.id, test.index),
            roller,
            name=test.label[:MAX_NAME],
            modifier=round(test.total - min(max(test.d20, test.least), test.most), 6),
            repeat=test.reroll,
            **test.model_dump(include={"faces", "mode", "dc", "initiative", *TERMS}),
            blind=self.blind or test.blind,
            sight=self.sight.within(owners) if test.private else self.sight,
        )
        roll = parse(command)
        assert isinstance(roll, RollD20)
        return roll


class Messages:
    def __init__(self, stage: Stage, outbox: Outbox, board: Board) -> None:
        self._stage, self._table, self._outbox, self._board = stage, stage.table, outbox, board
        self._speakers = Speakers(stage)
        self._added, self._deleted = RecentRolls(), RecentRolls()
        if (cursor := self._table.memo.cursor) and self._table.opened_with:
            last_played = self._table.opened_with[-1].at * 1000
            self._table.remember(cursor=believable(cursor, last_played))

    def in_play(self) -> tuple[str, ...]:
        """The messages whose edits would still matter."""
        at_hand: list[Roll] = [*self._table.state.all(D20), *self._table.state.all(Pool)]
        return tuple(sorted({roll.message for roll in at_hand if roll.has_card}))

    async def hear(self, fact: Message) -> int:
        """Returns how many new rolls it held."""
        card, recorded = Card(fact, set(self._stage.gms())), 0
        if 0 < len(card.id) <= MAX_NAME and not self._stage.paused:
            reading = await self._read(card)
            if fact.edited or fact.late:
                await self._recall(card, reading)
            if reading and not fact.history:
                recorded = await self._record(card, reading)
            if not recorded or fact.edited:
                await self._follow(card, reading)
            self._hint(card, reading, is_new=bool(recorded) or not fact.edited)
        created = at(fact.message, "_stats.createdTime")
        if isinstance(created, int | float) and 0 <= created < 2**53 and not fact.edited:
            latest = max(believable(created, time.time() * 1000), self._table.memo.cursor or 0)
            self._table.remember(cursor=latest)
        return recorded

    async def lose(self, message: str) -> None:
        self._board.follow_card(message, None)
        lost = self._recorded(message)
        for roll in lost:
            added = self._d20s(self._added.ids())
            copies = (each for each in added if each.message != message and each.entry > roll.entry)
            for copy in copies:
                untouched = not (copy.boost or copy.barred or copy.closed or copy.has_bought_dice)
                if isinstance(roll, D20) and untouched and is_copy(copy, roll):
                    await self._move(roll, copy.message, copy.place)
                    break
            else:
                self._deleted.add(roll.id)
        if lost:
            await self._table.submit(DeleteCard(message=message))

    # Reading

    async def _read(self, card: Card) -> Reading | None:
        try:
            if card.fact.too_large:
                raise UnreadableError("it is larger than 500,000 characters")
            return self._stage.profile.read_message(card.fact.message, card.fact.actor)
        except UnreadableError as error:
            log.warning("unreadable message", table=self._table.id, cause=str(error))
            await self._unusable(card, f"{error}.")
            return None

    async def _unusable(self, card: Card, cause: str) -> None:
        if not card.fact.history:
            whose = f" of {card.fact.actor.name}’s" if card.fact.actor else ""
            problem = f"A roll{whose} has no buttons and counts for nothing: {cause}"
            await self._stage.tell_gm("failure", problem, once=f"unusable:{card.id}")

    async def _recall(self, card: Card, reading: Reading | None) -> None:
        places = [test.index for test in reading.tests] if reading else [0]
        for place in places:
            await self._table.recall((D20.record, roll_id(card.id, place)))
        if reading is None or reading.pool:
            await self._table.recall((Pool.record, f"{card.id}.pool"))

    def _recorded(self, message: str) -> list[Roll]:
        return rolls.on_card(Play(self._table.state), message)

    def _d20s(self, ids: Iterable[str]) -> list[D20]:
        return [roll for id in ids if (roll := self._table.state.get(D20, id))]

    # New rolls

    async def _record(self, card: Card, reading: Reading) -> int:
        recorded = self._recorded(card.id)
        known = {roll.place for roll in recorded if isinstance(roll, D20)}
        tests = [test for test in reading.tests if test.index not in known]
        made = [roll for test in tests if (roll := await self._new_d20(card, test))]
        count = 0
        if made:
            command = made[0] if len(made) == 1 else RollSeveral(rolls=tuple(made))
            count += len(made) * await self._submit_once(card, command, made[0].id)
            for roll in made if card.fact.edited else ():
                self._added.add(roll.id)
        if reading.pool and not any(isinstance(roll, Pool) for roll in recorded):
            count += await self._new_pool(card, reading)
        return count

    async def _new_d20(self, card: Card, test: D20Test) -> RollD20 | None:
        roller = await self._speakers.roller(card.fact, card.author, test.actor)
        if roller is None or self._table.state.get(D20, roll_id(card.id, test.index)):
            return None
        try:
            made = card.d20(test, roller, self._owners(roller))
        except Refusal as refusal:
            await self._unusable(card, refusal.message)
            return None
        for roll in self._d20s(self._deleted.ids() if card.fact.edited else ()):
            if roll.deleted and is_copy(made, roll):
                await self._move(roll, card.id, test.index)
                return None
        return made

    async def _new_pool(self, card: Card, reading: Reading) -> int:
        pool, id = reading.pool, f"{card.id}.pool"
        roller = await self._speakers.roller(card.fact, card.author, None)
        if pool is None or roller is None:
            return 0
        earlier = (each for each in self._table.state.all(Pool) if each.who == roller.who)
        latest = max(earlier, key=lambda each: each.entry, default=None)
        if card.fact.edited and latest and latest.faces == pool.faces:
            await self._move(latest, card.id, None)  # At once, or its botch would count twice.
            return 0
        made = pool.model_dump(exclude={"label"}, exclude_defaults=True)
        command = card.command("roll.pool", id, roller, name=pool.label[:MAX_NAME], **made)
        return await self._submit_once(card, command, id)

    async def _submit_once(self, card: Card, command: Command | dict[str, Any], id: str) -> bool:
        last = self._table.last
        entry = await self._table.submit(command, id=f"roll:{id}")
        if entry.result == "invalid":
            await self._unusable(card, entry.message)
        return entry.number > last

    async def _move(self, roll: Roll, message: str, place: int | None) -> None:
        await self._table.submit(MoveRoll(roll=roll.id, message=message, place=place))

    # Rolls that are already recorded

    async def _follow(self, card: Card, reading: Reading | None) -> None:
        recorded = self._recorded(card.id)
        if not recorded:
            return
        by_place = {roll.place: roll for roll in recorded if isinstance(roll, D20)}
        try:
            tests = reading and tuple(
                self._as_shown(card, test, by_place[test.index])
                for test in reading.tests
                if test.index in by_place
            )
        except Refusal as refusal:
            await self._unusable(card, refusal.message)
            tests = None
        update = UpdateCard(
            message=card.id,
            tests=tests,
            sight=card.sight,
            blind=card.blind,
            player=self._player(card.fact.editor),
            amending=self._outbox.is_amending(card.id),
        )
        await self._table.submit(update)

    def _as_shown(self, card: Card, test: D20Test, roll: D20) -> CardTest:
        roller = Roller(roll.who, roll.actor)
        return CardTest(
            place=test.index,
            roll=card.d20(test, roller, self._owners(roller)),
            extra=test.extra,
            contradicted=is_contradicted(self._stage.profile, card.fact.message, test, roll),
        )

    def _owners(self, roller: Roller) -> Sight:
        return self._table.state.the(Character, roller.who).private

    def _player(self, editor: str | None) -> str:
        """The name of who edited a card, unless it is known that a GM did."""
        user = next((user for user in self._table.memo.users if user.id == editor), None)
        if user and user.gm:
            return ""
        return (user and user.name.strip()[:MAX_NAME]) or "Someone"

    def _hint(self, card: Card, reading: Reading | None, is_new: bool) -> None:
        fact, speaker = card.fact, card.fact.actor
        self._board.follow_card(card.id, card.sight)
        if not (is_new and reading and reading.suggestions and speaker) or fact.late:
            return
        if card.author in speaker.owners or card.author in self._stage.gms():
            aim: Json = {"targets": list(fact.targets)}
            hints = tuple((s.command | aim, s.subject[:MAX_NAME]) for s in reading.suggestions)
            who = self._stage.character_of(speaker.uuid, speaker.original)
            self._board.hint(who, Hint(card.id, hints, card.sight))
