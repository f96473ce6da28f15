"""Points that are spent a few at a time: a capped pool, temporary points, holds, round counts."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, TypeVar

from tablewarden.rules.display import Input
from tablewarden.rules.model import Combat, Hold, Payment, Request, RoundCount, Scene
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.sheets import Currency, Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT
from tablewarden.rules.words import duration, several

TEMPORARY_SECONDS = 600


class PointSheet(Sheet):
    deadlines: tuple[int, ...] = ()
    """When each temporary point ends, by the game clock, in the order of spending."""


P = TypeVar("P", bound=PointSheet)


def count(tx: Transaction, id: str, points: int) -> None:
    """Adds to a round's count, or takes from it. An ended combat keeps none."""
    if any(id.startswith(f"{combat.serial}/") for combat in tx.all(Combat) if id):
        tally = tx.the(RoundCount, id)
        tx.change(tally, points=max(0, tally.points + points))


class Points(Ruleset[P]):
    noun: ClassVar[str]
    pool: ClassVar[str]
    """The sheet's field for lasting points."""
    currency: ClassVar[Currency]
    scene_bound: ClassVar[bool] = False
    """Temporary points also end with the scene."""

    def cap(self, tx: Transaction, sheet: P) -> int:
        raise NotImplementedError

    def round_limit(self, tx: Transaction, who: str) -> tuple[int, str]:
        """How many may be spent in a round, and what says so."""
        raise NotImplementedError

    def overflow(self, tx: Transaction, sheet: P, cause: str) -> bool:
        """Keeps a point that the pool has no room for, if the rules have a place for it."""
        return False

    def in_order(self, deadlines: tuple[int, ...]) -> tuple[int, ...]:
        """Temporary points in the order of spending: oldest first, unless overridden."""
        return deadlines

    def points(self, number: int) -> str:
        return several(number, self.noun)

    def lasting(self, sheet: P) -> int:
        return int(getattr(sheet, self.pool))

    def held(self, tx: Transaction, who: str) -> int:
        holds = (request.hold for request in tx.all(Request) if request.who == who)
        return sum(hold.points for hold in holds if hold and hold.ruleset == self.name)

    def affordable(self, tx: Transaction, request: Request) -> int:
        held = request.hold.points if request.hold else 0
        sheet = tx.get(self.Sheet, request.who)
        balance = self.currency.balance(sheet) if sheet else 0
        return min(held, max(0, balance - self.held(tx, request.who) + held))

    def this_round(self, tx: Transaction, who: str) -> str:
        """The id of the count that a spend would go to now. Outside combat there is none."""
        character = tx.character(who)
        combat = tx.get(Combat, character.combat) if character.combat else None
        return f"{combat.serial}/{character.round}/{self.name}/{who}" if combat else ""

    def spent_this_round(self, tx: Transaction, who: str) -> int:
        id = self.this_round(tx, who)
        return tx.the(RoundCount, id).points if id else 0

    # Gaining and spending

    def gain(self, tx: Transaction, who: str, cause: str, number: int = 1) -> None:
        sheet = self.sheet(tx, who)
        room = min(number, max(0, self.cap(tx, sheet) - self.lasting(sheet)))
        sheet = self._add(tx, sheet, room, cause)
        over = number - room
        temporary = over == 1 and self.overflow(tx, sheet, cause)
        kept = f"{tx.name(who)} gained {self.points(number)} for {cause}"
        if temporary:
            kept += "; the pool is full, so it is temporary"
        elif over:
            tx.lose(sheet, self.currency, over, cause)
            lost = "it is" if number == 1 else several(over, "is", "are")
            kept += f", but the cap is {self.cap(tx, sheet)}, so {lost} lost"
        tx.say_balance(self.currency, who, kept)

    def gain_temporary(
        self, tx: Transaction, sheet: P, seconds: int, cause: str, number: int = 1
    ) -> P:
        deadlines = self.in_order(sheet.deadlines + (tx.now + seconds,) * number)
        return tx.change(sheet, cause=cause, deadlines=deadlines)

    def spend(
        self, tx: Transaction, who: str, cost: int, use: str, limited: bool = True
    ) -> Payment:
        """Pays from temporary points first. An approved request pays its own cost and round."""
        if tx.approved:
            cost, round, limited = tx.approved.points, tx.approved.count, False
        else:
            round = self.this_round(tx, who)
        tx.price = self.points(cost)
        sheet, name, held = self.sheet(tx, who), tx.name(who), self.held(tx, who)

        balance = self.currency.balance(sheet)
        if cost > max(0, balance - held):
            holding = f", with {held} held for requests" if held else ""
            raise Refusal(
                "insufficient", f"That costs {tx.price}, and {name} has {balance}{holding}."
            )
        if round and limited and not tx.force:
            (limit, rule), spent = self.round_limit(tx, who), tx.the(RoundCount, round).points
            if spent + cost > limit:
                excess = f"{name} has spent {spent}" if spent else f"that costs {cost}"
                if 0 < spent < limit:
                    excess += f", so {cost} more is too many"
                raise Refusal("round_limit", f"{rule} {self.points(limit)} a round, and {excess}.")

        temporary, lasting = sheet.deadlines[:cost], self.lasting(sheet)
        left: dict[str, Any] = {self.pool: lasting - (cost - len(temporary))}
        tx.change(sheet, cause=use, deadlines=sheet.deadlines[cost:], **left)
        count(tx, round, cost)
        tx.paid = Hold(ruleset=self.name, points=cost, count=round)
        deadline = temporary[0] if temporary else None
        return Payment(deadline=deadline, pool=lasting, scene=tx.the(Scene).number, count=round)

    def spent(self, tx: Transaction, who: str) -> str:
        """The start of the sentence about what was just paid."""
        return f"{tx.name(who)} spent {tx.price}"

    def refund(self, tx: Transaction, who: str, payment: Payment) -> None:
        count(tx, payment.count, -1)
        if not payment.refunded:
            self.give_back(tx, who, payment, "a cancelled spend")

    def give_back(self, tx: Transaction, who: str, payment: Payment, cause: str) -> None:
        """Returns a point to where it came from, unless it would have ended or filled up since."""
        sheet = self.sheet(tx, who)
        if payment.deadline is None:
            if self.lasting(sheet) < max(payment.pool, self.cap(tx, sheet)):
                self._add(tx, sheet, 1, cause)
            else:
                self.gain(tx, who, cause)
            return
        over = self.scene_bound and (
            payment.scene != tx.the(Scene).number or len(sheet.deadlines) >= self.cap(tx, sheet)
        )
        if over or payment.deadline <= tx.now:
            ended = f"The temporary {self.noun} that paid for it does not come back"
            tx.say_balance(self.currency, who, ended)
        else:
            deadlines = self.in_order((payment.deadline, *sheet.deadlines))
            tx.change(sheet, cause=cause, deadlines=deadlines)

    def _add(self, tx: Transaction, sheet: P, points: int, cause: str) -> P:
        lasting: dict[str, Any] = {self.pool: self.lasting(sheet) + points}
        return tx.change(sheet, cause=cause, **lasting)

    # Temporary points end

    def time_passed(self, tx: Transaction) -> None:
        for sheet in self.sheets(tx):
            self._expire(tx, sheet)

    def settle(self, tx: Transaction, sheet: P) -> None:
        """An undo may bring back a point whose time is up."""
        self._expire(tx, sheet)

    def _expire(self, tx: Transaction, sheet: P) -> None:
        self._keep(tx, sheet, tuple(end for end in sheet.deadlines if end > tx.now), "time")

    def scene_ended(self, tx: Transaction) -> None:
        for sheet in self.sheets(tx) if self.scene_bound else ():
            self._keep(tx, sheet, (), "the scene’s end")

    def outlived_scene(self, tx: Transaction, sheet: P) -> None:
        if self.scene_bound and sheet.deadlines != tx.before.the(self.Sheet, sheet.id).deadlines:
            self._keep(tx, sheet, (), "the scene’s end")

    def _keep(self, tx: Transaction, sheet: P, deadlines: tuple[int, ...], cause: str) -> None:
        if ended := len(sheet.deadlines) - len(deadlines):
            tx.change(sheet, cause=cause, flow="expired", deadlines=deadlines)
            lost = several(ended, f"temporary {self.noun}")
            sentence = f"{lost} ran out for {tx.name(sheet.id)}"
            tx.say_balance(self.currency, sheet.id, sentence)

    # The sheet

    def stored(self, tx: Transaction, sheet: P | None, values: dict[str, Any]) -> dict[str, Any]:
        """People set `temporary` as a number. Points added so last ten minutes."""
        if "temporary" not in values:
            return values
        values = dict(values)
        number = values.pop("temporary")
        if type(number) is not int or not 0 <= number <= MAX_COUNT:
            raise Refusal("invalid", f"temporary: must be a whole number from 0 to {MAX_COUNT}.")
        had = sheet.deadlines if sheet else ()
        added = (tx.now + TEMPORARY_SECONDS,) * (number - len(had))
        return values | {"deadlines": self.in_order(had[max(0, len(had) - number) :] + added)}

    def derived(self, tx: Transaction, sheet: P) -> dict[str, Any]:
        return {
            "temporary": len(sheet.deadlines),
            "held": self.held(tx, sheet.id),
            "spent_this_round": self.spent_this_round(tx, sheet.id),
            "cap": self.cap(tx, sheet),
            "round_limit": self.round_limit(tx, sheet.id)[0],
        }

    def form(self, values: Mapping[str, Any], prefix: str) -> tuple[Input, ...]:
        temporary = Input(
            name=f"{prefix}.temporary",
            label=f"Temporary {self.noun}s",
            type="integer",
            value=values["temporary"],
            min=0,
        )
        first, *rest = super().form(values, prefix)
        return (first, temporary, *rest)

    def gauges(self, tx: Transaction, sheet: P) -> Iterable[Gauge]:
        who, details = sheet.id, []
        if sheet.deadlines:
            left = duration(min(sheet.deadlines) - tx.now)
            scene = " or with the scene" if self.scene_bound else ""
            details.append(f"{len(sheet.deadlines)} temporary, next ends in {left}{scene}")
        if held := self.held(tx, who):
            details.append(f"{held} held for requests")
        if self.this_round(tx, who):
            limit = self.round_limit(tx, who)[0]
            unspent = max(0, limit - self.spent_this_round(tx, who))
            details.append(f"{unspent} of {limit} left to spend this round")
        yield gauge(self.currency, sheet, self.cap(tx, sheet), *details)
