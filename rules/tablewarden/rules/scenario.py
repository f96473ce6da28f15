"""Scenarios: a table and a list of steps, played through the real rules with nothing stored."""

import random
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.command import Command, parse
from tablewarden.rules.engine import decide
from tablewarden.rules.events import Entry
from tablewarden.rules.model import D20, STATS, Character, Pool
from tablewarden.rules.refusals import Misspelt, Reason, Refusal, invalid
from tablewarden.rules.ruleset import RULESETS, active_rulesets, sheets_of
from tablewarden.rules.state import State
from tablewarden.rules.transaction import Transaction, any_face
from tablewarden.rules.values import Value
from tablewarden.rules.words import listed, unknown

MAX_STEPS = 10_000


class BadScenarioError(ValueError):
    """The file itself is wrong, as opposed to one of its expectations."""


class Step(Value, extra="allow"):
    """The keys that are not listed here are the command."""

    by: str | None = None
    dice: tuple[Annotated[int, Field(ge=1, le=100)], ...] | None = None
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


class Scenario:
    """Raises `BadScenarioError`: on reading, or in play for a field that no sheet has."""

    def __init__(self, text: str) -> None:
        try:
            data = tomllib.loads(text)
            repr(data)  # Raises for an integer too long to show in a message.
            file = File.model_validate(data)
            self.start = _opening(file)
        except ValidationError as error:
            raise BadScenarioError(invalid(error, File.model_fields).message) from None
        except (ValueError, RecursionError) as error:
            raise BadScenarioError(f"This is not valid TOML: {error}") from None
        except Refusal as refusal:
            raise BadScenarioError(refusal.message) from None
        self.title = file.title
        self.steps = [self._read(data, number) for number, data in enumerate(file.step, 1)]

    def _read(self, data: dict[str, Any], number: int) -> tuple[Step, Command | Refusal]:
        try:
            step = Step.model_validate(data)
            names = [character.id for character in self.start.all(Character)]
            if step.by is not None and step.by not in names:
                raise Misspelt(unknown("character", step.by, names))
            command = parse(step.model_extra or {}, also=Step.model_fields)
        except ValidationError as error:
            raise BadScenarioError(f"Step {number}: {invalid(error).message}") from None
        except Misspelt as error:
            raise BadScenarioError(f"Step {number}: {error.message}") from None
        except Refusal as refusal:
            return step, refusal
        return step, command

    def play(self) -> Iterator[Outcome]:
        state, history, chance = self.start, list[Entry](), random.Random(0)
        for number, (step, command) in enumerate(self.steps, 1):
            dice = _Dice(step.dice, chance)
            by = Viewer(step.by) if step.by else GM
            decision = (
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
                failures += _differences(
                    step.expect, report(state, step.expect.get("rolls", {})), "", number
                )
            unused = [f"dice not rolled: {listed(dice.left)}"] if dice.left else []
            yield Outcome(step, entry, state, failures, unused)


class _Dice:
    """The faces that a step gives or, if it gives none, seeded chance."""

    def __init__(self, faces: tuple[int, ...] | None, chance: random.Random) -> None:
        self.scripted, self.left, self.chance = faces is not None, list(faces or ()), chance
        self.failures: list[str] = []

    def __call__(self, sides: int) -> int:
        if self.left and self.left[0] <= sides:
            return self.left.pop(0)
        if self.left:
            self.failures.append(f"a d{sides} cannot show {self.left.pop(0)}")
        elif self.scripted:
            self.failures.append(f"“dice” has no face for a d{sides}")
        return self.chance.randint(1, sides)


def _opening(file: File) -> State:
    options = dict(file.options)
    setup = {
        "do": "table.setup",
        "rulesets": file.rulesets,
        "needs_approval": options.pop("needs_approval", ()),
        "options": options,
        "table": file.table,
        "characters": [_character(name, values) for name, values in file.characters.items()],
    }
    decision = decide(State(), parse(setup), any_face, entry=0)
    if isinstance(decision, Refusal):
        raise decision
    return decision.state


def _character(name: str, values: dict[str, Any]) -> dict[str, Any]:
    """Each character has a player of their own name, who also plays their companions."""
    if name in ("table", "rolls"):
        raise Misspelt(f"A character cannot be named “{name}”.")
    own = ("kind", "master", *STATS)
    for key in values:
        if key not in own and key not in RULESETS:
            raise Misspelt(f"characters.{name}: {unknown('key', key, [*own, *RULESETS])}")
    return {key: values[key] for key in own if key in values} | {
        "who": name,
        "owners": [name, values["master"]] if "master" in values else [name],
        "set": {key: values[key] for key in RULESETS if key in values},
    }


def report(state: State, ids: Iterable[str] | None = None) -> dict[str, Any]:
    """The state in the public vocabulary: each character by name, `table`, and `rolls` with those
    ids or else all of them."""
    tx = Transaction(state)
    characters = {
        character.id: character.model_dump(include={"kind", "master", "status", *STATS})
        | {ruleset.name: ruleset.report(tx, sheet) for ruleset, sheet in sheets_of(tx, character)}
        for character in state.all(Character)
    }
    table = {ruleset.name: ruleset.table_report(tx) for ruleset in active_rulesets(tx)}
    if ids is None:
        ids = [roll.id for roll in (*state.all(D20), *state.all(Pool))]
    found = (state.get(D20, id) or state.get(Pool, id) for id in ids)
    return characters | {"table": table, "rolls": {roll.id: _roll(roll) for roll in found if roll}}


def _roll(roll: D20 | Pool) -> dict[str, Any]:
    if isinstance(roll, Pool):
        return {"faces": list(roll.faces)}
    return {
        "d20": roll.d20,
        "total": roll.total,
        "faces": list(roll.faces),
        "success": roll.success,
    }


def _differences(
    expected: Mapping[str, Any], actual: Mapping[str, Any], path: str, step: int
) -> Iterator[str]:
    for key, wanted in expected.items():
        if key not in actual and (path == "rolls." or key in RULESETS):
            yield f"there is no {path}{key}"
        elif key not in actual:
            raise BadScenarioError(f"Step {step}, expect: {unknown('key', key, actual)}")
        elif isinstance(wanted, dict) and isinstance(actual[key], dict):
            yield from _differences(wanted, actual[key], f"{path}{key}.", step)
        elif actual[key] != wanted:
            yield f"{path}{key} is {actual[key]!r}, not {wanted!r}"
