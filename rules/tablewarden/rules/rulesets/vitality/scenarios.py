"""Between Scenarios: gaining Scenario Points, and buying back the tracks."""

from pydantic import Field

from tablewarden.rules.command import Command
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import (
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
from tablewarden.rules.words import several


class NewScenario(Command, do="vitality.scenario", label="Prepare a new Scenario"):
    points: Count = Field(0, title="Scenario Points for each PC")

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.the(VitalityTable), between_scenarios=True)
        for sheet in (tx.sheet(Tracks, pc.id) for pc in tx.party()):
            if not sheet.dead:
                points = sheet.scenario_points + self.points
                tx.change(sheet, cause="a new Scenario", scenario_points=points)
        gained = several(self.points, "Scenario Point")
        tx.say("", f"A new Scenario is near. Each living PC gained {gained}, and buying is open")


class Buy(OnTracks, do="vitality.buy", may="player", label="Spend Scenario Points"):
    def apply(self, tx: Transaction) -> None:
        sheet, name = living(tx, self.who), tx.name(self.who)
        each, cost = tx.the(VitalityOptions).per_point, self.vitality + self.resolve
        tx.price = several(cost, "Scenario Point")
        if not tx.the(VitalityTable).between_scenarios:
            raise Refusal("not_allowed", "Scenario Points are spent only between Scenarios.")
        if not cost:
            raise Refusal("invalid", "Spend at least one point on Vitality or Resolve.")
        if cost > sheet.scenario_points:
            has = f"{name} has {sheet.scenario_points}"
            raise Refusal("insufficient", f"That costs {tx.price}, and {has}.")
        for track, points in zip(TRACKS, (self.vitality, self.resolve), strict=True):
            missing = sheet.most(track) - track.balance(sheet)
            if (points - 1) * each >= missing:
                has = f"{name} has {track.balance(sheet)} of {sheet.most(track)} {track.label}"
                spare = "a point" if points == 1 else f"the last of {points} points"
                raise Refusal("over_cap", f"{has}, so {spare} would restore nothing.")
        tx.change(sheet, cause="recovery", scenario_points=sheet.scenario_points - cost)
        move(tx, self.who, "Scenario Points", (self.vitality * each, self.resolve * each))


class Embark(Command, do="vitality.embark", label="Begin the Scenario"):
    def apply(self, tx: Transaction) -> None:
        table = tx.the(VitalityTable)
        if table.between_scenarios:
            tx.change(table, between_scenarios=False)
            tx.say("", "The Scenario began, and buying is closed")
