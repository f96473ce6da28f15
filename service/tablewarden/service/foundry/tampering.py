"""Hand edits of what only Tablewarden should write on an actor: its flags and effects."""

import time
from collections import defaultdict, deque

from tablewarden.rules import listed, read_only
from tablewarden.service.foundry.editors import name_of, with_authority
from tablewarden.service.foundry.effects import document_id
from tablewarden.service.foundry.flags import flag, stray_flags
from tablewarden.service.foundry.mirror_queue import MirrorQueue
from tablewarden.service.foundry.mirrors import conditions_of, wrote
from tablewarden.service.foundry.world import WorldCache, nest
from tablewarden.service.protocol.world import Actor, Json, User
from tablewarden.service.systems.documents import mapping

MOST_RETURNS, RETURN_SECONDS = 5, 10
"""Another module may remove an effect each time that it appears, and the two must not loop."""


class FlagEdits:
    """A GM's edit of a balance is an adjustment. All else is put back."""

    def __init__(self, cache: WorldCache, mirrors: MirrorQueue) -> None:
        self._cache, self._table, self._mirrors = cache, cache.table, mirrors

    async def on_actor(
        self, actor: Actor, earlier: Actor | None, editor: User | None, mirror_edited: bool
    ) -> None:
        written, mirror = wrote(actor), flag(actor, "mirror")
        shown = _by_field(mapping(mirror.get("sheets")))
        copy = _by_field(dict(written.sheets)) if written else {}
        # An unlinked token's flag shows its base actor's fields too, so extras prove nothing.
        mirror_edited |= any(shown.get(name) != value for name, value in copy.items())
        old_strays = stray_flags(earlier) if earlier else set()
        if not (mirror_edited or stray_flags(actor) - old_strays):
            return

        # The actor may be reported again before the mirror that answers this has landed.
        id = f"flags:{document_id(actor.uuid, mirror)}" if mirror and mirror_edited else None
        if not (editor and editor.gm):
            text = (
                f"{name_of(editor)} edited Tablewarden’s flags on "
                f"{self._cache.name(actor.uuid)}. "
                "They were put back to what the ledger says, and no balance changed."
            )
            await self._cache.tell_gm("edit", text, once=id)
        elif written and (edits := {k: v for k, v in shown.items() if v != copy.get(k)}):
            adjust = {"do": "adjust", "who": actor.uuid, "set": nest(edits)}
            await self._table.submit(adjust, with_authority(editor), id=id)
        self._mirrors.resend(actor.uuid)


def _by_field(sheets: Json) -> Json:
    return {
        f"{ruleset}.{name}": value
        for ruleset, fields in sheets.items()
        for name, value in mapping(fields).items()
    }


class EffectEdits:
    """A condition's effect that is deleted, disabled or changed returns, and the GM is told."""

    def __init__(self, cache: WorldCache, mirrors: MirrorQueue) -> None:
        self._cache, self._table, self._mirrors = cache, cache.table, mirrors
        self._returns: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=MOST_RETURNS))

    async def on_actor(self, actor: Actor, earlier: Actor | None, editor: User | None) -> None:
        if actor.effects is None:
            return
        lost = self._lost(actor.uuid, actor.effects)
        if not (lost or (editor and earlier and earlier.applied != actor.applied)):
            return
        tx = read_only(self._table.state)
        character = tx.character(actor.uuid)
        wanted = self._cache.profile.effects(conditions_of(tx, character), actor)
        names = listed(f"“{effect.name}”" for effect in wanted if effect.key in lost)
        if lost and not names:
            return  # The conditions have ended.

        outcome = "It was put back. To end a condition, adjust the balance that causes it."
        if self._may_return(actor.uuid):
            self._mirrors.resend(actor.uuid)
        else:
            outcome = "That keeps happening, so it now returns only with their next change."
        if editor or earlier is None:
            deed = (
                f"removed or disabled {names}" if names else "edited one of Tablewarden’s effects"
            )
            text = f"{name_of(editor)} {deed} on {character.name}. {outcome}"
            await self._cache.tell_gm("edit", text)

    def _lost(self, who: str, effects: tuple[str, ...]) -> set[str]:
        """The table's meta keeps what an actor last showed, for a removal while no GM is online."""
        shown = dict(self._table.meta.effects)
        had = shown.pop(who, ())
        if had != effects:
            self._table.remember(effects=shown | {who: effects} if effects else shown)
        return set(had) - set(effects)

    def _may_return(self, who: str) -> bool:
        returns, now = self._returns[who], time.monotonic()
        if len(returns) == MOST_RETURNS and now - returns[0] < RETURN_SECONDS:
            return False
        returns.append(now)
        return True
