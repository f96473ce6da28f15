"""Works out from an entry's events what must change in Foundry, and what its cards may say."""

from collections import Counter

from tablewarden.rules import (
    EVERYONE,
    Action,
    Changed,
    Entry,
    Moved,
    Roll,
    Rolled,
    Said,
    Shifted,
    State,
    bound_changes,
    follows_a_card,
    follows_the_sheet,
)
from tablewarden.service.storage.rows import AmendmentRow, DieRow, OutboxItem, Revision
from tablewarden.service.tables.announcements import post_of
from tablewarden.service.tables.card_summaries import bonus_source, source_of


def roll_id(message: str, index: int | None) -> str:
    """A message's pool has no index."""
    return f"{message}.{'pool' if index is None else index}"


def outbox_item_of(entry: Entry, before: State, after: State) -> OutboxItem | None:
    shifted = [event for event in entry.events if isinstance(event, Shifted)]
    shifts: dict[str, Counter[str]] = {}
    for shift in shifted:
        shifts.setdefault(shift.actor or shift.who, Counter()).update(shift.amounts)
    if not follows_the_sheet(entry):
        for points, amount in bound_changes(entry, before, after):
            shifts.setdefault(points.who, Counter())[points.name] += amount
    actions = tuple(event for event in entry.events if isinstance(event, Action))
    said = [event for event in entry.events if isinstance(event, Said) and event.chat]

    rolls, revisions = _rolls(entry, before, after), []
    for old, new in rolls:
        if not new.has_card:
            continue
        readers = EVERYONE if new.private else new.audience
        on_card = {id(s): line for s in said if s.roll == new.id and (line := s.in_chat(readers))}
        said = [sentence for sentence in said if id(sentence) not in on_card]
        revision = _revision(entry, old, new, tuple(on_card.values()))
        if on_card:
            revision = revision.model_copy(update={"source": source_of(entry, old, new, after)})
        if revision.amendments or revision.lines or entry.undid:
            revisions.append(revision)
    initiative = [
        (old, new)
        for old, new in rolls
        if new.kind == "initiative" and old.total != new.total and not follows_a_card(entry)
    ]

    post = post_of(said, entry, before, after)
    if not (shifts or actions or revisions or post or initiative):
        return None
    # Dice So Nice shows dice to all who see the message.
    private = any(new.private for _, new in rolls)
    dice = (event for event in entry.events if isinstance(event, Rolled) and not private)
    return OutboxItem(
        entry=entry.number,
        undoes=next(iter(entry.undid), None),
        along=tuple(entry.undid[1:]),
        refund=entry.command.get("refund") is True,
        shifts={who: dict(amounts) for who, amounts in shifts.items()},
        damaged=tuple(shift.actor or shift.who for shift in shifted if shift.damage),
        originals={shift.actor: shift.who for shift in shifted if shift.actor},
        initiative={new.who: new.total - old.total for old, new in initiative},
        initiative_was={old.who: old.total for old, _ in initiative},
        actions=actions,
        revisions=tuple(revisions),
        post=post,
        dice=tuple(DieRow(sides=die.sides, face=die.face) for die in dice),
    )


def _rolls(entry: Entry, before: State, after: State) -> list[tuple[Roll, Roll]]:
    """The rolls that an entry changed or spoke of, each as it was and as it is.

    A roll that the entry made starts as it was first read, and one that it removed ends so.
    """
    rolls: dict[str, tuple[Roll, Roll]] = {}
    for event in entry.events:
        if isinstance(event, Changed) and event.record == Roll.record:
            was = rolls[event.id][0] if event.id in rolls else before.get(Roll, event.id)
            old = was or Roll.of(event.after or {})
            if event.after is None:
                rolls[event.id] = old, Roll.of(event.before or {})
            else:
                rolls[event.id] = old, after.get(Roll, event.id) or old
        elif isinstance(event, Said) and (roll := before.get(Roll, event.roll)):
            rolls.setdefault(roll.id, (roll, roll))  # A reroll may land on the same face.
    return list(rolls.values())


def _revision(entry: Entry, old: Roll, new: Roll, lines: tuple[str, ...]) -> Revision:
    revision = Revision(message=new.message, roll=new.id, amendments=(), lines=lines)
    if new.counts_hits or new.place is None:
        return revision
    was, now = (standing(roll, new.place) for roll in (old, new))
    if follows_a_card(entry):
        # The card already shows its own edit, but may have lost what was bought.
        lost = (old.restored, old.message) != (new.restored, new.message)
        return revision.model_copy(update={"amendments": (now,) if lost and new.is_amended else ()})
    spent = any(isinstance(event, Moved) and event.flow == "spent" for event in entry.events)
    took_what_waited = (old.taken, old.barred) != (new.taken, new.barred)
    return revision.model_copy(
        update={
            "amendments": () if (old.faces, old.total) == (new.faces, new.total) else (now,),
            "was": was,
            "paid": (spent or took_what_waited) and not entry.undid,
        }
    )


def standing(roll: Roll, index: int) -> AmendmentRow:
    """How a roll should stand on its card."""
    source = bonus_source(roll)
    return AmendmentRow(
        index=index, groups=roll.groups, total=roll.total, extra=roll.extra, source=source
    )
