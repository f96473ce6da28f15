"""One module or package for each ruleset. Importing it is all that adding one takes."""

from tablewarden.rules.rulesets import flux, hero, luck, milestones, surges, vitality

__all__ = ["flux", "hero", "luck", "milestones", "surges", "vitality"]
