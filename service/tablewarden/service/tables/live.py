"""A table with those connected to it: effects go to the writer, and views to everyone."""

import asyncio
from collections.abc import Callable

import structlog
from pydantic_core import to_jsonable_python

from tablewarden.rules import GM, Entry, Viewer
from tablewarden.service.foundry.effects import announcement_id
from tablewarden.service.foundry.facts import Facts, session_is_stale
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.effects import Effect
from tablewarden.service.protocol.frames import Effects, Error, Views
from tablewarden.service.protocol.reading import internal_error
from tablewarden.service.protocol.world import Checkpoint, Json
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.debounce import Debounce
from tablewarden.service.tables.lease import WriterLease
from tablewarden.service.tables.peer import Peer
from tablewarden.service.tables.play_clock import PlayClock
from tablewarden.service.tables.table import Author, Table
from tablewarden.service.views.address import Changes, addressed
from tablewarden.service.views.cache import ViewCache
from tablewarden.service.views.section import PerViewer
from tablewarden.service.views.sections import ViewContext
from tablewarden.service.views.task_cards import TaskCards

log = structlog.get_logger()


class LiveTable:
    def __init__(self, table: Table, on_failure: Callable[["LiveTable"], None]) -> None:
        self.table, self.cache = table, WorldCache(table)
        self.peers: list[Peer] = []
        self._saved_cards = table.meta.cards
        self._cards = TaskCards(self._saved_cards, lambda n: announcement_id(table.meta.epoch, n))
        self.view_cache = ViewCache(self._context(), table.opened_with, self._cards)
        self.outbox = Outbox(self.cache)
        self.facts = Facts(self.cache, self.outbox, self.view_cache)
        self.lease = WriterLease(self.cache, self.outbox, self.facts)
        self.play_clock = PlayClock(table, self.facts, self.lease, self.fail)
        self._delivery: asyncio.Task[None] | None = None
        self._debounce, self._on_failure = Debounce(self._flush), on_failure
        table.opened_with.clear()
        table.listeners.append(self._on_entry)

    # Peers

    def join(self, peer: Peer) -> None:
        self.peers.append(peer)
        self.publish()

    def leave(self, peer: Peer) -> None:
        if peer in self.peers:
            self.peers.remove(peer)
        self.lease.release(peer)

    def author(self, peer: Peer, user: str | None) -> Author:
        """Who acts. A peer speaks for another user only as Foundry reported them."""
        id = user or peer.user
        known = self.table.meta.user(id)
        if id is None:
            return Author(GM, peer.label or "GM")
        if known is None or (peer.in_conflict and id == peer.user):  # Its roles may be newer.
            return Author(Viewer(id, gm=id == peer.user), peer.label if id == peer.user else id)
        return Author(Viewer(id, known.gm), known.name or id)

    # Sending

    def _on_entry(self, entry: Entry) -> None:
        self.view_cache.on_entry(entry)
        self.outbox.mirrors.on_entry(entry)
        self.publish()

    def resend_view(self, peer: Peer, user: str | None) -> None:
        peer.viewers = {viewer for viewer in peer.viewers if viewer.user != user}
        self.publish()

    def form(self, who: str | None, key: str, viewer: Viewer) -> Json:
        """Raises a `Refusal`."""
        return dict(to_jsonable_python(self.view_cache.form(self.table.state, who, key, viewer)))

    def publish(self) -> None:
        """Sends what is due, after the answer to whatever is being handled now."""
        self.deliver()
        self._debounce.request()

    def deliver(self) -> None:
        """Sends the effects that are due, where no view or mirror can have changed."""
        if self._delivery is None and self._has_effects():
            self._delivery = asyncio.create_task(self._deliver())

    def _has_effects(self) -> bool:
        return self.outbox.has_due() and self.lease.is_ready

    async def _deliver(self) -> None:
        try:
            while self._has_effects():
                self._send_effects(await self.outbox.take())
                await self.facts.actors.follow_acknowledged()
        except Exception as error:
            self.fail(error)
        finally:
            self._delivery = None

    def _send_effects(self, effects: list[Effect]) -> None:
        if effects and self.lease.holder:
            meta = self.table.meta
            checkpoint = Checkpoint(table=meta.id, epoch=meta.epoch, entry=self.table.last)
            self.lease.holder.send(Effects(effects=tuple(effects), checkpoint=checkpoint))

    async def _flush(self) -> None:
        """Mirrors and views say how things stand, so they may skip states in between.

        Both start from the same state, so no view goes out ahead of its mirror.
        """
        try:
            self._update_world()
            await self._redraw()
        except Exception as error:
            self.fail(error)

    def _update_world(self) -> None:
        self.lease.renew()
        if self.lease.is_ready:
            self._send_effects(self.outbox.mirrors.take())

    async def _redraw(self) -> None:
        faults = {f"{self.cache.name(who)}’s sheet" for who in self.outbox.mirrors.failed}
        changes = await self.view_cache.refresh(self.table.state, self._context(), faults)
        await self._save_cards()
        for peer in self.peers:
            self._send_views(peer, changes)

    async def _save_cards(self) -> None:
        """A card's id is on disk before anyone hears of it, so a crash makes no second card."""
        if (cards := self._cards.rows) != self._saved_cards:
            self.table.remember(cards=cards)
            if self.peers:
                await self.table.save()
                self._saved_cards = cards

    def _send_views(self, peer: Peer, changes: PerViewer[Changes]) -> None:
        if peer.is_behind:  # It gets whole views once it has read what it was sent.
            peer.viewers.clear()
            peer.on_drained = self.publish
            return
        viewers = self._viewers(peer)
        known, peer.viewers = peer.viewers, set(viewers)
        updates = [(viewer, False, changes(viewer)) for viewer in viewers if viewer in known]
        if len(updates) < len(viewers):
            whole = self.view_cache.whole()
            updates += [(viewer, True, whole(viewer)) for viewer in viewers if viewer not in known]
        if views := addressed(updates, peer.takes_patches):
            peer.send(Views(views=views))

    def _viewers(self, peer: Peer) -> list[Viewer]:
        own = self.author(peer, None).viewer
        if peer is not self.lease.holder:
            return [own]
        others = [Viewer(user.id, user.gm) for user in self.table.meta.users if user.active]
        return list(dict.fromkeys([own, *others]))

    def _context(self) -> ViewContext:
        meta = self.table.meta
        has_levels = "level" in self.cache.profile.paths
        forms = not all(peer.fetches_forms for peer in self.peers)
        return ViewContext(meta.name, meta.users, session_is_stale(self.table), has_levels, forms)

    # Ending

    def fail(self, error: Exception) -> None:
        """After a failure only the file knows the truth: all reconnect, and it is read again."""
        if isinstance(error, StorageError):
            log.error("storage failed", table=self.table.id, cause=str(error))
            frame = Error(code="storage", message=str(error))
        else:
            log.error("internal error", table=self.table.id, exc_info=error)
            frame = internal_error().frame()
        for peer in self.peers:
            peer.send(frame)
        self._on_failure(self)

    async def close(self) -> None:
        self.lease.close()
        for peer in self.peers:
            peer.close()
        if self._delivery:
            await asyncio.wait([self._delivery])
        await self.play_clock.close()
        await self.table.close()
