"""The shipped rulesets, the presets and the common commands, of which a rulebook is made."""

import re
import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from tablewarden.rules import points
from tablewarden.rules.command import Command, Rule
from tablewarden.rules.commands import (
    adjust,
    cards,
    characters,
    combat_prompts,
    notices,
    options,
    recorded_rolls,
    reminders,
    requests,
    rests,
    sessions,
    settings,
    undo,
)
from tablewarden.rules.definition import read_definition
from tablewarden.rules.files import awards, bindings, dying, gains, timers
from tablewarden.rules.files.ruleset import FileRuleset
from tablewarden.rules.model import RulesetFile, TableSettings
from tablewarden.rules.rulebook import Rulebook
from tablewarden.rules.ruleset import Ruleset
from tablewarden.rules.rulesets.flux import Flux
from tablewarden.rules.rulesets.hero import Hero
from tablewarden.rules.rulesets.milestones import Milestones
from tablewarden.rules.rulesets.surges import Surges
from tablewarden.rules.rulesets.vitality import Vitality
from tablewarden.rules.state import State
from tablewarden.rules.transaction import Transaction

COMMON: tuple[type[Command], ...] = (
    *(settings.SetUp, settings.Define, options.SetOptions, settings.Pause),
    *(adjust.Adjust, points.AddPoint, points.TakePoint, undo.Undo),
    *(characters.AddCharacter, characters.UpdateCharacter, characters.Reapply),
    *(characters.SetStatus, characters.MoveSheets, characters.Drop, characters.Rest),
    *(sessions.StartSession, sessions.JoinSession, sessions.EndSession, sessions.EndScene),
    *(sessions.CombatRound, sessions.EndCombat, sessions.AdvanceTime),
    *(recorded_rolls.RollD20, recorded_rolls.RollDice, recorded_rolls.RollSeveral),
    *(recorded_rolls.Verdict, recorded_rolls.Reveal, recorded_rolls.Cancel),
    *(cards.UpdateCard, cards.MoveRoll, cards.DeleteCard),
    *(requests.Approve, requests.Deny, requests.Withdraw, awards.Accept, awards.Decline),
    *(notices.Report, notices.Dismiss, notices.WriteNote, reminders.Remind, gains.Grant),
    *(bindings.Bind, bindings.EditField, bindings.AnswerRaise),
    *(bindings.Shortfall, bindings.WriteField, bindings.Rebind),
    *(rests.PartyRest, timers.TimerDue, timers.TimerAward),
    *(combat_prompts.SkipCombat, dying.SkipDying),
)
BUILT_IN: dict[str | None, type[FileRuleset]] = {None: FileRuleset, "surges": Surges, "hero": Hero}


@lru_cache(maxsize=64)
def read_ruleset(text: str) -> FileRuleset:
    """Raises a `Refusal` for a wrong file."""
    definition = read_definition(text)
    return BUILT_IN[definition.built_in](definition, text)


@cache
def shipped() -> tuple[Ruleset, ...]:
    def file(name: str) -> Ruleset:
        path = files("tablewarden.rules.rulesets") / f"{name}.toml"
        return read_ruleset(path.read_text(encoding="utf-8"))

    return Flux(), file("hero"), file("luck"), Milestones(), file("surges"), Vitality()


@cache
def presets() -> Mapping[str, FileRuleset]:
    """Files to start from, by id. A rulebook has one only once its table has stored the text."""
    folder = files("tablewarden.rules.rulesets") / "presets"
    texts = sorted(path.read_text(encoding="utf-8") for path in folder.iterdir())
    return {preset.name: preset for preset in map(read_ruleset, texts)}


def presets_for(system: str) -> Mapping[str, FileRuleset]:
    """The presets for a world of that game system. Those of other systems lose their `sheet`
    keys, since its actors have no such fields."""
    return {
        id: preset
        if preset.definition.system == system
        else read_ruleset(re.sub(r"(?m)^sheet = .*\n", "", preset.text))
        for id, preset in presets().items()
    }


def rulebook_of(state: State) -> Rulebook:
    texts = tuple([file.text for file in state.all(RulesetFile)])
    return _rulebook(texts, state.the(TableSettings).rulesets)


@lru_cache(maxsize=256)
def _rulebook(texts: tuple[str, ...], on: tuple[str, ...]) -> Rulebook:
    """A table's own file takes the place of a shipped one with the same id."""
    return Rulebook(map(Rule.of, COMMON), (*shipped(), *map(read_ruleset, texts)), on)


def rules_version(tx: Transaction) -> str:
    """Changes with the table's rules, so that whoever shows them knows to ask again."""
    rulesets = [(ruleset.text, ruleset.options(tx)) for ruleset in tx.rulebook.on]
    return f"{zlib.crc32(repr((tx.the(TableSettings), rulesets)).encode()):08x}"


def parse(data: Mapping[str, Any], state: State = State()) -> Command:  # noqa: B008 - immutable
    """The one way in from untrusted data. Raises a `Refusal` that names what is wrong."""
    return rulebook_of(state).parse(data)


def read_only(state: State, faults: dict[str, Exception] | None = None) -> Transaction:
    """For looking at a state. Whatever is changed through it is thrown away."""
    return Transaction(state, rulebook_of, trial=True, faults=faults)
