"""A table with those connected to it: who holds the writer's lease, and who is told what."""

import asyncio
from collections.abc import Callable, Iterator

import structlog

from tablewarden.rules import GM, Entry, TableSettings, Viewer
from tablewarden.service.foundry.conflicts import conflict
from tablewarden.service.foundry.facts import Facts, session_is_stale
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol import inbound
from tablewarden.service.protocol.effects import Effect
from tablewarden.service.protocol.outbound import Effects, Error, Lease, Views
from tablewarden.service.protocol.world import Checkpoint
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.peer import Peer
from tablewarden.service.tables.redraws import Painter
from tablewarden.service.tables.table import Author, Table
from tablewarden.service.views.address import addressed
from tablewarden.service.views.cache import Changes, ViewCache
from tablewarden.service.views.sections import ViewContext

log = structlog.get_logger()


class LiveTable:
    def __init__(
        self, table: Table, painter: Painter, on_failure: Callable[["LiveTable"], None]
    ) -> None:
        self.table, self.cache = table, WorldCache(table)
        self.view_cache = ViewCache(self._context(), table.opened_with)
        self.outbox = Outbox(self.cache)
        self.facts = Facts(self.cache, self.outbox, self.view_cache)
        self.peers: dict[Peer, set[Viewer]] = {}
        """With the viewers whose whole view each has been sent."""
        self._claims: list[Peer] = []
        """The first holds the lease, and the others wait for it."""
        self._leased: object = None
        """What the writer was last asked to watch."""
        self._catch_ups = 0
        """Leases sent to the writer that it has not yet caught up with."""
        self._courier: asyncio.Task[None] | None = None
        self._painter, self._on_failure = painter, on_failure
        table.opened_with.clear()
        table.listeners.append(self._hear)

    # Who is here

    def join(self, peer: Peer) -> None:
        self.peers[peer] = set()
        self.publish()

    def leave(self, peer: Peer) -> None:
        self.peers.pop(peer, None)
        self.release(peer)

    def author(self, peer: Peer, user: str | None) -> Author:
        """Who acts. A seat speaks for another user only as Foundry reported them."""
        id = user or peer.user
        known = next((each for each in self.table.meta.users if each.id == id), None)
        if id is None:
            return Author(GM, peer.label or "GM")
        if known is None or (peer.in_conflict and id == peer.user):  # Its roles may be newer.
            return Author(Viewer(id, gm=id == peer.user), peer.label if id == peer.user else id)
        return Author(Viewer(id, known.gm), known.name or id)

    # The lease

    @property
    def writer(self) -> Peer | None:
        return self._claims[0] if self._claims else None

    def claim(self, peer: Peer, checkpoint: Checkpoint | None) -> None:
        assert peer.world
        if peer is self.writer:
            return
        peer.checkpoint = checkpoint
        if disagreement := conflict(self.table, peer.world, checkpoint):
            self.release(peer)
            peer.send(disagreement)
            return
        if peer not in self._claims:
            self._claims.append(peer)
        if peer is self.writer:
            self._hand_over(after_gap=True)
        else:
            peer.send(Lease(held=False))

    def release(self, peer: Peer) -> None:
        held = peer is self.writer
        if peer in self._claims:
            self._claims.remove(peer)
        if held:
            self._hand_over(after_gap=False)

    def _hand_over(self, after_gap: bool) -> None:
        self._catch_ups = 0
        self.cache.actors.clear()
        self.outbox.restart()
        if writer := self.writer:
            self.table.remember(world=writer.world)
            self.peers[writer] = set()
            self._lease(writer, after_gap)

    def _lease(self, writer: Peer, after_gap: bool) -> None:
        self._leased = self._to_watch()
        self._catch_ups += 1
        self.facts.begin_catch_up(after_gap)
        cursor, watch = self.table.meta.cursor, self.cache.profile.watch
        actors, messages = self.cache.watched(), self.facts.messages.in_play()
        writer.send(Lease(held=True, cursor=cursor, watch=watch, actors=actors, messages=messages))

    def _to_watch(self) -> object:
        """A ruleset that is turned on must hear of the sheets before it writes to them."""
        house = self.table.state.the(TableSettings)
        return self.cache.watched(), self.cache.profile.watch, house.paused, house.rulesets

    # What the writer says

    async def hear_fact(self, fact: inbound.Fact) -> None:
        if isinstance(fact, inbound.CaughtUp):
            self._catch_ups = max(0, self._catch_ups - 1)
            if self._catch_ups:
                return
        await self.facts.hear(fact)
        self.publish()

    async def hear_ack(self, ack: inbound.Ack) -> None:
        await self.outbox.acknowledge(ack)
        if ack.actor:
            await self.facts.actors.hear(ack.actor)
        await self.facts.actors.follow_settled()
        self.publish()

    async def hear_saved(self, checkpoint: Checkpoint) -> None:
        if checkpoint.epoch == self.table.meta.epoch and checkpoint.entry <= self.table.last:
            self.table.remember(checkpoint=checkpoint.entry)
            await self.facts.actors.late_writes.audit()
            await self.table.save()

    # Telling everyone

    def _hear(self, entry: Entry) -> None:
        self.view_cache.hear(entry)
        self.outbox.hear(entry)
        self.publish()

    def resend_view(self, peer: Peer, user: str | None) -> None:
        self.peers[peer] = {viewer for viewer in self.peers[peer] if viewer.user != user}
        self.publish()

    def publish(self) -> None:
        """Sends what is due, after the answer to whatever is being handled now."""
        if self._courier is None and self._has_effects():
            self._courier = asyncio.create_task(self._deliver())
        self._painter.request(self._paint)

    def _is_ready(self) -> bool:
        return bool(self._claims) and not self._catch_ups

    def _has_effects(self) -> bool:
        # A new character's actor must be reported before a change to it can be worked out.
        return self._is_ready() and self.outbox.has_due() and self._leased == self._to_watch()

    async def _deliver(self) -> None:
        try:
            while self._has_effects():
                self._send_effects(await self.outbox.take())
                await self.facts.actors.follow_settled()
        except Exception as error:
            self.fail(error)
        finally:
            self._courier = None

    def _send_effects(self, effects: list[Effect]) -> None:
        if effects and self.writer:
            meta = self.table.meta
            checkpoint = Checkpoint(table=meta.id, epoch=meta.epoch, entry=self.table.last)
            self.writer.send(Effects(effects=tuple(effects), checkpoint=checkpoint))

    def _paint(self) -> Iterator[None]:
        """Mirrors and views say how things stand, so they may skip states in between."""
        try:
            self.view_cache.accompany(self._context())
            unmirrored = set(self.outbox.unmirrored)
            self.view_cache.show_faults({f"{self.cache.name(who)}’s sheet" for who in unmirrored})
            changes = yield from self.view_cache.refresh(self.table.state)
            # Nothing pauses from here on, so no view goes out ahead of a mirror that is due.
            if self.writer and self._leased != self._to_watch():
                self._lease(self.writer, after_gap=False)
            if self._is_ready():
                self._send_effects(self.outbox.mirrors())
            self._send_views(changes)
            if unmirrored != self.outbox.unmirrored:
                self.publish()
        except Exception as error:
            self.fail(error)

    def _send_views(self, changes: Changes) -> None:
        for peer, served in self.peers.items():
            if peer.is_behind:  # It gets whole views once it has read what it was sent.
                self.peers[peer] = set()
                peer.on_caught_up = self.publish
                continue
            viewers = self._viewers(peer)
            self.peers[peer] = set(viewers)
            news = ((v, v not in served) for v in viewers)
            if views := addressed(
                (v, new, self.view_cache.whole(v) if new else changes(v)) for v, new in news
            ):
                peer.send(Views(views=views))

    def _viewers(self, peer: Peer) -> list[Viewer]:
        own = self.author(peer, None).viewer
        others = (Viewer(user.id, user.gm) for user in self.table.meta.users if user.active)
        return list(dict.fromkeys([own, *others])) if peer is self.writer else [own]

    def _context(self) -> ViewContext:
        meta = self.table.meta
        has_levels = "level" in self.cache.profile.paths
        return ViewContext(meta.name, meta.users, session_is_stale(self.table), has_levels)

    # Ending

    def fail(self, error: Exception) -> None:
        """After a failure only the file knows the truth: all reconnect, and it is read again."""
        if isinstance(error, StorageError):
            log.error("storage failed", table=self.table.id, cause=str(error))
            frame = Error(code="storage", message=str(error))
        else:
            log.error("internal error", table=self.table.id, exc_info=error)
            frame = Error(code="internal", message="Tablewarden hit a fault. Its log has details.")
        for peer in self.peers:
            peer.send(frame)
        self._on_failure(self)

    async def close(self) -> None:
        self._claims.clear()
        for peer in self.peers:
            peer.hang_up()
        if self._courier:
            await asyncio.wait([self._courier])
        await self.table.close()
