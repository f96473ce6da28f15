"""A nova's sheet, the table's options, and the two things that befall a nova: Flux and Injuries."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules.model import Setting
from tablewarden.rules.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Count, Name, Several, Value
from tablewarden.rules.words import several

QUANTUM_POINTS = Currency(
    "quantum_points", "Quantum points", lambda sheet: sheet.points, fields=("points", "max_points")
)
FLUX = Currency("flux", "Flux", lambda sheet: sheet.flux, fields=("flux",))
INJURIES = Currency(
    "injuries", "Injuries", lambda sheet: sheet.injuries, fields=("injuries", "injury_slots")
)
MOMENTUM = Currency("momentum", "Momentum", lambda table: table.momentum, shared=True)

MAX_DICE = 500
Glow = Literal["aberrant_eyes", "anima_aura"]
Face = Annotated[int, Field(ge=2, le=11)]
EditedField = Literal["quantum", "max_points", "points", "flux", "injuries"]


class Edit(Value):
    """What players have changed of one field on the game system's own sheet."""

    field: EditedField
    before: int
    after: int
    editor: str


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
    unspent: Count = 0
    stunts: tuple[str, ...] = ()
    """Those bought with the current max-out."""
    used: bool = False
    quantum_counted: bool = False
    """The current max-out is already among `quantum_max_outs`."""

    quantum_max_outs: Count = Field(0, title="Max-outs that raised Quantum, since its increase")
    improvable: tuple[Name, ...] = Field((), title="Traits raised by maxing out, one a line")
    acquirable: tuple[Name, ...] = Field((), title="New traits used by maxing out, one a line")
    costs: dict[str, int] = {}
    """What each power cost when it was last used, for those whose item does not say."""
    target: Face | None = Field(None, le=10)
    """Their own target number, in place of the table's."""
    edits: tuple[Edit, ...] = ()
    """Those that the GM has yet to keep or put back."""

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


NO_MAX_OUT: dict[str, Any] = {
    "successes": 0,
    "unspent": 0,
    "stunts": (),
    "used": False,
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
    return tx.character(who).kind != "npc"


def gain_flux(tx: Transaction, who: str, amount: int, cause: str, roll: str = "") -> None:
    nova = tx.sheet(Nova, who)
    nova = tx.change(nova, cause=cause, flux=nova.flux + amount)
    gained = tx.figure(
        FLUX, who, f"{amount} Flux from {cause}, and has {nova.flux}", f"Flux from {cause}"
    )
    tx.say(who, f"{tx.name(who)} gained ", gained, to=tx.sight(FLUX, who), roll=roll)


def injure(tx: Transaction, who: str, injuries: int, cause: str) -> None:
    nova = tx.sheet(Nova, who)
    nova = tx.change(nova, cause=cause, injuries=nova.injuries + injuries)
    taken = several(injuries, "lethal Injury", "lethal Injuries")
    hurt = tx.figure(INJURIES, who, f" took {taken} from {cause}", f" was injured by {cause}")
    out = ", and is Taken Out" if nova.taken_out else ""
    tx.say(who, tx.name(who), hurt, out, to=tx.sight(INJURIES, who))


def count_injuries(number: int) -> str:
    return several(number, "Injury", "Injuries")
