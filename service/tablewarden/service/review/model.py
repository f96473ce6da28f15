"""What one viewer may know of a table's history. Nothing here needs filtering again.

The JSON export publishes these fields. `currency` and `ruleset` are labels, to show and no more.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from tablewarden.rules import Flow, Meter

Kind = Literal[
    "spend",
    "gain",
    "request",
    "roll",
    "adjustment",
    "override",
    "undo",
    "refusal",
    "gap",
    "notice",
    "note",
    "event",
    "routine",
]
RequestState = Literal[
    "waiting", "approved", "denied", "accepted", "declined", "withdrawn", "lapsed", "undone"
]
EXCEPTIONS: tuple[Kind, ...] = ("adjustment", "override", "undo", "refusal", "gap", "notice")


@dataclass(frozen=True)
class Person:
    """A character, or the table itself, whose id is empty."""

    id: str
    name: str

    @property
    def order(self) -> tuple[bool, str, str]:
        return not self.id, self.name.casefold(), self.id


@dataclass(slots=True)
class Move:
    who: Person
    currency: str
    currency_id: str
    ruleset: str
    ruleset_id: str
    flow: Flow
    amount: int
    before: int
    after: int
    cause: str


@dataclass(slots=True)
class RollChange:
    """What an entry did to a roll. The outcomes are None where the viewer cannot know them."""

    who: Person
    label: str
    before: float
    after: float
    reroll: bool
    """A spend threw its dice again, whoever paid."""
    succeeded_before: bool | None = None
    succeeded_after: bool | None = None

    @property
    def turned(self) -> bool:
        return self.succeeded_before is False and self.succeeded_after is True


@dataclass(frozen=True)
class Place:
    scene: int
    combat: int | None = None
    """Counted from 1 in each game session."""
    round: int | None = None


@dataclass(slots=True)
class Moment:
    """One entry, in words."""

    id: str
    """A GM's is the entry's number, and a player's is its key."""
    key: str
    """The same in every edition."""
    at: float
    place: Place
    kind: Kind
    rule: str
    ruleset: str
    ruleset_id: str
    by: str
    characters: list[Person]
    lines: list[str]
    moves: list[Move]
    roll: RollChange | None = None
    links: dict[str, str] = field(default_factory=dict)
    """The ids of its `roll`, `request`, `answer`, `undo`, or the `original` that it undid."""
    undone: bool = False
    undoable: bool = False
    """The console's history has an Undo for it."""
    quiet: bool = False
    """A roll on which nothing was spent, or bookkeeping. It is shown only when asked for."""
    spend: bool = False
    """It is counted among the spends and losses, whatever its `kind`."""
    gain: bool = False
    told: bool = True
    """The viewer may read it. If not, its lines say only what their figures show."""
    decision: str | None = None
    """The `moment` of the request that it answers."""

    @property
    def notable(self) -> bool:
        """Likely to belong in a recap."""
        rescued = self.roll is not None and self.roll.after > self.roll.before
        return self.spend and (rescued or "request" in self.links)


@dataclass(slots=True)
class RequestRow:
    """A request, and what became of it."""

    who: Person
    ruleset: str
    ruleset_id: str
    summary: str
    words: str
    cost: str
    asked_at: float
    moment: str | None = None
    bargain: bool = False
    """The GM made it, and the player accepts or declines."""
    state: RequestState = "waiting"
    decided_by: str = ""
    waited: int | None = None
    """In seconds."""
    paid: str = ""
    reply: str = ""
    answer: str | None = None
    """The id of the entry that answered it, which may be in a later game session."""


@dataclass(slots=True)
class Account:
    """One balance over a stretch of play: opening + gained − spent − expired + adjusted = closing.

    What was `lost` to a cap never reached the balance. An undone entry counts as `adjusted`, where
    its undo cancels it.
    """

    who: Person
    currency: str
    currency_id: str
    ruleset: str
    ruleset_id: str
    pool: bool
    """Points under a cap that are there to be spent, so that keeping them is hoarding."""
    opening: int
    closing: int
    gained: int = 0
    spent: int = 0
    expired: int = 0
    adjusted: int = 0
    lost: int = 0
    at_cap: bool = False
    unwanted: bool = False
    """As debt is. What was `spent` of it is told as cleared."""
    causes: Counter[str] = field(default_factory=Counter)
    """What was gained, by cause."""
    uses: Counter[str] = field(default_factory=Counter)
    """What was spent, by use."""
    steps: list[tuple[float, int]] = field(default_factory=list)
    """Each new balance, with its time."""

    @property
    def spent_word(self) -> str:
        return "cleared" if self.unwanted else "spent"


@dataclass(slots=True)
class Spends:
    """Someone's spends and losses, in entries and not in points."""

    who: Person
    made: int = 0
    apart: int = 0
    """Those that took nothing from a balance that the viewer sees."""


@dataclass(slots=True)
class Rerolls:
    who: Person
    made: int = 0
    higher: int = 0
    failures: int = 0
    """Those of a roll that is known to have failed, whose new outcome is known too."""
    turned: int = 0


@dataclass(slots=True)
class Standing:
    """Someone's balances, and what is in force or waiting for them."""

    who: Person
    meters: list[Meter]
    notes: list[str]


@dataclass(slots=True, frozen=True)
class Cap:
    """A balance that is at its cap."""

    who: Person
    currency: str
    currency_id: str
    points: int


@dataclass(slots=True)
class Position:
    """How the table stands at one moment."""

    standings: list[Standing]
    to_play: list[str]
    caps: list[Cap]


@dataclass(slots=True, frozen=True)
class Heading:
    number: int
    """The ledger's chapter, by which a page is asked for."""
    title: str
    session: int | None
    start: float
    ongoing: bool


@dataclass(slots=True)
class Review:
    """One game session, or the play between two."""

    heading: Heading
    start: float
    end: float
    moments: Iterable[Moment]
    is_whole: bool
    """If not, `moments` and the requests are only the latest. The counts are always whole."""
    elsewhere: set[str]
    """The ids that its links name in other chapters."""
    accounts: list[Account]
    spends: list[Spends]
    rerolls: list[Rerolls]
    awarded: set[str]
    closing: Position
    closing_requests: list[RequestRow]
    carried: Position
    """As the next game session began, or else as the table stands now."""
    requests: list[RequestRow]
    """With the answers that were given by then."""
