"""Setting fields by hand: corrections, opening balances and options."""

from typing import Any

from pydantic import Field

from tablewarden.rules.core.commands import Command
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import STATS, Record
from tablewarden.rules.core.ruleset import RULESETS, Ruleset, rulesets
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.sight import GM_ONLY, Sight
from tablewarden.rules.values import Id, Note
from tablewarden.rules.words import listed, shown, titled, unknown

Fields = dict[str, dict[str, Any]]
"""Values by ruleset and field."""


class Adjust(Command, do="adjust", label="Adjust"):
    who: Id | None = None
    set: Fields
    note: Note = Field("", title="Reason")

    def subject(self, play: Play) -> str:
        return self.who or ""

    def play(self, play: Play) -> None:
        if self.who:
            write_sheets(play, self.who, self.set)
        else:
            write_table(play, self.set)


def write_sheets(play: Play, who: str, values: Fields) -> None:
    """Sets fields on a character's sheets, and opens those that are missing."""
    character = play.change(play.character(who), has_sheets=True)
    _check_on(play, values)
    for ruleset in rulesets(play):
        given, sheet = values.get(ruleset.name, {}), play.get(ruleset.Sheet, who)
        if sheet and not given:
            continue
        stored = ruleset.stored(play, sheet, given)
        if sheet is None:
            blank = ruleset.Sheet.of(ruleset.opening({}) | {"id": who})
            old = ruleset.report(play, blank)
            _check_stored(blank, stored, old)
            sheet = play.add(ruleset.Sheet.of(ruleset.opening(stored) | {"id": who}))
            opening = listed(f"{c.label} {c.balance(sheet)}" for c in sheet.currencies)
            play.log(who, f"{character.name} starts with {opening}", to=character.private)
            labels = {c.label for c in sheet.currencies}
            told = {name for name, f in ruleset.Sheet.model_fields.items() if f.title in labels}
            given = {name: given[name] for name in given if name not in told}
        else:
            old = ruleset.report(play, sheet)
            _check_stored(sheet, stored, old)
            sheet = play.change(sheet, cause="a correction", flow="adjusted", **stored)
        new = ruleset.report(play, sheet)
        whose = f"{character.name}’s {ruleset.label} sheet"
        _tell(play, who, whose, given, old, new, character.private)


def write_table(play: Play, values: Fields) -> None:
    _check_on(play, values)
    for name, given in values.items():
        ruleset = RULESETS[name]
        old = ruleset.table_report(play)
        _write_setting(play, ruleset, ruleset.Table, given, old)
        _tell(
            play, "", f"The table’s {ruleset.label} sheet", given, old, ruleset.table_report(play)
        )


def write_options(play: Play, values: Fields) -> None:
    for name, given in values.items():
        if name not in RULESETS:
            raise Misspelt(unknown("ruleset", name, [*RULESETS, "needs_approval"]))
        ruleset = RULESETS[name]
        old = dict(play.the(ruleset.Options)) if ruleset.Options else {}
        _write_setting(play, ruleset, ruleset.Options, given, old)
        _tell(play, "", f"{ruleset.label} options", given, old, given)


def _write_setting(
    play: Play,
    ruleset: Ruleset[Any],
    kind: type[Record] | None,
    given: dict[str, Any],
    reported: dict[str, Any],
) -> None:
    if kind:
        _check_stored(play.the(kind), given, reported)
        play.change(play.the(kind), cause="a correction", flow="adjusted", **given)
    elif given:
        raise Misspelt(f"The {ruleset.name} rules have no “{next(iter(given))[:80]}”.")


def _check_on(play: Play, values: Fields) -> None:
    for name in values:
        if name not in RULESETS:
            raise Misspelt(unknown("key", name, [*RULESETS, *STATS, "kind", "master"]))
        if RULESETS[name] not in rulesets(play):
            raise Refusal("unknown", f"The {name} rules are not on at this table.")


def _check_stored(record: Record, given: dict[str, Any], reported: dict[str, Any]) -> None:
    stored = type(record).model_fields.keys() - {"id"}
    for name in sorted(given.keys() - stored):
        if name in reported:
            raise Refusal("invalid", f"“{name}” follows from other fields, so it cannot be set.")
        raise Misspelt(unknown("field", name, stored))


def _tell(
    play: Play,
    who: str,
    whose: str,
    given: dict[str, Any],
    old: dict[str, Any],
    new: dict[str, Any],
    to: Sight = GM_ONLY,
) -> None:
    changes = [
        f"{titled(name).lower()} {shown(old[name])} → {shown(new[name])}"
        for name in given
        if old[name] != new[name]
    ]
    if changes:
        play.log(who, f"{whose}: {listed(changes)}", to=to)
