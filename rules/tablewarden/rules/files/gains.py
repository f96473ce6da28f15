"""The gains that a ruleset file gives by themselves."""

from collections.abc import Iterable, Sequence

from tablewarden.rules.command import Command
from tablewarden.rules.commands import notices
from tablewarden.rules.file_sections import CAUSED_BY_A_PC, GainSection, When
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.files.party_gains import PartyGain, party_gain
from tablewarden.rules.formulas import FormulaError
from tablewarden.rules.model import Character, Notice, PendingGain, Result, Roll
from tablewarden.rules.pools import Pool
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id

CAUSES: dict[When, str] = {
    "session_start": "the game session",
    "scene_end": "the scene’s end",
    "session_end": "the session’s end",
    "combat_end": "the combat’s end",
    "new_level": "a new level",
    "dropped": "being dropped",
    "short_rest": "a short rest",
    "long_rest": "a long rest",
    "roll": "a roll",
    "timer": "time played",
}
MAX_REPEATS = 100
"""A mistyped level may rise by millions. Gains that must be worked out one by one stop here."""


def gains_at(tx: Transaction, rules: FileBalances, when: When) -> list[GainSection]:
    gains = (gain for gain in rules.definition.gain if gain.when == when)
    return [gain for gain in gains if not gain.option or rules.options(tx)[gain.option]]


def may_gain(gain: GainSection, character: Character) -> bool:
    has_sheets = character.has_sheets and character.status == "active"
    return has_sheets and (gain.everyone or character.kind == "pc")


def for_table(
    tx: Transaction, rules: FileBalances, when: When, among: Iterable[str] | None = None
) -> None:
    """For something that happens to the whole table, or to those `among` its characters."""
    chosen = None if among is None else set(among)
    for gain in gains_at(tx, rules, when):
        if rules.pool(gain.pool).holder != "pc":
            give(tx, rules, gain, TABLE)
        else:
            with party_gain(tx) as party:
                for character in list(tx.all(Character)):
                    is_chosen = chosen is None or gain.everyone or character.id in chosen
                    if is_chosen and may_gain(gain, character):
                        give(tx, rules, gain, character.id, party=party)
        if not gain.ask:
            announce(tx, rules, gain, TABLE)


def for_character(
    tx: Transaction,
    rules: FileBalances,
    gains: Sequence[GainSection],
    who: str,
    times: int = 1,
    party: PartyGain | None = None,
) -> None:
    if len(gains) > 1 and 1 < times <= MAX_REPEATS:  # Each level's gains see the last level's.
        gains, times = [*gains] * times, 1
    for gain in gains:
        if may_gain(gain, tx.character(who)):
            give(tx, rules, gain, who, times, party)
            if not gain.ask:
                announce(tx, rules, gain, who)


def announce(tx: Transaction, rules: FileBalances, gain: GainSection, who: str) -> None:
    """Its own sentence is as secret as the balance, unless it is about every PC at once."""
    pool = rules.pool(gain.pool)
    if gain.says and pool.holder == "pc" and who == TABLE:
        tx.say(TABLE, gain.says, about=pool.currency)
    elif gain.says:
        pool.say(tx, who, gain.says)


def for_latecomer(tx: Transaction, rules: FileBalances, who: str) -> None:
    gains = gains_at(tx, rules, "session_start")
    missed = [g for g in gains if rules.pool(g.pool).holder == "pc" and not g.everyone]
    for_character(tx, rules, missed, who)


def for_rest(
    tx: Transaction, rules: FileBalances, when: When, rested: Sequence[str], first: bool
) -> None:
    """A shared pool gains once for a rest, however many take it."""
    for gain in gains_at(tx, rules, when):
        if rules.pool(gain.pool).holder == "pc":
            with party_gain(tx) as party:
                for who in rested:
                    for_character(tx, rules, [gain], who, party=party)
        elif first:
            for_character(tx, rules, [gain], rested[0])


def earned_by(
    tx: Transaction, rules: FileBalances, roll: Roll, result: Result | None
) -> list[GainSection]:
    """The gains that a roll brings with that result or, given none, with some result."""

    def is_met(gain: GainSection) -> bool:
        condition = gain.condition
        if roll.kind not in condition.kind or not may_gain(gain, tx.character(roll.who)):
            return False
        return result is None or (
            condition.allows_dice(result)
            and condition.allows_outcome(result.success(rules.under), if_unknown=False)
        )

    return list(filter(is_met, gains_at(tx, rules, "roll"))) if rules.is_open(roll) else []


def has_room(tx: Transaction, rules: FileBalances, pool: Pool, who: str) -> bool:
    cap = rules.cap(tx, pool, who)
    return cap is None or pool.lasting(tx, who) < cap


def give(
    tx: Transaction,
    rules: FileBalances,
    gain: GainSection,
    who: str,
    times: int = 1,
    party: PartyGain | None = None,
) -> None:
    """`who` gains it or, for a shared pool, caused it."""
    if gain.ask:
        data = gain.model_dump(mode="json", by_alias=True, exclude_unset=True)
        pending = PendingGain(ruleset=rules.name, gain=data, times=times)
        notices.post(tx, "gain", f"{_summary(tx, rules, gain, who)}.", who or None, pending)
    else:
        carry_out(tx, rules, gain, who, times, party)


def _summary(tx: Transaction, rules: FileBalances, gain: GainSection, who: str) -> str:
    pool = rules.pool(gain.pool)
    return f"{pool.many} for {pool.holder_name(tx, who)}, for {CAUSES[gain.when]}"


def carry_out(
    tx: Transaction,
    rules: FileBalances,
    gain: GainSection,
    who: str,
    times: int = 1,
    party: PartyGain | None = None,
) -> None:
    """Gives it without asking. If its formula fails, the GM is told instead."""
    cap = rules.section(rules.pool(gain.pool)).cap
    names = gain.amount.names | (cap.names if cap else set())
    try:
        if gain.amount.dice or not names.isdisjoint(rules.by_id):  # It differs each time.
            for _ in range(min(times, MAX_REPEATS)):
                _change_balance(tx, rules, gain, who, 1, party)
        else:
            _change_balance(tx, rules, gain, who, times, party)
    except FormulaError as error:
        skipped = f"A gain was skipped: {_summary(tx, rules, gain, who)}."
        notices.tell_gm(tx, "failure", f"{skipped} {error.message}")


def _change_balance(
    tx: Transaction,
    rules: FileBalances,
    gain: GainSection,
    who: str,
    times: int,
    party: PartyGain | None,
) -> None:
    pool, cause, quiet = rules.pool(gain.pool), CAUSES[gain.when], gain.says is not None
    most, has = pool.most(tx, who), pool.lasting(tx, who)
    amount = rules.value(tx, who, gain.amount)
    if dice := gain.amount.dice:
        amount = dice.throw(tx.roll)
    if gain.add:
        change = amount * times
    elif gain.set:
        change = max(0, min(amount, most)) - has
    else:
        change = max(0, amount - has)
    if change > 0 and party and not quiet:
        party.give(pool, who, change, cause)
    elif change > 0:
        pool.gain(tx, who, change, "new levels" if times > 1 else cause, quiet)
    else:
        pool.lower(tx, who, -change, cause, quiet)


class Grant(Command, do="gain.grant", label="Give it"):
    """The GM's click on a gain that asks first."""

    notice: Id

    def _pending(self, tx: Transaction) -> tuple[FileBalances, GainSection, str, int]:
        """The gain, with whose it is and how many times it is due."""
        notice = tx.the(Notice, self.notice)
        if notice.gain is None:
            raise Refusal("not_allowed", "That notice is not about a gain.")
        tx.rulebook.check_is_on(notice.gain.ruleset)
        rules = tx.rulebook.rulesets[notice.gain.ruleset]
        gain = GainSection.model_validate(notice.gain.gain)
        if isinstance(rules, FileBalances) and gain in rules.definition.gain:
            needs_pc = rules.pool(gain.pool).holder == "pc" or gain.when in CAUSED_BY_A_PC
            if notice.who or not needs_pc:
                return rules, gain, notice.who or TABLE, notice.gain.times
        raise Refusal("unknown", f"{rules.label} no longer has that gain.")

    def check(self, tx: Transaction) -> None:
        rules, gain, who, _ = self._pending(tx)
        rules.pool(gain.pool).check_in_play(tx, who)

    def apply(self, tx: Transaction) -> None:
        carry_out(tx, *self._pending(tx))
        tx.remove(tx.the(Notice, self.notice))
