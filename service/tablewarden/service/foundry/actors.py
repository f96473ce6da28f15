"""Actors as Foundry reports them: their stats are followed, and hand edits are accounted for."""

from typing import Any

from tablewarden.rules.common.notices import Report
from tablewarden.rules.core.records import Character
from tablewarden.rules.display import Choice
from tablewarden.rules.sight import Viewer
from tablewarden.service.foundry.effects import document_id
from tablewarden.service.foundry.late_writes import LateWrites
from tablewarden.service.foundry.mirrors import Wrote, wrote
from tablewarden.service.foundry.outbox import Outbox
from tablewarden.service.foundry.stage import Stage, flag, identity, is_watched, nest
from tablewarden.service.protocol.world import Actor
from tablewarden.service.storage.rows import Seen
from tablewarden.service.table import Author
from tablewarden.service.views.board import Board


class Actors:
    def __init__(self, stage: Stage, outbox: Outbox, board: Board) -> None:
        self._stage, self._table, self._outbox, self._board = stage, stage.table, outbox, board
        self.late_writes = LateWrites(stage, outbox)

    async def hear(
        self, actor: Actor, flag_editor: str | None = None, editor: str | None = None
    ) -> None:
        stage, who = self._stage, actor.uuid
        character = self._table.state.get(Character, who)
        if character is None or not is_watched(character):
            return
        earlier, stage.actors[who] = stage.actors.get(who), actor
        await self.late_writes.hear(actor, earlier)
        if stage.paused:
            return

        unlanded = sum(chores.shifts[who].get("hp", 0) for chores in self._outbox.owed_to(who))
        hp_before = stage.profile.stats(earlier).get("hp") if earlier else character.hp - unlanded
        await self.follow(who)
        hp = stage.profile.stats(actor).get("hp")
        if hp is not None and hp <= 0 < (hp_before or 0):
            await self._table.submit({"do": "character.drop", "who": who})
        if character.has_sheets:
            await self._account_for_edits(actor, flag_editor)
            uses = stage.profile.uses(actor)
            self._board.offer_uses(who, tuple(Choice(value=u.id, label=u.label) for u in uses))
            self._outbox.check_mirror(who)

    async def follow(self, who: str) -> None:
        """The ledger's stats are the actor's, plus our own changes that are still on their way."""
        actor, character = self._stage.actors.get(who), self._table.state.get(Character, who)
        if actor is None or character is None:
            return
        if any(chores.undoes for chores in self._outbox.owed_to(who)):
            return  # How much an undo gives back is known only once it has landed.
        coming = self._outbox.on_the_way(actor)
        stats = {s: n + coming.get(s, 0) for s, n in self._stage.profile.stats(actor).items()}
        seen = identity(actor) | stats
        if changes := {k: v for k, v in seen.items() if k != "who" and v != getattr(character, k)}:
            await self._table.submit({"do": "character.update", "who": who, **changes})

    async def follow_settled(self) -> None:
        for who in self._outbox.take_settled():
            await self.follow(who)

    async def lose(self, who: str) -> None:
        self._stage.actors.pop(who, None)
        character = self._table.state.get(Character, who)
        if character and is_watched(character) and character.status != "retired":
            await self._table.submit({"do": "character.status", "who": who, "status": "retired"})
            text = (
                f"{character.name}’s actor is gone, so the character is retired with its history. "
                "To carry on, add the new actor and use “Move sheets to another actor”."
            )
            await self._table.submit(Report(topic="failure", text=text))

    # Hand edits

    async def _account_for_edits(self, actor: Actor, editor: str | None) -> None:
        written = wrote(actor)
        if written and not self.late_writes.has_old_mirror(actor):
            await self._system_fields(actor, written)
        if editor or (written and flag(actor, "mirror").get("sheets") != written.sheets):
            await self._flags(actor, written, editor)
            self._outbox.check_mirror(actor.uuid, again=True)

    async def _system_fields(self, actor: Actor, written: Wrote) -> None:
        """An edit of a field that the game system also keeps is what its profile says it means."""
        table, profile, who = self._table, self._stage.profile, actor.uuid
        mirror = flag(actor, "mirror")
        stamp = f"{mirror.get('epoch')}:{mirror.get('entry')}"
        seen = table.memo.seen.get(who)
        known = dict(seen.fields if seen and seen.stamp == stamp else written.fields)
        for name, now in profile.read_sheet(actor).items():
            if known.get(name, now) == now:
                continue
            command: dict[str, Any] = profile.edited(name, known[name], now) or {
                "do": "adjust",
                "set": nest({name: now}),
                "note": "Edited on the character sheet",
            }
            known[name] = now
            memo = {"seen": table.memo.seen | {who: Seen(stamp=stamp, fields=known)}}
            await table.submit(command | {"who": who}, Author(name="The sheet"), memo=memo)
            self._outbox.check_mirror(who, again=True)

    async def _flags(self, actor: Actor, written: Wrote | None, editor: str | None) -> None:
        """A GM's edit of our flags is an adjustment. Anyone else's is put back, and reported."""
        user = next((user for user in self._table.memo.users if user.id == editor), None)
        mirror = flag(actor, "mirror")
        id = f"flags:{document_id(actor.uuid, mirror)}" if mirror else None
        sheets = mirror.get("sheets")
        if user and user.gm and written and isinstance(sheets, dict):
            edits = {
                f"{ruleset}.{name}": value
                for ruleset, fields in sheets.items()
                if isinstance(fields, dict)
                for name, value in fields.items()
                if value != written.sheets.get(ruleset, {}).get(name, value)
            }
            if edits:
                adjust = {"do": "adjust", "who": actor.uuid, "set": nest(edits)}
                await self._table.submit(adjust, Author(Viewer(user.id, True), user.name), id=id)
        elif not (user and user.gm):
            text = (
                f"{user.name if user else 'Someone'} edited Tablewarden’s flags on {actor.name}. "
                "They were put back to what the ledger says, and no balance changed."
            )
            await self._table.submit(Report(topic="edit", text=text), id=id)
