"""One user's view of a table: parts by key, already filtered, ready to draw.

Lists of parts of one kind are drawn in ascending `order`.
"""

from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import CompactValue, Condition, Meter, Offer, Reminder, Value


class TablePart(CompactValue):
    """The head of the panel, under the key `table`."""

    kind: Literal["table"] = "table"
    name: str
    status: str
    """Such as "Game session 4 · scene 2"."""
    ready: bool
    """False until the GM has been through set-up."""
    paused: bool
    rules: str = ""
    """Changes whenever the table's rules do."""
    meters: tuple[Meter, ...]
    session: int | None = None
    """The number of the game session, while one is open."""


class CharacterPart(CompactValue):
    """A character's balances, under the key `character:ID`."""

    kind: Literal["character"] = "character"
    order: str
    id: str
    name: str
    caption: str
    """Such as "Level 4" or "NPC · benched"."""
    mine: bool
    """The viewer is a player who owns it."""
    meters: tuple[Meter, ...]
    conditions: tuple[Condition, ...]
    waiting: tuple[str, ...]
    """What is armed for the next roll, in words."""
    in_party: bool = False
    """An active PC, or another active character that the viewer plays. It has a tile on the bar."""
    absent: bool = False
    asking: bool = False
    """A request of theirs waits for the GM."""


class OffersPart(Value):
    """The offers that go with the part whose key is `of`: the table's, or a character's."""

    kind: Literal["offers"] = "offers"
    of: str
    offers: tuple[Offer, ...]


class TaskWords(CompactValue):
    title: str
    text: str = ""
    style: Literal["request", "bargain", "prompt", "notice"] = "notice"
    """A notice is only in the queue. The others also have a chat card."""
    who: str = ""
    """The character whose owners see it too."""
    name: str = ""
    """That character's."""
    occasion: str = ""
    """What brought a prompt up, such as "Combat ended"."""
    heading: str = ""
    """What a request or a bargain is for, without the name and the price that `title` has."""
    details: str = ""
    """What goes with the heading, such as "level 2"."""


class TaskPart(TaskWords):
    """Something that waits for someone: a request, a verdict, a notice. The GM's queue."""

    kind: Literal["task"] = "task"
    order: str
    held: str = ""
    """What cannot be spent meanwhile, such as "1 point"."""
    yours: bool
    """It waits for the viewer, and so counts on their badge."""
    offers: tuple[Offer, ...]
    more: tuple[str, ...] = ()
    """The keys of the offers that belong in a menu."""
    page: Reminder | None = None
    """The service's page on which it is dealt with."""


class Outcome(TaskWords):
    """How a task ended. One that has `lapsed` was never answered."""

    status: Literal["approved", "denied", "withdrawn", "accepted", "declined", "answered", "lapsed"]
    choice: str = ""
    """The label of the offer that answered a prompt."""
    reply: str = ""
    lines: tuple[str, ...] = ()
    """What followed, without what the chat has announced to everyone."""
    currency: str = ""
    icon: str = ""
    moved: str = ""
    """What the answer did to the character's balance, such as "1 point spent"."""
    balances: tuple[int, ...] = ()
    """That balance before and after."""


class ChatPart(CompactValue):
    """A task's chat card, under the key `chat:MESSAGE`. The writer posts the message."""

    kind: Literal["chat"] = "chat"
    message: str
    task: str
    """The key of the task, which is in the view until there is an `outcome`."""
    outcome: Outcome | None = None
    opened_by: str = ""
    """The message that announces the entry which the task came from, if that entry posts one."""
    ended_by: str = ""
    """The same for its answer. The card shows both, so that an action is one card for each user."""


class CardPart(CompactValue):
    """Buttons for a chat message. A message with several tests has a part for each."""

    kind: Literal["card"] = "card"
    order: str
    message: str
    label: str
    """Tells this test from the message's others."""
    roller: str = ""
    """Whose roll it is, for a card that holds several characters'."""
    who: str = ""
    """The roller's id."""
    total: int | float | None = None
    """Null unless the viewer sees the roll."""
    question: str = ""
    """What the first of the offers answer, if the roll waits for something."""
    refusal: str = ""
    """Why nothing can be done, for a card whose offers are listed nowhere else."""
    offers: tuple[Offer, ...]
    more: tuple[str, ...] = ()
    """The keys of the offers that belong in a menu."""


class EntryPart(Value):
    """One of the latest ledger entries, in words. The GM's has Undo among its offers."""

    kind: Literal["entry"] = "entry"
    order: str
    number: int
    lines: tuple[str, ...]
    offers: tuple[Offer, ...]


Part = Annotated[
    TablePart | CharacterPart | OffersPart | TaskPart | ChatPart | CardPart | EntryPart,
    Field(discriminator="kind"),
]
