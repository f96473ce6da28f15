"""A chapter's balances: how each moved, and where it stands at the end."""

from collections.abc import Iterable, Iterator

from tablewarden.rules import (
    CURRENCIES,
    Character,
    Entry,
    Gauge,
    Meter,
    Moved,
    Points,
    Request,
    Transaction,
    active_rulesets,
    sheets_of,
)
from tablewarden.service.review.edition import Account, Person, Standing
from tablewarden.service.review.viewer_filter import ViewerFilter, ruleset_of
from tablewarden.service.storage.rows import Balance

OPENING = "opening"
"""The cause that the rules give a new sheet's first balance."""


class AccountTotals:
    """Counts every move, even of entries that the viewer cannot read, so that the sums hold."""

    def __init__(self, opening: Iterable[Balance]) -> None:
        self._accounts: dict[tuple[str, str], Account] = {}
        for balance in opening:
            self._open(*balance)

    def _open(self, who: str, name: str, amount: int = 0) -> Account:
        currency = CURRENCIES[name]
        ruleset = ruleset_of(currency)
        pool = isinstance(ruleset, Points) and ruleset.currency is currency
        account = Account(Person(who, ""), currency.label, ruleset.label, pool, amount, amount)
        self._accounts[who, name] = account
        return account

    def count(self, entry: Entry, undone: bool) -> None:
        for move in (event for event in entry.events if isinstance(event, Moved)):
            key = (move.who, move.currency)
            if key not in self._accounts and move.cause == OPENING and not undone:
                self._open(*key, move.balance)
                continue
            account = self._accounts.get(key) or self._open(*key)
            if move.flow == "lost":
                account.lost += 0 if undone else move.amount
                continue
            account.closing = move.balance
            account.steps.append((entry.at, move.balance))
            if undone or move.flow == "adjusted":
                account.adjusted += move.amount
            elif move.flow == "expired":
                account.expired -= move.amount
            elif move.flow == "gained":
                account.gained += move.amount
                add(account.causes, move.cause, move.amount)
            else:
                account.spent -= move.amount
                add(account.uses, move.cause, -move.amount)

    def close(self, play: Transaction, lens: ViewerFilter) -> list[Account]:
        """Those that the viewer may see, without the idle ones of no interest."""
        shown, order = [], list(CURRENCIES)
        for (who, name), account in self._accounts.items():
            currency = CURRENCIES[name]
            if not lens.sees_balance(currency, who):
                continue
            ruleset = ruleset_of(currency)
            playing = ruleset in active_rulesets(play) and not (
                who and _is_out(play.character(who))
            )
            if account.steps or account.lost or (playing and (account.opening or account.pool)):
                account.who = lens.person(who)
                sheet = play.get(ruleset.Sheet, who)
                if account.pool and sheet and isinstance(ruleset, Points):
                    account.at_cap = 0 < ruleset.cap(play, sheet) <= account.closing
                shown.append((order.index(name), account.who.name.casefold(), who, account))
        return [row[-1] for row in sorted(shown)]


def add(tally: dict[str, int], key: str, amount: int) -> None:
    tally[key] = tally.get(key, 0) + amount


def _is_out(character: Character) -> bool:
    return character.status != "active"


def standings(play: Transaction, lens: ViewerFilter) -> Iterator[Standing]:
    cast = [c for c in play.all(Character) if c.has_sheets and not _is_out(c)]
    for character in sorted(cast, key=lambda c: (c.kind != "pc", c.name.casefold())):
        who, sheets = character.id, list(sheets_of(play, character))
        gauges = (gauge for ruleset, sheet in sheets for gauge in ruleset.gauges(play, sheet))
        meters, notes = _meters(gauges, who, lens), []
        if lens.is_privy_to(who):
            notes += [detail for meter in meters for detail in meter.details]
            notes += [c.label for rules, sheet in sheets for c in rules.conditions(play, sheet)]
            notes += [f"Waiting: {r.summary}" for r in play.all(Request) if r.who == who]
        if character.waiting and lens.knows_of(who):
            notes.append(f"{character.waiting.name} on the next roll")
        if meters or notes:
            bare = [meter.model_copy(update={"details": ()}) for meter in meters]
            yield Standing(lens.person(who), bare, notes)
    gauges = (gauge for ruleset in active_rulesets(play) for gauge in ruleset.table_gauges(play))
    if meters := _meters(gauges, "", lens):
        yield Standing(lens.person(""), meters, [d for meter in meters for d in meter.details])


def _meters(gauges: Iterable[Gauge], who: str, lens: ViewerFilter) -> list[Meter]:
    return [meter for currency, meter in gauges if lens.sees_balance(currency, who)]
