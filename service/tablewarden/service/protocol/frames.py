"""The frames that a client sends, then those that the service sends.

A connection opens with `hello`, or with `pair` or `request_pairing` to get a token for that.

A GM's tab then sends `claim`. When `lease` says that it holds the writer's role, it catches up:
`users`, the lease's messages and those since the cursor (`late`), the actors, `clock`, the combats,
`scene`, and last `caught_up`. From then on it sends facts as they happen. Facts get no answer:
whatever a gap loses, the next catch-up brings.
"""

from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import Choice, Id, Value
from tablewarden.service.protocol.effects import Effect
from tablewarden.service.protocol.questions import Question
from tablewarden.service.protocol.views import Part
from tablewarden.service.protocol.world import (
    MAX_ACTORS,
    Actor,
    Checkpoint,
    Json,
    Title,
    User,
    Watch,
    World,
)

MAX_USERS = 1_000


class Opening(Value):
    """What the first frame of any connection says."""

    protocol: int
    version: Id | None = None
    """The sender's release. A service of another release ignores fields that it does not know."""


class Pair(Opening):
    """Trades a pairing code for a token. Answered by `paired`; `hello` may follow."""

    type: Literal["pair"] = "pair"
    code: Id
    label: Title
    """Names this browser or program in the console's list."""
    world: World | None = None
    table: Id | None = None
    """The table in the world's checkpoint, if it has one."""
    token: Id | None = None
    """One that this browser had for that table. Without it, only that table's code opens it."""


class RequestPairing(Opening):
    """Asks for a token with no code. The fields are those of `pair`.

    Answered by `pairing_requested`, then by `paired` once the GM presses Allow on the start page.
    Closing the connection withdraws the request.
    """

    type: Literal["request_pairing"] = "request_pairing"
    label: Title
    world: World
    table: Id | None = None
    token: Id | None = None


class Hello(Opening):
    """Answered by `welcome`, then by this user's view."""

    type: Literal["hello"] = "hello"
    token: Id
    user: Id | None = None
    """The GM whose tab this is. Programs leave it out."""
    world: World | None = None
    patches: bool = False
    """This client, and all to whom it passes views on, can apply `View.patches`."""
    fetches_forms: bool = False
    """They ask an offer's `form` question as it is opened, so its `inputs` may be left out."""


class Claim(Value):
    """Asks for the writer's role, now or when its holder leaves. Answered by `lease`."""

    type: Literal["claim"] = "claim"
    checkpoint: Checkpoint | None = None
    """As the world has it now. Claim again whenever it changes while standing by."""


class Release(Value):
    """Gives up the writer's role or the wait for it, because Foundry's own socket dropped."""

    type: Literal["release"] = "release"


class Command(Value):
    """Answered by `answer`. A repeat of an id gets the first answer and does nothing.

    Ids are each user's own, or each pairing's if no user is named. Another command under an id
    that has been used gets `error`.
    """

    type: Literal["command"] = "command"
    id: Annotated[str, Field(min_length=1, max_length=64)]
    user: Id | None = None
    """The sender that Foundry reported. Left out, it is the connection's own GM."""
    command: Json


class Lookup(Value):
    """Asks what became of a command. If it never arrived, the answer is `expired` for good."""

    type: Literal["lookup"] = "lookup"
    id: Annotated[str, Field(min_length=1, max_length=64)]
    user: Id | None = None


class Ask(Value):
    """Answered by `reply`, or by `error` with the same id."""

    type: Literal["ask"] = "ask"
    id: Annotated[str, Field(min_length=1, max_length=64)]
    user: Id | None = None
    question: Question


class Refresh(Value):
    """Asks for the whole view of a user whose tab has just opened."""

    type: Literal["refresh"] = "refresh"
    user: Id | None = None
    """Left out, it is the connection's own GM."""


class Ack(Value):
    type: Literal["ack"] = "ack"
    id: Id
    landed: dict[str, float] = {}
    error: Title = ""
    """Why the effect could not land. It is shown to the GM and not sent again."""
    actor: Actor | None = None
    """After a `change` to an actor, landed or not: the actor as it now is."""


class Saved(Value):
    """The world has stored a checkpoint that `effects` gave it."""

    type: Literal["saved"] = "saved"
    checkpoint: Checkpoint


# Facts, from the writer


class Users(Value):
    type: Literal["users"] = "users"
    users: tuple[User, ...] = Field(max_length=MAX_USERS)


class Message(Value):
    """A chat message as it now is: it was posted, or someone other than the link changed it.

    After an `amend` that failed, or one of a message that others have changed, it is sent again.
    """

    type: Literal["message"] = "message"
    message: Json
    """Its source data."""
    actor: Actor | None = None
    """The speaker."""
    hidden: bool = False
    """The speaker's token is hidden."""
    targets: tuple[Id, ...] = ()
    """UUIDs of the actors that its author targets."""
    late: bool = False
    edited: bool = False
    editor: Id | None = None
    history: bool = False
    """It is old and has gained no rolls, so none that the ledger lacks is recorded."""
    too_large: bool = False
    """`message` has only its id, author and audience."""


class Deleted(Value):
    """A chat message is gone."""

    type: Literal["deleted"] = "deleted"
    message: Id


class Actors(Value):
    """Actors as they now are: those that `lease` or a mirror named, whenever they change."""

    type: Literal["actors"] = "actors"
    actors: tuple[Actor, ...] = Field(max_length=MAX_ACTORS)
    gone: tuple[Id, ...] = ()
    flag_editor: Id | None = None
    """The user whose update, just now, changed `flags.tablewarden.mirror`."""
    editor: Id | None = None
    """The user whose update of the actor or its effects this reports, unless it is the link's."""


class Combat(Value):
    """A combat as it now is. Round 0 means that it has not started or is deleted."""

    type: Literal["combat"] = "combat"
    id: Id
    round: int
    turn: Id | None = None
    members: tuple[Id, ...] = Field((), max_length=MAX_ACTORS)
    """Actor UUIDs, as are `turn` and `defeated`."""
    defeated: tuple[Id, ...] = Field((), max_length=MAX_ACTORS)
    originals: dict[Id, Id] = {}
    """The `original` of each member that has one."""
    unstarted: bool = False
    """It is at round 0 and still exists, so it may begin again."""
    crs: tuple[float, ...] = Field((), max_length=MAX_ACTORS)
    """The number at `Watch.cr` of each combatant that is neither a player's nor friendly."""


class Scene(Value):
    """The active map."""

    type: Literal["scene"] = "scene"
    id: Id
    name: Title


class Clock(Value):
    type: Literal["clock"] = "clock"
    time: float
    """Foundry's world time."""
    paused: bool = False
    """Foundry's game is paused, which stops the rulesets' timers."""


class CaughtUp(Value):
    """Ends the catch-up. Combats that it did not report are over."""

    type: Literal["caught_up"] = "caught_up"
    now: float | None = None
    """Any time after every message's `_stats.createdTime`. A table's first cursor starts there."""


Fact = Users | Message | Deleted | Actors | Combat | Scene | Clock | CaughtUp

Inbound = Annotated[
    Pair
    | RequestPairing
    | Hello
    | Claim
    | Release
    | Command
    | Lookup
    | Refresh
    | Ack
    | Saved
    | Ask
    | Fact,
    Field(discriminator="type"),
]


# From the service

ErrorCode = Literal[
    "malformed",
    "too_large",
    "version",
    "unauthenticated",
    "bad_code",
    "code_needed",
    "denied",
    "expired",
    "origin",
    "busy",
    "not_writer",
    "forbidden",
    "refused",
    "storage",
    "internal",
]


class PairingRequested(Value):
    type: Literal["pairing_requested"] = "pairing_requested"
    number: int
    """For the GM to compare with the one on the start page."""


class Paired(Value):
    type: Literal["paired"] = "paired"
    token: str
    table: str


class Welcome(Value):
    type: Literal["welcome"] = "welcome"
    table: str
    version: str
    watch: Watch
    pc_types: tuple[str, ...]
    """The game system's actor types for player characters, where they tell PCs from NPCs."""
    installs_module: bool = False
    """The service can answer the question `install_module`."""


class Lease(Value):
    """Whether this connection is the writer. Sent again, held, when it must catch up anew."""

    type: Literal["lease"] = "lease"
    held: bool
    cursor: float | None = None
    """Catch up on messages whose `_stats.createdTime` is this or later. None: on no message."""
    watch: Watch = Watch()
    actors: tuple[str, ...] = ()
    """The actors to report."""
    messages: tuple[str, ...] = ()
    """Older messages whose rolls are still in play. Report each as `edited`, or `deleted`."""


class Conflict(Value):
    """In place of the lease: the world and the ledger disagree, and the GM must choose."""

    type: Literal["conflict"] = "conflict"
    message: str
    choices: tuple[Choice, ...]


class Answer(Value):
    type: Literal["answer"] = "answer"
    id: str
    user: str | None = None
    result: str
    """`ok`, `pending`, `expired`, `unavailable` (nothing was recorded) or a refusal's name."""
    message: str = ""
    entry: int | None = None
    forcible: bool = False


class Effects(Value):
    """To the writer alone. Once they are done, it stores the checkpoint, at most every few
    seconds, and says `saved`."""

    type: Literal["effects"] = "effects"
    effects: tuple[Effect, ...]
    checkpoint: Checkpoint


class View(Value):
    to: tuple[str, ...]
    """The users who may see it. Empty for a connection that named no user."""
    whole: bool
    """It replaces the view, rather than changing some parts."""
    parts: dict[str, Part | None]
    """None removes a part."""
    patches: dict[str, dict[str, Json]] = {}
    """Changed fields, by part and then by offer key or meter currency. The part's own have none."""


class Views(Value):
    """The writer gets those of every active user, to pass on; others get their own."""

    type: Literal["views"] = "views"
    views: tuple[View, ...]


class Reply(Value):
    type: Literal["reply"] = "reply"
    id: str
    user: str | None = None
    data: Json


class Error(Value):
    """Before `welcome`, and for `storage` and `unauthenticated`, the connection then closes."""

    type: Literal["error"] = "error"
    code: ErrorCode
    message: str
    id: str | None = None
    user: str | None = None


Outbound = Annotated[
    PairingRequested
    | Paired
    | Welcome
    | Lease
    | Conflict
    | Answer
    | Effects
    | Views
    | Reply
    | Error,
    Field(discriminator="type"),
]
