"""What entries have yet to change in the world, sent to each writer until one acknowledges it."""

from collections import Counter

import structlog

from tablewarden.rules import Roll, Shortfall, Undo, capitalised
from tablewarden.service.foundry.amendments import card_update
from tablewarden.service.foundry.effects import (
    TEMPORARY_HP,
    Batch,
    batch_of,
    document_id,
    stat_name,
)
from tablewarden.service.foundry.mirror_queue import MirrorQueue
from tablewarden.service.foundry.sheet_paths import is_pool
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.effects import Amend, Card, Change, Effect
from tablewarden.service.protocol.frames import Ack
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.storage.rows import Amounts, OutboxItem, Revision

MAX_IN_FLIGHT = 64
"""Entries sent and not yet acknowledged. A long backlog goes out as the writer works through it."""

log = structlog.get_logger()


class Outbox:
    def __init__(self, cache: WorldCache) -> None:
        self._cache, self._table = cache, cache.table
        self._in_flight: dict[int, Batch] = {}
        self._sent_up_to = self._table.last
        """No writer has ever been sent a later entry."""
        self.mirrors = MirrorQueue(cache)
        self._acknowledged: set[str] = set()

    def restart(self) -> None:
        """The writer has gone. The next one gets everything that is not yet acknowledged."""
        self._in_flight = {}
        self.mirrors.restart()

    # Sending

    def has_due(self) -> bool:
        return self._next_due() is not None

    def _next_due(self) -> OutboxItem | None:
        if len(self._in_flight) >= MAX_IN_FLIGHT:
            return None
        unsent = (
            item for entry, item in self._table.pending.items() if entry not in self._in_flight
        )
        item = next(unsent, None)
        return None if item and self._must_wait(item) else item

    def _must_wait(self, item: OutboxItem) -> bool:
        """An undo reverses what really landed, and damage takes the temporary HP that are left."""
        if item.shifts and not self._in_flight.keys().isdisjoint(item.undone):
            return True
        changing = {who for batch in self._in_flight.values() for who in batch.item.shifts}
        actors = map(self._cache.actor, changing.intersection(item.damaged))
        return any(actor and self._cache.temporary_hp(actor) for actor in actors)

    def is_amending(self, message: str) -> bool:
        """Whether a card has yet to show an entry."""
        for item in self._table.pending.values():
            due = item.revisions
            if batch := self._in_flight.get(item.entry):
                due = tuple(each for id, each in batch.revisions.items() if id in batch.effects)
            if any(revision.message == message and revision.amendments for revision in due):
                return True
        return False

    async def take(self) -> list[Effect]:
        """The effects of the next entry that is due, unless the writer leaves meanwhile."""
        item = self._next_due()
        in_flight = self._in_flight  # `restart` replaces it, which shows that the writer has left.
        if item is None:
            return []
        missed = []
        if item.shifts:
            missed = [await self._table.unapplied(entry) for entry in item.undone]
        if in_flight is not self._in_flight:
            return []

        try:
            batch = self._prepare(item, missed)
        except Exception:  # The item would come back with every writer, and hold up the rest.
            log.exception("internal error", table=self._table.id, entry=item.entry)
            fault = f"A fault kept entry {item.entry} from reaching Foundry. Make it by hand."
            batch = Batch(item, by_hand=[fault], unapplied=item.shifts)
        in_flight[item.entry] = batch
        self._sent_up_to = max(self._sent_up_to, item.entry)
        if batch.by_hand:
            await self._cache.tell_gm("advice", " ".join(batch.by_hand), f"by-hand:{item.entry}")
        if self._finish_if_done(batch) and batch.unapplied:
            await self._table.save()  # Or a restart could send the shifts that were left out.
        if in_flight is not self._in_flight:
            return []
        if any(n > 0 for amounts in item.shifts.values() for n in amounts.values()):
            # A gain stops at the actor's maximum, so a penalty that has ended must be lifted first.
            return [*self.mirrors.take(), *batch.effects.values()]
        return list(batch.effects.values())

    def _is_undone_unsent(self, item: OutboxItem) -> bool:
        """Whether no writer has seen an item's shifts, and the next shift there is their undo.

        With another shift in between, they must land. That one's marker would pass this entry, so
        a repeat after a crash would take them for having landed.
        """
        if not item.shifts or item.entry <= self._sent_up_to:
            return False
        for later in self._table.pending.values():
            if later.entry > item.entry and not later.shifts.keys().isdisjoint(item.shifts):
                return item.entry in later.undone
        return False

    def _prepare(self, item: OutboxItem, missed: list[Amounts]) -> Batch:
        """`missed` is what never landed of the entries that this item undoes."""
        if self._is_undone_unsent(item):
            batch = batch_of(self._cache, item, {})
            batch.unapplied = item.shifts
            return batch
        shifts: Amounts = {}
        for part in (item.shifts, *missed):
            for who in item.shifts.keys() & part.keys():
                amounts = shifts.setdefault(who, {})
                for stat, amount in part[who].items():
                    amounts[stat] = amounts.get(stat, 0) + amount
        return batch_of(self._cache, item, shifts)

    def pending_for(self, who: str) -> list[OutboxItem]:
        """The unacknowledged entries that shift a character's stats."""
        return [item for item in self._table.pending.values() if who in item.shifts]

    def on_the_way(self, actor: Actor) -> dict[str, int]:
        """The shifts that the ledger has counted and this actor does not show yet."""
        amounts = Counter[str]()
        for item in self.pending_for(actor.uuid):
            if self._is_on_the_way(item, actor):
                shifts = item.shifts[actor.uuid]
                due = (stat for stat in shifts if self._cache.changed_at(actor, stat) < item.entry)
                amounts.update({stat: shifts[stat] for stat in due})
        return amounts

    def awaits_outcome(self, actor: Actor) -> bool:
        """Whether a shift is pending whose amount only the writer's acknowledgement will tell."""
        pending = self.pending_for(actor.uuid)
        return any(item.undoes or not self._is_on_the_way(item, actor) for item in pending)

    def _is_on_the_way(self, item: OutboxItem, actor: Actor) -> bool:
        batch = self._in_flight.get(item.entry)
        awaited = batch is None or any(
            isinstance(effect, Change) and effect.document == actor.uuid
            for effect in batch.effects.values()
        )
        return awaited and self._cache.last_landed(actor) < item.entry

    # Hearing back

    def _batch(self, effect: str) -> Batch | None:
        entry = effect.partition(".")[0]
        return self._in_flight.get(int(entry)) if entry.isascii() and entry.isdecimal() else None

    async def amendment(self, effect: str, message: Json) -> Json:
        """The update that makes a message show what an `amend` effect is for."""
        batch = self._batch(effect)
        revision = batch and batch.revisions.get(effect)
        if not (batch and revision):
            return {}
        update, advice, problem = card_update(self._cache.profile, batch.item, revision, message)
        if advice:
            about = self._roll_named(revision)
            await self._cache.tell_gm("advice", f"{about}: {advice}", f"advice:{effect}")
        if problem:
            await self._not_shown(batch.item, revision, f"{capitalised(problem)}.")
        return update

    def _roll_named(self, revision: Revision) -> str:
        roll = self._table.state.get(Roll, revision.roll)
        if roll is None:
            return "A roll"
        return f"{self._cache.name(roll.who)}’s {(roll.audience.gm and roll.label) or 'roll'}"

    async def _not_shown(self, item: OutboxItem, revision: Revision, cause: str) -> None:
        """A spend that its card cannot show is refunded. The GM is told what is left over."""
        roll = self._table.state.get(Roll, revision.roll)
        if item.refund or (roll and roll.message != revision.message):
            return  # The card never had the spend, or the roll has taken it to another card.
        text = f"{self._roll_named(revision)}: its card could not be updated. {cause}"
        if revision.paid:
            refund = await self._table.submit(Undo(entry=item.entry, refund=True))
            if refund.result == "duplicate" or (refund.accepted and roll and roll.deleted):
                return
            if not refund.accepted:
                text += f" The spend could not be refunded: {refund.message}"
            else:
                text += " The spend has been taken back, at no cost."
        elif not revision.amendments or (roll and roll.deleted):
            return
        await self._cache.tell_gm("failure", text, f"not-shown:{item.entry}")

    async def acknowledge(self, ack: Ack) -> None:
        if ack.id.startswith("mirror:") and ack.error:
            name = self._cache.name(ack.id.removeprefix("mirror:"))
            await self._cache.tell_gm(
                "failure", f"{name}’s sheet could not be updated. {ack.error}"
            )
        batch = self._batch(ack.id)
        effect = batch and batch.effects.pop(ack.id, None)
        if not (batch and effect):
            return
        if isinstance(effect, Change):
            due = {delta.name: delta.amount for delta in effect.deltas}
            for stat in due.keys() | (ack.landed.keys() & {"hp", TEMPORARY_HP}):
                missed = due.get(stat, 0) - round(ack.landed.get(stat, 0))
                await self._note_shortfall(batch, effect.document, stat, missed)
        if ack.error and isinstance(effect, Amend):
            await self._not_shown(batch.item, batch.revisions[ack.id], ack.error)
        elif ack.error:
            failed = f"Entry {batch.item.entry}: {self._describe(effect)} failed. {ack.error}"
            await self._cache.tell_gm("failure", failed, f"failure:{ack.id}")
        self._finish_if_done(batch)

    async def _note_shortfall(self, batch: Batch, who: str, stat: str, amount: int) -> None:
        """Keeps an amount that did not land, for an undo to leave out.

        A pool's balance is corrected at once instead, or the difference would pass for a hand edit.
        """
        entry = batch.item.entry
        if amount and is_pool(stat) and all(entry not in i.undone for i in self.pending_for(who)):
            shortfall = Shortfall(who=who, pool=stat, amount=amount, entry=entry)
            await self._table.submit(shortfall, id=f"shortfall:{document_id(entry, who, stat)}")
        else:
            batch.missed(who, stat, amount)

    def take_acknowledged(self) -> list[str]:
        """The characters whose shifts have landed or failed since the last call."""
        characters, self._acknowledged = sorted(self._acknowledged), set()
        return characters

    def _finish_if_done(self, batch: Batch) -> bool:
        if not batch.effects:
            self._in_flight.pop(batch.item.entry, None)
            self._table.acknowledge(batch.item, batch.unapplied)
            self._acknowledged.update(batch.item.shifts)
        return not batch.effects

    def _describe(self, effect: Effect) -> str:
        if isinstance(effect, Card | Amend):
            return "updating the chat"
        amounts = effect.deltas if isinstance(effect, Change) else ()
        detail = "".join(f" ({stat_name(self._cache, d.name)} {d.amount:+})" for d in amounts)
        return f"updating {self._cache.name(effect.document)}{detail}"
