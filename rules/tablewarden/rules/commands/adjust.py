"""Setting fields by hand: corrections, opening balances and options."""

from typing import Any

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY, Audience
from tablewarden.rules.command import Command
from tablewarden.rules.model import STATS, Record
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.ruleset import RULESETS, Ruleset, active_rulesets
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
    for ruleset in active_rulesets(tx):
        given, sheet = values.get(ruleset.name, {}), tx.get(ruleset.Sheet, who)
        if sheet and not given:
            continue
        stored = ruleset.stored(tx, sheet, given)
        if sheet is None:
            blank = ruleset.Sheet.of(ruleset.opening({}) | {"id": who})
            old = ruleset.report(tx, blank)
            _check_stored(blank, stored, old)
            sheet = tx.add(ruleset.Sheet.of(ruleset.opening(stored) | {"id": who}))
            opening = listed(f"{c.label} {c.balance(sheet)}" for c in sheet.currencies)
            tx.log(who, f"{character.name} starts with {opening}", to=character.private)
            labels = {c.label for c in sheet.currencies}
            told = {name for name, f in ruleset.Sheet.model_fields.items() if f.title in labels}
            given = {name: given[name] for name in given if name not in told}
        else:
            old = ruleset.report(tx, sheet)
            _check_stored(sheet, stored, old)
            sheet = tx.change(sheet, cause="a correction", flow="adjusted", **stored)
        new = ruleset.report(tx, sheet)
        whose = f"{character.name}’s {ruleset.label} sheet"
        _tell(tx, who, whose, given, old, new, character.private)


def write_table(tx: Transaction, values: Fields) -> None:
    _check_on(tx, values)
    for name, given in values.items():
        ruleset = RULESETS[name]
        old = ruleset.table_report(tx)
        _write_setting(tx, ruleset, ruleset.Table, given, old)
        _tell(tx, "", f"The table’s {ruleset.label} sheet", given, old, ruleset.table_report(tx))


def write_options(tx: Transaction, values: Fields) -> None:
    for name, given in values.items():
        if name not in RULESETS:
            raise Misspelt(unknown("ruleset", name, [*RULESETS, "needs_approval"]))
        ruleset = RULESETS[name]
        old = dict(tx.the(ruleset.Options)) if ruleset.Options else {}
        _write_setting(tx, ruleset, ruleset.Options, given, old)
        _tell(tx, "", f"{ruleset.label} options", given, old, given)


def _write_setting(
    tx: Transaction,
    ruleset: Ruleset[Any],
    kind: type[Record] | None,
    given: dict[str, Any],
    reported: dict[str, Any],
) -> None:
    if kind:
        _check_stored(tx.the(kind), given, reported)
        tx.change(tx.the(kind), cause="a correction", flow="adjusted", **given)
    elif given:
        raise Misspelt(f"The {ruleset.name} rules have no “{next(iter(given))[:80]}”.")


def _check_on(tx: Transaction, values: Fields) -> None:
    for name in values:
        if name not in RULESETS:
            raise Misspelt(unknown("key", name, [*RULESETS, *STATS, "kind", "master"]))
        if RULESETS[name] not in active_rulesets(tx):
            raise Refusal("unknown", f"The {name} rules are not on at this table.")


def _check_stored(record: Record, given: dict[str, Any], reported: dict[str, Any]) -> None:
    stored = type(record).model_fields.keys() - {"id"}
    for name in sorted(given.keys() - stored):
        if name in reported:
            raise Refusal("invalid", f"“{name}” follows from other fields, so it cannot be set.")
        raise Misspelt(unknown("field", name, stored))


def _tell(
    tx: Transaction,
    who: str,
    whose: str,
    given: dict[str, Any],
    old: dict[str, Any],
    new: dict[str, Any],
    to: Audience = GM_ONLY,
) -> None:
    changes = [
        f"{titled(name).lower()} {shown(old[name])} → {shown(new[name])}"
        for name in given
        if old[name] != new[name]
    ]
    if changes:
        tx.log(who, f"{whose}: {listed(changes)}", to=to)
