"""Works out from an entry's events what it owes Foundry, and what its cards may say."""

from collections import Counter

from tablewarden.rules import State
from tablewarden.rules.core.events import Changed, Entry, Errand, Rolled, Said, Shifted, Undid
from tablewarden.rules.core.records import D20, Pool, Roll
from tablewarden.rules.sight import EVERYONE
from tablewarden.service.protocol.effects import Die
from tablewarden.service.storage.chore_rows import Chores, Post, Revision
from tablewarden.service.systems.readings import Amendment


def roll_id(message: str, index: int) -> str:
    return f"{message}.{index}"


def chores_of(entry: Entry, before: State, after: State) -> Chores | None:
    shifts: dict[str, Counter[str]] = {}
    rolls: dict[str, tuple[Roll, Roll]] = {}
    said, errands, dice, undoes = [], [], [], None
    for event in entry.events:
        if isinstance(event, Changed):
            if event.record in (D20.record, Pool.record):
                rolls[event.id] = _old_and_new(event, rolls.get(event.id), before, after)
        elif isinstance(event, Said) and event.chat:
            said.append(event)
            if event.roll not in rolls and (roll := before.get(D20, event.roll)):
                rolls[roll.id] = roll, roll  # A reroll that lands on the same face changes nothing.
        elif isinstance(event, Rolled):
            dice.append(Die(sides=event.sides, face=event.face))
        elif isinstance(event, Shifted):
            shifts.setdefault(event.who, Counter()).update(event.amounts)
        elif isinstance(event, Errand):
            errands.append(event)
        elif isinstance(event, Undid):
            undoes = event.entry

    revisions, initiative = [], {}
    for old, new in rolls.values():
        on_card = {id(s): line for s in said if s.roll == new.id and (line := s.in_chat(new.sight))}
        said = [sentence for sentence in said if id(sentence) not in on_card]
        amendments = _amendments(old, new)
        if amendments or on_card:
            lines = tuple(on_card.values())
            revisions.append(Revision(message=new.message, amendments=amendments, lines=lines))
        if isinstance(old, D20) and isinstance(new, D20) and new.initiative and amendments:
            initiative[new.who] = new.total - old.total

    post = _post(said)
    if not (shifts or errands or revisions or post):
        return None
    return Chores(
        entry=entry.number,
        undoes=undoes,
        shifts={who: dict(amounts) for who, amounts in shifts.items()},
        initiative=initiative,
        errands=tuple(errands),
        revisions=tuple(revisions),
        post=post,
        dice=tuple(dice),
    )


def _old_and_new(
    change: Changed, so_far: tuple[Roll, Roll] | None, before: State, after: State
) -> tuple[Roll, Roll]:
    """A roll that the entry made starts as it was first read, and one that it undid ends so."""
    kind: type[Roll] = D20 if change.record == D20.record else Pool
    old = so_far[0] if so_far else before.get(kind, change.id) or kind.of(change.after or {})
    if change.after is None:
        return old, kind.of(change.before or {})
    return old, after.get(kind, change.id) or old


def _amendments(old: Roll, new: Roll) -> tuple[Amendment, ...]:
    if not (isinstance(old, D20) and isinstance(new, D20)):
        return ()
    _, _, index = new.id.rpartition(".")
    if (old.faces, old.total) == (new.faces, new.total) or not index.isdecimal():
        return ()
    return (
        Amendment(
            index=int(index),
            faces=new.faces,
            mode=new.mode,
            d20=new.d20,
            total=new.total,
            extra=new.bonus - new.penalty,
        ),
    )


def _post(said: list[Said]) -> Post | None:
    """An action gets one card, for its widest audience. The rest is in each user's own log."""
    if not said:
        return None
    public = any(sentence.sight.users is None for sentence in said)
    audience = EVERYONE if public else said[0].sight
    shown = [(s.who, line) for s in said if (line := s.in_chat(audience))]
    speakers = {who for who, _ in shown}
    speaker = speakers.pop() if len(speakers) == 1 else None
    return Post(lines=tuple(line for _, line in shown), sight=audience, speaker=speaker or None)
