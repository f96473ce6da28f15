"""Monk's TokenBar: one card of the GM's, whose flags gain a roll for each token that was asked."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from tablewarden.rules import RollKind
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import markup, terms
from tablewarden.service.systems.card_format import Card, CardFormat, Change, Roller, Seat
from tablewarden.service.systems.dnd5e_rolls import death_save_advice
from tablewarden.service.systems.documents import array, at, integer, mapping, text
from tablewarden.service.systems.drawing import redraw_dice, shown
from tablewarden.service.systems.readings import UnreadableError
from tablewarden.service.systems.rolls import Check
from tablewarden.service.systems.terms import MAX_ROLLS

Degree = Literal["criticalFailure", "failure", "success", "criticalSuccess"]

_ID = re.compile(r"\w{1,64}", re.ASCII)
_PASSED: dict[Degree, JsonValue] = {
    "criticalFailure": "failed",
    "failure": False,
    "success": True,
    "criticalSuccess": "success",
}


def _flags(card: Card) -> Json:
    return mapping(at(card.message, "flags.monks-tokenbar"))


def _tokens(card: Card) -> dict[str, Json]:
    """Everyone who was asked, in the card's order, whether or not they have rolled."""
    return {
        key: token
        for key, token in _flags(card).items()
        if key.startswith("token")
        and isinstance(token, dict)
        and _ID.fullmatch(text(token.get("actorid")))
    }


def is_request(card: Card) -> bool:
    return bool(_tokens(card))


def _token(card: Card, seat: Seat) -> Json:
    return mapping(_flags(card)[seat.key])


def _request(card: Card, seat: Seat) -> Json:
    """What a token rolled. A card may give a choice of several."""
    offered = array(_flags(card).get("requests"))
    return mapping(_token(card, seat).get("request") or next(iter(offered), None))


def _redraw_row(card: Card, change: Change) -> None:
    token_id = change.seat.key.removeprefix("token")
    with card.editing("content") as content:
        for row in content.find("item"):
            if row.attributes.get("data-item-id") == token_id:
                redraw_dice(row, change.seat.roll, change.now)
                for result in row.find("dice-result"):
                    for total in result.find("total"):
                        total.write(shown(change.now.total))


def _update_copy(card: Card, seat: Seat) -> None:
    """In dnd5e the message's `rolls` repeat those of the tokens that have rolled."""
    rolled = [key for key, token in _tokens(card).items() if token.get("roll")]
    if len(rolled) == len(card.rolls):
        card.store_roll(rolled.index(seat.key), seat.roll)


def _mark_contest(card: Card) -> None:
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
    degree: Callable[[Check, int], Degree]
    """The game system's, against a DC."""

    def seats(self, card: Card) -> list[Seat]:
        if len(tokens := _tokens(card)) > MAX_ROLLS:
            raise UnreadableError(f"a request has more than {MAX_ROLLS} tokens")
        return [
            Seat(terms.load(token["roll"]), place, key)
            for place, (key, token) in enumerate(tokens.items())
            if token.get("roll")
        ]

    def tests(self, card: Card) -> dict[int, tuple[Seat, Check]]:
        """By the token's place, since tokens roll in any order."""
        return {seat.place: (seat, check) for seat, check in super().tests(card).values()}

    def label(self, card: Card, seat: Seat) -> str:
        return markup.label(text(_flags(card).get("name")) or card.text("flavor"))

    def kind(self, card: Card, seat: Seat, check: Check) -> RollKind:
        request = _request(card, seat)
        if request.get("key") == "init":
            return "initiative"
        return "save" if request.get("type") == "save" or request.get("key") == "death" else "check"

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        return integer(_flags(card).get("dc"))

    def roller(self, card: Card, seat: Seat) -> Roller:
        """The module hides results as it draws the card, which is not itself private or blind."""
        token, mode = _token(card, seat), _flags(card).get("rollmode", "roll")
        return Roller(
            actor=f"Actor.{token['actorid']}",
            blind=mode not in ("roll", "gmroll"),
            private=mode != "roll" or False in (token.get("showtoken"), token.get("showname")),
        )

    def update_card(self, card: Card, change: Change) -> list[str]:
        token = _token(card, change.seat)
        token["roll"] = change.seat.roll
        if "total" in token:
            token["total"] = change.now.total
        _update_copy(card, change.seat)
        _redraw_row(card, change)
        if _flags(card).get("what") == "contestedroll":
            _mark_contest(card)
            return []
        return self._mark_result(card, change)

    def _mark_result(self, card: Card, change: Change) -> list[str]:
        token, first, now = _token(card, change.seat), change.first, change.now
        name = markup.label(text(token.get("name"))) or "a token"
        if (dc := self.dc(card, change.seat, now)) is None:
            if token.get("passed") is None or now.total == first.total:
                return []
            return [f"The request still marks {name} as passed or failed by the earlier roll."]
        if self.degree(now, dc) != self.degree(change.before, dc):
            token["passed"] = _PASSED[self.degree(now, dc)]
        if _request(card, change.seat).get("key") == "death":
            return death_save_advice(first, now, dc)
        if self.degree(now, dc) == self.degree(first, dc):
            return []
        return [f"{name}’s result on the request has changed. Correct what followed from it."]
