"""Scenarios: a table and a list of steps, played through the real rules with nothing stored."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.commands.settings import Define
from tablewarden.rules.dice import Sides, faces_of
from tablewarden.rules.engine import Decision, decide
from tablewarden.rules.events import Entry
from tablewarden.rules.library import parse, presets, read_only, read_ruleset, rulebook_of
from tablewarden.rules.model import STATS, Character, Roll
from tablewarden.rules.refusals import Misspelt, Reason, Refusal, invalid
from tablewarden.rules.rulebook import UnknownCommand
from tablewarden.rules.ruleset import rulesets_of
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.state import State
from tablewarden.rules.toml_text import read_toml
from tablewarden.rules.transaction import any_face
from tablewarden.rules.values import MAX_COUNT, Value
from tablewarden.rules.words import listed, unknown

MAX_STEPS = 10_000


class BadScenarioError(ValueError):
    """The file itself is wrong, as opposed to one of its expectations."""


class Step(Value, extra="allow"):
    """The keys that are not listed here are the command."""

    by: str | None = None
    dice: tuple[Annotated[int, Field(ge=-1, le=MAX_COUNT)], ...] | None = None
    result: Literal["ok", "pending"] | Reason = "ok"
    expect: dict[str, dict[str, Any]] = {}


class File(Value):
    title: str = ""
    rulesets: tuple[str, ...]
    options: dict[str, Any] = {}
    characters: dict[str, dict[str, Any]] = {}
    table: dict[str, Any] = {}
    step: tuple[dict[str, Any], ...] = Field((), max_length=MAX_STEPS)


@dataclass(frozen=True)
class Outcome:
    step: Step
    entry: Entry
    state: State
    failures: list[str]
    remarks: list[str]


def _no_files(name: str) -> str:
    raise BadScenarioError(f"rulesets: there is no file “{name}” here.")


class Scenario:
    """Raises `BadScenarioError`: on reading, or in play for a key or field that nothing has."""

    def __init__(self, text: str, read_file: Callable[[str], str] = _no_files) -> None:
        """`read_file` gives the text of a ruleset file that the scenario names."""
        try:
            file = File.model_validate(read_toml(text))
            self.start = _opening(file, read_file)
        except ValidationError as error:
            raise BadScenarioError(invalid(error, File.model_fields).message) from None
        except Refusal as refusal:
            raise BadScenarioError(refusal.message) from None
        self.title = file.title
        self._redefines = any(step.get("do") == Define.do for step in file.step)
        self.steps = [self._read(data, number) for number, data in enumerate(file.step, 1)]

    def _read(self, data: dict[str, Any], number: int) -> Step:
        try:
            step = Step.model_validate(data)
        except ValidationError as error:
            raise BadScenarioError(f"Step {number}: {invalid(error).message}") from None
        names = [character.id for character in self.start.all(Character)]
        if step.by is not None and step.by not in names:
            raise BadScenarioError(f"Step {number}: {unknown('character', step.by, names)}")
        self._command(step, number, self.start)
        return step

    def _command(self, step: Step, number: int, state: State) -> Command | Refusal:
        try:
            return rulebook_of(state).parse(step.model_extra or {}, also=Step.model_fields)
        except Misspelt as error:
            may_be_undefined = self._redefines or step.result == "unknown"
            if isinstance(error, UnknownCommand) and may_be_undefined:
                return Refusal("unknown", error.message)
            raise BadScenarioError(f"Step {number}: {error.message}") from None
        except Refusal as refusal:
            return refusal

    def play(self) -> Iterator[Outcome]:
        state, history, chance = self.start, list[Entry](), random.Random(0)
        for number, step in enumerate(self.steps, 1):
            dice, command = _Dice(step.dice, chance), self._command(step, number, state)
            by = Viewer(step.by) if step.by else GM
            decision: Decision | Refusal = (
                decide(state, command, dice, entry=number, by=by, history=reversed(history))
                if isinstance(command, Command)
                else command
            )
            if isinstance(decision, Misspelt):
                raise BadScenarioError(f"Step {number}: {decision.message}")
            entry = Entry.model_construct(
                number=number,
                id=str((step.model_extra or {}).get("id", "")),
                by=step.by or "GM",
                command=step.model_extra or {},
                result=decision.reason if isinstance(decision, Refusal) else decision.result,
                message=decision.message if isinstance(decision, Refusal) else "",
                events=() if isinstance(decision, Refusal) else decision.events,
            )
            history.append(entry)
            state = state if isinstance(decision, Refusal) else decision.state

            failures = dice.failures
            if entry.result != step.result:
                failures.append(f"the result is {entry.result}, not {step.result}")
            if step.expect:
                actual = report(state, step.expect.get("rolls", {}))
                failures += _differences(step.expect, actual, "", number, state)
            unused = [f"dice not rolled: {listed(dice.left)}"] if dice.left else []
            yield Outcome(step, entry, state, failures, unused)


class _Dice:
    """The faces that a step gives or, if it gives none, seeded chance."""

    def __init__(self, faces: tuple[int, ...] | None, chance: random.Random) -> None:
        self.scripted, self.left, self.chance = faces is not None, list(faces or ()), chance
        self.failures: list[str] = []

    def __call__(self, sides: Sides) -> int:
        if self.left and self.left[0] in faces_of(sides):
            return self.left.pop(0)
        if self.left:
            self.failures.append(f"a d{sides} cannot show {self.left.pop(0)}")
        elif self.scripted:
            self.failures.append(f"“dice” has no face for a d{sides}")
        return self.chance.choice(faces_of(sides))


def _opening(file: File, read_file: Callable[[str], str]) -> State:
    options, texts, names = dict(file.options), [], []
    shipped = rulebook_of(State()).rulesets
    for name in file.rulesets:
        if name.lower().endswith(".toml"):
            texts.append(read_file(name))
            try:
                names.append(read_ruleset(texts[-1]).name)
            except Refusal as refusal:
                raise BadScenarioError(f"{name}: {refusal.message}") from None
        elif name in shipped:
            names.append(name)
        elif name in presets():
            texts.append(presets()[name].text)
            names.append(name)
        else:
            raise BadScenarioError(unknown("ruleset", name, [*shipped, *presets()]))
    known = [*shipped, *names]
    setup = {
        "do": "table.setup",
        "rulesets": names,
        "files": texts,
        "needs_approval": options.pop("needs_approval", ()),
        "options": options,
        "table": file.table,
        "characters": [_character(who, values, known) for who, values in file.characters.items()],
    }
    decision = decide(State(), parse(setup), any_face, entry=0)
    if isinstance(decision, Refusal):
        raise decision
    return decision.state


def _character(name: str, values: dict[str, Any], rulesets: list[str]) -> dict[str, Any]:
    """Each character has a player of their own name, who also plays their companions."""
    if name in ("table", "rolls"):
        raise Misspelt(f"A character cannot be named “{name}”.")
    own = ("kind", "master", *STATS)
    for key in values:
        if key not in own and key not in rulesets:
            raise Misspelt(f"characters.{name}: {unknown('key', key, [*own, *rulesets])}")
    return {key: values[key] for key in own if key in values} | {
        "who": name,
        "owners": [name, values["master"]] if "master" in values else [name],
        "set": {key: values[key] for key in rulesets if key in values},
    }


def report(state: State, ids: Iterable[str] | None = None) -> dict[str, Any]:
    """The state in the public vocabulary: each character by name, `table`, and `rolls` with those
    ids or else all of them."""
    tx = read_only(state)
    characters = {
        each.id: each.model_dump(include={"kind", "master", "status", *STATS})
        | {ruleset.name: ruleset.report(tx, each.id) for ruleset in rulesets_of(tx, each)}
        for each in state.all(Character)
    }
    table = {ruleset.name: ruleset.report(tx, TABLE) for ruleset in tx.rulebook.on}
    found = state.all(Roll) if ids is None else (state.get(Roll, id) for id in ids)
    return characters | {"table": table, "rolls": {roll.id: _roll(roll) for roll in found if roll}}


def _roll(roll: Roll) -> dict[str, Any]:
    faces = {"faces": list(roll.faces)}
    if roll.counts_hits:
        return faces
    kept = {"d20": roll.face} if roll.is_d20 else {}
    return kept | {"total": roll.total} | faces | {"success": roll.success}


def _differences(
    expected: Mapping[str, Any], actual: Mapping[str, Any], path: str, step: int, state: State
) -> Iterator[str]:
    for key, wanted in expected.items():
        if key not in actual and (path == "rolls." or key in rulebook_of(state).rulesets):
            yield f"there is no {path}{key}"
        elif key not in actual:
            raise BadScenarioError(f"Step {step}, expect: {unknown('key', key, actual)}")
        elif isinstance(wanted, dict) and isinstance(actual[key], dict):
            yield from _differences(wanted, actual[key], f"{path}{key}.", step, state)
        elif actual[key] != wanted:
            yield f"{path}{key} is {actual[key]!r}, not {wanted!r}"
