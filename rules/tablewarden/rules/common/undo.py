"""Undo: a new entry that reverses the changes of an earlier one."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tablewarden.rules.core.commands import COMMANDS, Command
from tablewarden.rules.core.events import Changed, Entry, Errand, Said, Shifted, Undid
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import KINDS, Character, Scene
from tablewarden.rules.core.ruleset import sheets_of
from tablewarden.rules.core.sheets import Sheet
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import GM, GM_ONLY
from tablewarden.rules.values import Id

REACH = 5_000
"""How many entries back an undo looks."""


def worth_undoing(entry: Entry) -> bool:
    """Whether a plain undo stops here: a person issued it, or it changed a sheet."""
    if not entry.accepted or entry.command["do"] == Undo.do:
        return False
    return bool(entry.by) or any(issubclass(KINDS[c.record], Sheet) for c in _changes(entry))


class Undo(Command, do="undo", label="Undo"):
    entry: int | Id | None = None
    """An entry's number or its command's id."""

    def play(self, play: Play) -> None:
        target, later = self._find(play)
        claims = _claims(target)
        made_character = any(
            c.record == Character.record and not c.before for c in _changes(target)
        )
        for entry in reversed(later):
            if made_character or not claims.isdisjoint(_claims(entry)):
                raise Refusal(
                    "not_allowed",
                    f"{_named(entry)} came later and changed the same thing. Undo that first.",
                )

        play.emit(Undid(event="undid", entry=target.number))
        _announce(play, target)
        shifts: dict[str, Counter[str]] = {}
        for event in reversed(target.events):
            if isinstance(event, Changed):
                _revert(play, event, shifts)
            elif isinstance(event, Errand):
                play.emit(event.model_copy(update={"back": True}))
        for who, amounts in shifts.items():
            play.emit(Shifted(event="shifted", who=who, amounts=dict(amounts)))
        if not later:
            play.touched.clear()  # This is a state that the rules have already settled.
        elif any(change.record == Scene.record for entry in later for change in _changes(entry)):
            for who in list(play.touched):
                for ruleset, sheet in sheets_of(play, play.character(who)):
                    if (sheet.record, who) in play.before:
                        ruleset.outlived_scene(play, sheet)

    def _find(self, play: Play) -> tuple[Entry, list[Entry]]:
        """The entry to undo, and the later ones that still stand, newest first."""
        later: list[Entry] = []
        undone: set[int] = set()
        for entry in islice(play.history, REACH):
            standing = entry.accepted and entry.number not in undone
            if self.entry in (entry.number, entry.id):
                if entry.number in undone:
                    raise Refusal("duplicate", f"{_named(entry)} is already undone.")
                if not standing or entry.command["do"] == self.do:
                    why = "is itself an undo" if standing else "was refused, and changed nothing"
                    raise Refusal("not_allowed", f"{_named(entry)} {why}.")
                return entry, later
            if entry.command.get("do") == self.do:  # One that could not be read has no name.
                undone.update(event.entry for event in entry.events if isinstance(event, Undid))
            elif standing and self.entry is None and worth_undoing(entry):
                return entry, later
            elif standing and entry.events:
                later.append(entry)
        if self.entry is None:
            raise Refusal("not_allowed", "There is nothing to undo.")
        raise Refusal("unknown", f"There is no entry “{self.entry}” among the last {REACH}.")


def _changes(entry: Entry) -> Iterator[Changed]:
    return (event for event in entry.events if isinstance(event, Changed))


def _claims(entry: Entry) -> set[tuple[str, str, str]]:
    """What an entry changed, of the things that block an undo."""
    claims = set()
    for change in _changes(entry):
        kind = KINDS[change.record]
        fields = {"*"} if kind.whole else {*(change.before or ()), *(change.after or ())}
        claims |= {(change.record, change.id, name) for name in fields - kind.additive - kind.loose}
    return claims


def _named(entry: Entry) -> str:
    kind = COMMANDS.get(str(entry.command.get("do")))
    what = next(iter(entry.lines(GM)), kind.label if kind else "").rstrip(".")
    return f"Entry {entry.number} ({what})"


def _announce(play: Play, target: Entry) -> None:
    """Repeats the first sentence, to those who heard it."""
    said = next((event for event in target.events if isinstance(event, Said)), None)
    if said:
        play.emit(said.model_copy(update={"phrases": ("The GM undid this: ", *said.phrases)}))
    else:
        play.log("", f"The GM undid this: {_named(target)}", to=GM_ONLY)


def _revert(play: Play, change: Changed, shifts: dict[str, Counter[str]]) -> None:
    kind = KINDS[change.record]
    if change.before is None:
        play.remove(play.the(kind, change.id))
        return
    if change.after is None:
        play.add(kind.of(change.before))
        return

    current = play.the(kind, change.id)
    as_left = current.but(change.after)
    fields: dict[str, Any] = {}
    for name, value in change.before.items():
        now = getattr(current, name)
        if name in kind.additive:
            fields[name] = now + value - change.after[name]
            if name in kind.never_negative:
                fields[name] = max(min(0, value), fields[name])
            if kind is Character:
                shifts.setdefault(change.id, Counter())[name] += value - change.after[name]
                play.touched[change.id] = None
        elif name not in kind.loose or now == getattr(as_left, name):
            fields[name] = value
    play.change(current, cause="an undo", flow="adjusted", **fields)
