"""What a game system's profile reads from Foundry's documents, and what it is asked to write."""

from typing import NamedTuple

from tablewarden.rules import Deed, Group, RollKind, Source, Value
from tablewarden.service.protocol.world import Json

OTHER_ROLLS = 500
"""More than the d20 tests that a message may have."""


class UnreadableError(ValueError):
    """A message that is not what its game system writes. It is skipped, never guessed at."""


class Test(Value):
    """A roll whose total is its kept dice plus a modifier."""

    index: int
    """D20 tests count from 0, and other rolls from OTHER_ROLLS, so neither shifts the other."""
    label: str
    """Plain text, with nothing in it that the card hides from players."""
    groups: tuple[Group, ...]
    """The dice that a reroll throws again. A d20 test's other dice are part of its modifier."""
    best: bool = False
    """Only the best group counts."""
    total: int | float
    fixed: str = ""
    """Why the dice cannot be thrown again, for the player."""
    dc: int | None = None
    """For the GM: the card may hide it from players."""
    reroll: bool = False
    """The game system's own reroll of an earlier message. No waiting spend is due on it."""
    kind: RollKind = "check"
    margins: dict[int, int] = {}
    """By the dice's total: the least by which a success passes the DC, where that is not 0.

    A face that always succeeds has -MAX_NUMBER, and one that always fails has MAX_NUMBER.
    """
    extra: int | float = 0
    """The part of the total that is Tablewarden's own term."""
    actor: str | None = None
    """The UUID of whose roll it is, where that is not the speaker."""
    blind: bool = False
    """The card hides it from its roller, though the message is not blind."""
    private: bool = False
    """The card hides it from all but the GM and its roller, though the message may be public."""


class D10Pool(Value):
    """A roll of d10s."""

    label: str
    faces: tuple[int, ...]
    source: Source | None = None
    """None where the message does not say."""


class Reading(Value):
    tests: tuple[Test, ...] = ()
    pool: D10Pool | None = None
    deeds: tuple[Deed, ...] = ()


class Shown(NamedTuple):
    """The part of a `Test` that an amendment changes."""

    groups: tuple[Group, ...]
    total: int | float
    extra: int | float


class Amendment(Value):
    """How one test of a message should now stand, whatever the message shows at present."""

    index: int
    groups: tuple[Group, ...]
    total: int | float
    extra: int = 0
    """The part of the total that is Tablewarden's: bought bonuses less penalties."""
    source: str = ""
    """What that part is called in the formula. A user may have written it."""


class Amended(Value):
    update: Json
    """For `message.update`, by dotted path. Empty if the message already stands so."""
    advice: tuple[str, ...] = ()
    """What the game system did or left out because of the first roll, for the GM to put right."""


class SpentUse(Value):
    """A daily spell or ability that has been used, and how to give one use back."""

    id: str
    label: str
    document: str
    path: str
    amount: int
    floor: int | None = None
    ceiling_path: str | None = None
