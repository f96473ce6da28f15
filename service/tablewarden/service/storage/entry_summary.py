"""What the review counts of an entry, whoever reads it, and what later entries change of that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from tablewarden.rules import (
    SPENDS,
    Accept,
    Approve,
    Audience,
    Decline,
    Deny,
    Entry,
    Flow,
    Moved,
    MoveRoll,
    Request,
    Roll,
    Rolled,
    Said,
    Undo,
    UpdateCard,
    Withdraw,
    is_award,
    new_audiences,
)
from tablewarden.service.storage.partial_replay import PartialReplay
from tablewarden.service.storage.replay import Step

ANSWERS = (Accept, Decline, Approve, Deny, Withdraw)


class Amount(NamedTuple):
    who: str
    currency: str
    flow: Flow
    amount: int
    cause: str


class Purchase(NamedTuple):
    """Someone chose to spend. That is told in words, even where the balance is hidden."""

    who: str
    readers: tuple[Audience, ...]


class Reroll(NamedTuple):
    who: str
    audience: Audience
    higher: bool
    succeeded_before: bool | None
    succeeded_after: bool | None


class EntrySummary(NamedTuple):
    """It holds no time, id or balance, so that many entries have the same one."""

    moves: tuple[Amount, ...] = ()
    purchase: Purchase | None = None
    reroll: Reroll | None = None
    award: bool = False
    undone: bool = False


@dataclass
class RollStep:
    """The roll that an entry is about, before and after it."""

    old: Roll
    new: Roll
    is_reroll: bool

    @cached_property
    def successes(self) -> tuple[bool | None, bool | None]:
        return self.old.success, self.new.success


def roll_step(entry: Entry, steps: list[Step], replay: PartialReplay) -> RollStep | None:
    about = next((e.roll for e in entry.events if isinstance(e, Said) and e.roll), "")
    new = replay.state.get(Roll, about)
    if new is None or new.counts_hits or entry.undid:
        return None
    versions = (record for step in steps for record in step if isinstance(record, Roll))
    old = next((version for version in versions if version.id == about), new)
    if bought := new.taken[len(old.taken) :]:
        return RollStep(old, new, any(purchase.reroll for purchase in bought))
    # A migrated reroll has no purchase.
    threw_d20 = any(isinstance(event, Rolled) and event.sides == 20 for event in entry.events)
    paid = any(move.flow == "spent" for move in entry.moves)
    return RollStep(old, new, threw_d20 and paid)


def amounts_of(entry: Entry) -> tuple[Amount, ...]:
    moved = (event for event in entry.events if isinstance(event, Moved))
    return tuple(Amount(m.who, m.currency, m.flow, m.amount, m.cause) for m in moved)


def summary_of(entry: Entry, roll: RollStep | None, replay: PartialReplay) -> EntrySummary:
    """`replay` has just been given the entry."""
    moves = amounts_of(entry)
    if entry.result != "ok" or entry.undid:
        return EntrySummary(moves)
    command = _carried_out(entry)
    rule = replay.tx.rulebook.rule(str(command.get("do", "")))
    payer = next((m.who for m in moves if replay.is_loss(m.flow, m.currency)), None)
    purchase = reroll = None
    if issubclass(rule.model, SPENDS) or (payer is not None and rule.may == "player"):
        actor = str(command.get("who") or "")
        readers = {event.audience: None for event in entry.events if isinstance(event, Said)}
        for who in filter(None, (actor, payer)):
            readers = {each.within(replay.character(who).public): None for each in readers}
        purchase = Purchase(actor if payer is None else payer, tuple(readers))
    if roll and roll.is_reroll:
        old, new = roll.old, roll.new
        audience = new.audience.within(replay.character(new.who).public)
        reroll = Reroll(new.who, audience, new.total > old.total, *roll.successes)
    only_corrects = all(move.flow == "adjusted" for move in moves)
    award = is_award(rule.model, command) and not only_corrects
    return EntrySummary(moves, purchase, reroll, award)


def _closed_requests(entry: Entry) -> list[dict[str, Any]]:
    changes = (change for change in entry.changes if change.record == Request.record)
    return [change.before for change in changes if change.before and change.after is None]


def _carried_out(entry: Entry) -> Mapping[str, Any]:
    """An approval carries out the command that was asked for."""
    approved = _closed_requests(entry) if entry.command.get("do") == Approve.do else []
    return approved[0]["command"] if approved else entry.command


@dataclass
class Hindsight:
    """What some entries say of those before them."""

    COMMANDS = (Undo, UpdateCard, MoveRoll, *ANSWERS)

    undos: dict[int, int] = field(default_factory=dict)
    """By the entry that was undone."""
    answers: dict[int, int] = field(default_factory=dict)
    """By the entry that asked: the latest answer, which may have been undone."""
    audiences: dict[str, Audience] = field(default_factory=dict)
    """By roll: the latest, if it has changed."""

    def note(self, entry: Entry) -> None:
        """Give it entries in order. Only those of its `COMMANDS` make a difference."""
        command = entry.command.get("do")
        if entry.undid:
            self.undos |= dict.fromkeys(entry.undid, entry.number)
        elif command in (UpdateCard.do, MoveRoll.do):
            self.audiences |= new_audiences(entry)
        elif any(command == answer.do for answer in ANSWERS):
            self.answers |= {request["entry"]: entry.number for request in _closed_requests(entry)}

    def extend(self, later: Self) -> None:
        self.undos |= later.undos
        self.answers |= later.answers
        self.audiences |= later.audiences

    def answer_to(self, asked: int) -> int | None:
        answer = self.answers.get(asked)
        return None if answer in self.undos else answer

    def revised(self, summary: EntrySummary, number: int, roll: str) -> EntrySummary:
        if number in self.undos:
            return EntrySummary(summary.moves, undone=True)
        if summary.reroll and roll in self.audiences:
            audience = summary.reroll.audience.within(self.audiences[roll])
            return summary._replace(reroll=summary.reroll._replace(audience=audience))
        return summary
