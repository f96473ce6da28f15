"""Timers: every so many minutes of play, the GM is asked whom to award.

The rules read no clock. The service counts the minutes, and sends `timer.due`.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import Command, Party
from tablewarden.rules.file_sections import GainSection
from tablewarden.rules.files import gains
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.files.party_gains import party_gain
from tablewarden.rules.model import Member, Session
from tablewarden.rules.pools import Pool
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id
from tablewarden.rules.words import duration


class Timer(NamedTuple):
    rules: FileBalances
    gain: GainSection
    pool: Pool

    @property
    def seconds(self) -> int:
        return 60 * (self.gain.minutes or 0)


class Prompt(Record, record="prompt"):
    """The timer with this id has come due, and the GM has yet to answer."""

    whole = True

    entry: int


class LastAward(Record, record="award"):
    """When a PC was last awarded points of a pool that has a timer. Its id is their sheet's."""

    implicit = True
    loose = frozenset({"entry"})

    entry: int = 0


def timers(tx: Transaction) -> dict[str, Timer]:
    """Those of the open game session. An id outlasts a change of its `minutes` or its amount."""
    session, found, places = tx.the(Session), {}, Counter[Pool]()
    if not session.open:
        return {}
    for rules in tx.rulebook.on:
        if isinstance(rules, FileBalances):
            for gain in gains.gains_at(tx, rules, "timer"):
                pool = rules.pool(gain.pool)
                places[pool] += 1
                found[f"{session.number}/{pool.name}/{places[pool]}"] = Timer(rules, gain, pool)
    return found


def note_award(tx: Transaction, rules: FileBalances, pool: Pool, who: str) -> None:
    """A timer suggests the PC whose last award is the oldest."""
    timed = [rules.pool(gain.pool) for gain in gains.gains_at(tx, rules, "timer")]
    if pool in timed and pool.holder == "pc":
        tx.change(tx.the(LastAward, pool.sheet_id(who)), entry=tx.entry)


class TimerCommand(Command):
    timer: Id

    def found(self, tx: Transaction) -> Timer:
        if timer := timers(tx).get(self.timer):
            return timer
        raise Refusal("unknown", "That timer is not running.")


class TimerDue(TimerCommand, do="timer.due", label="Timer came due"):
    """A timer has one prompt at most, however long the GM leaves it."""

    def check(self, tx: Transaction) -> None:
        self.found(tx)

    def apply(self, tx: Transaction) -> None:
        running = timers(tx)
        for lapsed in [prompt for prompt in tx.all(Prompt) if prompt.id not in running]:
            tx.remove(lapsed)
        if not tx.get(Prompt, self.timer):
            tx.add(Prompt(id=self.timer, entry=tx.entry))


class TimerAward(TimerCommand, do="timer.award", label="Timed award"):
    """The GM's answer to a prompt."""

    party: Party = ()
    """Who gains, if it is a `pc` pool."""
    nobody: bool = False

    def _takers(self, tx: Transaction) -> list[str]:
        if self.nobody:
            return []
        if self.found(tx).pool.holder != "pc":
            return [TABLE]
        if takers := [pc.id for pc in tx.party(self.party) if pc.is_active_pc]:
            return takers
        raise Refusal("invalid", "party: name an active PC, or else set “nobody”.")

    def check(self, tx: Transaction) -> None:
        pool = self.found(tx).pool
        if not tx.get(Prompt, self.timer):
            raise Refusal("duplicate", "That question has been answered already.")
        for who in self._takers(tx):
            pool.check_in_play(tx, who)

    def apply(self, tx: Transaction) -> None:
        rules, gain, pool = self.found(tx)
        tx.remove(tx.the(Prompt, self.timer))
        if self.nobody:
            tx.log("", f"The GM awarded {pool.many} to nobody this time", to=GM_ONLY)
        with party_gain(tx) as party:
            for who in self._takers(tx):
                note_award(tx, rules, pool, who)
                gains.carry_out(tx, rules, gain, who, party=party)
        if not self.nobody:
            gains.announce(tx, rules, gain, TABLE)


# The prompt


def timer_tasks(tx: Transaction) -> Iterator[Task]:
    for prompt in tx.all(Prompt):
        if timer := timers(tx).get(prompt.id):
            yield _task(tx, prompt, timer)


def _task(tx: Transaction, prompt: Prompt, timer: Timer) -> Task:
    rules, _, pool = timer
    id, text = prompt.id, f"You are asked after {duration(timer.seconds)} of play."
    if pool.holder == "pc":
        title = f"Who gets {rules.a_point(pool)}?"
        suggestion, proposals = _choose_among_pcs(tx, id, timer)
        text = f"{suggestion} {text}"
    else:
        title = f"Award {rules.a_point(pool)} to {pool.holder_name(tx, TABLE)}?"
        label = f"Award ({_balance(tx, timer, TABLE)})"
        proposals = [Proposal(TimerAward(timer=id), label, prominent=True)]
    proposals.append(Proposal(TimerAward(timer=id, nobody=True), "Nobody"))
    return Task(
        f"timer:{id}", title, proposals, text, entry=prompt.entry, occasion="Time for an award"
    )


def _choose_among_pcs(tx: Transaction, id: str, timer: Timer) -> tuple[str, list[Proposal]]:
    """A sentence that suggests a PC, and a button for each who is present, that one first."""
    rules, _, pool = timer

    def is_full(pc: Member) -> bool:
        return not gains.has_room(tx, rules, pool, pc.id)

    def place_in_line(pc: Member) -> tuple[bool, int, int]:
        return is_full(pc), tx.the(LastAward, pool.sheet_id(pc.id)).entry, pool.balance(tx, pc.id)

    present = [pc for pc in tx.party() if pc.id in tx.the(Session).present]
    line = sorted(present or tx.party(), key=place_in_line)
    proposals = [
        Proposal(TimerAward(timer=id, party=(pc.id,)), f"{pc.name} ({_balance(tx, timer, pc.id)})")
        for pc in line
    ]
    if len(line) > 1:
        proposals.append(Proposal(TimerAward(timer=id, party=[pc.id for pc in line]), "Everyone"))
    if not line or is_full(line[0]):
        return "Nobody has room for more.", proposals
    proposals[0].prominent = True
    return f"{line[0].name} has waited longest.", proposals


def _balance(tx: Transaction, timer: Timer, who: str) -> str:
    balance, cap = timer.pool.balance(tx, who), timer.rules.cap(tx, timer.pool, who)
    return f"has {balance}" if cap is None else f"has {balance} of {cap}"
