"""Dungeons & Dragons Fifth Edition, versions 5 and 6."""

from tablewarden.service.protocol.world import Actor, Json, Watch
from tablewarden.service.systems.dnd5e_cards import Dnd5eCards
from tablewarden.service.systems.documents import array, at, integer
from tablewarden.service.systems.profile import Profile
from tablewarden.service.systems.uses import Counter, remaining

_EFFECTIVE_MAX = "system.attributes.hp.effectiveMax"
_RECOVERY = "system.uses.recovery"


class Dnd5e(Profile):
    def path(self, actor: Actor, stat: str) -> str | None:
        if stat == "max_hp" and integer(actor.values.get(_EFFECTIVE_MAX)) is not None:
            return _EFFECTIVE_MAX
        return super().path(actor, stat)


def _is_daily(values: Json) -> bool:
    periods = [at(each, "period") for each in array(values.get(_RECOVERY))]
    return any(period in ("lr", "day", "dawn", "dusk") for period in periods)


PROFILE = Dnd5e(
    label="Dungeons & Dragons Fifth Edition",
    paths={
        "level": "system.details.level",
        "hp": "system.attributes.hp.value",
        "max_hp": "system.attributes.hp.max",
        "xp": "system.details.xp.value",
        "con": "system.abilities.con.value",
    },
    stored=("hp", "xp"),
    hp_floor=0,
    temporary_hp="system.attributes.hp.temp",
    original="flags.dnd5e.originalActor",
    cards=Dnd5eCards(),
    counters=(
        *(remaining(f"system.spells.spell{n}", label=f"Level {n} slot") for n in range(1, 10)),
        remaining("system.spells.pact", label="Pact slot"),
        Counter(
            "system.uses.spent", None, ("feat", "spell"), applies=_is_daily, needs=(_RECOVERY,)
        ),
    ),
    statuses={name: name for name in ("frightened", "unconscious", "dead")},
    also=Watch(paths=(_EFFECTIVE_MAX,)),
)
