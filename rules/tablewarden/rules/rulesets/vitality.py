"""Vitality and Resolve: two tracks that defeat wears down, with penalties on the way to 0."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import Field

from tablewarden.rules.core.commands import CharacterCommand, Command, Party
from tablewarden.rules.core.events import Shifted
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.proposals import Proposal, pick
from tablewarden.rules.core.records import Character, Combat, House, Scene, Setting
from tablewarden.rules.core.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.core.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.display import Condition
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.values import Amount, Count, Id, Several
from tablewarden.rules.words import listed, several, titled

VITALITY = Currency(
    "vitality", "Vitality", lambda sheet: sheet.vitality, fields=("vitality", "max_vitality")
)
RESOLVE = Currency(
    "resolve", "Resolve", lambda sheet: sheet.resolve, fields=("resolve", "max_resolve")
)
SCENARIO_POINTS = Currency(
    "scenario_points", "Scenario Points", lambda s: s.scenario_points, fields=("scenario_points",)
)
TRACKS = (VITALITY, RESOLVE)


class Row(NamedTuple):
    """Applies when its track is at `at` or below."""

    track: Currency
    at: int
    penalties: tuple[str, ...] = ()
    hp_percent: int = 0
    healing_surges: int = 0


ROWS = (
    Row(VITALITY, 5, ("reflex_sundered",)),
    Row(VITALITY, 4, hp_percent=15, healing_surges=1),
    Row(VITALITY, 3, ("fortitude_sundered",), hp_percent=15),
    Row(VITALITY, 2, ("slowed", "initiative_halved")),
    Row(VITALITY, 1, hp_percent=30, healing_surges=2),
    Row(VITALITY, 0, ("unconscious",)),
    Row(RESOLVE, 5, ("will_sundered",)),
    Row(RESOLVE, 4, ("save_disadvantage",)),
    Row(RESOLVE, 3, ("dazed",), hp_percent=15),
    Row(RESOLVE, 2, ("weakened",), hp_percent=15),
    Row(RESOLVE, 1, ("frightened", "will_zero")),
    Row(RESOLVE, 0, ("unconscious",)),
)


class Tracks(Sheet, record="vitality"):
    currencies = (*TRACKS, SCENARIO_POINTS)

    vitality: Count = Field(10, title="Vitality")
    resolve: Count = Field(10, title="Resolve")
    max_vitality: Several = Field(10, title="Most Vitality")
    max_resolve: Several = Field(10, title="Most Resolve")
    scenario_points: Amount = Field(0, title="Scenario Points")
    improved_healing: bool = Field(False, title="Has Improved Healing")
    defeats: tuple[str, ...] = ()
    """The last few combats and scenes in which they were defeated."""

    def most(self, track: Currency) -> int:
        return self.max_vitality if track is VITALITY else self.max_resolve

    @property
    def rows(self) -> list[Row]:
        return [row for row in ROWS if row.track.balance(self) <= row.at]

    @property
    def penalties(self) -> list[str]:
        return sorted({penalty for row in self.rows for penalty in row.penalties})

    @property
    def max_hp_percent(self) -> int:
        return 100 - sum(row.hp_percent for row in self.rows)

    @property
    def healing_surges_lost(self) -> int:
        return sum(row.healing_surges for row in self.rows)

    @property
    def dead(self) -> bool:
        return self.vitality == self.resolve == 0

    @property
    def excess(self) -> dict[str, Any]:
        """The tracks that are above their maximum, each with that maximum."""
        return {t.name: self.most(t) for t in TRACKS if t.balance(self) > self.most(t)}

    def reduced(self, max_hp: int) -> int:
        return max(1, max_hp * self.max_hp_percent // 100)


class VitalityTable(TableSheet, record="vitality.table"):
    between_scenarios: bool = Field(False, title="Between Scenarios")


class VitalityOptions(Setting, record="vitality.options"):
    per_point: Several = Field(1, title="What a Scenario Point restores")
    sundered_penalty: Count | None = Field(
        None, title="Penalty to a sundered defence", description="Without one, it is only named."
    )


def living(play: Play, who: str) -> Tracks:
    sheet = vitality.sheet(play, who)
    if sheet.dead:
        raise Refusal("not_allowed", f"{play.name(who)} is dead, with both tracks at 0.")
    return sheet


def move(play: Play, who: str, cause: str, amounts: tuple[int, int]) -> None:
    """Moves Vitality and Resolve, each between 0 and its maximum."""
    old = living(play, who)
    values: dict[str, Any] = {
        track.name: min(max(0, track.balance(old) + amount), old.most(track))
        for track, amount in zip(TRACKS, amounts, strict=True)
    }
    new = play.change(old, cause=cause, **values)
    for track in TRACKS:
        if (was := track.balance(old)) != (now := track.balance(new)):
            way = "fell" if now < was else "rose"
            moved = play.figure(track, who, f"went from {was} to {now}", way)
            play.say(
                who, f"{play.name(who)}’s {track.label} ", moved, f" ({cause})", to=moved.sight
            )
    if new == old:
        private = play.character(who).private
        play.log(who, f"{play.name(who)}’s Vitality and Resolve stay as they are", to=private)


class OnTracks(CharacterCommand):
    vitality: Amount = Field(0, title="Vitality")
    resolve: Amount = Field(0, title="Resolve")


class Damage(OnTracks, do="vitality.damage", label="Damage"):
    def play(self, play: Play) -> None:
        move(play, self.who, "damage", (-self.vitality, -self.resolve))


class Restore(OnTracks, do="vitality.restore", label="Restore"):
    def play(self, play: Play) -> None:
        move(play, self.who, "recovery", (self.vitality, self.resolve))


class Defeated(CharacterCommand, do="vitality.defeated", label="Defeated"):
    """2 Vitality and 1 Resolve, once a combat or, outside combat, once a scene."""

    def play(self, play: Play) -> None:
        sheet, character = living(play, self.who), play.character(self.who)
        if encounter(play, character) in sheet.defeats:
            where = "combat" if character.combat else "scene"
            raise Refusal("duplicate", f"{character.name} was already defeated in this {where}.")
        record_defeat(play, sheet)
        move(play, self.who, "defeat", (-2, -1))


def this_scene(play: Play) -> str:
    return f"scene {play.the(Scene).number}"


def encounter(play: Play, character: Character) -> str:
    """The key under which a defeat would be recorded now."""
    combat = play.get(Combat, character.combat or "")
    return f"combat {combat.serial}" if combat else this_scene(play)


def record_defeat(play: Play, sheet: Tracks) -> None:
    character = play.change(play.character(sheet.id), down=True)
    play.change(sheet, defeats=(*sheet.defeats[-7:], encounter(play, character)))


def fit_stats(play: Play, sheet: Tracks, was: Character | None, before: Tracks | None) -> None:
    """HP and healing surges fall to a lowered maximum, and do not rise with a restored one.

    What Tablewarden itself gives back stops there too. Without `before`, the tracks are new.
    """
    character = play.character(sheet.id)
    most = lowered_maximums(sheet, character)
    earlier = lowered_maximums(before, was) if before and was else {}
    shifts = (e.amounts for e in play.events if isinstance(e, Shifted) and e.who == sheet.id)
    given = {stat for amounts in shifts for stat, amount in amounts.items() if amount > 0}
    excess = {}
    for stat, maximum in most.items():
        if stat not in earlier or maximum < earlier[stat]:
            excess[stat] = getattr(character, stat) - maximum
        elif stat in given:
            excess[stat] = getattr(character, stat) - max(maximum, getattr(was, stat))
    play.shift(sheet.id, **{stat: -amount for stat, amount in excess.items() if amount > 0})


def lowered_maximums(sheet: Tracks, character: Character) -> dict[str, int]:
    """By stat, for those that a penalty applies to."""
    most = {}
    if sheet.max_hp_percent < 100:
        most["hp"] = sheet.reduced(character.max_hp)
    if sheet.healing_surges_lost and character.max_healing_surges:
        most["healing_surges"] = max(0, character.max_healing_surges - sheet.healing_surges_lost)
    return most


# Between Scenarios


class NewScenario(Command, do="vitality.scenario", label="Prepare a new Scenario"):
    points: Count = Field(0, title="Scenario Points for each PC")

    def play(self, play: Play) -> None:
        play.change(play.the(VitalityTable), between_scenarios=True)
        for sheet in (vitality.sheet(play, pc.id) for pc in play.party()):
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


# Healing


def allies(play: Play, who: str) -> list[Character]:
    """Those whom a healer is offered, themselves included."""
    everyone = play.all(Character)
    return [c for c in everyone if c.id == who or (c.kind != "npc" and c.status == "active")]


class Heal(CharacterCommand, do="vitality.heal", may="player", label="Heal"):
    """Counts from 0, up to the reduced maximum. An At-Will power needs the talent to revive."""

    target: Id | None = Field(None, title="Whom")
    targets: Party = ()
    """For a power that heals several, in place of `target`. It heals those whom it can."""
    usage: Literal["at_will", "encounter", "daily"] = Field(title="Power")
    hp: Amount = Field(ge=1, title="Hit points")

    def play(self, play: Play) -> None:
        healer = living(play, self.who)
        targets = [play.character(who) for who in self.whom]
        if not all(target.public.admits(play.by) for target in targets):
            raise Refusal("not_allowed", "Only the GM can do that for someone outside the party.")
        refused: list[tuple[Character, Refusal]] = []
        for target in targets:
            try:
                self._heal(play, healer, target)
            except Refusal as refusal:
                refused.append((target, refusal))
        if len(refused) == len(targets):
            raise refused[0][1]
        for target, reason in refused:
            self._tell(play, target, f"{target.name} was not healed. {reason.message}")

    @property
    def whom(self) -> list[str]:
        return list(dict.fromkeys(self.targets)) or [self.target or self.who]

    def _heal(self, play: Play, healer: Tracks, target: Character) -> None:
        most = target.max_hp
        if play.get(Tracks, target.id):
            most = living(play, target.id).reduced(most)
        if target.hp <= 0 and self.usage == "at_will" and not healer.improved_healing:
            needs = "An At-Will power needs Improved Healing"
            raise Refusal("not_allowed", f"{needs} to heal someone at 0 HP or less.")
        hp = max(target.hp, min(most, max(target.hp, 0) + self.hp))
        play.shift(target.id, hp=hp - target.hp)
        whom = "themselves" if target.id == self.who else target.name
        healed = max(0, hp - max(target.hp, 0))
        self._tell(play, target, f"{play.name(self.who)} healed {whom} for {healed} HP")

    def _tell(self, play: Play, target: Character, sentence: str) -> None:
        play.say(self.who, sentence, to=target.public if target.kind == "npc" else None)


class Vitality(Ruleset[Tracks]):
    name = "vitality"
    label = "Vitality"
    game = "AoD4"
    summary = "Vitality and Resolve tracks with penalties, and who may revive whom."
    Sheet = Tracks
    Table = VitalityTable
    Options = VitalityOptions

    def derived(self, play: Play, sheet: Tracks) -> dict[str, Any]:
        names = ("penalties", "max_hp_percent", "healing_surges_lost", "dead")
        return {name: getattr(sheet, name) for name in names}

    def stored(self, play: Play, sheet: Tracks | None, values: dict[str, Any]) -> dict[str, Any]:
        """A track cannot be set above its maximum, and falls with a lowered one."""
        new = (sheet or Tracks()).but({k: v for k, v in values.items() if k in Tracks.model_fields})
        for name, most in new.excess.items():
            if name in values:
                raise Refusal("invalid", f"{name}: should be at most {most}, not {values[name]}.")
        return values | new.excess

    def round_began(self, play: Play) -> None:
        Embark().play(play)

    def dropped(self, play: Play, who: str) -> None:
        """One fall is one defeat, though each combat that begins reports it again."""
        sheet, character = living(play, who), play.character(who)
        if character.down and encounter(play, character) not in sheet.defeats:
            if sheet.defeats[-1:] == (this_scene(play),):
                record_defeat(play, sheet)
                counted = f"{character.name}’s fall before the combat is their defeat in it"
                play.log(who, counted, to=character.private)
                return
            if character.hp <= 0:
                raise Refusal("duplicate", f"{character.name} is still down from an earlier fall.")
        Defeated(who=who).play(play)

    def settle(self, play: Play, sheet: Tracks) -> None:
        if sheet.excess:  # An undo gives back what a track had, whatever its maximum now is.
            sheet = play.change(sheet, cause="a lowered maximum", flow="adjusted", **sheet.excess)
        who, was_on = sheet.id, self.name in play.before.the(House).rulesets
        was, before = play.before.get(Character, who), play.before.get(Tracks, who)
        fit_stats(play, sheet, was, before if was_on else None)
        if not (was and before):
            return
        character = play.character(who)
        if character.hp > max(0, was.hp):
            play.change(character, down=False)
        elif character.hp <= 0 < was.hp:
            play.change(character, down=encounter(play, character) in sheet.defeats)
        if sheet.dead and not before.dead:
            play.say(who, f"{character.name} died, with both tracks at 0")
        elif sheet.rows != before.rows:
            penalties = listed(c.label for c in self.conditions(play, sheet)) or "none"
            play.say(who, f"{character.name}’s penalties: {penalties}", to=character.private)

    def gauges(self, play: Play, sheet: Tracks) -> Iterable[Gauge]:
        for track in TRACKS:
            yield gauge(track, sheet, sheet.most(track))
        if sheet.scenario_points:
            yield gauge(SCENARIO_POINTS, sheet)

    def conditions(self, play: Play, sheet: Tracks) -> Iterable[Condition]:
        sundered = play.the(VitalityOptions).sundered_penalty or 0
        for name in sheet.penalties + ["dead"] * sheet.dead:
            amount = sundered if name.endswith("_sundered") else 0
            yield Condition(id=name, label=titled(name), text=MEANINGS.get(name, ""), amount=amount)
        if sheet.max_hp_percent < 100:
            max_hp = play.character(sheet.id).max_hp
            label = f"Maximum HP {sheet.reduced(max_hp)} ({sheet.max_hp_percent}%)"
            yield Condition(id="max_hp_lost", label=label, amount=max_hp - sheet.reduced(max_hp))
        if lost := sheet.healing_surges_lost:
            label = f"{several(lost, 'healing surge')} lost"
            yield Condition(id="healing_surges_lost", label=label, amount=lost)

    def offers(self, play: Play, sheet: Tracks) -> Iterable[Proposal]:
        who, group, both = sheet.id, self.label, ("vitality", "resolve", "note")
        if play.the(VitalityTable).between_scenarios:
            yield Proposal(Buy(who=who, vitality=1), "Buy Vitality", prominent=True)
            yield Proposal(Buy(who=who, resolve=1), "Buy Resolve", prominent=True)
        yield self._heal(play, Heal(who=who, usage="encounter", hp=1), "target", "usage", "hp")
        yield Proposal(Damage(who=who), ask=both, group=group)
        yield Proposal(Restore(who=who), ask=both, group=group)
        yield Proposal(Defeated(who=who), group=group)

    def _heal(self, play: Play, heal: Heal, *ask: str) -> Proposal:
        heal = heal.model_copy(update={"target": heal.target or heal.who})
        label = "Heal" if "hp" in ask else f"Heal {heal.hp} HP"
        choices = {"target": pick(allies(play, heal.who))}
        return Proposal(heal, label, ask, choices=choices, prominent=True)

    def card_offers(
        self, play: Play, sheet: Tracks, command: Mapping[str, Any], subject: str
    ) -> Iterable[Proposal]:
        if command["do"] != Heal.do or command["hp"] <= 0:
            return
        heal = Heal(who=sheet.id, usage=command.get("usage", "encounter"), hp=command["hp"])
        ask = () if "usage" in command else ("usage",)
        # An enemy is often still targeted from an attack.
        aimed_at = command.get("targets") or [command.get("target")]
        targets = [ally for ally in allies(play, sheet.id) if ally.id in aimed_at]
        if len(targets) > 1:
            several_at_once = heal.model_copy(update={"targets": tuple(t.id for t in targets)})
            label = f"Heal {heal.hp} HP each: {listed(target.name for target in targets)}"
            yield Proposal(several_at_once, label, ask, prominent=True)
        elif targets:
            yield self._heal(play, heal.model_copy(update={"target": targets[0].id}), *ask)
        else:
            yield self._heal(play, heal, "target", *ask)

    def table_offers(self, play: Play) -> Iterable[Proposal]:
        if play.the(VitalityTable).between_scenarios:
            yield Proposal(Embark(), prominent=True)
        yield Proposal(NewScenario(), ask=("points",), group=self.label)


MEANINGS = {
    "save_disadvantage": "Saving throws are at disadvantage.",
    "frightened": "Of all enemies.",
    "will_zero": "Will defence is 0.",
    "unconscious": "Until the empty track is regained. Hit points do not wake them.",
}

vitality = Vitality()
