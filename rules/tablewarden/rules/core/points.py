"""Points that are spent a few at a time: a capped pool, temporary points, holds, round counts."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, TypeVar

from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Combat, Hold, Payment, Request, RoundCount, Scene
from tablewarden.rules.core.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.core.sheets import Currency, Sheet
from tablewarden.rules.display import Input
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.values import MAX_COUNT
from tablewarden.rules.words import duration, several

TEMPORARY_SECONDS = 600


class PointSheet(Sheet):
    deadlines: tuple[int, ...] = ()
    """When each temporary point ends, by the game clock, in the order of spending."""


P = TypeVar("P", bound=PointSheet)


def count(play: Play, id: str, points: int) -> None:
    """Adds to a round's count, or takes from it. An ended combat keeps none."""
    if any(id.startswith(f"{combat.serial}/") for combat in play.all(Combat) if id):
        tally = play.the(RoundCount, id)
        play.change(tally, points=max(0, tally.points + points))


class Points(Ruleset[P]):
    noun: ClassVar[str]
    pool: ClassVar[str]
    """The sheet's field for lasting points."""
    currency: ClassVar[Currency]
    scene_bound: ClassVar[bool] = False
    """Temporary points also end with the scene."""

    def cap(self, play: Play, sheet: P) -> int:
        raise NotImplementedError

    def round_limit(self, play: Play, who: str) -> tuple[int, str]:
        """How many may be spent in a round, and what says so."""
        raise NotImplementedError

    def overflow(self, play: Play, sheet: P, cause: str) -> bool:
        """Keeps a point that the pool has no room for, if the rules have a place for it."""
        return False

    def in_order(self, deadlines: tuple[int, ...]) -> tuple[int, ...]:
        """Temporary points in the order of spending: oldest first, unless overridden."""
        return deadlines

    def points(self, number: int) -> str:
        return several(number, self.noun)

    def lasting(self, sheet: P) -> int:
        return int(getattr(sheet, self.pool))

    def held(self, play: Play, who: str) -> int:
        holds = (request.hold for request in play.all(Request) if request.who == who)
        return sum(hold.points for hold in holds if hold and hold.ruleset == self.name)

    def affordable(self, play: Play, request: Request) -> int:
        held = request.hold.points if request.hold else 0
        sheet = play.get(self.Sheet, request.who)
        balance = self.currency.balance(sheet) if sheet else 0
        return min(held, max(0, balance - self.held(play, request.who) + held))

    def this_round(self, play: Play, who: str) -> str:
        """The id of the count that a spend would go to now. Outside combat there is none."""
        character = play.character(who)
        combat = play.get(Combat, character.combat) if character.combat else None
        return f"{combat.serial}/{character.round}/{self.name}/{who}" if combat else ""

    def spent_this_round(self, play: Play, who: str) -> int:
        id = self.this_round(play, who)
        return play.the(RoundCount, id).points if id else 0

    # Gaining and spending

    def gain(self, play: Play, who: str, cause: str, number: int = 1) -> None:
        sheet = self.sheet(play, who)
        room = min(number, max(0, self.cap(play, sheet) - self.lasting(sheet)))
        sheet = self._add(play, sheet, room, cause)
        over = number - room
        temporary = over == 1 and self.overflow(play, sheet, cause)
        kept = f"{play.name(who)} gained {self.points(number)} for {cause}"
        if temporary:
            kept += "; the pool is full, so it is temporary"
        elif over:
            play.lose(sheet, self.currency, over, cause)
            lost = "it is" if number == 1 else several(over, "is", "are")
            kept += f", but the cap is {self.cap(play, sheet)}, so {lost} lost"
        play.say_balance(self.currency, who, kept)

    def gain_temporary(self, play: Play, sheet: P, seconds: int, cause: str, number: int = 1) -> P:
        deadlines = self.in_order(sheet.deadlines + (play.now + seconds,) * number)
        return play.change(sheet, cause=cause, deadlines=deadlines)

    def spend(self, play: Play, who: str, cost: int, use: str, limited: bool = True) -> Payment:
        """Pays from temporary points first. An approved request pays its own cost and round."""
        if play.approved:
            cost, round, limited = play.approved.points, play.approved.count, False
        else:
            round = self.this_round(play, who)
        play.price = self.points(cost)
        sheet, name, held = self.sheet(play, who), play.name(who), self.held(play, who)

        balance = self.currency.balance(sheet)
        if cost > max(0, balance - held):
            holding = f", with {held} held for requests" if held else ""
            raise Refusal(
                "insufficient", f"That costs {play.price}, and {name} has {balance}{holding}."
            )
        if round and limited and not play.force:
            (limit, rule), spent = self.round_limit(play, who), play.the(RoundCount, round).points
            if spent + cost > limit:
                excess = f"{name} has spent {spent}" if spent else f"that costs {cost}"
                if 0 < spent < limit:
                    excess += f", so {cost} more is too many"
                raise Refusal("round_limit", f"{rule} {self.points(limit)} a round, and {excess}.")

        temporary, lasting = sheet.deadlines[:cost], self.lasting(sheet)
        left: dict[str, Any] = {self.pool: lasting - (cost - len(temporary))}
        play.change(sheet, cause=use, deadlines=sheet.deadlines[cost:], **left)
        count(play, round, cost)
        play.paid = Hold(ruleset=self.name, points=cost, count=round)
        deadline = temporary[0] if temporary else None
        return Payment(deadline=deadline, pool=lasting, scene=play.the(Scene).number, count=round)

    def spent(self, play: Play, who: str) -> str:
        """The start of the sentence about what was just paid."""
        return f"{play.name(who)} spent {play.price}"

    def refund(self, play: Play, who: str, payment: Payment) -> None:
        count(play, payment.count, -1)
        if not payment.refunded:
            self.give_back(play, who, payment, "a cancelled spend")

    def give_back(self, play: Play, who: str, payment: Payment, cause: str) -> None:
        """Returns a point to where it came from, unless it would have ended or filled up since."""
        sheet = self.sheet(play, who)
        if payment.deadline is None:
            if self.lasting(sheet) < max(payment.pool, self.cap(play, sheet)):
                self._add(play, sheet, 1, cause)
            else:
                self.gain(play, who, cause)
            return
        over = self.scene_bound and (
            payment.scene != play.the(Scene).number or len(sheet.deadlines) >= self.cap(play, sheet)
        )
        if over or payment.deadline <= play.now:
            ended = f"The temporary {self.noun} that paid for it does not come back"
            play.say_balance(self.currency, who, ended)
        else:
            deadlines = self.in_order((payment.deadline, *sheet.deadlines))
            play.change(sheet, cause=cause, deadlines=deadlines)

    def _add(self, play: Play, sheet: P, points: int, cause: str) -> P:
        lasting: dict[str, Any] = {self.pool: self.lasting(sheet) + points}
        return play.change(sheet, cause=cause, **lasting)

    # Temporary points end

    def time_passed(self, play: Play) -> None:
        for sheet in self.sheets(play):
            self._expire(play, sheet)

    def settle(self, play: Play, sheet: P) -> None:
        """An undo may bring back a point whose time is up."""
        self._expire(play, sheet)

    def _expire(self, play: Play, sheet: P) -> None:
        self._keep(play, sheet, tuple(end for end in sheet.deadlines if end > play.now), "time")

    def scene_ended(self, play: Play) -> None:
        for sheet in self.sheets(play) if self.scene_bound else ():
            self._keep(play, sheet, (), "the scene’s end")

    def outlived_scene(self, play: Play, sheet: P) -> None:
        if self.scene_bound and sheet.deadlines != play.before.the(self.Sheet, sheet.id).deadlines:
            self._keep(play, sheet, (), "the scene’s end")

    def _keep(self, play: Play, sheet: P, deadlines: tuple[int, ...], cause: str) -> None:
        if ended := len(sheet.deadlines) - len(deadlines):
            play.change(sheet, cause=cause, flow="expired", deadlines=deadlines)
            lost = several(ended, f"temporary {self.noun}")
            sentence = f"{lost} ran out for {play.name(sheet.id)}"
            play.say_balance(self.currency, sheet.id, sentence)

    # The sheet

    def stored(self, play: Play, sheet: P | None, values: dict[str, Any]) -> dict[str, Any]:
        """People set `temporary` as a number. Points added so last ten minutes."""
        if "temporary" not in values:
            return values
        values = dict(values)
        number = values.pop("temporary")
        if type(number) is not int or not 0 <= number <= MAX_COUNT:
            raise Refusal("invalid", f"temporary: must be a whole number from 0 to {MAX_COUNT}.")
        had = sheet.deadlines if sheet else ()
        added = (play.now + TEMPORARY_SECONDS,) * (number - len(had))
        return values | {"deadlines": self.in_order(had[max(0, len(had) - number) :] + added)}

    def derived(self, play: Play, sheet: P) -> dict[str, Any]:
        return {
            "temporary": len(sheet.deadlines),
            "held": self.held(play, sheet.id),
            "spent_this_round": self.spent_this_round(play, sheet.id),
            "cap": self.cap(play, sheet),
            "round_limit": self.round_limit(play, sheet.id)[0],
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

    def gauges(self, play: Play, sheet: P) -> Iterable[Gauge]:
        who, details = sheet.id, []
        if sheet.deadlines:
            left = duration(min(sheet.deadlines) - play.now)
            scene = " or with the scene" if self.scene_bound else ""
            details.append(f"{len(sheet.deadlines)} temporary, next ends in {left}{scene}")
        if held := self.held(play, who):
            details.append(f"{held} held for requests")
        if self.this_round(play, who):
            limit = self.round_limit(play, who)[0]
            unspent = max(0, limit - self.spent_this_round(play, who))
            details.append(f"{unspent} of {limit} left to spend this round")
        yield gauge(self.currency, sheet, self.cap(play, sheet), *details)
