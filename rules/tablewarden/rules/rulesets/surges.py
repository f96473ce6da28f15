"""What `built_in = "surges"` adds to a ruleset file: pivotal events, and going into debt."""

from collections.abc import Iterable, Sequence

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, FileCommand, Party
from tablewarden.rules.commands import combat_prompts
from tablewarden.rules.events import Phrase
from tablewarden.rules.files.balances import rules_of
from tablewarden.rules.files.party_gains import party_gain
from tablewarden.rules.files.ruleset import FileRuleset
from tablewarden.rules.model import Member
from tablewarden.rules.phrases import stressed
from tablewarden.rules.pools import Pool, is_in_debt
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id, Several
from tablewarden.rules.words import series

XP = Pool.of_stat("xp", "XP")


class SurgeCommand(FileCommand):
    def surges(self, tx: Transaction) -> Pool:
        rules = rules_of(tx, self)
        return rules.pool(rules.detailed)

    def xp_each(self, tx: Transaction) -> int:
        return max(1, int(rules_of(tx, self).options(tx)["xp_per_surge"]))

    def say_of_debt(self, tx: Transaction, who: str, *phrases: Phrase) -> None:
        debt = next(iter(rules_of(tx, self).debts.values()), self.surges(tx).currency)
        tx.say_balance(debt, who, *phrases)


class Pivotal(SurgeCommand, do="pivotal", label="Pivotal event"):
    """Each PC gains a surge if the event's CR is far enough above their average level (APL)."""

    cr: float = Field(ge=0, title="CR")
    party: Party | None = Field(None, title="Who took part")
    apl: Amount | None = None
    prompt: Id | None = None

    def _pcs(self, tx: Transaction) -> list[Member]:
        return [member for member in tx.party(self.party) if member.kind == "pc"]

    def check(self, tx: Transaction) -> None:
        combat_prompts.check_open(tx, self.prompt)
        if not (party := self._pcs(tx)):
            raise Refusal("invalid", "No active PC took part.")
        apl = average_level(party) if self.apl is None else self.apl
        least = apl + rules_of(tx, self).options(tx)["pivotal_margin"]
        if self.cr < least:
            needs = f"A party of average level {apl} needs CR {least}, and this is CR {self.cr:g}."
            raise Refusal("not_allowed", needs)

    def apply(self, tx: Transaction) -> None:
        combat_prompts.close(tx, self.ruleset, self.prompt)
        with party_gain(tx) as party:
            for pc in self._pcs(tx):
                party.give(self.surges(tx), pc.id, 1, "a pivotal event")


def average_level(party: Sequence[Member]) -> int:
    """To the nearest whole number, halves up."""
    return (2 * sum(pc.level for pc in party) + len(party)) // (2 * len(party))


class Desperate(
    SurgeCommand, CharacterCommand, do="desperate", may="player", label="Desperate Measures"
):
    """Temporary surges at once. XP pays for as many as it covers, and the pool for the rest."""

    count: Several = Field(1, title="Surges")

    def _bought(self, tx: Transaction) -> int:
        return min(self.count, XP.spendable(tx, self.who) // self.xp_each(tx))

    def check(self, tx: Transaction) -> None:
        pool, name = self.surges(tx), tx.name(self.who)
        pool.check_in_play(tx, self.who)
        cap, lasting = pool.most(tx, self.who), pool.lasting(tx, self.who)
        if lasting < 0:
            raise Refusal("in_debt", f"{name} still owes {pool.words(-lasting)}.")
        if (total := len(pool.deadlines(tx, self.who)) + self.count) > cap:
            most = pool.temporary_words(cap)
            raise Refusal("over_cap", f"{name} may hold {most}, and that makes {total}.")
        if self.count - self._bought(tx) > lasting and not rules_of(tx, self).section(pool).debt:
            raise Refusal("insufficient", f"{name} has too little XP, and cannot go into debt.")

    def apply(self, tx: Transaction) -> None:
        pool, bought = self.surges(tx), self._bought(tx)
        xp, owed = bought * self.xp_each(tx), self.count - bought
        tx.shift(self.who, xp=-xp)
        pool.gain_temporary(tx, self.who, self.count, self.label)
        pool.move(tx, self.who, -owed, self.label)
        took = " took Desperate Measures for ", stressed(pool.temporary_words(self.count))
        tx.say(self.who, tx.named(self.who), *took, about=pool.currency)
        costs = {f"{xp} XP": bought, f"{pool.words(owed)} from the pool": owed}
        cost = " and ".join(part for part, amount in costs.items() if amount)
        self.say_of_debt(tx, self.who, f"That cost {cost}")


class Repay(SurgeCommand, CharacterCommand, do="repay", may="player", label="Repay debt"):
    count: Several = Field(1, title="Surges")

    def check(self, tx: Transaction) -> None:
        pool = self.surges(tx)
        pool.check_in_play(tx, self.who)
        if self.count > (debt := max(0, -pool.lasting(tx, self.who))):
            owes = f"{tx.name(self.who)} owes {pool.words(debt)}"
            raise Refusal("invalid", f"{owes}, not {self.count}.")
        XP.check_pay(tx, self.who, self.count * self.xp_each(tx))

    def apply(self, tx: Transaction) -> None:
        pool, xp = self.surges(tx), XP.pay(tx, self.who, self.count * self.xp_each(tx), "debt")
        pool.move(tx, self.who, self.count, "XP")
        repaid = " repaid ", stressed(pool.words(self.count)), f" with {xp.points} XP"
        self.say_of_debt(tx, self.who, tx.named(self.who), *repaid)


class Surges(FileRuleset):
    commands = (Pivotal, Desperate, Repay)
    needs_options = ("xp_per_surge", "pivotal_margin")

    def built_in_offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        if is_in_debt(tx, self.pool(self.detailed), who):
            repay = Repay(ruleset=self.name, verb=Repay.do, who=who)
            yield Proposal(repay, ask=("count",), group=self.group)
        rate = self.options(tx)["xp_per_surge"]
        yield Proposal(
            Desperate(ruleset=self.name, verb=Desperate.do, who=who),
            ask=("count",),
            confirm=f"Each surge costs {rate} XP. What XP cannot cover may leave you in debt.",
            group=self.group,
        )

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        if party := tx.party():
            pivotal, choices = self._pivotal(party, self._least_cr(tx, party)), {"party": party}
            yield Proposal(pivotal, ask=("cr", "party"), choices=choices, group=self.group)
        yield from super().table_offers(tx)

    def combat_task(
        self, tx: Transaction, prompt: str, party: Sequence[Member], cr: float | None
    ) -> Task | None:
        """A combat that is known to have been too easy is not asked about."""
        least, names = self._least_cr(tx, party), series(pc.name for pc in party)
        if cr is None:
            cr, text = least, f"It takes CR {least} or more for {names}."
        elif cr >= least:
            text = f"CR {cr:g} against average level {average_level(party)}, for {names}."
        else:
            return None
        label = f"Award {self.a_point(self.pool(self.detailed))} each"
        award = Proposal(self._pivotal(party, cr, prompt), label, ("cr",), prominent=True)
        return Task(prompt, "Was that combat a pivotal event?", [award], text)

    def _least_cr(self, tx: Transaction, party: Sequence[Member]) -> int:
        return max(0, average_level(party) + int(self.options(tx)["pivotal_margin"]))

    def _pivotal(self, party: Sequence[Member], cr: float, prompt: str | None = None) -> Pivotal:
        ids = tuple(pc.id for pc in party)
        return Pivotal(ruleset=self.name, verb=Pivotal.do, cr=cr, party=ids, prompt=prompt)
