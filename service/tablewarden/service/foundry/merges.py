"""Noticing that a roll has moved, on its card or to another.

Foundry says only that one message gained a roll and that another was deleted, in either order.
"""

import time
from collections.abc import Iterable, Sequence

from tablewarden.rules import Group, Roll, throws_of, total_of
from tablewarden.service.systems.readings import Test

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
