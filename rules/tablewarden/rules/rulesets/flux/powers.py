"""Using powers: burning out, maxing out, stunts, and the advancement that they earn."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from tablewarden.rules.core.commands import CharacterCommand
from tablewarden.rules.core.play import Play
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import (
    MAX_DICE,
    NO_MAX_OUT,
    QUANTUM_POINTS,
    FluxOptions,
    FluxTable,
    Nova,
    count_injuries,
    gain_flux,
    hits,
    injure,
    is_botch,
    shares_momentum,
)
from tablewarden.rules.values import Amount, Count, Label, Several
from tablewarden.rules.words import listed, several


def able(play: Play, who: str) -> Nova:
    nova = play.sheet(Nova, who)
    if nova.taken_out:
        hurt = f"{count_injuries(nova.injuries)} and {several(nova.injury_slots, 'slot')}"
        raise Refusal("not_allowed", f"{play.name(who)} is Taken Out, with {hurt}.")
    return nova


def burn(play: Play, nova: Nova, cost: int, use: str) -> None:
    """Points spent past 0 are strain, and every 2 strain are an Injury."""
    injuries, strain = divmod(nova.strain + max(0, cost - nova.points), 2)
    play.change(nova, cause=use, points=max(0, nova.points - cost), strain=strain)
    if injuries:
        injure(play, nova.id, injuries, "burning out")


def without(traits: Iterable[str], trait: str) -> tuple[str, ...]:
    """Trait names ignore letter case."""
    return tuple(other for other in traits if other.casefold() != trait.casefold())


class Use(CharacterCommand, do="flux.use", may="player", label="Use a power"):
    """A max-out covers the next use. Each later one pays its successes again, or ends it."""

    cost: Amount = Field(title="Quantum points")
    maintain: bool = Field(False, title="Keep the max-out’s benefits")
    power: Label = ""

    def play(self, play: Play) -> None:
        nova = able(play, self.who)
        upkeep = nova.successes if nova.used and self.maintain else 0
        play.price = several(self.cost + upkeep, "point")
        if nova.used and not self.maintain:
            play.change(nova, **NO_MAX_OUT)
        elif nova.successes:
            play.change(nova, used=True, unspent=0)
        if self.power:
            play.change(nova, costs=nova.costs | {self.power: self.cost})
        used = f"{play.name(self.who)} spent {play.price} on {self.power or 'a power'}"
        kept = f", {upkeep} of them to keep the max-out" if upkeep else ""
        play.log(self.who, used + kept, to=play.sight(QUANTUM_POINTS, self.who))
        burn(play, nova, self.cost + upkeep, "a power")


class MaxOut(CharacterCommand, do="flux.max_out", may="player", label="Max out"):
    """1 Flux, 1 more for each point of Enhancement, and a Quantum point for each die."""

    pool: Several = Field(title="Dice")
    enhancement: Count = Field(0, title="Enhancement", description="Each point is 1 more Flux.")

    def play(self, play: Play) -> None:
        nova, name = able(play, self.who), play.name(self.who)
        if max(self.pool, self.enhancement) > nova.quantum:
            most = f"{several(nova.quantum, 'die', 'dice')} and as much Enhancement"
            raise Refusal("invalid", f"Quantum {nova.quantum} allows up to {most}.")

        faces = self._roll(play)
        rolled, botched = hits(play, self.who, faces), is_botch(play, self.who, faces)
        successes = rolled + self.enhancement if rolled else 0
        play.change(nova, **NO_MAX_OUT)
        play.change(nova, successes=successes, unspent=successes)
        outcome = "a botch" if botched else several(successes, "success", "successes")
        play.say(self.who, f"{name} maxed out and rolled {listed(faces)}: {outcome}")
        if successes:
            play.say(self.who, REQUIREMENTS)
        elif shares_momentum(play, self.who):
            table = play.the(FluxTable)
            play.change(table, cause="a failed max-out", momentum=table.momentum + 1)
            play.say(self.who, "The table gained 1 Momentum")

        gain_flux(play, self.who, 1 + self.enhancement, "maxing out")
        if botched:
            gain_flux(play, self.who, 1, "a botched max-out")
        burn(play, nova, self.pool, "maxing out")

    def _roll(self, play: Play) -> tuple[int, ...]:
        faces: list[int] = []
        again, dice = play.the(FluxOptions).again, self.pool
        while len(faces) < min(dice, MAX_DICE):
            faces.append(play.roll(10))
            dice += faces[-1] >= again
        return tuple(faces)


REQUIREMENTS = (
    "A raised trait may ignore one dot of its requirements, and a new trait none. "
    "Successes may be spent to meet them"
)

STUNTS = {
    "dot": "a dot in {}",
    "remove_tag": "a point off a negative tag of {}",
    "quantum": "a dot of Quantum",
    "add_tag": "a point in a tag of {}",
    "new_trait": "a first dot in {}",
}


class Stunt(CharacterCommand, do="flux.stunt", may="player", label="Stunt"):
    kind: Literal["dot", "remove_tag", "quantum", "add_tag", "new_trait"] = Field(title="Kind")
    trait: Label = Field("", title="Trait")

    def play(self, play: Play) -> None:
        play.price = "1 success"
        nova, name = play.sheet(Nova, self.who), play.name(self.who)
        if nova.used:
            raise Refusal("not_allowed", f"{name} has already used this max-out.")
        if not nova.unspent:
            had = several(nova.successes, "success", "successes")
            raise Refusal(
                "insufficient",
                f"{name}’s max-out gave {had}, and none is left."
                if nova.successes
                else f"A stunt costs 1 success from maxing out, and {name} has 0.",
            )

        if self.kind == "quantum":
            max_outs = nova.quantum_max_outs + (not nova.quantum_counted)
            play.change(nova, quantum_max_outs=max_outs, quantum_counted=True)
        elif not self.trait:
            raise Refusal("invalid", "trait: name the trait that the stunt is for.")
        elif self.kind == "new_trait":
            play.change(nova, acquirable=(*without(nova.acquirable, self.trait), self.trait))
        else:
            play.change(nova, improvable=(*without(nova.improvable, self.trait), self.trait))
        stunt = STUNTS[self.kind].format(self.trait)
        play.change(nova, unspent=nova.unspent - 1, stunts=(*nova.stunts, stunt))
        play.say(self.who, f"{name} spent a success on {stunt}")


class Release(CharacterCommand, do="flux.release", may="player", label="End the max-out"):
    def play(self, play: Play) -> None:
        play.change(play.sheet(Nova, self.who), **NO_MAX_OUT)
        play.log(self.who, f"{play.name(self.who)}’s max-out ended")


class Advance(CharacterCommand, do="flux.advance", may="request", label="Advancement"):
    """Experience buys only what maxing out has reached since it was last bought."""

    terms = ("cost",)

    kind: Literal["improve", "acquire", "quantum"] = Field(title="Kind")
    trait: Label = Field("", title="Trait")
    xp: Amount = Field(0, title="Experience")

    def repriced(self, cost: int) -> Self:
        return self.model_copy(update={"xp": cost})

    def play(self, play: Play) -> None:
        play.price = f"{self.xp} Experience"
        nova, character = play.sheet(Nova, self.who), play.character(self.who)
        gained = self._quantum(play, nova) if self.kind == "quantum" else self._trait(play, nova)
        if self.xp > max(0, character.xp):
            has = f"{character.name} has {character.xp}"
            raise Refusal("insufficient", f"That costs {play.price}, and {has}.")
        play.shift(self.who, xp=-self.xp)
        play.say(self.who, f"{character.name} spent {play.price} to {gained}")

    def _quantum(self, play: Play, nova: Nova) -> str:
        if nova.quantum_max_outs < nova.quantum:
            needs = f"Raising Quantum {nova.quantum} takes {several(nova.quantum, 'max-out')}"
            has = f"{play.name(self.who)} has {nova.quantum_max_outs}"
            raise Refusal("not_allowed", f"{needs} with a Quantum stunt, and {has}.")
        play.change(nova, quantum_max_outs=0, quantum_counted=False)
        play.change(nova, quantum=nova.quantum + 1, max_points=nova.max_points + 5)
        return f"raise Quantum to {nova.quantum + 1}"

    def _trait(self, play: Play, nova: Nova) -> str:
        earned = nova.improvable if self.kind == "improve" else nova.acquirable
        if without(earned, self.trait) == earned:
            needs = f"To {self.kind} “{self.trait}”, {play.name(self.who)} first needs"
            raise Refusal("not_allowed", f"{needs} a stunt on it while maxing out.")
        improvable, acquirable = (
            without(t, self.trait) for t in (nova.improvable, nova.acquirable)
        )
        play.change(nova, improvable=improvable, acquirable=acquirable)
        return f"{self.kind} {self.trait}"
