"""Reading and amending a game system's chat messages, whichever module laid them out."""

import copy
import dataclasses
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import ValidationError

from tablewarden.rules import Deed, RollKind, total_of
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import rolls, terms
from tablewarden.service.systems.card_format import CardFormat, ChatCard, RollEdit, StoredRoll
from tablewarden.service.systems.documents import difference, tidy
from tablewarden.service.systems.edit_roll import edit_roll, own_bonus
from tablewarden.service.systems.modules import beyond20, tokenbar
from tablewarden.service.systems.readings import (
    Amended,
    Amendment,
    D10Pool,
    Reading,
    Shown,
    Test,
    UnreadableError,
)
from tablewarden.service.systems.rolls import ParsedRoll


def _fingerprint(roll: Json, parsed: ParsedRoll) -> str:
    """What an edit of a roll would change, and Foundry's own rewriting of its JSON would not."""
    groups = [group.model_dump(exclude_defaults=True) for group in parsed.groups]
    return json.dumps([groups, parsed.total, own_bonus(roll)])


@contextmanager
def _refusing_malformed() -> Iterator[None]:
    try:
        yield
    except RecursionError as error:
        raise UnreadableError("the message is nested too deep") from error
    except ValidationError as error:
        raise UnreadableError(f"the message is malformed: {error.errors()[0]['msg']}") from error


class Cards(CardFormat):
    """A game system's own format, and its rules, which also hold on a module's card."""

    def format_of(self, card: ChatCard) -> CardFormat:
        if tokenbar.is_request(card):
            return tokenbar.TokenBarFormat(self.degree)
        if beyond20.is_card(card):
            return beyond20.Beyond20Format()
        return self

    def margins(
        self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll, kind: RollKind
    ) -> dict[int, int]:
        """As in `Test.margins`."""
        return {}

    def degree(self, parsed: ParsedRoll, dc: int) -> tokenbar.Degree:
        return "success" if parsed.total >= dc else "failure"

    def update_roll(self, edit: RollEdit) -> None:
        """Brings the system's own options on an amended roll into line with its dice."""

    def pool(self, card: ChatCard, actor: Actor | None) -> D10Pool | None:
        return None

    def deeds(self, card: ChatCard, actor: Actor | None) -> tuple[Deed, ...]:
        return ()

    @_refusing_malformed()
    def read(self, message: Json, actor: Actor | None = None) -> Reading:
        """Raises `UnreadableError`, and nothing else, for a malformed message."""
        card = ChatCard(message)
        layout = self.format_of(card)
        tests = tuple(
            self._read_test(card, layout, index, stored, parsed)
            for index, (stored, parsed) in layout.tests(card).items()
        )
        return Reading(tests=tests, pool=self.pool(card, actor), deeds=self.deeds(card, actor))

    def _read_test(
        self, card: ChatCard, layout: CardFormat, index: int, stored: StoredRoll, parsed: ParsedRoll
    ) -> Test:
        is_damage = layout.is_damage(card, stored.roll)
        kind = "damage" if is_damage else layout.kind(card, stored, parsed)
        return Test(
            index=index,
            label=layout.label(card, stored),
            groups=parsed.groups,
            best=parsed.best,
            total=parsed.total,
            fixed=parsed.fixed,
            dc=None if is_damage else layout.dc(card, stored, parsed),
            reroll=layout.is_reroll(card),
            kind=kind,
            margins=self.margins(card, stored, parsed, kind) if parsed.is_d20 else {},
            extra=own_bonus(stored.roll),
            **vars(layout.owner(card, stored)),
        )


class CardEditor:
    """A copy of a message, with its rolls parsed, to look at and then amend once.

    It raises `UnreadableError`, and nothing else, for a malformed message.
    """

    @_refusing_malformed()
    def __init__(self, cards: Cards, message: Json) -> None:
        self._cards, self._message = cards, message
        self._card = ChatCard(copy.deepcopy(message))
        self._layout = cards.format_of(self._card)
        self._tests = self._layout.tests(self._card)

    def shown(self, index: int) -> Shown | None:
        if index not in self._tests:
            return None
        stored, parsed = self._tests[index]
        return Shown(parsed.groups, parsed.total, own_bonus(stored.roll))

    @_refusing_malformed()
    def amend(self, amendments: Sequence[Amendment]) -> Amended:
        """What must change for the message to stand as amended: nothing, if it already does."""
        advice = []
        for to in {each.index: each for each in amendments}.values():
            if to.index not in self._tests:
                raise UnreadableError("the message no longer has that roll")
            advice += self._amend_test(*self._tests[to.index], to)
        update = difference(self._message, self._card.message)
        return Amended(update=update, advice=tuple(dict.fromkeys(advice)))

    def _amend_test(self, stored: StoredRoll, before: ParsedRoll, to: Amendment) -> list[str]:
        card, layout = self._card, self._layout
        # A roll that is not as the last amendment left it has been edited, and starts afresh.
        originals, last = card.originals(), f"last{to.index}"
        left_as = originals.get(last)
        renewed = left_as is not None and left_as != _fingerprint(stored.roll, before)
        first_roll = terms.load(card.first(f"roll{to.index}", terms.dump(stored.roll), renewed))
        if (first := layout.parse(card, dataclasses.replace(stored, roll=first_roll))) is None:
            raise UnreadableError("the message's record of its first roll has been changed")
        modifier = before.modifier - own_bonus(stored.roll)

        edit_roll(stored.roll, before, first_roll, first, to)
        if (now := layout.parse(card, stored)) is None:
            raise UnreadableError("the roll's formula cannot take new dice")
        originals[last] = _fingerprint(stored.roll, now)
        edit = RollEdit(stored, first_roll, first, before, now, renewed)
        if now.is_d20:
            self._cards.update_roll(edit)
            advice = layout.update_d20_card(card, edit)
        else:
            advice = layout.update_card(card, edit)
        if not stored.key:
            card.store_roll(stored.place, stored.roll)

        due = tidy(modifier + total_of(now.groups, now.best) + to.extra)
        is_bounded = any((each.least, each.most) != (None, None) for each in first.groups)
        if is_bounded and round(due - to.total):
            advice.append(f"These dice have a minimum or maximum, which makes the total {due:g}.")
        return advice


class PoolCards(Cards):
    """For systems that may roll pools of d10s."""

    def pool(self, card: ChatCard, actor: Actor | None) -> D10Pool | None:
        found = [each for each in self.candidates(card) if not self.is_damage(card, each.roll)]
        if len(found) != 1 or self.is_initiative(card):
            return None
        if faces := rolls.d10_pool(found[0].roll, fewest=2):
            return D10Pool(label=self.label(card, found[0]) or "Dice pool", faces=faces)
        return None
