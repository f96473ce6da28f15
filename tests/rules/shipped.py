"""What every table's rulebook has before it defines anything."""

from tablewarden.rules import State, rulebook_of

RULEBOOK = rulebook_of(State())
RULES, RULESETS = RULEBOOK.rules, RULEBOOK.rulesets
