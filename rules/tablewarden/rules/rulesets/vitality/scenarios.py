"""Between Scenarios: gaining Scenario Points, and buying back the tracks."""

from pydantic import Field

from tablewarden.rules.command import Command
from tablewarden.rules.phrases import stressed
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import (
    SCENARIO_POINTS,
    TRACKS,
    OnTracks,
    Tracks,
    VitalityOptions,
    VitalityTable,
    living,
    move,
)
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count


class NewScenario(Command, do="vitality.scenario", label="Prepare a new Scenario"):
    points: Count = Field(0, title="Scenario Points for each PC")

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.the(VitalityTable), between_scenarios=True)
        for sheet in (tx.sheet(Tracks, pc.id) for pc in tx.party()):
            if not sheet.dead:
                SCENARIO_POINTS.gain(tx, sheet.id, self.points, "a new Scenario", quiet=True)
        gained = stressed(SCENARIO_POINTS.words(self.points))
        told = "Each living PC gained ", gained, ", to spend before the new Scenario begins"
        tx.say("", *told, about=SCENARIO_POINTS.currency)


class Buy(OnTracks, do="vitality.buy", may="player", label="Spend Scenario Points"):
    def check(self, tx: Transaction) -> None:
        sheet, name = living(tx, self.who), tx.name(self.who)
        each, cost = tx.the(VitalityOptions).per_point, self.vitality + self.resolve
        tx.price = SCENARIO_POINTS.words(cost)
        if not tx.the(VitalityTable).between_scenarios:
            raise Refusal("not_allowed", "Scenario Points are spent only between Scenarios.")
        if not cost:
            raise Refusal("invalid", "Spend at least one point on Vitality or Resolve.")
        SCENARIO_POINTS.check_pay(tx, self.who, cost)
        for track, points in zip(TRACKS, (self.vitality, self.resolve), strict=True):
            missing = sheet.most(track) - track.read(sheet)
            if (points - 1) * each >= missing:
                has = f"{name} has {track.read(sheet)} of {sheet.most(track)} {track.label}"
                spare = "a point" if points == 1 else f"the last of {points} points"
                raise Refusal("over_cap", f"{has}, so {spare} would restore nothing.")

    def apply(self, tx: Transaction) -> None:
        each = tx.the(VitalityOptions).per_point
        SCENARIO_POINTS.pay(tx, self.who, self.vitality + self.resolve, "recovery")
        move(tx, self.who, "Scenario Points", (self.vitality * each, self.resolve * each))


class Embark(Command, do="vitality.embark", label="Begin the Scenario"):
    def apply(self, tx: Transaction) -> None:
        table = tx.the(VitalityTable)
        if table.between_scenarios:
            tx.change(table, between_scenarios=False)
            tx.say("", "The Scenario began. Unspent Scenario Points wait until it ends")
