"""Recovering and overcharging, healing Injuries, and spending Momentum."""

from typing import Literal

from pydantic import Field

from tablewarden.rules.core.commands import CharacterCommand
from tablewarden.rules.core.play import Play
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import (
    INJURIES,
    MOMENTUM,
    QUANTUM_POINTS,
    FluxTable,
    Glow,
    Nova,
    count_injuries,
    gain_flux,
    injure,
    shares_momentum,
)
from tablewarden.rules.sight import PLAYERS
from tablewarden.rules.values import Amount, Several
from tablewarden.rules.words import several, titled


class Recover(CharacterCommand, do="flux.recover", may="request", label="Recover points"):
    points: Amount = Field(ge=1, title="Points")
    rapid: bool = Field(False, title="Rapid", description="Gives 1 Flux.")
    overcharge: bool = Field(False, title="Overcharge", description="Goes past the maximum.")

    def play(self, play: Play) -> None:
        nova = play.sheet(Nova, self.who)
        room = self.points if self.overcharge else max(0, nova.max_points - nova.points)
        regained = min(self.points, room)
        if regained:
            play.change(nova, cause="recovery", points=nova.points + regained, strain=0)
        amount = several(regained, "Quantum point")
        points = play.figure(QUANTUM_POINTS, self.who, amount, "Quantum points")
        play.say(self.who, f"{play.name(self.who)} regained ", points, to=points.sight)
        if self.rapid:
            gain_flux(play, self.who, 1, "rapid recovery")


class ChooseGlow(CharacterCommand, do="flux.glow", may="player", label="Overcharge glow"):
    glow: Glow = Field(title="Glow")

    def play(self, play: Play) -> None:
        play.change(play.sheet(Nova, self.who), glow=self.glow)
        play.log(self.who, f"{play.name(self.who)} chose a glow: {titled(self.glow).lower()}")


class Vent(CharacterCommand, do="flux.vent", may="player", label="Vent"):
    choice: Literal["injury", "flux"] = Field(title="Take")

    def play(self, play: Play) -> None:
        nova = play.sheet(Nova, self.who)
        if not nova.vents_due:
            raise Refusal("not_allowed", f"{play.name(self.who)} has nothing to vent.")
        play.change(nova, vents_due=nova.vents_due - 1)
        (injure if self.choice == "injury" else gain_flux)(play, self.who, 1, "overcharging")


class Heal(CharacterCommand, do="flux.heal", may="request", label="Heal Injuries"):
    count: Several = Field(1, title="Injuries")

    def play(self, play: Play) -> None:
        nova, name = play.sheet(Nova, self.who), play.name(self.who)
        if self.count > nova.injuries:
            raise Refusal(
                "invalid", f"{name} has {count_injuries(nova.injuries)}, not {self.count}."
            )
        play.change(nova, cause="healing", injuries=nova.injuries - self.count)
        healed = play.figure(INJURIES, self.who, f" {count_injuries(self.count)}")
        play.say(self.who, f"{name} healed", healed, to=healed.sight)


class SpendMomentum(CharacterCommand, do="flux.momentum", may="player", label="Spend Momentum"):
    count: Several = Field(1, title="Momentum")

    def play(self, play: Play) -> None:
        table, name = play.the(FluxTable), play.name(play.sheet(Nova, self.who).id)
        if not shares_momentum(play, self.who):
            raise Refusal("not_allowed", f"Momentum is the players’, and {name} is an NPC.")
        if self.count > table.momentum:
            has = table.momentum if play.sight(MOMENTUM).admits(PLAYERS) else "less"
            raise Refusal(
                "insufficient", f"That costs {self.count} Momentum, and the table has {has}."
            )
        play.change(table, cause="a spend", momentum=table.momentum - self.count)
        play.say(self.who, f"{name} spent {self.count} Momentum")
