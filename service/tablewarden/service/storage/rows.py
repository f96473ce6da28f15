"""What a ledger stores beside its entries."""

from typing import NamedTuple

from tablewarden.rules import Sheet, State, Value
from tablewarden.service.protocol.world import Checkpoint, User, World


class Seen(Value):
    """A game system's own fields on an actor, with a stamp that names their mirror."""

    stamp: str
    fields: dict[str, int]


class TableMeta(Value):
    """What the service remembers of a table and its world. Each field is a row of its own."""

    id: str
    epoch: str
    """Changes when the ledger is restored, so that old markers in the world stop counting."""
    name: str
    world: World | None = None
    users: tuple[User, ...] = ()
    paths: dict[str, str] = {}
    cursor: float | None = None
    """Foundry's time of the last chat message heard. An older value only repeats work."""
    clock: int | None = None
    map: str | None = None
    written: dict[str, tuple[Seen, ...]] = {}
    """By actor: the fields that the mirror on it wrote, and those of any on their way."""
    seen: dict[str, Seen] = {}
    """By actor: the same fields with the hand edits that have been accounted for since."""
    effects: dict[str, tuple[str, ...]] = {}
    """By actor: the keys of our Active Effects that it last showed."""
    settled: int = 0
    """Foundry has acknowledged the chores of every entry up to this one."""
    checkpoint: int = 0
    """The latest entry that the world is known to have stored."""
    accepted: Checkpoint | None = None
    """A checkpoint that disagreed with the ledger, and about which the GM has chosen."""
    disputed: bool = False
    """The table's own world disagreed with the ledger, and the GM has yet to choose."""


class Balance(NamedTuple):
    who: str
    currency: str
    amount: int


def balances(state: State) -> tuple[Balance, ...]:
    return tuple(
        Balance(sheet.id, currency.name, currency.balance(sheet))
        for sheet in state
        if isinstance(sheet, Sheet)
        for currency in sheet.currencies
    )


class Chapter(Value):
    """A run of entries: one game session, or the play between two."""

    number: int = 0
    first: int
    at: float
    session: int | None
    opening: tuple[Balance, ...]
    by_undo: bool = False
    """An undo began it, by taking back the start of the chapter before."""
