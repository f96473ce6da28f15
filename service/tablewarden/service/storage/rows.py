"""What a ledger stores beside its entries."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict

from tablewarden.rules import (
    Action,
    Audience,
    Entry,
    Group,
    Json,
    Said,
    Session,
    Sides,
    State,
    Undo,
    Value,
    rulebook_of,
)


class Row(Value):
    """Part of the format. It can be made from any object that has its fields, such as a frame's."""

    model_config = ConfigDict(from_attributes=True)


# The table and its world


class WorldRow(Row):
    id: str
    title: str
    system: str
    system_version: str
    generation: int
    round_seconds: float


class UserRow(Row):
    id: str
    name: str
    gm: bool
    active: bool


class CheckpointRow(Row):
    table: str
    epoch: str
    entry: int


class Seen(Row):
    """A game system's own fields on an actor, with a stamp that names their mirror."""

    stamp: str
    fields: dict[str, int]


class Ending(Row):
    """How a task ended."""

    entry: int
    readers: tuple[str, ...]
    """The players who see its card."""
    words: Json
    """The fields of its `Outcome` that are the same for every reader."""
    said: tuple[Said, ...] = ()

    def within(self, audiences: Mapping[str, Audience]) -> Self:
        said = (s.within(audiences[s.roll]) if s.roll in audiences else s for s in self.said)
        return self.model_copy(update={"said": tuple(said)})


class TaskCard(Row):
    """The chat message that shows a task."""

    message: str
    task: str
    """Its key in a view."""
    entry: int
    """The one that the task came from, or 0 if it follows from how things stand."""
    who: str
    ending: Ending | None = None


class TableMeta(Row):
    """What the service remembers of a table and its world. Each field is a row of its own."""

    id: str
    epoch: str
    """Changes when the ledger is restored, so that old markers in the world stop counting."""
    name: str
    world: WorldRow | None = None
    users: tuple[UserRow, ...] = ()
    paths: dict[str, str] = {}
    cursor: float | None = None
    """Foundry's time of the last chat message read. An older value only repeats work."""
    clock: int | None = None
    map: str | None = None
    written: dict[str, tuple[Seen, ...]] = {}
    """By actor: the fields that the mirror on it wrote, and those of any on their way."""
    seen: dict[str, Seen] = {}
    """By actor: the same fields with the hand edits that have been accounted for since."""
    effects: dict[str, tuple[str, ...]] = {}
    """By actor: the keys of our Active Effects that it last showed."""
    rests: dict[str, dict[str, str]] = {}
    """By actor and kind of rest: the id of the last note of one that was counted."""
    timers: dict[str, int] = {}
    """By timer: the seconds of play since it last came due."""
    cards: tuple[TaskCard, ...] = ()
    """Of the tasks that wait, and of the last few that ended."""
    acknowledged: int = 0
    """Foundry has acknowledged the outbox items of every entry up to this one."""
    checkpoint: int = 0
    """The latest entry that the world is known to have stored."""
    accepted: CheckpointRow | None = None
    """A checkpoint that disagreed with the ledger, and about which the GM has chosen."""
    disputed: bool = False
    """The table's own world disagreed with the ledger, and the GM has yet to choose."""

    @property
    def system(self) -> str:
        """The id of the world's game system. Empty until a world has connected."""
        return self.world.system if self.world else ""

    def user(self, id: str | None) -> UserRow | None:
        return next((user for user in self.users if user.id == id), None)

    def but(self, fields: dict[str, Any]) -> Self:
        return self.model_validate(self.__dict__ | fields)


# Chapters


class Balance(NamedTuple):
    who: str
    currency: str
    amount: int


def balances(state: State) -> tuple[Balance, ...]:
    held = rulebook_of(state).balances(state)
    return tuple(Balance(who, currency, amount) for (who, currency), amount in held.items())


class Chapter(Row):
    """A run of entries: one game session, or the play between two."""

    number: int = 0
    first: int
    at: float
    session: int | None
    opening: tuple[Balance, ...]
    by_undo: bool = False
    """An undo began it, by taking back the start of the chapter before."""


def next_chapter(
    current: Chapter, entry: Entry, before: State, after: State
) -> tuple[Chapter | None, State]:
    """The chapter that an entry begins, if any, and the state that it would open with.

    A game session's chapter holds the entries that open and close it.
    """
    session = after.the(Session)
    number, opening = (session.number, before) if session.open else (None, after)
    if number == current.session:
        return None, opening
    chapter = Chapter(
        number=current.number + 1,
        first=entry.number if session.open else entry.number + 1,
        at=entry.at,
        session=number,
        opening=balances(opening),
        by_undo=entry.command["do"] == Undo.do,
    )
    return chapter, opening


# The outbox

Amounts = dict[str, dict[str, int]]
"""By character and stat."""


class Post(Row):
    lines: tuple[str, ...]
    audience: Audience
    speaker: str | None
    summary: Json = {}
    """The fields of its card's `Summary`."""


class DieRow(Row):
    sides: Sides
    face: int


class AmendmentRow(Row):
    """How one roll of a message should stand."""

    index: int
    groups: tuple[Group, ...]
    total: int | float
    extra: int
    source: str = ""


class Source(Row):
    """What a roll's card says of one spend, at a glance."""

    name: str
    by: str
    icon: str
    detail: str
    was: int | float
    now: int | float


class Revision(Row):
    message: str
    amendments: tuple[AmendmentRow, ...]
    lines: tuple[str, ...]
    roll: str = ""
    was: AmendmentRow | None = None
    """How the card must stand for the amendment to apply to it."""
    paid: bool = False
    """It shows what a spend bought, so the spend is refunded if it cannot be shown."""
    source: Source | None = None
    """It stands for the first of the lines."""


class OutboxItem(Row):
    """What an entry has yet to do in Foundry. It becomes effects once a link can take them."""

    entry: int
    undoes: int | None = None
    shifts: Amounts = {}
    initiative: dict[str, float] = {}
    actions: tuple[Action, ...] = ()
    revisions: tuple[Revision, ...] = ()
    post: Post | None = None
    dice: tuple[DieRow, ...] = ()
    along: tuple[int, ...] = ()
    """The entries that were undone with `undoes`."""
    refund: bool = False
    initiative_was: dict[str, float] = {}
    damaged: tuple[str, ...] = ()
    """The actors of `shifts` that lose temporary hit points first."""
    originals: dict[str, str] = {}
    """For an actor of `shifts` that is not a character's own, that character."""

    @property
    def undone(self) -> tuple[int, ...]:
        return () if self.undoes is None else (self.undoes, *self.along)
