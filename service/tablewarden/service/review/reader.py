"""Reads one viewer's edition from a ledger, a game session at a time. Every method blocks."""

from collections.abc import Iterator
from functools import cached_property
from heapq import merge
from itertools import islice
from typing import NamedTuple

from tablewarden.rules import (
    REACH,
    Audience,
    MoveRoll,
    Notice,
    Session,
    Transaction,
    UpdateCard,
    Viewer,
    new_audiences,
)
from tablewarden.service.review.accounts import AccountTotals, standings
from tablewarden.service.review.edition import Heading, Review
from tablewarden.service.review.request import NotFoundError
from tablewarden.service.review.timeline import Timeline
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import Chapter

GLANCE = 200
"""How far into the play between two game sessions to look for something worth listing."""


class Span(NamedTuple):
    """A chapter, with any later ones that an undo took back."""

    heading: Heading
    chapter: Chapter
    last: int

    @property
    def size(self) -> int:
        return self.last - self.chapter.first + 1


class Reader:
    def __init__(self, ledger: Ledger, viewer: Viewer) -> None:
        self.ledger, self.viewer = ledger, viewer
        self.name, self.last = ledger.meta().name, ledger.last()

    @cached_property
    def _today(self) -> Transaction:
        return Transaction(self.ledger.load().state, trial=True)

    def spans(self) -> Iterator[Span]:
        """Newest first, and read only as far back as they are wanted."""
        last, taken_back, following = self.last, 0, None
        for chapter in self.ledger.chapters_backwards():
            if chapter.by_undo or taken_back:
                taken_back += 1 if chapter.by_undo else -1
                continue
            if chapter.first <= last:
                heading = Heading(
                    number=chapter.number,
                    title=_title(chapter, following, self._latest_session),
                    session=chapter.session,
                    start=chapter.at or next(self.ledger.entries(chapter.first, chapter.first)).at,
                    ongoing=following is None and chapter.session is not None and self._open,
                )
                yield Span(heading, chapter, last)
            last, following = chapter.first - 1, chapter.session or following

    @cached_property
    def _open(self) -> bool:
        return self.ledger.latest_chapter().session is not None

    @cached_property
    def _latest_session(self) -> int:
        return self._today.the(Session).number

    def is_listed(self, span: Span) -> bool:
        """Play between game sessions is listed if the viewer has something to read in it."""
        if span.chapter.session is not None or span.size > GLANCE:
            return True
        narrator = Timeline(self.ledger, span.chapter.number, self.viewer)
        told = map(narrator.tell, self.ledger.entries(span.chapter.first, span.last))
        return any(moment and moment.kind != "routine" for moment in told)

    def contents(self, most: int | None = None) -> list[Heading]:
        return [span.heading for span in islice(filter(self.is_listed, self.spans()), most)]

    def find(self, chapter: int | None) -> tuple[Span | None, Span | None, Span | None]:
        """A chapter between its older and newer neighbours. By default, the latest game session."""
        passed: list[Span] = []
        spans = self.spans()
        for span in spans:
            latest = span.chapter.session is not None or not self._latest_session
            if latest if chapter is None else span.chapter.number == chapter:
                older, newer = (filter(self.is_listed, side) for side in (spans, passed[::-1]))
                return next(older, None), span, next(newer, None)
            passed.append(span)
        if chapter is not None:
            raise NotFoundError("There is no such game session. Choose one from the list.")
        return None, None, None

    def reviews(self, spans: list[Span]) -> Iterator[Review]:
        """In the order given, holding one at a time."""
        if not spans:
            return
        first, last = min(s.chapter.first for s in spans), max(s.last for s in spans)
        undone = {n for undo in self.ledger.undos(first, last + REACH) for n in undo.undid}
        audiences: dict[str, Audience] = {}
        edits = (self.ledger.commands(kind.do, first) for kind in (UpdateCard, MoveRoll))
        for edit in merge(*edits, key=lambda entry: entry.number):
            audiences |= new_audiences(edit)
        for span in spans:
            yield self._review(span, undone, audiences)

    def _review(self, span: Span, undone: set[int], audiences: dict[str, Audience]) -> Review:
        chapter, today = span.chapter, self._today
        narrator = Timeline(self.ledger, chapter.number, self.viewer, today, undone, audiences)
        books, moments = AccountTotals(chapter.opening), []
        for entry in self.ledger.entries(chapter.first, span.last):
            if moment := narrator.tell(entry):
                moments.append(moment)
            books.count(entry, entry.number in undone)
        play, lens = narrator.replay.play, narrator.lens
        times = [moment.at for moment in moments] or [span.heading.start]
        return Review(
            heading=span.heading,
            start=min(times),
            end=max(times),
            moments=moments,
            accounts=books.close(play, lens),
            requests=[petition for _, petition in sorted(narrator.petitions.items())],
            standings=list(standings(play, lens)),
            to_play=[n.text for n in play.all(Notice) if n.topic == "to_play" and self.viewer.gm],
        )


def _title(chapter: Chapter, following: int | None, latest: int) -> str:
    if chapter.session is not None:
        return f"Game session {chapter.session}"
    if following is None:
        return f"Since game session {latest}" if latest else "Outside any game session"
    if following == 1:
        return "Before game session 1"
    return f"Between game sessions {following - 1} and {following}"
