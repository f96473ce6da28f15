"""A former writer's last write can stall on its way, and Foundry lets the last write win.

An old mirror is simply sent again. A change that was overwritten is for the GM to put right.
"""

from dataclasses import dataclass

from tablewarden.rules.common.notices import Report
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.stage import Stage, flag
from tablewarden.service.protocol.world import Actor


@dataclass
class Shown:
    """The latest entries that an actor has been seen to show."""

    mirror: int = 0
    change: int = 0


class LateWrites:
    def __init__(self, stage: Stage, outbox: Outbox) -> None:
        self._stage, self._table, self._outbox = stage, stage.table, outbox
        self._shown: dict[object, Shown] = {}

    async def hear(self, actor: Actor, earlier: Actor | None) -> None:
        """`earlier` is the same writer's last report. A new writer's first may merely lag."""
        shown = self._shown_by(actor)
        shown.mirror = max(shown.mirror, self._mirrored(actor))
        if self.has_old_mirror(actor):
            self._outbox.check_mirror(actor.uuid, again=True)
        change = self._changed(actor)
        if change > shown.change or (earlier and change < self._changed(earlier)):
            await self._audit(actor)

    def has_old_mirror(self, actor: Actor) -> bool:
        return 0 < self._mirrored(actor) < self._shown_by(actor).mirror

    async def audit(self) -> None:
        """For when the writer's copy of the world is known to be current."""
        for actor in list(self._stage.actors.values()):
            await self._audit(actor)

    async def _audit(self, actor: Actor) -> None:
        shown, landed = self._shown_by(actor), self._stage.landed(actor)
        known, shown.change = shown.change, self._changed(actor)
        if landed and landed[0] < known and known not in landed:
            text = (
                f"A delayed update from a GM’s tab overwrote what entry {known} changed on "
                f"{actor.name}. Check the sheet against the log."
            )
            await self._table.submit(Report(topic="failure", text=text))

    def _shown_by(self, actor: Actor) -> Shown:
        """It starts afresh when the GM accepts a restored world or ledger."""
        memo = self._table.memo
        return self._shown.setdefault((actor.uuid, memo.epoch, memo.accepted), Shown())

    def _changed(self, actor: Actor) -> int:
        return max(self._stage.landed(actor), default=0)

    def _mirrored(self, actor: Actor) -> int:
        mirror = flag(actor, "mirror")
        entry = mirror.get("entry") if mirror.get("epoch") == self._table.memo.epoch else 0
        return entry if type(entry) is int and entry <= self._table.last else 0
