"""Foundry lets the last write win, so one of ours can overwrite an update that came before it.

That update is a hand edit in the same moment, or anything that passed a former writer's stalled
write. An old mirror is simply sent again. A lost change is made again if the writer saw both
updates, and otherwise the GM is told.
"""

from dataclasses import dataclass

from tablewarden.rules import WriteField, listed, rulebook_of
from tablewarden.service.foundry.effects import stat_name
from tablewarden.service.foundry.flags import flag
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.sheet_paths import is_pool, read_pools
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.world import Actor, Json, User
from tablewarden.service.systems.documents import array, integer, mapping


@dataclass
class Shown:
    """The latest entries that an actor has been seen to show."""

    mirror: int = 0
    change: int = 0


class LateWrites:
    def __init__(self, cache: WorldCache, outbox: Outbox) -> None:
        self._cache, self._table, self._outbox = cache, cache.table, outbox
        self._shown: dict[object, Shown] = {}
        self._unconfirmed: set[str] = set()

    async def on_actor(self, actor: Actor, earlier: Actor | None, editor: User | None) -> None:
        """`earlier` is the same writer's last report. A new writer's first may merely lag."""
        if earlier is None:
            self._unconfirmed.add(actor.uuid)
        shown = self._shown_by(actor)
        shown.mirror = max(shown.mirror, self._mirrored(actor))
        if self.has_old_mirror(actor):
            self._outbox.mirrors.resend(actor.uuid)
        if earlier and (editor is None or editor.gm):
            await self._repair(actor, earlier)
        change = self._cache.last_landed(actor)
        if change > shown.change or (earlier and change < self._cache.last_landed(earlier)):
            await self._audit(actor)

    async def _repair(self, actor: Actor, earlier: Actor) -> None:
        """Makes again what the actor's latest write overwrote."""
        writes = self._writes(actor)
        write = writes[-1] if writes else {}
        entry, passed = self._cache.last_landed(actor), self._cache.last_landed(earlier)
        known = [each.get("id") for each in self._writes(earlier)]
        if not write.get("id") or write["id"] in known:
            return
        if any(entry < item.entry <= passed for item in self._outbox.pending_for(actor.uuid)):
            return  # An overwritten change that is still pending is sent again anyway.

        # A repeat should have changed nothing. Any other write should have added to what it found.
        was, stats = self._numbers(earlier), self._numbers(actor)
        based_on = {stat: integer(n) for stat, n in mapping(write.get("before")).items()}
        lost = {
            stat: was[stat] - (stats[stat] if entry <= passed else before)
            for stat, before in based_on.items()
            if before is not None and stat in was and stat in stats
        }
        lost = {stat: amount for stat, amount in lost.items() if amount}
        await self._make_again(actor.uuid, lost)
        if entry < passed:
            self._shown_by(actor).change = entry
            again = listed(f"{stat_name(self._cache, stat)} {n:+}" for stat, n in lost.items())
            outcome = f"That was made again ({again})." if lost else "Nothing was lost."
            await self._report(actor, passed, outcome)

    def _numbers(self, actor: Actor) -> dict[str, int]:
        rulebook, profile = rulebook_of(self._table.state), self._cache.profile
        return profile.stats(actor) | read_pools(rulebook, profile, actor)

    async def _make_again(self, who: str, lost: dict[str, int]) -> None:
        if stats := {stat: amount for stat, amount in lost.items() if not is_pool(stat)}:
            await self._table.submit({"do": "character.reapply", "who": who, "amounts": stats})
        for pool in filter(is_pool, lost):
            await self._table.submit(WriteField(who=who, pool=pool, amount=lost[pool]))

    def _writes(self, actor: Actor) -> list[Json]:
        """The latest changes that an actor's marker remembers, oldest first."""
        recent = flag(actor, "marker").get("recent") if self._cache.landed(actor) else None
        return [mapping(write) for write in array(recent)]

    async def _report(self, actor: Actor, entry: int, outcome: str) -> None:
        name = self._cache.name(actor.uuid)
        text = f"A delayed update from a GM’s tab overwrote what entry {entry} changed on {name}."
        await self._cache.tell_gm("failure", f"{text} {outcome}")

    def has_old_mirror(self, actor: Actor) -> bool:
        return 0 < self._mirrored(actor) < self._shown_by(actor).mirror

    def may_lag(self, who: str) -> bool:
        """Whether the writer's copy of an actor may be older than what the ledger has seen."""
        return who in self._unconfirmed

    async def audit(self, actor: Actor) -> None:
        """Checks an actor for lost changes, once the writer's copy of the world is current."""
        self._unconfirmed.discard(actor.uuid)
        await self._audit(actor)

    async def _audit(self, actor: Actor) -> None:
        shown, landed = self._shown_by(actor), self._cache.landed(actor)
        known, shown.change = shown.change, self._cache.last_landed(actor)
        if landed and landed[0] < known and known not in landed:
            await self._report(actor, known, "Check the sheet against the log.")

    def _shown_by(self, actor: Actor) -> Shown:
        """An actor's record starts afresh when the GM accepts a restored world or ledger."""
        meta = self._table.meta
        return self._shown.setdefault((actor.uuid, meta.epoch, meta.accepted), Shown())

    def _mirrored(self, actor: Actor) -> int:
        return self._cache.entry_in(actor, "mirror")
