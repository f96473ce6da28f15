"""Rests at the table, where the game system and the GM may both report the same one."""

from typing import Literal, get_args

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import Command, Party
from tablewarden.rules.model import Member
from tablewarden.rules.record import Record
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id
from tablewarden.rules.words import listed

RestKind = Literal["short", "long"]

SAME_REST_SECONDS = 600
"""Reports that are closer than this in real time may be of one rest."""


def rewarded_rests(tx: Transaction) -> list[RestKind]:
    """The kinds that some ruleset gives something for."""
    rewarded = {kind for ruleset in tx.rulebook.on for kind in ruleset.rests}
    return [kind for kind in get_args(RestKind) if kind in rewarded]


class RecentRests(Record, record="rests"):
    """How often the GM and the game system have each reported a PC's rest of one kind."""

    whole = True

    who: Id
    kind: RestKind
    at: float = 0
    """The real time of the latest report."""
    pressed: int = 0
    announced: int = 0

    @property
    def taken(self) -> int:
        return max(self.pressed, self.announced)


class PartyRest(Command, do="party.rest", label="Rest"):
    """A rest that is both pressed and announced counts once. One pressed twice counts twice."""

    kind: RestKind
    party: Party | None = None
    announced: bool = False
    """The game system reported it."""

    def check(self, tx: Transaction) -> None:
        tx.party(self.party)

    def apply(self, tx: Transaction) -> None:
        if self.kind not in rewarded_rests(tx):
            return
        taken_before = self._taken_by_party(tx)
        rested = []
        for pc in filter(lambda each: each.is_active_pc, tx.party(self.party)):
            if self._count_report(tx, pc):
                rested.append(pc.id)
            else:
                tx.log(pc.id, f"{pc.name}’s {self.kind} rest has counted already", to=GM_ONLY)
        if not rested:
            return
        tx.log("", f"{listed(map(tx.name, rested))} took a {self.kind} rest")
        first = self._taken_by_party(tx) > taken_before
        for ruleset in tx.rulebook.on:
            ruleset.on_rest(tx, rested, long=self.kind == "long", first=first)

    def _recent(self, tx: Transaction) -> dict[str, RecentRests]:
        alike = (rests for rests in tx.all(RecentRests) if rests.kind == self.kind)
        return {rests.who: rests for rests in alike if tx.at - rests.at < SAME_REST_SECONDS}

    def _taken_by_party(self, tx: Transaction) -> int:
        return max((rests.taken for rests in self._recent(tx).values()), default=0)

    def _count_report(self, tx: Transaction, pc: Member) -> bool:
        """Returns whether it is of a new rest."""
        blank = RecentRests(id=f"{self.kind}/{pc.id}", who=pc.id, kind=self.kind)
        before = self._recent(tx).get(pc.id, blank)
        after = tx.change(
            tx.get(RecentRests, blank.id) or tx.add(blank),
            at=tx.at,
            pressed=before.pressed if self.announced else before.pressed + 1,
            announced=before.announced + 1 if self.announced else before.announced,
        )
        return after.taken > before.taken
