"""The sections of a ruleset file: the keys of each, and which of them go together."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    model_validator,
)

from tablewarden.rules.formulas import Formula
from tablewarden.rules.limits import Limited, Period
from tablewarden.rules.model import Result, RollKind
from tablewarden.rules.pools import Holder, Temporary
from tablewarden.rules.problems import KeyProblem, UnknownKey, UnknownName
from tablewarden.rules.sheets import checked_path
from tablewarden.rules.values import MAX_NUMBER, Label, Name, Note, Number, Several, Value

MAX_PARTS = 100
"""Gains, spends or bargains."""

TESTS: tuple[RollKind, ...] = ("check", "attack", "save", "initiative", "flat")

When = Literal[
    "session_start",
    "scene_end",
    "session_end",
    "combat_end",
    "new_level",
    "dropped",
    "short_rest",
    "long_rest",
    "roll",
    "timer",
]
CAUSED_BY_A_PC: tuple[When, ...] = ("new_level", "dropped", "short_rest", "long_rest", "roll")
Effect = Literal["mythic", "complication", "act_out_of_turn", "recall", "special", "cheat_death"]


@dataclass(frozen=True)
class Needs:
    """Marks a key that makes sense only while another key of its section has one of some values."""

    key: str
    values: tuple[str | None, ...]
    words: str


OF_A_PC = Needs("holder", ("pc",), 'holder = "pc"')
ON_A_ROLL = Needs("when", ("roll",), 'when = "roll"')
ON_A_TIMER = Needs("when", ("timer",), 'when = "timer"')
AFTER = Needs("timing", ("after",), 'timing = "after"')
BEFORE = Needs("timing", ("before",), 'timing = "before"')
TIMED = Needs("timing", ("before", "after"), 'timing = "before" or "after"')
UNTIMED = Needs("timing", (None,), "a spend without “timing”")
REROLLING = Needs("reroll", ("new", "better"), "a “reroll”")


def _without_dice(source: object) -> Formula:
    formula = Formula.read(source)
    if formula.dice:
        raise ValueError("only an “add” may be dice")
    return formula


def _not_negative(formula: Formula) -> Formula:
    if isinstance(formula.source, int) and formula.source < 0:
        raise ValueError(f"it should be 0 or more, not {formula}")
    return formula


def as_id(words: str) -> str:
    """The words themselves if they are an id, or else the nearest one, which may be empty."""
    if re.fullmatch(r"[a-z0-9_]{1,64}", words):
        return words
    return re.sub(r"[^a-z0-9_]+", "_", words.lower()).strip("_")[:64]


def _an_id(id: str) -> str:
    spelt = as_id(id)
    if not id or spelt != id:
        advice = f" Did you mean “{spelt}”?" if spelt else ""
        raise ValueError(f"an id has up to 64 lower-case letters, digits and “_”.{advice}")
    return id


_AS_WRITTEN = PlainSerializer(lambda formula: formula.source)
Added = Annotated[Formula, PlainValidator(Formula.read), _AS_WRITTEN]
Signed = Annotated[Formula, PlainValidator(_without_dice), _AS_WRITTEN]
Unsigned = Annotated[Signed, AfterValidator(_not_negative)]
FileId = Annotated[str, AfterValidator(_an_id)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Section(Value):
    """One TOML table. It is strict, so that `start = "yes"` or `cap = true` is never guessed at."""

    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(data, dict) and (unknown := [key for key in data if key not in keys]):
            raise UnknownKey(unknown[0], keys)
        return data

    @model_validator(mode="after")
    def _needs_are_met(self) -> Self:
        for name, field in type(self).model_fields.items():
            if name not in self.model_fields_set or getattr(self, name) is False:
                continue
            for need in field.metadata:
                if isinstance(need, Needs) and getattr(self, need.key) not in need.values:
                    raise KeyProblem(field.alias or name, f"it needs {need.words}", unwanted=True)
        return self


class Condition(Section):
    kind: list[RollKind] = Field(list(TESTS), min_length=1)
    natural: list[Number] | None = None
    not_natural: list[Number] = []
    outcome: Literal["success", "failure"] | None = None

    @property
    def looks_at_result(self) -> bool:
        return self.natural is not None or bool(self.not_natural or self.outcome)

    def allows_dice(self, result: Result) -> bool:
        is_listed = self.natural is None or result.natural in self.natural
        return is_listed and result.natural not in self.not_natural

    def allows_outcome(self, success: bool | None, if_unknown: bool) -> bool:
        if self.outcome is None:
            return True
        return if_unknown if success is None else success == (self.outcome == "success")


class LimitSection(Section):
    points: Unsigned
    per: Period


class TemporarySection(Section, Temporary):
    pass


class PoolSection(Section):
    name: Label = ""
    one: Label = ""
    many: Label = ""
    icon: Label = ""
    holder: Holder = "pc"
    start: Unsigned = Formula(0)
    cap: Unsigned | None = None
    shared: bool = True
    limit: LimitSection | None = None
    gifts: bool = False
    reasons: list[Reason] = Field([], max_length=MAX_PARTS)
    once: list[Reason] = Field([], max_length=MAX_PARTS)
    causes: dict[Reason, Reason] = {}
    personal: Annotated[dict[Reason, Reason], OF_A_PC] = {}
    sheet: Annotated[Label, AfterValidator(checked_path), OF_A_PC] = ""
    temporary: Annotated[TemporarySection | None, OF_A_PC] = None
    debt: Annotated[Label, OF_A_PC] = ""
    flag: Annotated[bool, OF_A_PC] = False
    part_of: Label = ""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for key in ("temporary", "debt", "flag"):
            if self.sheet and getattr(self, key):
                raise KeyProblem(key, "it needs a pool without “sheet”", unwanted=True)
        for key in ("once", "causes", "personal"):
            for reason in getattr(self, key):
                if reason not in self.reasons and (self.reasons or key != "once"):
                    raise UnknownName(key, "reason", reason, self.reasons)
        return self


class GainSection(Section):
    pool: str = ""
    when: When
    add: Added | None = None
    set: Signed | None = None
    raise_to: Signed | None = None
    condition: Annotated[Condition, ON_A_ROLL] = Field(default_factory=Condition, alias="if")
    minutes: Annotated[Several | None, ON_A_TIMER] = None
    ask: bool = False
    everyone: bool = False
    option: str = ""
    says: Note | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        ways = [key for key in ("add", "set", "raise_to") if getattr(self, key) is not None]
        if len(ways) != 1:
            problem = "a gain has exactly one of “add”, “set” and “raise_to”"
            raise KeyProblem(ways[-1] if ways else "add", problem)
        if self.when == "timer" and self.minutes is None:
            raise KeyProblem("minutes", "a timer needs it")
        return self

    @property
    def amount(self) -> Formula:
        return self.add or self.set or self.raise_to or Formula(0)


class Lift(Section):
    at_most: Signed
    by: Signed


class Risk(Section):
    hp: Unsigned = Formula(0)
    mana: Unsigned = Formula(0)


class Refund(Section):
    chance: Unsigned
    name: Name


class SpendSection(Section):
    name: Label = ""
    help: Note = ""
    icon: Label = ""
    pool: str = ""
    cost: Unsigned = Formula(1)
    timing: Literal["before", "after"] | None = None
    target: Literal["self", "ally", "any", "other"] = "self"
    approval: bool = False
    condition: Annotated[Condition, TIMED] = Field(default_factory=Condition, alias="if")
    again: bool = False
    final: bool = False
    limited: Limited = True
    paid_to: str = ""

    reroll: Annotated[Literal["new", "better"] | None, AFTER] = None
    least: Annotated[Signed | None, REROLLING] = None
    lift: Annotated[Lift | None, REROLLING] = None
    add: Annotated[Added | None, TIMED] = None
    advantage: Annotated[bool, BEFORE] = False
    hp: Signed | None = None
    risk: Annotated[Risk | None, BEFORE] = None
    refund: Refund | None = None
    effect: Annotated[Effect | None, UNTIMED] = None

    exclusive: Label = ""
    only_when_empty: str = ""
    reprice: bool = True
    command: FileId | None = None
    choice: Label = ""

    button: Label = ""
    listed_as: Label = ""
    price: Label = ""
    use: Label = ""
    says: Note = ""
    reminder: Note = ""
    suggest: Signed | None = None
    prominent: bool = True

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.timing == "before" and self.condition.looks_at_result:
            raise KeyProblem("if", "before a roll, only its “kind” can be asked for")
        return self

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """By the path of their keys."""
        values = dict(self)
        for key, section in self:
            if isinstance(section, Lift | Risk | Refund):
                values |= {f"{key}.{part}": value for part, value in section}
        return {path: value for path, value in values.items() if isinstance(value, Formula)}

    @cached_property
    def amounts(self) -> list[tuple[str, Formula]]:
        """The formulas that are worked out before it is paid for."""
        formulas = self.formulas.items()
        return [
            (path, each) for path, each in formulas if not path.startswith(("risk.", "suggest"))
        ]

    @cached_property
    def takes_amount(self) -> bool:
        return any("amount" in formula.names for formula in self.formulas.values())


class BargainSection(Section):
    name: Label = ""
    help: Note = ""
    pool: str = ""
    reward: Unsigned = Formula(1)
    refusal: Unsigned = Formula(0)


class OptionSection(Section):
    value: Number | bool
    name: Label = ""
    least: Number = -MAX_NUMBER
