"""What a command caused. The ledger stores these, so a later rule never rewrites history."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules.audience import EVERYONE, Audience, Viewer
from tablewarden.rules.dice import Sides
from tablewarden.rules.values import CompactValue, Json, Value


class Changed(Value):
    """A record's fields changed. It is new if there is no `before`, and gone if no `after`.

    State is the fold of these alone. The other events explain, or ask something of Foundry.
    """

    event: Literal["changed"]
    record: str
    id: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None


Flow = Literal["gained", "spent", "expired", "adjusted", "lost"]


class Moved(Value):
    """A balance moved by `amount`. What is `lost` to a cap never reached it."""

    event: Literal["moved"]
    who: str
    """Empty for the table's own currencies."""
    currency: str
    flow: Flow
    amount: int
    balance: int
    cause: str = ""


class Secret(Value):
    """Part of a sentence that has a smaller audience than the rest."""

    text: str
    audience: Audience
    cover: str = ""
    """What the others read in its place."""
    chat: bool = True
    """False keeps it out of chat documents, whoever they are whispered to."""


class Marked(Value):
    """Part of a sentence that a chat card draws in its own way."""

    text: str
    role: Literal["name", "points", "gain", "note"]
    """A `gain` is the points of a sentence that tells no more than its entry's `Moved` events. A
    `note` is a player's own words."""
    who: str = ""
    """Whose `name` it is."""


Phrase = str | Secret | Marked


class Said(CompactValue):
    event: Literal["said"]
    phrases: tuple[Phrase, ...]
    audience: Audience = EVERYONE
    who: str = ""
    roll: str = ""
    """The roll that it is about, on whose card it belongs."""
    chat: bool = False
    """It may go into a chat document, which every browser can read. Notes never do."""
    party: tuple[str, ...] = ()
    """The characters that it is about, when there are several and so no `who`."""
    currency: str = ""
    """The currency that it is about."""

    def to(self, viewer: Viewer) -> str:
        """The sentence as one viewer may read it, which may be not at all."""
        return joined(self._phrases(lambda part: part.audience.admits(viewer)))

    def in_chat(self, audience: Audience) -> str:
        """The sentence as a chat card for that audience may hold it."""
        return joined(self.phrases_in_chat(audience))

    def phrases_in_chat(self, audience: Audience) -> list[str | Marked]:
        return self._phrases(lambda part: part.chat and part.audience.covers(audience))

    def within(self, audience: Audience) -> "Said":
        """The sentence once its roll has a smaller audience. One without secret parts is all so."""
        if not any(isinstance(part, Secret) for part in self.phrases):
            return self.model_copy(update={"audience": self.audience.within(audience)})
        phrases = tuple(
            part.model_copy(update={"audience": part.audience.within(audience)})
            if isinstance(part, Secret)
            else part
            for part in self.phrases
        )
        return self.model_copy(update={"phrases": phrases})

    def _phrases(self, visible: Callable[["Said | Secret"], bool]) -> list[str | Marked]:
        if not visible(self):
            return []
        phrases = [
            (part.text if visible(part) else part.cover) if isinstance(part, Secret) else part
            for part in self.phrases
        ]
        return phrases if joined(phrases).endswith((".", "”", "?", "!")) else [*phrases, "."]


def joined(phrases: Iterable[str | Marked]) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in phrases)


class Rolled(Value):
    """The service rolled a die."""

    event: Literal["rolled"]
    sides: Sides
    face: int


class Shifted(Value):
    """The game system's own stats should change by these amounts."""

    event: Literal["shifted"]
    who: str
    amounts: dict[str, int]
    damage: bool = False
    """Temporary hit points are lost first."""
    actor: str | None = None
    """The beast's shape or unlinked token that takes them in the character's place."""


ActionKind = Literal["act_now", "restore_use", "grant_item"]


class Action(Value):
    """Something to do in Foundry that is not a stat, or to take back."""

    event: Literal["action"]
    kind: ActionKind
    who: str
    what: str = ""
    back: bool = False


class Undid(Value):
    event: Literal["undid"]
    entry: int


Event = Annotated[
    Changed | Moved | Said | Rolled | Shifted | Action | Undid, Field(discriminator="event")
]


class Entry(CompactValue):
    """One command and what came of it. A refused one has no events."""

    number: int
    id: str
    at: float = 0
    """Wall time, in seconds since 1970."""
    user: str | None = None
    by: str = ""
    """The name of the person who issued it. Empty for what Foundry reported."""
    command: Json
    result: str
    message: str = ""
    events: tuple[Event, ...] = ()

    @property
    def accepted(self) -> bool:
        return self.result in ("ok", "pending")

    @property
    def changes(self) -> list[Changed]:
        return [event for event in self.events if event.event == "changed"]

    @property
    def moves(self) -> list[Moved]:
        """Those that reached a balance."""
        return [event for event in self.events if isinstance(event, Moved) and event.flow != "lost"]

    @property
    def undid(self) -> list[int]:
        return [event.entry for event in self.events if isinstance(event, Undid)]

    def within(self, audiences: Mapping[str, Audience]) -> "Entry":
        """The entry as it reads now that some rolls, by id, have other audiences."""
        events = tuple(
            event.within(audiences[event.roll])
            if isinstance(event, Said) and event.roll in audiences
            else event
            for event in self.events
        )
        return self.model_copy(update={"events": events})

    def lines(self, viewer: Viewer) -> list[str]:
        said = (event.to(viewer) for event in self.events if isinstance(event, Said))
        return [line for line in said if line]

    def logged(self, viewer: Viewer) -> list[str]:
        """Its lines in a log, where only the GM reads of a refusal."""
        if viewer.gm and not self.accepted:
            return [f"{self.by} was refused. {self.message}"]
        return self.lines(viewer)
