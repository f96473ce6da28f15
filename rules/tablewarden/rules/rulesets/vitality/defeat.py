"""Defeat: what a fall to 0 HP costs, and when it has already been paid for."""

from tablewarden.rules.command import CharacterCommand
from tablewarden.rules.model import Character, Combat, Scene
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import Tracks, VitalityOptions, living, move
from tablewarden.rules.transaction import Transaction

REMEMBERED_DEFEATS = 8


class Defeated(CharacterCommand, do="vitality.defeated", label="Defeated"):
    """Costs Vitality and Resolve, once a combat or, outside combat, once a scene."""

    def check(self, tx: Transaction) -> None:
        sheet, character = living(tx, self.who), tx.character(self.who, "name", "combat")
        if encounter(tx, character) in sheet.defeats:
            where = "combat" if character.combat else "scene"
            raise Refusal("duplicate", f"{character.name} was already defeated in this {where}.")

    def apply(self, tx: Transaction) -> None:
        options = tx.the(VitalityOptions)
        record_defeat(tx, living(tx, self.who))
        move(tx, self.who, "defeat", (-options.defeat_vitality, -options.defeat_resolve))


def this_scene(tx: Transaction) -> str:
    return f"scene {tx.the(Scene).number}"


def encounter(tx: Transaction, character: Character) -> str:
    """The key under which a defeat would be recorded now."""
    combat = tx.get(Combat, character.combat or "", "serial")
    return f"combat {combat.serial}" if combat else this_scene(tx)


def record_defeat(tx: Transaction, sheet: Tracks) -> None:
    character = tx.change(tx.character(sheet.id), down=True)
    tx.change(sheet, defeats=(*sheet.defeats, encounter(tx, character))[-REMEMBERED_DEFEATS:])


def fall(tx: Transaction, who: str) -> None:
    """One fall is one defeat, though each combat that begins reports it again."""
    sheet, character = living(tx, who), tx.character(who)
    if character.down and encounter(tx, character) not in sheet.defeats:
        if sheet.defeats[-1:] == (this_scene(tx),):
            record_defeat(tx, sheet)
            counted = f"{character.name}’s fall before the combat is their defeat in it"
            tx.log(who, counted, to=character.private)
            return
        if character.hp <= 0:
            raise Refusal("duplicate", f"{character.name} is still down from an earlier fall.")
    Defeated(who=who).run(tx)


def follow_hit_points(tx: Transaction, sheet: Tracks, was: Character) -> None:
    """Healing ends a fall. A new one is not yet counted, unless it is a second in one encounter
    or the command has counted it."""
    character = tx.character(sheet.id)
    if character.hp > max(0, was.hp):
        tx.change(character, down=False)
    elif character.hp <= 0 < was.hp and character.down == was.down:
        tx.change(character, down=encounter(tx, character) in sheet.defeats)
