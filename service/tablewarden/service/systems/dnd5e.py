"""Dungeons & Dragons Fifth Edition, versions 5 and 6.

The system works out hits and criticals from the roll each time that it draws a card.
"""

from tablewarden.service.protocol.world import Actor, Json, Watch
from tablewarden.service.systems.cards import Card, Cards, Change, Seat
from tablewarden.service.systems.dice import Check
from tablewarden.service.systems.documents import array, at, integer, mapping
from tablewarden.service.systems.profile import Profile
from tablewarden.service.systems.uses import Counter, remaining

_NOT_TESTS = ("damage", "healing", "hitDie", "hitPoints", "recharge")
_ADVANTAGE_MODES = {"normal": 0, "advantage": 1, "disadvantage": -1}
_EFFECTIVE_MAX = "system.attributes.hp.effectiveMax"
_RECOVERY = "system.uses.recovery"


def _kinds(card: Card) -> set[str]:
    """Version 5 names a roll's kind in a flag, and version 6 in the message's type and data."""
    return {card.text(path) for path in ("flags.dnd5e.roll.type", "type", "system.type")}


def _death_save(check: Check, dc: int) -> str:
    natural = {20: "a return to 1 hit point", 1: "two failures"}
    return natural.get(check.d20, "a success" if check.total >= dc else "a failure")


class Dnd5eCards(Cards):
    def seats(self, card: Card) -> list[Seat]:
        return super().seats(card) if _kinds(card).isdisjoint(_NOT_TESTS) else []

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        return integer(at(seat.roll, "options.target"))

    def restate(self, card: Card, change: Change) -> list[str]:
        advice = super().restate(card, change)
        for holder in (change.seat.roll, change.now.die):
            if "advantageMode" in (options := mapping(holder.get("options"))):
                options["advantageMode"] = _ADVANTAGE_MODES[change.now.mode]
        if "death" in _kinds(card):
            dc = self.dc(card, change.seat, change.now) or 10
            was, now = _death_save(change.first, dc), _death_save(change.now, dc)
            if was != now:
                advice.append(
                    f"The sheet counted this death save as {was}, and it is now {now}. "
                    "Correct the sheet by hand."
                )
        return advice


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
