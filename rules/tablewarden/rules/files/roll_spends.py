"""The part of a spend that concerns a roll: one that was just made, or the next."""

from collections.abc import Iterable

from tablewarden.rules import rolls
from tablewarden.rules.audience import Viewer
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.files.plans import Plan
from tablewarden.rules.model import Payment, Purchase, Roll, Scene, Waiting
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import filled, listed

MAX_SPENDS = 100
"""On one roll, or waiting for it."""


def check_roll(tx: Transaction, plan: Plan, roll: Roll) -> None:
    spend, condition = plan.spend, plan.spend.condition
    if roll.who != plan.target:
        raise Refusal("forbidden", f"That roll is not {tx.name(plan.target)}’s.")
    rolls.check_is_shown(roll)
    if not plan.rules.is_open(roll):
        raise Refusal("not_allowed", f"{plan.rules.label} cannot be spent on those dice.")
    if roll.kind not in condition.kind:
        raise Refusal("not_allowed", f"{plan.name} is only for these: {listed(condition.kind)}.")
    if plan.payer:
        rolls.check_is_fresh(tx, roll)
        rolls.check_not_barred(tx, roll.barred, plan.rules.name)
    if spend.add and roll.kind == "flat":
        raise Refusal("not_allowed", "Nothing is added to a flat check.")
    if spend.reroll and roll.fixed:
        raise Refusal("not_allowed", roll.fixed)
    if spend.reroll and roll.final and plan.payer:
        raise Refusal("duplicate", "That roll is final: only the GM can reroll it now.")
    _check_not_taken(plan, roll.taken)
    if not plan.payer and roll.scene != tx.the(Scene).number and not tx.force:
        raise Refusal("stale_roll", "That roll is from an earlier scene.")
    if condition.looks_at_result:
        _check_result(tx, plan, roll)


def _check_result(tx: Transaction, plan: Plan, roll: Roll) -> None:
    condition, result = plan.spend.condition, roll.result
    if roll.blind and plan.payer:
        raise Refusal("not_allowed", f"{plan.name} depends on the result, and that roll is blind.")
    owners = tx.member(plan.payer).owners if plan.payer else ()
    if owners and not any(roll.audience.admits(Viewer(owner)) for owner in owners):
        raise Refusal("not_allowed", f"{plan.name} depends on the result, and that roll is hidden.")
    if not condition.allows_dice(result):
        raise Refusal("not_allowed", f"{plan.name} cannot be used on what those dice show.")
    if not condition.allows_outcome(result.success(plan.rules.under), if_unknown=True):
        raise Refusal("not_allowed", f"{plan.name} is only for a {condition.outcome}.")


def check_next_roll(tx: Transaction, plan: Plan) -> None:
    character = tx.character(plan.target, "waiting", "attempt")
    if plan.payer and character.attempt:
        rolls.check_not_barred(tx, character.attempt.ruleset, plan.rules.name)
    _check_not_taken(plan, [waiting.purchase for waiting in character.waiting])


def _check_not_taken(plan: Plan, taken: Iterable[Purchase]) -> None:
    exclusive, taken = plan.spend.exclusive, list(taken)
    for other in taken:
        if exclusive and other.exclusive == exclusive:
            only = f"A roll takes one bought {exclusive}"
            raise Refusal("duplicate", f"{only}, and this has {other.name}.")
        if (other.ruleset, other.spend) == (plan.rules.name, plan.id) and not plan.spend.again:
            raise Refusal("duplicate", f"A roll takes {plan.name} once, and this has it.")
    if len(taken) >= MAX_SPENDS:
        raise Refusal("over_cap", f"A roll takes {MAX_SPENDS} spends at most.")


def _sentence(tx: Transaction, plan: Plan, words: dict[str, str], roll: str) -> str:
    """Players learn nothing of an NPC who pays, so that is logged, with `roll` for its roll."""
    if plan.target == plan.payer or (not plan.payer and plan.spend.timing == "after"):
        return plan.spend.says or "{who} spent {price} for {name} on {roll}"
    given = plan.spend.says or "{who} spent {price} to give {target} {name} on {roll}"
    if plan.is_by_npc(tx):
        tx.log(plan.payer, filled(given, roll=roll, **words))
        return "{target} was given {name} on {roll}"
    return given


def announce_for_next_roll(tx: Transaction, plan: Plan, payment: Payment) -> None:
    words, roll = plan.words(tx, payment), "the next roll"
    plan.say(tx, plan.target, _sentence(tx, plan, words, roll), payment, roll=roll)


def change_roll(tx: Transaction, plan: Plan, payment: Payment, old: Roll) -> None:
    words = plan.words(tx, payment)
    sentence = _sentence(tx, plan, words, "a roll")
    roll, remark = _reroll(tx, plan, old) if plan.spend.reroll else (old, "")
    roll = rolls.add_bonus(tx, roll, plan.purchase(tx), plan.dice)
    rolls.tell(tx, sentence, words, old, roll, by_gm=not plan.payer, remark=remark)


def _reroll(tx: Transaction, plan: Plan, old: Roll) -> tuple[Roll, str]:
    """Returns the roll as it then stands, and what its sentence should add."""
    new = old.but({"groups": rolls.thrown_again(tx, old)})
    amounts, worth = plan.amounts, new.natural
    if plan.spend.lift and worth <= amounts["lift.at_most"]:
        worth += amounts["lift.by"]
    lift = max(worth, amounts.get("least", worth)) - new.natural
    new = new.but({"lift": lift})

    final = old.final or plan.spend.final
    is_better = new.total < old.total if plan.rules.under else new.total > old.total
    if plan.spend.reroll == "better" and not is_better:
        return tx.change(old, final=final), f", since the new dice came to {new.total}"
    roll = tx.change(old, groups=new.groups, lift=lift, verdict=None, final=final)
    return roll, f", with {lift:+} from {plan.name}" if lift else ""


def wait(tx: Transaction, plan: Plan, payment: Payment) -> None:
    spend, character = plan.spend, tx.character(plan.target)
    waiting = Waiting(
        purchase=plan.purchase(tx),
        payer=plan.payer,
        payment=payment,
        kinds=tuple(spend.condition.kind),
        dice=plan.dice,
        adds=spend.add is not None,
        advantage=spend.advantage,
    )
    tx.change(character, waiting=(*character.waiting, waiting))


def on_failed_risk(tx: Transaction, rules: FileBalances, roll: Roll, purchase: Purchase) -> None:
    """The spend's `risk` is paid in HP and mana, and the roll is made once more."""
    spend, character = rules.definition.spend.get(purchase.spend), tx.character(roll.who)
    if not (spend and spend.risk):
        return
    hp = max(0, rules.value_or_0(tx, roll.who, spend.risk.hp))
    mana = max(0, min(rules.value_or_0(tx, roll.who, spend.risk.mana), character.mana))
    tx.damage(roll, hp=hp, mana=mana)
    again = roll if roll.fixed else tx.change(roll, groups=rolls.thrown_again(tx, roll), lift=0)
    added = spend.add.dice.throw(tx.roll) if spend.add and spend.add.dice else purchase.add
    again = tx.change(again, bonus=roll.bonus - purchase.add + added, verdict=None)
    lost = f"{character.name}’s {purchase.name} failed and cost {hp} HP and {mana} mana"
    audience = character.public if roll.blind else rolls.witnesses(tx, roll)
    tx.say(roll.who, lost, to=audience, roll="" if roll.blind else roll.id)
    rolls.tell(tx, "{who} retried {roll}", {"who": character.name}, roll, again, to=audience)
