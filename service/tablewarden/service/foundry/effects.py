"""Turns an outbox item into effects, in the terms of this world's game system."""

import hashlib
from dataclasses import dataclass, field
from html import escape

from tablewarden.rules import Action, Pool, rulebook_of
from tablewarden.service.foundry.sheet_paths import is_pool, points_at, writable
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol import effects as fx
from tablewarden.service.protocol.world import Actor
from tablewarden.service.storage.rows import Amounts, OutboxItem, Post, Revision

TEMPORARY_HP = "temporary_hp"
STAT_NAMES = {
    TEMPORARY_HP: "temporary HP",
    "hp": "HP",
    "max_hp": "maximum HP",
    "xp": "XP",
    "con": "Constitution",
}


def stat_name(cache: WorldCache, stat: str) -> str:
    pool = rulebook_of(cache.table.state).pools.get(stat) if is_pool(stat) else None
    return pool.many if pool else STAT_NAMES.get(stat, stat)


@dataclass
class Batch:
    """The effects of one entry, on their way."""

    item: OutboxItem
    effects: dict[str, fx.Effect] = field(default_factory=dict)
    revisions: dict[str, Revision] = field(default_factory=dict)
    by_hand: list[str] = field(default_factory=list)
    """What the game system cannot take, and no card says."""
    unapplied: Amounts = field(default_factory=dict)

    def next_id(self) -> str:
        return f"{self.item.entry}.{len(self.effects)}"

    def add(self, effect: fx.Effect) -> None:
        self.effects[effect.id] = effect

    def missed(self, who: str, stat: str, amount: int) -> None:
        if amount:
            missed = self.unapplied.setdefault(who, {})
            missed[stat] = missed.get(stat, 0) + amount


def batch_of(cache: WorldCache, item: OutboxItem, shifts: Amounts) -> Batch:
    """`shifts` are those of the item that are still due."""
    batch = Batch(item)
    marker = fx.Marker(epoch=cache.table.meta.epoch, entry=item.entry)
    for who, amounts in shifts.items():
        _shift(cache, batch, marker, who, amounts)
    for action in item.actions:
        _add_action(cache, batch, marker, action)
    for who, add in item.initiative.items():
        id, rolled = batch.next_id(), item.initiative_was.get(who)
        batch.add(fx.Initiative(id=id, document=who, marker=marker, add=add, rolled=rolled))

    # The card comes first: it is what the table is waiting to see.
    rest, dice = dict(batch.effects), tuple(fx.Die(**dict(die)) for die in item.dice)
    for revision in item.revisions:
        if not item.post:
            revision = revision.model_copy(update={"lines": (*revision.lines, *batch.by_hand)})
            batch.by_hand = []
        amend = fx.Amend(id=batch.next_id(), message=revision.message, dice=dice)
        batch.revisions[amend.id], dice = revision, ()
        batch.add(amend)
    if item.post:
        batch.add(_card(cache, batch, item.post, marker, dice))
    batch.effects = {id: e for id, e in batch.effects.items() if id not in rest} | rest
    return batch


def _shift(
    cache: WorldCache, batch: Batch, marker: fx.Marker, who: str, amounts: dict[str, int]
) -> None:
    character = batch.item.originals.get(who, who)
    actor, deltas = cache.actor(who) or cache.actor(character), []
    if actor and who in batch.item.damaged:
        # Counted as a shortfall of HP, the temporary hit points are what an undo gives back.
        absorbed = min(cache.temporary_hp(actor), -amounts.get("hp", 0))
        amounts = amounts | {"hp": amounts.get("hp", 0) + absorbed, TEMPORARY_HP: -absorbed}
        batch.missed(who, "hp", -absorbed)
        batch.missed(who, TEMPORARY_HP, absorbed)
    pools = writable(rulebook_of(cache.table.state), cache.profile)
    for stat, amount in amounts.items():
        if not amount or (is_pool(stat) and stat not in pools):
            continue
        if delta := actor and _delta(cache, actor, stat, amount, pools.get(stat)):
            deltas.append(delta)
        else:
            batch.missed(who, stat, amount)
            whose = f"{cache.name(character)}’s {stat_name(cache, stat)}"
            batch.by_hand.append(f"Change {whose} by {amount:+} on the sheet.")
    if deltas:
        batch.add(fx.Change(id=batch.next_id(), document=who, marker=marker, deltas=tuple(deltas)))


def _delta(
    cache: WorldCache, actor: Actor, stat: str, amount: int, pool: Pool | None
) -> fx.Delta | None:
    if pool and points_at(actor, pool.path) is None:
        return None
    if pool:  # It has no ceiling: a "max" beside it may be only what a game session starts with.
        return fx.Delta(name=stat, path=pool.path, amount=amount, floor=0)
    if stat == TEMPORARY_HP:
        return fx.Delta(name=stat, path=cache.profile.temporary_hp, amount=amount, floor=0)
    return cache.profile.delta(actor, stat, amount)


def _add_action(cache: WorldCache, batch: Batch, marker: fx.Marker, action: Action) -> None:
    who, name, id = action.who, cache.name(action.who), batch.next_id()
    if action.kind == "grant_item":
        item = document_id(who, action.what)
        batch.add(
            fx.Grant(id=id, document=who, source=action.what, item=item, present=not action.back)
        )
    elif action.kind == "act_now" and not action.back:
        batch.add(fx.Initiative(id=id, document=who, marker=marker))
    elif action.kind == "act_now":
        batch.by_hand.append(f"Move {name} back in the combat tracker.")
    elif action.back:
        batch.by_hand.append(f"Mark {name}’s regained use as spent on the sheet.")
    else:
        uses = cache.profile.uses(cache.actors[who]) if who in cache.actors else ()
        if use := next((use for use in uses if use.id == action.what), None):
            bounds = use.model_dump(include={"path", "amount", "floor", "ceiling_path"})
            delta = fx.Delta(name="use", **bounds)
            batch.add(fx.Change(id=id, document=use.document, marker=marker, deltas=(delta,)))
        else:
            batch.by_hand.append(f"Give {name} the use back on the sheet.")


def _card(
    cache: WorldCache, batch: Batch, post: Post, marker: fx.Marker, dice: tuple[fx.Die, ...]
) -> fx.Card:
    by_hand, batch.by_hand = batch.by_hand, []
    paragraphs = "".join(f'<p dir="auto">{_inert(line)}</p>' for line in (*post.lines, *by_hand))
    summary = {**post.summary, "by_hand": by_hand}
    whisper: tuple[str, ...] = ()
    if post.audience.users is not None:
        whisper = (*post.audience.users, *(cache.gms() if post.audience.gm else ())) or cache.gms()
    return fx.Card(
        id=batch.next_id(),
        message=announcement_id(marker.epoch, marker.entry),
        content=f'<div class="tablewarden-card">{paragraphs}</div>',
        speaker=post.speaker,
        whisper=tuple(dict.fromkeys(whisper)),
        entry=None if batch.item.undone else marker.entry,
        dice=dice,
        summary=fx.Summary.model_validate(summary) if post.summary else None,
    )


def _inert(text: str) -> str:
    """Foundry finds [[rolls]] and @Links[…] within one text node, so a name cannot hold one."""
    return escape(text).replace("[", "<span>[</span>")


def announcement_id(epoch: str, entry: int) -> str:
    return document_id(epoch, entry)


def document_id(*parts: object) -> str:
    """An id in Foundry's form that is the same every time, so that a repeat makes no copy."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
