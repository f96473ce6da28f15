"""Pools whose balance is a field of the game system's own sheet: what happens in that field.

The other direction needs no rule. Whatever else changes a bound balance is added to the field.
"""

from collections.abc import Iterator
from contextlib import suppress

from tablewarden.rules.command import CharacterCommand, Command
from tablewarden.rules.commands.notices import tell_gm
from tablewarden.rules.events import Entry, Shifted
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.files.plans import name_of
from tablewarden.rules.files.timers import note_award
from tablewarden.rules.formulas import FormulaError
from tablewarden.rules.limits import count
from tablewarden.rules.model import Purchase, Roll
from tablewarden.rules.pools import Pool
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE, Binding
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NUMBER, Amount, Id, Name, Number
from tablewarden.rules.words import listed, unknown

SHEET = "the character sheet"


class BoundCommand(CharacterCommand):
    pool: Id
    """As "ruleset.pool"."""

    def found(self, tx: Transaction) -> tuple[FileBalances, Pool]:
        bound = {name: pool for name, pool in tx.rulebook.pools.items() if pool.path}
        if self.pool not in bound:
            raise Refusal("unknown", unknown("pool with a sheet path", self.pool, bound))
        pool = bound[self.pool]
        rules = tx.rulebook.rulesets[pool.ruleset]
        assert isinstance(rules, FileBalances)
        return rules, pool

    def binding(self, tx: Transaction) -> Binding:
        return tx.the(Binding, self.found(tx)[1].sheet_id(self.who))

    def log(self, tx: Transaction, sentence: str) -> None:
        """The sheet shows the change already, so it takes no chat card."""
        tx.log(self.who, sentence, to=tx.audience(self.found(tx)[1].currency, self.who))


class Bind(BoundCommand, do="sheet.bind", label="Balance taken from the sheet"):
    """The field is read for the first time, and what it holds replaces the ledger's balance."""

    points: Amount | None
    """None for a blank field, which takes the ledger's balance instead."""
    checkbox: bool = False

    def apply(self, tx: Transaction) -> None:
        (rules, pool), name = self.found(tx), tx.name(self.who)
        had = pool.lasting(tx, self.who)
        if pool.binding(tx, self.who):
            raise Refusal("duplicate", f"{name}’s sheet is followed already.")
        if unread := tx.get(Binding, pool.sheet_id(self.who)):
            tx.remove(unread)
        is_blank = self.points is None
        tx.add(Binding(id=pool.sheet_id(self.who), checkbox=self.checkbox, overwrite=is_blank))
        if self.points is None or self.points == had:
            return
        pool.move(tx, self.who, self.points - had, SHEET, "adjusted")
        has = f"{name} has {pool.words(self.points)}, as the character sheet says"
        self.log(tx, has)
        with suppress(FormulaError):
            if had != rules.value(tx, self.who, rules.section(pool).start):
                tell_gm(tx, "edit", f"{has}. Tablewarden had {had}: use Adjust if that was right.")


class EditField(BoundCommand, do="sheet.edit", label="Edit on the character sheet"):
    """It has happened, so no limit, hold or cap refuses it."""

    amount: Number
    editor: Name = "Someone"
    by_gm: bool = False
    late: bool = False
    """Tablewarden did not see it happen, so its round is not known."""

    def apply(self, tx: Transaction) -> None:
        (rules, pool), binding = self.found(tx), self.binding(tx)
        if self.amount > 0:
            self._raise(tx, pool, binding)
            note_award(tx, rules, pool, self.who)
            return
        points = min(-self.amount, pool.lasting(tx, self.who))
        put_back = min(points, binding.raised) if self.by_gm else 0
        if put_back:
            _answer(tx, binding, binding.raised - put_back)
            _put_back(tx, self, pool, put_back)
        if points > put_back:
            self._spend(tx, rules, pool, points - put_back)

    def _raise(self, tx: Transaction, pool: Pool, binding: Binding) -> None:
        pool.move(tx, self.who, self.amount, SHEET)
        added = pool.words(self.amount)
        self.log(tx, f"{self.editor} added {added} on {tx.name(self.who)}’s sheet")
        if not self.by_gm:
            raised = min(binding.raised + self.amount, MAX_NUMBER)
            editors = tuple(dict.fromkeys((*binding.raised_by, self.editor)))
            tx.change(binding, raised=raised, raised_by=editors)

    def _spend(self, tx: Transaction, rules: FileBalances, pool: Pool, points: int) -> None:
        who, binding = self.who, self.binding(tx)
        spent = f"{self.editor} spent {pool.words(points)} on {tx.name(who)}’s sheet"
        took_held = points > pool.spendable(tx, who)
        pool.move(tx, who, -points, SHEET)
        self.log(tx, spent)
        if took_held:
            tell_gm(tx, "edit", f"{spent}. That leaves too few for what their requests hold.")
        if not (self.late and pool.limit and pool.limit.per == "round"):
            try:
                pool.check_limit(tx, who, points)
            except Refusal as refusal:
                tell_gm(tx, "edit", f"{spent}, past the limit. {refusal.message}")
            count(tx, pool.count_id(tx, who), points)
        if binding.raised:
            tx.change(binding, spent_since=min(binding.spent_since + points, MAX_NUMBER))

        # The sheet does not say which spend it was, so only what all of them do follows.
        spends = (each for each in rules.definition.spend.values() if rules.pool(each.pool) is pool)
        receivers = {spend.paid_to for spend in spends}
        if len(receivers) == 1 and (receiver := receivers.pop()):
            with suppress(FormulaError):
                rules.pool(receiver).gain(tx, TABLE, points, SHEET, quiet=True)


class AnswerRaise(BoundCommand, do="sheet.answer", label="Answer an edit"):
    """Putting a raise back takes back its amount, so that play since then still counts."""

    keep: bool = False

    def check(self, tx: Transaction) -> None:
        if not self.binding(tx).raised:
            raise Refusal("not_allowed", f"No edit of {tx.name(self.who)}’s sheet is waiting.")

    def apply(self, tx: Transaction) -> None:
        (_, pool), binding = self.found(tx), self.binding(tx)
        _answer(tx, binding, 0)
        if self.keep:
            added = f"{pool.words(binding.raised)} added on {tx.name(self.who)}’s sheet"
            self.log(tx, f"The GM kept the {added}")
        else:
            _put_back(tx, self, pool, min(binding.raised, pool.lasting(tx, self.who)))


def _answer(tx: Transaction, binding: Binding, still_raised: int) -> None:
    editors = binding.raised_by if still_raised else ()
    tx.change(binding, raised=still_raised, raised_by=editors, spent_since=0)


def _put_back(tx: Transaction, command: BoundCommand, pool: Pool, points: int) -> None:
    pool.move(tx, command.who, -points, "a correction", "adjusted")
    added = f"what was added on {tx.name(command.who)}’s sheet"
    if points:
        command.log(tx, f"The GM took back {pool.words(points)} of {added}")
    else:
        command.log(tx, f"The GM could not take back {added}, as nothing is left")


def raise_tasks(tx: Transaction, rules: FileBalances, who: str) -> Iterator[Task]:
    for pool in rules.pools:
        if not ((binding := pool.binding(tx, who)) and binding.raised):
            continue
        answer, name = AnswerRaise(who=who, pool=pool.name), tx.name(who)
        text = "It stands unless you put it back."
        if binding.spent_since:
            text += f" The sheet has gone down by {binding.spent_since} since, which may be a fix."
        yield Task(
            f"raise:{pool.name}",
            f"{listed(binding.raised_by)} added {pool.words(binding.raised)} on {name}’s sheet",
            [
                Proposal(answer, "Put it back"),
                Proposal(answer.model_copy(update={"keep": True}), "Keep it"),
            ],
            text=text,
        )


class Shortfall(BoundCommand, do="sheet.shortfall", label="Change that the sheet did not take"):
    amount: Number
    """The part of an entry's change that did not land."""
    entry: int

    def apply(self, tx: Transaction) -> None:
        (_, pool), name = self.found(tx), tx.name(self.who)
        pool.move(tx, self.who, -min(self.amount, pool.lasting(tx, self.who)), SHEET, "adjusted")
        if self.amount > 0:
            refused = f"{name}’s character sheet did not take the last {pool.words(self.amount)}"
            pool.say(tx, self.who, refused)
        else:
            unpaid = f"Entry {self.entry} could not take {pool.words(-self.amount)} from {name}"
            cause = "The sheet had too few, or refused the change."
            tell_gm(tx, "edit", f"{unpaid}. {cause} Undo the entry if it should not stand.")


class WriteField(BoundCommand, do="sheet.write", label="Sheet made to match the ledger"):
    """Changes only the actor's field, by an amount that the ledger's balance has had already."""

    amount: Number
    overwrite: bool = False
    """It answers `Binding.overwrite`, and not an update that crossed another."""

    def apply(self, tx: Transaction) -> None:
        (_, pool), name = self.found(tx), tx.name(self.who)
        if self.overwrite:
            tx.change(self.binding(tx), overwrite=False)
        if self.amount:
            tx.emit(Shifted(event="shifted", who=self.who, amounts={pool.name: self.amount}))
            change = f"{pool.many} {self.amount:+}"
            self.log(tx, f"{name}’s character sheet was made to match the ledger ({change})")


class Rebind(Command, do="sheet.rebind", label="Sheets after a restore"):
    """The world or the ledger was restored, so a difference between them is nobody's edit."""

    keep_ledger: bool

    def apply(self, tx: Transaction) -> None:
        for binding in tx.all(Binding):
            if self.keep_ledger:
                tx.change(binding, overwrite=True)
            else:
                tx.remove(binding)


def follows_the_sheet(entry: Entry) -> bool:
    """Whether the actor has had the entry's change already."""
    return entry.command.get("do") in (Bind.do, EditField.do, Shortfall.do)


def count_as_rerolled(tx: Transaction, rules: FileBalances, roll: Roll) -> None:
    """The game system's own reroll takes the place of those that a bound pool pays for."""
    taken, final = roll.taken, roll.final
    for id, spend in rules.definition.spend.items():
        if not (spend.reroll and rules.pool(spend.pool).path):
            continue
        final |= spend.final
        if not any((each.ruleset, each.spend) == (rules.name, id) for each in roll.taken):
            taken += (Purchase(ruleset=rules.name, spend=id, name=name_of(id, spend), reroll=True),)
        elif not spend.again:
            twice = f"The game system rerolled a roll of {tx.name(roll.who)}’s"
            tell_gm(tx, "edit", f"{twice} that had taken {name_of(id, spend)} already.")
    tx.change(roll, taken=taken, final=final)
