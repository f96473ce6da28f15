"""Pools: the one way to pay and to gain, with caps, limits, holds and temporary points."""

from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from tablewarden.rules.audience import PLAYERS
from tablewarden.rules.events import Flow, Marked, Phrase
from tablewarden.rules.formulas import FormulaError
from tablewarden.rules.limits import PERIODS, Limit, Limited, PerCharacter, count, period_id
from tablewarden.rules.memo import memoised
from tablewarden.rules.model import Character, Hold, Payment, Request, Scene, SpendCount
from tablewarden.rules.phrases import stressed
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE, Binding, Currency, Points, Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, MAX_NUMBER, Value
from tablewarden.rules.words import capitalised, duration, for_cause, several

Holder = Literal["pc", "party", "gm"]


class Temporary(Value):
    """How a pool keeps points that end. They are spent first."""

    seconds: Annotated[int, Field(ge=1, le=MAX_NUMBER)] = 600
    overflow: bool = False
    """A gain that the pool has no room for is temporary, up to the same cap."""
    ends_with_scene: bool = False
    first: Literal["oldest", "soonest"] = "oldest"

    def in_order(self, deadlines: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(deadlines)) if self.first == "soonest" else deadlines


# Where a pool keeps its balance


class SheetField(NamedTuple):
    """A field of one of a ruleset's sheets."""

    kind: type[Sheet]
    field: str

    def check_in_play(self, tx: Transaction, holder: str, id: str) -> None:
        if holder == TABLE:
            tx.the(self.kind, id, "id")
        else:
            tx.sheet(self.kind, holder, id, "id")

    def add(self, tx: Transaction, id: str, points: int, **change: Any) -> None:
        sheet = tx.the(self.kind, id)
        tx.change(sheet, **{self.field: getattr(sheet, self.field) + points}, **change)


class Stat(NamedTuple):
    """A character's stat, which the game system owns."""

    field: str

    def check_in_play(self, tx: Transaction, holder: str, id: str) -> None:
        tx.member(holder)

    def add(self, tx: Transaction, id: str, points: int, **change: Any) -> None:
        tx.shift(id, **{self.field: points})


@dataclass(frozen=True, eq=False, kw_only=True)
class Pool:
    """The rules of one pool. `who` is the character who pays or gains, whoever holds it."""

    name: str
    """No other pool of a rulebook has it."""
    ruleset: str = ""
    id: str = ""
    """With `ruleset`: which file it is from, and what that file calls it."""
    currency: Currency
    one: str
    many: str
    storage: SheetField | Stat
    holder: Holder = "pc"
    cap: PerCharacter | None = None
    limit: Limit | None = None
    temporary: Temporary | None = None
    path: str = ""
    """Where an actor keeps the balance too."""

    @classmethod
    def of_field(cls, currency: Currency, field: str, one: str = "") -> "Pool":
        """For a ruleset that keeps the balance on a sheet of its own."""
        holder: Holder = "party" if currency.of_table else "pc"
        assert issubclass(currency.kind, Sheet)
        name, many, storage = currency.name, currency.label, SheetField(currency.kind, field)
        return cls(
            name=name, currency=currency, one=one or many, many=many, storage=storage, holder=holder
        )

    @classmethod
    def of_stat(cls, stat: str, label: str) -> "Pool":
        """For paying with the game system's own XP."""
        currency = Currency(stat, label, Character, attrgetter(stat))
        return cls(name=stat, currency=currency, one=label, many=label, storage=Stat(stat))

    def words(self, points: int) -> str:
        return several(points, self.one, self.many)

    def temporary_words(self, points: int) -> str:
        return several(points, f"temporary {self.one}", f"temporary {self.many}")

    def holder_of(self, who: str) -> str:
        return who if self.holder == "pc" else TABLE

    def holder_name(self, tx: Transaction, who: str) -> str:
        if self.holder == "pc":
            return tx.name(who)
        return "the party" if self.holder == "party" else "the GM"

    def say(self, tx: Transaction, who: str, *phrases: Phrase) -> None:
        """A sentence that gives the balance away."""
        tx.say_balance(self.currency, self.holder_of(who), *phrases)

    # The balance

    def sheet_id(self, who: str) -> str:
        holder = self.holder_of(who)
        return Points.id_of(self.name, holder) if self.currency.kind is Points else holder

    def check_in_play(self, tx: Transaction, who: str) -> None:
        """Refuses for a character who has no sheet in play."""
        holder = tx.member(who).id if self.holder == "pc" else TABLE
        self.storage.check_in_play(tx, holder, self.sheet_id(who))

    def _record(self, tx: Transaction, who: str) -> Record | None:
        return tx.get(self.currency.kind, self.sheet_id(who), self.storage.field, "deadlines")

    def is_in_play(self, tx: Transaction, who: str) -> bool:
        """The table keeps its sheet of a pool that was redefined as each PC's, but out of play."""
        if self._record(tx, who) is None:
            return False
        return self.holder != "pc" or (who != TABLE and tx.member(who).status != "retired")

    def lasting(self, tx: Transaction, who: str) -> int:
        return getattr(self._record(tx, who), self.storage.field, 0)

    def deadlines(self, tx: Transaction, who: str) -> tuple[int, ...]:
        return getattr(self._record(tx, who), "deadlines", ())

    def balance(self, tx: Transaction, who: str) -> int:
        record = self._record(tx, who)
        lasting: int = getattr(record, self.storage.field, 0)
        return max(0, lasting) + len(getattr(record, "deadlines", ()))

    def held(self, tx: Transaction, who: str) -> int:
        """A shared pool's points are held against everyone."""
        field, value = ("who", who) if self.holder == "pc" else ("held_pool", self.name)
        held = 0
        for request in tx.where(Request, field, value):
            if request.hold and request.hold.pool == self.name:
                held += request.hold.points
        return held

    def spendable(self, tx: Transaction, who: str) -> int:
        return max(0, self.balance(tx, who) - self.held(tx, who))

    def binding(self, tx: Transaction, who: str) -> Binding | None:
        binding = tx.get(Binding, self.sheet_id(who)) if self.path else None
        return binding if binding and binding.found else None

    def most(self, tx: Transaction, who: str) -> int:
        cap = max(0, self.cap(tx, who)) if self.cap else MAX_NUMBER
        binding = self.binding(tx, who)
        return min(cap, 1) if binding and binding.checkbox else cap

    def room(self, tx: Transaction, who: str) -> int:
        return max(0, self.most(tx, who) - self.lasting(tx, who))

    def move(
        self,
        tx: Transaction,
        who: str,
        points: int,
        cause: str,
        flow: Flow | None = None,
        deadlines: tuple[int, ...] | None = None,
    ) -> None:
        """Adds lasting points, or takes them, with no check and no sentence."""
        change: dict[str, Any] = {"cause": cause, "flow": flow}
        if deadlines is not None and deadlines != self.deadlines(tx, who):
            change["deadlines"] = (self.temporary or Temporary()).in_order(deadlines)
        self.storage.add(tx, self.sheet_id(who), points, **change)

    # Paying

    def count_id(self, tx: Transaction, who: str) -> str:
        """The count that a payment would go to now, if any. The GM's own have no limit."""
        limit = self.limit if self.holder != "gm" else None
        period = period_id(tx, limit.per, who) if limit else ""
        return f"{period}{self.name}/{who}" if period else ""

    def counted(self, tx: Transaction, who: str) -> int:
        id = self.count_id(tx, who)
        return tx.the(SpendCount, id).points if id else 0

    def check_pay(self, tx: Transaction, who: str, points: int, limited: Limited = True) -> "Cost":
        """An approved request pays what the GM set, whatever the limit."""
        if tx.approved and tx.approved.pool == self.name:
            points, limited = tx.approved.points, False
        tx.price, tx.cost = self.words(points), Cost(self, who, points, limited)
        _check_payment(tx, self, who, points, limited is True and not tx.force)
        return tx.cost

    def check_has(self, tx: Transaction, who: str, cost: int) -> None:
        self.check_in_play(tx, who)
        if cost > self.spendable(tx, who):
            balance, held = self.balance(tx, who), self.held(tx, who)
            has = f"{balance}, with {held} held for requests" if held else str(balance)
            if self.holder == "party" and not tx.audience(self.currency).admits(PLAYERS):
                has = "less"
            whose = self.holder_name(tx, who)
            raise Refusal("insufficient", f"That costs {self.words(cost)}, and {whose} has {has}.")

    def check_limit(self, tx: Transaction, who: str, cost: int) -> None:
        if not ((limit := self.limit) and (id := self.count_id(tx, who))):
            return
        most, spent = limit.points(tx, who), tx.the(SpendCount, id).points
        if spent + cost <= most:
            return
        character = tx.member(who)
        excess = f"{character.name} has spent {spent}" if spent else f"that costs {cost}"
        if 0 < spent < most:
            excess += f", so {cost} more is too many"
        rule = f"Level {character.level} allows" if limit.by_level else "The rules allow"
        sentence = f"{rule} {self.words(max(0, most))} a {PERIODS[limit.per]}, and {excess}."
        raise Refusal("round_limit" if limit.per == "round" else "over_limit", sentence)

    def pay(
        self, tx: Transaction, who: str, cost: int, use: str, limited: Limited = True
    ) -> Payment:
        """From temporary points first."""
        hold = self.check_pay(tx, who, cost, limited).hold(tx)
        before, deadlines = self.lasting(tx, who), self.deadlines(tx, who)
        temporary = deadlines[: hold.points]
        self.move(tx, who, len(temporary) - hold.points, use, deadlines=deadlines[hold.points :])
        count(tx, hold.count, hold.points)
        return Payment(**dict(hold), deadlines=temporary, before=before, scene=tx.the(Scene).number)

    def affordable(self, tx: Transaction, who: str, held: int) -> int:
        """As much of what one request holds as could be paid now."""
        return min(held, max(0, self.balance(tx, who) - self.held(tx, who) + held))

    def give_back(self, tx: Transaction, who: str, payment: Payment, cause: str) -> None:
        """Returns points to where they came from, unless they would have ended or overflowed."""
        self._give_back_lasting(tx, who, payment, cause)
        self._give_back_temporary(tx, who, payment, cause)

    def _give_back_lasting(self, tx: Transaction, who: str, payment: Payment, cause: str) -> None:
        """A balance that was above the cap may return to what it was."""
        points = payment.points - len(payment.deadlines)
        room = payment.before - self.lasting(tx, who)
        with suppress(FormulaError):  # A cap that fails must not keep a spend from being cancelled.
            room = max(room, self.room(tx, who))
        kept = max(0, min(points, room))
        self.move(tx, who, kept, cause)
        if points > kept:
            with suppress(FormulaError):
                self.gain(tx, who, points - kept, cause)

    def _give_back_temporary(self, tx: Transaction, who: str, payment: Payment, cause: str) -> None:
        deadlines = self.deadlines(tx, who)
        kept = [end for end in payment.deadlines if end > tx.now]
        if self.temporary and self.temporary.ends_with_scene:
            kept = kept if payment.scene == tx.the(Scene).number else []
        if self.temporary and self.temporary.overflow:
            kept = kept[: max(0, self.most(tx, who) - len(deadlines))]
        self.move(tx, who, 0, cause, deadlines=(*kept, *deadlines))
        if len(kept) < len(payment.deadlines):
            self.say(tx, who, f"The temporary {self.one} that paid for it does not come back")

    # Gaining

    def gain(self, tx: Transaction, who: str, points: int, cause: str, quiet: bool = False) -> int:
        """What passes the cap overflows or is lost. Returns how many lasting points it added."""
        self.check_in_play(tx, who)
        most = self.most(tx, who)
        kept = min(points, self.room(tx, who))
        self.move(tx, who, kept, cause)
        over, overflow = points - kept, 0
        if over and self.temporary and self.temporary.overflow:
            overflow = min(over, max(0, most - len(self.deadlines(tx, who))), MAX_COUNT)
            self.gain_temporary(tx, who, overflow, cause)
        rest = for_cause(cause)
        if overflow:
            rest += f"; the pool is full, so {_part(overflow, points)} temporary"
        if lost := over - overflow:
            tx.lose(self.currency, self.holder_of(who), lost, cause)
            rest += f", but the cap is {most}, so {_part(lost, points)} lost"
        if points and (lost or not quiet):
            name = tx.named(who) if self.holder == "pc" else capitalised(self.holder_name(tx, who))
            self.say(tx, who, name, " gained ", Marked(text=self.words(points), role="gain"), rest)
        return kept

    def lower(
        self, tx: Transaction, who: str, points: int, cause: str, quiet: bool = False
    ) -> None:
        """Takes lasting points that nobody spent, as far as 0."""
        if taken := min(points, max(0, self.lasting(tx, who))):
            self.move(tx, who, -taken, cause, "expired")
            if not quiet:
                whose = self.holder_name(tx, who)
                self.say(tx, who, stressed(self.words(taken)), f" ended for {whose}, with {cause}")

    def gain_temporary(
        self, tx: Transaction, who: str, points: int, cause: str, seconds: int | None = None
    ) -> None:
        end = tx.now + (seconds or (self.temporary or Temporary()).seconds)
        self.move(tx, who, 0, cause, deadlines=self.deadlines(tx, who) + (end,) * points)

    def deadlines_for(self, tx: Transaction, who: str, points: int) -> tuple[int, ...]:
        """The deadlines that there would be if a person set the number of temporary points."""
        had, temporary = self.deadlines(tx, who), self.temporary or Temporary()
        added = (tx.now + temporary.seconds,) * (points - len(had))
        return temporary.in_order(had[max(0, len(had) - points) :] + added)

    # Temporary points end

    def expire(self, tx: Transaction, who: str, scene_ended: bool = False) -> None:
        deadlines = self.deadlines(tx, who)
        all_end = scene_ended and self.temporary and self.temporary.ends_with_scene
        kept = () if all_end else tuple(end for end in deadlines if end > tx.now)
        if ended := len(deadlines) - len(kept):
            self.move(tx, who, 0, "the scene’s end" if all_end else "time", "expired", kept)
            points = self.temporary_words(ended)
            self.say(tx, who, stressed(points), f" ran out for {self.holder_name(tx, who)}")

    def details(self, tx: Transaction, who: str) -> list[str]:
        """What goes with the balance on a meter."""
        details = []
        if deadlines := self.deadlines(tx, who):
            ends = f"{len(deadlines)} temporary, next ends in {duration(min(deadlines) - tx.now)}"
            with_scene = self.temporary and self.temporary.ends_with_scene
            details.append(f"{ends} or with the scene" if with_scene else ends)
        if held := self.held(tx, who):
            details.append(f"{held} held for requests")
        if who and self.limit and (id := self.count_id(tx, who)):
            with suppress(FormulaError):  # The spends say what is wrong with it.
                most = max(0, self.limit.points(tx, who))
                left = max(0, most - tx.the(SpendCount, id).points)
                details.append(f"{left} of {most} left to spend this {PERIODS[self.limit.per]}")
        return details


class Cost(NamedTuple):
    """What a check has found that a command costs."""

    pool: Pool
    who: str
    points: int
    limited: Limited

    def hold(self, tx: Transaction) -> Hold:
        """An approved request counts for the period in which it was asked."""
        if tx.approved and tx.approved.pool == self.pool.name:
            return tx.approved
        counted = self.pool.count_id(tx, self.who) if self.limited else ""
        return Hold(pool=self.pool.name, points=self.points, count=counted)


@memoised
def _check_payment(tx: Transaction, pool: Pool, who: str, cost: int, is_limited: bool) -> None:
    pool.check_has(tx, who, cost)
    if is_limited and cost:
        pool.check_limit(tx, who, cost)


@memoised
def has_points(tx: Transaction, pool: Pool, who: str) -> bool:
    return pool.balance(tx, who) > 0


@memoised
def is_in_debt(tx: Transaction, pool: Pool, who: str) -> bool:
    return pool.lasting(tx, who) < 0


def _part(points: int, whole: int) -> str:
    """Some of a gain, with its verb: "2 are", or "it is" if the gain was one point."""
    return "it is" if whole == 1 else several(points, "is", "are")
