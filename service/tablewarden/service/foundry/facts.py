"""Facts from the writer become commands. Each says how things stand, so a repeat does nothing."""

import time
from collections.abc import Iterable

from tablewarden.rules import (
    MAX_NUMBER,
    AdvanceTime,
    Character,
    Combat,
    CombatRound,
    Command,
    Drop,
    EndCombat,
    JoinSession,
    Report,
    Session,
    TableSettings,
    read_only,
    several,
)
from tablewarden.service.foundry.actors import Actors
from tablewarden.service.foundry.messages import Messages, believable
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol import frames
from tablewarden.service.tables.table import Table
from tablewarden.service.views.cache import ViewCache

ROUND_SECONDS = 6
"""What a round counts, where the game system counts nothing."""
STALE_SESSION_HOURS = 12


def session_is_stale(table: Table) -> bool:
    """The open game session began so long ago that the GM must have forgotten to end it."""
    age = time.time() - table.chapter.at
    return table.state.the(Session).open and age > STALE_SESSION_HOURS * 3600


def _bounded(seconds: int) -> int:
    """Everything that lasts has ended long before this bound, some 31 years."""
    return max(-MAX_NUMBER, min(seconds, MAX_NUMBER))


class Facts:
    def __init__(self, cache: WorldCache, outbox: Outbox, view_cache: ViewCache) -> None:
        self._cache, self._table = cache, cache.table
        self.messages = Messages(cache, outbox, view_cache)
        self.actors = Actors(cache, outbox, view_cache)
        self._combats: dict[str, frames.Combat] = {}
        self._late_rolls = 0
        self._after_gap = False
        self.game_paused = False
        """Foundry's own pause, as the writer last reported it."""
        self._asked_paths: tuple[str, ...] = ()
        """The paths that the writer was last asked to read."""

    def begin_catch_up(self, after_gap: bool) -> None:
        self._combats, self._late_rolls, self._after_gap = {}, 0, after_gap
        self._asked_paths = self._cache.watch.paths

    async def on_fact(self, fact: frames.Fact) -> None:
        match fact:
            case frames.Message():
                rolls = await self.messages.on_message(fact)
                if fact.late:
                    self._late_rolls += rolls
            case frames.Deleted():
                await self.messages.on_deleted(fact.message)
            case frames.Actors():
                for actor in fact.actors:
                    await self.actors.on_actor(actor, fact.flag_editor, fact.editor)
                for who in fact.gone:
                    await self.actors.on_gone(who)
            case frames.Users():
                present = {user.id for user in self._table.meta.users if user.active}
                self._table.remember(users=fact.users)
                await self._join_session({user.id for user in fact.users if user.active} - present)
            case frames.Clock():
                self.game_paused = fact.paused
                await self._clock(round(fact.time))
            case frames.Scene():
                await self._map(fact)
            case frames.Combat() if not self._cache.paused:
                await self._combat(fact)
            case frames.CaughtUp():
                await self._caught_up(fact)

    async def _apply(self, command: Command, source: str, **meta: object) -> None:
        entry = await self._table.submit(command, meta=meta)
        if not entry.accepted:
            text = f"Tablewarden could not follow the {source}. {entry.message}"
            await self._cache.tell_gm("failure", text)

    async def _join_session(self, arrivals: set[str]) -> None:
        """The PCs of users who have just come online join the game session, once."""
        table, session = self._table, self._table.state.the(Session)
        if not session.open or session_is_stale(table) or self._cache.paused:
            return
        for pc in read_only(table.state).party():
            if pc.id not in session.present and arrivals.intersection(pc.owners):
                arrival = f"join:{table.chapter.number}:{pc.id}"
                await table.submit(JoinSession(who=pc.id), id=arrival)

    async def _clock(self, now: int) -> None:
        then = self._table.meta.clock
        if then is None or then == now or self._cache.paused:
            self._table.remember(clock=now)
            await self._table.save()
        else:
            await self._apply(AdvanceTime(seconds=_bounded(now - then)), "game clock", clock=now)

    async def _map(self, scene: frames.Scene) -> None:
        """A new map may or may not be a new scene, so the GM is asked."""
        table = self._table
        if (
            table.meta.map in (None, scene.id)
            or not table.state.the(Session).open
            or self._cache.paused
        ):
            table.remember(map=scene.id)
        else:
            notice = Report(topic="map", text=f"The map changed to {scene.name}.")
            await table.submit(notice, meta={"map": scene.id})

    async def _combat(self, fact: frames.Combat) -> None:
        table, earlier = self._table, self._combats.pop(fact.id, None)
        combat, world = table.state.get(Combat, fact.id), table.meta.world
        if fact.round < 1 and not (combat and fact.unstarted):
            await table.submit(EndCombat(combat=fact.id))
            return
        # A combat that is stepped back before its first round has no members, but keeps its counts.
        self._combats[fact.id] = fact
        round_ = max(0, min(fact.round, MAX_NUMBER))
        members = self._characters(fact, fact.members) if round_ else []
        turn = [who for who in self._characters(fact, [fact.turn]) if who in members]
        rounds = 0
        if combat and world and not world.round_seconds:  # Or else Foundry moves its own clock.
            rounds = round_ - combat.round
        scale = self._cache.profile.challenge
        command = CombatRound(
            combat=fact.id,
            round=round_,
            turn=next(iter(turn), None),
            members=tuple(members),
            complete=True,
            cr=scale.combined(fact.crs) if scale and fact.crs else None,
            seconds=_bounded(rounds * ROUND_SECONDS),
        )
        await self._apply(command, "combat tracker")
        combat = table.state.get(Combat, fact.id)
        fallen = [who for who in fact.defeated if not (earlier and who in earlier.defeated)]
        for who in self._characters(fact, fallen):
            if combat and who in members:
                drop = f"drop:{combat.serial}:{who}"
                await table.submit(Drop(who=who), id=drop)

    def _characters(self, combat: frames.Combat, actors: Iterable[str | None]) -> list[str]:
        """The characters that some of a combat's actors are, where the ledger knows them."""
        cache, state = self._cache, self._table.state
        found = (cache.character_of(uuid, combat.originals.get(uuid)) for uuid in actors if uuid)
        return [who for who in dict.fromkeys(found) if state.get(Character, who)]

    async def _caught_up(self, fact: frames.CaughtUp) -> None:
        table = self._table
        async with self._cache.caught_up:
            self._cache.reported_paths = self._asked_paths
            self._cache.caught_up.notify_all()
        if table.meta.cursor is None:
            now = time.time() * 1000
            table.remember(cursor=believable(fact.now or now, now))
        if self._cache.paused or not table.state.the(TableSettings).rulesets:
            return
        await self.actors.sheet_pools.report_problems()
        for id in [each.id for each in table.state.all(Combat) if each.id not in self._combats]:
            await table.submit(EndCombat(combat=id))
        playing = table.state.the(Session).open and not session_is_stale(table)
        if self._late_rolls or (self._after_gap and playing):
            missed = several(self._late_rolls, "roll")
            text = f"Foundry reconnected after a gap, with {missed} made meanwhile."
            routine = not self._late_rolls  # Every reload of a GM's tab leaves a gap.
            await table.submit(Report(topic="gap", text=text, queue=False, routine=routine))
        await table.save()
