"""A spend of a ruleset file: what it checks, what it costs, and what it does."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar

from pydantic import Field

from tablewarden.rules.command import FileCommand
from tablewarden.rules.file_sections import SpendSection
from tablewarden.rules.files import roll_spends
from tablewarden.rules.files.awards import HowMany
from tablewarden.rules.files.balances import FileBalances, rules_of
from tablewarden.rules.files.plans import Plan
from tablewarden.rules.model import Character, Payment, Roll
from tablewarden.rules.pools import Pool
from tablewarden.rules.proposals import Proposal
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id, Label
from tablewarden.rules.words import unknown

TARGETS = {
    "self": "the spender",
    "ally": "another active PC",
    "any": "the spender or another active PC",
    "other": "someone else",
}


@lru_cache(maxsize=64)
def spends_by_command(rules: FileBalances) -> dict[str, dict[str, SpendSection]]:
    """By verb, then id. Spends that name the same `command` share it."""
    found: dict[str, dict[str, SpendSection]] = {}
    for id, spend in rules.definition.spend.items():
        found.setdefault(spend.command or id, {})[id] = spend
    return found


@lru_cache(maxsize=1_024)
def _fitting(
    rules: FileBalances, verb: str, kind: str, on_roll: bool, for_another: bool
) -> tuple[str, SpendSection]:
    sharing = list(spends_by_command(rules)[verb].items())
    if kind:
        choices = [spend.choice for _, spend in sharing if spend.choice]
        if kind not in choices:
            raise Refusal("invalid", f"kind: {unknown('choice', kind, choices)}")
        sharing = [(id, spend) for id, spend in sharing if spend.choice == kind]

    def misfit(spend: SpendSection) -> tuple[bool, bool]:
        wrong_timing = (spend.timing == "after") != on_roll
        wrong_target = spend.target != "any" and (spend.target != "self") != for_another
        return wrong_timing, wrong_target

    return min(sharing, key=lambda each: misfit(each[1]))


class Spend(FileCommand):
    """Subclasses are the named effects, which override `check_effect` and `announce`."""

    amount_field: ClassVar[str] = "amount"
    """The field that formulas call `amount`."""

    who: Id | None = None
    roll: Id | None = None
    target: Id | None = Field(None, title="For")
    amount: HowMany = Field(1, title="Amount")
    kind: Label = ""
    """Picks among the spends that share a command, by their `choice`."""

    def subject(self, tx: Transaction) -> str:
        if not self.who and self.rule(tx).may != "gm":
            raise rules_of(tx, self).missing("who")
        return self.who or TABLE

    def others(self, tx: Transaction) -> Iterable[str]:
        """The other kinds of target are refused in words that name nobody."""
        return super().others(tx) if self.chosen(tx)[1].target == "other" else ()

    def asks_gm(self, tx: Transaction) -> bool:
        return self.chosen(tx)[1].approval or super().asks_gm(tx)

    def may_repeat(self, tx: Transaction) -> bool:
        return self.chosen(tx)[1].again

    def details(self, tx: Transaction) -> dict[str, Any]:
        details = super().details(tx)
        if self.amount_field != "amount" or not self.chosen(tx)[1].takes_amount:
            del details["amount"]
        return details | {"use": None}

    def chosen(self, tx: Transaction) -> tuple[str, SpendSection]:
        """Of the spends that share this command, the one that its fields fit."""
        for_another = self.target not in (None, self.who)
        id, spend = _fitting(rules_of(tx, self), self.verb, self.kind, bool(self.roll), for_another)
        if spend.command and spend.timing == "before" and self.roll:
            raise Refusal("unknown", f"{self.rule(tx).label} cannot be bought after a roll.")
        return id, spend

    def plan(self, tx: Transaction) -> Plan:
        rules, (id, spend) = rules_of(tx, self), self.chosen(tx)
        pool = rules.pool(spend.pool)
        payer = self._payer(tx, rules, pool)
        typed = getattr(self, self.amount_field)
        amounts = {path: rules.value(tx, payer, each, typed) for path, each in spend.amounts}
        roll = tx.get(Roll, self.roll) if self.roll and spend.timing == "after" else None
        target = self.target or payer or (roll.who if roll else TABLE)
        return Plan(rules, id, spend, pool, payer, target, amounts)

    def _payer(self, tx: Transaction, rules: FileBalances, pool: Pool) -> str:
        if pool.holder == "gm":
            if self.who:
                raise Refusal("invalid", "who: the GM’s own spend has none. Did you mean “target”?")
            return TABLE
        character = tx.member(self.subject(tx))
        if pool.holder == "party" and (character.kind != "pc" or character.status == "retired"):
            raise Refusal("not_allowed", f"Only the party’s PCs can spend {pool.many}.")
        rules.check_may_spend(tx, character.id)
        return character.id

    def _roll(self, tx: Transaction) -> Roll:
        if not self.roll:
            raise rules_of(tx, self).missing("roll")
        return tx.the(Roll, self.roll)

    # Checking

    def check(self, tx: Transaction) -> None:
        plan = self.plan(tx)
        _check_cost(tx, plan)
        self.check_target(tx, plan)
        if plan.spend.timing == "after":
            roll_spends.check_roll(tx, plan, self._roll(tx))
        elif plan.spend.timing == "before":
            roll_spends.check_next_roll(tx, plan)
        _check_can_pass_on(tx, plan)
        self.check_effect(tx, plan)

    def check_target(self, tx: Transaction, plan: Plan) -> None:
        spend = plan.spend
        if not plan.target:
            if spend.timing == "before" or (spend.hp and not spend.timing):
                raise Refusal("invalid", "“target” is missing.")
            return
        target = tx.member(plan.target)
        is_own = target.id == plan.payer
        is_ally = target.is_active_pc and not is_own
        allowed = {"self": is_own, "ally": is_ally, "any": is_own or is_ally, "other": not is_own}
        if plan.payer and not allowed[spend.target]:
            raise Refusal("forbidden", f"That is only for {TARGETS[spend.target]}.")

    def check_effect(self, tx: Transaction, plan: Plan) -> None: ...

    # Carrying out

    def apply(self, tx: Transaction) -> None:
        plan = self.plan(tx)
        spend = plan.spend
        payment = plan.pool.pay(tx, plan.payer, plan.cost, spend.use or plan.name, spend.limited)
        if spend.timing == "after":
            roll_spends.change_roll(tx, plan, payment, self._roll(tx))
        elif spend.timing == "before":
            roll_spends.announce_for_next_roll(tx, plan, payment)
        else:
            self.announce(tx, plan, payment)

        payment = _try_refund(tx, plan, _pass_on(tx, plan, payment), self.roll)
        if spend.timing == "before":
            roll_spends.wait(tx, plan, payment)
        if spend.hp:
            _change_hp(tx, tx.character(plan.target), plan.amounts["hp"])
        if spend.reminder:
            tx.say(plan.payer, spend.reminder)

    def announce(self, tx: Transaction, plan: Plan, payment: Payment) -> None:
        plan.announce(tx, payment)

    # Offering

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        """How a named effect is offered, given how a plain spend would be."""
        return [proposal]


def _check_cost(tx: Transaction, plan: Plan) -> None:
    try:
        plan.pool.check_pay(tx, plan.payer, plan.cost, plan.spend.limited)
    finally:
        tx.price = plan.spend.price or tx.price
    if plan.spend.only_when_empty:
        first = plan.rules.pool(plan.spend.only_when_empty)
        if first.balance(tx, plan.payer):
            whose = tx.payer_name(plan.payer)
            raise Refusal("not_allowed", f"{whose} must use the {first.one} first.")


def _check_can_pass_on(tx: Transaction, plan: Plan) -> None:
    """The cap of `paid_to` is a formula that may fail, and is worked out once the spend is paid."""
    if plan.spend.paid_to and (to := plan.rules.pool(plan.spend.paid_to)).cap:
        paid = tx.trying(tx.by)
        plan.pool.move(paid, plan.payer, -min(plan.pool.lasting(tx, plan.payer), plan.cost), "")
        to.most(paid, TABLE)


def _pass_on(tx: Transaction, plan: Plan, payment: Payment) -> Payment:
    if not plan.spend.paid_to:
        return payment
    to, cause = plan.rules.pool(plan.spend.paid_to), plan.spend.use or plan.name
    received = to.gain(tx, TABLE, payment.points, cause, quiet=bool(plan.spend.says))
    return payment.model_copy(update={"paid_to": to.name, "received": received})


def _try_refund(tx: Transaction, plan: Plan, payment: Payment, roll: str | None) -> Payment:
    """On a low d100 the points come back, but they still count towards the limit."""
    refund, chance = plan.spend.refund, plan.amounts.get("refund.chance", 0)
    if not refund or chance <= 0 or tx.roll(100) > chance:
        return payment
    plan.pool.give_back(tx, plan.payer, payment, refund.name)
    kept = "the point is not spent" if payment.points == 1 else "the points are not spent"
    about = roll if plan.spend.timing == "after" else None
    tx.say(plan.payer, f"{refund.name}: {kept}", roll=about or "")
    return payment.model_copy(update={"refunded": True})


def _change_hp(tx: Transaction, character: Character, amount: int) -> None:
    change = min(amount, max(0, character.max_hp - character.hp))
    tx.shift(character.id, hp=change)
    if change < 0:
        tx.say(character.id, tx.named(character.id), f" lost {-change} HP")
    else:
        tx.say(character.id, tx.named(character.id), f" regained {change} HP")
