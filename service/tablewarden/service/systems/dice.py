"""Reading Foundry's serialised rolls: which of them are d20 tests, and which are pools of d10s."""

import json
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from pydantic import JsonValue

from tablewarden.rules import MAX_NUMBER, Mode
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems.documents import array, at, integer, number, objects, text, tidy
from tablewarden.service.systems.readings import UnreadableError

MAX_DEPTH = 20
MAX_TERMS = 2_000
MAX_DICE = 2_000
MAX_ROLLS = 200
MAX_SPARE_DICE = 8
FACES = range(1, 21)

KEEPS_LOW = re.compile(r"(kl|dh|dis)\d*", re.IGNORECASE)
KEEPS_HIGH = re.compile(r"(kh?|dl?|adv)\d*", re.IGNORECASE)
_COUNTS = re.compile(r"cs|cf|df|sf|ms|even|odd", re.IGNORECASE)
_REROLLS = re.compile(r"r[ro]?(<=|>=|<|>|=|)(\d{0,2})(?:(<=|>=|<|>|=)(\d{1,2}))?", re.IGNORECASE)
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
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
    spare_dice: int = 0
    """How many more dice were thrown than `faces` holds."""

    @property
    def modifier(self) -> int | float:
        return tidy(self.total - self.counted(self.d20))

    def counted(self, face: int) -> int:
        return max(self.least, min(self.most, face))

    def among(self, faces: list[int], mode: Mode) -> "Check":
        """As the one kept of these faces. At most two of them are held, in the order rolled."""
        ranked = sorted(range(len(faces)), key=faces.__getitem__, reverse=mode == "advantage")
        if mode == "normal" or len(faces) < 2 or faces[ranked[0]] != self.d20:
            return replace(self, faces=(self.d20,), mode="normal", spare_dice=0)
        best = tuple(faces[place] for place in sorted(ranked[:2]))
        return replace(self, faces=best, mode=mode, spare_dice=min(len(faces) - 2, MAX_SPARE_DICE))


def natural_margins(result: Callable[[int], bool | None]) -> dict[int, int]:
    """`D20Test.margins`, where `result` says which faces succeed or fail whatever the total."""
    results = {face: result(face) for face in FACES}
    return {
        face: -MAX_NUMBER if succeeds else MAX_NUMBER
        for face, succeeds in results.items()
        if succeeds is not None
    }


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


def is_summed(row: list[Json], place: int, signs: tuple[str, ...] = ("+", "-")) -> bool:
    """Whether a term comes after one of `signs`, and is neither multiplied nor divided."""
    before = row[place - 1].get("operator") if place else "+"
    after = row[place + 1].get("operator") if place + 1 < len(row) else "+"
    return before in signs and after in ("+", "-")


def _mode(term: Json) -> Mode:
    if term.get("fn") == "min" or any(map(KEEPS_LOW.fullmatch, modifiers(term))):
        return "disadvantage"
    if term.get("fn") == "max" or any(map(KEEPS_HIGH.fullmatch, modifiers(term))):
        return "advantage"
    return "normal"


def rerolled_faces(die: Json) -> tuple[int, ...]:
    """The faces that a modifier such as `r1`, `r<3` or `r1=1` throws again."""
    found: set[int] = set()
    for match in filter(None, map(_REROLLS.fullmatch, modifiers(die))):
        # With two numbers, the first is how many times the die may be rerolled.
        sign, target = match.group(3, 4) if match[4] else match.group(1, 2)
        compare = _COMPARISONS.get(sign, operator.eq)
        found.update(face for face in FACES if compare(face, int(target or 1)))
    return tuple(sorted(found))


def is_amended(die: Json) -> bool:
    """Whether Tablewarden threw this d20."""
    return at(die, "options.tablewarden") is not None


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
    alone = Check((d20,), "normal", d20, amount, die, _bound(die, "min", 1), _bound(die, "max", 20))
    # The ledger holds two faces, so a die that Tablewarden threw only counts its spare ones.
    spare = min(integer(at(die, "options.tablewarden.spareDice")) or 0, MAX_SPARE_DICE)
    found = alone.among(faces, _mode(die))
    return replace(found, spare_dice=spare) if spare > 0 and found.mode != "normal" else found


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
    if len(rivals := [each.d20 for each in checks if each]) > 1:
        kept = kept.among(rivals, _mode(term))
    least, most = kept.least, kept.most
    for limit in (int(total(each) - kept.modifier) for each in rolls if not d20_places(each)):
        if _mode(term) == "advantage":
            least = max(least, limit)
        else:
            most = min(most, limit)
    return replace(kept, total=amount, least=least, most=most)


def _check(roll: Json) -> Check | None:
    row, places = terms(roll), d20_places(roll)
    if len(places) != 1 or not is_summed(row, places[0], signs=("+",)):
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
