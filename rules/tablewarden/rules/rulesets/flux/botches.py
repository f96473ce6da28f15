"""Botches: only a Quantum Power's gives Flux."""

from typing import Annotated

from pydantic import Field

from tablewarden.rules.common.dice import RollMade
from tablewarden.rules.core.commands import Command
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Pool, Source
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.flux.nova import FLUX, MAX_DICE, Nova, gain_flux, is_botch
from tablewarden.rules.values import Id


def judge(play: Play, pool: Pool) -> None:
    """Only a Quantum Power's botch gives Flux. If the roll does not say what it was, ask."""
    if not is_botch(play, pool.who, pool.faces):
        return
    if pool.source == "power":
        gain_flux(play, pool.who, 1, "a botched power", "" if pool.blind else pool.id)
    elif pool.source is None:
        play.change(pool, asking=True)


class RollPool(RollMade, do="roll.pool", label="Dice pool"):
    faces: tuple[Annotated[int, Field(ge=1, le=10)], ...] = Field(min_length=1, max_length=MAX_DICE)
    source: Source | None = None

    def play(self, play: Play) -> None:
        pool = Pool.of(self.basics(play) | {"faces": self.faces, "source": self.source})
        if not play.get(Nova, self.who) or self.source not in ("power", None):
            play.add(pool)
        elif pool.blind or (self.late and is_botch(play, self.who, self.faces)):
            play.add(pool.but({"withheld": True}))
        else:
            judge(play, play.add(pool))


class NameSource(Command, do="flux.source", may="player", label="What was rolled"):
    roll: Id
    source: Source

    def subject(self, play: Play) -> str:
        return play.the(Pool, self.roll).who

    def play(self, play: Play) -> None:
        pool = play.the(Pool, self.roll)
        if not pool.asking:
            raise Refusal("not_allowed", "Nothing about that roll is in question.")
        named = f"What {play.name(pool.who)} botched: {SOURCES[self.source]}"
        play.log(pool.who, named, to=play.sight(FLUX, pool.who), roll=pool.id)
        judge(play, play.change(pool, source=self.source, asking=False))


SOURCES: dict[Source, str] = {
    "power": "Quantum Power",
    "mega_attribute": "Mega-Attribute",
    "mega_edge": "Mega-Edge",
    "other": "Something else",
}
