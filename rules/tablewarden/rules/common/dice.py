"""Rolls that Foundry reports, and what the GM or their owner may do about them afterwards."""

from typing import Annotated, Any

from pydantic import Field

from tablewarden.rules.core import rolls
from tablewarden.rules.core.commands import CharacterCommand, Command
from tablewarden.rules.core.events import Secret
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import D20, Character, Mode, Pool, RollKind, Scene
from tablewarden.rules.core.ruleset import RULESETS, rulesets
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import EVERYONE, GM_ONLY, Sight, Viewer
from tablewarden.rules.values import MAX_NUMBER, Count, Id, Label, Number

MAX_TESTS = 400
"""On one card: 200 attacks, each with its confirmation."""

Fraction = Number | Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]


def audience(character: Character, sight: Sight, blind: bool) -> dict[str, Any]:
    """A roll's `sight` and `blind`. One that none of its character's players sees is blind too."""
    if blind and sight.gm:
        sight = GM_ONLY
    seen = not character.owners or any(sight.admits(Viewer(user)) for user in character.owners)
    return {"sight": sight, "blind": blind or not seen}


class RollMade(CharacterCommand):
    """What every kind of roll reports."""

    message: Id | None = None
    """The chat message that holds it, if that holds other rolls too."""
    name: Label = ""
    blind: bool = False
    sight: Sight = EVERYONE
    late: bool = False
    actor: Id | None = None
    """The beast's shape or unlinked token that rolled in the character's place."""

    def basics(self, play: Play) -> dict[str, Any]:
        id = self.id or f"roll-{play.entry}"
        if rolls.find(play, id):
            raise Refusal("duplicate", f"The roll “{id}” is already recorded.")
        return {
            "id": id,
            "who": play.character(self.who).id,
            "message": self.message or id,
            "label": self.name,
            "scene": play.the(Scene).number,
            "entry": play.entry,
            "late": self.late,
            "actor": self.actor,
            **audience(play.character(self.who), self.sight, self.blind),
        }


class RollD20(RollMade, do="roll.d20", label="d20 roll"):
    faces: tuple[Annotated[int, Field(ge=1, le=20)], ...]
    modifier: Fraction = 0
    mode: Mode = "normal"
    dc: Number | None = None
    least: Number = 1
    most: Number = 20
    initiative: bool = False
    kind: RollKind = "check"
    margins: dict[int, int] = Field({}, max_length=20)
    spare_dice: Count = 0
    rerolled_faces: tuple[int, ...] = Field((), max_length=20)
    private: bool = False
    repeat: bool = False
    """The game system's own reroll of an earlier message. What waits does not go to it."""

    def play(self, play: Play) -> None:
        dice = 1 if self.mode == "normal" else 2
        if len(self.faces) != dice:
            raise Refusal("invalid", f"faces: {self.mode} takes {dice}, not {len(self.faces)}.")
        made = self.model_dump(include={"faces", "mode", "modifier", "dc", "initiative", *TERMS})
        roll = D20.of(self.basics(play) | made | {"thrown": self.faces})
        if self.repeat:
            roll = roll.but(_limits_reached(play, roll))
        character = play.character(self.who)
        first = character.message != roll.message or not (character.fresh or self.late)
        waits = bool(character.waiting or character.attempt)
        takes = first and waits and not self.repeat and roll.kind != "flat"
        if first:
            for earlier in rolls.on_card(play, roll.message):
                if isinstance(earlier, D20) and earlier.who == roll.who:
                    play.change(earlier, stale=True)
        roll = play.add(roll.but({"withheld": True}) if takes and self.late else roll)
        if first:
            play.change(character, message=roll.message, fresh=not self.late)
        if takes and not rolls.awaiting_gm(play, self.who):
            rolls.take_waiting(play, roll)


class RollSeveral(Command, do="roll.several", label="d20 rolls"):
    """One message's tests, in one entry, so that a long message keeps nobody waiting."""

    rolls: tuple[RollD20, ...] = Field(max_length=MAX_TESTS)

    def play(self, play: Play) -> None:
        for roll in self.rolls:
            roll.play(play)


TERMS = ("least", "most", "kind", "margins", "spare_dice", "rerolled_faces", "private")
"""How a d20 is thrown, counted and shown, whatever its face."""


def _limits_reached(play: Play, repeat: D20) -> dict[str, Any]:
    """What was bought for the roll that the game system's own reroll replaces is not sold again."""
    own = [roll for roll in play.all(D20) if roll.who == repeat.who]
    if not own:
        return {}
    replaced = max(own, key=lambda roll: (roll.label == repeat.label, roll.deleted, roll.entry))
    return replaced.model_dump(include={"closed", "gm_rerolled", "boost", "barred"})


class Verdict(Command, do="roll.verdict", label="Verdict"):
    roll: Id
    success: bool

    def play(self, play: Play) -> None:
        roll = play.the(D20, self.roll)
        if roll.dc is not None:
            raise Refusal("not_allowed", "That roll has a DC, so it needs no verdict.")
        play.change(roll, verdict=self.success)
        outcome = "a success" if self.success else "a failure"
        play.log(
            roll.who,
            f"The GM judged {play.name(roll.who)}’s",
            Secret(text=f" {roll.label or 'roll'}", sight=roll.sight, cover=" roll"),
            f" {outcome}",
            to=GM_ONLY if roll.blind else rolls.witnesses(play, roll),
            roll=roll.id,
        )
        rolls.resolve(play, roll.id)


class Reveal(Command, do="roll.reveal", label="Reveal"):
    """Lets the consequences of a blind or late roll happen. Its dice stay secret."""

    roll: Id
    consequences: bool = True
    """False drops them instead."""

    def play(self, play: Play) -> None:
        roll = play.get(Pool, self.roll) or play.the(D20, self.roll)
        if not roll.withheld:
            return
        play.change(roll, withheld=False)
        verb = "revealed" if self.consequences else "dropped"
        sentence = f"The GM {verb} what follows from {play.name(roll.who)}’s roll"
        play.log(roll.who, sentence, to=GM_ONLY, roll=roll.id)
        if isinstance(roll, Pool):
            pool = play.change(roll, asking=False)
            for ruleset in rulesets(play) if self.consequences else ():
                ruleset.pool_revealed(play, pool)
        elif not self.consequences:
            play.change(roll, at_risk=False)
        elif roll.late and not roll.boost:
            rolls.check_is_shown(roll)
            rolls.take_waiting(play, roll)
            rolls.close_late_questions(play, roll.who)
        else:
            rolls.resolve(play, roll.id)


class Cancel(CharacterCommand, do="cancel", may="player", label="Cancel"):
    target: Id | None = None
    """The ally for whom it was bought."""

    def play(self, play: Play) -> None:
        character = play.character(self.target or self.who)
        waiting = character.waiting
        if not (waiting and waiting.payment and waiting.payer == self.who):
            name = play.name(self.who)
            raise Refusal("not_allowed", f"{name} has no bonus of their own waiting for a roll.")
        play.change(character, waiting=None)
        rolls.close_late_questions(play, character.id)
        play.say(self.who, f"{play.name(self.who)} cancelled {waiting.name}, at no cost")
        RULESETS[waiting.ruleset].refund(play, self.who, waiting.payment)
