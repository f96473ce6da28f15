"""`decide`: the one path by which any command is checked and played."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from tablewarden.rules.audience import GM, GM_ONLY, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.commands.requests import ask
from tablewarden.rules.events import Entry, Event
from tablewarden.rules.model import Character, TableSettings
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import sheets_of
from tablewarden.rules.state import State
from tablewarden.rules.transaction import Dice, Transaction

Result = Literal["ok", "pending"]


class Decision(NamedTuple):
    result: Result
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
) -> Decision | Refusal:
    """Pure: time, dice and history (newest first, for undo) all arrive as arguments."""
    tx = Transaction(state, dice, by, entry, history)
    try:
        result = run(tx, command)
    except Refusal as refusal:
        return refusal
    return Decision(result, tuple(tx.events), tx.state)


def run(tx: Transaction, command: Command) -> Result:
    """Raises a `Refusal`. Offers call this too, on a trial, so they cannot disagree with it."""
    subject = _authorise(tx, command)
    tx.force = command.force
    result: Result = "ok"
    if not tx.by.gm and command.asks_gm(tx):
        ask(tx, command)
        result = "pending"
    else:
        command.apply(tx)
        _settle(tx)

    if command.force:
        tx.log(subject, "The GM overrode the usual limits for this", to=GM_ONLY)
    if command.note:
        audience = tx.character(subject).private if subject else GM_ONLY
        writer = "GM’s note" if tx.by.gm else "Player’s note"
        tx.log(subject, f"{writer}: “{command.note}”", to=audience)
    return result


def _authorise(tx: Transaction, command: Command) -> str:
    """Returns the command's subject, if whoever issued it may do so."""
    if not tx.by.gm:
        if command.may == "gm":
            raise Refusal("forbidden", "Only the GM can do that.")
        if command.force:
            raise Refusal("forbidden", "Only the GM can override a limit.")
        if tx.the(TableSettings).paused:
            raise Refusal("not_allowed", "The GM has paused Tablewarden.")
    command.check_is_on(tx)
    subject = command.subject(tx)
    if not tx.by.gm and tx.by.user not in tx.character(subject).owners:
        raise Refusal("forbidden", "Only that character’s owner or the GM can do that.")
    if not tx.by.gm and (target := getattr(command, "target", None)):
        _check_knows_of(tx, target)
    return subject


def _check_knows_of(tx: Transaction, who: str) -> None:
    """Comes before a rule's own checks, whose refusals would name the character."""
    if not tx.character(who).public.admits(tx.by):
        raise Refusal("not_allowed", "Only the GM can do that for someone outside the party.")


def _settle(tx: Transaction) -> None:
    for who in list(tx.touched):
        if character := tx.get(Character, who):
            for ruleset, sheet in sheets_of(tx, character):
                ruleset.settle(tx, sheet)
