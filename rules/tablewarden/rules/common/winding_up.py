"""Turning a ruleset off: what waits under it is refunded or settled, at no cost to anyone."""

from typing import Any

from tablewarden.rules.common import requests
from tablewarden.rules.core import rolls
from tablewarden.rules.core.commands import COMMANDS
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import D20, Character, Payment, Pool, Request, Scene
from tablewarden.rules.core.ruleset import Ruleset
from tablewarden.rules.sight import GM_ONLY


def wind_up(play: Play, ruleset: Ruleset[Any]) -> None:
    for request in play.all(Request):
        if COMMANDS[str(request.command["do"])].ruleset() == ruleset.name:
            requests.close(play, request, "{name}’s request lapsed with its rules, at no cost")
    for character in play.all(Character):
        _refund_what_waits(play, ruleset, character)
    for roll in play.all(D20):
        if roll.at_risk and roll.boost and roll.boost.ruleset == ruleset.name:
            play.change(roll, at_risk=False, withheld=False)
            dropped = f"Nothing follows from {play.name(roll.who)}’s {roll.boost.name}"
            play.log(roll.who, dropped, to=GM_ONLY)
    for pool in play.all(Pool):
        if pool.unsettled and COMMANDS["roll.pool"].ruleset() == ruleset.name:
            play.change(pool, asking=False, withheld=False)
            play.log(pool.who, f"Nothing follows from {play.name(pool.who)}’s roll", to=GM_ONLY)


def _refund_what_waits(play: Play, ruleset: Ruleset[Any], character: Character) -> None:
    if (waiting := character.waiting) and waiting.ruleset == ruleset.name:
        play.change(character, waiting=None)
        _refund(play, ruleset, waiting.payer, waiting.name, waiting.payment)
    if character.attempt and character.attempt.ruleset == ruleset.name:
        play.change(character, attempt=None)
        payment = Payment(scene=play.the(Scene).number)
        _refund(play, ruleset, character.id, "special attempt", payment)
    rolls.close_late_questions(play, character.id)


def _refund(
    play: Play, ruleset: Ruleset[Any], who: str, what: str, payment: Payment | None
) -> None:
    payer = play.character(who)
    play.say(who, f"{payer.name}’s {what} is cancelled, as {ruleset.label} is turned off")
    if payment and payer.status != "retired":
        ruleset.refund(play, who, payment)
