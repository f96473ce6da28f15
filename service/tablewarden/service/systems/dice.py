"""Reading Foundry's serialised rolls: which of them are d20 tests, and which are pools of d10s."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import JsonValue

from tablewarden.rules.core.records import Mode
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems.documents import array, integer, number, objects, text
from tablewarden.service.systems.readings import UnreadableError

MAX_DEPTH = 20
MAX_TERMS = 2_000
MAX_DICE = 2_000
MAX_ROLLS = 200

KEEPS_LOW = re.compile(r"(kl|dh|dis)\d*", re.IGNORECASE)
KEEPS_HIGH = re.compile(r"(kh?|dl?|adv)\d*", re.IGNORECASE)
_COUNTS = re.compile(r"cs|cf|df|sf|ms|even|odd", re.IGNORECASE)
_CHOOSERS = ("max", "min")
_ROUNDERS = ("floor", "ceil", "round", "trunc")


@dataclass(frozen=True)
class Check:
    """A roll whose total is one kept d20, plus or minus other things."""

    faces: tuple[int, ...]
    mode: Mode
    d20: int
    total: int | float
    die: Json
    """The term that holds the kept face."""
    least: int = 1
    most: int = 20

    def counted(self, face: int) -> int:
        return max(self.least, min(self.most, face))


def load(stored: JsonValue) -> Json:
    """A roll from its stored text or object."""
    if isinstance(stored, str):
        try:
            stored = json.loads(stored)
        except (ValueError, RecursionError) as error:
            raise UnreadableError(f"a roll is not JSON: {error}") from error
    if not isinstance(stored, dict):
        raise UnreadableError("a roll must be an object, or the JSON text of one")
    return stored


def dump(roll: Json) -> str:
    return json.dumps(roll, separators=(",", ":"))


def terms(roll: Json) -> list[Json]:
    if "terms" not in roll:
        raise UnreadableError("a roll has no terms")
    return objects(roll["terms"], "a roll's terms")


def branches(term: Json) -> list[Json]:
    """The rolls inside parentheses, a pool or a function."""
    if term.get("roll") is not None:
        return [load(term["roll"])]
    return [load(each) for each in array(term.get("rolls"))]


def modifiers(term: Json) -> list[str]:
    return [text(each) for each in array(term.get("modifiers"))]


def total(roll: Json) -> int | float:
    found = number(roll.get("total"))
    if found is None:
        raise UnreadableError("a roll has no total, or one that is not a number of a sane size")
    return found


def sides(term: Json) -> int | None:
    faces = term.get("faces")
    if isinstance(faces, dict) or text(faces).startswith("{"):
        faces = load(faces).get("total")
    return integer(faces)


def results(term: Json) -> list[Json]:
    return objects(term.get("results"), "a term's results")


def is_kept(result: Json) -> bool:
    return bool(result.get("active", True)) and not result.get("discarded")


def face(result: Json, highest: int) -> int:
    found = number(result.get("result"))
    if not isinstance(found, int) or not 1 <= found <= highest:
        raise UnreadableError(f"a d{highest} must show a whole number from 1 to {highest}")
    return found


def _walk(term: Json, depth: int = 0) -> Iterator[Json]:
    if depth > MAX_DEPTH:
        raise UnreadableError(f"a roll is nested more than {MAX_DEPTH} deep")
    yield term
    for branch in branches(term):
        for inner in terms(branch):
            yield from _walk(inner, depth + 1)


def all_terms(roll: Json) -> list[Json]:
    """Every term at any depth. A roll past the limits is refused here."""
    found: list[Json] = []
    thrown = 0
    for term in _walk({"roll": roll}):
        found.append(term)
        thrown += len(array(term.get("results")))
        if len(found) > MAX_TERMS:
            raise UnreadableError(f"a roll has more than {MAX_TERMS:,} terms")
        if thrown > MAX_DICE:
            raise UnreadableError(f"a roll has more than {MAX_DICE:,} dice")
    return found[1:]


def d20_places(roll: Json) -> list[int]:
    """Which of a roll's own terms have a d20 in them."""
    return [
        place
        for place, term in enumerate(terms(roll))
        if any(sides(each) == 20 for each in _walk(term))
    ]


def counts_successes(term: Json) -> bool:
    return any(_COUNTS.match(each) for each in modifiers(term))


def _is_added(row: list[Json], place: int) -> bool:
    operators = [text(term.get("operator")) for term in row]
    before = operators[place - 1] if place else "+"
    after = operators[place + 1] if place + 1 < len(row) else "+"
    return before == "+" and after in ("+", "-")


def _mode(term: Json) -> Mode:
    if term.get("fn") == "min" or any(map(KEEPS_LOW.fullmatch, modifiers(term))):
        return "disadvantage"
    if term.get("fn") == "max" or any(map(KEEPS_HIGH.fullmatch, modifiers(term))):
        return "advantage"
    return "normal"


def _two_faces(faces: list[int], mode: Mode, d20: int) -> tuple[tuple[int, ...], Mode]:
    """At most two faces that explain the kept one, in the order rolled."""
    ranked = sorted(range(len(faces)), key=faces.__getitem__, reverse=mode == "advantage")
    if mode == "normal" or len(faces) < 2 or faces[ranked[0]] != d20:
        return (d20,), "normal"
    return tuple(faces[place] for place in sorted(ranked[:2])), mode


def _bound(die: Json, name: str, default: int) -> int:
    bounds = (integer(each[3:]) for each in modifiers(die) if each.lower().startswith(name))
    return next(filter(None, bounds), default)


def _check_die(die: Json, amount: int | float) -> Check | None:
    thrown = results(die)
    if not thrown:
        raise UnreadableError("a d20 has not been rolled")
    kept = [each for each in thrown if is_kept(each)]
    if len(kept) != 1:
        return None
    d20 = face(kept[0], 20)
    # `min` and `max` mark a face as rerolled, yet keep it.
    faces = [face(each, 20) for each in thrown if is_kept(each) or not each.get("rerolled")]
    shown, mode = _two_faces(faces, _mode(die), d20)
    return Check(shown, mode, d20, amount, die, _bound(die, "min", 1), _bound(die, "max", 20))


def _chosen(term: Json, rolls: list[Json]) -> int | None:
    """Which branch gives a term its value, if one alone does."""
    function = term.get("fn")
    if function in _CHOOSERS:
        totals = [total(each) for each in rolls]
        return totals.index(max(totals) if function == "max" else min(totals))
    if function is not None and function not in _ROUNDERS:
        return None
    if len(rolls) == 1:
        return 0
    kept = [place for place, each in enumerate(results(term)) if is_kept(each)]
    return kept[0] if len(kept) == 1 and kept[0] < len(rolls) else None


def kept_branch(term: Json, rolls: list[Json]) -> int | None:
    """The branch whose d20 is the test's. In `max(1d20, 10)` that is the die's, even if it lost."""
    chosen = _chosen(term, rolls)
    holders = [place for place, each in enumerate(rolls) if d20_places(each)]
    if chosen is None or chosen in holders:
        return chosen
    return holders[0] if len(holders) == 1 else None


def _check_branches(term: Json, amount: int | float) -> Check | None:
    rolls = branches(term)
    place = kept_branch(term, rolls)
    checks = [_check(each) for each in rolls]
    if place is None or (kept := checks[place]) is None:
        return None
    faces, mode, least, most = kept.faces, kept.mode, kept.least, kept.most
    if len(rivals := [each.d20 for each in checks if each]) > 1:
        faces, mode = _two_faces(rivals, _mode(term), kept.d20)
    added = kept.total - kept.counted(kept.d20)
    for limit in (int(total(each) - added) for each in rolls if not d20_places(each)):
        if _mode(term) == "advantage":
            least = max(least, limit)
        else:
            most = min(most, limit)
    return Check(faces, mode, kept.d20, amount, kept.die, least, most)


def _check(roll: Json) -> Check | None:
    row, places = terms(roll), d20_places(roll)
    if len(places) != 1 or not _is_added(row, places[0]):
        return None
    term = row[places[0]]
    if counts_successes(term):
        return None
    return (_check_die if sides(term) == 20 else _check_branches)(term, total(roll))


def check(roll: Json) -> Check | None:
    """The d20 test that a roll is. Summed, scaled or counted d20s are none."""
    all_terms(roll)
    return _check(roll)


def is_damage(roll: Json) -> bool:
    return "damage" in text(roll.get("class")).lower()


def d10_pool(roll: Json, fewest: int) -> tuple[int, ...] | None:
    """The faces of a roll of d10s with nothing added, or whose successes are counted."""
    found = all_terms(roll)
    dice = [term for term in found if sides(term) is not None]
    if not dice or any(sides(die) != 10 for die in dice) or any(_mode(d) != "normal" for d in dice):
        return None
    plain = len(dice) == 1 and not any(term.get("operator") or term.get("fn") for term in found)
    if not plain and not all(map(counts_successes, dice)):
        return None
    faces = tuple(face(each, 10) for die in dice for each in results(die) if is_kept(each))
    return faces if len(faces) >= fewest else None
