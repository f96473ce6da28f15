"""Encounters pay EXP, and those on the critical path give levels too."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import Command, Party
from tablewarden.rules.commands import combat_prompts
from tablewarden.rules.model import Member
from tablewarden.rules.phrases import stressed
from tablewarden.rules.price_list import read_price_list
from tablewarden.rules.proposals import Group, Proposal, Task
from tablewarden.rules.record import Record, Setting
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.milestones.sheets import EXP, Campaign, MilestoneOptions, is_over
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count, Id, Name, Value
from tablewarden.rules.words import series, several


class PaidEncounter(Record, record="milestones.encounter"):
    """Its id is the encounter's name, in lower case."""


class Planned(Value):
    name: Name
    exp: Count | None

    @property
    def line(self) -> str:
        return self.name if self.exp is None else f"{self.name}, {self.exp}"


class CriticalPath(Setting, record="milestones.path"):
    """As the GM has listed it. It is no sheet, since players must not read its names."""

    encounters: tuple[Planned, ...] = ()


class Encounter(Command, do="milestones.encounter", label="Encounter"):
    """Bypassing pays the same as winning. A name pays once."""

    name: Name = Field(title="Name")
    exp: Count = Field(title="EXP")
    kind: Literal["combat", "exploration", "skill_challenge", "story_choice"] = Field(
        "combat", title="Kind"
    )
    bypassed: bool = Field(False, title="Bypassed")
    critical: bool = Field(
        False,
        title="On the critical path",
        description="It Resonates Powerfully: every PC gains a level.",
    )
    party: Party | None = Field(None, title="Who took part")
    prompt: Id | None = None

    def check(self, tx: Transaction) -> None:
        combat_prompts.check_open(tx, self.prompt)
        _check_exp(tx, self.name, self.exp)
        if tx.get(PaidEncounter, self.name.casefold()):
            raise Refusal("duplicate", f"“{self.name}” has already paid its EXP.")
        for member in tx.party(self.party):
            EXP.check_in_play(tx, member.id)
        if self.critical and is_over(tx):
            last = tx.the(MilestoneOptions).last_encounter
            raise Refusal("not_allowed", f"All {last} critical encounters are played.")

    def apply(self, tx: Transaction) -> None:
        tx.add(PaidEncounter(id=self.name.casefold()))
        if self.prompt or self.kind == "combat":
            combat_prompts.close(tx, self.rule(tx).ruleset, self.prompt)
        party = tx.party(self.party)
        for member in party:
            EXP.gain(tx, member.id, self.exp, self.kind.replace("_", " "), quiet=True)
        passed = "bypassed" if self.bypassed else "came through"
        each = stressed(EXP.words(self.exp)), f" each for {several(len(party), 'character')}"
        tx.say("", f"The party {passed} “{self.name}”: ", *each, about=EXP.currency)
        if self.critical:
            self._advance(tx)

    def _advance(self, tx: Transaction) -> None:
        """Every PC gains a level, except that the last encounter ends the campaign."""
        campaign, levels = tx.the(Campaign), tx.the(MilestoneOptions).levels_per_encounter
        tx.change(campaign, cause=self.name, critical_path=campaign.critical_path + 1)
        if is_over(tx):
            tx.say("", "That was the last critical encounter: the campaign is over")
            return
        for pc in tx.party():
            tx.shift(pc.id, level=levels)
        gained = "a level" if levels == 1 else f"{levels} levels"
        tx.say("", f"It Resonates Powerfully: every PC gains {gained}")


class PlanPath(Command, do="milestones.plan", label="List the critical path"):
    """Replaces the list of the critical encounters to come."""

    encounters: str = Field(
        "",
        max_length=100_000,
        title="Encounters to come, one a line",
        description="“The Drowned King, 4” pays 4 EXP. Only GMs see this list.",
    )

    def apply(self, tx: Transaction) -> None:
        planned: dict[str, Planned] = {}
        lines = read_price_list(self.encounters) if self.encounters.strip() else []
        for name, exp, _ in lines:
            if name.casefold() in planned:
                raise Refusal("invalid", f"“{name}” is listed twice, and a name pays only once.")
            planned[name.casefold()] = Planned(name=name, exp=exp)
            if exp is not None:
                _check_exp(tx, name, exp)
        tx.change(tx.the(CriticalPath), encounters=tuple(planned.values()))
        coming = several(len(_coming(tx)), "encounter")
        tx.log("", f"The critical path lists {coming} to come", to=GM_ONLY)


def _check_exp(tx: Transaction, name: str, exp: int) -> None:
    options = tx.the(MilestoneOptions)
    if not options.least_exp <= exp <= options.most_exp:
        allowed = f"from {options.least_exp} to {options.most_exp} EXP"
        raise Refusal("invalid", f"“{name}” should pay {allowed}, not {exp}.")


def _coming(tx: Transaction) -> list[Planned]:
    listed = tx.the(CriticalPath).encounters
    return [each for each in listed if not tx.get(PaidEncounter, each.name.casefold())]


# What the GM is offered


def encounter_proposals(tx: Transaction, group: Group) -> Iterator[Proposal]:
    party = tx.party()
    fields, choices = ("exp", "kind", "bypassed"), {"party": party}
    if critical := _next_critical(tx, party):
        label = f"Award “{critical.name}”"
        yield Proposal(critical, label, (*fields, "party"), choices=choices, group=group)
    asked = ("name", *fields, "critical", "party")
    yield Proposal(
        _unlisted(tx, party), "Award an encounter", asked, choices=choices, prominent=True
    )
    lines = (each.line for each in _coming(tx))
    yield Proposal(PlanPath(encounters="\n".join(lines)), ask=("encounters",), group=group)


def encounter_task(tx: Transaction, prompt: str, party: Sequence[Member]) -> Task:
    names, unlisted = series(pc.name for pc in party), _unlisted(tx, party, prompt)
    if critical := _next_critical(tx, party, prompt):
        text = f"It is next on the critical path: {critical.exp} EXP each to {names}."
        proposals = [
            Proposal(critical, "Yes, award it", ("exp",), prominent=True),
            Proposal(unlisted, "No, only award EXP", ("exp",)),
        ]
        return Task(prompt, f"Was that combat “{critical.name}”?", proposals, text)
    award = Proposal(unlisted, "Award EXP", ("exp", "name", "critical"), prominent=True)
    text = f"{unlisted.exp} EXP each to {names}."
    return Task(prompt, "Award EXP for that combat?", [award], text)


def _next_critical(
    tx: Transaction, party: Sequence[Member], prompt: str | None = None
) -> Encounter | None:
    coming = _coming(tx)
    if not coming or is_over(tx):
        return None
    name, exp = coming[0].name, coming[0].exp
    fields = {"name": name, "critical": True} | ({} if exp is None else {"exp": exp})
    return _unlisted(tx, party, prompt).model_copy(update=fields)


def _unlisted(tx: Transaction, party: Sequence[Member], prompt: str | None = None) -> Encounter:
    """With a name that is free, and middling EXP."""
    options, number = tx.the(MilestoneOptions), len(list(tx.all(PaidEncounter))) + 1
    listed = {each.name.casefold() for each in tx.the(CriticalPath).encounters}
    while (id := f"encounter {number}") in listed or tx.get(PaidEncounter, id):
        number += 1
    exp, ids = (options.least_exp + options.most_exp) // 2, tuple(pc.id for pc in party)
    return Encounter(name=f"Encounter {number}", exp=exp, party=ids, prompt=prompt)
