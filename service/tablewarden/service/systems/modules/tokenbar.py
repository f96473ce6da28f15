"""Monk's TokenBar: one card of the GM's, whose flags gain a roll for each token that was asked."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from tablewarden.rules import RollKind
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import markup, terms
from tablewarden.service.systems.card_format import (
    CardFormat,
    ChatCard,
    RollEdit,
    RollOwner,
    StoredRoll,
)
from tablewarden.service.systems.documents import array, at, integer, mapping, text
from tablewarden.service.systems.drawing import redraw_tooltip, shown
from tablewarden.service.systems.modules.dnd5e_results import death_save_advice
from tablewarden.service.systems.readings import UnreadableError
from tablewarden.service.systems.rolls import ParsedRoll
from tablewarden.service.systems.terms import MAX_ROLLS

Degree = Literal["criticalFailure", "failure", "success", "criticalSuccess"]

_ID = re.compile(r"\w{1,64}", re.ASCII)
_PASSED: dict[Degree, JsonValue] = {
    "criticalFailure": "failed",
    "failure": False,
    "success": True,
    "criticalSuccess": "success",
}


def _flags(card: ChatCard) -> Json:
    return mapping(at(card.message, "flags.monks-tokenbar"))


def _tokens(card: ChatCard) -> dict[str, Json]:
    """Everyone who was asked, in the card's order, whether or not they have rolled."""
    return {
        key: token
        for key, token in _flags(card).items()
        if key.startswith("token")
        and isinstance(token, dict)
        and _ID.fullmatch(text(token.get("actorid")))
    }


def is_request(card: ChatCard) -> bool:
    return bool(_tokens(card))


def _token(card: ChatCard, stored: StoredRoll) -> Json:
    return mapping(_flags(card)[stored.key])


def _request(card: ChatCard, stored: StoredRoll) -> Json:
    """What a token rolled. A card may give a choice of several."""
    offered = array(_flags(card).get("requests"))
    return mapping(_token(card, stored).get("request") or next(iter(offered), None))


def _redraw_row(card: ChatCard, edit: RollEdit) -> None:
    token_id = edit.stored.key.removeprefix("token")
    with card.editing("content") as content:
        for row in content.select(".item"):
            if row.get("data-item-id") == token_id:
                redraw_tooltip(row, edit.stored.roll, edit.now)
                for total in row.select(".dice-result .total"):
                    markup.write(total, shown(edit.now.total))


def _update_copy(card: ChatCard, stored: StoredRoll) -> None:
    """In dnd5e the message's `rolls` repeat those of the tokens that have rolled."""
    rolled = [key for key, token in _tokens(card).items() if token.get("roll")]
    if len(rolled) == len(card.rolls):
        card.store_roll(rolled.index(stored.key), stored.roll)


def _mark_contest(card: ChatCard) -> None:
    tokens = list(_tokens(card).values())
    if len(tokens) != 2 or not all(token.get("roll") for token in tokens):
        return
    totals = [terms.total(terms.load(token["roll"])) for token in tokens]
    for token, own, other in zip(tokens, totals, reversed(totals), strict=True):
        if own == other:
            token["passed"] = "tied"
        else:
            token["passed"] = "won" if own > other else "failed"


@dataclass(frozen=True)
class TokenBarFormat(CardFormat):
    degree: Callable[[ParsedRoll, int], Degree]
    """The game system's, against a DC."""

    def candidates(self, card: ChatCard) -> list[StoredRoll]:
        if len(tokens := _tokens(card)) > MAX_ROLLS:
            raise UnreadableError(f"a request has more than {MAX_ROLLS} tokens")
        return [
            StoredRoll(terms.load(token["roll"]), place, key)
            for place, (key, token) in enumerate(tokens.items())
            if token.get("roll")
        ]

    def tests(self, card: ChatCard) -> dict[int, tuple[StoredRoll, ParsedRoll]]:
        """By the token's place, since tokens roll in any order."""
        return {stored.place: (stored, parsed) for stored, parsed in super().tests(card).values()}

    def label(self, card: ChatCard, stored: StoredRoll) -> str:
        return markup.label(text(_flags(card).get("name")) or card.text("flavor"))

    def kind(self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll) -> RollKind:
        request = _request(card, stored)
        if request.get("key") == "init":
            return "initiative"
        return "save" if request.get("type") == "save" or request.get("key") == "death" else "check"

    def dc(self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll) -> int | None:
        return integer(_flags(card).get("dc"))

    def owner(self, card: ChatCard, stored: StoredRoll) -> RollOwner:
        """The module hides results as it draws the card, which is not itself private or blind."""
        token, mode = _token(card, stored), _flags(card).get("rollmode", "roll")
        return RollOwner(
            actor=f"Actor.{token['actorid']}",
            blind=mode not in ("roll", "gmroll"),
            private=mode != "roll" or False in (token.get("showtoken"), token.get("showname")),
        )

    def update_card(self, card: ChatCard, edit: RollEdit) -> list[str]:
        token = _token(card, edit.stored)
        token["roll"] = edit.stored.roll
        if "total" in token:
            token["total"] = edit.now.total
        _update_copy(card, edit.stored)
        _redraw_row(card, edit)
        if _flags(card).get("what") == "contestedroll":
            _mark_contest(card)
            return []
        return self._mark_result(card, edit)

    def _mark_result(self, card: ChatCard, edit: RollEdit) -> list[str]:
        token, first, now = _token(card, edit.stored), edit.first, edit.now
        name = markup.label(text(token.get("name"))) or "a token"
        if (dc := self.dc(card, edit.stored, now)) is None:
            if token.get("passed") is None or now.total == first.total:
                return []
            return [f"The request still marks {name} as passed or failed by the earlier roll."]
        if self.degree(now, dc) != self.degree(edit.before, dc):
            token["passed"] = _PASSED[self.degree(now, dc)]
        if _request(card, edit.stored).get("key") == "death":
            return death_save_advice(first, now, dc)
        if self.degree(now, dc) == self.degree(first, dc):
            return []
        return [f"{name}’s result on the request has changed. Correct what followed from it."]
