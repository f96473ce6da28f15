"""Noticing that a roll has moved, on its card or to another.

Foundry says only that one message gained a roll and that another was deleted, in either order.
"""

import time
from collections.abc import Iterable, Sequence
from functools import partial

from tablewarden.rules import Group, MoveRoll, Roll, Undo, throws_of, total_of
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.systems.readings import D10Pool, Test
from tablewarden.service.tables.outbox_items import roll_id
from tablewarden.service.tables.table import Table

MERGE_SECONDS = 5
"""Further apart than this, two equal rolls are taken to be two rolls."""


class RecentRolls:
    """Rolls that have just been added to a card, or just been deleted with one."""

    def __init__(self) -> None:
        self._since: dict[str, float] = {}

    def add(self, id: str) -> None:
        self._since = {each: self._since[each] for each in self.ids()}
        self._since[id] = time.monotonic()

    def ids(self) -> list[str]:
        oldest = time.monotonic() - MERGE_SECONDS
        return [id for id, since in self._since.items() if since >= oldest]


class Merges:
    """Moves a roll in the ledger when a module merges it into another card."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._added, self._deleted = RecentRolls(), RecentRolls()

    def on_added(self, ids: Iterable[str]) -> None:
        """An edited card has gained these rolls, which may yet prove to be copies."""
        for id in ids:
            self._added.add(id)

    async def on_deleted(self, roll: Roll) -> None:
        """A roll's card is gone. It moves to a copy that was just made, or else waits for one."""
        copy = None if roll.counts_hits else self._recent_copy_of(roll)
        if copy is None:
            self._deleted.add(roll.id)
            return
        if copy.taken or copy.barred:  # The copy took what waited for the next roll.
            await self._table.submit(Undo(entry=copy.entry, refund=True))
        await self._move(roll, copy.message, copy.place)

    async def take_test(self, message: str, test: Test, who: str | None) -> None:
        """Moves here a roll that was just deleted, if a card's new test is a copy of it."""
        for roll in self._tests(self._deleted):
            if roll.deleted and roll.who == who and is_copy(test.groups, modifier_of(test), roll):
                await self._move(roll, message, test.index)
                return

    async def take_pool(self, message: str, pool: D10Pool, who: str | None) -> None:
        """A pool moves before its first card is deleted, or its botch would count twice."""
        pools = (r for r in self._table.state.all(Roll) if r.counts_hits and r.who == who)
        latest = max(pools, key=lambda roll: roll.entry, default=None)
        if latest and latest.faces == pool.faces:
            await self._move(latest, message, None)

    async def recall_moved_to(self, id: str) -> None:
        """Brings back into memory any roll that moved to the place which this roll id names."""
        if move := await self._table.read(partial(Ledger.find, id=f"moved:{id}")):
            await self._table.recall((Roll.record, str(move.command["roll"])))

    def _recent_copy_of(self, roll: Roll) -> Roll | None:
        for copy in self._tests(self._added):
            is_later = copy.who == roll.who and copy.entry > roll.entry
            is_elsewhere = copy.message != roll.message
            if is_later and is_elsewhere and is_copy(copy.thrown, copy.modifier, roll):
                return copy
        return None

    def _tests(self, recent: RecentRolls) -> list[Roll]:
        rolls = (self._table.state.get(Roll, id) for id in recent.ids())
        return [roll for roll in rolls if roll and not roll.counts_hits]

    async def _move(self, roll: Roll, message: str, place: int | None) -> None:
        """The entry's id is how the roll is found from its new card, once it has left memory."""
        move, last = MoveRoll(roll=roll.id, message=message, place=place), self._table.last
        entry = await self._table.submit(move, id=f"moved:{roll_id(message, place)}")
        if entry.number <= last:  # An earlier move to this place has taken the id.
            await self._table.submit(move)


def is_copy(groups: Iterable[Group], modifier: float, roll: Roll) -> bool:
    """A copy may have been taken before or after a spend on the roll."""
    modifiers = (roll.modifier, roll.modifier + roll.extra)
    return throws_of(groups) in (throws_of(roll.thrown), roll.faces) and modifier in modifiers


def modifier_of(test: Test) -> float:
    return round(test.total - total_of(test.groups, test.best), 6)


def pair_up(tests: Sequence[Test], recorded: Iterable[Roll]) -> dict[int, Roll]:
    """By a test's index, the roll that it shows. Equal dice count for more than an equal place."""

    def has_its_dice(test: Test, roll: Roll) -> bool:
        its_own = test.actor in (None, roll.who, roll.actor)
        return its_own and is_copy(test.groups, modifier_of(test), roll)

    def has_its_place(test: Test, roll: Roll) -> bool:
        return test.index == roll.place

    pairs: dict[int, Roll] = {}
    left = sorted(recorded, key=lambda roll: roll.deleted)
    for signs in ((has_its_place, has_its_dice), (has_its_dice,), (has_its_place,)):
        for test in (test for test in tests if test.index not in pairs):
            if roll := next((r for r in left if all(sign(test, r) for sign in signs)), None):
                pairs[test.index] = roll
                left = [other for other in left if other is not roll]
    return pairs
