"""What an entry owes Foundry, as the ledger stores it beside the entry."""

from tablewarden.rules import Action, Audience, Value
from tablewarden.service.protocol.effects import Die
from tablewarden.service.systems.readings import Amendment

Amounts = dict[str, dict[str, int]]
"""By character and stat."""


class Post(Value):
    lines: tuple[str, ...]
    sight: Audience
    speaker: str | None


class Revision(Value):
    message: str
    amendments: tuple[Amendment, ...]
    lines: tuple[str, ...]
    roll: str = ""
    was: Amendment | None = None
    """How the card must stand for the amendment to apply to it."""
    paid: bool = False
    """It shows what a spend bought, so the spend is refunded if it cannot be shown."""


class OutboxItem(Value):
    """What an entry still owes Foundry. They become effects when a link is there to take them."""

    entry: int
    undoes: int | None = None
    shifts: Amounts = {}
    initiative: dict[str, float] = {}
    errands: tuple[Action, ...] = ()
    revisions: tuple[Revision, ...] = ()
    post: Post | None = None
    dice: tuple[Die, ...] = ()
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
