"""Chat messages become rolls in the ledger, which then follow their cards."""

import time
from typing import Any

import structlog

from tablewarden.rules import (
    MAX_NAME,
    Audience,
    CardTest,
    Character,
    Command,
    DeleteCard,
    Refusal,
    Roll,
    RollDice,
    RollSeveral,
    SystemCard,
    UpdateCard,
    from_rulesets,
    parse,
    read_only,
    rolls_on_card,
    rulebook_of,
)
from tablewarden.service.foundry.amendments import is_contradicted
from tablewarden.service.foundry.audience import audience_of
from tablewarden.service.foundry.editors import name_of
from tablewarden.service.foundry.merges import Merges, modifier_of, pair_up
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.speakers import Roller, Speakers
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.frames import Message
from tablewarden.service.systems.documents import at, text
from tablewarden.service.systems.readings import (
    OTHER_ROLLS,
    D10Pool,
    Reading,
    Test,
    UnreadableError,
)
from tablewarden.service.tables.outbox_items import roll_id
from tablewarden.service.views.cache import ViewCache

CLOCK_SKEW_MS = 3_600_000
"""How far Foundry's clock may run ahead of ours before its times are taken for a mistake."""

log = structlog.get_logger()


def believable(foundry_time: float, otherwise: float) -> float:
    """A time for the cursor. One in the future would hide every missed roll until that day."""
    return foundry_time if foundry_time <= time.time() * 1000 + CLOCK_SKEW_MS else otherwise


class ReportedCard:
    """A reported message, with what all of its rolls share."""

    def __init__(self, fact: Message, gms: set[str]) -> None:
        self.fact = fact
        self.id, self.author = (text(fact.message.get(key)) for key in ("_id", "author"))
        self.audience: Audience = audience_of(fact, gms)
        self.blind = fact.message.get("blind") is True

    def command(self, do: str, id: str, roller: Roller, **fields: Any) -> dict[str, Any]:
        shared = {"message": self.id, "audience": self.audience, "blind": self.blind}
        return {"do": do, "id": id, "late": self.fact.late, **roller._asdict(), **shared, **fields}

    def roll(self, id: str, test: Test, roller: Roller, owners: Audience) -> RollDice:
        """Raises a `Refusal` for a number out of range."""
        command = self.command(
            RollDice.do,
            id,
            roller,
            name=test.label[:MAX_NAME],
            modifier=modifier_of(test),
            repeat=test.reroll,
            groups=test.groups,
            **test.model_dump(include={"best", "fixed", "dc", "kind", "margins", "private"}),
            blind=self.blind or test.blind,
            audience=self.audience.within(owners) if test.private else self.audience,
        )
        roll = parse(command)
        assert isinstance(roll, RollDice)
        return roll


class Messages:
    def __init__(self, cache: WorldCache, outbox: Outbox, view_cache: ViewCache) -> None:
        self._cache, self._table = cache, cache.table
        self._outbox, self._view_cache = outbox, view_cache
        self._speakers, self._merges = Speakers(cache), Merges(cache.table)
        if (cursor := self._table.meta.cursor) and self._table.opened_with:
            last_played = self._table.opened_with[-1].at * 1000
            self._table.remember(cursor=believable(cursor, last_played))

    def in_play(self) -> tuple[str, ...]:
        """The messages whose edits would still matter."""
        rolls = self._table.state.all(Roll)
        return tuple(sorted({roll.message for roll in rolls if roll.has_card}))

    async def on_message(self, fact: Message) -> int:
        """Returns how many new rolls it held."""
        card, recorded = ReportedCard(fact, set(self._cache.gms())), 0
        if 0 < len(card.id) <= MAX_NAME and not self._cache.paused:
            reading = await self._read(card)
            if fact.edited or fact.late:
                await self._recall(card, reading)
            if reading and fact.edited:
                await self._take_merged(card, reading)
            await self._follow(card, reading)
            if reading and not fact.history:
                recorded = await self._record(card, reading)
            self._view_cache.follow_card(card.id, card.audience)
            if reading and reading.deeds and (recorded or not fact.edited):
                await self._take_deeds(card, reading)
        created = at(fact.message, "_stats.createdTime")
        if isinstance(created, int | float) and 0 <= created < 2**53 and not fact.edited:
            latest = max(believable(created, time.time() * 1000), self._table.meta.cursor or 0)
            self._table.remember(cursor=latest)
        return recorded

    async def on_deleted(self, message: str) -> None:
        self._view_cache.follow_card(message, None)
        lost = self._recorded(message)
        for roll in lost:
            await self._merges.on_deleted(roll)
        if lost:
            await self._table.submit(DeleteCard(message=message))

    # Reading

    async def _read(self, card: ReportedCard) -> Reading | None:
        try:
            if card.fact.too_large:
                raise UnreadableError("it is larger than 500,000 characters")
            return self._cache.profile.cards.read(card.fact.message, card.fact.actor)
        except UnreadableError as error:
            log.warning("unreadable message", table=self._table.id, cause=str(error))
            await self._unusable(card, f"{error}.")
            return None

    async def _unusable(self, card: ReportedCard, cause: str) -> None:
        if not card.fact.history:
            whose = f" of {card.fact.actor.name}’s" if card.fact.actor else ""
            problem = f"A roll{whose} has no buttons and counts for nothing: {cause}"
            await self._cache.tell_gm("failure", problem, once=f"unusable:{card.id}")

    async def _recall(self, card: ReportedCard, reading: Reading | None) -> None:
        """Brings a card's older rolls back into memory, those that moved to it included."""
        places = [test.index for test in reading.tests] if reading else [0]
        ids = [roll_id(card.id, place) for place in places]
        if reading is None or reading.pool:
            ids.append(roll_id(card.id, None))
        for id in ids:
            await self._table.recall((Roll.record, id))
            if (Roll.record, id) not in self._table.state and card.fact.edited:
                await self._merges.recall_moved_to(id)

    def _recorded(self, message: str) -> list[Roll]:
        return rolls_on_card(read_only(self._table.state), message)

    def _pairs(self, card: ReportedCard, reading: Reading) -> dict[int, Roll]:
        recorded = (roll for roll in self._recorded(card.id) if not roll.counts_hits)
        return pair_up(reading.tests, recorded)

    def _unrecorded(self, card: ReportedCard, reading: Reading) -> list[Test]:
        known = self._pairs(card, reading)
        return [test for test in reading.tests if test.index not in known and self._keeps(test)]

    def _keeps(self, test: Test) -> bool:
        """Every d20 test is recorded, and any other roll only if a ruleset takes it."""
        on = rulebook_of(self._table.state).on
        return test.index < OTHER_ROLLS or any(r.takes(test.kind, test.groups[0].sides) for r in on)

    async def _take_merged(self, card: ReportedCard, reading: Reading) -> None:
        """Moves to an edited card the rolls that it has gained from another."""
        speaker = card.fact.actor
        who = self._cache.character_of(speaker.uuid, speaker.original) if speaker else None
        for test in self._unrecorded(card, reading):
            await self._merges.take_test(card.id, test, test.actor or who)
        if reading.pool and not self._has_pool(card):
            await self._merges.take_pool(card.id, reading.pool, who)

    # New rolls

    def _has_pool(self, card: ReportedCard) -> bool:
        return any(roll.counts_hits for roll in self._recorded(card.id))

    async def _record(self, card: ReportedCard, reading: Reading) -> int:
        """Returns how many rolls were new to the ledger."""
        count = await self._record_tests(card, self._unrecorded(card, reading))
        if reading.pool and await self._record_pool(card, reading.pool):
            count += 1
        return count

    async def _record_tests(self, card: ReportedCard, tests: list[Test]) -> int:
        made = [roll for test in tests if (roll := await self._new_roll(card, test))]
        if not made:
            return 0
        command = made[0] if len(made) == 1 else RollSeveral(rolls=tuple(made))
        is_new = await self._submit_once(card, command, made[0].id)
        if card.fact.edited:
            self._merges.on_added(roll.id for roll in made)
        return len(made) if is_new else 0

    async def _record_pool(self, card: ReportedCard, pool: D10Pool) -> bool:
        if self._has_pool(card) or not (roller := await self._roller(card, None)):
            return False
        id = roll_id(card.id, None)
        fields = pool.model_dump(exclude={"label"}, exclude_defaults=True)
        thrown = card.command("roll.pool", id, roller, name=pool.label[:MAX_NAME], **fields)
        return await self._submit_once(card, thrown, id)

    async def _roller(self, card: ReportedCard, named: str | None) -> Roller | None:
        return await self._speakers.roller(card.fact, card.author, named)

    async def _new_roll(self, card: ReportedCard, test: Test) -> RollDice | None:
        id, roller = roll_id(card.id, test.index), await self._roller(card, test.actor)
        if taken := self._table.state.get(Roll, id):
            if taken.message != card.id:
                return None  # The roll has been merged into another card.
            # An earlier roll of this card has the id, and has since moved to another place on it.
            id = roll_id(f"{card.id}+{self._table.last}", test.index)
        try:
            return card.roll(id, test, roller, self._owners(roller)) if roller else None
        except Refusal as refusal:
            await self._unusable(card, refusal.message)
            return None

    async def _submit_once(
        self, card: ReportedCard, command: Command | dict[str, Any], id: str
    ) -> bool:
        """Returns whether the command made a new entry."""
        last = self._table.last
        entry = await self._table.submit(command, id=f"roll:{id}")
        if entry.result == "invalid":
            await self._unusable(card, entry.message)
        return entry.number > last

    # Rolls that are already recorded

    async def _follow(self, card: ReportedCard, reading: Reading | None) -> None:
        if not self._recorded(card.id):
            return
        pairs = self._pairs(card, reading) if reading else {}
        try:
            tests = reading and tuple(
                self._as_shown(card, test, pairs[test.index])
                for test in reading.tests
                if test.index in pairs
            )
        except Refusal as refusal:
            await self._unusable(card, refusal.message)
            tests = None
        update = UpdateCard(
            message=card.id,
            tests=tests,
            pool=reading.pool.faces if reading and reading.pool else (),
            audience=card.audience,
            blind=card.blind,
            player=self._player(card.fact.editor),
            amending=self._outbox.is_amending(card.id),
        )
        await self._table.submit(update)

    def _as_shown(self, card: ReportedCard, test: Test, roll: Roll) -> CardTest:
        roller = Roller(roll.who, roll.actor)
        return CardTest(
            place=test.index,
            roll=card.roll(roll.id, test, roller, self._owners(roller)),
            extra=test.extra,
            contradicted=is_contradicted(self._cache.profile, card.fact.message, test, roll),
        )

    def _owners(self, roller: Roller) -> Audience:
        return self._table.state.the(Character, roller.who).private

    def _player(self, editor: str | None) -> str:
        """The name of who edited a card, unless it is known that a GM did."""
        user = self._table.meta.user(editor)
        return "" if user and user.gm else name_of(user)

    async def _take_deeds(self, card: ReportedCard, reading: Reading) -> None:
        fact, speaker = card.fact, card.fact.actor
        if not (speaker and (card.author in speaker.owners or card.author in self._cache.gms())):
            return
        who = self._cache.character_of(speaker.uuid, speaker.original)
        shown = SystemCard(
            card.id, who, reading.deeds, fact.targets, card.audience, card.author, fact.late
        )
        tx = read_only(self._table.state)
        if not fact.history and (character := tx.get(Character, who)):
            facts = from_rulesets(tx, lambda ruleset: ruleset.card_facts(tx, shown), character)
            for place, command in enumerate(facts):
                await self._table.submit(command, id=f"card:{card.id}:{place}")
        if not fact.late:
            self._view_cache.hint(who, shown)
