"""The review's one filter: what a viewer may see of what the ledger holds."""

from collections.abc import Mapping
from typing import NamedTuple

from tablewarden.rules import (
    Audience,
    Character,
    Currency,
    Entry,
    Moved,
    Roll,
    Ruleset,
    State,
    Transaction,
    Viewer,
)
from tablewarden.service.review.model import Move, Person
from tablewarden.service.storage.entry_summary import EntrySummary
from tablewarden.service.storage.partial_replay import PartialReplay


class Spender(NamedTuple):
    who: str
    in_balances: bool
    """The viewer sees the points go."""


class ViewerFilter:
    """Sentences and rolls keep the audience that they had, unless a card was hidden afterwards.

    Balances follow today's sharing, so a currency that the GM hides is hidden in earlier game
    sessions too. A balance is seen for the whole of a chapter or not at all, so that it adds up.
    """

    def __init__(
        self,
        viewer: Viewer,
        then: PartialReplay,
        today: Transaction | None = None,
        end: State | None = None,
        audiences: Mapping[str, Audience] = {},
    ) -> None:
        """Without `today`, the replay is of play as it happens. `end` is the chapter's."""
        self.viewer, self.then, self._today = viewer, then, today
        self._end, self._audiences = end or then.state, audiences
        self._sees_balance: dict[tuple[str, str], bool] = {}

    def narrowed(self, entry: Entry) -> Entry:
        return entry.within(self._audiences) if self._audiences else entry

    def person(self, who: str) -> Person:
        return Person(who, self.then.character(who).name if who else "The table")

    def knows_of(self, who: str) -> bool:
        return self.then.character(who).public.admits(self.viewer)

    def is_privy_to(self, who: str) -> bool:
        """A character's requests, notes and conditions are for its owners and the GMs."""
        return self.then.character(who).private.admits(self.viewer)

    def currency(self, name: str) -> tuple[Currency, Ruleset]:
        return self.then.currencies[name]

    def place_of(self, currency: str) -> int:
        return list(self.then.currencies).index(currency)

    def sees_balance(self, currency: str, who: str) -> bool:
        if not self._today:
            return self._is_shared(currency, who, self.then.tx)
        if (currency, who) not in self._sees_balance:
            self._sees_balance[currency, who] = self._is_shared(currency, who, self._today)
        return self._sees_balance[currency, who]

    def _is_shared(self, name: str, who: str, tx: Transaction) -> bool:
        if who:
            then = self.then.character(who)
            if not (self._end.get(Character, who) or then).public.admits(self.viewer):
                return False
            if not tx.get(Character, who):
                tx = self.then.tx
        currency, _ = tx.rulebook.currencies.get(name) or self.currency(name)
        return tx.audience(currency, who).admits(self.viewer)

    def spender(self, summary: EntrySummary) -> Spender | None:
        """Whose spend or loss an entry is, if the viewer can tell that it is one."""
        if summary.undone:
            return None
        for move in summary.moves:
            is_loss = self.then.is_loss(move.flow, move.currency)
            if is_loss and self.sees_balance(move.currency, move.who):
                return Spender(move.who, in_balances=True)
        purchase = summary.purchase
        if purchase and any(audience.admits(self.viewer) for audience in purchase.readers):
            return Spender(purchase.who, in_balances=False)
        return None

    def sees_roll(self, roll: Roll) -> bool:
        audience = roll.audience.within(self._audiences.get(roll.id, roll.audience))
        return audience.admits(self.viewer) and self.knows_of(roll.who)

    def dc(self, roll: Roll) -> int | None:
        return roll.dc if self.viewer.gm else None

    def outcome(self, success: bool | None) -> bool | None:
        """Outcomes would give a DC away."""
        return success if self.viewer.gm else None

    def moves(self, entry: Entry) -> list[Move]:
        moved = (event for event in entry.events if isinstance(event, Moved))
        return [
            self._move(event) for event in moved if self.sees_balance(event.currency, event.who)
        ]

    def _move(self, event: Moved) -> Move:
        currency, ruleset = self.currency(event.currency)
        return Move(
            who=self.person(event.who),
            currency=currency.label,
            currency_id=currency.name,
            ruleset=ruleset.label,
            ruleset_id=ruleset.name,
            flow=event.flow,
            amount=event.amount,
            before=event.balance - (0 if event.flow == "lost" else event.amount),
            after=event.balance,
            cause=event.cause,
        )
