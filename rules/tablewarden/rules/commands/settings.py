"""The table's own choices: its rulesets, their options, and who sees and approves what."""

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import COMMANDS, Command
from tablewarden.rules.commands.adjust import Fields, write_options, write_sheets, write_table
from tablewarden.rules.commands.characters import MAX_CHARACTERS, AddCharacter
from tablewarden.rules.commands.sessions import pass_time
from tablewarden.rules.commands.turning_off import turn_off
from tablewarden.rules.model import Character, TableSettings
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.ruleset import RULESETS
from tablewarden.rules.sheets import CURRENCIES
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import listed, unknown


class SetUp(Command, do="table.setup", label="Set up"):
    """May be repeated mid-campaign. A ruleset that is turned off keeps its sheets."""

    rulesets: tuple[str, ...]
    needs_approval: tuple[str, ...] | None = None
    sharing: dict[str, bool] = {}
    options: Fields = {}
    table: Fields = {}
    characters: tuple[AddCharacter, ...] = Field((), max_length=MAX_CHARACTERS)

    def apply(self, tx: Transaction) -> None:
        self._check()
        old = tx.the(TableSettings)
        for name in old.rulesets:
            if name not in self.rulesets:
                turn_off(tx, RULESETS[name])
        house = tx.change(
            old,
            rulesets=tuple(name for name in RULESETS if name in self.rulesets),
            needs_approval=old.needs_approval
            if self.needs_approval is None
            else self.needs_approval,
            sharing=old.sharing | self.sharing,
        )
        self._tell(tx, old, house)
        write_options(tx, self.options)
        write_table(tx, self.table)
        for newcomer in sorted(self.characters, key=lambda added: bool(added.master)):
            newcomer.apply(tx)
        for character in tx.all(Character):
            if character.has_sheets:
                write_sheets(tx, character.id, {})
                tx.touched[character.id] = None  # A ruleset that was off has catching up to do.
        pass_time(tx, 0)

    def _check(self) -> None:
        for what, names, known in (
            ("ruleset", self.rulesets, RULESETS.keys()),
            ("command", self.needs_approval or (), COMMANDS.keys()),
            ("currency", self.sharing, CURRENCIES.keys()),
        ):
            for name in names:
                if name not in known:
                    raise Misspelt(unknown(what, name, known))
        if not self.rulesets:
            raise Refusal("invalid", "Choose at least one ruleset.")
        for ruleset in (RULESETS[name] for name in self.rulesets):
            if rivals := [RULESETS[n].label for n in ruleset.replaces if n in self.rulesets]:
                raise Refusal("not_allowed", f"Choose {ruleset.label} or {rivals[0]}, not both.")

    @staticmethod
    def _tell(tx: Transaction, old: TableSettings, new: TableSettings) -> None:
        if new.rulesets != old.rulesets:
            tx.log("", f"The table plays with {listed(RULESETS[n].label for n in new.rulesets)}")
        if new.needs_approval != old.needs_approval:
            commands = listed(COMMANDS[name].label for name in new.needs_approval)
            tx.log("", f"The GM approves: {commands or 'only the usual requests'}")
        for name, shared in sorted(new.sharing.items() - old.sharing.items()):
            seen = "see" if shared else "do not see"
            tx.log("", f"Other players {seen} {CURRENCIES[name].label}", to=GM_ONLY)


class Pause(Command, do="table.pause", label="Pause Tablewarden"):
    paused: bool = True

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.the(TableSettings), paused=self.paused)
        tx.log("", "The GM paused Tablewarden" if self.paused else "The GM resumed Tablewarden")
