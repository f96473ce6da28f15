"""What a nova's player is asked: to pay for a power, to spend a max-out, and to vent."""

from collections.abc import Iterator
from typing import Literal

from tablewarden.rules.commands.adjust import Adjust
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.rulesets.flux.nova import SUCCESSES, FluxOptions, Nova, count_injuries
from tablewarden.rules.rulesets.flux.owed import Owed, Waive, owed_by
from tablewarden.rules.rulesets.flux.powers import SkipStunts, Stunt, Use
from tablewarden.rules.rulesets.flux.recovery import Vent
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import duration, several

MOST_OWED_SHOWN = 10
"""For one nova. Older ones come back as these are settled."""
RAISED = "The trait may ignore one dot of its requirements. Successes can meet the rest."
NEW = "A new trait must meet all its requirements. You may spend successes to meet them."


def payments(nova: Nova, owed: Owed, label: str = "Pay") -> list[Proposal]:
    """A cost that the item does not give is what was last paid, or else is asked for."""
    cost = nova.costs.get(owed.power) if owed.left is None else owed.left
    use = Use(who=nova.id, cost=1 if cost is None else cost, owed=owed.id)
    may_maintain = nova.used and not owed.counted
    fields = ("cost", "maintain") if may_maintain else ("cost",)
    if cost is None:
        proposals = [Proposal(use, label, fields, prominent=True)]
    else:
        paying = [Proposal(use, label, prominent=True)]
        if may_maintain:
            maintained = use.model_copy(update={"maintain": True})
            paying = [
                Proposal(use, f"{label}, and end the max-out", prominent=True),
                Proposal(maintained, f"{label}, and keep the max-out", prominent=True),
            ]
        proposals = [*paying, Proposal(use, "Pay another cost", fields)]
    for proposal in proposals:
        proposal.only = "gm" if owed.secret else None
    return proposals


def owed_tasks(tx: Transaction, nova: Nova) -> Iterator[Task]:
    debts, name = owed_by(tx, nova.id), tx.name(nova.id)
    for owed in debts[-MOST_OWED_SHOWN:]:
        points = "Quantum points" if owed.left is None else several(owed.left, "Quantum point")
        proposals = [*payments(nova, owed), Proposal(Waive(who=nova.id, owed=owed.id))]
        if len(debts) > 1 and owed is debts[-1]:
            proposals.append(Proposal(Waive(who=nova.id), f"Waive all {len(debts)}"))
        yield Task(
            f"owed:{owed.id}",
            f"{name} owes {points} for {owed.name}",
            proposals,
            who="" if owed.secret else nova.id,
            waits_for="gm" if owed.secret else _player(tx, nova),
            entry=owed.entry,
            in_chat=False,  # The roll's own card has the buttons.
        )


def stunts(who: str) -> list[Proposal]:
    def on_trait(stunt: Stunt, label: str, listed: str = "", hint: str = "") -> Proposal:
        lists = {"trait": listed} if listed else {}
        return Proposal(stunt, label, ("trait",), ("trait",), sheet_lists=lists, hint=hint)

    dot, add, remove, new = (
        Stunt(who=who, kind=kind, trait="any")
        for kind in ("dot", "add_tag", "remove_tag", "new_trait")
    )
    proposals = [
        on_trait(dot, "Add a dot", listed="traits", hint=RAISED),
        Proposal(Stunt(who=who, kind="quantum"), "Add a dot of Quantum"),
        on_trait(add, "Add to a power’s tag", listed="powers"),
        on_trait(remove, "Lower a negative tag", listed="powers"),
        on_trait(new, "Use a new trait", hint=NEW),
    ]
    proposals[0].prominent = True
    return proposals


def max_out_tasks(tx: Transaction, nova: Nova) -> Iterator[Task]:
    """Every browser gets the max-out's own card, so its private figures are told here."""
    if not (toll := nova.toll):
        return
    name = tx.name(nova.id)
    left = SUCCESSES.words(nova.unspent)
    title = f"{name} maxed out: {left} to spend" if nova.unspent else f"{name} maxed out"
    cost = f"It cost {toll.flux} Flux and {count_injuries(toll.injuries)}."
    now = f"{name} has {nova.flux} Flux and {count_injuries(nova.injuries)}."
    done = Proposal(SkipStunts(who=nova.id), prominent=not nova.unspent)
    yield Task(
        f"max_out:{toll.entry}",
        title,
        [*stunts(nova.id), done] if nova.unspent else [done],
        f"{cost} {now}",
        who=nova.id,
        waits_for=_player(tx, nova),
        entry=toll.entry,
    )


def vent_tasks(tx: Transaction, nova: Nova) -> Iterator[Task]:
    if not (due := nova.vents_due):
        return
    who, options = nova.id, tx.the(FluxOptions)
    injury, flux = (
        Vent(who=who, choice="injury", count=due),
        Vent(who=who, choice="flux", count=due),
    )
    proposals = [
        Proposal(injury, f"Take {count_injuries(due * options.vent_injuries)}", prominent=True),
        Proposal(flux, f"Take {due * options.vent_flux} Flux", prominent=True),
    ]
    if due > 1:
        some = Vent(who=who, choice="injury")
        proposals.append(Proposal(some, "Take some of each", ("choice", "count")))
    proposals.append(Proposal(Adjust(who=who, set={"flux": {"vents_due": 0}}), "Waive"))
    times = "" if due == 1 else f" {due} times"
    text = f"They were overcharged {venting(options, due)}. Each vent costs an Injury or Flux."
    yield Task("vent", f"{tx.name(who)} must vent{times}", proposals, text, who, "owner")


def venting(options: FluxOptions, vents: int) -> str:
    return f"to {options.vent_percent}% for {duration(vents * options.vent_seconds)}"


def _player(tx: Transaction, nova: Nova) -> Literal["gm", "player"]:
    """Whose question it is. The GM may answer a player's too, but is not kept waiting by it."""
    return "player" if tx.member(nova.id).owners else "gm"
