"""Fifth Edition's chat messages, and the item cards that modules fold an attack into.

The system works out hits and criticals from the roll each time that it draws a card.
"""

from tablewarden.rules import MAX_NAME, RollKind
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import markup, midi, rolls
from tablewarden.service.systems.card_format import Card, Change, Seat
from tablewarden.service.systems.cards import Cards
from tablewarden.service.systems.dnd5e_rolls import (
    critical_advice,
    death_save_advice,
    is_critical,
    natural_result,
)
from tablewarden.service.systems.documents import at, integer, mapping, text
from tablewarden.service.systems.rolls import Check

_NOT_TESTS = ("hitDie", "hitPoints", "recharge")
"""The system has written these to the sheet by the time that they are posted."""
_SAVES = ("save", "death", "concentration")
_ADVANTAGE_MODES = {"normal": 0, "advantage": 1, "disadvantage": -1}


def _kinds(card: Card, roll: Json) -> set[str]:
    """Version 5 names a roll's kind in a flag, and version 6 in the message's type and data."""
    named = {card.text(path) for path in ("flags.dnd5e.roll.type", "type", "system.type")}
    return named | {text(at(roll, "options.rollType"))}


def _is_item_card(card: Card) -> bool:
    usage = "usage" in (card.text("flags.dnd5e.messageType"), card.text("type"))
    return usage or midi.is_item_card(card)


def _is_attack_on_item_card(card: Card, seat: Seat) -> bool:
    """An item's card may also hold a formula of the item's, and the saves of its targets."""
    if kind := at(seat.roll, "options.midi-qol.rollType") or at(seat.roll, "options.rollType"):
        return kind == "attack"
    activity = card.text("flags.dnd5e.activity.type") or card.text("system.activity.type")
    if midi.is_flagged(card):
        return seat.place == 0 and (activity == "attack" if activity else midi.has_attack(card))
    return activity in ("attack", "") and seat.roll.get("class") == "D20Roll"


def _restate_outcome(card: Card, change: Change, holds: bool) -> None:
    """Version 6 stores that a death save killed, revived or stabilised."""
    if "outcome" in (system := mapping(card.message.get("system"))):
        first = card.first("outcome", text(system["outcome"]), change.renewed)
        system["outcome"] = first if first and holds else None


def _save_advice(card: Card, change: Change, dc: int) -> list[str]:
    if card.text("system.outcome") == "broken" and change.first.total < dc <= change.now.total:
        return ["Concentration was ended for the first roll. Restore it by hand."]
    return midi.save_advice(change, dc) if midi.is_flagged(card) else []


class Dnd5eCards(Cards):
    def seats(self, card: Card) -> list[Seat]:
        seats = super().seats(card)
        if _is_item_card(card):
            return [seat for seat in seats if _is_attack_on_item_card(card, seat)]
        return [seat for seat in seats if _kinds(card, seat.roll).isdisjoint(_NOT_TESTS)]

    def is_damage(self, card: Card, roll: Json) -> bool:
        return super().is_damage(card, roll) or bool(_kinds(card, roll) & {"damage", "healing"})

    def takes_any_dice(self, card: Card) -> bool:
        return not _is_item_card(card)

    def label(self, card: Card, seat: Seat) -> str:
        if not _is_item_card(card):
            return super().label(card, seat)
        title = markup.label(card.text("content"), "title")
        item = title or markup.label(card.text("system.item.name"))
        return f"{item}: Attack"[:MAX_NAME] if item else "Attack"

    def kind(self, card: Card, seat: Seat, check: Check) -> RollKind:
        kinds = _kinds(card, seat.roll)
        if _is_item_card(card) or "attack" in kinds:
            return "attack"
        return super().kind(card, seat, check) if kinds.isdisjoint(_SAVES) else "save"

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        return integer(at(seat.roll, "options.target"))

    def margins(self, card: Card, seat: Seat, check: Check, kind: RollKind) -> dict[int, int]:
        if kind == "attack" or "death" in _kinds(card, seat.roll):
            return rolls.natural_margins(lambda face: natural_result(check, face))
        return {}

    def update_roll(self, change: Change) -> None:
        for holder in (change.seat.roll, change.now.die):
            if "advantageMode" in (options := mapping(holder.get("options"))):
                options["advantageMode"] = _ADVANTAGE_MODES[change.now.mode]

    def update_d20_card(self, card: Card, change: Change) -> list[str]:
        if _is_item_card(card):
            return self._restate_item_card(card, change)
        advice = self.update_card(card, change)
        dc = self.dc(card, change.seat, change.now)
        if "death" in _kinds(card, change.seat.roll):
            correction = death_save_advice(change.first, change.now, dc or 10)
            _restate_outcome(card, change, holds=not correction)
            advice += correction
        elif dc is not None and self.kind(card, change.seat, change.now) == "save":
            advice += _save_advice(card, change, dc)
        return advice

    def _restate_item_card(self, card: Card, change: Change) -> list[str]:
        if midi.is_flagged(card):
            advice = midi.update_card(card, change)
        elif at(card.message, "flags.rsr5e"):
            advice = []  # Ready Set Roll draws the card from its rolls.
        else:
            advice = self.update_card(card, change)
        if any(self.is_damage(card, roll) for roll in card.rolls):
            advice += critical_advice(is_critical(change.first), is_critical(change.now))
        return advice
