"""Actors as Foundry reports them: their stats are followed, and hand edits are accounted for."""

import structlog

from tablewarden.rules import Character, Drop, Report, SetStatus
from tablewarden.service.foundry.effects import STAT_NAMES, document_id
from tablewarden.service.foundry.late_writes import LateWrites
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.rests import follow_rests
from tablewarden.service.foundry.sheet_edits import SheetEdits
from tablewarden.service.foundry.sheet_pools import SheetPools
from tablewarden.service.foundry.tampering import EffectEdits, FlagEdits
from tablewarden.service.foundry.world import WorldCache, identity, is_watched
from tablewarden.service.protocol.world import Actor, Json, User
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.views.cache import ViewCache

log = structlog.get_logger()


class Actors:
    def __init__(self, cache: WorldCache, outbox: Outbox, view_cache: ViewCache) -> None:
        self._cache, self._table = cache, cache.table
        self._outbox, self._view_cache = outbox, view_cache
        self._late_writes = LateWrites(cache, outbox)
        self.sheet_pools = SheetPools(cache, outbox, self._late_writes)
        self._sheet_edits = SheetEdits(cache, outbox.mirrors)
        self._flag_edits = FlagEdits(cache, outbox.mirrors)
        self._effect_edits = EffectEdits(cache, outbox.mirrors)

    async def on_actor(
        self, actor: Actor, flag_editor: str | None = None, editor: str | None = None
    ) -> None:
        """A fault with one actor is reported, and stops no other."""
        if actor.uuid in self._cache.candidates:
            self._cache.candidates[actor.uuid] = actor
        character = self._table.state.get(Character, actor.uuid)
        if character is None or not is_watched(character):
            return
        try:
            await self._follow(
                actor, character, self._user(editor or flag_editor), bool(flag_editor)
            )
            await follow_rests(self._cache, actor)
        except StorageError:
            raise
        except Exception as error:
            log.exception("unreadable actor", table=self._table.id, actor=actor.uuid)
            text = f"{character.name}’s sheet could not be read. Tablewarden’s log has details."
            await self._tell_once(text, actor.uuid, type(error).__name__)

    def _user(self, id: str | None) -> User | None:
        if id is None:
            return None
        if known := self._table.meta.user(id):
            return User(**dict(known))
        return User(id=id, name="Someone", gm=False, active=True)

    async def _follow(
        self, actor: Actor, character: Character, editor: User | None, mirror_edited: bool
    ) -> None:
        cache, who = self._cache, actor.uuid
        earlier, cache.actors[who] = cache.actors.get(who), actor
        await self._late_writes.on_actor(actor, earlier, editor)
        if cache.paused:
            return

        if earlier:
            hp_before = cache.profile.stats(earlier).get("hp", 0)
            await self.sheet_pools.on_actor(actor, earlier, editor)
        else:
            pending = (item.shifts[who].get("hp", 0) for item in self._outbox.pending_for(who))
            hp_before = character.hp - sum(pending)
        await self._follow_numbers(who)
        await self._report_unreadable(actor, earlier)
        hp = cache.profile.stats(actor).get("hp")
        if hp is not None and hp <= 0 < hp_before:
            await self._table.submit(Drop(who=who))
        if character.has_sheets:
            if not self._late_writes.has_old_mirror(actor):
                await self._sheet_edits.on_actor(actor, earlier, editor)
            await self._flag_edits.on_actor(actor, earlier, editor, mirror_edited)
            await self._effect_edits.on_actor(actor, earlier, editor)
            self._outbox.mirrors.check(who)
            self._view_cache.offer_lists(who, cache.profile.lists(actor))

    async def _follow_numbers(self, who: str) -> None:
        await self._follow_stats(who)
        await self.sheet_pools.follow(who)  # After the stats: a limit may depend on the level.

    async def _follow_stats(self, who: str) -> None:
        """The ledger's stats are the actor's, plus our own changes that are still on their way."""
        actor, character = self._cache.actors.get(who), self._table.state.get(Character, who)
        if actor is None or character is None:
            return
        if any(item.undoes for item in self._outbox.pending_for(who)):
            return  # How much an undo gives back is known only once it has landed.
        coming = self._outbox.on_the_way(actor)
        stats = {s: n + coming.get(s, 0) for s, n in self._cache.profile.stats(actor).items()}
        seen = identity(actor) | stats
        if not actor.name.strip():
            del seen["name"]
        if changes := {k: v for k, v in seen.items() if k != "who" and v != getattr(character, k)}:
            await self._update(character, changes)

    async def _update(self, character: Character, changes: Json) -> None:
        """If the rules refuse the changes together, they take those that they can."""
        entry = await self._table.submit({"do": "character.update", "who": character.id, **changes})
        if entry.accepted:
            return
        if len(changes) > 1:
            for name, value in changes.items():
                await self._update(character, {name: value})
        else:
            text = f"A change on {character.name}’s sheet was not followed. {entry.message}"
            await self._tell_once(text, character.id, changes)

    async def _report_unreadable(self, actor: Actor, earlier: Actor | None) -> None:
        profile, character = self._cache.profile, self._table.state.the(Character, actor.uuid)
        values, readable = profile.stat_values(actor), profile.stats(actor)
        old_values = profile.stat_values(earlier) if earlier else {}
        was_readable = profile.stats(earlier) if earlier else {}
        for stat, value in values.items():
            # Sheets leave unused stats blank, and JSON turns NaN into a blank too.
            unused = value in (None, "") and stat not in was_readable
            if stat in readable or unused or repr(old_values.get(stat)) == repr(value):
                continue
            kept = getattr(character, stat)
            text = (
                f"{character.name}’s {STAT_NAMES.get(stat, stat)} on the sheet is not a number "
                f"that Tablewarden can use, so it goes on with {kept}."
            )
            await self._tell_once(text, actor.uuid, stat, value, kept)
        if not actor.name.strip() and (earlier is None or earlier.name.strip()):
            text = f"{character.name}’s actor has a blank name, so Tablewarden keeps the old one."
            await self._tell_once(text, actor.uuid, character.name)

    async def _tell_once(self, text: str, *cause: object) -> None:
        """Tells the GM once for each cause, since every catch-up reports the same actor again."""
        await self._cache.tell_gm("failure", text, once=f"odd:{document_id(*cause)}")

    async def audit(self) -> None:
        """Checks every actor for lost changes, once the writer's copy of the world is current."""
        for actor in list(self._cache.actors.values()):
            await self._late_writes.audit(actor)
            await self.sheet_pools.follow(actor.uuid)

    async def follow_acknowledged(self) -> None:
        """Brings the ledger into line with what the writer's latest changes really landed."""
        for who in self._outbox.take_acknowledged():
            await self._follow_numbers(who)

    async def on_gone(self, who: str) -> None:
        self._cache.actors.pop(who, None)
        character = self._table.state.get(Character, who)
        if not (character and is_watched(character) and character.status != "retired"):
            return
        await self._table.submit(SetStatus(who=who, status="retired"))
        text = (
            f"{character.name}’s actor is gone, so the character is retired with its history. "
            "To carry on, add the new actor and use “Move sheets to another actor”."
        )
        # Deleting an NPC's token is routine.
        await self._table.submit(Report(topic="failure", text=text, queue=character.kind != "npc"))
