"""Milestones: the critical path gives levels, and encounters give EXP to spend on powers."""

from collections.abc import Iterable, Sequence

from tablewarden.rules.model import Member
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, PythonRuleset, Values, gauge
from tablewarden.rules.rulesets.milestones.encounters import (
    Encounter,
    PlanPath,
    encounter_proposals,
    encounter_task,
)
from tablewarden.rules.rulesets.milestones.powers import (
    Learn,
    OfferList,
    OfferPower,
    RemovePower,
    learned_powers,
    power_proposals,
)
from tablewarden.rules.rulesets.milestones.sheets import (
    CRITICAL_PATH,
    EXP,
    Campaign,
    Learner,
    MilestoneOptions,
    is_over,
)
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction


class Milestones(PythonRuleset[Learner]):
    name = "milestones"
    label = "Milestones"
    game = "D&D 4e house rules"
    system = "dnd4e"
    summary = "Levels from the critical path, and EXP that buys powers from Power Pools."
    Sheet = Learner
    Table = Campaign
    Options = MilestoneOptions
    currencies = (EXP.currency, CRITICAL_PATH)
    pools = (EXP,)
    commands = (Encounter, PlanPath, OfferPower, OfferList, RemovePower, Learn)

    def derived(self, tx: Transaction, sheet: Learner) -> Values:
        return {"learned": sorted(sheet.learned)}

    def report(self, tx: Transaction, who: str) -> Values:
        report = super().report(tx, who)
        return report | {"campaign_over": is_over(tx)} if who == TABLE else report

    def write(self, tx: Transaction, who: str, values: Values) -> None:
        super().write(tx, who, values)
        played, last = tx.the(Campaign).critical_path, tx.the(MilestoneOptions).last_encounter
        if "critical_path" in values and played > last:
            raise Refusal("invalid", f"critical_path: should be at most {last}, not {played}.")

    def gauges(self, tx: Transaction, who: str) -> Iterable[Gauge]:
        details, sheet = EXP.details(tx, who), tx.the(Learner, who)
        if sheet.learned:
            details.append(learned_powers(sheet))
        yield gauge(tx, EXP.currency, who, None, *details)

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        details = ["The campaign is over"] if is_over(tx) else []
        yield gauge(tx, CRITICAL_PATH, TABLE, tx.the(MilestoneOptions).last_encounter, *details)

    def offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        return power_proposals(tx, who, self.group)

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        return encounter_proposals(tx, self.group)

    def combat_task(
        self, tx: Transaction, prompt: str, party: Sequence[Member], cr: float | None
    ) -> Task:
        return encounter_task(tx, prompt, party)
