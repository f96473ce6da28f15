"""Reading and amending a game system's chat messages, whichever module laid them out."""

import copy
import dataclasses
import json
from collections.abc import Sequence

from pydantic import ValidationError

from tablewarden.rules import RollKind
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import beyond20, dice, tokenbar
from tablewarden.service.systems.card_format import Card, CardFormat, Change, Seat
from tablewarden.service.systems.dice import Check
from tablewarden.service.systems.documents import difference, tidy
from tablewarden.service.systems.edit_roll import edit_roll, own_bonus
from tablewarden.service.systems.readings import (
    Amended,
    Amendment,
    D20Test,
    Pool,
    Reading,
    Suggestion,
    UnreadableError,
)

__all__ = ["Card", "Cards", "PoolCards"]


def _fingerprint(roll: Json, check: Check) -> str:
    """What an edit of a roll would change, and Foundry's own rewriting of its JSON would not."""
    numbers = [check.faces, check.mode, check.least, check.most, check.total, own_bonus(roll)]
    return json.dumps(numbers)


class Cards(CardFormat):
    """A game system's own format, and its rules, which also hold on a module's card."""

    def format_of(self, card: Card) -> CardFormat:
        if tokenbar.is_request(card):
            return tokenbar.TokenBarFormat(self.degree)
        if beyond20.is_card(card):
            return beyond20.Beyond20Format()
        return self

    def margins(self, card: Card, seat: Seat, check: Check, kind: RollKind) -> dict[int, int]:
        """As in `D20Test.margins`."""
        return {}

    def degree(self, check: Check, dc: int) -> tokenbar.Degree:
        return "success" if check.total >= dc else "failure"

    def update_roll(self, change: Change) -> None:
        """Brings the system's own options on an amended roll into line with its dice."""

    def pool(self, card: Card, actor: Actor | None) -> Pool | None:
        return None

    def suggestions(self, card: Card, actor: Actor | None) -> tuple[Suggestion, ...]:
        return ()

    def read(self, message: Json, actor: Actor | None) -> Reading:
        card = Card(message)
        form = self.format_of(card)
        tests = tuple(
            self._read_test(card, form, index, seat, check)
            for index, (seat, check) in form.tests(card).items()
        )
        return Reading(
            tests=tests, pool=self.pool(card, actor), suggestions=self.suggestions(card, actor)
        )

    def _read_test(
        self, card: Card, form: CardFormat, index: int, seat: Seat, check: Check
    ) -> D20Test:
        kind = form.kind(card, seat, check)
        return D20Test(
            index=index,
            label=form.label(card, seat),
            faces=check.faces,
            mode=check.mode,
            d20=check.d20,
            total=check.total,
            dc=form.dc(card, seat, check),
            initiative=kind == "initiative",
            least=check.least,
            most=check.most,
            reroll=form.is_reroll(card),
            kind=kind,
            margins=self.margins(card, seat, check, kind),
            extra=own_bonus(seat.roll),
            spare_dice=check.spare_dice,
            rerolled_faces=dice.rerolled_faces(check.die),
            **dataclasses.asdict(form.roller(card, seat)),
        )

    def amend(self, message: Json, amendments: Sequence[Amendment]) -> Amended:
        try:
            card = Card(copy.deepcopy(message))
            form = self.format_of(card)
            tests = form.tests(card)
            advice = []
            for to in {each.index: each for each in amendments}.values():
                if to.index not in tests:
                    raise UnreadableError(f"the message no longer has d20 test {to.index + 1}")
                advice += self._amend_test(card, form, *tests[to.index], to)
            update = difference(message, card.message)
            return Amended(update=update, advice=tuple(dict.fromkeys(advice)))
        except RecursionError as error:
            raise UnreadableError("the message is nested too deep") from error
        except ValidationError as error:
            raise UnreadableError(f"the message is not JSON: {error.errors()[0]['msg']}") from error

    def _amend_test(
        self, card: Card, form: CardFormat, seat: Seat, before: Check, to: Amendment
    ) -> list[str]:
        # A roll that is not as the last amendment left it has been edited, and starts afresh.
        originals, last = card.originals(), f"last{to.index}"
        renewed = originals.get(last) not in (None, _fingerprint(seat.roll, before))
        first_roll = dice.load(card.first(f"roll{to.index}", dice.dump(seat.roll), renewed))
        if (first := form.check(card, dataclasses.replace(seat, roll=first_roll))) is None:
            raise UnreadableError("the message's record of its first roll has been changed")
        modifier = before.modifier - own_bonus(seat.roll)

        edit_roll(seat.roll, before, first_roll, first, to)
        if (now := form.check(card, seat)) is None:
            raise UnreadableError("the roll's formula cannot take a new d20")
        originals[last] = _fingerprint(seat.roll, now)
        change = Change(seat, first_roll, first, before, now, renewed)
        self.update_roll(change)
        advice = form.update_card(card, change)
        if not seat.key:
            card.store_roll(seat.place, seat.roll)

        due = tidy(modifier + first.counted(to.d20) + to.extra)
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
