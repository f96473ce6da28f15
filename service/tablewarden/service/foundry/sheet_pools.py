"""Keeps each bound pool equal to its field on the actor, plus our changes that are on their way.

Any other difference is somebody's edit. It is recorded as an amount, so that a spend or gain in
the same moment still counts.
"""

import asyncio
from collections import defaultdict

from tablewarden.rules import (
    Bind,
    Character,
    EditField,
    Pool,
    RulesetFile,
    WriteField,
    read_only,
    rulebook_of,
)
from tablewarden.service.foundry import sheet_paths
from tablewarden.service.foundry.editors import name_of, with_authority
from tablewarden.service.foundry.effects import document_id
from tablewarden.service.foundry.late_writes import LateWrites
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.sheet_paths import is_blank, is_checkbox, points_at
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.world import Actor, User


class SheetPools:
    def __init__(self, cache: WorldCache, outbox: Outbox, late_writes: LateWrites) -> None:
        self._cache, self._table, self._outbox = cache, cache.table, outbox
        self._late_writes = late_writes
        self._editors: dict[str, set[User]] = defaultdict(set)
        """By binding: who has changed the field since it last agreed with the ledger."""
        self._lock = asyncio.Lock()
        """A report and an acknowledgement must not both record the same difference."""

    def _pools(self) -> list[Pool]:
        return sheet_paths.followed(rulebook_of(self._table.state), self._cache.profile)

    async def on_actor(self, actor: Actor, earlier: Actor, editor: User | None) -> None:
        for pool in self._pools():
            before, now = points_at(earlier, pool.path), points_at(actor, pool.path)
            if before is not None and now is None:
                await self.report_problems()
            elif editor and before not in (None, now):
                self._editors[pool.sheet_id(actor.uuid)].add(editor)

    async def report_problems(self) -> None:
        """Tells the GM of each unusable path once, until a ruleset file changes."""
        cache, state = self._cache, self._table.state
        if any(pool.path not in cache.reported_paths for pool in self._pools()):
            return  # Another catch-up is due.
        for text in list(sheet_paths.problems(state, cache.profile, cache.actors.values())):
            files = [file.text for file in state.all(RulesetFile)]
            await cache.tell_gm("failure", text, once=f"path:{document_id(text, sorted(files))}")

    async def follow(self, who: str) -> None:
        async with self._lock:
            for pool in self._pools():
                await self._bind(who, pool)
                await self._match(who, pool)

    def _due(self, who: str, pool: Pool) -> int | None:
        """What the field will hold once our changes have landed, if that can be said now."""
        actor, character = self._cache.actors.get(who), self._table.state.get(Character, who)
        if not (actor and character and character.has_sheets) or self._cache.paused:
            return None
        found = points_at(actor, pool.path)
        if found is None or self._outbox.awaits_outcome(actor):
            return None
        return found + self._outbox.on_the_way(actor).get(pool.name, 0)

    async def _bind(self, who: str, pool: Pool) -> None:
        due = self._due(who, pool)
        if due is None or pool.binding(read_only(self._table.state), who):
            return
        actor = self._cache.actors[who]
        points = None if is_blank(actor, pool.path) else max(0, due)
        checkbox = is_checkbox(actor, pool.path)
        await self._table.submit(Bind(who=who, pool=pool.name, points=points, checkbox=checkbox))

    async def _match(self, who: str, pool: Pool) -> None:
        tx, due, id = read_only(self._table.state), self._due(who, pool), pool.sheet_id(who)
        binding, ours = pool.binding(tx, who), pool.lasting(tx, who)
        if due is None or binding is None or self._late_writes.may_lag(who):
            return
        if binding.overwrite:
            write = WriteField(who=who, pool=pool.name, amount=ours - due, overwrite=True)
            await self._table.submit(write)
            return
        # Below 0, a spend of ours will find its points gone. The rest is recorded after that.
        editors = self._editors[id] if due < 0 else self._editors.pop(id, set())
        if amount := max(0, due) - ours:
            await self._record_edit(who, pool, amount, editors)

    async def _record_edit(self, who: str, pool: Pool, amount: int, editors: set[User]) -> None:
        editor = next(iter(editors)) if len(editors) == 1 else None
        edit = EditField(
            who=who,
            pool=pool.name,
            amount=amount,
            editor=name_of(editor),
            by_gm=bool(editor and editor.gm),
            late=not editors,
        )
        await self._table.submit(edit, with_authority(editor))
