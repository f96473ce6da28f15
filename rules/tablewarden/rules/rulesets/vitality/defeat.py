"""Defeat: what a fall to 0 HP costs, and when it has already been paid for."""

from tablewarden.rules.core.commands import CharacterCommand
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Character, Combat, Scene
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import Tracks, living, move


class Defeated(CharacterCommand, do="vitality.defeated", label="Defeated"):
    """2 Vitality and 1 Resolve, once a combat or, outside combat, once a scene."""

    def play(self, play: Play) -> None:
        sheet, character = living(play, self.who), play.character(self.who)
        if encounter(play, character) in sheet.defeats:
            where = "combat" if character.combat else "scene"
            raise Refusal("duplicate", f"{character.name} was already defeated in this {where}.")
        record_defeat(play, sheet)
        move(play, self.who, "defeat", (-2, -1))


def this_scene(play: Play) -> str:
    return f"scene {play.the(Scene).number}"


def encounter(play: Play, character: Character) -> str:
    """The key under which a defeat would be recorded now."""
    combat = play.get(Combat, character.combat or "")
    return f"combat {combat.serial}" if combat else this_scene(play)


def record_defeat(play: Play, sheet: Tracks) -> None:
    character = play.change(play.character(sheet.id), down=True)
    play.change(sheet, defeats=(*sheet.defeats[-7:], encounter(play, character)))


def fall(play: Play, who: str) -> None:
    """One fall is one defeat, though each combat that begins reports it again."""
    sheet, character = living(play, who), play.character(who)
    if character.down and encounter(play, character) not in sheet.defeats:
        if sheet.defeats[-1:] == (this_scene(play),):
            record_defeat(play, sheet)
            counted = f"{character.name}’s fall before the combat is their defeat in it"
            play.log(who, counted, to=character.private)
            return
        if character.hp <= 0:
            raise Refusal("duplicate", f"{character.name} is still down from an earlier fall.")
    Defeated(who=who).play(play)


def follow_hit_points(play: Play, sheet: Tracks, was: Character) -> None:
    """Healing ends a fall. A new one is not yet counted, unless it is a second in one encounter."""
    character = play.character(sheet.id)
    if character.hp > max(0, was.hp):
        play.change(character, down=False)
    elif character.hp <= 0 < was.hp:
        play.change(character, down=encounter(play, character) in sheet.defeats)
