"""Dungeons & Dragons Fourth Edition, 0.7.14 (Foundry 13) to 0.9 (Foundry 14).

Penalties go to each stat's `untyped` slot, which both versions add in. A typed slot takes the
larger of two values, and would swallow them.
"""

from collections.abc import Sequence

from tablewarden.rules import Condition
from tablewarden.service.protocol.effects import EffectChange
from tablewarden.service.protocol.world import Actor, Watch
from tablewarden.service.systems.dnd4e_cards import USE_TYPE, Dnd4eCards
from tablewarden.service.systems.documents import integer
from tablewarden.service.systems.profile import Profile
from tablewarden.service.systems.uses import Counter

_HP = "system.attributes.hp"
_HEALING_SURGES = "system.details.surges"
_INITIATIVE = "system.attributes.init"
_WILL = "system.defences.wil"
_LOWERED = {
    "reflex_sundered": "system.defences.ref",
    "fortitude_sundered": "system.defences.fort",
    "will_sundered": _WILL,
    "max_hp_lost": _HP,
    "healing_surges_lost": _HEALING_SURGES,
}
_SLOWED_SPEEDS = {"walk": 2, "charge": 2, "run": 4, "climb": 2, "swim": 2, "fly": 2, "burrow": 2}
_PINS = ("absolute", "floor", "ceil")


def _is_pinned(actor: Actor, stat: str) -> bool:
    """A fixed value or a bound stops a stat from following our penalty point for point."""
    absolute, floor, ceil = (integer(actor.values.get(f"{stat}.{pin}")) for pin in _PINS)
    return absolute is not None or bool(floor or ceil)


def _ours(actor: Actor, stat: str) -> int:
    return 0 if _is_pinned(actor, stat) else round(actor.applied.get(f"{stat}.untyped", 0))


def _own_value(actor: Actor, stat: str) -> int | None:
    """A stat as it would be without Tablewarden's effects."""
    value = integer(actor.values.get(f"{stat}.value"))
    return None if value is None else value - _ours(actor, stat)


def _lower(actor: Actor, stat: str, amount: int) -> list[EffectChange] | None:
    if _is_pinned(actor, stat):
        return None
    return [EffectChange(key=f"{stat}.untyped", value=-amount)] if amount > 0 else []


class Dnd4e(Profile):
    def stats(self, actor: Actor) -> dict[str, int]:
        stats = super().stats(actor)
        for maximum, stat in (("max_hp", _HP), ("max_healing_surges", _HEALING_SURGES)):
            if maximum in stats:
                stats[maximum] -= _ours(actor, stat)
        return stats

    def changes(
        self, condition: Condition, conditions: Sequence[Condition], actor: Actor
    ) -> list[EffectChange] | None:
        match condition.id:
            case name if name in _LOWERED:
                return _lower(actor, _LOWERED[name], condition.amount)
            case "slowed":
                return [
                    EffectChange(key=f"system.movement.{way}.ceil", type="override", value=speed)
                    for way, speed in _SLOWED_SPEEDS.items()
                ]
            case "initiative_halved" if (bonus := _own_value(actor, _INITIATIVE)) is not None:
                return _lower(actor, _INITIATIVE, bonus - bonus // 2)
            case "will_zero" if (will := _own_value(actor, _WILL)) is not None:
                sundered = sum(each.amount for each in conditions if each.id == "will_sundered")
                return _lower(actor, _WILL, will - sundered)
        return None


PROFILE = Dnd4e(
    label="Dungeons & Dragons Fourth Edition",
    paths={
        "level": "system.details.level",
        "hp": f"{_HP}.value",
        "max_hp": f"{_HP}.max",
        "xp": "system.details.exp",
        "con": "system.abilities.con.value",
        "healing_surges": f"{_HEALING_SURGES}.value",
        "max_healing_surges": f"{_HEALING_SURGES}.max",
    },
    stored=("level", "hp", "xp", "healing_surges"),
    temporary_hp="system.attributes.temphp.value",
    cards=Dnd4eCards(),
    pc_types=("Player Character",),
    counters=(
        Counter(
            "system.uses.value",
            "system.preparedMaxUses",
            ("power",),
            applies=lambda values: values.get("system.uses.per") == "day",
            needs=("system.uses.per",),
        ),
    ),
    statuses={name: name for name in ("dazed", "slowed", "weakened", "unconscious", "dead")},
    also=Watch(
        paths=(
            f"{_INITIATIVE}.value",
            f"{_WILL}.value",
            *(f"{stat}.{pin}" for stat in (*_LOWERED.values(), _INITIATIVE) for pin in _PINS),
        ),
        item_types=("power",),
        item_paths=(USE_TYPE,),
    ),
)
