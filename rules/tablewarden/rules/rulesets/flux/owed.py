"""A power that is rolled stays owed until it is paid for, in whichever way, or waived."""

from itertools import accumulate
from typing import NamedTuple

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand
from tablewarden.rules.model import Scene
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import Nova
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id, Label
from tablewarden.rules.words import series

PREPAID_SECONDS = 180
"""For how long, in real time, a payment may be for a roll that has yet to be made."""
MAX_PREPAYMENTS = 20


class Owed(Record, record="flux.owed"):
    """One use of a power."""

    whole = True
    indexed = ("who",)

    who: Id
    entry: int
    message: str
    power: str
    cost: int | None
    """None if its item gives no plain number. Any payment then settles it."""
    paid: int = 0
    secret: bool
    """The GM rolled it, out of its player's sight."""
    counted: bool = False
    """Paying it leaves the max-out alone, since it is older than that or is partly paid."""

    @property
    def name(self) -> str:
        return self.power or "a power"

    @property
    def left(self) -> int | None:
        return None if self.cost is None else self.cost - self.paid


class Share(NamedTuple):
    owed: Owed
    part: int | None = None
    """The points that go to it, if they do not settle it."""


class Prepaid(Record, record="flux.prepaid"):
    """A nova's latest payments that nothing was owed for, since many pay first and then roll."""

    implicit = True
    loose = frozenset({"points", "power", "spare", "at", "scene", "round"})

    points: tuple[int, ...] = ()
    power: str = ""
    spare: bool = False
    """It is what was left over from paying what was owed."""
    at: float = 0
    scene: int = 0
    round: int = 0


def owed_by(tx: Transaction, who: str) -> list[Owed]:
    """Oldest first."""
    return sorted(tx.where(Owed, "who", who), key=lambda owed: owed.entry)


def openly_owed_by(tx: Transaction, who: str) -> list[Owed]:
    """What the nova's player knows of, oldest first."""
    return [owed for owed in owed_by(tx, who) if not owed.secret]


def still_owed(tx: Transaction, who: str, id: str) -> Owed:
    owed = tx.get(Owed, id)
    if owed is None or owed.who != who or (owed.secret and not tx.by.gm):
        raise Refusal("duplicate", "That power has been paid for or waived already.")
    return owed


def shares_of(tx: Transaction, who: str, points: int, power: str) -> list[Share]:
    """What a payment goes to, if it does not say."""
    debts = owed_by(tx, who) if tx.by.gm else openly_owed_by(tx, who)
    if power:
        return [Share(owed) for owed in debts if owed.power.casefold() == power.casefold()][:1]
    if exact := [owed for owed in debts if owed.left == points]:
        return [Share(exact[0])]
    shares = []
    for owed in debts:
        if points > 0:
            left = points if owed.left is None else owed.left
            shares.append(Share(owed, points if points < left else None))
            points -= left
    return shares


def _recently_prepaid(tx: Transaction, who: str, power: str) -> tuple[int, ...]:
    prepaid = tx.the(Prepaid, who)
    is_now = (prepaid.scene, prepaid.round) == (tx.the(Scene).number, tx.character(who).round)
    is_recent = is_now and tx.at - prepaid.at < PREPAID_SECONDS
    return prepaid.points if is_recent and prepaid.power in ("", power.casefold()) else ()


def note_prepayment(tx: Transaction, who: str, points: int, power: str, spare: bool) -> None:
    earlier = () if power or spare else _recently_prepaid(tx, who, "")
    tx.change(
        tx.the(Prepaid, who),
        points=(*earlier, points)[-MAX_PREPAYMENTS:],
        power=power.casefold(),
        spare=spare,
        at=tx.at,
        scene=tx.the(Scene).number,
        round=tx.character(who).round,
    )


class PowerRolled(CharacterCommand, do="flux.rolled", label="Power rolled"):
    """It holds nothing of the dice, so what follows is the same whatever they show."""

    power: Label = ""
    cost: Amount | None = None
    message: Label = ""
    secret: bool = False

    def check(self, tx: Transaction) -> None:
        tx.sheet(Nova, self.who)
        if tx.get(Owed, self.id):
            raise Refusal("duplicate", "That roll of a power is already recorded.")

    def apply(self, tx: Transaction) -> None:
        character, paid = tx.character(self.who), 0 if self.secret else self._paid_ahead(tx)
        fields = self.model_dump(include={"who", "power", "cost", "message", "secret"})
        owed = Owed(id=self.id or f"power-{tx.entry}", entry=tx.entry, paid=paid, **fields)
        if paid:
            tx.change(tx.the(Prepaid, self.who), points=())
        if paid and paid >= (self.cost or 0):
            sentence = f"{character.name} paid for {owed.name} before rolling it"
            tx.log(self.who, sentence, to=character.private)
        elif self.cost != 0 or tx.the(Nova, self.who).successes:  # A free power uses a max-out.
            tx.add(owed)

    def _paid_ahead(self, tx: Transaction) -> int:
        """A payment of some other amount was for a power that needs no roll.

        A sheet's arrows pay in steps of 1, so the latest payments are added up.
        """
        prepaid, points = tx.the(Prepaid, self.who), _recently_prepaid(tx, self.who, self.power)
        if prepaid.spare or self.cost is None:
            return sum(points)
        is_named = bool(points and prepaid.power)
        return self.cost if is_named or self.cost in accumulate(reversed(points)) else 0


class Waive(CharacterCommand, do="flux.waive", label="Waive"):
    owed: Id | None = None
    """By default, all that the nova owes."""

    def _waived(self, tx: Transaction) -> list[Owed]:
        return [still_owed(tx, self.who, self.owed)] if self.owed else owed_by(tx, self.who)

    def check(self, tx: Transaction) -> None:
        if not self._waived(tx):
            raise Refusal("duplicate", f"{tx.name(self.who)} owes nothing.")

    def apply(self, tx: Transaction) -> None:
        character, waived = tx.character(self.who), self._waived(tx)
        for owed in waived:
            tx.remove(owed)
        for secret, audience in ((False, character.private), (True, GM_ONLY)):
            if names := dict.fromkeys(owed.name for owed in waived if owed.secret == secret):
                sentence = f"The GM waived what {character.name} owed for {series(names)}"
                tx.log(self.who, sentence, to=audience)
