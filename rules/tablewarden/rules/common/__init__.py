"""The commands that every table has, whichever rulesets are on."""

from tablewarden.rules.common import (
    adjust,
    cards,
    characters,
    dice,
    house,
    notices,
    requests,
    time,
    undo,
)

__all__ = ["adjust", "cards", "characters", "dice", "house", "notices", "requests", "time", "undo"]
