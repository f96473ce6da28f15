"""A replay that starts partway through a ledger, and holds no more records than a table does."""

from collections.abc import Iterable

from tablewarden.rules import (
    Changed,
    Character,
    Entry,
    Flow,
    Record,
    RulesetFile,
    cold_records,
    read_only,
    record_type,
)
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.replay import Replay, Step


class PartialReplay(Replay):
    def __init__(self, ledger: Ledger, start: Iterable[Record]) -> None:
        """`start` leaves out archived records, as a chapter's opening does."""
        super().__init__(start)
        self._ledger, self.tx = ledger, read_only(self.state)
        self.currencies = dict(self.tx.rulebook.currencies)
        """With those that a redefinition has dropped since the start."""

    def advance(self, entry: Entry) -> list[Step]:
        steps = [self.apply(change) for change in entry.changes if self._prepare(change)]
        for old, new in steps:
            if record := new or old:
                self.tx.notice_change(record)
            if isinstance(old, Character) and new is None:
                self.put(old)  # Sentences about one that an undo removed still need it.
            elif isinstance(new, RulesetFile):
                self.currencies |= self.tx.rulebook.currencies
        return steps

    def jump_to(self, records: Iterable[Record]) -> None:
        """Goes on from a later state with the same rules."""
        self._records.clear()
        for record in records:
            self.put(record)

    def forget_cold(self) -> None:
        """An NPC stays until the snapshot can give its name back."""
        for record in cold_records(self.state):
            if not isinstance(record, Character) or self._ledger.recall((record.record, record.id)):
                del self._records[record.record][record.id]
        self.changed.clear()
        self.tx.reads.clear()

    def is_loss(self, flow: Flow, currency: str) -> bool:
        """Whether a move took something that its holder wants. Repaid debt is "spent" too."""
        return flow == "spent" and not self.currencies[currency][0].unwanted

    def character(self, who: str) -> Character:
        """One that is not in memory can only be a minor NPC."""
        if known := self.state.get(Character, who):
            return known
        stored = self._ledger.recall((Character.record, who))
        name = stored.name if isinstance(stored, Character) else "An NPC"
        npc = Character(id=who, name=name, kind="npc")
        self.put(npc)
        return npc

    def _prepare(self, change: Changed) -> bool:
        """Brings back the record that is to change. False if it was archived and is gone today."""
        key = (change.record, change.id)
        if change.before is None or self.get(key):
            return True
        if change.record == Character.record:
            self.character(change.id)
        elif change.after is None:
            self.put(record_type(change.record).of(change.before))
        elif stored := self._ledger.recall(key):
            self.put(stored.but(change.before))
        return key in self.state
