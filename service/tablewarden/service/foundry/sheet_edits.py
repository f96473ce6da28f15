"""Hand edits of the fields that both a ruleset and the game system's own sheet keep."""

from tablewarden.rules import (
    Adjust,
    Character,
    Command,
    Viewer,
    listed,
    read_only,
    rulebook_of,
    titled,
)
from tablewarden.service.foundry.editors import name_of, with_authority
from tablewarden.service.foundry.mirror_queue import MirrorQueue
from tablewarden.service.foundry.mirrors import sheet_values, stamp_of, system_fields, wrote
from tablewarden.service.foundry.released_mirrors import adopt_fields
from tablewarden.service.foundry.system_fields import as_fields, read_fields
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.world import Actor, User
from tablewarden.service.storage.rows import Seen
from tablewarden.service.tables.table import Author


class SheetEdits:
    def __init__(self, cache: WorldCache, mirrors: MirrorQueue) -> None:
        self._cache, self._table, self._mirrors = cache, cache.table, mirrors

    async def on_actor(self, actor: Actor, earlier: Actor | None, editor: User | None) -> None:
        await self._follow_settings(actor, editor)
        if not (now := self._read(actor)):
            return
        changed = earlier is None or self._read(earlier) != now
        adopt_fields(self._table, actor)
        known = self._accounted_for(actor)
        if not (known or changed):
            known = self._before_rules_were_off(actor) or known
        if known is not None:
            await self._account(actor, known, now, editor)
            await self._forget_older_mirrors(actor)
            if changed and known.keys() - now.keys():
                await self._overwrite(actor, "has a value that the rules do not allow")
        elif changed and actor.uuid in self._table.meta.written:
            await self._overwrite(actor, "does not match the ledger")

    def _read(self, actor: Actor) -> dict[str, int]:
        return read_fields(rulebook_of(self._table.state), self._cache.profile, actor)

    async def _follow_settings(self, actor: Actor, editor: User | None) -> None:
        if not (settings := self._cache.profile.followed(actor)):
            return
        tx = read_only(self._table.state)
        values = sheet_values(tx, tx.character(actor.uuid))
        player = name_of(editor) if editor and not editor.gm else ""
        for name, new in as_fields(tx.rulebook, settings).items():
            if values.get(name, new) != new:
                command = self._command(actor, name, 0, new, player)
                await self._table.submit(command, with_authority(editor))

    def _accounted_for(self, actor: Actor) -> dict[str, int] | None:
        """The fields as the actor's mirror left them, with the edits that are known since."""
        meta, written = self._table.meta, wrote(actor)
        if written is None:
            return None
        seen = meta.seen.get(actor.uuid)
        if seen and seen.stamp == stamp_of(actor):
            return seen.fields
        if not written.fields_id:
            return {}
        records = meta.written.get(actor.uuid, ())
        return next(
            (record.fields for record in records if record.stamp == written.fields_id), None
        )

    def _before_rules_were_off(self, actor: Actor) -> dict[str, int] | None:
        """The fields as last written, for a sheet that was played on while its rules were off."""
        meta, character = self._table.meta, self._table.state.the(Character, actor.uuid)
        records, seen = meta.written.get(actor.uuid), meta.seen.get(actor.uuid)
        if not (records and system_fields(self._cache, character, actor)[1]):
            return None
        return seen.fields if seen and seen.stamp == stamp_of(actor) else records[-1].fields

    async def _account(
        self, actor: Actor, known: dict[str, int], now: dict[str, int], editor: User | None
    ) -> None:
        """A GM's edit is a correction. A player's is play, or else stands until the GM answers."""
        table, player = self._table, "" if editor and editor.gm else name_of(editor)
        for name in [name for name in now if known.get(name, now[name]) != now[name]]:
            command = self._command(actor, name, known[name], now[name], player)
            author = with_authority(editor)
            if editor and player and command.may != "gm":
                author = Author(Viewer(editor.id), editor.name)
            known = known | {name: now[name]}
            seen = table.meta.seen | {actor.uuid: Seen(stamp=stamp_of(actor), fields=known)}
            await table.submit(command, author, meta={"seen": seen})
            self._mirrors.resend(actor.uuid)

    def _command(self, actor: Actor, name: str, old: int, new: int | None, player: str) -> Command:
        tx, (ruleset, _, field) = read_only(self._table.state), name.partition(".")
        meant = tx.rulebook.rulesets[ruleset].edit_command(tx, actor.uuid, field, old, new, player)
        return meant or Adjust(who=actor.uuid, set={ruleset: {field: new}})

    async def _forget_older_mirrors(self, actor: Actor) -> None:
        """Saves at once: after a crash, an edit can be read only against the actor's mirror."""
        table, written = self._table, wrote(actor)
        records = table.meta.written.get(actor.uuid, ())
        ids = [record.stamp for record in records]
        if written and written.fields_id in ids:
            newer = records[ids.index(written.fields_id) :]
            table.remember(written=table.meta.written | {actor.uuid: newer})
            await table.save()

    async def _overwrite(self, actor: Actor, problem: str) -> None:
        """What cannot be read as an edit gives way to the ledger, and the GM gets both numbers."""
        character = self._table.state.the(Character, actor.uuid)
        found = self._read(actor)
        _, wanted = system_fields(self._cache, character, actor)
        differences = [
            f"{titled(name.partition('.')[2]).lower()} {found.get(name, '?')} → {number}"
            for name, number in wanted.items()
            if found.get(name) != number
        ]
        if differences:
            text = f"{character.name}’s sheet {problem}, so it was put back: {listed(differences)}."
            await self._cache.tell_gm("edit", text)
            self._mirrors.resend(actor.uuid)
