"""Beyond20: rolls made on D&D Beyond. Advantage is two whole rolls, with one struck out."""

import re
from functools import lru_cache
from itertools import takewhile

from tablewarden.rules import RollKind
from tablewarden.service.systems import dice, markup, rolls
from tablewarden.service.systems.card_format import CardFormat, ChatCard, RollEdit, StoredRoll
from tablewarden.service.systems.drawing import redraw, shown
from tablewarden.service.systems.edit_roll import own_bonus
from tablewarden.service.systems.modules.dnd5e_results import critical_advice
from tablewarden.service.systems.readings import UnreadableError
from tablewarden.service.systems.rolls import ParsedRoll

_TESTS_SOURCE = 20_000
"""How much of a card is searched for its tests, each of which takes about 1,000 characters."""
_TOTAL = "beyond20-roll-value"
_DAMAGE = "beyond20-roll-damage"
_DISCARDED = "beyond20-roll-detail-discarded"
_CRITICAL = "beyond20-roll-detail-crit"
_COLOURS = tuple(f"beyond20-roll-detail-{name}" for name in ("crit", "fail", "crit-fail", "normal"))


def is_card(card: ChatCard) -> bool:
    return "beyond20-roll-detail" in card.text("content")


def _totals(content: markup.Element) -> list[markup.Element]:
    """The totals before the damage, in the order of `rolls`, or else a struck-out total's row."""
    parts = [*takewhile(lambda each: _DAMAGE not in markup.classes(each), content.find_all())]
    rows = (markup.children(row) for row in (content, *parts))
    beside = next(
        (row for row in rows if any(_DISCARDED in markup.classes(each) for each in row)), []
    )
    return [each for each in parts if _TOTAL in markup.classes(each)] or beside


@lru_cache(maxsize=4)  # Each test on a card asks.
def _discarded(content: str) -> tuple[bool, ...]:
    """For each test's total, whether it is struck out. A description may come before them."""
    start = content.rfind("<div", 0, max(0, content.find(_TOTAL)))
    rows = markup.parse(content[max(0, start) :][:_TESTS_SOURCE])
    return tuple(_DISCARDED in markup.classes(total) for total in _totals(rows))


@lru_cache(maxsize=4)
def _has_damage(content: str) -> bool:
    """Rolled, or behind a button."""
    return _DAMAGE in content or "beyond20-button-roll-damages" in content


def _colour(parsed: ParsedRoll) -> str:
    return "beyond20-roll-detail-" + {20: "crit", 1: "fail"}.get(parsed.face, "normal")


def _redraw_test(card: ChatCard, edit: RollEdit) -> tuple[bool, bool]:
    """Gives whether the total was coloured as a critical at first, and whether it is now."""
    place = edit.stored.place
    with card.editing("content") as content:
        if place >= len(totals := _totals(content)):
            raise UnreadableError("the card no longer shows this roll")
        total = totals[place]
        markup.write(total, shown(edit.now.total))
        first = card.first(f"colours{place}", " ".join(markup.classes(total)), edit.renewed)
        if edit.now.face == edit.first.face:
            markup.update(total, "class", first)
        else:
            markup.switch(total, _COLOURS, [_colour(edit.now)])
        if place < len(tooltips := content.select(".beyond20-tooltip-content")):
            redraw(tooltips[place], edit.stored.roll, edit.now)
    return _CRITICAL in first.split(), _CRITICAL in markup.classes(total)


class Beyond20Format(CardFormat):
    def candidates(self, card: ChatCard) -> list[StoredRoll]:
        struck = _discarded(card.text("content"))
        return [
            StoredRoll(roll, n) for n, roll in enumerate(card.rolls[: len(struck)]) if not struck[n]
        ]

    def takes_any_dice(self, card: ChatCard) -> bool:
        return False

    def parse(self, card: ChatCard, stored: StoredRoll) -> ParsedRoll | None:
        """The discarded rolls give the test its other dice, until Tablewarden throws new ones."""
        kept, struck = rolls.parse(stored.roll), _discarded(card.text("content"))
        if kept is None or dice.is_amended(kept.die) or struck.count(False) != 1:
            return kept
        others = zip(card.rolls, struck, strict=False)
        rivals = [parsed for roll, lost in others if lost and (parsed := rolls.parse(roll))]
        own = kept.total - own_bonus(stored.roll)
        if all(rival.total == own for rival in rivals):
            return kept  # A tie does not tell advantage from disadvantage.
        lower = any(rival.total > own for rival in rivals)
        rivals.insert(stored.place, kept)
        return kept.among(rivals, "lowest" if lower else "highest") or kept

    def label(self, card: ChatCard, stored: StoredRoll) -> str:
        content = card.text("content")
        return markup.label(content, "beyond20-title") or markup.label(content, "summary")

    def kind(self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll) -> RollKind:
        """Only the title tells a save or initiative, and Beyond20 writes it in English alone."""
        title = self.label(card, stored)
        if _has_damage(card.text("content")):
            return "attack"
        if re.search(r" Save \(.*\)$|^Death Saving Throw$", title):
            return "save"
        return "initiative" if title.startswith("Initiative (") else "check"

    def update_d20_card(self, card: ChatCard, edit: RollEdit) -> list[str]:
        was_critical, is_critical = _redraw_test(card, edit)
        advice = []
        if self.kind(card, edit.stored, edit.now) == "attack":
            advice += critical_advice(was_critical, is_critical)
        unexplained = any(_discarded(card.text("content"))) and edit.first.mode == "normal"
        if unexplained and edit.now.face != edit.first.face:
            advice.append(
                "Beyond20's card does not say whether this roll had advantage or disadvantage, "
                "so it was rerolled with one die. Roll the second by hand."
            )
        return advice
