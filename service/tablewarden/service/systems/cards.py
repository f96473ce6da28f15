"""Reading and amending chat messages as core Foundry writes them. Game systems refine this."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import ValidationError

from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import dice, markup
from tablewarden.service.systems.dice import MAX_ROLLS, Check
from tablewarden.service.systems.documents import array, at, difference, mapping, text
from tablewarden.service.systems.drawing import redraw
from tablewarden.service.systems.readings import (
    Amended,
    Amendment,
    D20Test,
    Pool,
    Reading,
    Suggestion,
    UnreadableError,
)
from tablewarden.service.systems.recast import recast


@dataclass(frozen=True)
class Seat:
    """A roll, and where its message keeps it."""

    roll: Json
    place: int
    """Its index in the list that holds it."""
    key: str = ""
    """Its name there, where the list's entries hold several rolls."""


class Card:
    """A message with its rolls loaded."""

    def __init__(self, message: Json) -> None:
        if not isinstance(message, dict):
            raise UnreadableError("a chat message must be a JSON object")
        if not isinstance(message.get("rolls") or [], list):
            raise UnreadableError("a message's rolls must be a list")
        if len(stored := array(message.get("rolls"))) > MAX_ROLLS:
            raise UnreadableError(f"a message has more than {MAX_ROLLS} rolls")
        self.message = message
        self.rolls = [dice.load(each) for each in stored]

    def text(self, path: str) -> str:
        return text(at(self.message, path))

    @contextmanager
    def editing(self, field: str) -> Iterator[markup.Element]:
        root = markup.parse(self.text(field))
        yield root
        if field in self.message and str(root) != self.text(field):
            self.message[field] = str(root)

    def first(self, name: str, current: str) -> str:
        """What a part of the card was before any amendment, which is kept in our flag.

        It is kept under the message's id, because some modules copy a message with its flags.
        """
        kept = self.message
        for key in ("flags", "tablewarden", "first", re.sub(r"\W", "", self.text("_id")) or "new"):
            kept[key] = inner = mapping(kept.get(key))
            kept = inner
        kept[name] = found = text(kept.get(name)) or current
        return found

    def store_roll(self, seat: Seat) -> None:
        if not seat.key and isinstance((stored := array(self.message["rolls"]))[seat.place], str):
            stored[seat.place] = dice.dump(seat.roll)


@dataclass(frozen=True)
class Change:
    """One test, just amended."""

    seat: Seat
    first_roll: Json
    first: Check
    before: Check
    """As the card showed it until now."""
    now: Check
    bonus: int | float


class Cards:
    """How a game system writes its rolls to chat."""

    def seats(self, card: Card) -> list[Seat]:
        """The rolls that may be d20 tests."""
        if at(card.message, "flags.core.RollTable"):
            return []
        return [Seat(roll, place) for place, roll in enumerate(card.rolls) if self.may_test(roll)]

    def may_test(self, roll: Json) -> bool:
        return not dice.is_damage(roll)

    def label(self, card: Card, seat: Seat) -> str:
        return markup.label(card.text("flavor") or text(at(seat.roll, "options.flavor")))

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        return None

    def is_initiative(self, card: Card) -> bool:
        return bool(at(card.message, "flags.core.initiativeRoll"))

    def is_reroll(self, card: Card) -> bool:
        return False

    def pool(self, card: Card, actor: Actor | None) -> Pool | None:
        return None

    def suggestions(self, card: Card, actor: Actor | None) -> tuple[Suggestion, ...]:
        return ()

    def restate(self, card: Card, change: Change) -> list[str]:
        """Brings the rest of the message into line with an amended roll, and gives advice."""
        content = card.text("content").strip()
        if content == str(change.before.total) and len(card.rolls) == 1:
            card.message["content"] = str(change.now.total)
        if "<" not in content:
            return []  # Foundry draws such a card from its rolls.
        with card.editing("content") as root:
            blocks = self.blocks(root)
            if len(blocks) != len(card.rolls):
                return ["The card's own text still shows the first roll."]
            redraw(blocks[change.seat.place], change.seat.roll, change.now)
        return []

    def blocks(self, content: markup.Element) -> list[markup.Element]:
        """The parts of a rendered card that each show one roll."""
        return content.find("dice-roll")

    def _checks(self, card: Card) -> list[tuple[Seat, Check]]:
        return [(seat, found) for seat in self.seats(card) if (found := dice.check(seat.roll))]

    def read(self, message: Json, actor: Actor | None) -> Reading:
        card = Card(message)
        tests = tuple(
            D20Test(
                index=index,
                label=self.label(card, seat),
                faces=check.faces,
                mode=check.mode,
                d20=check.d20,
                total=check.total,
                dc=self.dc(card, seat, check),
                initiative=self.is_initiative(card),
                least=check.least,
                most=check.most,
                reroll=self.is_reroll(card),
            )
            for index, (seat, check) in enumerate(self._checks(card))
        )
        return Reading(
            tests=tests, pool=self.pool(card, actor), suggestions=self.suggestions(card, actor)
        )

    def amend(self, message: Json, amendments: Sequence[Amendment]) -> Amended:
        try:
            card = Card(copy.deepcopy(message))
            checks = self._checks(card)
            advice = []
            for to in {each.index: each for each in amendments}.values():
                if not 0 <= to.index < len(checks):
                    raise UnreadableError(f"the message no longer has d20 test {to.index + 1}")
                advice += self._amend_test(card, *checks[to.index], to)
            update = difference(message, card.message)
            return Amended(update=update, advice=tuple(dict.fromkeys(advice)))
        except RecursionError as error:
            raise UnreadableError("the message is nested too deep") from error
        except ValidationError as error:
            raise UnreadableError(f"the message is not JSON: {error.errors()[0]['msg']}") from error

    def _amend_test(self, card: Card, seat: Seat, before: Check, to: Amendment) -> list[str]:
        first_roll = dice.load(card.first(f"roll{to.index}", dice.dump(seat.roll)))
        if (first := dice.check(first_roll)) is None:
            raise UnreadableError("the message's record of its first roll has been changed")
        bonus = recast(seat.roll, before, first_roll, first, to)
        if (now := dice.check(seat.roll)) is None:
            raise UnreadableError("the roll's formula cannot take a new d20")
        advice = self.restate(card, Change(seat, first_roll, first, before, now, bonus))
        card.store_roll(seat)
        due = first.total - first.counted(first.d20) + first.counted(to.d20) + to.extra
        if (first.least, first.most) != (1, 20) and round(due - to.total):
            advice.append(f"This d20 has a minimum or maximum, which makes the total {due:g}.")
        return advice


class PoolCards(Cards):
    """For systems that may roll pools of d10s."""

    def pool(self, card: Card, actor: Actor | None) -> Pool | None:
        seats = self.seats(card)
        if len(seats) != 1 or self.is_initiative(card):
            return None
        faces = dice.d10_pool(seats[0].roll, fewest=2)
        return Pool(label=self.label(card, seats[0]) or "Dice pool", faces=faces) if faces else None
