"""`decide`: the one path by which any command is checked and played."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from tablewarden.rules.common.requests import ask
from tablewarden.rules.core.commands import Command
from tablewarden.rules.core.events import Entry, Event
from tablewarden.rules.core.play import Dice, Play
from tablewarden.rules.core.records import Character, House
from tablewarden.rules.core.ruleset import sheets_of
from tablewarden.rules.core.state import State
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import GM, GM_ONLY, Viewer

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
    play = Play(state, dice, by, entry, history)
    try:
        result = run(play, command)
    except Refusal as refusal:
        return refusal
    return Decision(result, tuple(play.events), play.state)


def run(play: Play, command: Command) -> Result:
    """Raises a `Refusal`. Offers call this too, on a trial, so they cannot disagree with it."""
    subject = _authorise(play, command)
    play.force = command.force
    result: Result = "ok"
    if not play.by.gm and command.asks_gm(play):
        ask(play, command)
        result = "pending"
    else:
        command.play(play)
        _settle(play)

    if command.force:
        play.log(subject, "The GM overrode the usual limits for this", to=GM_ONLY)
    if command.note:
        audience = play.character(subject).private if subject else GM_ONLY
        writer = "GM’s note" if play.by.gm else "Player’s note"
        play.log(subject, f"{writer}: “{command.note}”", to=audience)
    return result


def _authorise(play: Play, command: Command) -> str:
    """Returns the command's subject, if whoever issued it may do so."""
    if not play.by.gm:
        if command.may == "gm":
            raise Refusal("forbidden", "Only the GM can do that.")
        if command.force:
            raise Refusal("forbidden", "Only the GM can override a limit.")
        if play.the(House).paused:
            raise Refusal("not_allowed", "The GM has paused Tablewarden.")
    command.check_is_on(play)
    subject = command.subject(play)
    if not play.by.gm and play.by.user not in play.character(subject).owners:
        raise Refusal("forbidden", "Only that character’s owner or the GM can do that.")
    if not play.by.gm and (target := getattr(command, "target", None)):
        _check_knows_of(play, target)
    return subject


def _check_knows_of(play: Play, who: str) -> None:
    """Comes before a rule's own checks, whose refusals would name the character."""
    if not play.character(who).public.admits(play.by):
        raise Refusal("not_allowed", "Only the GM can do that for someone outside the party.")


def _settle(play: Play) -> None:
    for who in list(play.touched):
        if character := play.get(Character, who):
            for ruleset, sheet in sheets_of(play, character):
                ruleset.settle(play, sheet)
