"""Fourth Edition's chat messages: one roll for each target, and no flag that names its kind."""

import re

from tablewarden.rules import MAX_NAME, RollKind
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import markup, rolls, terms
from tablewarden.service.systems.card_format import Card, Change, Seat
from tablewarden.service.systems.cards import Cards
from tablewarden.service.systems.documents import array, at, integer, mapping, number, text
from tablewarden.service.systems.readings import Suggestion
from tablewarden.service.systems.rolls import Check

USE_TYPE = "system.useType"
_USAGES = {"atwill": "at_will", "encounter": "encounter", "daily": "daily"}
_HIT_WORDS = {
    "critical": "Critical Hit!",
    "hit": "Probable Hit!",
    "miss": "Probable Miss!",
    "fumble": "Critical Miss!",
}
_HITS = ("hit", "critical")
_DEATH_SAVE_DC = 10


def _target(roll: Json) -> Json:
    return mapping(at(roll, "options.multirollData"))


def _shown_defence(roll: Json) -> int | None:
    """The message holds the defence only where the GM lets the card show it: "AC 17"."""
    return integer(text(_target(roll).get("deftext")).rpartition(" ")[2])


def _save_dc(card: Card) -> int | None:
    """A save's flavor ends in its DC, in any language. One that skips the dialog has no other."""
    found = re.search(r"\([^\W\d]{2,3} (\d{1,3})\)$", card.text("flavor").strip()[-20:])
    return int(found[1]) if found else None


def _is_death_save(card: Card, check: Check) -> bool:
    """The system gives no other d20 a fumble range of its own."""
    ranged = number(at(check.die, "options.fumble")) not in (None, 0, 1)
    return ranged or "Death Saving Throw" in card.text("flavor")


def _crit_state(check: Check, face: int) -> str:
    if face >= (integer(at(check.die, "options.critical")) or 20):
        return "critical"
    fumble = integer(at(check.die, "options.fumble"))
    return "fumble" if face <= (1 if fumble is None else fumble) else ""


def _hit_state(change: Change) -> str:
    """Empty where the first roll does not settle it, since the defence is secret."""
    if natural := _crit_state(change.now, change.now.face):
        return natural
    if (defence := _shown_defence(change.first_roll)) is not None:
        return "hit" if change.now.total >= defence else "miss"
    was, gain = _target(change.first_roll).get("hitstate"), change.now.total - change.first.total
    if was == "hit" and gain >= 0:
        return "hit"
    return "miss" if was == "miss" and gain <= 0 else ""


def _restate_attack(card: Card, change: Change) -> list[str]:
    first = _target(change.first_roll)
    was = now = text(first.get("hitstate"))
    state: Json = {"total": change.now.total}
    if first.get("critstate") != "immune":
        state["critstate"] = _crit_state(change.now, change.now.face)
        now = was and _hit_state(change)
        words = first.get("hittext") if now == was else _HIT_WORDS.get(now, "")
        state |= {"hitstate": now, "hittext": words}
    copies = array(at(card.message, "flags.dnd4e.multi-attack-roll.multirollData"))
    for target in (_target(change.seat.roll), *copies[change.seat.place :][:1]):
        mapping(target).update(state)
    if now == was or (now and (now in _HITS) == (was in _HITS)):
        return []
    name = markup.label(text(first.get("target"))) or "the target"
    counted = f"The system applied the effects of a {'hit' if was in _HITS else 'miss'} on {name}."
    if now:
        return [f"{counted} Change them by hand."]
    return [f"{counted} Compare the new total with the defence, and change them if need be."]


def _save_result(check: Check, dc: int, dying: bool) -> str:
    if dying and check.total >= (integer(at(check.die, "options.critical")) or 20):
        return "a recovery"
    return "a success" if check.total >= dc else "a failure"


class Dnd4eCards(Cards):
    def is_damage(self, card: Card, roll: Json) -> bool:
        options = mapping(roll.get("options"))
        return "hitTypeDamage" in options or bool(options.get("hitTypeHealing"))

    def label(self, card: Card, seat: Seat) -> str:
        title = markup.label(card.text("flavor").partition("<br")[0])
        # Targets go by number, because modules mask their names on the card.
        target = f", target {seat.place + 1}" if len(card.rolls) > 1 else ""
        return title[: MAX_NAME - len(target)] + target

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        if _target(seat.roll):
            return _shown_defence(seat.roll)
        if _is_death_save(card, check):
            return _DEATH_SAVE_DC
        return integer(at(check.die, "options.target")) or _save_dc(card)

    def kind(self, card: Card, seat: Seat, check: Check) -> RollKind:
        if _target(seat.roll) or card.text("flavor").startswith("Attack Roll"):
            return "attack"
        if _is_death_save(card, check) or _save_dc(card) is not None:
            return "save"
        return super().kind(card, seat, check)

    def margins(self, card: Card, seat: Seat, check: Check, kind: RollKind) -> dict[int, int]:
        if kind != "attack":
            return {}
        if _target(seat.roll).get("critstate") == "immune":
            return rolls.natural_margins(lambda _: False)
        results = {"critical": True, "fumble": False}
        return rolls.natural_margins(lambda face: results.get(_crit_state(check, face)))

    def is_initiative(self, card: Card) -> bool:
        """A roll from the sheet has no flag. Its formula tells it in any language."""
        if any("@init" in array(at(roll, "options.parts")) for roll in card.rolls[:1]):
            return True
        words = ("rolls for initiative!", "re-rolls initiative!")
        return super().is_initiative(card) or card.text("flavor").endswith(words)

    def suggestions(self, card: Card, actor: Actor | None) -> tuple[Suggestion, ...]:
        healing = [roll for roll in card.rolls if at(roll, "options.hitTypeHealing")]
        if not healing or (hp := int(terms.total(healing[0]))) <= 0:
            return ()
        title = markup.label(card.text("flavor"))
        command: Json = {"do": "vitality.heal", "hp": hp}
        powers = [i for i in (actor.items if actor else ()) if title.startswith(f"{i.name} - ")]
        name = max((power.name for power in powers), key=len, default=title.partition(" - ")[0])
        usages = {text(power.values.get(USE_TYPE)) for power in powers if power.name == name}
        if len(usages) == 1 and (usage := _USAGES.get(usages.pop())):
            command["usage"] = usage
        return (Suggestion(command=command, subject=name),)

    def update_d20_card(self, card: Card, change: Change) -> list[str]:
        advice = self.update_card(card, change)
        if _target(change.first_roll):
            return advice + _restate_attack(card, change)
        dc = self.dc(card, change.seat, change.first)
        if dc is None or self.kind(card, change.seat, change.first) != "save":
            return advice
        dying = _is_death_save(card, change.first)
        was, now = (_save_result(each, dc, dying) for each in (change.first, change.now))
        if was != now:
            fix = "Correct the death saves" if dying else "End or restore the effect"
            advice.append(f"The system counted this save as {was}; it is now {now}. {fix} by hand.")
        return advice
