"""The one count of a chapter, from which every figure on its page comes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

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
        self._known = set(self._opening)
        self._summaries = Counter[EntrySummary]()
        self._unparsed = Counter[str]()
        self._steps = defaultdict[Key, list[tuple[float, int]]](list)

    def add(self, entry: Entry, summary: EntrySummary) -> set[Key]:
        """Returns the balances that the entry opens, which is no change of them."""
        opened = self._add(summary)
        for move in entry.moves:
            if (key := (move.who, move.currency)) not in opened or move.cause != OPENING:
                self._step(key, entry.at, move.balance)
        return opened

    def _add(self, summary: EntrySummary) -> set[Key]:
        opened, moves = set[Key](), []
        for move in summary.moves:
            key = (move.who, move.currency)
            if move.cause == OPENING and key not in self._known and not summary.undone:
                opened.add(key)  # A currency of several pools opens with a move for each.
                self._opening[key] = self._opening.get(key, 0) + move.amount
            else:
                moves.append(move)
        self._known.update((move.who, move.currency) for move in summary.moves)
        self._summaries[summary._replace(moves=tuple(moves)) if opened else summary] += 1
        return opened

    def add_digest(self, digest: Digest, hindsight: Hindsight) -> None:
        """Only what is undone or hidden is taken by itself, unless a balance opens in the block."""
        numbers, times = range(digest.first, digest.last + 1), Counter(digest.order)
        hidden = {number for number, roll in digest.rerolled.items() if roll in hindsight.audiences}
        opens = any(f'"{OPENING}"' in text for text in digest.summaries)
        parsed = cache(parse_summary)
        for number in numbers if opens else hidden | hindsight.undos.keys() & numbers:
            place = digest.order[number - digest.first]
            times[place] -= 1
            summary, roll = parsed(digest.summaries[place]), digest.rerolled.get(number, "")
            self._add(hindsight.revised(summary, number, roll))
        self._unparsed.update({digest.summaries[place]: n for place, n in times.items() if n})
        for who, currency, amount in digest.balances:
            self._known.add((who, currency))
            self._step((who, currency), digest.end, amount)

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
        account.steps, account.unwanted = self._steps.get(key, []), currency.unwanted
        return account

    def _enter(self, account: Account, move: Amount, times: int, undone: bool) -> None:
        amount = move.amount * times
        if move.flow == "lost":
            account.lost += 0 if undone else amount
            return
        account.closing += amount
        if undone or move.flow == "adjusted":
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
        return list(rows.values())

    def awarded(self) -> set[str]:
        """The ids of those who were awarded anything, even if the cap took it."""
        awards = (summary for summary, _ in self._counted() if summary.award)
        return {move.who for summary in awards for move in summary.moves}
