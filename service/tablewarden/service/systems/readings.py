"""What a game system's profile reads from Foundry's documents, and what it is asked to write."""

from tablewarden.rules import Mode, RollKind, Source, Value
from tablewarden.service.protocol.world import Json


class UnreadableError(ValueError):
    """A message that is not what its game system writes. It is skipped, never guessed at."""


class D20Test(Value):
    index: int
    """Its place among the message's tests, from 0."""
    label: str
    """Plain text, with nothing in it that the card hides from players."""
    faces: tuple[int, ...]
    """One die, or two at advantage or disadvantage."""
    mode: Mode
    d20: int
    total: int | float
    dc: int | None = None
    """For the GM: the card may hide it from players."""
    initiative: bool = False
    least: int = 1
    """A lower face counts as this in the total, as in `1d20min10`."""
    most: int = 20
    reroll: bool = False
    """The game system's own reroll of an earlier message. No waiting spend is due on it."""
    kind: RollKind = "check"
    margins: dict[int, int] = {}
    """By face: the least that the total less the DC may be for a success, where that is not 0.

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
    spare_dice: int = 0
    """How many more dice were thrown than `faces` holds, as with Elven Accuracy."""
    rerolled_faces: tuple[int, ...] = ()
    """A die that shows one of these is thrown once more, as with a halfling's luck."""


class Pool(Value):
    """A roll of d10s."""

    label: str
    faces: tuple[int, ...]
    source: Source | None = None
    """None where the message does not say."""


class Suggestion(Value):
    """A command that a card can offer filled in. The service adds who acts, and the target."""

    command: Json
    subject: str = ""
    """The power or item that the card is about."""


class Reading(Value):
    tests: tuple[D20Test, ...] = ()
    pool: Pool | None = None
    suggestions: tuple[Suggestion, ...] = ()


class Amendment(Value):
    """How one test of a message should now stand, whatever the message shows at present."""

    index: int
    faces: tuple[int, ...]
    mode: Mode
    d20: int
    total: int | float
    extra: int = 0
    """The part of the total that is Tablewarden's: bought bonuses less penalties."""


class Amended(Value):
    update: Json
    """For `message.update`, by dotted path. Empty if the message already stands so."""
    advice: tuple[str, ...] = ()
    """What the game system did or left out because of the first roll, for the GM to put right."""


class Use(Value):
    """A daily spell or ability that has been used, and how to give one use back."""

    id: str
    label: str
    document: str
    path: str
    amount: int
    floor: int | None = None
    ceiling_path: str | None = None
