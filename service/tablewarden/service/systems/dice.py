"""One die term of Foundry's, such as `4d6r1`, as a `Group`, and back.

Foundry applies a term's modifiers from left to right, and appends each further throw to its
results. So they hold the first throws, then the replacements, and then the explosions.
"""

import re

from pydantic import ValidationError

from tablewarden.rules import Group, Sides, faces_of
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import terms
from tablewarden.service.systems.documents import at, integer, mapping, number
from tablewarden.service.systems.readings import UnreadableError

_FURTHER = re.compile(r"(r[ro]?|xo?)(\d{1,4})??(<=|>=|<|>|=|(?<!\d))(\d{0,4})")
"""A further throw: its name, how many at most, and the comparison that a face must meet."""
_BOUND = re.compile(r"(min|max)(\d{1,4})")
_REPEATABLE_ORDER = re.compile(r"r?x|a?r?[akm]*")
"""The orders of modifiers, in `_rule`'s letters, that a `Group` throws as Foundry does.

Nothing may follow an explosion: Foundry would keep or bound each throw, and a `Group` each die.
"""
_KEEP_MODIFIERS = {None: [], "highest": ["kh"], "lowest": ["kl"]}


def is_amended(die: Json) -> bool:
    """Whether Tablewarden threw these dice."""
    return at(die, "options.tablewarden") is not None


def face(result: Json, sides: Sides) -> int:
    found, faces = number(result.get("result")), faces_of(sides)
    if not isinstance(found, int) or found not in faces:
        raise UnreadableError(f"a d{sides} must show a whole number from {faces[0]} to {faces[-1]}")
    return found


def _modifiers(die: Json) -> list[str]:
    return [each.lower() for each in terms.modifiers(die)]


def _triggers(modifier: re.Match[str], sides: Sides) -> range:
    """The faces after which a modifier such as `r`, `r<3`, `r1=1` or `x>=5` throws again."""
    name, _, sign, digits = modifier.groups()
    faces = faces_of(sides)
    target = int(digits or (faces[-1] if name.startswith("x") else 1))
    start = {"<": faces.start, "<=": faces.start, ">": target + 1}.get(sign, target)
    stop = {">": faces.stop, ">=": faces.stop, "<": target}.get(sign, target + 1)
    return range(max(start, faces.start), min(stop, faces.stop))


def _again_up_to(die: Json, sides: Sides) -> int | None:
    """The highest face that a term's modifiers reroll."""
    further = filter(None, map(_FURTHER.fullmatch, _modifiers(die)))
    rerolls = (each for each in further if each[1].startswith("r"))
    triggers = (_triggers(each, sides) for each in rerolls)
    return max((faces[-1] for faces in triggers if faces), default=None)


def _rule(modifier: str, sides: Sides, counted: int) -> str:
    """A letter for what a modifier does to `counted` dice, or "?" if a `Group` cannot do it.

    The letters are r (reroll), x (explode), k (keep), a (dnd5e's advantage) and m (min or max).
    """
    if terms.keeps(modifier):
        # Some versions of dnd5e move their own advantage in front of a halfling's reroll.
        return "a" if modifier.startswith(("adv", "dis")) else "k"
    if _BOUND.fullmatch(modifier):
        return "m"
    if further := _FURTHER.fullmatch(modifier):
        name, limit = further.group(1, 2)
        faces, triggers = faces_of(sides), _triggers(further, sides)
        is_low = triggers == faces[: len(triggers)]
        if name in ("r", "ro") and is_low and int(limit or counted) >= counted:
            return "r"
        if name == "x" and triggers == faces[-1:] and not limit:
            return "x"
    return "?"


def _is_replaced(result: Json) -> bool:
    """`min` and `max` also mark a throw as rerolled, but leave it to be kept or discarded."""
    return bool(result.get("rerolled")) and not (terms.is_kept(result) or result.get("discarded"))


def _by_die(results: list[Json], explodes: bool) -> list[list[Json]]:
    """Hands each further throw to the die that earned it."""
    exploded = [place for place, each in enumerate(results) if explodes and each.get("exploded")]
    causes = [place for place, each in enumerate(results) if _is_replaced(each)] + exploded
    dice = [[each] for each in results[: max(0, len(results) - len(causes))]]
    owners = list(dice)
    for cause, further in zip(causes, results[len(dice) :], strict=False):
        if cause >= len(owners):
            raise UnreadableError("a die's further throws are out of order")
        owners.append(owners[cause])
        owners[cause].append(further)
    return dice


def _group(die: Json, sides: Sides, again_up_to: int | None, explodes: bool) -> Group:
    def throws(results: list[Json]) -> list[int]:
        faces = [face(each, sides) for each in results]
        # A low throw that was left to stand, as dnd5e leaves a discarded 1, replaces itself.
        stands = again_up_to is not None and faces[0] <= again_up_to
        return faces[:1] + faces if stands and not _is_replaced(results[0]) else faces

    def group(dice: list[list[int]], keep: terms.Keep | None = None) -> Group:
        bounds = filter(None, map(_BOUND.fullmatch, _modifiers(die)))
        limits = {each[1]: int(each[2]) for each in bounds}
        return Group(
            sides=sides,
            number=len(dice),
            faces=tuple(face for each in dice for face in each),
            keep=keep,
            explodes=explodes,
            again_up_to=again_up_to,
            least=limits.get("min"),
            most=limits.get("max"),
        )

    results = [
        each
        for each in terms.results(die)
        if not _is_replaced(each) or (again_up_to is not None and face(each, sides) <= again_up_to)
    ]
    dice = _by_die(results, explodes)
    kept = group([throws(each) for each in dice if terms.is_kept(each[-1])])
    if kept.number > 1 or len(dice) == 1 or not terms.keep(die):
        return kept
    among = group([*map(throws, dice)], terms.keep(die))
    return among if among.total == kept.total else kept


def read(die: Json) -> tuple[Group, bool] | None:
    """The dice, and whether the group has all the rules by which Foundry threw them."""
    sides, results = terms.sides(die), terms.results(die)
    if sides is None or (sides != "F" and sides < 1):
        return None
    if not results:
        raise UnreadableError(f"a d{sides} has not been rolled")
    if not (counted := sum(map(terms.is_kept, results))):
        return None
    rules = "".join(_rule(each, sides, counted) for each in _modifiers(die))
    if "?" not in rules and (_REPEATABLE_ORDER.fullmatch(rules) or is_amended(die)):
        try:
            group = _group(die, sides, _again_up_to(die, sides), "x" in rules)
        except ValidationError:
            pass  # The results are not ones that the modifiers give, so only they are read.
        else:
            return group, len(group.kept) == 1 or not any(r.get("discarded") for r in results)
    return _group(die, sides, None, explodes=False), False


def _die_results(group: Group, throws: tuple[int, ...], is_kept: bool) -> list[Json]:
    state: Json = {"active": True} if is_kept else {"active": False, "discarded": True}
    results: list[Json] = [{"result": each, **state} for each in throws]
    for result in results[:-1]:
        result["exploded"] = True
    if len(throws) > 1 and group.is_replaced(throws[0]):
        results[0] = {"result": throws[0], "active": False, "rerolled": True}
    if gain := group.counted(throws) - group.shown(throws):
        results[-1]["count"] = throws[-1] + gain
    return results


def _results(group: Group) -> list[Json]:
    """In Foundry's order."""
    kept = group.dice.index(group.kept[0])
    queue = [
        _die_results(group, throws, group.keep is None or place == kept)
        for place, throws in enumerate(group.dice)
    ]
    queue += [results[1:] for results in queue if _is_replaced(results[0])]
    for results in queue:  # An explosion may explode, so the queue grows as it is read.
        if results[0].get("exploded"):
            queue.append(results[1:])
    return [results[0] for results in queue]


def write(die: Json, was: Group, group: Group) -> Json:
    """The term with a group's throws in place of those that were read from it as `was`."""
    # A bound from around the term, as in `max(1d20, 10)`, is not the die's own.
    own = group.model_copy(update={"least": was.least, "most": was.most})
    options = mapping(die.get("options")) | {"tablewarden": True}
    written: Json = die | {"options": options, "results": [*_results(own)]}
    if (group.keep, group.number) != (was.keep, integer(die.get("number")) or was.number):
        others = [each for each in terms.modifiers(die) if not terms.keeps(each)]
        written["number"] = group.number
        written["modifiers"] = [*others, *_KEEP_MODIFIERS[group.keep]]
    return written
