"""Rolls that Foundry reports, and what the GM or their owner may do about them afterwards."""

from typing import Annotated, Any

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.audience import EVERYONE, GM_ONLY, Audience, Viewer
from tablewarden.rules.command import CharacterCommand, Command
from tablewarden.rules.events import Secret
from tablewarden.rules.model import D20, Character, Mode, Pool, RollKind, Scene
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rolls import rolls_on_card
from tablewarden.rules.ruleset import RULESETS, active_rulesets
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NUMBER, Count, Id, Label, Number

MAX_TESTS = 400
"""On one card: 200 attacks, each with its confirmation."""

Fraction = Number | Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]


def audience(character: Character, sight: Audience, blind: bool) -> dict[str, Any]:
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
    sight: Audience = EVERYONE
    late: bool = False
    actor: Id | None = None
    """The beast's shape or unlinked token that rolled in the character's place."""

    def basics(self, tx: Transaction) -> dict[str, Any]:
        id = self.id or f"roll-{tx.entry}"
        if rolls.find_roll(tx, id):
            raise Refusal("duplicate", f"The roll “{id}” is already recorded.")
        return {
            "id": id,
            "who": tx.character(self.who).id,
            "message": self.message or id,
            "label": self.name,
            "scene": tx.the(Scene).number,
            "entry": tx.entry,
            "late": self.late,
            "actor": self.actor,
            **audience(tx.character(self.who), self.sight, self.blind),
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

    def apply(self, tx: Transaction) -> None:
        dice = 1 if self.mode == "normal" else 2
        if len(self.faces) != dice:
            raise Refusal("invalid", f"faces: {self.mode} takes {dice}, not {len(self.faces)}.")
        made = self.model_dump(include={"faces", "mode", "modifier", "dc", "initiative", *TERMS})
        roll = D20.of(self.basics(tx) | made | {"thrown": self.faces})
        if self.repeat:
            roll = roll.but(_limits_reached(tx, roll))
        character = tx.character(self.who)
        first = character.message != roll.message or not (character.fresh or self.late)
        waits = bool(character.waiting or character.attempt)
        takes = first and waits and not self.repeat and roll.kind != "flat"
        if first:
            for earlier in rolls_on_card(tx, roll.message):
                if isinstance(earlier, D20) and earlier.who == roll.who:
                    tx.change(earlier, stale=True)
        roll = tx.add(roll.but({"withheld": True}) if takes and self.late else roll)
        if first:
            tx.change(character, message=roll.message, fresh=not self.late)
        if takes and not rolls.awaiting_gm(tx, self.who):
            rolls.take_waiting(tx, roll)


class RollSeveral(Command, do="roll.several", label="d20 rolls"):
    """One message's tests, in one entry, so that a long message keeps nobody waiting."""

    rolls: tuple[RollD20, ...] = Field(min_length=1, max_length=MAX_TESTS)

    def apply(self, tx: Transaction) -> None:
        for roll in self.rolls:
            roll.apply(tx)


TERMS = ("least", "most", "kind", "margins", "spare_dice", "rerolled_faces", "private")
"""How a d20 is thrown, counted and shown, whatever its face."""


def _limits_reached(tx: Transaction, repeat: D20) -> dict[str, Any]:
    """What was bought for the roll that the game system's own reroll replaces is not sold again."""
    own = [roll for roll in tx.all(D20) if roll.who == repeat.who]
    if not own:
        return {}
    replaced = max(own, key=lambda roll: (roll.label == repeat.label, roll.deleted, roll.entry))
    return replaced.model_dump(include={"closed", "gm_rerolled", "boost", "barred"})


class Verdict(Command, do="roll.verdict", label="Verdict"):
    roll: Id
    success: bool

    def apply(self, tx: Transaction) -> None:
        roll = tx.the(D20, self.roll)
        if roll.dc is not None:
            raise Refusal("not_allowed", "That roll has a DC, so it needs no verdict.")
        tx.change(roll, verdict=self.success)
        outcome = "a success" if self.success else "a failure"
        tx.log(
            roll.who,
            f"The GM judged {tx.name(roll.who)}’s",
            Secret(text=f" {roll.label or 'roll'}", sight=roll.sight, cover=" roll"),
            f" {outcome}",
            to=GM_ONLY if roll.blind else rolls.witnesses(tx, roll),
            roll=roll.id,
        )
        rolls.resolve(tx, roll.id)


class Reveal(Command, do="roll.reveal", label="Reveal"):
    """Lets the consequences of a blind or late roll happen. Its dice stay secret."""

    roll: Id
    consequences: bool = True
    """False drops them instead."""

    def apply(self, tx: Transaction) -> None:
        roll = tx.get(Pool, self.roll) or tx.the(D20, self.roll)
        if not roll.withheld:
            return
        tx.change(roll, withheld=False)
        verb = "revealed" if self.consequences else "dropped"
        sentence = f"The GM {verb} what follows from {tx.name(roll.who)}’s roll"
        tx.log(roll.who, sentence, to=GM_ONLY, roll=roll.id)
        if isinstance(roll, Pool):
            pool = tx.change(roll, asking=False)
            for ruleset in active_rulesets(tx) if self.consequences else ():
                ruleset.pool_revealed(tx, pool)
        elif not self.consequences:
            tx.change(roll, at_risk=False)
        elif roll.late and not roll.boost:
            rolls.check_is_shown(roll)
            rolls.take_waiting(tx, roll)
            rolls.close_late_questions(tx, roll.who)
        else:
            rolls.resolve(tx, roll.id)


class Cancel(CharacterCommand, do="cancel", may="player", label="Cancel"):
    target: Id | None = None
    """The ally for whom it was bought."""

    def apply(self, tx: Transaction) -> None:
        character = tx.character(self.target or self.who)
        waiting = character.waiting
        if not (waiting and waiting.payment and waiting.payer == self.who):
            name = tx.name(self.who)
            raise Refusal("not_allowed", f"{name} has no bonus of their own waiting for a roll.")
        tx.change(character, waiting=None)
        rolls.close_late_questions(tx, character.id)
        tx.say(self.who, f"{tx.name(self.who)} cancelled {waiting.name}, at no cost")
        RULESETS[waiting.ruleset].refund(tx, self.who, waiting.payment)
