"""What becomes of a roll's card after it is posted: it is edited, hidden, merged or deleted.

The ledger follows the card, but nothing is gained or reopened by it.
"""

from collections import Counter
from typing import Any

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.audience import EVERYONE, Audience
from tablewarden.rules.command import Command
from tablewarden.rules.commands import notices, requests
from tablewarden.rules.commands.recorded_rolls import MAX_TESTS, Modifier, RollDice, audience_fields
from tablewarden.rules.commands.requests import requests_about
from tablewarden.rules.dice import throws_of
from tablewarden.rules.events import Entry
from tablewarden.rules.model import Roll
from tablewarden.rules.rolls import rolls_on_card
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count, Id, Label, Value

MAX_RESTORES = 3
"""A module that rewrites a card at its every update would otherwise be answered for ever."""


class CardCommand(Command):
    """Foundry's report of a card. Nothing in it is Tablewarden's to undo."""

    message: Id


class CardTest(Value):
    """One test as its card now shows it."""

    place: Count
    roll: RollDice
    """With the id of the roll that is recorded for it."""
    extra: Modifier = 0
    """The part of its modifier that is Tablewarden's own term."""
    contradicted: bool = False
    """The card's text has been rewritten for the roll as it was before a spend."""


class UpdateCard(CardCommand, do="card.update", label="Card edited"):
    """Brings the rolls that are recorded for a card into line with it."""

    tests: tuple[CardTest, ...] | None = Field(None, max_length=MAX_TESTS)
    """None if the card cannot be read."""
    pool: tuple[int, ...] = ()
    amending: bool = False
    """The card has yet to show a spend, so its dice say nothing about the recorded rolls."""
    audience: Audience = EVERYONE
    blind: bool = False
    player: Label = ""
    """Who edited it, unless a GM did."""

    def apply(self, tx: Transaction) -> None:
        tests = {test.roll.id: test for test in self.tests or ()}
        for roll in rolls_on_card(tx, self.message):
            if roll.counts_hits:
                self._follow_audience(tx, roll, self.audience, self.blind)
                self._follow_pool(tx, roll)
            elif test := tests.get(roll.id):
                self._follow_audience(tx, roll, test.roll.audience, test.roll.blind)
                moved_to = roll.moved_to if test.place == roll.place else test.place
                tx.change(roll, deleted=False, moved_to=moved_to)
                if not self.amending:
                    self._follow_dice(tx, tx.the(Roll, roll.id), test)
            else:
                # The roll's row may have had fewer readers than the card.
                audience = self.audience.within(roll.audience)
                self._follow_audience(tx, roll, audience, self.blind or roll.blind)
                if self.tests is not None:
                    _delete(tx, roll)

    def _follow_pool(self, tx: Transaction, pool: Roll) -> None:
        """A pool is judged by the dice that were first reported."""
        if self.pool and self.pool != (pool.edited_to or pool.faces):
            tx.change(pool, edited_to=self.pool)
            if self.player:
                text = f"{self.player} edited the dice of a roll of {tx.name(pool.who)}’s."
                notices.tell_gm(tx, "edit", text)

    def _follow_audience(
        self, tx: Transaction, roll: Roll, audience: Audience, blind: bool
    ) -> None:
        character = tx.character(roll.who)
        now = tx.change(roll, **audience_fields(character, audience, blind))
        if now.blind and not roll.blind and now.unsettled:
            tx.change(roll, withheld=True)
        if self.player and roll.blind and not now.blind:
            text = f"{self.player} uncovered a blind roll of {character.name}’s."
            notices.tell_gm(tx, "edit", text)

    def _follow_dice(self, tx: Transaction, roll: Roll, test: CardTest) -> None:
        """What was bought and then edited away is put back."""
        shown, faces = test.roll, throws_of(test.roll.groups)
        lost_dice = roll.has_bought_dice and faces == throws_of(roll.thrown)
        is_in_modifier = shown.modifier == roll.modifier + roll.extra
        lost_term = bool(roll.extra) and not (test.extra or is_in_modifier)
        restores = (lost_dice or lost_term or test.contradicted) and roll.restored < MAX_RESTORES

        fields: dict[str, Any] = shown.model_dump(include={"kind", "margins", "private", "fixed"})
        fields["modifier"] = shown.modifier if lost_term else round(shown.modifier - roll.extra, 6)
        if not (lost_dice and restores):
            fields |= {"groups": shown.groups, "best": shown.best}
            if faces != roll.faces:
                fields["thrown"] = shown.groups
        if lost_term and not restores:
            fields |= {"bonus": 0, "lift": 0, "penalty": 0}
        if not (roll.at_risk or roll.barred):  # The GM's verdict or terms take the DC's place.
            fields["dc"] = shown.dc
        if restores:
            fields["restored"] = roll.restored + 1
        now = tx.change(roll, **fields)

        name, change = tx.name(roll.who), f"{roll.name}: {roll.total} → {now.total}"
        if now.total != roll.total:
            say = tx.say if roll.taken else tx.log
            edited = rolls.about(now, change, "An edit changed {roll}")
            say(roll.who, edited, to=rolls.witnesses(tx, now), roll=roll.id)
        if self.player and now.total > roll.total:
            numbers = f" ({change})" if now.audience.gm else ""
            text = f"{self.player} edited a roll of {name}’s and raised its total{numbers}."
            notices.tell_gm(tx, "edit", text)
        lost_face = roll.has_bought_dice and Counter(roll.kept_faces) - Counter(now.faces)
        if not restores and (lost_term or lost_face):
            text = f"An edit removed what was bought for a roll of {name}’s from its card."
            notices.tell_gm(tx, "edit", f"{text} Undo the spend to refund it.")


class MoveRoll(CardCommand, do="card.move", label="Roll moved to another card"):
    """A module has merged a roll into another message. It is still one roll."""

    roll: Id
    place: Count | None = None

    def apply(self, tx: Transaction) -> None:
        roll = tx.the(Roll, self.roll)
        for copy in rolls_on_card(tx, self.message):
            if (
                copy.counts_hits == roll.counts_hits
                and copy.place == self.place
                and copy is not roll
            ):
                tx.remove(copy)
                tx.change(roll, audience=copy.audience, blind=copy.blind)
        moved = tx.change(roll, message=self.message, moved_to=self.place, deleted=False)
        character = tx.character(roll.who)
        if character.message == roll.message:
            tx.change(character, message=self.message)
        if character.damage == roll.message:
            tx.change(character, damage=self.message)
        if moved.is_amended:
            total = f"{moved.name}: {moved.total}"
            kept = rolls.about(moved, total, "What was bought still counts for {roll}")
            tx.say(roll.who, kept, to=rolls.witnesses(tx, moved), roll=roll.id)


class DeleteCard(CardCommand, do="card.delete", label="Card deleted"):
    """Its rolls take no more spends. What followed from them stands, and so do the GM's tasks."""

    def apply(self, tx: Transaction) -> None:
        for roll in rolls_on_card(tx, self.message):
            _delete(tx, roll)


def _delete(tx: Transaction, roll: Roll) -> None:
    tx.change(roll, deleted=True)
    rolls.give_up_waiting(tx, roll)
    for request in requests_about(tx, roll.id):
        requests.close(tx, request, "{name}’s request lapsed with its roll, at no cost")


def follows_a_card(entry: Entry) -> bool:
    return entry.command.get("do") in (UpdateCard.do, MoveRoll.do, DeleteCard.do)


def new_audiences(entry: Entry) -> dict[str, Audience]:
    """By id: who sees each roll whose audience an entry changed."""
    edits = (change for change in entry.changes if change.before and change.after)
    changed = ((change.id, (change.after or {}).get("audience")) for change in edits)
    return {
        id: Audience.model_validate(audience) for id, audience in changed if audience is not None
    }
