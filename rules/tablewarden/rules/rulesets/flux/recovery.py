"""Recovering and overcharging, healing Injuries, and spending Momentum."""

from typing import Literal

from pydantic import Field

from tablewarden.rules.command import CharacterCommand
from tablewarden.rules.phrases import stressed
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import (
    INJURIES,
    MOMENTUM_POOL,
    QUANTUM_POINTS,
    FluxOptions,
    Glow,
    Nova,
    count_injuries,
    gain_flux,
    injure,
    shares_momentum,
)
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Several
from tablewarden.rules.words import series, several, titled


class NovaCommand(CharacterCommand):
    def check(self, tx: Transaction) -> None:
        tx.sheet(Nova, self.who)


class Recover(NovaCommand, do="flux.recover", may="request", label="Recover points"):
    points: Amount = Field(ge=1, title="Quantum points")
    rapid: bool = Field(False, title="Rapid recovery", description="Gives Flux.")
    overcharge: bool = Field(
        False, title="Overcharge", description="Lets your points go past their maximum."
    )

    def summary(self, tx: Transaction) -> str:
        summary = f"Recover {several(self.points, 'Quantum point')}"
        ways = {"rapid recovery": self.rapid, "overcharge": self.overcharge}
        if chosen := [way for way, is_chosen in ways.items() if is_chosen]:
            return f"{summary}, with {series(chosen)}"
        return summary

    def apply(self, tx: Transaction) -> None:
        nova = tx.sheet(Nova, self.who)
        room = self.points if self.overcharge else max(0, nova.max_points - nova.points)
        regained = min(self.points, room)
        if regained:
            tx.change(nova, cause="recovery", points=nova.points + regained, strain=0)
        deed = f"regained {several(regained, 'Quantum point')}"
        tx.say_figure(QUANTUM_POINTS, self.who, deed, "regained Quantum points")
        if self.rapid:
            gain_flux(tx, self.who, tx.the(FluxOptions).rapid_flux, "rapid recovery")


class ChooseGlow(NovaCommand, do="flux.glow", may="player", label="Overcharge glow"):
    glow: Glow = Field(title="Glow", description="How you look when overcharged.")

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.sheet(Nova, self.who), glow=self.glow)
        tx.log(self.who, f"{tx.name(self.who)} chose a glow: {titled(self.glow).lower()}")


class Vent(CharacterCommand, do="flux.vent", may="player", label="Vent"):
    choice: Literal["injury", "flux"] = Field(title="Take")
    count: Amount = Field(1, ge=1, title="For how many vents")

    def check(self, tx: Transaction) -> None:
        due, name = tx.sheet(Nova, self.who).vents_due, tx.name(self.who)
        if not due:
            raise Refusal("not_allowed", f"{name} has nothing to vent.")
        if self.count > due:
            raise Refusal("invalid", f"{name} has {several(due, 'vent')} due, not {self.count}.")

    def apply(self, tx: Transaction) -> None:
        nova, options = tx.sheet(Nova, self.who), tx.the(FluxOptions)
        tx.change(nova, vents_due=nova.vents_due - self.count)
        if self.choice == "injury":
            injure(tx, self.who, self.count * options.vent_injuries, "overcharging")
        else:
            gain_flux(tx, self.who, self.count * options.vent_flux, "overcharging")


class Heal(CharacterCommand, do="flux.heal", may="request", label="Heal Injuries"):
    count: Several = Field(1, title="Injuries")

    def check(self, tx: Transaction) -> None:
        nova, name = tx.sheet(Nova, self.who), tx.name(self.who)
        if self.count > nova.injuries:
            raise Refusal(
                "invalid", f"{name} has {count_injuries(nova.injuries)}, not {self.count}."
            )

    def apply(self, tx: Transaction) -> None:
        nova = tx.sheet(Nova, self.who)
        tx.change(nova, cause="healing", injuries=nova.injuries - self.count)
        tx.say_figure(INJURIES, self.who, f"healed {count_injuries(self.count)}", "healed")


class SpendMomentum(CharacterCommand, do="flux.momentum", may="player", label="Spend Momentum"):
    count: Several = Field(1, title="Momentum")

    def check(self, tx: Transaction) -> None:
        name = tx.name(tx.sheet(Nova, self.who).id)
        if not shares_momentum(tx, self.who):
            raise Refusal("not_allowed", f"Momentum is the players’, and {name} is an NPC.")
        MOMENTUM_POOL.check_pay(tx, self.who, self.count)

    def apply(self, tx: Transaction) -> None:
        MOMENTUM_POOL.pay(tx, self.who, self.count, "a spend")
        spent = stressed(MOMENTUM_POOL.words(self.count))
        tx.say(self.who, tx.named(self.who), " spent ", spent, about=MOMENTUM_POOL.currency)
