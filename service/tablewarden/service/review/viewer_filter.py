"""The review's one filter: what a viewer may see of what the ledger holds raw."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from tablewarden.rules import (
    CURRENCIES,
    D20,
    RULESETS,
    Audience,
    Character,
    Currency,
    Entry,
    Moved,
    Roll,
    Ruleset,
    Transaction,
    Viewer,
)
from tablewarden.service.review.edition import THE_TABLE, Move, Person
from tablewarden.service.review.replay import Replay


class ViewerFilter:
    """Sentences and rolls keep the audience that they had, unless a card was hidden afterwards.
    Balances follow today's sharing, so a currency that the GM hides is hidden in earlier game
    sessions too."""

    def __init__(
        self,
        viewer: Viewer,
        then: Replay,
        today: Transaction | None,
        audiences: Mapping[str, Audience],
    ) -> None:
        """`audiences` has the last one of each roll whose audience changed."""
        self.viewer, self._then, self._today = viewer, then, today or then.play
        self._audiences = audiences

    def narrowed(self, entry: Entry) -> Entry:
        return entry.within(self._audiences) if self._audiences else entry

    def person(self, who: str) -> Person:
        return Person(who, self._then.character(who).name if who else THE_TABLE)

    def knows_of(self, who: str) -> bool:
        return self._then.character(who).public.admits(self.viewer)

    def is_privy_to(self, who: str) -> bool:
        """A character's requests, notes and conditions are for its owners and the GMs."""
        return self._then.character(who).private.admits(self.viewer)

    def sees_balance(self, currency: Currency, who: str) -> bool:
        if who and not self.knows_of(who):
            return False
        play = self._today if not who or self._today.get(Character, who) else self._then.play
        return play.sight(currency, who).admits(self.viewer)

    def sees_roll(self, roll: Roll) -> bool:
        sight = roll.sight.within(self._audiences.get(roll.id, roll.sight))
        return sight.admits(self.viewer) and self.knows_of(roll.who)

    def dc(self, roll: D20) -> int | None:
        return roll.dc if self.viewer.gm else None

    def success(self, roll: D20) -> bool | None:
        """Outcomes would give a DC away."""
        return roll.success if self.viewer.gm else None

    def lines(self, entry: Entry) -> list[str]:
        return entry.logged(self.viewer)

    def move(self, event: Moved) -> Move | None:
        currency = CURRENCIES[event.currency]
        if not self.sees_balance(currency, event.who):
            return None
        return Move(
            who=self.person(event.who),
            currency=currency.label,
            ruleset=ruleset_of(currency).label,
            flow=event.flow,
            amount=event.amount,
            before=event.balance - (0 if event.flow == "lost" else event.amount),
            after=event.balance,
            cause=event.cause,
        )


@cache
def ruleset_of(currency: Currency) -> Ruleset[Any]:
    return next(
        ruleset
        for ruleset in RULESETS.values()
        for sheet in (ruleset.Sheet, ruleset.Table)
        if sheet and currency in sheet.currencies
    )
