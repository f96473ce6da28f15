"""Using powers: paying, burning out, maxing out, stunts, and the advancement that they earn."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from tablewarden.rules.command import CharacterCommand
from tablewarden.rules.phrases import stressed
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import (
    EXPERIENCE,
    MAX_DICE,
    MOMENTUM_POOL,
    NO_MAX_OUT,
    QUANTUM_POINTS,
    SUCCESSES,
    FluxOptions,
    Nova,
    Toll,
    count_injuries,
    gain_flux,
    hits,
    injure,
    is_botch,
    shares_momentum,
)
from tablewarden.rules.rulesets.flux.owed import (
    Share,
    note_prepayment,
    owed_by,
    shares_of,
    still_owed,
)
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Count, Id, Label, Several
from tablewarden.rules.words import listed, series, several


def able(tx: Transaction, who: str) -> Nova:
    """Refuses a nova who is Taken Out."""
    nova = tx.sheet(Nova, who)
    if nova.taken_out:
        hurt = f"{count_injuries(nova.injuries)} and {several(nova.injury_slots, 'slot')}"
        raise Refusal("not_allowed", f"{tx.name(who)} is Taken Out, with {hurt}.")
    return nova


def burn(tx: Transaction, nova: Nova, cost: int, use: str) -> None:
    """Points spent past 0 are strain, which adds up to Injuries. So they are never refused."""
    excess = nova.strain + max(0, cost - nova.points)
    injuries, strain = divmod(excess, tx.the(FluxOptions).strain_per_injury)
    tx.change(nova, cause=use, points=max(0, nova.points - cost), strain=strain)
    injure(tx, nova.id, injuries, "burning out")


def without(traits: Iterable[str], trait: str) -> tuple[str, ...]:
    """Trait names ignore letter case."""
    return tuple(other for other in traits if other.casefold() != trait.casefold())


class Use(CharacterCommand, do="flux.use", may="player", label="Use a power"):
    """A max-out covers the next use. Each later one pays its successes again, or ends it."""

    cost: Amount = Field(title="Quantum points")
    maintain: bool = Field(
        False,
        title="Keep the max-out’s benefits",
        description="Costs 1 more point for each of its successes.",
    )
    power: Label = ""
    owed: Id | None = None
    """The rolled power that it pays for. Without this, it goes to whatever is owed."""
    another: bool = False
    """It pays for nothing that is owed."""

    def _shares(self, tx: Transaction) -> list[Share]:
        if self.owed:
            return [Share(still_owed(tx, self.who, self.owed))]
        return [] if self.another else shares_of(tx, self.who, self.cost, self.power)

    def _is_new_use(self, tx: Transaction) -> bool:
        shares = self._shares(tx)
        return not (shares and all(owed.counted for owed, _ in shares))

    def _upkeep(self, tx: Transaction) -> int:
        nova = tx.sheet(Nova, self.who)
        return nova.successes if nova.used and self.maintain and self._is_new_use(tx) else 0

    def check(self, tx: Transaction) -> None:
        if not self._shares(tx):  # What was rolled is paid for even by one who is Taken Out.
            able(tx, self.who)
        tx.price = several(self.cost + self._upkeep(tx), "point")

    def apply(self, tx: Transaction) -> None:
        nova, upkeep = tx.sheet(Nova, self.who), self._upkeep(tx)
        if self._is_new_use(tx):
            self._use_max_out(tx, nova)
        price = several(self.cost + upkeep, "point")
        used = f"{tx.name(self.who)} spent {price} on {self._settle(tx)}"
        kept = f", {upkeep} of them to keep the max-out" if upkeep else ""
        tx.log(self.who, used + kept, to=tx.audience(QUANTUM_POINTS, self.who))
        burn(tx, nova, self.cost + upkeep, "a power")

    def _use_max_out(self, tx: Transaction, nova: Nova) -> None:
        if nova.used and not self.maintain:
            tx.change(nova, **NO_MAX_OUT)
        else:
            tx.change(nova, used=bool(nova.successes), unspent=0, toll=None)

    def _settle(self, tx: Transaction) -> str:
        """Returns what it paid for, as the nova's player may read it."""
        shares = self._shares(tx)
        for owed, part in shares:
            if part is None:
                tx.remove(owed)
            else:
                tx.change(owed, paid=owed.paid + part, counted=True)
        due = sum(self.cost if owed.left is None else owed.left for owed, _ in shares)
        if self.cost > due and not (shares and (self.owed or self.power)):
            note_prepayment(tx, self.who, self.cost - due, self.power, spare=bool(shares))
        names = [owed.power for owed, _ in shares if owed.power and not owed.secret]
        if len(shares) <= 1 and (power := names[0] if names else self.power):
            nova, earlier = tx.the(Nova, self.who), sum(owed.paid for owed, _ in shares)
            tx.change(nova, costs=nova.costs | {power: earlier + self.cost})
        return series(dict.fromkeys(names or [self.power or "a power"]))


class MaxOut(CharacterCommand, do="flux.max_out", may="player", label="Max out"):
    """It gives Flux, more for each point of Enhancement, and each die costs Quantum points."""

    pool: Several = Field(title="Dice", description="Up to your Quantum.")
    enhancement: Count = Field(
        0,
        title="Enhancement",
        description="Extra successes if you hit. Each point gives more Flux.",
    )

    def check(self, tx: Transaction) -> None:
        nova = able(tx, self.who)
        if max(self.pool, self.enhancement) > nova.quantum:
            most = f"{several(nova.quantum, 'die', 'dice')} and as much Enhancement"
            raise Refusal("invalid", f"Quantum {nova.quantum} allows up to {most}.")

    def apply(self, tx: Transaction) -> None:
        nova, options = tx.sheet(Nova, self.who), tx.the(FluxOptions)
        faces = self._roll(tx)
        rolled, botched = hits(tx, self.who, faces), is_botch(tx, self.who, faces)
        successes = rolled + self.enhancement if rolled else 0
        tx.change(nova, **NO_MAX_OUT)
        tx.change(nova, successes=successes, unspent=successes)
        miss = "a botch" if botched else "a miss"
        outcome = SUCCESSES.words(successes) if successes else miss
        tx.say(self.who, tx.named(self.who), f" maxed out and rolled {listed(faces)}: {outcome}")
        if not successes and shares_momentum(tx, self.who) and options.failure_momentum:
            MOMENTUM_POOL.gain(
                tx, self.who, options.failure_momentum, "a failed max-out", quiet=True
            )
            gained = stressed(MOMENTUM_POOL.words(options.failure_momentum))
            tx.say(self.who, "The table gained ", gained, about=MOMENTUM_POOL.currency)

        flux = options.max_out_flux + self.enhancement * options.enhancement_flux
        gain_flux(tx, self.who, flux, "maxing out")
        if botched:
            gain_flux(tx, self.who, options.botch_flux, "a botched max-out")
        burn(tx, nova, self.pool * options.points_per_die, "maxing out")
        now = tx.the(Nova, self.who)
        toll = Toll(
            entry=tx.entry, flux=now.flux - nova.flux, injuries=now.injuries - nova.injuries
        )
        tx.change(now, toll=toll)
        for owed in owed_by(tx, self.who):
            tx.change(owed, counted=True)

    def _roll(self, tx: Transaction) -> tuple[int, ...]:
        faces: list[int] = []
        again, dice = tx.the(FluxOptions).again, self.pool
        while len(faces) < min(dice, MAX_DICE):
            faces.append(tx.roll(10))
            if faces[-1] >= again:
                dice += 1
        return tuple(faces)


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

    def check(self, tx: Transaction) -> None:
        tx.price = SUCCESSES.words(1)
        nova, name = tx.sheet(Nova, self.who), tx.name(self.who)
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
        SUCCESSES.check_pay(tx, self.who, 1)
        if self.kind != "quantum" and not self.trait:
            raise Refusal("invalid", "trait: name the trait that the stunt is for.")

    def apply(self, tx: Transaction) -> None:
        nova = tx.sheet(Nova, self.who)
        SUCCESSES.pay(tx, self.who, 1, "a stunt")
        if self.kind == "quantum":
            if not nova.quantum_counted:
                tx.change(nova, quantum_max_outs=nova.quantum_max_outs + 1, quantum_counted=True)
        elif self.kind == "new_trait":
            tx.change(nova, acquirable=(*without(nova.acquirable, self.trait), self.trait))
        else:
            tx.change(nova, improvable=(*without(nova.improvable, self.trait), self.trait))
        stunt = STUNTS[self.kind].format(self.trait)
        toll = nova.toll if nova.unspent > 1 else None
        tx.change(nova, stunts=(*nova.stunts, stunt), toll=toll)
        tx.say(self.who, tx.named(self.who), f" spent a success on {stunt}")


class SkipStunts(CharacterCommand, do="flux.done", may="player", label="Done"):
    """Closes a max-out's prompt. Its successes can still be spent."""

    def check(self, tx: Transaction) -> None:
        if not tx.sheet(Nova, self.who).toll:
            raise Refusal("duplicate", "That max-out’s prompt is closed already.")

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.the(Nova, self.who), toll=None)


class Release(CharacterCommand, do="flux.release", may="player", label="End the max-out"):
    def check(self, tx: Transaction) -> None:
        tx.sheet(Nova, self.who)

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.sheet(Nova, self.who), **NO_MAX_OUT)
        tx.log(self.who, f"{tx.name(self.who)}’s max-out ended")


class Advance(CharacterCommand, do="flux.advance", may="request", label="Advancement"):
    """Experience buys only what maxing out has reached since it was last bought."""

    terms = ("cost",)

    kind: Literal["improve", "acquire", "quantum"] = Field(title="Kind")
    trait: Label = Field("", title="Trait")
    xp: Amount = Field(0, title="Experience")

    def check(self, tx: Transaction) -> None:
        nova, name = tx.sheet(Nova, self.who), tx.name(self.who)
        tx.price = EXPERIENCE.words(self.xp)
        if self.kind == "quantum" and nova.quantum_max_outs < nova.quantum:
            needs = f"Raising Quantum {nova.quantum} takes {several(nova.quantum, 'max-out')}"
            has = f"{name} has {nova.quantum_max_outs}"
            raise Refusal("not_allowed", f"{needs} with a Quantum stunt, and {has}.")
        earned = nova.improvable if self.kind == "improve" else nova.acquirable
        if self.kind != "quantum" and without(earned, self.trait) == earned:
            needs = f"To {self.kind} “{self.trait}”, {name} first needs"
            raise Refusal("not_allowed", f"{needs} a stunt on it while maxing out.")
        EXPERIENCE.check_pay(tx, self.who, self.xp)

    def apply(self, tx: Transaction) -> None:
        nova = tx.sheet(Nova, self.who)
        gained = self._quantum(tx, nova) if self.kind == "quantum" else self._trait(tx, nova)
        price = EXPERIENCE.words(EXPERIENCE.pay(tx, self.who, self.xp, "advancement").points)
        spent = " spent ", stressed(price), f" to {gained}"
        tx.say(self.who, tx.named(self.who), *spent, about=EXPERIENCE.currency)

    def _quantum(self, tx: Transaction, nova: Nova) -> str:
        most = nova.max_points + tx.the(FluxOptions).points_per_quantum
        tx.change(nova, quantum_max_outs=0, quantum_counted=False)
        tx.change(nova, quantum=nova.quantum + 1, max_points=most)
        return f"raise Quantum to {nova.quantum + 1}"

    def _trait(self, tx: Transaction, nova: Nova) -> str:
        tx.change(
            nova,
            improvable=without(nova.improvable, self.trait),
            acquirable=without(nova.acquirable, self.trait),
        )
        return f"{self.kind} {self.trait}"
