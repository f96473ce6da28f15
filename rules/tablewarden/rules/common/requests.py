"""Requests: a player asks, the cost is held, and the GM answers."""

from pydantic import Field

from tablewarden.rules.core.commands import Command, parse
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.points import count
from tablewarden.rules.core.proposals import inputs_of
from tablewarden.rules.core.records import D20, Request
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import GM_ONLY, Viewer
from tablewarden.rules.values import Count, Note, Number
from tablewarden.rules.words import listed, titled

MAX_OPEN_REQUESTS = 50
"""For each character."""


def ask(play: Play, command: Command) -> None:
    """Checks a command by trying it, then files it with the cost that the trial paid."""
    trial = play.trying(play.by)
    try:
        command.play(trial)
    finally:
        play.price = trial.price

    who, id = command.subject(play), command.id or f"request-{play.entry}"
    if play.get(Request, id):
        raise Refusal("duplicate", f"The request “{id}” is already open.")
    roll = getattr(command, "roll", None)
    if roll and any(request.command["do"] == command.do for request in about(play, roll, who)):
        raise Refusal("duplicate", f"{play.name(who)} has already asked the GM for that.")
    if sum(request.who == who for request in play.all(Request)) >= MAX_OPEN_REQUESTS:
        waiting = f"{play.name(who)} has {MAX_OPEN_REQUESTS} requests waiting"
        raise Refusal("not_allowed", f"{waiting}. Withdraw one first.")

    request = Request(
        id=id,
        who=who,
        entry=play.entry,
        command=command.as_data(),
        summary=_summary(command) + _roll_named(play, roll, who),
        cost=trial.price,
        hold=trial.paid,
    )
    play.add(request)
    if request.hold:
        count(play, request.hold.count, request.hold.points)
    _log(
        play, request, f"{play.name(who)} asked for", f", holding {trial.price}" * bool(trial.paid)
    )


def about(play: Play, roll: str, who: str | None = None) -> list[Request]:
    """The open requests to spend on a roll, or one character's."""
    asked = (request for request in play.all(Request) if request.command.get("roll") == roll)
    return [request for request in asked if who in (None, request.who)]


def _roll_named(play: Play, id: str | None, who: str) -> str:
    """Such as " on Stealth (12)", if all who read the request see the roll."""
    roll = play.get(D20, id) if id else None
    if roll is None:
        return ""
    owners = play.character(who).owners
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


def _log(play: Play, request: Request, deed: str, ending: str = "") -> None:
    private = play.character(request.who).private
    play.log(request.who, f"{deed}: {request.summary}{ending}", to=private)


def close(play: Play, request: Request, deed: str) -> Request:
    """Takes a request out of the queue, and releases what it held."""
    play.remove(request)
    if request.hold:
        count(play, request.hold.count, -request.hold.points)
    _log(play, request, deed.format(name=play.name(request.who)))
    return request


class Answer(Command):
    request: str = Field(max_length=400)

    def subject(self, play: Play) -> str:
        return play.the(Request, self.request).who

    def close(self, play: Play, deed: str) -> Request:
        return close(play, play.the(Request, self.request), deed)


class Decision(Answer):
    note: Note = Field("", title="Reply to the player")
    secret: Note = Field("", title="Private note, for GMs only")

    def close(self, play: Play, deed: str) -> Request:
        request = super().close(play, deed)
        if self.secret:
            play.log(request.who, f"GM’s private note: “{self.secret}”", to=GM_ONLY)
        return request


class Approve(Decision, do="approve", label="Approve"):
    cost: Count | None = Field(None, title="Cost")
    dc: Number | None = Field(None, title="DC")
    penalty: Count | None = Field(None, title="Penalty")
    share: bool = Field(False, title="Show the player’s words to everyone")

    def play(self, play: Play) -> None:
        request = self.close(play, "The GM approved {name}’s request")
        command = parse(request.command)
        command.check_is_on(play)
        held = request.hold.points if request.hold else 0
        if self.cost not in (None, held) and "cost" not in command.terms:
            raise Refusal("invalid", f"cost: {command.label} has a fixed price.")
        if request.hold:
            points = held if self.cost is None else self.cost
            play.approved = request.hold.model_copy(update={"points": points})
        elif self.cost is not None:
            command = command.repriced(self.cost)
        terms = self.model_dump(include={"dc", "penalty"} & set(command.terms), exclude_none=True)
        command.model_copy(update=terms).play(play)
        if self.share and command.note:
            play.say(request.who, f"“{command.note}”")


class Deny(Decision, do="deny", label="Deny"):
    def play(self, play: Play) -> None:
        self.close(play, "The GM denied {name}’s request, at no cost")


class Withdraw(Answer, do="withdraw", may="player", label="Withdraw"):
    def asks_gm(self, play: Play) -> bool:
        return False

    def play(self, play: Play) -> None:
        self.close(play, "{name} withdrew the request")
