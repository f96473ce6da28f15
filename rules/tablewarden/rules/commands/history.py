"""Reading the ledger for an undo: which part of an entry it takes back, and what depends on it."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from tablewarden.rules.audience import GM
from tablewarden.rules.commands.cards import follows_a_card
from tablewarden.rules.events import Action, Changed, Entry, Event, Shifted
from tablewarden.rules.model import STATS, Character, Clock, Combat, Notice, Roll
from tablewarden.rules.record import record_type
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulebook import Rulebook
from tablewarden.rules.sheets import Binding, Sheet

REACH = 5_000
"""How many entries back an undo looks."""

Reversible = Changed | Shifted | Action
Claim = tuple[str, str, str]
"""A record's kind and id, and one of its fields."""


class UndoPlan(NamedTuple):
    target: Entry
    dependents: list[Entry]
    """The later entries that must be undone with it, oldest first."""
    others: list[Entry]
    """The later entries that stand."""


def plan_undo(
    history: Iterable[Entry], rulebook: Rulebook, wanted: int | str | None, refund: bool = False
) -> UndoPlan:
    """`wanted` is an entry's number or id, or None for the latest that is worth undoing.

    A `refund` cannot ask anyone, so later changes to sheets stand and it gives back amounts.
    """
    target, later = _find(history, rulebook, wanted)
    plan, claimed = UndoPlan(target, [], []), _claims(target)
    for entry in reversed(later):
        claims = _claims(entry)
        if refund:
            claims = {claim for claim in claims if not issubclass(record_type(claim[0]), Sheet)}
        if claimed.isdisjoint(claims):
            plan.others.append(entry)
        else:
            plan.dependents.append(entry)
            claimed |= claims
    return plan


def _find(
    history: Iterable[Entry], rulebook: Rulebook, wanted: int | str | None
) -> tuple[Entry, list[Entry]]:
    """The entry to undo, and the later ones that still stand, newest first."""
    later: list[Entry] = []
    undone: set[int] = set()
    for entry in islice(history, REACH):
        standing = entry.accepted and entry.number not in undone
        if wanted in (entry.number, entry.id):
            _check_undoable(entry, entry_title(entry, rulebook), undone)
            return entry, later
        if entry.undid:
            undone.update(entry.undid)
        elif standing and wanted is None and _is_worth_undoing(entry):
            return entry, later
        elif standing and entry.events:
            later.append(entry)
    if wanted is None:
        raise Refusal("not_allowed", "There is nothing to undo.")
    raise Refusal("unknown", f"There is no entry “{wanted}” among the last {REACH}.")


def _check_undoable(entry: Entry, title: str, undone: set[int]) -> None:
    if entry.number in undone:
        raise Refusal("duplicate", f"{title} is already undone.")
    if not entry.accepted:
        raise Refusal("not_allowed", f"{title} was refused, and changed nothing.")
    if entry.undid:
        raise Refusal("not_allowed", f"{title} is itself an undo.")
    if binds_a_field(entry) or not (entry.by or any(consequences(entry))):
        raise Refusal("not_allowed", f"{title} only records what happened in Foundry.")


def _is_worth_undoing(entry: Entry) -> bool:
    changes_a_sheet = any(issubclass(record_type(each.record), Sheet) for each in entry.changes)
    return bool(entry.by) or (changes_a_sheet and not binds_a_field(entry))


def binds_a_field(entry: Entry) -> bool:
    """Whether it made a pool agree with an actor's field that is newly followed.

    Undone by itself, it would only be made again. It goes with the change of rules behind it.
    """
    bindings = (change for change in entry.changes if change.record == Binding.record)
    return not entry.by and any(
        change.before is None or "overwrite" in change.before for change in bindings
    )


def offers_undo(entry: Entry) -> bool:
    """Whether a person issued it, or it did more to the table than tell the GM or pass time."""
    if not entry.accepted or entry.undid or binds_a_field(entry):
        return False
    return bool(entry.by) or any(
        not isinstance(event, Changed) or event.record not in (Notice.record, Clock.record)
        for event in consequences(entry)
    )


def entry_title(entry: Entry, rulebook: Rulebook) -> str:
    label = rulebook.rule(str(entry.command.get("do", ""))).label
    what = next(iter(entry.lines(GM)), label).rstrip(".")
    return f"Entry {entry.number} ({what})"


def records_rolls(entry: Entry) -> bool:
    made = (change for change in entry.changes if change.before is None)
    return not entry.undid and any(change.record == Roll.record for change in made)


def changed_rolls(entry: Entry) -> set[str]:
    return {change.id for change in entry.changes if change.record == Roll.record}


# What an undo takes back


def reversible(entry: Entry) -> Iterator[Reversible]:
    """All that a person's entry did, or the consequences of one that Foundry reported."""
    if not entry.by:
        return consequences(entry)
    return (event for event in entry.events if isinstance(event, Reversible))


def consequences(entry: Entry) -> Iterator[Reversible]:
    """What the rules did about a fact, without the fact itself."""
    if follows_a_card(entry):
        return
    made = {change.id for change in entry.changes if change.before is None}
    is_roll = records_rolls(entry)
    following: Event | None
    for event, following in pairwise((*entry.events, None)):
        if isinstance(event, Shifted | Action):
            yield event
        elif isinstance(event, Changed):
            kind = record_type(event.record)
            if kind is Roll:
                is_consequence = event.before is not None and (event.id in made or not is_roll)
            elif kind is Character:
                reported = {*Character.loose, *STATS}.issuperset(event.before or ())
                is_consequence = isinstance(following, Shifted) or not reported
            else:
                is_consequence = kind is not Combat
            if is_consequence:
                yield event


def _claims(entry: Entry) -> set[Claim]:
    """What an entry changed, of the things that a later change makes depend on it."""
    claims = set()
    for change in (event for event in reversible(entry) if isinstance(event, Changed)):
        kind = record_type(change.record)
        fields = {"*"} if kind.whole else {*(change.before or ()), *(change.after or ())}
        claims |= {(change.record, change.id, name) for name in fields - kind.additive - kind.loose}
    return claims


def used_what_waited(roll: Entry, spend: Entry) -> bool:
    """Whether a roll's entry took the bonus or the special attempt that a spend left waiting."""
    shared = _claims(roll) & _claims(spend)
    return records_rolls(roll) and any(field in ("waiting", "attempt") for *_, field in shared)
