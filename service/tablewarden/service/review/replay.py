"""A table's state as it was at each entry, and what one viewer may see of it."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from tablewarden.rules import (
    CURRENCIES,
    D20,
    KINDS,
    RULESETS,
    Audience,
    Changed,
    Character,
    Currency,
    Entry,
    Moved,
    Record,
    Roll,
    Ruleset,
    State,
    Transaction,
    Viewer,
    apply,
)
from tablewarden.service.review.model import THE_TABLE, Move, Person
from tablewarden.service.storage.ledger import Ledger


class Step(NamedTuple):
    old: Record | None
    new: Record | None


class Replay:
    """Applies each change to its one record, so that a long chapter never copies its state."""

    def __init__(self, ledger: Ledger, chapter: int) -> None:
        self._ledger = ledger
        self._records: dict[str, dict[str, Record]] = {}
        self.tx = Transaction(State(self._records), trial=True)
        for record in ledger.opening(chapter):
            self._put(record)

    def advance(self, entry: Entry) -> list[Step]:
        return [self._apply(event) for event in entry.events if isinstance(event, Changed)]

    def character(self, who: str) -> Character:
        """One that was not in memory when the chapter began can only have been a minor NPC."""
        if known := self.tx.state.get(Character, who):
            return known
        stored = self._ledger.recall((Character.record, who))
        npc = Character(id=who, name=stored.name if isinstance(stored, Character) else "An NPC")
        npc = npc.but({"kind": "npc"})
        self._put(npc)
        return npc

    def _apply(self, change: Changed) -> Step:
        kind, old = KINDS[change.record], self._before(change)
        if old is None and change.before is not None:
            return Step(None, None)  # It was archived when the chapter began, and is gone today.
        new = apply(State.of([old] if old else []), change).get(kind, change.id)
        if new:
            self._put(new)
        elif kind is not Character:  # Sentences about one that an undo removed still need it.
            self._records.get(change.record, {}).pop(change.id, None)
        return Step(old, new)

    def _before(self, change: Changed) -> Record | None:
        kind = KINDS[change.record]
        if change.before is None:
            return None
        if change.after is None:
            return kind.of(change.before)
        if kind is Character:
            return self.character(change.id)
        if record := self.tx.state.get(kind, change.id):
            return record
        stored = self._ledger.recall((change.record, change.id))
        return stored and stored.but(change.before)

    def _put(self, record: Record) -> None:
        self._records.setdefault(record.record, {})[record.id] = record


class ViewerFilter:
    """The review's one filter: what a viewer may see of what the ledger holds.

    Sentences and rolls keep the audience that they had, unless a card was hidden afterwards.
    Balances follow today's sharing, so a currency that the GM hides is hidden in earlier game
    sessions too.
    """

    def __init__(
        self,
        viewer: Viewer,
        then: Replay,
        today: Transaction | None,
        audiences: Mapping[str, Audience],
    ) -> None:
        """`audiences` has the last one of each roll whose audience changed."""
        self.viewer, self._then, self._today = viewer, then, today or then.tx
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
        tx = self._today if not who or self._today.get(Character, who) else self._then.tx
        return tx.sight(currency, who).admits(self.viewer)

    def sees_roll(self, roll: Roll) -> bool:
        audience = roll.sight.within(self._audiences.get(roll.id, roll.sight))
        return audience.admits(self.viewer) and self.knows_of(roll.who)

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
            currency_id=currency.name,
            ruleset=ruleset_of(currency).label,
            ruleset_id=ruleset_of(currency).name,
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
