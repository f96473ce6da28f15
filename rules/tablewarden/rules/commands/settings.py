"""The table's own choices: its rulesets, their options, and who sees and approves what."""

from collections.abc import Iterable
from hashlib import sha256

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import Command
from tablewarden.rules.commands import adjust
from tablewarden.rules.commands.adjust import Fields
from tablewarden.rules.commands.characters import MAX_CHARACTERS, AddCharacter
from tablewarden.rules.commands.sessions import pass_time
from tablewarden.rules.commands.turning_off import turn_off
from tablewarden.rules.definition import Definition, read_definition
from tablewarden.rules.model import Character, OptionValues, RulesetFile, TableSettings
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.ruleset import Ruleset
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Label
from tablewarden.rules.words import listed, unknown

MAX_FILES = 30
"""At one table, those that are off included."""


class SetUp(Command, do="table.setup", label="Set up"):
    """May be repeated mid-campaign. A ruleset that is turned off keeps its sheets."""

    rulesets: tuple[str, ...]
    files: tuple[str, ...] = Field((), max_length=MAX_FILES)
    """The text of each ruleset file to add or replace first."""
    needs_approval: tuple[str, ...] | None = None
    sharing: dict[str, bool] = {}
    options: Fields = {}
    table: Fields = {}
    characters: tuple[AddCharacter, ...] = Field((), max_length=MAX_CHARACTERS)

    def apply(self, tx: Transaction) -> None:
        for text in self.files:
            store_file(tx, text)
        self._check_names(tx)
        old = tx.the(TableSettings)
        turn_on(tx, self.rulesets)
        approvals = old.needs_approval if self.needs_approval is None else self.needs_approval
        new = tx.change(old, needs_approval=approvals, sharing=old.sharing | self.sharing)
        _log_changes(tx, old, new)
        adjust.write_options(tx, self.options)

        # All join before any sheet opens, since a pool's start may count the PCs.
        newcomers = sorted(self.characters, key=lambda added: bool(added.master))
        with adjust.counting_first_pcs(tx):
            for newcomer in newcomers:
                newcomer.join(tx)
        adjust.write_table(tx, self.table)
        for newcomer in newcomers:
            newcomer.open_sheets(tx)
        _bring_up_to_date(tx)

    def _check_names(self, tx: Transaction) -> None:
        rulebook = tx.rulebook
        for what, names, known in (
            ("ruleset", self.rulesets, rulebook.rulesets.keys()),
            ("command", self.needs_approval or (), rulebook.rules.keys()),
            ("currency", self.sharing, rulebook.currencies.keys()),
        ):
            for name in names:
                if name not in known:
                    raise Misspelt(unknown(what, name, known))
        if not self.rulesets:
            raise Refusal("invalid", "Choose at least one ruleset.")


class EditRuleset(Command):
    """Changes one ruleset, and turns it on."""

    based_on: Label | None = None
    """The `version_of` the ruleset that the GM began with. It must have it still."""

    def check_version(self, tx: Transaction, name: str) -> None:
        if self.based_on not in (None, version_of(tx, name)):
            raise Refusal("not_allowed", "These rules have changed since you began to edit them.")

    def turn_on(self, tx: Transaction, name: str) -> None:
        old = tx.the(TableSettings)
        turn_on(tx, (*old.rulesets, name))
        _log_changes(tx, old, tx.the(TableSettings))
        _bring_up_to_date(tx)


class Define(EditRuleset, do="ruleset.define", label="Define a ruleset"):
    """Adds or replaces a ruleset file. Balances stay with their pool's id.

    With `based_on`, the text also takes the place of what set-up has chosen for the file's keys.
    """

    text: str = Field(title="Ruleset file", description="Paste the whole of its TOML.")

    def apply(self, tx: Transaction) -> None:
        name = read_definition(self.text).id
        self.check_version(tx, name)
        definition = store_file(tx, self.text)
        if self.based_on is not None:
            _forget_choices(tx, name)
        tx.log("", f"The GM defined the rules for {definition.name}")
        self.turn_on(tx, name)


def version_of(tx: Transaction, name: str) -> str:
    """Changes whenever a ruleset's rules do. Empty for one that the table does not have."""
    ruleset = tx.rulebook.rulesets.get(name)
    if ruleset is None:
        return ""
    rules = (ruleset.text, ruleset.options(tx), sharing_of(tx, ruleset))
    return sha256(repr(rules).encode()).hexdigest()[:16]


def sharing_of(tx: Transaction, ruleset: Ruleset) -> dict[str, bool]:
    """By pool of a file: whether other players see it, where set-up has overruled the file."""
    chosen = tx.the(TableSettings).sharing
    return {
        pool.id: not pool.currency.shared
        for pool in ruleset.pools
        if ruleset.text and chosen.get(pool.currency.name) is (not pool.currency.shared)
    }


def _forget_choices(tx: Transaction, name: str) -> None:
    tx.change(tx.the(OptionValues, name), values={})
    own = {pool.currency.name for pool in tx.rulebook.rulesets[name].pools}
    settings = tx.the(TableSettings)
    tx.change(settings, sharing={k: v for k, v in settings.sharing.items() if k not in own})


def store_file(tx: Transaction, text: str) -> Definition:
    definition, rulebook = read_definition(text), tx.rulebook
    id, known = definition.id, rulebook.rulesets.get(definition.id)
    if known and not known.text:
        raise Refusal("invalid", f"id: “{id}” is a ruleset that no file can replace.")
    for verb in (*definition.spend, *definition.bargain):
        if (rule := rulebook.rules.get(f"{id}.{verb}")) and not rule.ruleset:
            raise Refusal("invalid", f"id: “{rule.name}” is a common command. Choose another.")
    if known:
        _forget_changed_options(tx, read_definition(known.text), definition)
    if stored := tx.get(RulesetFile, id):
        tx.change(stored, cause="new rules", flow="adjusted", text=text)
    elif len(list(tx.all(RulesetFile))) >= MAX_FILES:
        raise Refusal("over_cap", f"A table holds {MAX_FILES} ruleset files at most.")
    else:
        tx.add(RulesetFile(id=id, text=text))
    return definition


def _forget_changed_options(tx: Transaction, old: Definition, new: Definition) -> None:
    """A value that the GM has just edited in the file counts for more than one set earlier."""
    chosen = tx.the(OptionValues, new.id)
    same = {id for id, option in new.option.items() if old.option.get(id) == option}
    tx.change(chosen, values={id: value for id, value in chosen.values.items() if id in same})


def turn_on(tx: Transaction, names: Iterable[str]) -> None:
    """Turns on just these. The table keeps its own copy of each shipped file from now on."""
    rulesets = tx.rulebook.rulesets
    chosen = [rulesets[name] for name in dict.fromkeys(names)]
    for ruleset in chosen:
        if rivals := [o for o in chosen if o is not ruleset and o.name in ruleset.replaces]:
            raise Refusal("not_allowed", f"Choose {ruleset.label} or {rivals[0].label}, not both.")
    for ruleset in tx.rulebook.on:
        if ruleset not in chosen:
            turn_off(tx, ruleset.name)
    on = tuple(name for name, ruleset in rulesets.items() if ruleset in chosen)
    for ruleset in chosen:
        if ruleset.text and not tx.get(RulesetFile, ruleset.name):
            tx.add(RulesetFile(id=ruleset.name, text=ruleset.text))
    tx.change(tx.the(TableSettings), rulesets=on)


def _bring_up_to_date(tx: Transaction) -> None:
    """A ruleset that was off, or has changed, has sheets to open and time to account for."""
    adjust.open_missing_sheets(tx)
    tx.touched |= dict.fromkeys(each.id for each in tx.all(Character) if each.has_sheets)
    pass_time(tx, 0)


def _log_changes(tx: Transaction, old: TableSettings, new: TableSettings) -> None:
    rulebook = tx.rulebook
    if new.rulesets != old.rulesets:
        tx.log("", f"The table plays with {listed(ruleset.label for ruleset in rulebook.on)}")
    if new.needs_approval != old.needs_approval:
        commands = listed(rulebook.rule(name).label for name in new.needs_approval)
        tx.log("", f"The GM approves: {commands or 'only the usual requests'}")
    for name, shared in sorted(new.sharing.items() - old.sharing.items()):
        seen, (currency, _) = "see" if shared else "do not see", rulebook.currencies[name]
        tx.log("", f"Other players {seen} {currency.label}", to=GM_ONLY)


class Pause(Command, do="table.pause", label="Pause Tablewarden"):
    paused: bool = True

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.the(TableSettings), paused=self.paused)
        tx.log("", "The GM paused Tablewarden" if self.paused else "The GM resumed Tablewarden")
