"""What the service asks the link to do in Foundry. Each kind is harmless to repeat.

The link carries effects out in the order given, and acknowledges each one.
"""

from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import Sides, Value
from tablewarden.service.protocol.world import Json


class Marker(Value):
    """Written to `flags.tablewarden.marker`, with the document's UUID, in the change's own update.

    A change is skipped if a marker with the same epoch and UUID has reached its entry. The flag
    also keeps what the last few changes landed, so that a repeat is acknowledged with the same
    amounts.
    """

    epoch: str
    entry: int


class Delta(Value):
    """An amount to add at a path: to the stored number if there is one, else to the prepared.

    A blank holds 0. A checkbox holds 0 or 1, and is written as a boolean.
    """

    name: str
    path: str
    amount: int
    floor: int | None = None
    ceiling_path: str | None = None
    """The result stops at the prepared number there."""


class Change(Value):
    """Adds to numbers on an actor or item. The acknowledgement gives what landed, by name."""

    kind: Literal["change"] = "change"
    id: str
    document: str
    marker: Marker
    deltas: tuple[Delta, ...]


class EffectChange(Value):
    key: str
    type: Literal["add", "multiply", "override"] = "add"
    value: float


class ActiveEffect(Value):
    key: str
    """Kept in the effect's `flags.tablewarden.key`, which marks it as ours."""
    name: str
    description: str = ""
    img: str
    statuses: tuple[str, ...]
    changes: tuple[EffectChange, ...] = ()


class Mirror(Value):
    """Makes an actor match the ledger: its flag and fields in one update, then its effects."""

    kind: Literal["mirror"] = "mirror"
    id: str
    document: str
    marker: Marker
    """Skip the mirror if the flag has the same epoch and actor, and a later entry."""
    flag: Json
    """Replaces `flags.tablewarden.mirror`: only what every player may see."""
    fields: Json = {}
    """The game system's own fields, by path."""
    effects: tuple[ActiveEffect, ...] = ()
    """All of ours that the actor should have. Others of ours are deleted."""


class Die(Value):
    sides: Sides
    """A Fate die has "F", and its faces are -1, 0 and 1."""
    face: int


class SummaryLine(Value):
    """It reads `start`, `strong`, `end`."""

    start: str = ""
    strong: str = ""
    """Such as "1 point"."""
    end: str = ""
    currency: str = ""
    """The one that it is about."""
    icon: str = ""
    omits_speaker: bool = False
    """It is about the card's speaker, whose name is left to the head of the card."""
    is_note: bool = False
    """It is a player's own words, which the GM has shared."""
    balances: tuple[int, ...] = ()
    """The speaker's, before and after."""


class Summary(Value):
    """A card at a glance."""

    title: str = ""
    """In place of the speaker's name."""
    caption: str = ""
    lines: tuple[SummaryLine, ...]
    by_hand: tuple[str, ...] = ()
    """What someone must change in Foundry, since the game system cannot take it."""


class Card(Value):
    """Posts a chat card, unless a message with this id exists."""

    kind: Literal["card"] = "card"
    id: str
    message: str
    content: str
    """HTML, with users' text escaped."""
    speaker: str | None = None
    """An actor's UUID."""
    whisper: tuple[str, ...] = ()
    dice: tuple[Die, ...] = ()
    """For Dice So Nice, to the card's audience."""
    entry: int | None = None
    """Kept in `flags.tablewarden.entry`, if the GM can undo it from the card."""
    summary: Summary | None = None
    """Kept in `flags.tablewarden.summary`, and drawn in place of the content."""


class Amend(Value):
    """Amends a posted roll: the link asks `amendment` with the message, and applies the update.

    The update keeps Tablewarden's lines for the card in `flags.tablewarden.notes`, as plain text
    by entry number, and marks those of undone entries in `flags.tablewarden.undone`. A spend
    may also have a summary in `flags.tablewarden.sources`. They are
    drawn only where the message's content is visible.
    """

    kind: Literal["amend"] = "amend"
    id: str
    message: str
    dice: tuple[Die, ...] = ()
    """For Dice So Nice, to those who can see the message's content."""


class Initiative(Value):
    """Moves an actor in the combat that holds it, with a marker on the combatant."""

    kind: Literal["initiative"] = "initiative"
    id: str
    document: str
    marker: Marker
    add: float | None = None
    """Added to its initiative. Without it, the actor moves to just before the acting combatant,
    and the turn passes to it."""
    rolled: float | None = None
    """The total that the roll had, which tells its combat from others that hold the actor."""


class Grant(Value):
    """Makes sure that an actor has a copy of an item, under a given id, or no longer has it."""

    kind: Literal["grant"] = "grant"
    id: str
    document: str
    source: str
    item: str
    present: bool


Effect = Annotated[Change | Mirror | Card | Amend | Initiative | Grant, Field(discriminator="kind")]
