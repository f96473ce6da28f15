"""Where a ledger's chapters begin."""

from tablewarden.rules import Entry, Session, State, Undo
from tablewarden.service.storage.rows import Chapter, balances


def next_chapter(
    current: Chapter, entry: Entry, before: State, after: State
) -> tuple[Chapter | None, State]:
    """The chapter that an entry begins, if any, and the state that it would open with.

    A game session's chapter holds the entries that open and close it.
    """
    session = after.the(Session)
    number, opening = (session.number, before) if session.open else (None, after)
    if number == current.session:
        return None, opening
    chapter = Chapter(
        number=current.number + 1,
        first=entry.number if session.open else entry.number + 1,
        at=entry.at,
        session=number,
        opening=balances(opening),
        by_undo=entry.command["do"] == Undo.do,
    )
    return chapter, opening
