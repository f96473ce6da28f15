"""Sums over many game sessions."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tablewarden.rules import several
from tablewarden.service.review.accounts import add
from tablewarden.service.review.edition import Account, Moment, Person, Review

Key = tuple[str, str]
"""A character's id and a currency."""


@dataclass(slots=True)
class Rerolls:
    who: Person
    made: int = 0
    higher: int = 0
    failures: int = 0
    """Those of a roll that is known to have failed, whose new outcome is known too."""
    turned: int = 0


@dataclass(slots=True)
class SpendingRow:
    """How someone treats a pool of points."""

    account: Account
    sessions: int = 0
    at_cap: int = 0
    idle: int = 0
    """Game sessions in which they spent none of what they had."""

    @property
    def percent_spent(self) -> int:
        had = self.account.spent + self.account.expired + self.account.lost + self.account.closing
        return round(100 * self.account.spent / had) if had else 0


@dataclass
class Totals:
    """Add reviews to it, oldest first. An account's steps are its chapters' closing balances."""

    sessions: int = 0
    start: float = 0
    end: float = 0
    accounts: dict[Key, Account] = field(default_factory=dict)
    habits: dict[Key, SpendingRow] = field(default_factory=dict)
    rerolls: dict[str, Rerolls] = field(default_factory=dict)

    def add(self, review: Review) -> None:
        played = review.heading.session is not None
        self.sessions += played
        self.start, self.end = self.start or review.start, review.end
        for account in review.accounts:
            key = (account.who.id, account.currency)
            total = self._add_account(key, account, review.end)
            if account.pool and played:
                habit = self.habits.setdefault(key, SpendingRow(total))
                habit.sessions += 1
                habit.at_cap += account.at_cap
                habit.idle += is_idle(account)
        count_rerolls(review.moments, self.rerolls)

    def _add_account(self, key: Key, part: Account, at: float) -> Account:
        if total := self.accounts.get(key):
            # A stretch that the viewer could not see leaves a difference, and no detail.
            total.adjusted += part.adjusted + part.opening - total.closing
            total.gained += part.gained
            total.spent += part.spent
            total.expired += part.expired
            total.lost += part.lost
            total.who, total.closing, total.at_cap = part.who, part.closing, part.at_cap
        else:
            total = self.accounts[key] = replace(part, causes={}, uses={}, steps=[])
        for sums, amounts in ((total.causes, part.causes), (total.uses, part.uses)):
            for cause, amount in amounts.items():
                add(sums, cause, amount)
        total.steps.append((at, part.closing))
        return total


def is_idle(account: Account) -> bool:
    return account.pool and not account.spent and account.closing > 0


def count_rerolls(moments: Iterable[Moment], tallies: dict[str, Rerolls]) -> dict[str, Rerolls]:
    for roll in (m.roll for m in moments if m.roll and m.roll.reroll and not m.undone):
        tally = tallies.setdefault(roll.who.id, Rerolls(roll.who))
        tally.who = roll.who
        tally.made += 1
        tally.higher += roll.after > roll.before
        tally.failures += roll.succeeded_before is False and roll.succeeded_after is not None
        tally.turned += roll.turned
    return tallies


def remarks(review: Review) -> list[str]:
    """Who sits at the cap or spends nothing, for the GM to nudge next time."""
    found = []
    for account in review.accounts if review.heading.session else ():
        facts = [f"spent no {account.currency}"] * is_idle(account)
        facts += ["is at the cap" if facts else f"is at the cap for {account.currency}"] * (
            account.at_cap
        )
        facts += [f"lost {several(account.lost, 'point')} to the cap"] * bool(account.lost)
        if facts:
            *rest, last = facts
            found.append(f"{account.who.name} {', '.join(rest)}{' and ' * bool(rest)}{last}.")
    return found
