"""Flux: what a nova risks by botching, maxing out, burning out and overcharging.

The commands are in the modules beside this one. Here is what happens by itself, and what users see.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.display import Condition
from tablewarden.rules.model import Pool
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.rulesets.flux.botches import SOURCES, NameSource, judge
from tablewarden.rules.rulesets.flux.edits import edit_tasks
from tablewarden.rules.rulesets.flux.nova import (
    FLUX,
    INJURIES,
    MOMENTUM,
    NO_MAX_OUT,
    QUANTUM_POINTS,
    FluxOptions,
    FluxTable,
    Nova,
    shares_momentum,
)
from tablewarden.rules.rulesets.flux.powers import Advance, MaxOut, Release, Stunt, Use
from tablewarden.rules.rulesets.flux.recovery import ChooseGlow, Heal, Recover, SpendMomentum, Vent
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import listed, several, titled


class Flux(Ruleset[Nova]):
    name = "flux"
    label = "Flux"
    game = "Aberrant"
    summary = "Flux, Quantum points and maxing out, for Trinity Continuum: Aberrant."
    Sheet = Nova
    Table = FluxTable
    Options = FluxOptions

    def opening(self, values: dict[str, Any]) -> dict[str, Any]:
        """The maximum starts at 10 + 5 × Quantum, and the points start full."""
        rated = Nova.of({"quantum": values.get("quantum", 1)})
        most = values.get("max_points", 10 + 5 * rated.quantum)
        return {"max_points": most, "points": most} | values

    def stored(self, tx: Transaction, sheet: Nova | None, values: dict[str, Any]) -> dict[str, Any]:
        """Setting `successes` starts a max-out. Setting an edited field answers the edit."""
        if sheet and sheet.edits:
            values = {"edits": tuple(e for e in sheet.edits if e.field not in values)} | values
        if "successes" in values:
            return NO_MAX_OUT | {"unspent": values["successes"]} | values
        return values

    def derived(self, tx: Transaction, sheet: Nova) -> dict[str, Any]:
        return {"taken_out": sheet.taken_out, "transformations": sheet.transformations}

    def pool_revealed(self, tx: Transaction, pool: Pool) -> None:
        judge(tx, pool)

    def settle(self, tx: Transaction, sheet: Nova) -> None:
        """The minute starts on reaching 200%, and is dropped on falling below."""
        if sheet.venting == (sheet.next_vent is None):
            tx.change(sheet, next_vent=tx.now + 60 if sheet.venting else None)
        before, name = tx.before.get(Nova, sheet.id), tx.name(sheet.id)
        if before and before.transformations != sheet.transformations:
            shown = listed(titled(each).lower() for each in sheet.transformations) or "none"
            tx.log(sheet.id, f"{name}’s transformations: {shown}")
        if before and before.flux < tx.the(FluxOptions).flux_warning <= sheet.flux:
            tx.log(sheet.id, f"{name} has {sheet.flux} Flux: Transcendence is due", to=GM_ONLY)

    def time_passed(self, tx: Transaction) -> None:
        for nova in self.sheets(tx):
            if nova.next_vent is not None and nova.next_vent <= tx.now:
                minutes = 1 + (tx.now - nova.next_vent) // 60
                due = nova.vents_due + minutes
                tx.change(nova, vents_due=due, next_vent=nova.next_vent + 60 * minutes)
                owed = f"{tx.name(nova.id)} spent {several(minutes, 'minute')} at 200%"
                tx.say(nova.id, f"{owed}, and must vent", to=tx.character(nova.id).private)

    def gauges(self, tx: Transaction, sheet: Nova) -> Iterable[Gauge]:
        details = ["1 strain: one more is an Injury"] * sheet.strain
        if sheet.successes:
            left = f"{sheet.unspent} of {several(sheet.successes, 'success', 'successes')} left"
            details += [f"Max-out: {left}", *sheet.stunts]
        yield gauge(QUANTUM_POINTS, sheet, sheet.max_points, *details)
        yield gauge(FLUX, sheet)
        yield gauge(INJURIES, sheet, sheet.injury_slots)

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        yield gauge(MOMENTUM, tx.the(FluxTable))

    def conditions(self, tx: Transaction, sheet: Nova) -> Iterable[Condition]:
        for name in sheet.transformations:
            yield Condition(id=name, label=titled(name), text="From being overcharged.")
        if sheet.taken_out:
            yield Condition(id="taken_out", label="Taken Out", text="Cannot use powers or max out.")

    def offers(self, tx: Transaction, sheet: Nova) -> Iterable[Proposal]:
        who = sheet.id
        yield Proposal(Use(who=who, cost=1), ask=("cost", *self._upkeep(sheet)), prominent=True)
        yield Proposal(
            MaxOut(who=who, pool=sheet.quantum),
            ask=("pool", "enhancement"),
            hint="Reflexive. Gives 1 Flux, and costs a point for each die.",
            prominent=True,
        )
        if sheet.unspent:
            stunt = Stunt(who=who, kind="dot", trait="any")
            yield Proposal(stunt, ask=("kind", "trait"), blank=("trait",), prominent=True)
            yield Proposal(Stunt(who=who, kind="quantum"), "Stunt: Quantum", prominent=True)
        if sheet.successes:
            yield Proposal(Release(who=who), prominent=True)

        group = "Recovery and Momentum"
        yield Proposal(
            Recover(who=who, points=1), ask=("points", "rapid", "overcharge"), group=group
        )
        if sheet.injuries:
            yield Proposal(Heal(who=who), ask=("count",), group=group)
        if shares_momentum(tx, who):
            yield Proposal(SpendMomentum(who=who), ask=("count", "note"), group=group)
        yield Proposal(ChooseGlow(who=who, glow=sheet.glow), ask=("glow",), group=group)

        advances = [Advance(who=who, kind="quantum")]
        advances += [Advance(who=who, kind="improve", trait=t) for t in sheet.improvable]
        advances += [Advance(who=who, kind="acquire", trait=t) for t in sheet.acquirable]
        for advance in advances:
            label = f"{titled(advance.kind)} {advance.trait}" if advance.trait else "Raise Quantum"
            yield Proposal(advance, label, ("xp",), group="Advancement")

    def _upkeep(self, nova: Nova) -> tuple[str, ...]:
        return ("maintain",) if nova.used else ()

    def pool_offers(self, tx: Transaction, pool: Pool) -> Iterable[Proposal]:
        for source, label in SOURCES.items():
            yield Proposal(NameSource(roll=pool.id, source=source), label)

    def card_offers(
        self, tx: Transaction, sheet: Nova, command: Mapping[str, Any], subject: str
    ) -> Iterable[Proposal]:
        if command["do"] == Use.do:
            cost = command.get("cost", sheet.costs.get(subject))
            use = Use(who=sheet.id, cost=1 if cost is None else cost, power=subject)
            if cost is not None:
                yield Proposal(use, "Pay", self._upkeep(sheet))
            yield Proposal(use, "Pay another cost", ("cost", *self._upkeep(sheet)))

    def tasks(self, tx: Transaction, sheet: Nova) -> Iterable[Task]:
        who, name = sheet.id, tx.name(sheet.id)
        yield from edit_tasks(tx, sheet)
        if sheet.vents_due:
            yield Task(
                "vent",
                f"{name} must vent: Injury or Flux",
                [
                    Proposal(Vent(who=who, choice="injury"), "Take an Injury"),
                    Proposal(Vent(who=who, choice="flux"), "Take 1 Flux"),
                ],
                text=f"{several(sheet.vents_due, 'minute')} at 200% to settle.",
                who=who,
                waits_for="owner",
            )
        if sheet.flux >= tx.the(FluxOptions).flux_warning:
            text = f"{name} has {sheet.flux} Flux. Settle it, then adjust the Flux."
            yield Task("transcendence", f"Transcendence is due for {name}", [], text)


flux = Flux()
