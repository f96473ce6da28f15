"""Dungeons & Dragons Fourth Edition, 0.7.14 (Foundry 13) to 0.9 (Foundry 14).

Its chat messages have one roll for each target, and no flag that names their kind.

Penalties go to each stat's `untyped` slot, which both versions add in. A typed slot takes the
larger of two values, and would swallow them.
"""

import re
from collections.abc import Sequence

from tablewarden.rules import MAX_NAME, MAX_NUMBER, Condition, Deed, Healing, RollKind, Usage
from tablewarden.service.protocol.effects import EffectChange
from tablewarden.service.protocol.world import Actor, Json, Watch
from tablewarden.service.systems import markup, rolls, terms
from tablewarden.service.systems.card_format import ChatCard, RollEdit, StoredRoll
from tablewarden.service.systems.cards import Cards
from tablewarden.service.systems.documents import array, at, integer, mapping, number, text
from tablewarden.service.systems.profile import Profile, UseCounter
from tablewarden.service.systems.rolls import ParsedRoll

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

_USE_TYPE = "system.useType"
_USAGES: dict[str, Usage] = {"atwill": "at_will", "encounter": "encounter", "daily": "daily"}
_HIT_WORDS = {
    "critical": "Critical Hit!",
    "hit": "Probable Hit!",
    "miss": "Probable Miss!",
    "fumble": "Critical Miss!",
}
_HITS = ("hit", "critical")
_DEATH_SAVE_DC = 10


# Chat messages


def _target(roll: Json) -> Json:
    return mapping(at(roll, "options.multirollData"))


def _shown_defence(roll: Json) -> int | None:
    """The message holds the defence only where the GM lets the card show it: "AC 17"."""
    return integer(text(_target(roll).get("deftext")).rpartition(" ")[2])


def _save_dc(card: ChatCard) -> int | None:
    """A save's flavor ends in its DC, in any language. One that skips the dialog has no other."""
    found = re.search(r"\([^\W\d]{2,3} (\d{1,3})\)$", card.text("flavor").strip()[-20:])
    return int(found[1]) if found else None


def _is_death_save(card: ChatCard, parsed: ParsedRoll) -> bool:
    """The system gives no other d20 a fumble range of its own."""
    ranged = number(at(parsed.die, "options.fumble")) not in (None, 0, 1)
    return ranged or "Death Saving Throw" in card.text("flavor")


def _crit_state(parsed: ParsedRoll, face: int) -> str:
    if face >= (integer(at(parsed.die, "options.critical")) or 20):
        return "critical"
    fumble = integer(at(parsed.die, "options.fumble"))
    return "fumble" if face <= (1 if fumble is None else fumble) else ""


def _hit_state(edit: RollEdit) -> str:
    """Empty where the first roll does not tell, since the defence is secret."""
    if natural := _crit_state(edit.now, edit.now.face):
        return natural
    if (defence := _shown_defence(edit.first_roll)) is not None:
        return "hit" if edit.now.total >= defence else "miss"
    was, gain = _target(edit.first_roll).get("hitstate"), edit.now.total - edit.first.total
    if was == "hit" and gain >= 0:
        return "hit"
    return "miss" if was == "miss" and gain <= 0 else ""


def _update_attack(card: ChatCard, edit: RollEdit) -> list[str]:
    first = _target(edit.first_roll)
    was = now = text(first.get("hitstate"))
    state: Json = {"total": edit.now.total}
    if first.get("critstate") != "immune":
        state["critstate"] = _crit_state(edit.now, edit.now.face)
        now = _hit_state(edit) if was else ""
        words = first.get("hittext") if now == was else _HIT_WORDS.get(now, "")
        state |= {"hitstate": now, "hittext": words}
    copies = array(at(card.message, "flags.dnd4e.multi-attack-roll.multirollData"))
    _target(edit.stored.roll).update(state)
    if edit.stored.place < len(copies):
        mapping(copies[edit.stored.place]).update(state)
    if now == was or (now and (now in _HITS) == (was in _HITS)):
        return []
    name = markup.label(text(first.get("target"))) or "the target"
    counted = f"The system applied the effects of a {'hit' if was in _HITS else 'miss'} on {name}."
    if now:
        return [f"{counted} Change them by hand."]
    return [f"{counted} Compare the new total with the defence, and change them if need be."]


def _save_result(parsed: ParsedRoll, dc: int, dying: bool) -> str:
    if dying and parsed.total >= (integer(at(parsed.die, "options.critical")) or 20):
        return "a recovery"
    return "a success" if parsed.total >= dc else "a failure"


class Dnd4eCards(Cards):
    def is_damage(self, card: ChatCard, roll: Json) -> bool:
        options = mapping(roll.get("options"))
        return "hitTypeDamage" in options or bool(options.get("hitTypeHealing"))

    def label(self, card: ChatCard, stored: StoredRoll) -> str:
        title = markup.label(card.text("flavor").partition("<br")[0])
        # Targets go by number, because modules mask their names on the card.
        target = f", target {stored.place + 1}" if len(card.rolls) > 1 else ""
        return title[: MAX_NAME - len(target)] + target

    def dc(self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll) -> int | None:
        if _target(stored.roll):
            return _shown_defence(stored.roll)
        if _is_death_save(card, parsed):
            return _DEATH_SAVE_DC
        return integer(at(parsed.die, "options.target")) or _save_dc(card)

    def kind(self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll) -> RollKind:
        if _target(stored.roll) or card.text("flavor").startswith("Attack Roll"):
            return "attack"
        if _is_death_save(card, parsed) or _save_dc(card) is not None:
            return "save"
        return super().kind(card, stored, parsed)

    def margins(
        self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll, kind: RollKind
    ) -> dict[int, int]:
        if kind != "attack":
            return {}
        if _target(stored.roll).get("critstate") == "immune":
            return rolls.natural_margins(lambda _: False)
        results = {"critical": True, "fumble": False}
        return rolls.natural_margins(lambda face: results.get(_crit_state(parsed, face)))

    def is_initiative(self, card: ChatCard) -> bool:
        """A roll from the sheet has no flag. Its formula tells it in any language."""
        if card.rolls and "@init" in array(at(card.rolls[0], "options.parts")):
            return True
        words = ("rolls for initiative!", "re-rolls initiative!")
        return super().is_initiative(card) or card.text("flavor").endswith(words)

    def deeds(self, card: ChatCard, actor: Actor | None) -> tuple[Deed, ...]:
        healing = [roll for roll in card.rolls if at(roll, "options.hitTypeHealing")]
        if not healing or not 0 < (hp := int(terms.total(healing[0]))) <= MAX_NUMBER:
            return ()
        title = markup.label(card.text("flavor"))
        powers = [i for i in (actor.items if actor else ()) if title.startswith(f"{i.name} - ")]
        name = max((power.name for power in powers), key=len, default=title.partition(" - ")[0])
        usages = {text(power.values.get(_USE_TYPE)) for power in powers if power.name == name}
        usage = _USAGES.get(usages.pop()) if len(usages) == 1 else None
        return (Healing(name[:MAX_NAME], hp, usage),)

    def update_d20_card(self, card: ChatCard, edit: RollEdit) -> list[str]:
        advice = self.update_card(card, edit)
        if _target(edit.first_roll):
            return advice + _update_attack(card, edit)
        dc = self.dc(card, edit.stored, edit.first)
        if dc is None or self.kind(card, edit.stored, edit.first) != "save":
            return advice
        dying = _is_death_save(card, edit.first)
        was, now = (_save_result(each, dc, dying) for each in (edit.first, edit.now))
        if was != now:
            fix = "Correct the death saves" if dying else "End or restore the effect"
            advice.append(f"The system counted this save as {was}; it is now {now}. {fix} by hand.")
        return advice


# Actors


def _is_pinned(actor: Actor, stat: str) -> bool:
    """A fixed value or a bound stops a stat from following our penalty point for point."""
    absolute, floor, ceil = (integer(actor.values.get(f"{stat}.{pin}")) for pin in _PINS)
    return absolute is not None or bool(floor or ceil)


def _ours(actor: Actor, stat: str) -> int:
    """What Tablewarden's effects add to a stat."""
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
        return super().changes(condition, conditions, actor)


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
        UseCounter(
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
        item_paths=(_USE_TYPE,),
    ),
)
