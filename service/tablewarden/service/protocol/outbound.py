"""The frames that the service sends."""

from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import Choice, Value
from tablewarden.service.protocol.effects import Effect
from tablewarden.service.protocol.views import Part
from tablewarden.service.protocol.world import Checkpoint, Json, Watch

ErrorCode = Literal[
    "malformed",
    "too_large",
    "version",
    "unauthenticated",
    "bad_code",
    "origin",
    "busy",
    "not_writer",
    "forbidden",
    "refused",
    "storage",
    "internal",
]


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
    Paired | Welcome | Lease | Conflict | Answer | Effects | Views | Reply | Error,
    Field(discriminator="type"),
]
