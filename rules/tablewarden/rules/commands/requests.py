"""Requests: a player asks, the cost is held, and the GM answers."""

from typing import NamedTuple

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.events import Changed, Marked
from tablewarden.rules.limits import count
from tablewarden.rules.memo import memoised
from tablewarden.rules.model import Request, Roll
from tablewarden.rules.proposals import inputs_of
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count, Note, Number
from tablewarden.rules.words import filled, listed, titled

MAX_OPEN_REQUESTS = 50
"""For each character."""


class Heading(NamedTuple):
    """What a request is for."""

    name: str
    details: str = ""
    """Such as "level 5"."""
    on_roll: str = ""
    """Such as "on Stealth (12)"."""

    @property
    def summary(self) -> str:
        parts = self.name, self.details and f"({self.details})", self.on_roll
        return " ".join(filter(None, parts))


def check_can_ask(tx: Transaction, command: Command) -> None:
    who, id = command.subject(tx), _request_id(tx, command)
    if tx.get(Request, id):
        raise Refusal("duplicate", f"The request “{id}” is already open.")
    roll = getattr(command, "roll", None)
    asked = (request.do for request in requests_about(tx, roll, who)) if roll else ()
    if command.rule_name in asked and not command.may_repeat(tx):
        raise Refusal("duplicate", f"{tx.name(who)} has already asked the GM for that.")
    if _has_too_many(tx, who):
        waiting = f"{tx.name(who)} has {MAX_OPEN_REQUESTS} requests waiting"
        raise Refusal("not_allowed", f"{waiting}. Withdraw one first.")


@memoised
def _has_too_many(tx: Transaction, who: str) -> bool:
    return len(tx.where(Request, "who", who)) >= MAX_OPEN_REQUESTS


def _request_id(tx: Transaction, command: Command) -> str:
    return command.id or f"request-{tx.entry}"


def ask(tx: Transaction, command: Command, bargain: bool = False) -> None:
    """Files a command that has passed its check, and holds the cost that the check found."""
    who, cost = command.subject(tx), tx.cost
    hold = cost.hold(tx) if cost else None
    request = Request(
        id=_request_id(tx, command),
        who=who,
        entry=tx.entry,
        command=command.as_data(),
        summary=_heading(tx, command).summary,
        cost=tx.price,
        hold=hold,
        bargain=bargain,
    )
    tx.add(request)
    tx.asked = True
    name, summary = tx.name(who), request.summary
    if bargain:
        _log(tx, request, f"The GM offered {name}: {summary}, which {tx.price}")
    elif cost and hold and hold.points:
        count(tx, hold.count, hold.points)
        held = cost.pool.words(hold.points)
        _log(tx, request, f"{name} asked for: {summary}, holding {held}")
    else:
        _log(tx, request, f"{name} asked for: {summary}")


def command_of(tx: Transaction, request: Request) -> Command:
    """Refuses if its ruleset is off, or no longer has it."""
    if request.do not in tx.rulebook.rules:
        raise Refusal("unknown", f"The rules no longer have “{request.do}”.")
    if ruleset := tx.rulebook.rule(request.do).ruleset:
        tx.rulebook.check_is_on(ruleset)
    return tx.rulebook.parse(request.command)


def requests_about(tx: Transaction, roll: str, who: str | None = None) -> list[Request]:
    """The open requests to spend on a roll, or one character's."""
    return [request for request in tx.where(Request, "roll", roll) if who in (None, request.who)]


def _roll_named(tx: Transaction, id: str | None, who: str) -> str:
    """The roll is named only if all who read the request see it."""
    roll = tx.get(Roll, id) if id else None
    if roll is None or roll.counts_hits:
        return ""
    owners = tx.member(who).owners
    if not (roll.audience.gm and all(roll.audience.admits(Viewer(owner)) for owner in owners)):
        return "on a hidden roll"
    return f"on {roll.label or 'a roll'} ({roll.total})"


def heading_of(tx: Transaction, request: Request) -> Heading:
    try:
        return _heading(tx, command_of(tx, request))
    except Refusal:  # The rules have changed since it was asked.
        return Heading(request.summary)


def _heading(tx: Transaction, command: Command) -> Heading:
    on_roll = _roll_named(tx, getattr(command, "roll", None), command.subject(tx))
    if own := command.summary(tx):
        return Heading(own, on_roll=on_roll)
    values, details = command.details(tx), []
    for name, control in inputs_of(type(command)).items():
        label, value = control.label.lower(), values.get(name)
        if value is True:
            details.append(label)
        elif isinstance(value, str) and value:
            details.append(titled(value) if control.choices else value)
        elif value:
            details.append(f"{label} {value}")
    return Heading(command.rule(tx).label, listed(details), on_roll)


def _log(tx: Transaction, request: Request, sentence: str) -> None:
    tx.log(request.who, sentence, to=tx.member(request.who).private)


def close(tx: Transaction, request: Request, sentence: str) -> Request:
    """Takes a request out of the queue, and releases what it held. `sentence` may have `{name}`."""
    tx.remove(request)
    if request.hold:
        count(tx, request.hold.count, -request.hold.points)
    _log(tx, request, f"{filled(sentence, name=tx.name(request.who))}: {request.summary}")
    return request


def is_answering(tx: Transaction) -> bool:
    """Whether this entry has closed a request."""
    return any(isinstance(e, Changed) and e.record == Request.record for e in tx.events)


class Answer(Command):
    request: str = Field(max_length=400)

    def subject(self, tx: Transaction) -> str:
        return tx.the(Request, self.request).who

    def asks_gm(self, tx: Transaction) -> bool:
        return False

    def close(self, tx: Transaction, sentence: str) -> Request:
        return close(tx, tx.the(Request, self.request), sentence)


class GmAnswer(Answer):
    note: Note = Field("", title="Reply to the player")
    secret: Note = Field("", title="Private note, for GMs only")

    def check(self, tx: Transaction) -> None:
        if tx.the(Request, self.request).bargain:
            raise Refusal("not_allowed", "That is the player’s to accept or decline.")

    def close(self, tx: Transaction, sentence: str) -> Request:
        request = super().close(tx, sentence)
        if self.secret:
            tx.log(request.who, f"GM’s private note: “{self.secret}”", to=GM_ONLY)
        return request


class Approve(GmAnswer, do="approve", label="Approve"):
    cost: Count | None = Field(None, title="Cost")
    dc: Number | None = Field(None, title="DC")
    penalty: Count | None = Field(None, title="Penalty")
    share: bool = Field(False, title="Show the player’s words to everyone")

    def _on_terms(self, tx: Transaction) -> Command:
        """Closes the request, and returns its command on the GM's terms."""
        request = self.close(tx, "The GM approved {name}’s request")
        command = command_of(tx, request)
        rule, held = command.rule(tx), request.hold.points if request.hold else 0
        if self.cost not in (None, held) and "cost" not in rule.terms:
            raise Refusal("invalid", f"cost: {rule.label} has a fixed price.")
        if request.hold:
            points = held if self.cost is None else self.cost
            tx.approved = request.hold.model_copy(update={"points": points})
        terms = self.model_dump(include={"dc", "penalty"} & set(rule.terms), exclude_none=True)
        return command.model_copy(update=terms)

    def check(self, tx: Transaction) -> None:
        super().check(tx)
        released = tx.trying(tx.by)
        released.force = tx.force
        try:
            self._on_terms(released).check(released)
        finally:
            tx.price = released.price
        approved, cost = released.approved, released.cost
        if approved and cost and cost.pool.name != approved.pool:
            raise Refusal("not_allowed", "The rules have changed what that is paid with. Deny it.")

    def apply(self, tx: Transaction) -> None:
        command = self._on_terms(tx)
        command.apply(tx)
        if self.share and command.note:
            tx.say(command.subject(tx), Marked(text=f"“{command.note}”", role="note"))


class Deny(GmAnswer, do="deny", label="Deny"):
    def apply(self, tx: Transaction) -> None:
        self.close(tx, "The GM denied {name}’s request, at no cost")


class Withdraw(Answer, do="withdraw", may="player", label="Withdraw"):
    def check(self, tx: Transaction) -> None:
        if tx.the(Request, self.request).bargain and not tx.by.gm:
            raise Refusal("forbidden", "Only the GM can withdraw an offer. You may decline it.")

    def apply(self, tx: Transaction) -> None:
        is_bargain = tx.the(Request, self.request).bargain
        self.close(tx, "The GM withdrew the offer" if is_bargain else "{name} withdrew the request")
