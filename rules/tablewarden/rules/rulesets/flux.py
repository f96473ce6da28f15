"""Flux: what a nova risks by botching, maxing out, burning out and overcharging."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules.common.dice import RollMade
from tablewarden.rules.core.commands import CharacterCommand, Command
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.proposals import Proposal, Task
from tablewarden.rules.core.records import Pool, Setting, Source
from tablewarden.rules.core.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.core.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.display import Condition
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import GM_ONLY
from tablewarden.rules.values import Amount, Count, Id, Label, Name, Several
from tablewarden.rules.words import listed, several, titled

QUANTUM_POINTS = Currency("quantum_points", "Quantum points", lambda sheet: sheet.points)
FLUX = Currency("flux", "Flux", lambda sheet: sheet.flux)
INJURIES = Currency("injuries", "Injuries", lambda sheet: sheet.injuries)
MOMENTUM = Currency("momentum", "Momentum", lambda table: table.momentum, shared=True)

MAX_DICE = 500
Glow = Literal["aberrant_eyes", "anima_aura"]
Face = Annotated[int, Field(ge=2, le=11)]


class Nova(Sheet, record="flux"):
    currencies = (QUANTUM_POINTS, FLUX, INJURIES)

    quantum: Annotated[int, Field(ge=1, le=100)] = Field(1, title="Quantum")
    max_points: Amount = Field(15, ge=1, title="Most Quantum points")
    points: Amount = Field(15, title="Quantum points")
    flux: Amount = Field(0, title="Flux")
    strain: Literal[0, 1] = 0
    injuries: Amount = Field(0, title="Injuries")
    injury_slots: Count = Field(3, title="Injury slots")
    glow: Glow = "aberrant_eyes"
    vents_due: Amount = 0
    next_vent: int | None = None
    """When the current minute at 200% ends, by the game clock."""

    successes: Count = 0
    stunts: tuple[str, ...] = ()
    """Those bought with the current max-out."""
    used: bool = False
    quantum_counted: bool = False
    """The current max-out is already among `quantum_max_outs`."""

    quantum_max_outs: Count = Field(0, title="Max-outs that raised Quantum, since its increase")
    improvable: tuple[Name, ...] = Field((), title="Traits raised by maxing out, one a line")
    acquirable: tuple[Name, ...] = Field((), title="New traits used by maxing out, one a line")
    costs: dict[str, int] = {}
    """What each power cost when it was last used."""

    @property
    def taken_out(self) -> bool:
        return self.injuries > self.injury_slots

    @property
    def venting(self) -> bool:
        return self.points >= 2 * self.max_points

    @property
    def transformations(self) -> list[str]:
        """A glow above the maximum, both and a bleed from 150%, and emissions from 200%."""
        if 2 * self.points < 3 * self.max_points:
            return [self.glow] if self.points > self.max_points else []
        return ["aberrant_eyes", "anima_aura", "energy_bleed"] + ["energy_emissions"] * self.venting


class FluxTable(TableSheet, record="flux.table"):
    currencies = (MOMENTUM,)

    momentum: Amount = Field(0, title="Momentum")


class FluxOptions(Setting, record="flux.options"):
    target: Face = Field(8, le=10, title="Target number", description="Check your rulebook.")
    again: Face = Field(10, title="A die adds another from", description="11 for never.")
    flux_warning: Several = Field(10, title="Flux at which Transcendence is due")


NO_MAX_OUT: dict[str, Any] = {"successes": 0, "stunts": (), "used": False, "quantum_counted": False}


def hits(play: Play, faces: Iterable[int]) -> int:
    return sum(face >= play.the(FluxOptions).target for face in faces)


def is_botch(play: Play, faces: tuple[int, ...]) -> bool:
    return 1 in faces and not hits(play, faces)


def gain_flux(play: Play, who: str, amount: int, cause: str, roll: str = "") -> None:
    nova = flux.sheet(play, who)
    nova = play.change(nova, cause=cause, flux=nova.flux + amount)
    gained = f"{play.name(who)} gained {amount} Flux from {cause}, and has {nova.flux}"
    play.say(who, gained, to=play.sight(FLUX, who), roll=roll)


def injure(play: Play, who: str, injuries: int, cause: str) -> None:
    nova = flux.sheet(play, who)
    nova = play.change(nova, cause=cause, injuries=nova.injuries + injuries)
    hurt = f"{play.name(who)} took {several(injuries, 'lethal Injury', 'lethal Injuries')}"
    out = ", and is Taken Out" if nova.taken_out else ""
    play.say(who, f"{hurt} from {cause}{out}", to=play.sight(INJURIES, who))


def able(play: Play, who: str) -> Nova:
    nova = flux.sheet(play, who)
    if nova.taken_out:
        hurt = f"{nova.injuries} Injuries in {nova.injury_slots} slots"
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


# Botches


class RollPool(RollMade, do="roll.pool", label="Dice pool"):
    faces: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(min_length=1, max_length=MAX_DICE)
    source: Source | None = None

    def play(self, play: Play) -> None:
        pool = Pool.of(self.basics(play) | {"faces": self.faces, "source": self.source})
        if not play.get(Nova, self.who) or self.source not in ("power", None):
            play.add(pool)
        elif self.blind or (self.late and is_botch(play, self.faces)):
            play.add(pool.but({"withheld": True}))
        else:
            flux.pool_revealed(play, play.add(pool))


class NameSource(Command, do="flux.source", may="player", label="What was rolled"):
    roll: Id
    source: Source

    def subject(self, play: Play) -> str:
        return play.the(Pool, self.roll).who

    def play(self, play: Play) -> None:
        pool = play.the(Pool, self.roll)
        if not pool.asking:
            raise Refusal("not_allowed", "Nothing about that roll is in question.")
        named = f"{play.name(pool.who)}’s botch was rolled for: {SOURCES[self.source]}"
        play.log(pool.who, named, to=play.sight(FLUX, pool.who), roll=pool.id)
        flux.pool_revealed(play, play.change(pool, source=self.source, asking=False))


SOURCES: dict[Source, str] = {
    "power": "Quantum Power",
    "mega_attribute": "Mega-Attribute",
    "mega_edge": "Mega-Edge",
    "other": "Something else",
}


# Using powers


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
            play.change(nova, used=True)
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
        successes = hits(play, faces) and hits(play, faces) + self.enhancement
        play.change(nova, **NO_MAX_OUT)
        play.change(nova, successes=successes)
        outcome = "a botch" if is_botch(play, faces) else several(successes, "success", "successes")
        play.say(self.who, f"{name} maxed out and rolled {listed(faces)}: {outcome}")
        if successes:
            play.say(self.who, REQUIREMENTS)
        else:
            table = play.the(FluxTable)
            play.change(table, cause="a failed max-out", momentum=table.momentum + 1)
            play.say(self.who, "The table gained 1 Momentum")

        gain_flux(play, self.who, 1 + self.enhancement, "maxing out")
        if is_botch(play, faces):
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
        nova, name = flux.sheet(play, self.who), play.name(self.who)
        if nova.used:
            raise Refusal("not_allowed", f"{name} has already used this max-out.")
        if len(nova.stunts) >= nova.successes:
            raise Refusal("insufficient", f"{name} has 0 of {nova.successes} successes left.")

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
        play.change(nova, stunts=(*nova.stunts, stunt))
        play.say(self.who, f"{name} spent a success on {stunt}")


class Release(CharacterCommand, do="flux.release", may="player", label="End the max-out"):
    def play(self, play: Play) -> None:
        play.change(flux.sheet(play, self.who), **NO_MAX_OUT)
        play.log(self.who, f"{play.name(self.who)}’s max-out ended")


class Advance(CharacterCommand, do="flux.advance", may="request", label="Advancement"):
    """Experience buys only what maxing out has reached since it was last bought."""

    kind: Literal["improve", "acquire", "quantum"] = Field(title="Kind")
    trait: Label = Field("", title="Trait")
    xp: Amount = Field(0, title="Experience")

    def play(self, play: Play) -> None:
        nova, character = flux.sheet(play, self.who), play.character(self.who)
        gained = self._quantum(play, nova) if self.kind == "quantum" else self._trait(play, nova)
        if self.xp > max(0, character.xp):
            has = f"{character.name} has {character.xp}"
            raise Refusal("insufficient", f"That costs {self.xp} Experience, and {has}.")
        play.shift(self.who, xp=-self.xp)
        play.say(self.who, f"{character.name} spent {self.xp} Experience to {gained}")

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
            raise Refusal("not_allowed", f"No max-out has earned the right to {self.kind} that.")
        improvable, acquirable = (
            without(t, self.trait) for t in (nova.improvable, nova.acquirable)
        )
        play.change(nova, improvable=improvable, acquirable=acquirable)
        return f"{self.kind} {self.trait}"


# Recovering and overcharging


class Recover(CharacterCommand, do="flux.recover", may="request", label="Recover points"):
    points: Amount = Field(ge=1, title="Points")
    rapid: bool = Field(False, title="Rapid", description="Gives 1 Flux.")
    overcharge: bool = Field(False, title="Overcharge", description="Goes past the maximum.")

    def play(self, play: Play) -> None:
        nova = flux.sheet(play, self.who)
        room = self.points if self.overcharge else max(0, nova.max_points - nova.points)
        regained = min(self.points, room)
        if regained:
            play.change(nova, cause="recovery", points=nova.points + regained, strain=0)
        sentence = f"{play.name(self.who)} regained {several(regained, 'Quantum point')}"
        play.say(self.who, sentence, to=play.sight(QUANTUM_POINTS, self.who))
        if self.rapid:
            gain_flux(play, self.who, 1, "rapid recovery")


class ChooseGlow(CharacterCommand, do="flux.glow", may="player", label="Overcharge glow"):
    glow: Glow = Field(title="Glow")

    def play(self, play: Play) -> None:
        play.change(flux.sheet(play, self.who), glow=self.glow)
        play.log(self.who, f"{play.name(self.who)} chose a glow: {titled(self.glow).lower()}")


class Vent(CharacterCommand, do="flux.vent", may="player", label="Vent"):
    choice: Literal["injury", "flux"] = Field(title="Take")

    def play(self, play: Play) -> None:
        nova = flux.sheet(play, self.who)
        if not nova.vents_due:
            raise Refusal("not_allowed", f"{play.name(self.who)} has nothing to vent.")
        play.change(nova, vents_due=nova.vents_due - 1)
        (injure if self.choice == "injury" else gain_flux)(play, self.who, 1, "overcharging")


class Heal(CharacterCommand, do="flux.heal", may="request", label="Heal Injuries"):
    count: Several = Field(1, title="Injuries")

    def play(self, play: Play) -> None:
        nova, name = flux.sheet(play, self.who), play.name(self.who)
        if self.count > nova.injuries:
            raise Refusal("invalid", f"{name} has {several(nova.injuries, 'Injury', 'Injuries')}.")
        play.change(nova, cause="healing", injuries=nova.injuries - self.count)
        healed = f"{name} healed {several(self.count, 'Injury', 'Injuries')}"
        play.say(self.who, healed, to=play.sight(INJURIES, self.who))


class SpendMomentum(CharacterCommand, do="flux.momentum", may="player", label="Spend Momentum"):
    count: Several = Field(1, title="Momentum")

    def play(self, play: Play) -> None:
        table, name = play.the(FluxTable), play.name(flux.sheet(play, self.who).id)
        if self.count > table.momentum:
            raise Refusal("insufficient", f"The table has less than {self.count} Momentum.")
        play.change(table, cause="a spend", momentum=table.momentum - self.count)
        play.say(self.who, f"{name} spent {self.count} Momentum")


class Flux(Ruleset[Nova]):
    name = "flux"
    label = "Flux"
    game = "Aberrant"
    summary = "Flux, Quantum points and maxing out, for Trinity Continuum: Aberrant."
    Sheet = Nova
    Table = FluxTable
    Options = FluxOptions

    def opening(self, values: dict[str, Any]) -> dict[str, Any]:
        """The maximum starts at 10 + 5 × Quantum, and the points start full."""
        rated = Nova.of({"quantum": values.get("quantum", 1)})
        most = values.get("max_points", 10 + 5 * rated.quantum)
        return {"max_points": most, "points": most} | values

    def derived(self, play: Play, sheet: Nova) -> dict[str, Any]:
        return {"taken_out": sheet.taken_out, "transformations": sheet.transformations}

    def pool_revealed(self, play: Play, pool: Pool) -> None:
        """Only a Quantum Power's botch gives Flux. If the roll does not say what it was, ask."""
        if is_botch(play, pool.faces) and pool.source == "power":
            gain_flux(play, pool.who, 1, "a botched power", "" if pool.blind else pool.id)
        elif is_botch(play, pool.faces) and pool.source is None:
            play.change(pool, asking=True)

    def settle(self, play: Play, sheet: Nova) -> None:
        """The minute starts on reaching 200%, and is dropped on falling below."""
        if sheet.venting == (sheet.next_vent is None):
            play.change(sheet, next_vent=play.now + 60 if sheet.venting else None)
        before, name = play.before.get(Nova, sheet.id), play.name(sheet.id)
        if before and before.transformations != sheet.transformations:
            shown = listed(titled(each).lower() for each in sheet.transformations) or "none"
            play.log(sheet.id, f"{name}’s transformations: {shown}")
        if before and before.flux < play.the(FluxOptions).flux_warning <= sheet.flux:
            play.log(sheet.id, f"{name} has {sheet.flux} Flux: Transcendence is due", to=GM_ONLY)

    def time_passed(self, play: Play) -> None:
        for nova in self.sheets(play):
            if nova.next_vent is not None and nova.next_vent <= play.now:
                minutes = 1 + (play.now - nova.next_vent) // 60
                due = nova.vents_due + minutes
                play.change(nova, vents_due=due, next_vent=nova.next_vent + 60 * minutes)
                owed = f"{play.name(nova.id)} spent {several(minutes, 'minute')} at 200%"
                play.say(nova.id, f"{owed}, and must vent", to=play.character(nova.id).private)

    def gauges(self, play: Play, sheet: Nova) -> Iterable[Gauge]:
        details = ["1 strain: one more is an Injury"] * sheet.strain
        if sheet.successes:
            left = 0 if sheet.used else sheet.successes - len(sheet.stunts)
            details += [f"Max-out: {left} of {sheet.successes} successes left", *sheet.stunts]
        yield gauge(QUANTUM_POINTS, sheet, sheet.max_points, *details)
        yield gauge(FLUX, sheet)
        yield gauge(INJURIES, sheet, sheet.injury_slots)

    def table_gauges(self, play: Play) -> Iterable[Gauge]:
        yield gauge(MOMENTUM, play.the(FluxTable))

    def conditions(self, play: Play, sheet: Nova) -> Iterable[Condition]:
        for name in sheet.transformations:
            yield Condition(id=name, label=titled(name), text="From being overcharged.")
        if sheet.taken_out:
            yield Condition(id="taken_out", label="Taken Out", text="Cannot use powers or max out.")

    def offers(self, play: Play, sheet: Nova) -> Iterable[Proposal]:
        who = sheet.id
        yield Proposal(Use(who=who, cost=1), ask=("cost", *self._upkeep(sheet)), prominent=True)
        yield Proposal(
            MaxOut(who=who, pool=sheet.quantum),
            ask=("pool", "enhancement"),
            hint="Reflexive. Gives 1 Flux, and costs a point for each die.",
            prominent=True,
        )
        if len(sheet.stunts) < sheet.successes and not sheet.used:
            stunt = Stunt(who=who, kind="dot", trait="any")
            yield Proposal(stunt, ask=("kind", "trait"), blank=("trait",), prominent=True)
            yield Proposal(Stunt(who=who, kind="quantum"), "Stunt: Quantum", prominent=True)
        if sheet.successes:
            yield Proposal(Release(who=who), prominent=True)

        group = "Recovery and Momentum"
        yield Proposal(
            Recover(who=who, points=1), ask=("points", "rapid", "overcharge"), group=group
        )
        if sheet.injuries:
            yield Proposal(Heal(who=who), ask=("count",), group=group)
        yield Proposal(SpendMomentum(who=who), ask=("count", "note"), group=group)
        yield Proposal(ChooseGlow(who=who, glow=sheet.glow), ask=("glow",), group=group)

        advances = [
            (Advance(who=who, kind="quantum"), "Raise Quantum"),
            *(
                (Advance(who=who, kind="improve", trait=t), f"Improve {t}")
                for t in sheet.improvable
            ),
            *(
                (Advance(who=who, kind="acquire", trait=t), f"Acquire {t}")
                for t in sheet.acquirable
            ),
        ]
        for advance, label in advances:
            yield Proposal(advance, label, ("xp",), group="Advancement")

    def _upkeep(self, nova: Nova) -> tuple[str, ...]:
        return ("maintain",) if nova.used else ()

    def pool_offers(self, play: Play, pool: Pool) -> Iterable[Proposal]:
        for source, label in SOURCES.items():
            yield Proposal(NameSource(roll=pool.id, source=source), label)

    def card_offers(
        self, play: Play, sheet: Nova, command: Mapping[str, Any], subject: str
    ) -> Iterable[Proposal]:
        if command["do"] == Use.do:
            cost = sheet.costs.get(subject, command.get("cost"))
            use = Use(who=sheet.id, cost=1 if cost is None else cost, power=subject)
            if cost is not None:
                yield Proposal(use, "Pay", self._upkeep(sheet))
            yield Proposal(use, "Pay another cost", ("cost", *self._upkeep(sheet)))

    def tasks(self, play: Play, sheet: Nova) -> Iterable[Task]:
        who, name = sheet.id, play.name(sheet.id)
        if sheet.vents_due:
            yield Task(
                "vent",
                f"{name} must vent: Injury or Flux",
                [
                    Proposal(Vent(who=who, choice="injury"), "Take an Injury"),
                    Proposal(Vent(who=who, choice="flux"), "Take 1 Flux"),
                ],
                text=f"{several(sheet.vents_due, 'minute')} at 200% to settle.",
                who=who,
                waits_for="owner",
            )
        if sheet.flux >= play.the(FluxOptions).flux_warning:
            text = f"{name} has {sheet.flux} Flux. Settle it, then adjust the Flux."
            yield Task("transcendence", f"Transcendence is due for {name}", [], text)


flux = Flux()
