"""The effect `cheat_death`, and the prompt that offers it to a dying PC's owner."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tablewarden.rules.audience import GM
from tablewarden.rules.command import CharacterCommand
from tablewarden.rules.files.plans import Plan
from tablewarden.rules.files.spends import Spend
from tablewarden.rules.memo import memoised
from tablewarden.rules.model import Member, Payment, Request
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import numeral


class Dying(Record, record="dying"):
    """What the PC with this id has done about being below 0 HP."""

    implicit = True
    loose = frozenset({"stable_at", "skipped_at"})

    stable_at: int | None = None
    """Their hit points, while they have lost none since they cheated death."""
    skipped_at: int | None = None
    """Their hit points when the prompt was skipped."""


@memoised
def _is_below_0(tx: Transaction, who: str) -> bool:
    return tx.character(who, "hp").hp < 0


def is_dying(tx: Transaction, character: Member) -> bool:
    is_down = character.is_active_pc and _is_below_0(tx, character.id)
    return is_down and tx.the(Dying, character.id).stable_at is None


def follow_hp(tx: Transaction, who: str) -> None:
    hp, dying = tx.character(who).hp, tx.the(Dying, who)
    if hp >= 0 and (dying.stable_at, dying.skipped_at) != (None, None):
        tx.change(dying, stable_at=None, skipped_at=None)
    elif dying.stable_at is not None:
        tx.change(dying, stable_at=hp if hp >= dying.stable_at else None)


def _check_is_dying(tx: Transaction, character: Member) -> None:
    if not is_dying(tx, character):
        raise Refusal("duplicate", f"{character.name} is no longer dying.")


class CheatDeath(Spend):
    """Leaves the spender or their own companion stable, at the option `stable_hp` or lower."""

    if_dying: bool = False
    """It was offered without a question, so a second press must not pay again."""

    def others(self, tx: Transaction) -> Iterable[str]:
        return [self.target] if self.target else []

    def check(self, tx: Transaction) -> None:
        if self.if_dying:
            _check_is_dying(tx, tx.member(self.target or self.subject(tx)))
        super().check(tx)

    def check_target(self, tx: Transaction, plan: Plan) -> None:
        saved = tx.member(plan.target)
        if saved.id != plan.payer and (saved.kind == "pc" or saved.master != plan.payer):
            raise Refusal("not_allowed", "Cheat death saves only you or your own companion.")

    def announce(self, tx: Transaction, plan: Plan, payment: Payment) -> None:
        saved, stable = tx.character(plan.target), plan.rules.options(tx).get("stable_hp", -1)
        hp = min(stable, max(saved.hp, 1 - saved.con))
        tx.shift(saved.id, hp=hp - saved.hp)
        if saved.kind == "pc":
            tx.change(tx.the(Dying, saved.id), stable_at=hp, skipped_at=None)
        super().announce(tx, plan, payment)

    def proposals(self, tx: Transaction, proposal: Proposal) -> Iterable[Proposal]:
        who = self.subject(tx)
        for saved in (tx.member(who), *tx.members("master", who)):
            dying = is_dying(tx, saved)
            question = f"Cheat death now? It leaves {saved.name} below 0 HP, but stable."
            yield replace(
                proposal,
                command=self.model_copy(update={"target": saved.id, "if_dying": dying}),
                label=proposal.label + ("" if saved.id == self.who else f" for {saved.name}"),
                confirm="" if dying else question,
                prominent=dying or (saved.kind != "pc" and _is_below_0(tx, saved.id)),
            )


class SkipDying(CharacterCommand, do="dying.skip", may="player", label="Not now"):
    def asks_gm(self, tx: Transaction) -> bool:
        return False

    def check(self, tx: Transaction) -> None:
        _check_is_dying(tx, tx.member(self.who))

    def apply(self, tx: Transaction) -> None:
        tx.change(tx.the(Dying, self.who), skipped_at=tx.character(self.who).hp)


def dying_tasks(tx: Transaction, who: str, spends: Iterable[Proposal]) -> Iterator[Task]:
    """A prompt that was skipped comes back once, when the hit points reach minus Constitution."""
    if not is_dying(tx, tx.member(who)):
        return
    pc, skipped_at = tx.character(who, "name", "hp", "con"), tx.the(Dying, who).skipped_at
    if skipped_at is not None and not pc.hp <= -pc.con < skipped_at:
        return
    if answers := [proposal for proposal in spends if _saves_now(tx, proposal, who)]:
        yield Task(
            "dying",
            f"{pc.name} is dying",
            [*answers, Proposal(SkipDying(who=who))],
            f"At {numeral(pc.hp)} HP. Cheating death leaves {pc.name} alive and stable.",
            who=who,
            waits_for="owner",
        )


def _saves_now(tx: Transaction, proposal: Proposal, who: str) -> bool:
    spend = proposal.command
    if not (isinstance(spend, CheatDeath) and spend.target == who):
        return False
    if any(request.command == spend.as_data() for request in tx.where(Request, "who", who)):
        return False
    try:
        spend.check(tx.trying(GM))
    except Refusal:
        return False
    return True
