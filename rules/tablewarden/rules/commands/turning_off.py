"""Turning a ruleset off: what waits under it is refunded or settled, at no cost to anyone."""

from tablewarden.rules import rolls
from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.commands import requests
from tablewarden.rules.model import Character, Request, Roll
from tablewarden.rules.transaction import Transaction


def turn_off(tx: Transaction, name: str) -> None:
    """An undo may have taken the ruleset out of the rulebook altogether."""
    ruleset = tx.rulebook.rulesets.get(name)
    for request in tx.all(Request):
        if tx.rulebook.rule(request.do).ruleset == name:
            requests.close(tx, request, "{name}’s request lapsed with its rules, at no cost")
    for character in tx.all(Character):
        _refund_what_waits(tx, name, ruleset.label if ruleset else name, character)
    for roll in tx.all(Roll):
        if roll.at_risk and roll.risk and roll.risk.ruleset == name:
            tx.change(roll, at_risk=False, withheld=roll.unjudged is not None)
            dropped = f"Nothing follows from {tx.name(roll.who)}’s {roll.risk.name}"
            tx.log(roll.who, dropped, to=GM_ONLY)
        elif roll.counts_hits and roll.unsettled and ruleset and ruleset.may_follow(tx, roll, None):
            tx.change(roll, asking=False, withheld=False, unjudged=None)
            tx.log(roll.who, f"Nothing follows from {tx.name(roll.who)}’s roll", to=GM_ONLY)


def _refund_what_waits(tx: Transaction, name: str, label: str, character: Character) -> None:
    for place, spend in reversed(list(enumerate(character.waiting))):
        if spend.purchase.ruleset == name:
            payer = tx.payer_name(spend.payer)
            cancelled = f"{payer}’s {spend.name} is cancelled, as {label} is turned off"
            tx.say(spend.payer or character.id, cancelled)
            rolls.cancel(tx, character.id, place)
    if (attempt := character.attempt) and attempt.ruleset == name:
        tx.change(character, attempt=None)
        cancelled = f"{character.name}’s special attempt is cancelled, as {label} is turned off"
        tx.say(character.id, cancelled)
        rolls.refund(tx, character.id, attempt.payment)
        rolls.close_late_questions(tx, character.id)
