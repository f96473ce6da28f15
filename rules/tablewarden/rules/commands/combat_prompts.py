"""What the rulesets ask the GM when a combat ends."""

from collections.abc import Iterator, Sequence

from tablewarden.rules.command import Command
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id


class Challenge(Record, record="challenge"):
    """The highest CR that the combat with this id has had, since GMs delete the fallen."""

    implicit = True
    loose = frozenset({"cr"})

    cr: float | None = None


class CombatPrompt(Record, record="combat_prompt"):
    """A ruleset's question about a combat that has ended, until the GM answers it."""

    whole = True

    ruleset: str
    entry: int
    party: tuple[Id, ...]
    cr: float | None


def note_cr(tx: Transaction, combat: str, cr: float) -> None:
    challenge = tx.the(Challenge, combat)
    tx.change(challenge, cr=max(cr, challenge.cr or 0))


def ask_about(tx: Transaction, combat: str, members: Sequence[str]) -> None:
    """A ruleset's question takes the place of its last one, so that none pile up."""
    challenge = tx.the(Challenge, combat)
    tx.change(challenge, cr=None)
    party = tuple(member.id for member in tx.party(members) if member.is_active_pc)
    for name in [ruleset.name for ruleset in tx.rulebook.on]:
        id = f"{name}/{tx.entry}"
        prompt = CombatPrompt(id=id, ruleset=name, entry=tx.entry, party=party, cr=challenge.cr)
        if _task(tx, prompt):
            close(tx, name)
            tx.add(prompt)


def check_open(tx: Transaction, prompt: str | None) -> None:
    """For a command that may be a prompt's answer."""
    if prompt and not tx.get(CombatPrompt, prompt):
        raise Refusal("duplicate", "That question has been answered already.")


def close(tx: Transaction, ruleset: str, prompt: str | None = None) -> None:
    """An award that the GM makes by hand names no prompt, and answers any of its ruleset's."""
    for each in tx.all(CombatPrompt):
        if each.ruleset == ruleset and prompt in (None, each.id):
            tx.remove(each)


class SkipCombat(Command, do="combat.skip", label="Skip"):
    prompt: Id

    def check(self, tx: Transaction) -> None:
        check_open(tx, self.prompt)

    def apply(self, tx: Transaction) -> None:
        tx.remove(tx.the(CombatPrompt, self.prompt))


def combat_tasks(tx: Transaction) -> Iterator[Task]:
    for prompt in tx.all(CombatPrompt):
        if task := _task(tx, prompt):
            task.proposals.append(Proposal(SkipCombat(prompt=prompt.id)))
            task.entry, task.occasion = prompt.entry, "Combat ended"
            yield task


def _task(tx: Transaction, prompt: CombatPrompt) -> Task | None:
    party = [pc for pc in tx.party() if pc.id in prompt.party]
    if not (party and tx.rulebook.is_on(prompt.ruleset)):
        return None
    return tx.rulebook.rulesets[prompt.ruleset].combat_task(tx, prompt.id, party, prompt.cr)
