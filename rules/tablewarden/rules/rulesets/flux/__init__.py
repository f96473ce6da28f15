"""Flux: what a nova risks by botching, maxing out, burning out and overcharging.

The commands are in the modules beside this one. Here is what happens by itself, and what users see.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tablewarden.rules.audience import GM_ONLY, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.display import Condition
from tablewarden.rules.game_system import PowerUsed, SystemCard
from tablewarden.rules.model import Result, Roll
from tablewarden.rules.proposals import Group, Proposal, Task
from tablewarden.rules.ruleset import Gauge, PythonRuleset, Values, gauge
from tablewarden.rules.rulesets.flux import prompts
from tablewarden.rules.rulesets.flux.botches import SOURCES, NameSource, RollPool, judge_botch
from tablewarden.rules.rulesets.flux.edits import SYSTEM_FIELDS, AnswerEdit, EditSheet, edit_tasks
from tablewarden.rules.rulesets.flux.nova import (
    EXPERIENCE,
    FLUX,
    INJURIES,
    MOMENTUM,
    MOMENTUM_POOL,
    NO_MAX_OUT,
    QUANTUM_POINTS,
    SUCCESSES,
    FluxOptions,
    FluxTable,
    Nova,
    is_botch,
    shares_momentum,
)
from tablewarden.rules.rulesets.flux.owed import PowerRolled, Waive, openly_owed_by, owed_by
from tablewarden.rules.rulesets.flux.powers import Advance, MaxOut, Release, SkipStunts, Stunt, Use
from tablewarden.rules.rulesets.flux.recovery import ChooseGlow, Heal, Recover, SpendMomentum, Vent
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NUMBER
from tablewarden.rules.words import series, several, titled


class Flux(PythonRuleset[Nova]):
    name = "flux"
    label = "Flux"
    game = "Aberrant"
    system = "trinity"
    summary = "Flux, Quantum points and maxing out, for Trinity Continuum: Aberrant."
    Sheet = Nova
    Table = FluxTable
    Options = FluxOptions
    uses_clock = True
    setup_options = ("target", "again", "flux_warning")
    system_fields = SYSTEM_FIELDS
    currencies = (QUANTUM_POINTS, FLUX, INJURIES, MOMENTUM)
    pools = (MOMENTUM_POOL, EXPERIENCE, SUCCESSES)
    commands = (
        *(RollPool, NameSource, EditSheet, AnswerEdit, Use, MaxOut, Stunt, Release, Advance),
        *(PowerRolled, Waive, SkipStunts, Recover, ChooseGlow, Vent, Heal, SpendMomentum),
    )

    def opening(self, tx: Transaction, values: Values) -> Values:
        """The maximum follows from Quantum, and the points start full."""
        rated, options = Nova.of({"quantum": values.get("quantum", 1)}), tx.the(FluxOptions)
        usual = options.base_points + options.points_per_quantum * rated.quantum
        most = values.get("max_points", usual)
        return {"max_points": most, "points": most, "injury_slots": options.injury_slots} | values

    def stored(self, tx: Transaction, sheet: Nova | None, values: dict[str, Any]) -> dict[str, Any]:
        """Setting `successes` starts a max-out. Setting an edited field answers the edit."""
        if sheet and sheet.edits:
            values = {"edits": tuple(e for e in sheet.edits if e.field not in values)} | values
        if "successes" in values:
            return NO_MAX_OUT | {"unspent": values["successes"]} | values
        return values

    def derived(self, tx: Transaction, sheet: Nova) -> Values:
        transformations = sheet.transformations(tx.the(FluxOptions))
        return {"taken_out": sheet.taken_out, "transformations": transformations}

    def may_follow(self, tx: Transaction, roll: Roll, result: Result | None) -> bool:
        may_be_power = roll.counts_hits and roll.source in ("power", None)
        if not (may_be_power and tx.get(Nova, roll.who)):
            return False
        return result is None or is_botch(tx, roll.who, roll.faces)

    def on_roll(self, tx: Transaction, roll: Roll, result: Result) -> None:
        if self.may_follow(tx, roll, result):
            judge_botch(tx, roll)

    def on_change(self, tx: Transaction, who: str) -> None:
        """The time to the next vent starts with venting, and is dropped when that stops."""
        sheet, options = tx.the(Nova, who), tx.the(FluxOptions)
        if not sheet.is_venting(options):
            tx.change(sheet, next_vent=None)
        elif sheet.next_vent is None:
            tx.change(sheet, next_vent=tx.now + options.vent_seconds)
        before, name, now = tx.before.get(Nova, who), tx.name(who), sheet.transformations(options)
        if before and before.transformations(options) != now:
            shown = series(titled(each).lower() for each in now)
            tx.log(
                who, f"{name}’s overcharge shows as {shown}" if now else f"{name} stopped glowing"
            )
        if before and before.flux < options.flux_warning <= sheet.flux:
            tx.log(who, f"{name} has {sheet.flux} Flux: Transcendence is due", to=GM_ONLY)

    def on_scene_end(self, tx: Transaction) -> None:
        for nova in tx.all(Nova):
            tx.change(nova, toll=None)

    def on_time(self, tx: Transaction) -> None:
        options = tx.the(FluxOptions)
        for nova in tx.all(Nova):
            if nova.next_vent is not None and nova.next_vent <= tx.now:
                vents = 1 + (tx.now - nova.next_vent) // options.vent_seconds
                later = nova.next_vent + options.vent_seconds * vents
                tx.change(nova, vents_due=nova.vents_due + vents, next_vent=later)
                owed = f"{tx.name(nova.id)} was overcharged {prompts.venting(options, vents)}"
                tx.log(nova.id, f"{owed}, and must vent", to=tx.member(nova.id).private)

    def gauges(self, tx: Transaction, who: str) -> Iterable[Gauge]:
        sheet, details = tx.the(Nova, who), []
        if sheet.strain:
            more = max(1, tx.the(FluxOptions).strain_per_injury - sheet.strain)
            details.append(f"{sheet.strain} spent past 0: {more} more will cause an Injury")
        if sheet.successes:
            left = f"{sheet.unspent} of {SUCCESSES.words(sheet.successes)} left"
            details += [f"Max-out: {left}", *sheet.stunts]
        if debts := openly_owed_by(tx, who):
            details.append(f"{several(len(debts), 'power')} not paid for")
        yield gauge(tx, QUANTUM_POINTS, who, sheet.max_points, *details)
        yield gauge(tx, FLUX, who)
        yield gauge(tx, INJURIES, who, sheet.injury_slots)

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        yield gauge(tx, MOMENTUM, TABLE, None, *MOMENTUM_POOL.details(tx, TABLE))

    def conditions(self, tx: Transaction, who: str) -> Iterable[Condition]:
        sheet = tx.the(Nova, who)
        for name in sheet.transformations(tx.the(FluxOptions)):
            yield Condition(id=name, label=titled(name), text="From being overcharged.")
        if sheet.taken_out:
            yield Condition(id="taken_out", label="Taken Out", text="Cannot use powers or max out.")

    def offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        sheet, options = tx.the(Nova, who), tx.the(FluxOptions)
        price = f"{several(options.points_per_die, 'point')} for each die"
        use, label = Use(who=who, cost=1), ""
        if debts := openly_owed_by(tx, who):
            payments = prompts.payments(sheet, debts[-1], f"Pay for {debts[-1].name}")
            yield from (payment for payment in payments if payment.prominent)
            use, label = Use(who=who, cost=1, another=True), "Use another power"
        fields = ("cost", "maintain") if sheet.used else ("cost",)
        if any(owed.secret for owed in owed_by(tx, who)):  # The GM's check would give it away.
            yield Proposal(use, label, fields, prominent=True, only="player")
            yield Proposal(use, label, fields, prominent=True, only="gm")
        else:
            yield Proposal(use, label, fields, prominent=True)
        yield Proposal(
            MaxOut(who=who, pool=sheet.quantum),
            ask=("pool", "enhancement"),
            hint=f"Reflexive. Gives {options.max_out_flux} Flux, and costs {price}.",
            prominent=True,
        )
        if sheet.unspent:
            for stunt in prompts.stunts(who):
                yield replace(stunt, group=Group("flux.stunts", "Stunts"))
        if sheet.successes:
            yield Proposal(Release(who=who), prominent=True)

        group = Group("flux.recovery", "Recovery and Momentum")
        yield Proposal(
            Recover(who=who, points=1), ask=("points", "rapid", "overcharge"), group=group
        )
        if sheet.injuries:
            yield Proposal(Heal(who=who), ask=("count",), group=group)
        if shares_momentum(tx, who):
            yield Proposal(SpendMomentum(who=who), ask=("count", "note"), group=group)
        yield Proposal(
            ChooseGlow(who=who, glow=sheet.glow), "Choose a glow", ask=("glow",), group=group
        )

        advances = [Advance(who=who, kind="quantum")]
        advances += [Advance(who=who, kind="improve", trait=t) for t in sheet.improvable]
        advances += [Advance(who=who, kind="acquire", trait=t) for t in sheet.acquirable]
        for advance in advances:
            label = f"{titled(advance.kind)} {advance.trait}" if advance.trait else "Raise Quantum"
            yield Proposal(advance, label, ("xp",), group=Group("flux.advancement", "Advancement"))

    def answer_offers(self, tx: Transaction, roll: Roll) -> Iterable[Proposal]:
        for source, label in SOURCES.items():
            yield Proposal(NameSource(roll=roll.id, source=source), label)

    def card_facts(self, tx: Transaction, card: SystemCard) -> Iterable[Command]:
        """Of a roll that the GM cannot see, they learn only the cost."""
        owners = tx.member(card.who).owners
        is_known = any(user == card.author or card.audience.admits(Viewer(user)) for user in owners)
        for power in (deed for deed in card.deeds if isinstance(deed, PowerUsed)):
            yield PowerRolled(
                who=card.who,
                power=power.name if card.audience.gm else "",
                cost=power.cost,
                message=card.message,
                secret=bool(owners) and not is_known,
            )

    def card_offers(self, tx: Transaction, card: SystemCard) -> Iterable[Proposal]:
        for owed in (owed for owed in owed_by(tx, card.who) if owed.message == card.message):
            label = f"Pay for {owed.name}" if len(card.deeds) > 1 else "Pay"
            yield from prompts.payments(tx.the(Nova, card.who), owed, label)

    def edit_command(
        self, tx: Transaction, who: str, field: str, old: int, new: int | None, player: str
    ) -> Command | None:
        """Lowering Quantum points pays for a power. A GM's edit does so only if one is owed."""
        spent = old - (new or 0)
        if field == "points" and 0 < spent <= MAX_NUMBER and (player or owed_by(tx, who)):
            return Use(who=who, cost=spent)
        return EditSheet(who=who, set={self.name: {field: new}}, editor=player) if player else None

    def tasks(self, tx: Transaction, who: str) -> Iterable[Task]:
        sheet, name, options = tx.the(Nova, who), tx.name(who), tx.the(FluxOptions)
        yield from edit_tasks(tx, sheet)
        yield from prompts.owed_tasks(tx, sheet)
        yield from prompts.max_out_tasks(tx, sheet)
        yield from prompts.vent_tasks(tx, sheet)
        if sheet.flux >= options.flux_warning:
            text = f"{name} has {sheet.flux} Flux. Play it out, then lower their Flux with Adjust."
            yield Task("transcendence", f"Transcendence is due for {name}", [], text)
