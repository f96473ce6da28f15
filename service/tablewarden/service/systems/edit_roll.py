"""Writing new dice and a bonus into a serialised roll, so that it still adds up."""

import copy
import re

from pydantic import JsonValue

from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import dice
from tablewarden.service.systems.dice import KEEPS_HIGH, KEEPS_LOW, Check
from tablewarden.service.systems.documents import array, at, mapping, number, text, tidy
from tablewarden.service.systems.readings import Amendment

_BONUS_NAME = "Tablewarden"
_KEEP = {"normal": [], "advantage": ["kh"], "disadvantage": ["kl"]}


def expression(term: Json) -> str:
    """A die, or what encloses one, as it stands in a formula."""
    modifiers = "".join(dice.modifiers(term))
    if dice.sides(term) == 20:
        # dnd5e writes advantage as one die with a modifier, though it rolls more.
        count = 1 if re.search("adv|dis", modifiers) else number(term.get("number")) or 1
        return f"{count}d20{modifiers}"
    inside = ",".join(text(each.get("formula")) for each in dice.branches(term))
    if "results" in term:
        return f"{{{inside}}}{modifiers}"
    return f"{text(term.get('fn'))}({inside})"


def _reword(formula: str, old: str, new: str) -> str:
    """Replaces the first `old` in a formula, however either is spaced."""
    places = [place for place, letter in enumerate(formula) if not letter.isspace()]
    squeezed = "".join(old.split())
    start = "".join(formula.split()).find(squeezed)
    if start < 0:
        return formula
    return formula[: places[start]] + new + formula[places[start + len(squeezed) - 1] + 1 :]


def _holder(roll: Json) -> Json:
    return dice.terms(roll)[dice.d20_places(roll)[0]]


def _swap(roll: Json, term: Json, gain: float) -> None:
    """Puts `term` where the roll's d20 is."""
    place = dice.d20_places(roll)[0]
    row = array(roll["terms"])
    roll["formula"] = _reword(
        text(roll.get("formula")), expression(_holder(roll)), expression(term)
    )
    roll["total"] = tidy(dice.total(roll) + gain)
    row[place] = term


def _recast_die(die: Json, first: Check, to: Amendment) -> Json:
    faces = to.faces if to.d20 in to.faces else (*to.faces, to.d20)
    lost = "rerolled" if to.mode == "normal" else "discarded"
    results: list[Json] = [{"result": face, "active": False, lost: True} for face in faces]
    kept = results[faces.index(to.d20)] = {"result": to.d20, "active": True}
    if first.counted(to.d20) != to.d20:
        kept["count"] = first.counted(to.d20)
    count = 1 if to.mode == "normal" else len(faces)
    modifiers = dice.modifiers(die)
    if to.mode != first.mode or count != die.get("number"):
        others = (m for m in modifiers if not (KEEPS_HIGH.fullmatch(m) or KEEPS_LOW.fullmatch(m)))
        modifiers = [*_KEEP[to.mode], *others]
    mark: Json = {"spareDice": first.spare_dice if to.mode == first.mode else 0}
    return die | {
        "options": mapping(die.get("options")) | {"tablewarden": mark},
        "number": count,
        "modifiers": [*modifiers],
        "results": [*results],
    }


def _recast_term(term: Json, first: Check, to: Amendment) -> Json:
    """A new term with the amended dice in it. A pool or function keeps one branch with d20s."""
    if dice.sides(term) == 20:
        return _recast_die(term, first, to)
    rolls = copy.deepcopy(dice.branches(term))
    kept = rolls[dice.kept_branch(term, rolls) or 0]
    rolls = [each for each in rolls if each is kept or not dice.d20_places(each)]
    own = dice.check(kept) or first
    inner = _recast_term(_holder(kept), own, to)
    _swap(kept, inner, own.counted(to.d20) - own.counted(own.d20))
    if term.get("roll") is not None:
        return term | {"roll": kept, "term": kept["formula"]}
    totals = [dice.total(each) for each in rolls]
    low = term.get("fn") == "min" or any(map(KEEPS_LOW.fullmatch, dice.modifiers(term)))
    best = totals.index(min(totals) if low else max(totals))
    edit_roll: Json = term | {"rolls": [*rolls], "terms": [each.get("formula") for each in rolls]}
    if "results" not in term:
        gain = first.counted(to.d20) - first.counted(first.d20)
        return edit_roll | {"result": tidy((number(term.get("result")) or 0) + gain)}
    results: list[JsonValue] = [{"result": n, "active": False, "discarded": True} for n in totals]
    results[best] = {"result": totals[best], "active": True}
    return edit_roll | {"results": results}


def _bonus_text(amount: float) -> str:
    return f" {'-' if amount < 0 else '+'} {abs(amount)}[{_BONUS_NAME}]"


def _own_terms(roll: Json) -> dict[int, int | float]:
    """Tablewarden's amounts by place. A roll rebuilt from its formula keeps only their flavor."""
    row = dice.terms(roll)
    return {
        place: -amount if row[place - 1].get("operator") == "-" else amount
        for place, term in enumerate(row)
        if place
        and at(term, "options.flavor") == _BONUS_NAME
        and dice.sides(term) is None
        and dice.is_summed(row, place)
        and (amount := number(term.get("number"))) is not None
    }


def own_bonus(roll: Json) -> int | float:
    """The part of a roll's total that Tablewarden added."""
    return tidy(sum(_own_terms(roll).values()))


def _remove_bonus(roll: Json) -> None:
    for place, amount in reversed(_own_terms(roll).items()):
        del array(roll["terms"])[place - 1 : place + 1]
        without = _reword(text(roll.get("formula")), _bonus_text(amount), "")
        roll["formula"] = " ".join(without.split())
        roll["total"] = tidy(dice.total(roll) - amount)


def _add_bonus(roll: Json, amount: float) -> None:
    sign = "-" if amount < 0 else "+"
    options: Json = {"flavor": _BONUS_NAME}
    array(roll["terms"]).extend(
        [
            {"class": "OperatorTerm", "options": {}, "evaluated": True, "operator": sign},
            {"class": "NumericTerm", "options": options, "evaluated": True, "number": abs(amount)},
        ]
    )
    roll["formula"] = text(roll.get("formula")) + _bonus_text(amount)


def edit_roll(roll: Json, now: Check, first_roll: Json, first: Check, to: Amendment) -> None:
    """Makes a roll stand as amended.

    The dice are rebuilt from the first roll's, so the result is the same whatever came between.
    """
    term = copy.deepcopy(_holder(first_roll))
    if (to.faces, to.mode, to.d20) != (first.faces, first.mode, first.d20):
        term = _recast_term(term, first, to)
    _remove_bonus(roll)
    if dice.d20_places(roll):
        _swap(roll, term, first.counted(to.d20) - now.counted(now.d20))
    if roll["terms"] == first_roll["terms"]:
        roll["formula"] = first_roll.get("formula")
    if bonus := tidy(to.total - dice.total(roll)):
        _add_bonus(roll, bonus)
    roll["total"] = tidy(to.total)
