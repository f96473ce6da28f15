"""Between Scenarios: gaining Scenario Points, and buying back the tracks."""

from pydantic import Field

from tablewarden.rules.core.commands import Command
from tablewarden.rules.core.play import Play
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
from tablewarden.rules.values import Count
from tablewarden.rules.words import several


class NewScenario(Command, do="vitality.scenario", label="Prepare a new Scenario"):
    points: Count = Field(0, title="Scenario Points for each PC")

    def play(self, play: Play) -> None:
        play.change(play.the(VitalityTable), between_scenarios=True)
        for sheet in (play.sheet(Tracks, pc.id) for pc in play.party()):
            if not sheet.dead:
                points = sheet.scenario_points + self.points
                play.change(sheet, cause="a new Scenario", scenario_points=points)
        gained = several(self.points, "Scenario Point")
        play.say("", f"A new Scenario is near. Each living PC gained {gained}, and buying is open")


class Buy(OnTracks, do="vitality.buy", may="player", label="Spend Scenario Points"):
    def play(self, play: Play) -> None:
        sheet, name = living(play, self.who), play.name(self.who)
        each, cost = play.the(VitalityOptions).per_point, self.vitality + self.resolve
        play.price = several(cost, "Scenario Point")
        if not play.the(VitalityTable).between_scenarios:
            raise Refusal("not_allowed", "Scenario Points are spent only between Scenarios.")
        if not cost:
            raise Refusal("invalid", "Spend at least one point on Vitality or Resolve.")
        if cost > sheet.scenario_points:
            has = f"{name} has {sheet.scenario_points}"
            raise Refusal("insufficient", f"That costs {play.price}, and {has}.")
        for track, points in zip(TRACKS, (self.vitality, self.resolve), strict=True):
            missing = sheet.most(track) - track.balance(sheet)
            if (points - 1) * each >= missing:
                has = f"{name} has {track.balance(sheet)} of {sheet.most(track)} {track.label}"
                spare = "a point" if points == 1 else f"the last of {points} points"
                raise Refusal("over_cap", f"{has}, so {spare} would restore nothing.")
        play.change(sheet, cause="recovery", scenario_points=sheet.scenario_points - cost)
        move(play, self.who, "Scenario Points", (self.vitality * each, self.resolve * each))


class Embark(Command, do="vitality.embark", label="Begin the Scenario"):
    def play(self, play: Play) -> None:
        table = play.the(VitalityTable)
        if table.between_scenarios:
            play.change(table, between_scenarios=False)
            play.say("", "The Scenario began, and buying is closed")
