"""The GM's plus and minus. Unlike `adjust` they name no total, so they never undo a spend."""

from tablewarden.rules.command import Command
from tablewarden.rules.commands.adjust import write_sheets
from tablewarden.rules.files.awards import Award
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.pools import Pool
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Ruleset, rulesets_of
from tablewarden.rules.sheets import TABLE, Currency
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id
from tablewarden.rules.words import PLAIN_AWARD, unknown


class PointCommand(Command):
    who: Id | None = None
    currency: Id

    def subject(self, tx: Transaction) -> str:
        return self.who or TABLE

    def found(self, tx: Transaction) -> tuple[Ruleset, Currency]:
        known = {
            currency.name: (ruleset, currency)
            for ruleset in tx.rulebook.on
            for currency in ruleset.currencies_of(self.subject(tx))
            if ruleset.is_adjustable(currency)
        }
        if self.currency not in known:
            raise Refusal("unknown", unknown("currency", self.currency, known))
        return known[self.currency]

    def check(self, tx: Transaction) -> None:
        ruleset, currency = self.found(tx)
        if self.who and ruleset not in rulesets_of(tx, tx.member(self.who)):
            raise Refusal("not_allowed", f"{tx.name(self.who)} has no {currency.label}.")

    def correct(self, tx: Transaction, points: int) -> None:
        """For a currency without a pool, such as Vitality, which is corrected and not awarded."""
        (ruleset, currency), who = self.found(tx), self.subject(tx)
        corrected = {currency.fields[0]: tx.balance(currency, who) + points}
        write_sheets(tx, who, {ruleset.name: corrected})


class AddPoint(PointCommand, do="point.add", label="Award a point"):
    """Where several pools add up to the currency, the one that was spent last is filled first."""

    def apply(self, tx: Transaction) -> None:
        (ruleset, currency), who = self.found(tx), self.subject(tx)
        if not (pools := ruleset.pools_with(currency)):
            self.correct(tx, 1)
            return
        pool = next((each for each in reversed(pools) if each.room(tx, who)), pools[0])
        if isinstance(ruleset, FileBalances):
            Award(ruleset=ruleset.name, verb=Award.do, who=self.who, pool=pool.id).run(tx)
        else:
            pool.gain(tx, who, 1, PLAIN_AWARD)


class TakePoint(PointCommand, do="point.take", label="Take a point"):
    """A correction. A temporary point goes first, as it would in a spend."""

    def check(self, tx: Transaction) -> None:
        super().check(tx)
        _, currency = self.found(tx)
        if tx.balance(currency, self.subject(tx)) <= 0:
            raise Refusal("insufficient", f"{currency.label} cannot go below 0.")

    def apply(self, tx: Transaction) -> None:
        (ruleset, currency), who = self.found(tx), self.subject(tx)
        if pools := ruleset.pools_with(currency):
            _take(tx, next(each for each in pools if each.balance(tx, who)), who)
        else:
            self.correct(tx, -1)


def _take(tx: Transaction, pool: Pool, who: str) -> None:
    deadlines = pool.deadlines(tx, who)
    pool.move(tx, who, 0 if deadlines else -1, "a correction", "adjusted", deadlines[1:])
    taken = pool.temporary_words(1) if deadlines else pool.words(1)
    sentence = f"A correction took {taken} from {pool.holder_name(tx, who)}"
    tx.log(who, sentence, to=tx.audience(pool.currency, who))
