"""Turns entries into moments, and links each spend to its roll, its request and its undo."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from tablewarden.rules import (
    REACH,
    Accept,
    Adjust,
    Approve,
    Character,
    Combat,
    Command,
    Decline,
    Deny,
    Entry,
    Report,
    Request,
    Roll,
    Rule,
    Said,
    Scene,
    State,
    Withdraw,
    WriteNote,
    listed,
    offers_undo,
    records_rolls,
)
from tablewarden.service.review import spool
from tablewarden.service.review.count import OPENING, Count
from tablewarden.service.review.entry_keys import EntryKeys
from tablewarden.service.review.model import (
    Kind,
    Moment,
    Move,
    Place,
    RequestRow,
    RequestState,
    RollChange,
)
from tablewarden.service.review.viewer_filter import ViewerFilter
from tablewarden.service.storage.entry_summary import Hindsight, RollStep, roll_step, summary_of
from tablewarden.service.storage.ledger import LAST, Ledger
from tablewarden.service.storage.replay import Step
from tablewarden.service.storage.rows import Chapter

_ANSWERS: dict[str, RequestState] = {
    Accept.do: "accepted",
    Decline.do: "declined",
    Approve.do: "approved",
    Deny.do: "denied",
    Withdraw.do: "withdrawn",
}


class History(NamedTuple):
    """The ledger beyond the entry in hand."""

    ledger: Ledger
    keys: EntryKeys
    hindsight: Hindsight


class Timeline:
    """Give it every entry from a chapter's first, in order."""

    def __init__(
        self, history: History, chapter: Chapter, visible: ViewerFilter, last: int = LAST
    ) -> None:
        self.visible, self.replay = visible, visible.then
        self.count = Count(chapter.opening, visible)
        self.elsewhere = set[str]()
        """The ids that links name in other chapters."""
        self._numbers = range(chapter.first, last + 1)
        self._history, self._hindsight = history, history.hindsight
        self._beyond_reach = history.ledger.last() - REACH
        self._requests: dict[int, RequestRow] = {}
        """By the entry that asked."""
        self._moments: dict[int, Moment] = {}
        self._waiting: dict[str, list[Moment]] = {}
        """By character: the spends that wait for their next roll."""
        self._combats: dict[int, int] = {}
        self._added = count(1)
        self.list_waiting_requests()

    def add(self, entry: Entry) -> Moment | None:
        """None if the viewer may read nothing of it, and it is in none of their figures."""
        visible, scene = self.visible, self.replay.tx.the(Scene).number
        if next(self._added) % spool.RECENT == 0:
            self._forget_old()
        steps, key = self.replay.advance(entry), self._history.keys.following(entry)
        roll = roll_step(entry, steps, self.replay)
        summary = summary_of(entry, roll, self.replay)
        summary = self._hindsight.revised(summary, entry.number, roll.new.id if roll else "")
        opened = self.count.add(entry, summary)

        entry = visible.narrowed(entry)
        rule = self.replay.tx.rulebook.rule(str(entry.command.get("do", Command.label)))
        moves, spender = visible.moves(entry), visible.spender(summary)
        counted = [
            m for m in moves if (m.who.id, m.currency_id) not in opened or m.cause != OPENING
        ]
        lines, subjects = entry.logged(visible.viewer), self._subjects(entry)
        quiet = not (lines or counted or spender)
        has_rolls = records_rolls(entry) and entry.accepted
        if has_rolls:
            made = [new for old, new in steps if isinstance(new, Roll) and old is None]
            seen = [each for each in made if visible.sees_roll(each)]
            lines = [*map(self._rolled, seen), *lines]
            subjects = [*(each.who for each in seen), *subjects]
        is_told = bool(lines) or visible.viewer.gm
        if not lines and counted:
            lines, subjects = [*map(_moved, counted)], [m.who.id for m in counted if m.who.id]
        elif not lines and spender:
            lines = [f"{visible.person(spender.who).name} made a spend."]
        elif not lines and visible.viewer.gm:
            lines = [_unworded(entry, rule)]
        if not lines:
            self._track_requests(entry, steps, None)
            return None
        if spender and spender.who:
            subjects.append(spender.who)

        gains = summary.award or any(move.flow in ("gained", "lost") for move in counted)
        kind = self._kind(entry, rule.model, moves, quiet, has_rolls) if is_told else None
        moment = self._moments[entry.number] = Moment(
            id=str(entry.number) if visible.viewer.gm else key,
            key=key,
            at=entry.at,
            place=self._place(scene, subjects),
            kind=kind or self._flow_kind(moves),
            rule=rule.label if is_told else "",
            ruleset=self._ruleset(rule) if is_told else "",
            ruleset_id=rule.ruleset if is_told else "",
            by=entry.by if is_told else "",
            characters=[visible.person(who) for who in dict.fromkeys(subjects)],
            lines=lines,
            moves=moves,
            undone=summary.undone,
            undoable=not quiet and entry.number > self._beyond_reach and offers_undo(entry),
            quiet=quiet,
            told=is_told,
            spend=bool(spender),
            gain=gains and not summary.undone,
        )
        self._track_requests(entry, steps, moment if is_told else None)
        self._link(moment, "undo", self._hindsight.undos.get(entry.number))
        if roll and visible.sees_roll(roll.new):
            self._tell_roll(entry, roll, moment)
        if undid := entry.undid:
            for undone in reversed(undid):  # The link that stays is to the first.
                self._link(moment, "original", undone)
        else:
            self._link_waiting(steps, moment)
        return moment

    def _forget_old(self) -> None:
        self.replay.forget_cold()
        self._moments = dict(list(self._moments.items())[-spool.RECENT :])

    def _ruleset(self, rule: Rule) -> str:
        ruleset = self.replay.tx.rulebook.rulesets.get(rule.ruleset)
        return ruleset.label if ruleset else ""

    def _subjects(self, entry: Entry) -> list[str]:
        visible, named = self.visible, entry.command.get("who")
        if not entry.accepted:
            exists = isinstance(named, str) and self.replay.state.get(Character, named)
            return [str(named)] if exists else []
        said = (event for event in entry.events if isinstance(event, Said))
        read = (sentence for sentence in said if sentence.audience.admits(visible.viewer))
        about = (who for sentence in read for who in (sentence.who, *sentence.party))
        return [who for who in about if who and visible.knows_of(who)]

    def _kind(
        self, entry: Entry, command: type[Command], moves: list[Move], quiet: bool, has_rolls: bool
    ) -> Kind:
        if not entry.accepted:
            return "refusal"
        if entry.undid:
            return "undo"
        if has_rolls and not (entry.command.get("force") and self.visible.viewer.gm):
            return "roll"
        if quiet:
            return "routine"
        if entry.command.get("force") and self.visible.viewer.gm:
            return "override"
        if command is Report:
            return "gap" if entry.command["topic"] == "gap" else "notice"
        if issubclass(command, Adjust | WriteNote):
            return "note" if command is WriteNote else "adjustment"
        return self._flow_kind(moves)

    def _flow_kind(self, moves: list[Move]) -> Kind:
        if any(self.replay.is_loss(move.flow, move.currency_id) for move in moves):
            return "spend"
        return "gain" if any(move.flow in ("gained", "lost") for move in moves) else "event"

    def _place(self, scene: int, subjects: list[str]) -> Place:
        """A combat counts only if the viewer knows of someone in it."""
        tx = self.replay.tx
        if tx.all(Combat):
            for character in (*map(self.replay.character, subjects), *tx.all(Character)):
                combat = tx.get(Combat, character.combat) if character.combat else None
                if combat and self.visible.knows_of(character.id):
                    number = self._combats.setdefault(combat.serial, len(self._combats) + 1)
                    return Place(scene, number, combat.round)
        return Place(scene)

    # Links

    def _id(self, number: int | None, is_readable: bool = False) -> str | None:
        """Of any entry of the ledger, if the viewer may read it."""
        if number is None:
            return None
        if moment := self._moments.get(number):
            return moment.id
        id = str(number)
        if not self.visible.viewer.gm:
            entry = self._history.ledger.entry(number)
            if not (is_readable or self.visible.narrowed(entry).lines(self.visible.viewer)):
                return None
            id = self._history.keys.of(entry)
        if number not in self._numbers:
            self.elsewhere.add(id)
        return id

    def _link(self, moment: Moment, name: str, other: int | None, readable: bool = False) -> None:
        if id := self._id(other, readable):
            moment.links[name] = id
        if other in self._moments and moment.kind != "request":
            self._moments[other].quiet = False

    # Rolls

    def _rolled(self, roll: Roll) -> str:
        name, label = self.visible.person(roll.who).name, roll.label
        how = " blind" if roll.blind else ""
        if roll.counts_hits:
            return f"{name} rolled {label or 'a pool'}{how}: {listed(roll.faces)}."
        dc, success = self.visible.dc(roll), self.visible.outcome(roll.success)
        against = "" if dc is None else f" against DC {dc}, a {'success' if success else 'failure'}"
        what = label or ("a d20" if roll.is_d20 else "dice")
        dice = f"die {roll.face}" if roll.is_d20 else f"dice {listed(roll.faces)}"
        return f"{name} rolled {what}{how}: {roll.total} ({dice}){against}."

    def _tell_roll(self, entry: Entry, roll: RollStep, moment: Moment) -> None:
        old, new = roll.old, roll.new
        if new.entry != entry.number:
            self._link_roll(moment, new)
        if roll.is_reroll or old.total != new.total:
            before, after = map(self.visible.outcome, roll.successes)
            moment.roll = RollChange(
                who=self.visible.person(new.who),
                label=new.label,
                before=old.total,
                after=new.total,
                reroll=roll.is_reroll,
                succeeded_before=before,
                succeeded_after=after,
            )

    def _link_roll(self, moment: Moment, roll: Roll) -> None:
        """A viewer who was not shown the roll as it was made has no entry for it."""
        if roll.entry in self._moments or self._saw_made(roll):
            self._link(moment, "roll", roll.entry, readable=True)

    def _saw_made(self, roll: Roll) -> bool:
        changes = self._history.ledger.entry(roll.entry).changes
        made = (c.after for c in changes if c.record == Roll.record and c.after and not c.before)
        return any(self.visible.sees_roll(Roll.of(f)) for f in made if f["id"] == roll.id)

    def _link_waiting(self, steps: list[Step], moment: Moment) -> None:
        """A bonus bought beforehand belongs with the roll that took it."""
        for old, new in steps:
            if isinstance(old, Character) and isinstance(new, Character):
                spends = self._waiting.setdefault(new.id, [])
                del spends[len(old.armed) :]  # These were undone.
                if len(new.armed) > len(old.armed):
                    spends.append(moment)
                for _ in range(min(len(old.armed) - len(new.armed), len(spends))):
                    if moment.kind == "roll":  # A roll takes the oldest, and a cancel the latest.
                        spends.pop(0).links["roll"], moment.quiet = moment.id, False
                    else:
                        spends.pop()

    # Requests

    def list_waiting_requests(self) -> None:
        """Starts the list of requests anew, with those that wait where the replay stands."""
        self._requests.clear()
        for request in self.replay.tx.all(Request):
            self._request_row(request)

    def requests(self) -> list[RequestRow]:
        return [row for _, row in sorted(self._requests.items())]

    def requests_at(self, state: State, until: int) -> list[RequestRow]:
        """The same rows just before a later entry, when the table was in that state."""
        waiting, rows = {request.entry for request in state.all(Request)}, []
        for asked, row in sorted(self._requests.items()):
            later, answer = row, self._hindsight.answer_to(asked)
            if asked in waiting:
                later = replace(row, state="waiting", decided_by="", waited=None, paid="", reply="")
            elif answer and self._numbers.stop <= answer < until:
                later, entry = replace(row), self._history.ledger.entry(answer)
                known = [e for e in entry.moves if e.currency in self.replay.currencies]
                moves = self.visible.moves(entry.model_copy(update={"events": known}))
                _record_answer(later, entry, moves)
            elif row.state == "waiting":
                later = replace(row, state="undone" if asked in self._hindsight.undos else "lapsed")
            rows.append(later)
        return rows

    def _request_row(self, request: Request) -> RequestRow | None:
        if request.entry not in self._requests and self.visible.is_privy_to(request.who):
            asked = self._moments.get(request.entry) or self._history.ledger.entry(request.entry)
            rule = self.replay.tx.rulebook.rule(request.do)
            self._requests[request.entry] = RequestRow(
                who=self.visible.person(request.who),
                ruleset=self._ruleset(rule),
                ruleset_id=rule.ruleset,
                summary=request.summary,
                words=str(request.command.get("note", "")),
                cost=request.cost,
                bargain=request.bargain,
                asked_at=asked.at,
                moment=self._id(request.entry),
                answer=self._id(self._hindsight.answer_to(request.entry)),
            )
        return self._requests.get(request.entry)

    def _track_requests(self, entry: Entry, steps: list[Step], moment: Moment | None) -> None:
        for old, new in steps:
            request = new or old
            if not isinstance(request, Request):
                continue
            if new:  # An undone answer leaves no trace on it.
                self._requests.pop(request.entry, None)
            row = self._request_row(request)
            if row and not new:
                _record_answer(row, entry, moment.moves if moment else [])
            if moment and moment.kind != "undo":
                self._tell_request(entry, request, row, moment)

    def _tell_request(
        self, entry: Entry, request: Request, row: RequestRow | None, moment: Moment
    ) -> None:
        # An entry in which a request only lapses keeps its own rule, as others may read that.
        if request.entry == entry.number or entry.command.get("do") in _ANSWERS:
            rule = self.replay.tx.rulebook.rule(request.do)
            moment.rule, moment.ruleset_id = rule.label, rule.ruleset
            moment.ruleset = self._ruleset(rule)
        if row is None:
            return
        if moment.kind == "event":
            moment.kind = "request"
        if request.entry != entry.number:
            self._link(moment, "request", request.entry)
            moment.decision = row.moment
        elif row.answer:
            moment.links["answer"] = row.answer
        roll = self.replay.state.get(Roll, str(request.command.get("roll", "")))
        if roll and self.visible.sees_roll(roll):
            self._link_roll(moment, roll)


def _moved(move: Move) -> str:
    """For an entry whose own sentences the viewer may not read, or that has none."""
    if move.flow == "lost":
        return f"{move.who.name} lost {move.amount} of {move.currency} to the cap."
    return f"{move.who.name}’s {move.currency} went from {move.before} to {move.after}."


def _unworded(entry: Entry, rule: Rule) -> str:
    if issubclass(rule.model, Adjust) and entry.by and not entry.events:
        return f"{entry.by} used “{rule.label}”, which changed nothing."
    return f"{rule.label}."


def _record_answer(row: RequestRow, entry: Entry, moves: list[Move]) -> None:
    row.decided_by, row.waited = entry.by, max(0, round(entry.at - row.asked_at))
    if answer := _ANSWERS.get(str(entry.command["do"])):
        row.state, row.reply = answer, str(entry.command.get("note", ""))
        row.paid = listed(f"{m.currency} {m.before} → {m.after}" for m in moves)
    else:  # Its note is no reply, and what it moved is no price.
        row.state = "undone" if entry.undid else "lapsed"
