"""A campaign's sums, from the counts of its chapters."""

from collections import Counter
from dataclasses import dataclass, field, replace

from tablewarden.service.review.count import Key
from tablewarden.service.review.model import Account, Rerolls, Review, Spends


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
    spending: dict[Key, SpendingRow] = field(default_factory=dict)
    spends: dict[str, Spends] = field(default_factory=dict)
    rerolls: dict[str, Rerolls] = field(default_factory=dict)

    def add(self, review: Review) -> None:
        played = review.heading.session is not None
        self.sessions += played
        self.start, self.end = self.start or review.start, review.end
        for account in review.accounts:
            key = (account.who.id, account.currency_id)
            total = self._add_account(key, account, review.end)
            if account.pool and played:
                row = self.spending.setdefault(key, SpendingRow(total))
                row.sessions += 1
                row.at_cap += account.at_cap
                row.idle += is_idle(account)
        for spends in review.spends:
            old = self.spends.get(spends.who.id, Spends(spends.who))
            made, apart = old.made + spends.made, old.apart + spends.apart
            self.spends[spends.who.id] = Spends(spends.who, made, apart)
        for rerolls in review.rerolls:
            self._add_rerolls(rerolls)

    def _add_rerolls(self, part: Rerolls) -> None:
        total = self.rerolls.setdefault(part.who.id, Rerolls(part.who))
        total.who = part.who
        total.made += part.made
        total.higher += part.higher
        total.failures += part.failures
        total.turned += part.turned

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
            total = self.accounts[key] = replace(part, causes=Counter(), uses=Counter(), steps=[])
        total.causes.update(part.causes)
        total.uses.update(part.uses)
        total.steps.append((at, part.closing))
        return total


def is_idle(account: Account) -> bool:
    return account.pool and not account.spent and account.closing > 0
