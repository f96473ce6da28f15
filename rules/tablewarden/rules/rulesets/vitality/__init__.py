"""Vitality and Resolve: two tracks that defeat wears down, with penalties on the way to 0.

The commands are in the modules beside this one. Here is what happens by itself, and what users see.
"""

from collections.abc import Iterable
from typing import Any

from tablewarden.rules.command import Command
from tablewarden.rules.display import Condition
from tablewarden.rules.game_system import SystemCard
from tablewarden.rules.model import Character, Result, Roll, Session, TableSettings
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, PythonRuleset, Values, gauge
from tablewarden.rules.rulesets.vitality.defeat import Defeated, fall, follow_hit_points
from tablewarden.rules.rulesets.vitality.healing import Heal, allies, healing_on, targeted_allies
from tablewarden.rules.rulesets.vitality.revival import (
    AnswerRevival,
    HealingRolled,
    revival_tasks,
    watch_revival,
)
from tablewarden.rules.rulesets.vitality.saves import give_disadvantage, lacks_disadvantage
from tablewarden.rules.rulesets.vitality.scenarios import Buy, Embark, NewScenario
from tablewarden.rules.rulesets.vitality.tracks import (
    SCENARIO_POINTS,
    TRACKS,
    Damage,
    PartyDamage,
    Restore,
    Tracks,
    VitalityOptions,
    VitalityTable,
    fit_stats,
)
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import listed, several, titled


class Vitality(PythonRuleset[Tracks]):
    name = "vitality"
    label = "Vitality"
    game = "D&D 4e house rules"
    system = "dnd4e"
    summary = "Defeat wears down Vitality and Resolve, and low values bring penalties."
    Sheet = Tracks
    Table = VitalityTable
    Options = VitalityOptions
    setup_options = ("per_point", "sundered_penalty")
    card_commands = (Heal.do,)
    currencies = (*TRACKS, SCENARIO_POINTS.currency)
    pools = (SCENARIO_POINTS,)
    commands = (
        *(Damage, PartyDamage, Restore, Defeated, NewScenario, Buy, Embark),
        *(Heal, HealingRolled, AnswerRevival),
    )

    def derived(self, tx: Transaction, sheet: Tracks) -> Values:
        penalties = sheet.penalties(tx.the(VitalityOptions))
        return {
            "penalties": penalties.names,
            "max_hp_percent": penalties.max_hp_percent,
            "healing_surges_lost": penalties.healing_surges_lost,
            "dead": sheet.dead,
        }

    def opening(self, tx: Transaction, values: Values) -> Values:
        """Each track starts at the table's maximum, or at the character's own if that is lower."""
        options, opening = tx.the(VitalityOptions), dict(values)
        for name, most in (("vitality", options.max_vitality), ("resolve", options.max_resolve)):
            own = Tracks.of({f"max_{name}": opening.setdefault(f"max_{name}", most)})
            opening.setdefault(name, min(most, getattr(own, f"max_{name}")))
        return opening

    def stored(
        self, tx: Transaction, sheet: Tracks | None, values: dict[str, Any]
    ) -> dict[str, Any]:
        """A track cannot be set above its maximum, and falls with a lowered one."""
        new = (sheet or Tracks()).but({k: v for k, v in values.items() if k in Tracks.model_fields})
        for name, most in new.excess.items():
            if name in values:
                raise Refusal("invalid", f"{name}: should be at most {most}, not {values[name]}.")
        return values | new.excess

    def on_round(self, tx: Transaction) -> None:
        Embark().apply(tx)

    def on_drop(self, tx: Transaction, who: str) -> None:
        fall(tx, who)

    def on_throw(self, tx: Transaction, roll: Roll) -> None:
        if not roll.late and lacks_disadvantage(tx, roll):
            give_disadvantage(tx, roll)

    def may_follow(self, tx: Transaction, roll: Roll, result: Result | None) -> bool:
        """The table has played on from a late save, so the GM says whether to change it."""
        return roll.late and not roll.has_bought_dice and lacks_disadvantage(tx, roll)

    def on_roll(self, tx: Transaction, roll: Roll, result: Result) -> None:
        if self.may_follow(tx, roll, result):
            give_disadvantage(tx, roll)

    def on_change(self, tx: Transaction, who: str) -> None:
        sheet, options = tx.the(Tracks, who), tx.the(VitalityOptions)
        if sheet.excess:  # An undo gives back what a track had, whatever its maximum now is.
            sheet = tx.change(sheet, cause="a lowered maximum", flow="adjusted", **sheet.excess)
        was_on = self.name in tx.before.the(TableSettings).rulesets
        was, before = tx.before.get(Character, who), tx.before.get(Tracks, who)
        fit_stats(tx, sheet, was, before if was_on else None)
        if not (was and before):
            return
        character = tx.character(who)
        follow_hit_points(tx, sheet, was)
        watch_revival(tx, sheet, was)
        if sheet.dead and not before.dead:
            tx.say(who, tx.named(who), " died, with both Vitality and Resolve at 0")
        elif sheet.penalties(options) != before.penalties(options):
            penalties = listed(c.label for c in self.conditions(tx, who)) or "none"
            tx.say(who, f"{character.name}’s penalties: {penalties}", to=character.private)

    def gauges(self, tx: Transaction, who: str) -> Iterable[Gauge]:
        sheet = tx.the(Tracks, who)
        for track in TRACKS:
            yield gauge(tx, track, who, sheet.most(track))
        if sheet.scenario_points:
            yield gauge(tx, SCENARIO_POINTS.currency, who, None, *SCENARIO_POINTS.details(tx, who))

    def conditions(self, tx: Transaction, who: str) -> Iterable[Condition]:
        sheet, options = tx.the(Tracks, who), tx.the(VitalityOptions)
        penalties, sundered = sheet.penalties(options), options.sundered_penalty or 0
        for name in [*penalties.names, "dead"] if sheet.dead else penalties.names:
            amount = sundered if name.endswith("_sundered") else 0
            label = label_of(name)
            yield Condition(id=name, label=label, text=MEANINGS.get(name, ""), amount=amount)
        if penalties.max_hp_percent < 100:
            max_hp = tx.character(who, "max_hp").max_hp
            reduced = penalties.reduced(max_hp)
            label = f"Maximum HP {reduced} ({penalties.max_hp_percent}%)"
            yield Condition(id="max_hp_lost", label=label, amount=max_hp - reduced)
        if lost := penalties.healing_surges_lost:
            label = f"{several(lost, 'healing surge')} lost"
            yield Condition(id="healing_surges_lost", label=label, amount=lost)

    def offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        group, both = self.group, ("vitality", "resolve", "note")
        if tx.the(VitalityTable).between_scenarios:
            yield Proposal(Buy(who=who, vitality=1), "Buy Vitality", prominent=True)
            yield Proposal(Buy(who=who, resolve=1), "Buy Resolve", prominent=True)
        yield self._heal(tx, Heal(who=who, usage="encounter", hp=1), "target", "usage", "hp")
        yield Proposal(Damage(who=who), "Lose Vitality or Resolve", ask=both, group=group)
        yield Proposal(Restore(who=who), "Regain Vitality or Resolve", ask=both, group=group)
        yield Proposal(Defeated(who=who), "Count a defeat", group=group)

    def _heal(self, tx: Transaction, heal: Heal, *ask: str) -> Proposal:
        heal = heal.model_copy(update={"target": heal.target or heal.who})
        label = "Heal" if "hp" in ask else f"Heal {heal.hp} HP"
        choices = {"target": allies(tx, heal.who)}
        return Proposal(heal, label, ask, choices=choices, prominent=True)

    def card_facts(self, tx: Transaction, card: SystemCard) -> Iterable[Command]:
        if (healing := healing_on(card)) and not card.late:
            targets = tuple(ally.id for ally in targeted_allies(tx, card))
            power = healing.name if card.audience.gm else ""
            yield HealingRolled(who=card.who, usage=healing.usage, power=power, targets=targets)

    def card_offers(self, tx: Transaction, card: SystemCard) -> Iterable[Proposal]:
        if not (healing := healing_on(card)):
            return
        heal = Heal(who=card.who, usage=healing.usage or "encounter", hp=healing.hp)
        ask = () if healing.usage else ("usage",)
        targets = targeted_allies(tx, card)
        if len(targets) > 1:
            several_at_once = heal.model_copy(update={"targets": tuple(t.id for t in targets)})
            label = f"Heal {heal.hp} HP each: {listed(target.name for target in targets)}"
            yield Proposal(several_at_once, label, ask, prominent=True)
        elif targets:
            yield self._heal(tx, heal.model_copy(update={"target": targets[0].id}), *ask)
        else:
            yield self._heal(tx, heal, "target", *ask)

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        if tx.the(VitalityTable).between_scenarios:
            yield Proposal(Embark(), prominent=True)
        yield Proposal(NewScenario(), ask=("points",), group=self.group)
        party, session = tx.party(), tx.the(Session)
        present = tuple(pc.id for pc in party if pc.id in session.present or not session.open)
        yield Proposal(
            PartyDamage(vitality=1, party=present or tuple(pc.id for pc in party)),
            ask=("vitality", "resolve", "party"),
            choices={"party": party},
            group=self.group,
        )

    def tasks(self, tx: Transaction, who: str) -> Iterable[Task]:
        return revival_tasks(tx, who)


_LABELS = {"save_disadvantage": "Disadvantage on saves", "will_zero": "Will is 0"}
MEANINGS = {
    "save_disadvantage": "Saving throws are at disadvantage.",
    "frightened": "Frightened of all enemies.",
    "will_zero": "Will defence is 0.",
    "unconscious": "Until both Vitality and Resolve are above 0. Hit points do not wake them.",
}


def label_of(penalty: str) -> str:
    return _LABELS.get(penalty, titled(penalty))
