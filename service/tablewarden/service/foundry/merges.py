"""Noticing that a module has merged a roll into another card.

Foundry says only that one message gained a roll and that another was deleted, in either order.
"""

import time

from tablewarden.rules.common.dice import RollD20
from tablewarden.rules.core.records import D20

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


def is_copy(copy: D20 | RollD20, roll: D20) -> bool:
    """A copy may have been taken before or after a spend on the roll."""
    modifiers = (roll.modifier, roll.modifier + roll.extra)
    same_dice = copy.faces in (roll.thrown, roll.faces)
    return copy.who == roll.who and same_dice and copy.modifier in modifiers
