"""How the rules say no."""

from collections.abc import Iterable
from typing import Literal

from pydantic import ValidationError

from tablewarden.rules.words import unknown

Reason = Literal[
    "forbidden",
    "insufficient",
    "round_limit",
    "over_limit",
    "stale_roll",
    "duplicate",
    "over_cap",
    "in_debt",
    "not_allowed",
    "unknown",
    "invalid",
    "expired",
]

FORCIBLE = ("round_limit", "over_limit", "stale_roll")


class Refusal(Exception):
    """Raised inside a rule and returned by `decide`. Nothing that the rule did before it counts."""

    def __init__(self, reason: Reason, message: str, missing: tuple[str, str] | None = None):
        super().__init__(message)
        self.reason = reason
        self.message = message
        self.missing = missing
        """The record that was not found. A host that keeps old ones on disk may look there."""

    @property
    def forcible(self) -> bool:
        return self.reason in FORCIBLE


class Misspelt(Refusal):
    """A key that does not exist, or a required one left out. It makes a scenario a bad file."""

    def __init__(self, message: str):
        super().__init__("invalid", message)


def invalid(error: ValidationError, keys: Iterable[str] = ()) -> Refusal:
    """The first of pydantic's complaints, as a sentence that names the field."""
    problems = error.errors(include_url=False)
    for problem in problems:
        if problem["type"] == "extra_forbidden":
            return Misspelt(unknown("key", str(problem["loc"][-1]), keys))
    problem = problems[0]
    field = ".".join(map(str, problem["loc"]))[:200]
    if problem["type"] == "missing":
        return Misspelt(f"“{field}” is missing.")
    given = problem["input"]
    shown = f", not {given!r:.60}" if isinstance(given, int | float | str) else ""
    return Refusal("invalid", f"{field}: {problem['msg'].removeprefix('Input ')}{shown}.")
