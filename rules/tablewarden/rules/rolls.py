"""Spending on rolls: freshness, rerolls, bonuses before and after, and risky outcomes."""

from collections.abc import Mapping

from tablewarden.rules.audience import GM_ONLY, Audience, Viewer
from tablewarden.rules.dice import Group
from tablewarden.rules.events import Secret
from tablewarden.rules.formulas import Formula
from tablewarden.rules.limits import count
from tablewarden.rules.model import Character, Payment, Purchase, Roll, Scene, Waiting
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE, Points
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import filled


def rolls_on_card(tx: Transaction, message: str) -> list[Roll]:
    return [roll for roll in tx.all(Roll) if roll.message == message]


def is_latest(tx: Transaction, roll: Roll) -> bool:
    """Whether its card is the last of its kind that its character has."""
    field = "damage" if roll.kind == "damage" else "message"
    return tx.has(Character, roll.who, field, roll.message)


def is_fresh(tx: Transaction, roll: Roll) -> bool:
    is_this_round = roll.kind == "damage" or tx.character(roll.who, "fresh").fresh
    is_this_scene = roll.scene == tx.the(Scene).number
    return is_latest(tx, roll) and is_this_round and is_this_scene and not (roll.late or roll.stale)


def check_is_fresh(tx: Transaction, roll: Roll) -> None:
    if not tx.force and not is_fresh(tx, roll):
        late = "That roll was made while Tablewarden was away, so only the GM can allow it."
        old = "That roll is too old: a newer roll, round or scene has followed it."
        raise Refusal("stale_roll", late if roll.late else old)


def check_is_shown(roll: Roll) -> None:
    if roll.deleted:
        raise Refusal("not_allowed", "That roll is no longer in the chat.")


def check_not_barred(tx: Transaction, barred: str, ruleset: str) -> None:
    if barred == ruleset:
        label = tx.rulebook.rulesets[ruleset].label
        raise Refusal("not_allowed", f"{label} cannot help a special attempt.")


def thrown_again(tx: Transaction, roll: Roll) -> tuple[Group, ...]:
    """Every group, under its own rules."""
    return tuple(group.thrown_again(tx.roll) for group in roll.groups)


def add_bonus(tx: Transaction, roll: Roll, purchase: Purchase, dice: str) -> Roll:
    """Records that a roll took a spend, and adds what that adds."""
    if dice and (thrown := Formula.read(dice).dice):
        purchase = purchase.model_copy(update={"add": thrown.throw(tx.roll)})
    verdict = None if purchase.add else roll.verdict
    taken = (*roll.taken, purchase)
    return tx.change(roll, taken=taken, bonus=roll.bonus + purchase.add, verdict=verdict)


# Spends that wait for a roll


def armed(tx: Transaction, who: str) -> tuple[str, ...]:
    return tx.character(who, "waiting", "attempt").armed


def takes(tx: Transaction, roll: Roll, spend: Waiting) -> bool:
    purchase = spend.purchase
    ruleset = tx.rulebook.rulesets.get(purchase.ruleset)
    is_open = bool(ruleset and ruleset.is_open(roll)) and roll.kind in spend.kinds
    can_add = roll.kind != "flat" or not spend.adds
    can_throw = not spend.advantage or (roll.groups[0].sides == 20 and not roll.fixed)
    is_free = roll.barred != purchase.ruleset and not any(map(purchase.clashes_with, roll.taken))
    return is_open and can_add and can_throw and is_free


def is_attempted(tx: Transaction, roll: Roll, character: Character) -> bool:
    ruleset = character.attempt and tx.rulebook.rulesets.get(character.attempt.ruleset)
    return bool(ruleset and ruleset.is_open(roll)) and roll.kind not in ("flat", "damage")


def takes_any(tx: Transaction, roll: Roll) -> bool:
    character = tx.character(roll.who)
    return is_attempted(tx, roll, character) or any(takes(tx, roll, s) for s in character.waiting)


def awaiting_gm(tx: Transaction, who: str) -> list[Roll]:
    """The rolls made while Tablewarden was away that may yet take what waits for a character."""
    return [roll for roll in tx.all(Roll) if roll.who == who and roll.may_take_waiting]


def give_up_waiting(tx: Transaction, roll: Roll) -> None:
    """A late roll stays in the GM's queue only if a gain depends on it too."""
    if roll.may_take_waiting:
        tx.change(roll, may_take_waiting=False, withheld=roll.unjudged is not None)


def close_late_questions(tx: Transaction, who: str) -> None:
    for roll in awaiting_gm(tx, who):
        if not takes_any(tx, roll):
            give_up_waiting(tx, roll)


def take_waiting(tx: Transaction, roll: Roll) -> None:
    """Gives a new roll what waited for it. A special attempt bars its own ruleset's spends."""
    character = tx.character(roll.who)
    if (attempt := character.attempt) and is_attempted(tx, roll, character):
        tx.change(character, attempt=None)
        dc = roll.dc if attempt.dc is None else attempt.dc
        old, roll = roll, tx.change(roll, dc=dc, penalty=attempt.penalty, barred=attempt.ruleset)
        tell(tx, "{who} made the special attempt on {roll}", {"who": character.name}, old, roll)
    left = list(character.waiting)
    for spend in character.waiting:
        if takes(tx, roll, spend):
            left.remove(spend)
            tx.change(character, waiting=tuple(left))
            old, roll = roll, _apply_waiting(tx, roll, spend)
            used = "{who} used {name} on {roll}" if spend.payer else "{who} had {name} on {roll}"
            tell(tx, used, {"who": character.name, "name": spend.name}, old, roll)
    resolve(tx, roll.id)


def _apply_waiting(tx: Transaction, roll: Roll, spend: Waiting) -> Roll:
    if spend.advantage:
        first, *others = roll.groups
        roll = tx.change(roll, groups=(first.with_advantage(tx.roll), *others), verdict=None)
    if spend.purchase.risky:
        roll = tx.change(roll, final=True, at_risk=True, withheld=roll.blind)
    return add_bonus(tx, roll, spend.purchase, spend.dice)


def cancel(tx: Transaction, who: str, place: int) -> None:
    """Takes back one of the spends that wait for a character, and refunds it."""
    character = tx.character(who)
    spend = character.waiting[place]
    tx.change(character, waiting=character.waiting[:place] + character.waiting[place + 1 :])
    close_late_questions(tx, who)
    refund(tx, spend.payer, spend.payment)


def refund(tx: Transaction, payer: str, payment: Payment) -> None:
    """Gives back the points and the limit's count, and takes back what another pool received."""
    pools = tx.rulebook.pools
    count(tx, payment.count, -payment.points)
    if (to := pools.get(payment.paid_to)) and to.holder != "pc":
        taken = min(payment.received, to.lasting(tx, TABLE))
        to.move(tx, TABLE, -taken, "a cancelled spend", "adjusted")
    if payment.refunded:
        return
    if (pool := pools.get(payment.pool)) is None:
        _refund_out_of_play(tx, payer, payment)
    elif pool.is_in_play(tx, payer):
        pool.give_back(tx, payer, payment, "a cancelled spend")


def _refund_out_of_play(tx: Transaction, payer: str, payment: Payment) -> None:
    """A pool that the rules have dropped keeps its balances, in case it comes back."""
    sheets = (tx.get(Points, Points.id_of(payment.pool, holder)) for holder in (payer, TABLE))
    if sheet := next(filter(None, sheets), None):
        tx.change(sheet, points=sheet.points + payment.points - len(payment.deadlines))


def resolve(tx: Transaction, id: str) -> None:
    """Lets a risky roll's first outcome take effect, once it is known and not withheld."""
    roll = tx.the(Roll, id)
    if not (roll.at_risk and (purchase := roll.risk)):
        return
    if roll.first_outcome is None:
        roll = tx.change(roll, first_outcome=roll.success)
    if roll.first_outcome is not None and not roll.withheld:
        roll = tx.change(roll, at_risk=False)
        if not roll.first_outcome:
            tx.rulebook.rulesets[purchase.ruleset].on_failed_risk(tx, roll, purchase)


# Telling


def witnesses(tx: Transaction, roll: Roll) -> Audience:
    """Who may read of a roll beside its character's name. An NPC's card may show another."""
    character = tx.member(roll.who)
    if character.kind != "npc" or not roll.audience.gm:
        return roll.audience
    return Audience(
        users=tuple(user for user in character.owners if roll.audience.admits(Viewer(user)))
    )


def about(roll: Roll, details: str, sentence: str, **words: str) -> Secret:
    """A sentence whose `{roll}` is `details`, or "the dice" to those who may not see it."""
    text, cover = (filled(sentence, roll=shown, **words) for shown in (details, "the dice"))
    return Secret(text=text, audience=roll.audience, cover=cover)


def tell(
    tx: Transaction,
    sentence: str,
    words: Mapping[str, str],
    old: Roll,
    new: Roll,
    by_gm: bool = False,
    to: Audience | None = None,
    remark: str = "",
) -> None:
    """Says a sentence whose `{roll}` is such as "Stealth: 7 → 19". The GM reads the outcome too."""
    character, name = tx.character(old.who), old.name
    if by_gm and character.kind != "npc":
        name = f"{character.name}’s {old.label or 'roll'}"
    details = f"{name}: {old.total} → {new.total}"
    if new.is_d20 and new.face != old.face and new.face in (1, 20):
        details += f", a natural {new.face}"
    phrases = [about(old, details + remark, sentence, **words)]
    if old.success is not None and new.success is not None and old.audience.gm:
        outcome = f", {_outcome(old)} → {_outcome(new)}"
        phrases.append(Secret(text=outcome, audience=GM_ONLY, chat=False))
    tx.say(old.who, *phrases, to=old.audience if by_gm else to, roll=old.id)


def _outcome(roll: Roll) -> str:
    return "success" if roll.success else "failure"
