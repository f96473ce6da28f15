"""Conditions as Active Effects."""

from collections.abc import Sequence
from html import escape

from tablewarden.rules import Condition
from tablewarden.service.protocol.effects import ActiveEffect, EffectChange

_ICONS = {
    "aberrant_eyes": "eye",
    "anima_aura": "aura",
    "energy_bleed": "lightning",
    "energy_emissions": "radiation",
    "taken_out": "falling",
    "reflex_sundered": "net",
    "fortitude_sundered": "shield",
    "will_sundered": "silenced",
    "save_disadvantage": "downgrade",
    "dazed": "daze",
    "slowed": "frozen",
    "initiative_halved": "clockwork",
    "weakened": "degen",
    "frightened": "terror",
    "will_zero": "stoned",
    "unconscious": "unconscious",
    "dead": "skull",
    "max_hp_lost": "blood",
    "healing_surges_lost": "heal",
}
_ALWAYS_MECHANICAL = ("save_disadvantage", "slowed", "initiative_halved", "weakened", "will_zero")
BY_HAND = "Apply this by hand."


def active_effect(
    condition: Condition, status: str | None, changes: Sequence[EffectChange] | None
) -> ActiveEffect:
    """`status` is the game system's own, and `changes` is None where it cannot take them."""
    has_numbers = condition.amount or (condition.id in _ALWAYS_MECHANICAL and not status)
    note = BY_HAND if has_numbers and changes is None else ""
    return ActiveEffect(
        key=condition.id,
        name=condition.label,
        description=f"{escape(condition.text, quote=False)} {note}".strip(),
        img=f"icons/svg/{_ICONS.get(condition.id, 'hazard')}.svg",
        statuses=(status or f"tablewarden-{condition.id}",),
        changes=tuple(changes or ()),
    )
