"""`decide`: the one path by which any command is checked and carried out."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from tablewarden.rules.audience import GM, GM_ONLY, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.commands.requests import ask, check_can_ask
from tablewarden.rules.dice import Dice
from tablewarden.rules.events import Entry, Event
from tablewarden.rules.library import rulebook_of
from tablewarden.rules.model import Character, TableSettings
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import rulesets_of
from tablewarden.rules.state import State
from tablewarden.rules.transaction import Transaction


class Decision(NamedTuple):
    result: Literal["ok", "pending"]
    events: tuple[Event, ...]
    state: State
    """What applying the events gives."""


def decide(
    state: State,
    command: Command,
    dice: Dice,
    *,
    entry: int,
    by: Viewer = GM,
    history: Iterable[Entry] = (),
    at: float = 0,
) -> Decision | Refusal:
    """Pure: time, dice and history (newest first) all arrive as arguments."""
    tx = Transaction(state, rulebook_of, dice, by, entry, history, at)
    try:
        check(tx, command)
        _carry_out(tx, command)
    except Refusal as refusal:
        return refusal
    return Decision("pending" if tx.asked else "ok", tuple(tx.events), tx.state)


def check(tx: Transaction, command: Command) -> None:
    """Raises a `Refusal`. Offers call this too, so they cannot disagree with `decide`."""
    _authorise(tx, command)
    tx.force = command.force
    command.check(tx)
    if not tx.by.gm and command.asks_gm(tx):
        check_can_ask(tx, command)


def _carry_out(tx: Transaction, command: Command) -> None:
    subject = command.subject(tx)
    if not tx.by.gm and command.asks_gm(tx):
        ask(tx, command)
    else:
        command.apply(tx)
        for who in list(tx.touched):
            if character := tx.get(Character, who):
                for ruleset in rulesets_of(tx, character):
                    ruleset.on_change(tx, who)

    if command.force:
        tx.log(subject, "The GM overrode the usual limits for this", to=GM_ONLY)
    if command.note:
        audience = tx.member(subject).private if subject else GM_ONLY
        writer = "GM’s note" if tx.by.gm else "Player’s note"
        tx.log(subject, f"{writer}: “{command.note}”", to=audience)


def _authorise(tx: Transaction, command: Command) -> None:
    rule = tx.rulebook.rule_for(command)
    if not tx.by.gm:
        if rule.may == "gm":
            raise Refusal("forbidden", "Only the GM can do that.")
        if command.force:
            raise Refusal("forbidden", "Only the GM can override a limit.")
        if tx.the(TableSettings).paused:
            raise Refusal("not_allowed", "The GM has paused Tablewarden.")
    if rule.ruleset:
        tx.rulebook.check_is_on(rule.ruleset)
    subject = command.subject(tx)
    if tx.by.gm:
        return
    if not subject or tx.by.user not in tx.member(subject).owners:
        raise Refusal("forbidden", "Only that character’s owner or the GM can do that.")
    # This comes before a rule's own checks, whose refusals would name the character.
    if not all(tx.member(who).public.admits(tx.by) for who in command.others(tx)):
        raise Refusal("not_allowed", "Only the GM can do that for someone outside the party.")
