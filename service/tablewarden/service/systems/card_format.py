"""Where a chat message keeps and shows its rolls: core Foundry's way, which others refine."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tablewarden.rules import RollKind
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import markup, rolls, terms
from tablewarden.service.systems.documents import array, at, mapping, number, text
from tablewarden.service.systems.drawing import redraw
from tablewarden.service.systems.readings import OTHER_ROLLS, UnreadableError
from tablewarden.service.systems.rolls import Check
from tablewarden.service.systems.terms import MAX_ROLLS

STALE_TEXT = "The card's own text still shows the first roll."


@dataclass(frozen=True)
class Seat:
    """A roll, and where its message keeps it."""

    roll: Json
    place: int
    """Its index in the list that holds it."""
    key: str = ""
    """Its name, where it is kept outside the message's `rolls`."""


@dataclass(frozen=True)
class Roller:
    """Whose roll it is and who sees it, where the message's speaker and audience do not say."""

    actor: str | None = None
    blind: bool = False
    private: bool = False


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
        self.rolls = [terms.load(each) for each in stored]

    def text(self, path: str) -> str:
        return text(at(self.message, path))

    @contextmanager
    def editing(self, field: str) -> Iterator[markup.Element]:
        root = markup.parse(self.text(field))
        yield root
        if field in self.message and str(root) != self.text(field):
            self.message[field] = str(root)

    def originals(self) -> Json:
        """Our flag, which keeps what parts of the card were before Tablewarden amended them.

        It is kept under the message's id, because some modules copy a message with its flags.
        """
        kept = self.message
        for key in ("flags", "tablewarden", "first", re.sub(r"\W", "", self.text("_id")) or "new"):
            kept[key] = inner = mapping(kept.get(key))
            kept = inner
        return kept

    def first(self, name: str, current: str, renew: bool) -> str:
        """What a part of the card was at first. `renew` takes the current part as the first."""
        originals = self.originals()
        if renew or not isinstance(originals.get(name), str):
            originals[name] = current
        return text(originals[name])

    def store_roll(self, place: int, roll: Json) -> None:
        stored = array(self.message["rolls"])
        stored[place] = terms.dump(roll) if isinstance(stored[place], str) else roll


@dataclass(frozen=True)
class Change:
    """One test, just amended."""

    seat: Seat
    first_roll: Json
    """As the game system, or the last module to edit it, left it."""
    first: Check
    before: Check
    """As the card showed it until now."""
    now: Check
    renewed: bool
    """Until now the card stood as `first`, so any older record of its parts is out of date."""


class CardFormat:
    def seats(self, card: Card) -> list[Seat]:
        """The rolls that may be tests."""
        if at(card.message, "flags.core.RollTable"):
            return []
        return [Seat(roll, place) for place, roll in enumerate(card.rolls)]

    def is_damage(self, card: Card, roll: Json) -> bool:
        """Healing counts too."""
        return "damage" in text(roll.get("class")).lower()

    def takes_any_dice(self, card: Card) -> bool:
        """False where the card has a layout in which only a d20 test can be redrawn."""
        return True

    def check(self, card: Card, seat: Seat) -> Check | None:
        return rolls.check(seat.roll, self.is_damage(card, seat.roll))

    def tests(self, card: Card) -> dict[int, tuple[Seat, Check]]:
        """By `Test.index`."""
        found = [(seat, check) for seat in self.seats(card) if (check := self.check(card, seat))]
        tests = dict(enumerate(each for each in found if each[1].is_d20))
        if self.takes_any_dice(card):
            tests.update(enumerate((each for each in found if not each[1].is_d20), OTHER_ROLLS))
        return tests

    def label(self, card: Card, seat: Seat) -> str:
        return markup.label(card.text("flavor") or text(at(seat.roll, "options.flavor")))

    def is_initiative(self, card: Card) -> bool:
        return bool(at(card.message, "flags.core.initiativeRoll"))

    def kind(self, card: Card, seat: Seat, check: Check) -> RollKind:
        return "initiative" if self.is_initiative(card) else "check"

    def dc(self, card: Card, seat: Seat, check: Check) -> int | None:
        return None

    def roller(self, card: Card, seat: Seat) -> Roller:
        return Roller()

    def is_reroll(self, card: Card) -> bool:
        return False

    def update_card(self, card: Card, change: Change) -> list[str]:
        """Brings the rest of the message into line with an amended roll, and gives advice."""
        content = card.text("content").strip()
        if len(card.rolls) == 1 and number(content) == change.before.total != change.now.total:
            card.message["content"] = str(change.now.total)
        if "<" not in content:
            return []  # Foundry draws such a card from its rolls.
        with card.editing("content") as root:
            blocks = self.blocks(root)
            if len(blocks) != len(card.rolls):
                return [STALE_TEXT]
            redraw(blocks[change.seat.place], change.seat.roll, change.now)
        return []

    def update_d20_card(self, card: Card, change: Change) -> list[str]:
        """As `update_card`, with all that follows from a d20 test: hits, criticals and so on."""
        return self.update_card(card, change)

    def blocks(self, content: markup.Element) -> list[markup.Element]:
        """The parts of a rendered card that each show one roll."""
        return content.find("dice-roll")
