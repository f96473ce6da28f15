"""What the rules give an interface to draw, so that the interface needs to know no rule."""

from dataclasses import dataclass
from typing import Literal

from tablewarden.rules.values import AnyJson, CompactValue, Json, Value

InputType = Literal[
    "integer", "number", "text", "paragraph", "lines", "boolean", "choice", "choices"
]


class Choice(Value):
    value: str
    label: str


# A table holds hundreds of these, so they are plain classes, at a tenth of a model's size.


@dataclass(frozen=True, slots=True, kw_only=True)
class Input:
    """One control of a form. `lines` gives a list of strings, one a line; so does `choices`."""

    name: str
    """Where the value goes. Dots nest: `set.surges.pool`."""
    label: str
    type: InputType
    value: AnyJson = None
    required: bool = False
    choices: tuple[Choice, ...] = ()
    min: int | None = None
    max: int | None = None
    hint: str = ""


@dataclass(frozen=True, slots=True)
class Price:
    points: int
    """The change to the balance: below 0 for a cost."""
    icon: str
    currency: str
    """Names the meter that it changes."""
    worded: bool = False
    """The rules have their own words for it, so the offer's `cost` is shown in its place."""


@dataclass(slots=True, kw_only=True)  # Not frozen, which would treble the cost of making one.
class Offer:
    """Something that a user may do now, or the reason why they may not."""

    key: str
    """Made of the command's name and ids, so that focus and drafts survive a redraw."""
    label: str
    command: Json
    """Ready to send. The inputs that the user changes are merged over it."""
    inputs: tuple[Input, ...] = ()
    icon: str = ""
    """A Font Awesome name, or an image's path in Foundry. A user may have written it."""
    cost: str = ""
    price: Price | None = None
    """The same cost, where a number and an icon can say it."""
    hint: str = ""
    unavailable: str = ""
    """Why not, with the numbers. Empty when the command would be accepted."""
    forcible: bool = False
    """The GM may pass that refusal by adding `force`."""
    asks: bool = False
    """It becomes a request to the GM."""
    confirm: str = ""
    """A question to put before sending, for a costly choice."""
    button: str = ""
    """What its form's button says, if not the label."""
    form: Json | None = None
    """A question to ask as it is opened. The reply has a `command`, and `inputs` or `lines`."""
    group: str = ""
    """A heading that related offers share."""
    group_key: str = ""
    """Tells groups apart, since two may have the same heading."""
    prominent: bool = False
    """Shown at all times; other offers may wait behind their group's heading."""
    shortcut: str = ""
    """Names a spend on a roll, whichever the roll, so that a macro can find it again."""
    pick: str = ""
    """An input of its form whose choices can each be a button, with the rest left as they are."""


class Meter(CompactValue):
    """A balance at a glance, and the details that go with it."""

    label: str
    value: int
    max: int | None = None
    details: tuple[str, ...] = ()
    currency: str = ""
    icon: str = ""
    words: str = ""
    """Such as "4 surges", if it is counted in points."""
    temporary: int = 0
    """How much of the value will end. `max` does not limit it."""
    held: int = 0
    """How much of the value waits on requests."""
    debt_of: str = ""
    """The currency that it is owed in, if it is a debt."""
    adjustable: bool = False
    """The GM may send `point.add` and `point.take` for its currency."""

    def for_others(self) -> "Meter":
        """What players who do not own it may see of a shared balance."""
        return self.model_copy(update={"details": (), "held": 0})


class Condition(Value):
    """A lasting state that shows on the token and, where the game system can, takes effect."""

    id: str
    label: str
    text: str = ""
    amount: int = 0
    """Its size, where it has one: hit points lost, say."""
