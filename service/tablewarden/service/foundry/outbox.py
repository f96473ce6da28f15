"""What the ledger owes the world, sent to each new writer until one acknowledges it."""

from itertools import islice

from tablewarden.rules.common.notices import Report
from tablewarden.rules.core.events import Changed, Entry
from tablewarden.rules.core.records import Character, Topic
from tablewarden.rules.values import MAX_NOTE
from tablewarden.service.foundry.effects import Batch, batch_of
from tablewarden.service.foundry.mirrors import mirror_of, stamped
from tablewarden.service.foundry.stage import Stage
from tablewarden.service.protocol.effects import Amend, Card, Change, Effect, Mirror
from tablewarden.service.protocol.inbound import Ack
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.storage.chore_rows import Amounts, Chores
from tablewarden.service.systems.documents import at, text
from tablewarden.service.systems.readings import UnreadableError

NOTES = "flags.tablewarden.notes"
UNDONE = " (Undone.)"
MAX_FLYING = 64
"""Entries sent and not yet acknowledged. A long backlog goes out as the writer works through it."""


class Outbox:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._table = stage, stage.table
        self._flying: dict[int, Batch] = {}
        self._sent_up_to = self._table.last
        """No writer has ever been sent a later entry."""
        self._mirrored: dict[str, Mirror] = {}
        self._to_mirror: set[str] = set()
        self._settled: set[str] = set()

    def restart(self) -> None:
        """The writer has gone. The next one gets everything that is not yet acknowledged."""
        self._flying, self._mirrored = {}, {}

    def hear(self, entry: Entry) -> None:
        for change in (event for event in entry.events if isinstance(event, Changed)):
            if change.id in self._stage.actors:
                self._to_mirror.add(change.id)
            elif not change.id and change.record not in ("clock", "scene", "session"):
                self._to_mirror.update(self._stage.actors)

    def check_mirror(self, who: str, *, again: bool = False) -> None:
        self._to_mirror.add(who)
        if again:
            self._mirrored.pop(who, None)

    # Sending

    def has_due(self) -> bool:
        return self._next_due() is not None

    def _next_due(self) -> Chores | None:
        chores = next((c for c in self._table.owed.values() if c.entry not in self._flying), None)
        if len(self._flying) >= MAX_FLYING:
            return None
        # An undo reverses what really landed, so it waits until that is known.
        return None if chores and chores.shifts and chores.undoes in self._flying else chores

    async def take(self) -> list[Effect]:
        """The effects of the next entry that is due, unless the writer leaves meanwhile."""
        chores, flying = self._next_due(), self._flying
        if chores is None:
            return []
        missed: Amounts = {}
        if chores.shifts and chores.undoes:
            missed = await self._table.shortfall(chores.undoes)
        if flying is not self._flying:
            return []

        batch = flying[chores.entry] = self._prepare(chores, missed)
        self._sent_up_to = max(self._sent_up_to, chores.entry)
        if batch.by_hand:
            await self._report("advice", " ".join(batch.by_hand), f"by-hand:{chores.entry}")
        if self._settle_if_done(batch) and batch.shortfall:
            await self._table.save()  # Or a restart could send what was cancelled.
        return list(batch.effects.values()) if flying is self._flying else []

    def _prepare(self, chores: Chores, missed: Amounts) -> Batch:
        """`missed` is what never landed of the entry that these chores undo."""
        # If a shift in between landed, a repeat after a crash would pass for having landed too.
        later = (c for c in self._table.owed.values() if c.entry > chores.entry)
        following = (c for c in later if not c.shifts.keys().isdisjoint(chores.shifts))
        unsent = chores.shifts and chores.entry > self._sent_up_to
        if unsent and any(c.undoes == chores.entry for c in islice(following, 1)):
            batch = batch_of(self._stage, chores, {})
            batch.shortfall = chores.shifts
            return batch
        shifts = {
            who: {stat: n + missed.get(who, {}).get(stat, 0) for stat, n in amounts.items()}
            for who, amounts in chores.shifts.items()
        }
        return batch_of(self._stage, chores, shifts)

    def mirrors(self) -> list[Effect]:
        stage, due = self._stage, []
        whom, self._to_mirror = self._to_mirror, set()
        for who in sorted(whom & stage.actors.keys()) if not stage.paused else ():
            character, actor = self._table.state.get(Character, who), stage.actors[who]
            if character and character.has_sheets:
                mirror = mirror_of(stage, character, actor)
                if mirror != self._mirrored.get(who):
                    self._mirrored[who] = mirror
                    due.append(stamped(mirror, actor, self._table.last))
        return list(due)

    def owed_to(self, who: str) -> list[Chores]:
        """The unacknowledged entries that shift a character's stats."""
        return [chores for chores in self._table.owed.values() if who in chores.shifts]

    def on_the_way(self, actor: Actor) -> dict[str, int]:
        """The shifts that the ledger has counted and this actor does not show yet."""
        reached, amounts = max(self._stage.landed(actor), default=0), dict[str, int]()
        for chores in self.owed_to(actor.uuid):
            batch = self._flying.get(chores.entry)
            awaited = batch is None or any(
                isinstance(effect, Change) and effect.document == actor.uuid
                for effect in batch.effects.values()
            )
            if awaited and reached < chores.entry:
                for stat, amount in chores.shifts[actor.uuid].items():
                    amounts[stat] = amounts.get(stat, 0) + amount
        return amounts

    # Hearing back

    def _batch(self, effect: str) -> Batch | None:
        entry = effect.partition(".")[0]
        return self._flying.get(int(entry)) if entry.isascii() and entry.isdecimal() else None

    async def amendment(self, effect: str, message: Json) -> Json:
        """The update that makes a message show what an `amend` effect is for."""
        batch = self._batch(effect)
        revision = batch and batch.revisions.get(effect)
        if not (batch and revision):
            return {}
        update: Json = {}
        try:
            if revision.amendments:
                amended = self._stage.profile.amend(message, revision.amendments)
                update, advice = dict(amended.update), " ".join(amended.advice)
                if advice:
                    await self._report("advice", advice, f"advice:{effect}")
        except UnreadableError as error:
            problem = f"The card of entry {batch.chores.entry} still shows the old roll: {error}"
            await self._report("failure", problem, f"advice:{effect}")
        if revision.lines:
            update[f"{NOTES}.{batch.chores.entry}"] = "\n".join(revision.lines)
        undone = f"{NOTES}.{batch.chores.undoes}"
        if note := text(at(message, undone)):
            update[undone] = note.removesuffix(UNDONE) + UNDONE
        return update

    async def acknowledge(self, ack: Ack) -> None:
        if ack.id.startswith("mirror:") and ack.error:
            name = self._stage.name(ack.id.removeprefix("mirror:"))
            await self._report("failure", f"{name}’s sheet could not be updated. {ack.error}")
        batch = self._batch(ack.id)
        effect = batch and batch.effects.pop(ack.id, None)
        if not (batch and effect):
            return
        if isinstance(effect, Change):
            for delta in effect.deltas:
                landed = round(ack.landed.get(delta.name, 0))
                batch.missed(effect.document, delta.name, delta.amount - landed)
        if ack.error:
            failed = f"Entry {batch.chores.entry}: {self._describe(effect)} failed. {ack.error}"
            await self._report("failure", failed, f"failure:{ack.id}")
        self._settle_if_done(batch)

    def take_settled(self) -> list[str]:
        """The characters whose shifts have landed or failed since the last call."""
        settled, self._settled = sorted(self._settled), set()
        return settled

    def _settle_if_done(self, batch: Batch) -> bool:
        if not batch.effects:
            self._flying.pop(batch.chores.entry, None)
            self._table.settle(batch.chores, batch.shortfall)
            self._settled.update(batch.chores.shifts)
        return not batch.effects

    def _describe(self, effect: Effect) -> str:
        if isinstance(effect, Card | Amend):
            return "updating the chat"
        amounts = effect.deltas if isinstance(effect, Change) else ()
        detail = "".join(f" ({delta.name} {delta.amount:+})" for delta in amounts)
        return f"updating {self._stage.name(effect.document)}{detail}"

    async def _report(self, topic: Topic, text: str, id: str | None = None) -> None:
        await self._table.submit(Report(topic=topic, text=text[:MAX_NOTE]), id=id)
