"""Updating the numbers in a roll that was rendered into a message's content."""

from html import escape

from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import dice
from tablewarden.service.systems.dice import Check
from tablewarden.service.systems.documents import text, tidy
from tablewarden.service.systems.edit_roll import expression
from tablewarden.service.systems.markup import Element


def shown(amount: float) -> int | float:
    """Foundry shows two decimals."""
    return tidy(round(amount, 2))


def _write(parent: Element, name: str, value: object) -> None:
    for element in parent.find(name):
        element.write(escape(str(value)))


def _redraw_total(total: Element, check: Check) -> None:
    bonus = shown(check.total - check.d20)
    for name, value in (("natural", check.d20), ("bonus", bonus), ("total", shown(check.total))):
        total.update(f"data-{name}", value)
        _write(total, name, f"{value:+}" if name == "bonus" else value)
    if not total.find("total"):
        total.write(shown(check.total))


def _face(result: Json) -> str:
    face = dice.face(result, 20)
    states = [state for state in ("rerolled", "discarded") if result.get(state)]
    extreme = {1: ["min"], 20: ["max"]}.get(face, [])
    return f'<li class="{" ".join(["roll die d20", *states, *extreme])}">{face}</li>'


def redraw(block: Element, roll: Json, check: Check) -> None:
    """Updates a `.dice-roll`: its formula, its total, and the d20s in its tooltip."""
    _write(block, "dice-formula", text(roll.get("formula")))
    for total in block.find("dice-total"):
        _redraw_total(total, check)
    redraw_dice(block, check)


def redraw_dice(block: Element, check: Check) -> None:
    """Updates the d20s in a tooltip, and their subtotal, which dnd5e calls a value."""
    parts = [part for part in block.find("tooltip-part") if part.find("d20")]
    for part in parts[:1]:
        _write(part, "part-formula", expression(check.die))
        for name in ("part-total", "value"):
            _write(part, name, check.counted(check.d20))
        faces = [_face(result) for result in dice.results(check.die)]
        for row in part.find("dice-rolls"):
            if faces != [str(each) for each in row.find("roll")]:
                indent = row.inner[: len(row.inner) - len(row.inner.lstrip())]
                row.write(indent + "".join(faces) + row.inner[len(row.inner.rstrip()) :])
    for rival in parts[1:]:
        rival.children = []
