"""Reading and amending a game system's chat messages, whichever module laid them out."""

import copy
import dataclasses
import json
from collections.abc import Sequence

from pydantic import ValidationError

from tablewarden.rules import RollKind
from tablewarden.rules.dice import total_of
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import beyond20, rolls, terms, tokenbar
from tablewarden.service.systems.card_format import Card, CardFormat, Change, Seat
from tablewarden.service.systems.documents import difference, tidy
from tablewarden.service.systems.edit_roll import edit_roll, own_bonus
from tablewarden.service.systems.readings import (
    Amended,
    Amendment,
    Pool,
    Reading,
    Suggestion,
    Test,
    UnreadableError,
)
from tablewarden.service.systems.rolls import Check

__all__ = ["Card", "Cards", "PoolCards"]


def _fingerprint(roll: Json, check: Check) -> str:
    """What an edit of a roll would change, and Foundry's own rewriting of its JSON would not."""
    numbers = [*check.outline().values(), check.total, own_bonus(roll)]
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
        """As in `Test.margins`."""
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
    ) -> Test:
        is_damage = form.is_damage(card, seat.roll)
        kind = "damage" if is_damage else form.kind(card, seat, check)
        return Test(
            index=index,
            label=form.label(card, seat),
            groups=check.groups,
            best=check.best,
            total=check.total,
            fixed=check.fixed,
            dc=None if is_damage else form.dc(card, seat, check),
            reroll=form.is_reroll(card),
            kind=kind,
            margins=self.margins(card, seat, check, kind) if check.is_d20 else {},
            extra=own_bonus(seat.roll),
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
                    raise UnreadableError("the message no longer has that roll")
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
        first_roll = terms.load(card.first(f"roll{to.index}", terms.dump(seat.roll), renewed))
        if (first := form.check(card, dataclasses.replace(seat, roll=first_roll))) is None:
            raise UnreadableError("the message's record of its first roll has been changed")
        modifier = before.modifier - own_bonus(seat.roll)

        edit_roll(seat.roll, before, first_roll, first, to)
        if (now := form.check(card, seat)) is None:
            raise UnreadableError("the roll's formula cannot take new dice")
        originals[last] = _fingerprint(seat.roll, now)
        change = Change(seat, first_roll, first, before, now, renewed)
        if now.is_d20:
            self.update_roll(change)
            advice = form.update_d20_card(card, change)
        else:
            advice = form.update_card(card, change)
        if not seat.key:
            card.store_roll(seat.place, seat.roll)

        due = tidy(modifier + total_of(now.groups, now.best) + to.extra)
        is_bounded = any((each.least, each.most) != (None, None) for each in first.groups)
        if is_bounded and round(due - to.total):
            advice.append(f"These dice have a minimum or maximum, which makes the total {due:g}.")
        return advice


class PoolCards(Cards):
    """For systems that may roll pools of d10s."""

    def pool(self, card: Card, actor: Actor | None) -> Pool | None:
        seats = [seat for seat in self.seats(card) if not self.is_damage(card, seat.roll)]
        if len(seats) != 1 or self.is_initiative(card):
            return None
        faces = rolls.d10_pool(seats[0].roll, fewest=2)
        return Pool(label=self.label(card, seats[0]) or "Dice pool", faces=faces) if faces else None
