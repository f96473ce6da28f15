"""Botches: only a Quantum Power's gives Flux."""

from typing import Annotated

from pydantic import Field

from tablewarden.rules.command import Command
from tablewarden.rules.commands.recorded_rolls import RollMade
from tablewarden.rules.model import Pool, Source
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import FLUX, MAX_DICE, Nova, gain_flux, is_botch
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id


def judge(tx: Transaction, pool: Pool) -> None:
    """Only a Quantum Power's botch gives Flux. If the roll does not say what it was, ask."""
    if not is_botch(tx, pool.who, pool.faces):
        return
    if pool.source == "power":
        gain_flux(tx, pool.who, 1, "a botched power", "" if pool.blind else pool.id)
    elif pool.source is None:
        tx.change(pool, asking=True)


class RollPool(RollMade, do="roll.pool", label="Dice pool"):
    faces: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(min_length=1, max_length=MAX_DICE)
    source: Source | None = None

    def apply(self, tx: Transaction) -> None:
        pool = Pool.of(self.basics(tx) | {"faces": self.faces, "source": self.source})
        if not tx.get(Nova, self.who) or self.source not in ("power", None):
            tx.add(pool)
        elif pool.blind or (self.late and is_botch(tx, self.who, self.faces)):
            tx.add(pool.but({"withheld": True}))
        else:
            judge(tx, tx.add(pool))


class NameSource(Command, do="flux.source", may="player", label="What was rolled"):
    roll: Id
    source: Source

    def subject(self, tx: Transaction) -> str:
        return tx.the(Pool, self.roll).who

    def apply(self, tx: Transaction) -> None:
        pool = tx.the(Pool, self.roll)
        if not pool.asking:
            raise Refusal("not_allowed", "Nothing about that roll is in question.")
        named = f"What {tx.name(pool.who)} botched: {SOURCES[self.source]}"
        tx.log(pool.who, named, to=tx.sight(FLUX, pool.who), roll=pool.id)
        judge(tx, tx.change(pool, source=self.source, asking=False))


SOURCES: dict[Source, str] = {
    "power": "Quantum Power",
    "mega_attribute": "Mega-Attribute",
    "mega_edge": "Mega-Edge",
    "other": "Something else",
}
