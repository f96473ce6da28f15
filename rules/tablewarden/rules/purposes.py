"""Which commands are spends and which are awards, where no moved balance can say so."""

from collections.abc import Mapping
from typing import Any

from tablewarden.rules.command import Command
from tablewarden.rules.files.awards import Accept, Award, AwardParty
from tablewarden.rules.files.bindings import EditField
from tablewarden.rules.files.gains import Grant
from tablewarden.rules.files.spends import Spend
from tablewarden.rules.files.timers import TimerAward
from tablewarden.rules.model import Character
from tablewarden.rules.points import AddPoint
from tablewarden.rules.ruleset import rulesets_of
from tablewarden.rules.rulesets.flux.powers import MaxOut, Use
from tablewarden.rules.rulesets.surges import Pivotal
from tablewarden.rules.transaction import Transaction

SPENDS = (Spend, Use, MaxOut)
"""Each is a spend even if it takes no points: it may be free, or a nova may be burning out."""
_AWARDS = (Award, AwardParty, AddPoint, Grant, TimerAward, Accept, Pivotal)


def is_award(model: type[Command], command: Mapping[str, Any]) -> bool:
    """A GM may also award a point by adding it on the character sheet."""
    if model is EditField:
        return bool(command.get("by_gm")) and command["amount"] > 0
    return issubclass(model, _AWARDS)


def can_be_awarded(tx: Transaction, character: Character) -> bool:
    rulesets = rulesets_of(tx, character)
    proposals = (each for ruleset in rulesets for each in ruleset.offers(tx, character.id))
    return any(isinstance(proposal.command, Award) for proposal in proposals)
