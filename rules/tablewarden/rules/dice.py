"""Groups of dice, each with the rules by which it is thrown and counted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules.values import MAX_COUNT, CompactValue

MAX_THROWS = 2_000
"""In one group. A die that would explode past this stops."""

Sides = Annotated[int, Field(ge=1, le=MAX_COUNT)] | Literal["F"]
"""A Fate die, "F", shows -1, 0 or 1."""
Dice = Callable[[Sides], int]
"""Throws one die, and gives the face that it shows."""


def faces_of(sides: Sides) -> range:
    return range(-1, 2) if sides == "F" else range(1, sides + 1)


class Group(CompactValue):
    """Dice of one size that were thrown together, such as the `2d20kh` of a formula."""

    sides: Sides
    number: Annotated[int, Field(ge=1, le=MAX_THROWS)] = 1
    faces: tuple[int, ...] = Field(max_length=MAX_THROWS)
    """Every throw in order: a die, its replacement or explosions, then the next die."""
    keep: Literal["highest", "lowest"] | None = None
    """Only that one die counts."""
    explodes: bool = False
    """A highest face adds another throw to its die."""
    again_up_to: int | None = None
    """A first throw of this or less is replaced, once."""
    least: int | None = None
    most: int | None = None
    """With `least`, the range that a die counts as."""

    def model_post_init(self, context: object) -> None:
        """Checks its faces. A validator would check them again at each change of their roll."""
        super().model_post_init(context)
        if self.explodes and self.sides == 1:
            raise ValueError("a die with one side cannot explode")
        possible = faces_of(self.sides)
        if wrong := [face for face in self.faces if face not in possible]:
            raise ValueError(f"faces: a d{self.sides} cannot show {wrong[0]}")
        needed = sum(map(len, self.dice))
        if needed != len(self.faces):
            raise ValueError(f"faces: these dice take {needed} throws, not {len(self.faces)}")

    @property
    def dice(self) -> tuple[tuple[int, ...], ...]:
        """The throws of each die."""
        if not self.explodes and self.again_up_to is None and len(self.faces) == self.number:
            return tuple(zip(self.faces))
        faces, lowest = iter(self.faces), faces_of(self.sides)[0]
        return tuple(self._throw(lambda _: next(faces, lowest), self.number))

    def _throw(self, dice: Dice, number: int) -> Iterator[tuple[int, ...]]:
        highest, thrown = faces_of(self.sides)[-1], 0
        for left in range(number, 0, -1):
            throws = [dice(self.sides)]
            if self.is_replaced(throws[0]) and thrown + left < MAX_THROWS:
                throws.append(dice(self.sides))
            room = MAX_THROWS - thrown - left
            while self.explodes and throws[-1] == highest and len(throws) <= room:
                throws.append(dice(self.sides))
            thrown += len(throws)
            yield tuple(throws)

    def is_replaced(self, first_throw: int) -> bool:
        return self.again_up_to is not None and first_throw <= self.again_up_to

    def shown(self, throws: Sequence[int]) -> int:
        """What one die's throws add up to, without one that was replaced."""
        return sum(throws[1:] if len(throws) > 1 and self.is_replaced(throws[0]) else throws)

    def counted(self, throws: Sequence[int]) -> int:
        value = self.shown(throws)
        value = value if self.least is None else max(value, self.least)
        return value if self.most is None else min(value, self.most)

    @property
    def kept(self) -> tuple[tuple[int, ...], ...]:
        """The dice that count."""
        if self.keep is None:
            return self.dice
        return ((max if self.keep == "highest" else min)(self.dice, key=self.shown),)

    @property
    def total(self) -> int:
        rules = (self.keep, self.again_up_to, self.least, self.most)
        if rules == (None, None, None, None) and not self.explodes:
            return sum(self.faces)
        return sum(map(self.counted, self.kept))

    def with_dice(self, dice: Iterable[Sequence[int]], **rules: object) -> "Group":
        """The same kind of group with other dice, each given as its throws."""
        each = list(dice)
        thrown = {"number": len(each), "faces": [face for throws in each for face in throws]}
        return Group.model_validate(self.model_dump() | thrown | rules)

    def thrown_again(self, dice: Dice) -> "Group":
        return self.with_dice(self._throw(dice, self.number))

    def with_advantage(self, dice: Dice) -> "Group":
        """One die gains a second. Disadvantage is cancelled, and its first die counts."""
        if self.keep == "lowest":
            return self.with_dice(self.dice[:1], keep=None)
        if self.number > 1:
            return self
        return self.with_dice((*self.dice, *self._throw(dice, 1)), keep="highest")


def total_of(groups: Iterable[Group], best: bool) -> int:
    """What the dice that count add up to: those of every group, or of the best one."""
    totals = [group.total for group in groups]
    return max(totals) if best else sum(totals)


def throws_of(groups: Iterable[Group]) -> tuple[int, ...]:
    return tuple(face for group in groups for face in group.faces)
