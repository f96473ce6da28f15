"""The table's own choices: its rulesets, their options, and who sees and approves what."""

from pydantic import Field

from tablewarden.rules.common.adjust import Fields, write_options, write_sheets, write_table
from tablewarden.rules.common.characters import MAX_CHARACTERS, AddCharacter
from tablewarden.rules.common.time import pass_time
from tablewarden.rules.common.winding_up import wind_up
from tablewarden.rules.core.commands import COMMANDS, Command
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Character, House
from tablewarden.rules.core.ruleset import RULESETS
from tablewarden.rules.core.sheets import CURRENCIES
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.sight import GM_ONLY
from tablewarden.rules.words import listed, unknown


class SetUp(Command, do="table.setup", label="Set up"):
    """May be repeated mid-campaign. A ruleset that is turned off keeps its sheets."""

    rulesets: tuple[str, ...]
    needs_approval: tuple[str, ...] | None = None
    sharing: dict[str, bool] = {}
    options: Fields = {}
    table: Fields = {}
    characters: tuple[AddCharacter, ...] = Field((), max_length=MAX_CHARACTERS)

    def play(self, play: Play) -> None:
        self._check()
        old = play.the(House)
        for name in old.rulesets:
            if name not in self.rulesets:
                wind_up(play, RULESETS[name])
        house = play.change(
            old,
            rulesets=tuple(name for name in RULESETS if name in self.rulesets),
            needs_approval=old.needs_approval
            if self.needs_approval is None
            else self.needs_approval,
            sharing=old.sharing | self.sharing,
        )
        self._tell(play, old, house)
        write_options(play, self.options)
        write_table(play, self.table)
        for newcomer in sorted(self.characters, key=lambda added: bool(added.master)):
            newcomer.play(play)
        for character in play.all(Character):
            if character.has_sheets:
                write_sheets(play, character.id, {})
                play.touched[character.id] = None  # A ruleset that was off has catching up to do.
        pass_time(play, 0)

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
    def _tell(play: Play, old: House, new: House) -> None:
        if new.rulesets != old.rulesets:
            play.log("", f"The table plays with {listed(RULESETS[n].label for n in new.rulesets)}")
        if new.needs_approval != old.needs_approval:
            commands = listed(COMMANDS[name].label for name in new.needs_approval)
            play.log("", f"The GM approves: {commands or 'only the usual requests'}")
        for name, shared in sorted(new.sharing.items() - old.sharing.items()):
            seen = "see" if shared else "do not see"
            play.log("", f"Other players {seen} {CURRENCIES[name].label}", to=GM_ONLY)


class Pause(Command, do="table.pause", label="Pause Tablewarden"):
    paused: bool = True

    def play(self, play: Play) -> None:
        play.change(play.the(House), paused=self.paused)
        play.log("", "The GM paused Tablewarden" if self.paused else "The GM resumed Tablewarden")
