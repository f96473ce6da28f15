"""The two tracks, their penalties, and the maximums that those lower."""

from operator import attrgetter
from typing import Any, Literal, NamedTuple

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, Command, Party
from tablewarden.rules.events import Shifted
from tablewarden.rules.model import Character
from tablewarden.rules.pools import Pool
from tablewarden.rules.record import Setting
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Count, Name, Several, Value
from tablewarden.rules.words import series

Track = Literal["vitality", "resolve"]


class Row(Value):
    """Applies when its track is at `at` or below."""

    track: Track = Field(title="Track")
    at: Count = Field(title="At or below")
    penalties: tuple[Name, ...] = Field((), title="Penalties")
    hp_percent: Count = Field(0, title="% of HP lost")
    healing_surges: Count = Field(0, title="Healing surges lost")


ROWS = (
    Row(track="vitality", at=5, penalties=("reflex_sundered",)),
    Row(track="vitality", at=4, hp_percent=15, healing_surges=1),
    Row(track="vitality", at=3, penalties=("fortitude_sundered",), hp_percent=15),
    Row(track="vitality", at=2, penalties=("slowed", "initiative_halved")),
    Row(track="vitality", at=1, hp_percent=30, healing_surges=2),
    Row(track="vitality", at=0, penalties=("unconscious",)),
    Row(track="resolve", at=5, penalties=("will_sundered",)),
    Row(track="resolve", at=4, penalties=("save_disadvantage",)),
    Row(track="resolve", at=3, penalties=("dazed",), hp_percent=15),
    Row(track="resolve", at=2, penalties=("weakened",), hp_percent=15),
    Row(track="resolve", at=1, penalties=("frightened", "will_zero")),
    Row(track="resolve", at=0, penalties=("unconscious",)),
)


class Penalties(NamedTuple):
    """The rows that apply to a character."""

    rows: list[Row]

    @property
    def names(self) -> list[str]:
        return sorted({penalty for row in self.rows for penalty in row.penalties})

    @property
    def max_hp_percent(self) -> int:
        return max(0, 100 - sum(row.hp_percent for row in self.rows))

    @property
    def healing_surges_lost(self) -> int:
        return sum(row.healing_surges for row in self.rows)

    def reduced(self, max_hp: int) -> int:
        return max(1, max_hp * self.max_hp_percent // 100)


class Tracks(Sheet, record="vitality"):
    vitality: Count = Field(10, title="Vitality")
    resolve: Count = Field(10, title="Resolve")
    max_vitality: Several = Field(10, title="Maximum Vitality")
    max_resolve: Several = Field(10, title="Maximum Resolve")
    scenario_points: Amount = Field(0, title="Scenario Points")
    improved_healing: bool = Field(False, title="Has Improved Healing")
    defeats: tuple[str, ...] = ()
    """The last few combats and scenes in which they were defeated."""

    def most(self, track: Currency) -> int:
        return self.max_vitality if track is VITALITY else self.max_resolve

    def penalties(self, options: "VitalityOptions") -> Penalties:
        return Penalties([row for row in options.rows if getattr(self, row.track) <= row.at])

    @property
    def dead(self) -> bool:
        return self.vitality == self.resolve == 0

    @property
    def excess(self) -> dict[str, Any]:
        """The tracks that are above their maximum, each with that maximum."""
        return {t.name: self.most(t) for t in TRACKS if t.read(self) > self.most(t)}


class VitalityTable(TableSheet, record="vitality.table"):
    between_scenarios: bool = Field(False, title="Between Scenarios")


class VitalityOptions(Setting, record="vitality.options"):
    per_point: Several = Field(1, title="Vitality or Resolve for each Scenario Point")
    sundered_penalty: Count | None = Field(
        None, title="Penalty to a sundered defence", description="Without one, it is only named."
    )
    max_vitality: Several = Field(10, title="A new character’s maximum Vitality")
    max_resolve: Several = Field(10, title="A new character’s maximum Resolve")
    defeat_vitality: Count = Field(2, title="Vitality that a defeat costs")
    defeat_resolve: Count = Field(1, title="Resolve that a defeat costs")
    at_will_revives: bool = Field(False, title="At-Will powers revive without Improved Healing")
    rows: tuple[Row, ...] = Field(ROWS, max_length=100, description="Penalties")


def _currency(name: str, label: str, icon: str, *fields: str) -> Currency:
    return Currency(name, label, Tracks, attrgetter(name), fields=(name, *fields), icon=icon)


VITALITY = _currency("vitality", "Vitality", "heart", "max_vitality")
RESOLVE = _currency("resolve", "Resolve", "brain", "max_resolve")
TRACKS = (VITALITY, RESOLVE)
SCENARIO_POINTS = Pool.of_field(
    _currency("scenario_points", "Scenario Points", "campground"),
    "scenario_points",
    one="Scenario Point",
)


def living(tx: Transaction, who: str) -> Tracks:
    sheet = tx.sheet(Tracks, who)
    if sheet.dead:
        raise Refusal(
            "not_allowed", f"{tx.name(who)} is dead, with both Vitality and Resolve at 0."
        )
    return sheet


def move(tx: Transaction, who: str, cause: str, amounts: tuple[int, int]) -> None:
    """Moves Vitality and Resolve, each between 0 and its maximum."""
    old = living(tx, who)
    values: dict[str, Any] = {
        track.name: min(max(0, track.read(old) + amount), old.most(track))
        for track, amount in zip(TRACKS, amounts, strict=True)
    }
    new = tx.change(old, cause=cause, **values)
    for track in TRACKS:
        if (was := track.read(old)) != (now := track.read(new)):
            did = "lost" if now < was else "regained"
            sentence = f"{did} {abs(now - was)} {track.label} from {cause}, and has {now}"
            tx.say_figure(track, who, sentence, f"{did} {track.label} from {cause}")
    if new == old:
        private = tx.member(who).private
        tx.log(who, f"{tx.name(who)}’s Vitality and Resolve stay as they are", to=private)


class OnTracks(CharacterCommand):
    vitality: Amount = Field(0, title="Vitality")
    resolve: Amount = Field(0, title="Resolve")

    def check(self, tx: Transaction) -> None:
        living(tx, self.who)


class Damage(OnTracks, do="vitality.damage", label="Damage"):
    def apply(self, tx: Transaction) -> None:
        move(tx, self.who, "damage", (-self.vitality, -self.resolve))


class PartyDamage(Command, do="vitality.party_damage", label="Damage the party"):
    """The dead are passed over."""

    vitality: Amount = Field(0, title="Vitality that each loses")
    resolve: Amount = Field(0, title="Resolve that each loses")
    party: Party | None = Field(None, title="Who")
    """By default, the active PCs."""

    def _victims(self, tx: Transaction) -> list[str]:
        return [each.id for each in tx.party(self.party) if not tx.sheet(Tracks, each.id).dead]

    def check(self, tx: Transaction) -> None:
        if not (self.vitality or self.resolve):
            raise Refusal("invalid", "Enter how much Vitality or Resolve each loses.")
        if not self._victims(tx):
            raise Refusal("not_allowed", "There is nobody alive to take the damage.")

    def apply(self, tx: Transaction) -> None:
        """One card serves all, so it leaves out the figures that others may not see."""
        victims = self._victims(tx)
        amounts = zip(TRACKS, (self.vitality, self.resolve), strict=True)
        lost = series(track.label for track, amount in amounts if amount)
        if names := [tx.name(who) for who in victims if tx.member(who).kind != "npc"]:
            tx.say("", f"{series(names)} took {lost} damage")
        for who in victims:
            move(tx, who, "damage", (-self.vitality, -self.resolve))


class Restore(OnTracks, do="vitality.restore", label="Restore"):
    def apply(self, tx: Transaction) -> None:
        move(tx, self.who, "recovery", (self.vitality, self.resolve))


def fit_stats(tx: Transaction, sheet: Tracks, was: Character | None, before: Tracks | None) -> None:
    """HP and healing surges fall to a lowered maximum, and do not rise with a restored one.

    What Tablewarden itself gives back stops there too. Without `before`, the tracks are new.
    """
    character = tx.character(sheet.id)
    options = tx.before.the(VitalityOptions)
    most = lowered_maximums(sheet.penalties(tx.the(VitalityOptions)), character)
    earlier = lowered_maximums(before.penalties(options), was) if before and was else {}
    shifts = (e.amounts for e in tx.events if isinstance(e, Shifted) and e.who == sheet.id)
    given = {stat for amounts in shifts for stat, amount in amounts.items() if amount > 0}
    excess = {}
    for stat, maximum in most.items():
        if stat not in earlier or maximum < earlier[stat]:
            excess[stat] = getattr(character, stat) - maximum
        elif stat in given:
            excess[stat] = getattr(character, stat) - max(maximum, getattr(was, stat))
    tx.shift(sheet.id, **{stat: -amount for stat, amount in excess.items() if amount > 0})


def lowered_maximums(penalties: Penalties, character: Character) -> dict[str, int]:
    """By stat, for those that a penalty applies to."""
    most, lost = {}, penalties.healing_surges_lost
    if penalties.max_hp_percent < 100:
        most["hp"] = penalties.reduced(character.max_hp)
    if lost and character.max_healing_surges:
        most["healing_surges"] = max(0, character.max_healing_surges - lost)
    return most
