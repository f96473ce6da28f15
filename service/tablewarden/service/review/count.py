"""The one count of a chapter, from which every figure on its page comes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from tablewarden.rules import Entry
from tablewarden.service.review.model import Account, Person, Rerolls, Spends
from tablewarden.service.review.viewer_filter import ViewerFilter
from tablewarden.service.storage.digests import Digest, parse_summary
from tablewarden.service.storage.entry_summary import Amount, EntrySummary, Hindsight
from tablewarden.service.storage.rows import Balance

OPENING = "opening"
"""The cause that the rules give a new sheet's first balance."""
MOST_STEPS = 2_000
"""Of one balance. A chart has no room for more, so they are then thinned out."""

Key = tuple[str, str]
"""A character's id and a currency's."""


class Count:
    """Give it each entry or digest of the chapter, and then ask for the figures."""

    def __init__(self, opening: Iterable[Balance], visible: ViewerFilter) -> None:
        self._visible = visible
        self._opening = {(who, currency): amount for who, currency, amount in opening}
        self._summaries = Counter[EntrySummary]()
        self._unparsed = Counter[str]()
        self._steps = defaultdict[Key, list[tuple[float, int]]](list)

    def add(self, entry: Entry, summary: EntrySummary) -> None:
        self._summaries[summary] += 1
        for move in entry.moves:
            key = (move.who, move.currency)
            if summary.undone or not self.opens(key, move.cause):
                self._step(key, entry.at, move.balance)

    def add_digest(self, digest: Digest, hindsight: Hindsight) -> None:
        times = Counter(digest.order)
        hidden = {number for number, roll in digest.rerolled.items() if roll in hindsight.audiences}
        for number in hidden | hindsight.undos.keys() & range(digest.first, digest.last + 1):
            place = digest.order[number - digest.first]
            times[place] -= 1
            summary, roll = parse_summary(digest.summaries[place]), digest.rerolled.get(number, "")
            self._summaries[hindsight.revised(summary, number, roll)] += 1
        self._unparsed.update({digest.summaries[place]: n for place, n in times.items() if n})
        for who, currency, amount in digest.balances:
            self._step((who, currency), digest.end, amount)

    def opens(self, key: Key, cause: str) -> bool:
        """Whether a move is part of a balance's opening figure."""
        return cause == OPENING and key not in self._opening

    def _step(self, key: Key, at: float, balance: int) -> None:
        steps = self._steps[key]
        if len(steps) == MOST_STEPS:
            del steps[::2]
        steps.append((at, balance))

    def _counted(self) -> Iterable[tuple[EntrySummary, int]]:
        while self._unparsed:
            text, times = self._unparsed.popitem()
            self._summaries[parse_summary(text)] += times
        return self._summaries.items()

    def accounts(self) -> list[Account]:
        """Those that the viewer may see, without the idle ones of no interest."""
        visible = self._visible
        accounts = {key: self._account(key) for key in self._opening}
        for summary, times in self._counted():
            for move in summary.moves:
                key = (move.who, move.currency)
                if key not in accounts:
                    accounts[key] = self._account(key)
                self._enter(accounts[key], move, times, summary.undone)
        seen = (a for (who, name), a in accounts.items() if visible.sees_balance(name, who))
        return sorted(
            self._closed(seen),
            key=lambda a: (visible.place_of(a.currency_id), a.who.name.casefold(), a.who.id),
        )

    def _account(self, key: Key) -> Account:
        (who, name), amount = key, self._opening.get(key, 0)
        currency, ruleset = self._visible.currency(name)
        labels = (currency.label, name, ruleset.label, ruleset.name)
        account = Account(Person(who, ""), *labels, pool=False, opening=amount, closing=amount)
        account.steps = self._steps.get(key, [])
        return account

    def _enter(self, account: Account, move: Amount, times: int, undone: bool) -> None:
        amount = move.amount * times
        if move.flow == "lost":
            account.lost += 0 if undone else amount
            return
        account.closing += amount
        if not undone and self.opens((move.who, move.currency), move.cause):
            account.opening += amount
        elif undone or move.flow == "adjusted":
            account.adjusted += amount
        elif move.flow == "expired":
            account.expired -= amount
        elif move.flow == "gained":
            account.gained += amount
            account.causes[move.cause] += amount
        else:
            account.spent -= amount
            account.uses[move.cause] -= amount

    def _closed(self, accounts: Iterable[Account]) -> Iterator[Account]:
        visible, tx = self._visible, self._visible.then.tx
        for account in accounts:
            who = account.who.id
            account.who = visible.person(who)
            currency, ruleset = visible.currency(account.currency_id)
            cap = ruleset.cap_of(tx, currency, who)
            account.pool, account.at_cap = cap is not None, bool(cap and cap <= account.closing)
            is_out = who and tx.character(who).status != "active"
            playing = tx.rulebook.is_on(ruleset.name) and not is_out
            if account.steps or account.lost or (playing and (account.opening or account.pool)):
                yield account

    def spends(self) -> list[Spends]:
        rows: dict[str, Spends] = {}
        for summary, times in self._counted():
            if spender := self._visible.spender(summary):
                row = rows.setdefault(spender.who, Spends(self._visible.person(spender.who)))
                row.made += times
                row.apart += 0 if spender.in_balances else times
        return sorted(rows.values(), key=lambda row: row.who.order)

    def rerolls(self) -> list[Rerolls]:
        visible, rows = self._visible, dict[str, Rerolls]()
        for summary, times in self._counted():
            if (reroll := summary.reroll) and reroll.audience.admits(visible.viewer):
                row = rows.setdefault(reroll.who, Rerolls(visible.person(reroll.who)))
                row.made += times
                row.higher += times if reroll.higher else 0
                failed = visible.outcome(reroll.succeeded_before) is False
                if failed and reroll.succeeded_after is not None:
                    row.failures += times
                    row.turned += times if reroll.succeeded_after else 0
        return sorted(rows.values(), key=lambda row: row.who.order)

    def awarded(self) -> set[str]:
        """The ids of those who were awarded anything, even if the cap took it."""
        awards = (summary for summary, _ in self._counted() if summary.award)
        return {move.who for summary in awards for move in summary.moves}
