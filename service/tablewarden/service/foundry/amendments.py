"""The update that makes a roll's card show an entry, worked out from the card as it is now."""

from collections.abc import Iterable
from math import isclose
from typing import NamedTuple

from tablewarden.rules import Roll, throws_of
from tablewarden.service.protocol.world import Json
from tablewarden.service.storage.rows import AmendmentRow, OutboxItem, Revision
from tablewarden.service.systems import Profile
from tablewarden.service.systems.cards import CardEditor
from tablewarden.service.systems.documents import at, tidy
from tablewarden.service.systems.readings import Amended, Amendment, Shown, Test, UnreadableError
from tablewarden.service.tables.outbox_items import standing

NOTES = "flags.tablewarden.notes"
SOURCES = "flags.tablewarden.sources"
UNDONE = "flags.tablewarden.undone"


class CardUpdate(NamedTuple):
    update: Json
    advice: str = ""
    problem: str = ""
    """Why the card cannot show the entry's dice."""


def card_update(
    profile: Profile, item: OutboxItem, revision: Revision, message: Json
) -> CardUpdate:
    notes: Json = {f"{NOTES}.{item.entry}": "\n".join(revision.lines)}
    if revision.source:
        notes[f"{SOURCES}.{item.entry}"] = revision.source.model_dump()
    notes |= {f"{UNDONE}.{entry}": True for entry in item.undone}
    if not revision.amendments:
        return CardUpdate(notes)
    try:
        card = CardEditor(profile.cards, message)
        was_shown = at(message, f"{NOTES}.{item.entry}") is not None
        amended = _amend(card, _fitted(card, revision, was_shown))
    except UnreadableError as error:
        return CardUpdate({} if revision.paid else notes, problem=str(error))
    return CardUpdate(amended.update | notes, " ".join(amended.advice))


def _amend(card: CardEditor, rows: Iterable[AmendmentRow]) -> Amended:
    return card.amend([Amendment(**dict(row)) for row in rows])


def _fitted(card: CardEditor, revision: Revision, was_shown: bool) -> tuple[AmendmentRow, ...]:
    """The amendments for a card that may have been edited since the entry was decided."""
    was = revision.was
    if was is None:
        return revision.amendments
    (wanted,) = revision.amendments
    shown = card.shown(was.index)
    if shown and (_shows(shown, was) or _shows(shown, wanted)):
        return (wanted,)
    if was_shown:
        return ()  # The card has shown this entry before, and has been edited since.
    if shown is None or wanted.groups != was.groups:
        raise UnreadableError("the roll was edited in the meantime")
    total = tidy(shown.total - shown.extra + wanted.extra)
    return (wanted.model_copy(update={"groups": shown.groups, "total": total}),)


def _shows(test: Test | Shown, standing: AmendmentRow) -> bool:
    has_its_dice = throws_of(test.groups) == throws_of(standing.groups)
    return has_its_dice and isclose(test.total, standing.total, abs_tol=1e-5)


def is_contradicted(profile: Profile, message: Json, test: Test, roll: Roll) -> bool:
    """Whether a card has a roll as it was amended, but text that was written for another."""
    amendment = standing(roll, test.index)
    if not (roll.is_amended and _shows(test, amendment)):
        return False
    try:
        update = _amend(CardEditor(profile.cards, message), [amendment]).update
    except UnreadableError:
        return False
    return not update.keys().isdisjoint(("content", "flavor"))
