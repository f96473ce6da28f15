"""Pathfinder Second Edition, versions 7 and 8. The system's own hero points are left alone."""

import re
from collections.abc import Sequence

from tablewarden.rules import MAX_NUMBER, Condition, RollKind
from tablewarden.service.protocol.effects import ActiveEffect
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import markup
from tablewarden.service.systems.card_format import Card, Change, Seat
from tablewarden.service.systems.cards import Cards
from tablewarden.service.systems.documents import array, at, integer, mapping, text, tidy
from tablewarden.service.systems.profile import Profile
from tablewarden.service.systems.rolls import D20_FACES, Check
from tablewarden.service.systems.tokenbar import Degree
from tablewarden.service.systems.uses import remaining

_OUTCOMES: tuple[Degree, ...] = ("criticalFailure", "failure", "success", "criticalSuccess")
_SUCCESS = _OUTCOMES.index("success")
_CHECK_WORDS = ("Critical Failure", "Failure", "Success", "Critical Success")
_ATTACK_WORDS = ("Critical Miss", "Miss", "Hit", "Critical Hit")
_KINDS: dict[str, RollKind] = {
    "attack-roll": "attack",
    "spell-attack-roll": "attack",
    "saving-throw": "save",
    "initiative": "initiative",
    "flat-check": "flat",
}
_LEAST_MARGINS = (-MAX_NUMBER, -9, 0, 10)
"""The margin at which each degree starts, before the die's face counts."""


def _context(card: Card) -> Json:
    return mapping(at(card.message, "flags.pf2e.context"))


def _within(degree: int) -> int:
    return max(0, min(3, degree))


def _degrees(check: Check, dc: int, context: Json) -> tuple[int, int]:
    return _degrees_at(check.face, check.total - dc, context)


def _degrees_at(face: int, margin: float, context: Json) -> tuple[int, int]:
    """The degree of success, before and after the character's own adjustments."""
    degree = (margin > -10) + (margin >= 0) + (margin >= 10)
    degree = _within(degree + (face == 20) - (face == 1))
    for key in ("all", _OUTCOMES[degree]):
        amount = at(context, f"dosAdjustments.{key}.amount")
        if amount in _OUTCOMES:
            return degree, _OUTCOMES.index(amount)
        if (steps := integer(amount)) and _within(degree + steps) != degree:
            return degree, _within(degree + steps)
    return degree, degree


def _least_margin(face: int, context: Json) -> int:
    """The margin from which on a face succeeds."""
    least = MAX_NUMBER
    for margin in reversed(_LEAST_MARGINS):
        if _degrees_at(face, margin, context)[1] < _SUCCESS:
            break
        least = margin
    return least


def _restate_result(card: Card, change: Change, dc: int) -> None:
    """Edits the result line in place, so that each part keeps its own visibility."""
    context = _context(card)
    degrees = _degrees(change.now, dc, context)
    as_first = degrees == _degrees(change.first, dc, context)
    words = _ATTACK_WORDS if at(context, "dc.scope") == "attack" else _CHECK_WORDS
    plain, final = degrees
    with card.editing("flavor") as flavor:
        for line in flavor.find("degree-of-success"):
            for part in line.descendants():
                if "unadjusted" in part.classes:
                    name, word = "unadjusted", words[plain] if plain != final else ""
                elif not set(_OUTCOMES).isdisjoint(part.classes):
                    name, word = "outcome", words[final]
                    others = [each for each in part.classes if each not in _OUTCOMES]
                    part.update("class", " ".join([_OUTCOMES[final], *others]))
                else:
                    margin = f"{round(change.now.total - dc):+}"
                    if "<" not in part.inner:
                        part.write(re.sub(r"[-+−]\d+", margin, part.inner))
                    continue
                first = card.first(name, part.inner, change.renewed)  # In the table's language.
                part.write(first if as_first else word)


def _restate_options(context: Json, check: Check, dc: int | None) -> None:
    values = {
        "check:total": check.total,
        "check:total:natural": check.face,
        "check:roll:total:natural": check.face,
        "check:total:delta": tidy(check.total - (dc or 0)),
    }
    options = array(at(context, "contextualOptions.postRoll"))
    for place, option in enumerate(options):
        if (name := text(option).rpartition(":")[0]) in values:
            options[place] = f"{name}:{values[name]}"


class Pf2eCards(Cards):
    def seats(self, card: Card) -> list[Seat]:
        """The system applies damage by its typed parts, which a bonus would be none of."""
        if "damage" in text(_context(card).get("type")):
            return []
        return [seat for seat in super().seats(card) if not self.is_damage(card, seat.roll)]

    def label(self, card: Card, seat: Seat) -> str:
        """Only the heading: the rest names the target, its DC and the modifiers."""
        if _context(card):
            return markup.label(card.text("flavor"), heading="h4")
        return super().label(card, seat)

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        return integer(at(_context(card), "dc.value"))

    def kind(self, card: Card, seat: Seat, check: Check) -> RollKind:
        return _KINDS.get(text(_context(card).get("type"))) or super().kind(card, seat, check)

    def margins(self, card: Card, seat: Seat, check: Check, kind: RollKind) -> dict[int, int]:
        if kind == "initiative":
            return {}
        return {face: least for face in D20_FACES if (least := _least_margin(face, _context(card)))}

    def degree(self, check: Check, dc: int) -> Degree:
        return _OUTCOMES[_degrees(check, dc, {})[1]]

    def update_roll(self, change: Change) -> None:
        if "totalModifier" in (options := mapping(change.seat.roll.get("options"))):
            options["totalModifier"] = change.now.modifier

    def is_reroll(self, card: Card) -> bool:
        return bool(_context(card).get("isReroll"))

    def blocks(self, content: markup.Element) -> list[markup.Element]:
        """The system's own reroll also shows the roll that it threw away."""
        lost = {block for each in content.find("reroll-discard") for block in each.descendants()}
        return [block for block in super().blocks(content) if block not in lost]

    def update_d20_card(self, card: Card, change: Change) -> list[str]:
        advice = self.update_card(card, change)
        context, options = _context(card), mapping(change.seat.roll.get("options"))
        dc = self.dc(card, change.seat, change.now)
        _restate_options(context, change.now, dc)
        if dc is None:
            return advice
        plain, final = _degrees(change.now, dc, context)
        context["unadjustedOutcome"], context["outcome"] = _OUTCOMES[plain], _OUTCOMES[final]
        options["degreeOfSuccess"] = final
        _restate_result(card, change, dc)
        if final != plain and change.now.face != change.first.face:
            advice.append(
                "A feat or effect adjusted the outcome. Check that it applies to the new d20."
            )
        first = _degrees(change.first, dc, context)[1]
        if context.get("type") == "flat-check" and (first >= _SUCCESS) != (final >= _SUCCESS):
            advice.append("If this flat check was to end persistent damage, correct the condition.")
        if final != first:
            if any(at(note, "outcome") for note in array(context.get("notes"))):
                advice.append("The notes on the card were chosen for the first outcome.")
            if at(card.message, "flags.pf2e.treatWoundsMacroFlag"):
                advice.append("Treat Wounds rolled its healing for the first outcome.")
        return advice


class Pf2e(Profile):
    def effects(self, conditions: Sequence[Condition], actor: Actor) -> tuple[ActiveEffect, ...]:
        """The system refuses Active Effects."""
        return ()


PROFILE = Pf2e(
    label="Pathfinder Second Edition",
    paths={
        "level": "system.details.level.value",
        "hp": "system.attributes.hp.value",
        "max_hp": "system.attributes.hp.max",
        "xp": "system.details.xp.value",
    },
    stored=("level", "hp", "xp"),
    hp_floor=0,
    temporary_hp="system.attributes.hp.temp",
    cards=Pf2eCards(),
    counters=(
        remaining("system.frequency", ("action", "feat"), when=("system.frequency.per", "day")),
        *(
            remaining(
                f"system.slots.slot{rank}",
                ("spellcastingEntry",),
                label=f"Rank {rank} slot ({{name}})",
                when=("system.prepared.value", "spontaneous"),
            )
            for rank in range(1, 11)
        ),
    ),
)
