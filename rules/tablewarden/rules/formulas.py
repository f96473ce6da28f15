"""Amounts in a ruleset file: a whole number, a formula, or dice."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from tablewarden.rules.dice import Dice, Sides
from tablewarden.rules.problems import UnknownName
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.values import MAX_COUNT, MAX_NUMBER

MAX_FORMULA = 200
MAX_DICE = 100

FUNCTIONS: dict[str, Callable[..., object]] = {
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "ceil": math.ceil,
    "floor": math.floor,
}
OPERATORS: dict[type[ast.AST], Callable[..., object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: operator.floordiv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
ALLOWED = "Use whole numbers, names, + - * / //, brackets, min, max, ceil and floor"

_DICE = re.compile(r"([-+]?) ?(\d{0,9})[dD](\d{1,9}|F)")
_FOREIGN = re.compile(r"[^\w +*/(),-]|\b\d+[^\W\d]\w*", re.ASCII)


class FormulaError(Refusal):
    """A sound formula cannot be worked out with the numbers that the table has now."""

    def __init__(self, formula: str, problem: str) -> None:
        super().__init__("invalid", f"The formula “{formula}” {problem}.")


class AddedDice(NamedTuple):
    sign: int
    number: int
    sides: Sides

    def throw(self, dice: Dice) -> int:
        return self.sign * sum(dice(self.sides) for _ in range(self.number))


@dataclass(frozen=True)
class Formula:
    source: str | int
    names: frozenset[str] = frozenset()
    dice: AddedDice | None = None

    def __str__(self) -> str:
        return str(self.source)

    @classmethod
    def read(cls, source: object) -> "Formula":
        """Raises a `ValueError` that says what is wrong. Nothing in it is run."""
        if type(source) is int:
            if abs(source) > MAX_NUMBER:
                raise ValueError(f"it should be from {-MAX_NUMBER:,} to {MAX_NUMBER:,}")
            return cls(source)
        if not isinstance(source, str):
            raise ValueError("it should be a whole number, or a formula in quotes")
        if len(source) > MAX_FORMULA:
            raise ValueError(f"a formula may have {MAX_FORMULA} characters, not {len(source):,}")
        text = " ".join(source.split())
        if not text:
            raise ValueError("it should be a whole number, or a formula")
        if dice := _DICE.fullmatch(text):
            return cls(text, dice=_read_dice(*dice.groups()))
        if foreign := _FOREIGN.search(text):
            if _DICE.fullmatch(foreign[0]):
                raise ValueError(f"dice such as “{foreign[0]}” cannot be part of a formula")
            raise ValueError(f"a formula cannot have “{foreign[0]}”. {ALLOWED}")
        try:
            tree = ast.parse(text, mode="eval")
        except SyntaxError:
            raise ValueError(f"“{text}” is not a whole formula. {ALLOWED}") from None
        return cls(text, frozenset(_names(tree.body)))

    def value(self, lookup: Callable[[str], int]) -> int:
        """Rounded down. Dice count as 0 until they are thrown."""
        if isinstance(self.source, int):
            return self.source
        if self.dice:
            return 0
        return _evaluate(self.source, tuple([(name, lookup(name)) for name in self.names]))


def _read_dice(sign: str, number: str, sides: str) -> AddedDice:
    count = int(number or 1)
    if not 1 <= count <= MAX_DICE or (sides != "F" and not 1 <= int(sides) <= MAX_COUNT):
        raise ValueError(f"it may throw from 1 to {MAX_DICE} dice, of 1 to {MAX_COUNT:,} sides")
    return AddedDice(-1 if sign == "-" else 1, count, "F" if sides == "F" else int(sides))


def _names(node: ast.expr) -> set[str]:
    """The names in a formula, all of whose parts must be among those allowed."""
    match node:
        case ast.Constant(value=value) if type(value) is int:
            return set()
        case ast.Name(id=name):
            return {name}
        case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
            return _names(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return _names(left) | _names(right)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            if name not in FUNCTIONS:
                raise UnknownName("", "function", name, FUNCTIONS)
            if name in ("ceil", "floor") and len(arguments) != 1:
                raise ValueError(f"{name} takes one number")
            if not arguments:
                raise ValueError(f"{name} needs some numbers")
            return {each for argument in arguments for each in _names(argument)}
    raise ValueError(f"a formula cannot have “{ast.unparse(node)}”. {ALLOWED}")


@lru_cache(maxsize=2_048)
def _evaluate(formula: str, values: tuple[tuple[str, int], ...]) -> int:
    from simpleeval import SimpleEval

    evaluator = SimpleEval(operators=OPERATORS, functions=FUNCTIONS, names=dict(values))
    try:
        result: int = math.floor(evaluator.eval(formula))
    except ZeroDivisionError:
        raise FormulaError(formula, "divides by 0") from None
    if abs(result) > MAX_NUMBER:
        raise FormulaError(formula, f"comes to more than {MAX_NUMBER:,}")
    return result
