"""Midi-QOL: an item's card that gains its attack, its damage and its targets' saves.

The module writes each hit or miss into the card and acts on it, so a new outcome needs the GM.
"""

from pydantic import JsonValue

from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import markup
from tablewarden.service.systems.card_format import STALE_TEXT, ChatCard, RollEdit
from tablewarden.service.systems.documents import array, at, integer, mapping
from tablewarden.service.systems.drawing import redraw
from tablewarden.service.systems.modules.dnd5e_results import hits, is_critical, natural_result

_MARKS = (
    {True: ("success", "critical"), False: ("failure", "fumble")},
    {True: ("hit",), False: ("miss",)},
    {True: ("midi-qol-hit",), False: ("midi-qol-miss",)},
    {True: ("fa-check", "fa-check-double"), False: ("fa-times", "fa-xmark")},
)
"""Sets of classes that show a hit or a miss, each with its plain spelling first."""


def _flags(card: ChatCard) -> Json:
    return mapping(at(card.message, "flags.midi-qol"))


def is_flagged(card: ChatCard) -> bool:
    """Whether the module took part. It flags the plain saves that it asks for, too."""
    return any(at(card.message, path) is not None for path in ("flags.midi-qol", "system.midi"))


def is_item_card(card: ChatCard) -> bool:
    return not _flags(card).keys().isdisjoint(("d20AttackRoll", "saveUuids"))


def has_attack(card: ChatCard) -> bool:
    """Whether a card that does not name its activity starts with an attack, not a save."""
    return _flags(card).get("d20AttackRoll") is not None or "saveUuids" not in _flags(card)


def save_advice(edit: RollEdit, dc: int) -> list[str]:
    was, now = edit.first.total >= dc, edit.now.total >= dc
    if was == now:
        return []
    acted = f"Midi-QOL may have acted on this save as a {'success' if was else 'failure'}"
    return [f"{acted}, and it now {'succeeds' if now else 'fails'}. Correct its effects by hand."]


def _is_hit(classes: list[str]) -> bool | None:
    shown = (hit for marks in _MARKS for hit, names in marks.items() if set(names) & set(classes))
    return next(shown, None)


def _marked(name: str, hit: bool) -> str:
    marks = (each for each in _MARKS if name in (*each[True], *each[False]))
    return next((each[hit][0] for each in marks), name)


def _targets(card: ChatCard) -> list[JsonValue]:
    """The system's own list, of versions 5 and 6."""
    return array(at(card.message, "flags.dnd5e.targets") or at(card.message, "system.targets"))


def _armour_class(card: ChatCard, edit: RollEdit, row: markup.Element) -> int | None:
    """A row's own AC counts cover and reactions, which the system's leaves out."""
    if value := row.select_one(".midi-qol-ac-value"):
        return integer(value.get_text())
    for target in _targets(card):
        if markup.attribute(row, "data-uuid") in (at(target, "uuid"), at(target, "token")):
            return integer(at(target, "ac"))
    return integer(at(edit.first_roll, "options.target"))


def _outcome(edit: RollEdit, was: bool, armour_class: int | None) -> bool | None:
    """Whether the attack now hits, or None where the card does not tell."""
    first, now = edit.first, edit.now
    if (first.face, first.total) == (now.face, now.total):
        return was
    if (natural := natural_result(now, now.face)) is not None:
        return natural
    if armour_class is not None and hits(first, armour_class) == was:
        return hits(now, armour_class)
    went_further = now.total >= first.total if was else now.total <= first.total
    return was if went_further and natural_result(first, first.face) is None else None


def _mark(
    card: ChatCard, edit: RollEdit, name: str, element: markup.Element, hit: bool | None
) -> None:
    """Shows a hit or a miss wherever the element shows either. None puts the first marks back."""
    first = card.first(name, markup.attribute(element, "class"), edit.renewed)
    marked = first if hit is None else " ".join(_marked(each, hit) for each in first.split())
    markup.update(element, "class", marked)


def _mark_target(
    card: ChatCard, edit: RollEdit, place: int, row: markup.Element
) -> tuple[bool, bool | None]:
    name = f"target{place}"
    was = bool(_is_hit(card.first(name, markup.attribute(row, "class"), edit.renewed).split()))
    now = _outcome(edit, was, _armour_class(card, edit, row))
    lost_critical = is_critical(edit.first) and not is_critical(edit.now)
    new_mark = now if now != was or lost_critical else None
    _mark(card, edit, name, row, new_mark)
    if symbol := row.select_one(".midi-qol-hit-symbol"):
        _mark(card, edit, f"symbol{place}", symbol, new_mark)
    return was, now


def _unlisted_targets(card: ChatCard, edit: RollEdit) -> list[tuple[bool, bool | None]]:
    """The module may list its targets a moment later, and then judges them by its own roll."""
    given = [at(target, "ac") for target in _targets(card)]
    known = filter(None, map(integer, given or [at(edit.first_roll, "options.target")]))
    return [(hits(edit.first, each), hits(edit.now, each)) for each in known]


def _update_flags(card: ChatCard, edit: RollEdit, rows: list[markup.Element]) -> None:
    now, flags = edit.now, _flags(card)
    values: Json = {
        "attackRoll": edit.stored.roll,
        "attackTotal": now.total,
        "d20AttackRoll": now.counted(now.face),
        "isCritical": is_critical(now),
        "isFumble": natural_result(now, now.face) is False,
    }
    if rows:
        struck = [row for row in rows if _is_hit(markup.classes(row))]
        values["isHit"] = bool(struck)
        if all(row.has_attr("data-uuid") for row in rows):
            values["hitTargetUuids"] = [markup.attribute(row, "data-uuid") for row in struck]
    flags.update({name: value for name, value in values.items() if name in flags})


def _advice(was: bool, now: bool | None) -> str:
    resolved = f"Midi-QOL resolved the attack as a {'hit' if was else 'miss'}"
    if now is None:
        return f"{resolved}. Compare the new total with the AC, and change the damage if need be."
    if now:
        return f"{resolved}, and it now hits. Apply its damage and effects by hand."
    return f"{resolved}, and it now misses. Take back its damage and effects by hand."


def update_card(card: ChatCard, edit: RollEdit) -> list[str]:
    with card.editing("content") as content:
        listed = content.select(".midi-qol-hit-class")
        rows = [row for row in listed if _is_hit(markup.classes(row)) is not None]
        outcomes = [_mark_target(card, edit, place, row) for place, row in enumerate(rows)]
        outcomes = outcomes or _unlisted_targets(card, edit)
        changed = [(was, now) for was, now in outcomes if now != was]
        if block := content.select_one(".midi-attack-roll"):
            redraw(block, edit.stored.roll, edit.now)
            if total := block.select_one(".dice-total"):
                _mark(card, edit, "total", total, changed[0][1] if changed else None)
    _update_flags(card, edit, rows)
    advice = [_advice(was, now) for was, now in changed]
    if not block and content.select(".dice-total"):
        advice.append(STALE_TEXT)
    return advice
