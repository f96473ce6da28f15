"""Spending on d20 rolls: freshness, rerolls, bonuses before and after, and risky outcomes."""

from typing import Any

from tablewarden.rules.core.events import Secret
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import D20, Boost, Character, Pool, Roll, Scene
from tablewarden.rules.core.ruleset import RULESETS
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import GM_ONLY, Sight, Viewer


def find(play: Play, id: str) -> Roll | None:
    return play.get(D20, id) or play.get(Pool, id)


def on_card(play: Play, message: str) -> list[Roll]:
    return [roll for roll in (*play.all(D20), *play.all(Pool)) if roll.message == message]


def is_fresh(play: Play, roll: D20) -> bool:
    character = play.closely(play.character(roll.who))
    latest = character.fresh and character.message == roll.message
    return latest and not (roll.late or roll.stale) and roll.scene == play.the(Scene).number


def to_spend_on(play: Play, id: str, who: str, ruleset: str) -> D20:
    """The roll, if it is that character's, is fresh, and is open to that ruleset."""
    roll = play.the(D20, id)
    if roll.who != who:
        raise Refusal("forbidden", f"That roll is not {play.name(who)}’s.")
    check_is_shown(roll)
    if not play.force and not is_fresh(play, roll):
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


def reroll(play: Play, roll: D20, deed: str, closes: bool = False) -> None:
    """A character's reroll. One that `closes` the roll leaves only the GM's."""
    if roll.closed:
        raise Refusal("duplicate", "That roll is final: only the GM can reroll it now.")
    tell(play, deed, roll, roll_again(play, roll, closed=closes))


def roll_again(play: Play, roll: D20, **marks: Any) -> D20:
    """Repeats the d20 part as it was made, and keeps every other term."""
    spare = 0 if roll.mode == "normal" else roll.spare_dice
    faces = [_throw(play, roll) for _ in range(len(roll.faces) + spare)]
    for _ in range(spare):
        faces.remove(min(faces) if roll.mode == "advantage" else max(faces))
    return play.change(roll, faces=tuple(faces), verdict=None, **marks)


def _throw(play: Play, roll: D20) -> int:
    face = play.roll(20)
    return play.roll(20) if face in roll.rerolled_faces else face


def buy(play: Play, bought: Boost, who: str, id: str | None, spent: str) -> None:
    """A bonus for a character's roll `id` or, without one, for their next roll."""
    deed = f"{spent} for {bought.name} on"
    if who != bought.payer:
        deed = f"{spent} to give {play.name(who)} {bought.name} on"
        if play.character(bought.payer).kind == "npc":  # Players learn nothing of an NPC.
            play.log(bought.payer, f"{deed} a roll")
            deed = f"{play.name(who)} was given {bought.name} on"
    if id is None:
        character = check_next_roll(play, who, bought.ruleset)
        _check_no_bonus(character.waiting)
        play.change(character, waiting=bought)
        play.say(who, f"{deed} the next roll")
    else:
        roll = to_spend_on(play, id, who, bought.ruleset)
        if roll.kind == "flat":
            raise Refusal("not_allowed", "Nothing is added to a flat check.")
        _check_no_bonus(roll.boost)
        tell(play, deed, roll, _boosted(play, roll, bought))


def _check_no_bonus(bought: Boost | None) -> None:
    if bought:
        raise Refusal("duplicate", f"A roll takes one bought bonus, and this has {bought.name}.")


def check_next_roll(play: Play, who: str, ruleset: str) -> Character:
    character = play.character(who)
    if character.attempt and character.attempt.ruleset == ruleset:
        raise _barred(ruleset)
    return character


def awaiting_gm(play: Play, who: str) -> list[D20]:
    """The rolls made while Tablewarden was away that may yet take what waits for a character."""
    late = (roll for roll in play.all(D20) if roll.who == who and roll.late)
    return [roll for roll in late if roll.withheld and not roll.at_risk]


def close_late_questions(play: Play, who: str) -> None:
    """Once nothing waits for a character, the GM has nothing to decide about their late rolls."""
    character = play.character(who)
    if not (character.waiting or character.attempt):
        for roll in awaiting_gm(play, who):
            play.change(roll, withheld=False)


def take_waiting(play: Play, roll: D20) -> None:
    """Gives a new roll what waited for it. A special attempt goes first; a bonus waits on."""
    character = play.character(roll.who)
    if attempt := character.attempt:
        play.change(character, attempt=None)
        dc = roll.dc if attempt.dc is None else attempt.dc
        taken = play.change(roll, dc=dc, penalty=attempt.penalty, barred=attempt.ruleset)
        tell(play, f"{character.name} made the special attempt on", roll, taken)
    elif (waiting := character.waiting) and not roll.boost:
        play.change(character, waiting=None)
        tell(play, f"{character.name} used {waiting.name} on", roll, _boosted(play, roll, waiting))
        resolve(play, roll.id)


def _boosted(play: Play, roll: D20, bought: Boost) -> D20:
    if bought.advantage and roll.mode == "normal":
        play.change(roll, mode="advantage", faces=(*roll.faces, _throw(play, roll)))
    elif bought.advantage and roll.mode == "disadvantage":
        play.change(roll, mode="normal", faces=roll.faces[:1])
    if bought.risky:
        play.change(roll, closed=True, at_risk=True, withheld=roll.blind)
    kept = bought.model_copy(update={"payment": None})
    bonus = bought.flat + (play.roll(bought.die) if bought.die else 0)
    return play.change(roll, boost=kept, bonus=bonus, verdict=None)


def resolve(play: Play, id: str) -> None:
    """Lets a risky roll's first outcome take effect, once it is known and not withheld."""
    roll = play.the(D20, id)
    if not (roll.at_risk and roll.boost):
        return
    if roll.first_outcome is None:
        roll = play.change(roll, first_outcome=roll.success)
    if roll.first_outcome is not None and not roll.withheld:
        roll = play.change(roll, at_risk=False)
        if not roll.first_outcome and roll.boost:
            RULESETS[roll.boost.ruleset].failed(play, roll)


def witnesses(play: Play, roll: D20) -> Sight:
    """Who may read of a roll beside its character's name. An NPC's card may show another."""
    character = play.character(roll.who)
    if character.kind != "npc" or not roll.sight.gm:
        return roll.sight
    return Sight(users=tuple(user for user in character.owners if roll.sight.admits(Viewer(user))))


def tell(
    play: Play, deed: str, old: D20, new: D20, by_gm: bool = False, to: Sight | None = None
) -> None:
    """Says "<deed> Stealth: 7 → 19, failure → success", each part to those who may know it."""
    if play.trial:
        return
    character = play.character(old.who)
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
    play.say(old.who, *phrases, to=old.sight if by_gm else to, roll=old.id)


def _outcome(roll: D20) -> str:
    return "success" if roll.success else "failure"
