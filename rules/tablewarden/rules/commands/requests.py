"""Requests: a player asks, the cost is held, and the GM answers."""

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY, Viewer
from tablewarden.rules.command import Command, parse
from tablewarden.rules.model import D20, Request
from tablewarden.rules.points import count
from tablewarden.rules.proposals import inputs_of
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count, Note, Number
from tablewarden.rules.words import listed, titled

MAX_OPEN_REQUESTS = 50
"""For each character."""


def ask(tx: Transaction, command: Command) -> None:
    """Checks a command by trying it, then files it with the cost that the trial paid."""
    trial = tx.trying(tx.by)
    try:
        command.apply(trial)
    finally:
        tx.price = trial.price

    who, id = command.subject(tx), command.id or f"request-{tx.entry}"
    if tx.get(Request, id):
        raise Refusal("duplicate", f"The request “{id}” is already open.")
    roll = getattr(command, "roll", None)
    if roll and any(
        request.command["do"] == command.do for request in requests_about(tx, roll, who)
    ):
        raise Refusal("duplicate", f"{tx.name(who)} has already asked the GM for that.")
    if sum(request.who == who for request in tx.all(Request)) >= MAX_OPEN_REQUESTS:
        waiting = f"{tx.name(who)} has {MAX_OPEN_REQUESTS} requests waiting"
        raise Refusal("not_allowed", f"{waiting}. Withdraw one first.")

    request = Request(
        id=id,
        who=who,
        entry=tx.entry,
        command=command.as_data(),
        summary=_summary(command) + _roll_named(tx, roll, who),
        cost=trial.price,
        hold=trial.paid,
    )
    tx.add(request)
    if request.hold:
        count(tx, request.hold.count, request.hold.points)
    _log(tx, request, f"{tx.name(who)} asked for", f", holding {trial.price}" * bool(trial.paid))


def requests_about(tx: Transaction, roll: str, who: str | None = None) -> list[Request]:
    """The open requests to spend on a roll, or one character's."""
    asked = (request for request in tx.all(Request) if request.command.get("roll") == roll)
    return [request for request in asked if who in (None, request.who)]


def _roll_named(tx: Transaction, id: str | None, who: str) -> str:
    """Such as " on Stealth (12)", if all who read the request see the roll."""
    roll = tx.get(D20, id) if id else None
    if roll is None:
        return ""
    owners = tx.character(who).owners
    if not (roll.sight.gm and all(roll.sight.admits(Viewer(owner)) for owner in owners)):
        return " on a hidden roll"
    return f" on {roll.label or 'a roll'} ({roll.total})"


def _summary(command: Command) -> str:
    """Such as "Complication (level 5)"."""
    details = [
        control.label.lower()
        if value is True
        else control.label.lower() + (f": {titled(value)}" if control.choices else f" {value}")
        for name, control in inputs_of(type(command)).items()
        if (value := getattr(command, name)) and name not in ("note", "target", "use")
    ]
    return f"{command.label} ({listed(details)})" if details else command.label


def _log(tx: Transaction, request: Request, deed: str, ending: str = "") -> None:
    private = tx.character(request.who).private
    tx.log(request.who, f"{deed}: {request.summary}{ending}", to=private)


def close(tx: Transaction, request: Request, deed: str) -> Request:
    """Takes a request out of the queue, and releases what it held."""
    tx.remove(request)
    if request.hold:
        count(tx, request.hold.count, -request.hold.points)
    _log(tx, request, deed.format(name=tx.name(request.who)))
    return request


class Answer(Command):
    request: str = Field(max_length=400)

    def subject(self, tx: Transaction) -> str:
        return tx.the(Request, self.request).who

    def close(self, tx: Transaction, deed: str) -> Request:
        return close(tx, tx.the(Request, self.request), deed)


class Decision(Answer):
    note: Note = Field("", title="Reply to the player")
    secret: Note = Field("", title="Private note, for GMs only")

    def close(self, tx: Transaction, deed: str) -> Request:
        request = super().close(tx, deed)
        if self.secret:
            tx.log(request.who, f"GM’s private note: “{self.secret}”", to=GM_ONLY)
        return request


class Approve(Decision, do="approve", label="Approve"):
    cost: Count | None = Field(None, title="Cost")
    dc: Number | None = Field(None, title="DC")
    penalty: Count | None = Field(None, title="Penalty")
    share: bool = Field(False, title="Show the player’s words to everyone")

    def apply(self, tx: Transaction) -> None:
        request = self.close(tx, "The GM approved {name}’s request")
        command = parse(request.command)
        command.check_is_on(tx)
        held = request.hold.points if request.hold else 0
        if self.cost not in (None, held) and "cost" not in command.terms:
            raise Refusal("invalid", f"cost: {command.label} has a fixed price.")
        if request.hold:
            points = held if self.cost is None else self.cost
            tx.approved = request.hold.model_copy(update={"points": points})
        elif self.cost is not None:
            command = command.repriced(self.cost)
        terms = self.model_dump(include={"dc", "penalty"} & set(command.terms), exclude_none=True)
        command.model_copy(update=terms).apply(tx)
        if self.share and command.note:
            tx.say(request.who, f"“{command.note}”")


class Deny(Decision, do="deny", label="Deny"):
    def apply(self, tx: Transaction) -> None:
        self.close(tx, "The GM denied {name}’s request, at no cost")


class Withdraw(Answer, do="withdraw", may="player", label="Withdraw"):
    def asks_gm(self, tx: Transaction) -> bool:
        return False

    def apply(self, tx: Transaction) -> None:
        self.close(tx, "{name} withdrew the request")
