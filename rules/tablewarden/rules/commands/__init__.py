"""The commands that every table has, whichever rulesets are on."""

from tablewarden.rules.commands import (
    adjust,
    cards,
    characters,
    notices,
    recorded_rolls,
    requests,
    sessions,
    settings,
    undo,
)

__all__ = [
    "adjust",
    "cards",
    "characters",
    "notices",
    "recorded_rolls",
    "requests",
    "sessions",
    "settings",
    "undo",
]
