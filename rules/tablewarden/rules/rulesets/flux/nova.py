"""A nova's sheet, the table's options, and the two things that befall a nova: Flux and Injuries."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules.pools import Pool
from tablewarden.rules.record import Setting
from tablewarden.rules.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Count, Name, Several, Value
from tablewarden.rules.words import several

MAX_DICE = 500
Glow = Literal["aberrant_eyes", "anima_aura"]
Face = Annotated[int, Field(ge=2, le=11)]
Percent = Annotated[int, Field(gt=100, le=10_000)]
EditedField = Literal["quantum", "max_points", "points", "flux", "injuries"]


class Edit(Value):
    """What players have changed of one field on the game system's own sheet."""

    field: EditedField
    before: int
    after: int
    editor: str


class Toll(Value):
    """What a max-out cost."""

    entry: int
    flux: int
    injuries: int


class Nova(Sheet, record="flux"):
    quantum: Annotated[int, Field(ge=1, le=100)] = Field(1, title="Quantum")
    max_points: Amount = Field(15, ge=1, title="Maximum Quantum points")
    points: Amount = Field(15, title="Quantum points")
    flux: Amount = Field(0, title="Flux")
    strain: Count = 0
    injuries: Amount = Field(0, title="Injuries")
    injury_slots: Count = Field(3, title="Injury slots")
    glow: Glow = "aberrant_eyes"
    vents_due: Amount = 0
    next_vent: int | None = None
    """When the current period of venting ends, by the game clock."""

    successes: Count = 0
    unspent: Count = 0
    stunts: tuple[str, ...] = ()
    """Those bought with the current max-out."""
    used: bool = False
    toll: Toll | None = None
    """While the max-out's prompt is open."""
    quantum_counted: bool = False
    """The current max-out is already among `quantum_max_outs`."""

    quantum_max_outs: Count = Field(0, title="Max-outs towards the next dot of Quantum")
    improvable: tuple[Name, ...] = Field((), title="Traits that may be improved, one per line")
    acquirable: tuple[Name, ...] = Field((), title="Traits that may be acquired, one per line")
    costs: dict[str, int] = {}
    """What each power cost when it was last used, for those whose item does not say."""
    target: Face | None = Field(None, le=10)
    """Their own target number, in place of the table's."""
    edits: tuple[Edit, ...] = ()
    """Those that the GM has yet to keep or put back."""

    @property
    def taken_out(self) -> bool:
        return self.injuries > self.injury_slots

    def is_venting(self, options: "FluxOptions") -> bool:
        return 100 * self.points >= options.vent_percent * self.max_points

    def transformations(self, options: "FluxOptions") -> list[str]:
        """A glow above the maximum, then both glows and a bleed, then emissions."""
        shown: list[str] = [self.glow] if self.points > self.max_points else []
        if 100 * self.points >= options.bleed_percent * self.max_points:
            shown = ["aberrant_eyes", "anima_aura", "energy_bleed"]
        return [*shown, "energy_emissions"] if self.is_venting(options) else shown


class FluxTable(TableSheet, record="flux.table"):
    momentum: Amount = Field(0, title="Momentum")


class FluxOptions(Setting, record="flux.options"):
    target: Face = Field(
        8,
        le=10,
        title="Target number",
        description="A die that shows this or more is a hit. Check your rulebook.",
    )
    again: Face = Field(
        10,
        title="Roll again on (10-again)",
        description="A die that shows this or more adds another die. Enter 11 for never.",
    )
    flux_warning: Several = Field(10, title="Flux at which Transcendence is due")
    base_points: Several = Field(10, title="A new nova’s base Quantum points")
    points_per_quantum: Count = Field(5, title="Quantum points for each dot of Quantum")
    injury_slots: Count = Field(3, title="A new nova’s Injury slots")
    botch_flux: Count = Field(1, title="Flux for a botch")
    max_out_flux: Count = Field(1, title="Flux for maxing out")
    enhancement_flux: Count = Field(1, title="Flux for each point of Enhancement")
    points_per_die: Count = Field(1, title="Quantum points for each die of a max-out")
    failure_momentum: Count = Field(1, title="Momentum for a failed max-out")
    rapid_flux: Count = Field(1, title="Flux for rapid recovery")
    strain_per_injury: Several = Field(2, title="Points spent past 0 for each Injury")
    bleed_percent: Percent = Field(150, title="Energy Bleed starts at (% of maximum points)")
    vent_percent: Percent = Field(200, title="Venting starts at (% of maximum points)")
    vent_seconds: Several = Field(60, title="Seconds between vents")
    vent_flux: Count = Field(1, title="Flux for a vent")
    vent_injuries: Count = Field(1, title="Injuries for a vent")


QUANTUM_POINTS = Currency(
    "quantum_points",
    "Quantum points",
    Nova,
    attrgetter("points"),
    fields=("points", "max_points"),
    icon="atom",
)
FLUX = Currency(
    "flux", "Flux", Nova, attrgetter("flux"), fields=("flux",), icon="radiation", unwanted=True
)
INJURIES = Currency(
    "injuries",
    "Injuries",
    Nova,
    attrgetter("injuries"),
    fields=("injuries", "injury_slots"),
    icon="bandage",
    unwanted=True,
)
MOMENTUM = Currency(
    "momentum",
    "Momentum",
    FluxTable,
    attrgetter("momentum"),
    shared=True,
    of_table=True,
    icon="forward",
)
MOMENTUM_POOL = Pool.of_field(MOMENTUM, "momentum")
EXPERIENCE = Pool.of_stat("xp", "Experience")
SUCCESSES = Pool.of_field(
    Currency("successes", "successes", Nova, attrgetter("unspent")), "unspent", one="success"
)


NO_MAX_OUT: dict[str, Any] = {
    "successes": 0,
    "unspent": 0,
    "stunts": (),
    "used": False,
    "toll": None,
    "quantum_counted": False,
}


def hits(tx: Transaction, who: str, faces: Iterable[int]) -> int:
    nova = tx.get(Nova, who)
    target = (nova and nova.target) or tx.the(FluxOptions).target
    return sum(face >= target for face in faces)


def is_botch(tx: Transaction, who: str, faces: tuple[int, ...]) -> bool:
    return 1 in faces and not hits(tx, who, faces)


def shares_momentum(tx: Transaction, who: str) -> bool:
    """Momentum is the players' pool, so a rival neither adds to it nor spends it."""
    return tx.member(who).kind != "npc"


def gain_flux(tx: Transaction, who: str, amount: int, cause: str, roll: str = "") -> None:
    if not amount:
        return
    nova = tx.sheet(Nova, who)
    nova = tx.change(nova, cause=cause, flux=nova.flux + amount)
    gained = f"gained {amount} Flux from {cause}, and has {nova.flux}"
    tx.say_figure(FLUX, who, gained, f"gained Flux from {cause}", roll)


def injure(tx: Transaction, who: str, injuries: int, cause: str) -> None:
    if not injuries:
        return
    nova = tx.sheet(Nova, who)
    nova = tx.change(nova, cause=cause, injuries=nova.injuries + injuries)
    taken = several(injuries, "lethal Injury", "lethal Injuries")
    hurt, cover = f"took {taken} from {cause}", f"was injured by {cause}"
    if nova.taken_out:
        hurt, cover = (f"{sentence}, and is Taken Out" for sentence in (hurt, cover))
    tx.say_figure(INJURIES, who, hurt, cover)


def count_injuries(number: int) -> str:
    return several(number, "Injury", "Injuries") if number else "no Injuries"
