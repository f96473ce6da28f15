"""Updating the numbers in a roll that was rendered into a message's content."""

from html import escape

from tablewarden.rules.dice import Sides
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import dice, terms
from tablewarden.service.systems.documents import text, tidy
from tablewarden.service.systems.markup import Element
from tablewarden.service.systems.rolls import Check

_FATE_LABELS = {-1: "-", 0: "&nbsp;", 1: "+"}


def shown(amount: float) -> int | float:
    """Foundry shows two decimals."""
    return tidy(round(amount, 2))


def _write(parent: Element, name: str, value: object) -> None:
    for element in parent.find(name):
        element.write(escape(str(value)))


def _redraw_total(total: Element, check: Check) -> None:
    bonus = shown(check.total - check.face)
    for name, value in (("natural", check.face), ("bonus", bonus), ("total", shown(check.total))):
        total.update(f"data-{name}", value)
        _write(total, name, f"{value:+}" if name == "bonus" else value)
    if not total.find("total"):
        total.write(shown(check.total))


def _face(result: Json, sides: Sides) -> str:
    face = dice.face(result, sides)
    states = [state for state in ("rerolled", "exploded", "discarded") if result.get(state)]
    if sides == "F":
        classes, label = ["fatedie d3", *states], _FATE_LABELS[face]
    else:
        extreme = {1: ["min"], sides: ["max"]}.get(face, [])
        classes, label = [f"die d{sides}", *states, *extreme], str(face)
    return f'<li class="roll {" ".join(classes)}">{label}</li>'


def redraw(block: Element, roll: Json, check: Check) -> None:
    """Updates a `.dice-roll`: its formula, its total, and the dice in its tooltip."""
    _write(block, "dice-formula", text(roll.get("formula")))
    for total in block.find("dice-total"):
        _redraw_total(total, check)
    redraw_dice(block, roll, check)


def _redraw_part(part: Element, die: Json, sides: Sides) -> None:
    _write(part, "part-formula", terms.expression(die))
    for name in ("part-total", "value"):  # dnd5e calls the subtotal a value.
        _write(part, name, terms.value(die))
    faces = [_face(result, sides) for result in terms.results(die)]
    for row in part.find("dice-rolls"):
        if faces != [str(each) for each in row.find("roll")]:
            indent = row.inner[: len(row.inner) - len(row.inner.lstrip())]
            row.write(indent + "".join(faces) + row.inner[len(row.inner.rstrip()) :])


def redraw_dice(block: Element, roll: Json, check: Check) -> None:
    """Updates a tooltip, which has a part for each term of dice."""
    for sides in dict.fromkeys(group.sides for group in check.groups):
        name = "fatedie" if sides == "F" else f"d{sides}"
        parts = [part for part in block.find("tooltip-part") if part.find(name)]
        thrown = [t for t in terms.all_terms(roll) if terms.sides(t) == sides and t.get("results")]
        for part, die in zip(parts, thrown, strict=False):
            _redraw_part(part, die, sides)
        for dropped in parts[len(thrown) :]:
            dropped.children = []
