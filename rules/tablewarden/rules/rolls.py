"""Spending on d20 rolls: freshness, rerolls, bonuses before and after, and risky outcomes."""

from typing import Any

from tablewarden.rules.audience import GM_ONLY, Audience, Viewer
from tablewarden.rules.events import Secret
from tablewarden.rules.model import D20, Boost, Character, Pool, Roll, Scene
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import RULESETS
from tablewarden.rules.transaction import Transaction


def find_roll(tx: Transaction, id: str) -> Roll | None:
    return tx.get(D20, id) or tx.get(Pool, id)


def rolls_on_card(tx: Transaction, message: str) -> list[Roll]:
    return [roll for roll in (*tx.all(D20), *tx.all(Pool)) if roll.message == message]


def is_fresh(tx: Transaction, roll: D20) -> bool:
    character = tx.closely(tx.character(roll.who))
    latest = character.fresh and character.message == roll.message
    return latest and not (roll.late or roll.stale) and roll.scene == tx.the(Scene).number


def to_spend_on(tx: Transaction, id: str, who: str, ruleset: str) -> D20:
    """The roll, if it is that character's, is fresh, and is open to that ruleset."""
    roll = tx.the(D20, id)
    if roll.who != who:
        raise Refusal("forbidden", f"That roll is not {tx.name(who)}’s.")
    check_is_shown(roll)
    if not tx.force and not is_fresh(tx, roll):
        late = "That roll was made while Tablewarden was away, so only the GM can allow it."
        old = "That roll is too old: a newer roll, round or scene has followed it."
        raise Refusal("stale_roll", late if roll.late else old)
    if roll.barred == ruleset:
        raise _barred(ruleset)
    return roll


def check_is_shown(roll: D20) -> None:
    if roll.deleted:
        raise Refusal("not_allowed", "That roll is no longer in the chat.")


def _barred(ruleset: str) -> Refusal:
    return Refusal("not_allowed", f"{RULESETS[ruleset].label} cannot help a special attempt.")


def reroll(tx: Transaction, roll: D20, deed: str, closes: bool = False) -> None:
    """A character's reroll. One that `closes` the roll leaves only the GM's."""
    if roll.closed:
        raise Refusal("duplicate", "That roll is final: only the GM can reroll it now.")
    tell(tx, deed, roll, roll_again(tx, roll, closed=closes))


def roll_again(tx: Transaction, roll: D20, **marks: Any) -> D20:
    """Repeats the d20 part as it was made, and keeps every other term."""
    spare = 0 if roll.mode == "normal" else roll.spare_dice
    faces = [_throw(tx, roll) for _ in range(len(roll.faces) + spare)]
    for _ in range(spare):
        faces.remove(min(faces) if roll.mode == "advantage" else max(faces))
    return tx.change(roll, faces=tuple(faces), verdict=None, **marks)


def _throw(tx: Transaction, roll: D20) -> int:
    face = tx.roll(20)
    return tx.roll(20) if face in roll.rerolled_faces else face


def buy(tx: Transaction, bought: Boost, who: str, id: str | None, spent: str) -> None:
    """A bonus for a character's roll `id` or, without one, for their next roll."""
    deed = f"{spent} for {bought.name} on"
    if who != bought.payer:
        deed = f"{spent} to give {tx.name(who)} {bought.name} on"
        if tx.character(bought.payer).kind == "npc":  # Players learn nothing of an NPC.
            tx.log(bought.payer, f"{deed} a roll")
            deed = f"{tx.name(who)} was given {bought.name} on"
    if id is None:
        character = check_next_roll(tx, who, bought.ruleset)
        _check_no_bonus(character.waiting)
        tx.change(character, waiting=bought)
        tx.say(who, f"{deed} the next roll")
    else:
        roll = to_spend_on(tx, id, who, bought.ruleset)
        if roll.kind == "flat":
            raise Refusal("not_allowed", "Nothing is added to a flat check.")
        _check_no_bonus(roll.boost)
        tell(tx, deed, roll, _boosted(tx, roll, bought))


def _check_no_bonus(bought: Boost | None) -> None:
    if bought:
        raise Refusal("duplicate", f"A roll takes one bought bonus, and this has {bought.name}.")


def check_next_roll(tx: Transaction, who: str, ruleset: str) -> Character:
    character = tx.character(who)
    if character.attempt and character.attempt.ruleset == ruleset:
        raise _barred(ruleset)
    return character


def awaiting_gm(tx: Transaction, who: str) -> list[D20]:
    """The rolls made while Tablewarden was away that may yet take what waits for a character."""
    late = (roll for roll in tx.all(D20) if roll.who == who and roll.late)
    return [roll for roll in late if roll.withheld and not roll.at_risk]


def close_late_questions(tx: Transaction, who: str) -> None:
    """Once nothing waits for a character, the GM has nothing to decide about their late rolls."""
    character = tx.character(who)
    if not (character.waiting or character.attempt):
        for roll in awaiting_gm(tx, who):
            tx.change(roll, withheld=False)


def take_waiting(tx: Transaction, roll: D20) -> None:
    """Gives a new roll what waited for it. A special attempt goes first; a bonus waits on."""
    character = tx.character(roll.who)
    if attempt := character.attempt:
        tx.change(character, attempt=None)
        dc = roll.dc if attempt.dc is None else attempt.dc
        taken = tx.change(roll, dc=dc, penalty=attempt.penalty, barred=attempt.ruleset)
        tell(tx, f"{character.name} made the special attempt on", roll, taken)
    elif (waiting := character.waiting) and not roll.boost:
        tx.change(character, waiting=None)
        tell(tx, f"{character.name} used {waiting.name} on", roll, _boosted(tx, roll, waiting))
        resolve(tx, roll.id)


def _boosted(tx: Transaction, roll: D20, bought: Boost) -> D20:
    if bought.advantage and roll.mode == "normal":
        tx.change(roll, mode="advantage", faces=(*roll.faces, _throw(tx, roll)))
    elif bought.advantage and roll.mode == "disadvantage":
        tx.change(roll, mode="normal", faces=roll.faces[:1])
    if bought.risky:
        tx.change(roll, closed=True, at_risk=True, withheld=roll.blind)
    kept = bought.model_copy(update={"payment": None})
    bonus = bought.flat + (tx.roll(bought.die) if bought.die else 0)
    return tx.change(roll, boost=kept, bonus=bonus, verdict=None)


def resolve(tx: Transaction, id: str) -> None:
    """Lets a risky roll's first outcome take effect, once it is known and not withheld."""
    roll = tx.the(D20, id)
    if not (roll.at_risk and roll.boost):
        return
    if roll.first_outcome is None:
        roll = tx.change(roll, first_outcome=roll.success)
    if roll.first_outcome is not None and not roll.withheld:
        roll = tx.change(roll, at_risk=False)
        if not roll.first_outcome and roll.boost:
            RULESETS[roll.boost.ruleset].failed(tx, roll)


def witnesses(tx: Transaction, roll: D20) -> Audience:
    """Who may read of a roll beside its character's name. An NPC's card may show another."""
    character = tx.character(roll.who)
    if character.kind != "npc" or not roll.sight.gm:
        return roll.sight
    return Audience(
        users=tuple(user for user in character.owners if roll.sight.admits(Viewer(user)))
    )


def tell(
    tx: Transaction, deed: str, old: D20, new: D20, by_gm: bool = False, to: Audience | None = None
) -> None:
    """Says "<deed> Stealth: 7 → 19, failure → success", each part to those who may know it."""
    if tx.trial:
        return
    character = tx.character(old.who)
    result = f" {old.label or 'a roll'}"
    if by_gm and character.kind != "npc":
        result = f" {character.name}’s {old.label or 'roll'}"
    result += f": {old.total} → {new.total}"
    if new.d20 != old.d20 and new.d20 in (1, 20):
        result += f", a natural {new.d20}"
    phrases: list[str | Secret] = [deed, Secret(text=result, sight=old.sight, cover=" a roll")]
    if old.success is not None and new.success is not None and old.sight.gm:
        outcome = f", {_outcome(old)} → {_outcome(new)}"
        phrases.append(Secret(text=outcome, sight=GM_ONLY, chat=False))
    tx.say(old.who, *phrases, to=old.sight if by_gm else to, roll=old.id)


def _outcome(roll: D20) -> str:
    return "success" if roll.success else "failure"
