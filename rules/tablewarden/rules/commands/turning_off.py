"""Turning a ruleset off: what waits under it is refunded or settled, at no cost to anyone."""

from typing import Any

from tablewarden.rules import rolls
from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import COMMANDS
from tablewarden.rules.commands import requests
from tablewarden.rules.model import D20, Character, Payment, Pool, Request, Scene
from tablewarden.rules.ruleset import Ruleset
from tablewarden.rules.transaction import Transaction


def turn_off(tx: Transaction, ruleset: Ruleset[Any]) -> None:
    for request in tx.all(Request):
        if COMMANDS[str(request.command["do"])].ruleset() == ruleset.name:
            requests.close(tx, request, "{name}’s request lapsed with its rules, at no cost")
    for character in tx.all(Character):
        _refund_what_waits(tx, ruleset, character)
    for roll in tx.all(D20):
        if roll.at_risk and roll.boost and roll.boost.ruleset == ruleset.name:
            tx.change(roll, at_risk=False, withheld=False)
            dropped = f"Nothing follows from {tx.name(roll.who)}’s {roll.boost.name}"
            tx.log(roll.who, dropped, to=GM_ONLY)
    for pool in tx.all(Pool):
        if pool.unsettled and COMMANDS["roll.pool"].ruleset() == ruleset.name:
            tx.change(pool, asking=False, withheld=False)
            tx.log(pool.who, f"Nothing follows from {tx.name(pool.who)}’s roll", to=GM_ONLY)


def _refund_what_waits(tx: Transaction, ruleset: Ruleset[Any], character: Character) -> None:
    if (waiting := character.waiting) and waiting.ruleset == ruleset.name:
        tx.change(character, waiting=None)
        _refund(tx, ruleset, waiting.payer, waiting.name, waiting.payment)
    if character.attempt and character.attempt.ruleset == ruleset.name:
        tx.change(character, attempt=None)
        payment = Payment(scene=tx.the(Scene).number)
        _refund(tx, ruleset, character.id, "special attempt", payment)
    rolls.close_late_questions(tx, character.id)


def _refund(
    tx: Transaction, ruleset: Ruleset[Any], who: str, what: str, payment: Payment | None
) -> None:
    payer = tx.character(who)
    tx.say(who, f"{payer.name}’s {what} is cancelled, as {ruleset.label} is turned off")
    if payment and payer.status != "retired":
        ruleset.refund(tx, who, payment)
