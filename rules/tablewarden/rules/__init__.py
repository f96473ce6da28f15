"""The house rules. Nothing here reads a clock, rolls its own dice, does I/O or knows Foundry."""

from tablewarden.rules import common, rulesets
from tablewarden.rules.core.commands import Command, parse
from tablewarden.rules.core.state import State, apply
from tablewarden.rules.engine import Decision, decide
from tablewarden.rules.refusals import Refusal

__all__ = [
    "Command",
    "Decision",
    "Refusal",
    "State",
    "apply",
    "common",
    "decide",
    "parse",
    "rulesets",
]
