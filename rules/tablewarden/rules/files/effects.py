"""Named effects: spends that do something which no key of a ruleset file can say."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.commands import notices
from tablewarden.rules.file_sections import Effect
from tablewarden.rules.files.dying import CheatDeath
from tablewarden.rules.files.plans import Plan
from tablewarden.rules.files.spends import Spend
from tablewarden.rules.model import Attempt, Combat, Payment
from tablewarden.rules.proposals import Proposal
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count, Id, Note, Number, Several


class Mythic(Spend):
    """The spender types what the ability costs."""

    amount_field = "cost"

    cost: Several = Field(1, title="Cost")
    note: Note = Field("", title="Which ability")

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        return [replace(proposal, ask=("cost", "note"))]


class Complication(Spend):
    """Something of a typed level enters the scene, and stays in the GM's queue until played."""

    amount_field = "level"

    level: Count = Field(title="Level")
    note: Note = Field("", title="What enters the scene")
    benefit: bool = Field(False, title="It is a benefit", description="The price is the same.")

    def summary(self, tx: Transaction) -> str:
        return f"Benefit (level {self.level})" if self.benefit else ""

    def announce(self, tx: Transaction, plan: Plan, payment: Payment) -> None:
        name = tx.name(plan.payer)
        if self.benefit:
            plan.say(tx, plan.payer, "{who} spent {price} on a benefit", payment)
            owed = f"{name}’s benefit of level {self.level}"
        else:
            super().announce(tx, plan, payment)
            owed = f"{name}’s complication of level {self.level}"
        notices.post(tx, "to_play", f"{owed}: {self.note}" if self.note else owed, plan.payer)

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        return [replace(proposal, ask=("level", "note", "benefit"))]


class ActOutOfTurn(Spend):
    """Initiative moves to just before the acting creature."""

    def check_effect(self, tx: Transaction, plan: Plan) -> None:
        character = tx.character(plan.payer, "name", "combat")
        combat = tx.get(Combat, character.combat or "", "id")
        if combat is None:
            raise Refusal("not_allowed", f"{character.name} is not in a combat.")
        if tx.has(Combat, combat.id, "turn", character.id):
            raise Refusal("not_allowed", f"It is already {character.name}’s turn.")

    def announce(self, tx: Transaction, plan: Plan, payment: Payment) -> None:
        tx.act("act_now", plan.payer)
        super().announce(tx, plan, payment)

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        return [replace(proposal, prominent=bool(tx.character(self.subject(tx), "combat").combat))]


class Recall(Spend):
    """A spell or daily use comes back, on the sheet where the game system allows."""

    use: Id | None = Field(None, title="What to regain on the sheet")
    note: Note = Field("", title="Which spell or ability")

    def announce(self, tx: Transaction, plan: Plan, payment: Payment) -> None:
        tx.act("restore_use", plan.payer, self.use or "")
        super().announce(tx, plan, payment)

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        return [replace(proposal, ask=("use", "note"))]


class Special(Spend):
    """The next roll is on the GM's terms, and nothing else from this ruleset may help it."""

    terms = ("dc", "penalty", "share")

    note: Note = Field("", title="What you attempt")
    dc: Number | None = Field(None, title="DC")
    penalty: Count = Field(0, title="Penalty")

    def check_effect(self, tx: Transaction, plan: Plan) -> None:
        if tx.character(plan.payer, "attempt").attempt:
            barred = f"{plan.rules.label} cannot help a special attempt, and one is waiting."
            raise Refusal("not_allowed", barred)

    def announce(self, tx: Transaction, plan: Plan, payment: Payment) -> None:
        attempt = Attempt(ruleset=self.ruleset, dc=self.dc, penalty=self.penalty, payment=payment)
        tx.change(tx.character(plan.payer), attempt=attempt)
        plan.announce(tx, payment, f", at −{self.penalty}" if self.penalty else "")
        if self.dc is not None:
            tx.log(plan.payer, f"The attempt’s DC is {self.dc}", to=GM_ONLY)

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        yield replace(proposal, ask=("note",), only="player")
        yield replace(proposal, ask=("dc", "penalty", "note"), only="gm")


EFFECTS: dict[Effect | None, type[Spend]] = {
    None: Spend,
    "mythic": Mythic,
    "complication": Complication,
    "act_out_of_turn": ActOutOfTurn,
    "recall": Recall,
    "special": Special,
    "cheat_death": CheatDeath,
}
