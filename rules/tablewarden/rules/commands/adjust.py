"""Setting fields by hand: corrections, opening balances and options."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import Command
from tablewarden.rules.display import Input
from tablewarden.rules.model import STATS, Character
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.ruleset import Ruleset, Values
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id, Note
from tablewarden.rules.words import listed, shown, titled, unknown

Fields = dict[str, dict[str, Any]]
"""Values by ruleset and field."""


class Adjust(Command, do="adjust", label="Adjust"):
    who: Id | None = None
    set: Fields
    note: Note = Field("", title="Reason")

    def subject(self, tx: Transaction) -> str:
        return self.who or ""

    def apply(self, tx: Transaction) -> None:
        if self.who:
            write_sheets(tx, self.who, self.set)
        else:
            write_table(tx, self.set)


def write_sheets(tx: Transaction, who: str, values: Fields) -> None:
    """Sets fields on a character's sheets, and opens those that are missing."""
    character = tx.change(tx.character(who), has_sheets=True)
    _check_on(tx, values)
    for ruleset in tx.rulebook.on:
        given, is_new = values.get(ruleset.name, {}), not ruleset.sheets(tx, who)
        old = _write(tx, ruleset, who, given)
        if is_new and (currencies := ruleset.currencies_of(who)):
            opening = listed(f"{each.label} {tx.balance(each, who)}" for each in currencies)
            tx.log(who, f"{character.name} starts with {opening}", to=character.private)
            told = {currency.fields[0] for currency in currencies if currency.fields}
            given = {name: given[name] for name in given if name not in told}
        _log_corrections(tx, ruleset, who, given, old)


def write_table(tx: Transaction, values: Fields) -> None:
    _check_on(tx, values)
    for ruleset in tx.rulebook.on:
        given = values.get(ruleset.name, {})
        _log_corrections(tx, ruleset, TABLE, given, _write(tx, ruleset, TABLE, given))


def open_missing_sheets(tx: Transaction) -> None:
    """For the rulesets that are on, which may have just been turned on or have gained a pool."""
    write_table(tx, {})
    for character in tx.all(Character):
        if character.has_sheets:
            write_sheets(tx, character.id, {})


@contextmanager
def counting_first_pcs(tx: Transaction) -> Iterator[None]:
    """Rules that were saved before any PC joined have opened the table's pools for a party of 0.

    Those that are still as they opened start again, with the PCs who join inside this block.
    """
    is_empty = not any(character.kind == "pc" for character in tx.all(Character))
    opened = [each for each in tx.rulebook.on if is_empty and each.text and each.sheets(tx, TABLE)]
    old_starts = [_table_starts(tx, ruleset) for ruleset in opened]
    yield
    for ruleset, old in zip(opened, old_starts, strict=True):
        now, new = ruleset.report(tx, TABLE), _table_starts(tx, ruleset)
        write_table(tx, {ruleset.name: {f: new[f] for f in new if now[f] == old[f] != new[f]}})


def _table_starts(tx: Transaction, ruleset: Ruleset) -> Values:
    """What the table's sheets would open with now."""
    trial = tx.trying(tx.by)
    for sheet in ruleset.sheets(trial, TABLE):
        trial.remove(sheet)
    ruleset.write(trial, TABLE, {})
    report = ruleset.report(trial, TABLE)
    return {field: report[field] for field in ruleset.settable(TABLE)}


def _write(tx: Transaction, ruleset: Ruleset, who: str, given: Values) -> Values:
    """Returns what the sheet held, or would have opened with, if anything is given."""
    old = {}
    if given:
        untouched = tx.trying(tx.by)
        ruleset.write(untouched, who, {})
        old = ruleset.report(untouched, who)
        _check_settable(given, ruleset.settable(who), old)
    ruleset.write(tx, who, given)
    return old


def write_options(tx: Transaction, values: Fields) -> None:
    rulesets = tx.rulebook.rulesets
    for name, given in values.items():
        if name not in rulesets:
            raise Misspelt(unknown("ruleset", name, [*rulesets, "needs_approval"]))
        ruleset = rulesets[name]
        old = ruleset.options(tx)
        _check_settable(given, old, ())
        ruleset.write_options(tx, given)
        written = ruleset.options(tx)
        new = {option: written[option] for option in given}
        controls = (*ruleset.options_form(tx), *ruleset.every_option_form(tx))
        for change in _changes(controls, old, new):
            tx.log(TABLE, f"In the rules for {ruleset.label}, {change}.", to=GM_ONLY)


def _check_on(tx: Transaction, values: Fields) -> None:
    for name in values:
        if name not in tx.rulebook.rulesets:
            raise Misspelt(unknown("key", name, [*tx.rulebook.rulesets, *STATS, "kind", "master"]))
        tx.rulebook.check_is_on(name)


def _check_settable(given: Values, settable: Iterable[str], reported: Iterable[str]) -> None:
    if unsettable := given.keys() - set(settable):
        name = min(unsettable)
        if name in reported:
            raise Refusal("invalid", f"“{name}” follows from other fields, so it cannot be set.")
        raise Misspelt(unknown("field", name, settable))


def _log_corrections(
    tx: Transaction, ruleset: Ruleset, who: str, fields: Collection[str], old: Values
) -> None:
    report = ruleset.report(tx, who) if fields else {}
    for sentence in corrections(tx, ruleset, who, old, {name: report[name] for name in fields}):
        tx.log(who, sentence, to=tx.member(who).private if who else GM_ONLY)


def corrections(tx: Transaction, ruleset: Ruleset, who: str, old: Values, new: Values) -> list[str]:
    """A sentence for each field of a sheet that `new` changes."""
    changes = _changes(ruleset.form(tx, who), old, new) if new else ()
    return [f"For {tx.name(who) if who else 'the table'}, {change}." for change in changes]


def _changes(controls: Iterable[Input], old: Values, new: Values) -> Iterator[str]:
    """Each field has the name that its form gives it. Rows of values are too long to quote."""
    labels = {control.name: control.label for control in controls}
    for name in new:
        if new[name] == old[name]:
            continue
        label = labels.get(name, titled(name))
        if _has_rows(old[name]) or _has_rows(new[name]):
            yield f"“{label}” changed"
        else:
            yield f"“{label}” changed from {shown(old[name])} to {shown(new[name])}"


def _has_rows(value: object) -> bool:
    rows = value if isinstance(value, list) else [value]
    return any(isinstance(row, dict) for row in rows)
