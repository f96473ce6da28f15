"""Reads one viewer's reviews from a ledger, a chapter at a time. Every method blocks."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tablewarden.rules import Record, Session, State, Transaction, Viewer, read_only
from tablewarden.service.review.entry_keys import EntryKeys
from tablewarden.service.review.model import Heading, Moment, Review
from tablewarden.service.review.position import LastLook, last_look, position
from tablewarden.service.review.request import NotFoundError
from tablewarden.service.review.spool import spooled
from tablewarden.service.review.timeline import History, Timeline
from tablewarden.service.review.viewer_filter import ViewerFilter
from tablewarden.service.storage.digests import BLOCK, StoredDigest, digests, hindsight_of
from tablewarden.service.storage.entry_summary import Hindsight
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.partial_replay import PartialReplay
from tablewarden.service.storage.rows import Chapter

MAX_SCANNED = 200
"""How far into the play between two game sessions to look for something worth listing."""


class Span(NamedTuple):
    """A chapter, with any later ones that an undo took back."""

    heading: Heading
    chapter: Chapter
    last: int
    next_chapter: Chapter | None
    next_session: Chapter | None

    @property
    def size(self) -> int:
        return self.last - self.chapter.first + 1


class Reader:
    def __init__(self, ledger: Ledger, viewer: Viewer) -> None:
        self.ledger, self.viewer = ledger, viewer
        self.name, self.last = ledger.meta().name, ledger.last()
        self._keys = EntryKeys(ledger)
        self._hindsight, self._hindsight_start = Hindsight(), self.last + 1

    @cached_property
    def _today(self) -> Transaction:
        return read_only(self.ledger.load().state)

    def spans(self) -> Iterator[Span]:
        """Newest first, and read only as far back as they are wanted."""
        last = self.last
        next_chapter: Chapter | None = None
        next_session: Chapter | None = None
        for chapter in self._standing_chapters():
            following = next_session.session if next_session else None
            if chapter.first <= last:
                heading = Heading(
                    number=chapter.number,
                    title=_title(chapter, following, self._latest_session),
                    session=chapter.session,
                    start=chapter.at or next(self.ledger.entries(chapter.first, chapter.first)).at,
                    ongoing=following is None and chapter.session is not None and self._open,
                )
                yield Span(heading, chapter, last, next_chapter, next_session)
            last, next_chapter = chapter.first - 1, chapter
            if chapter.session is not None:
                next_session = chapter

    def _standing_chapters(self) -> Iterator[Chapter]:
        """Newest first, without those that an undo began or took back. One may take several."""
        most = _stage(self._latest_session, self._open)
        chapters = self.ledger.chapters_backwards()
        older = next(chapters, None)
        while chapter := older:
            older = next(chapters, None)
            is_session = chapter.session is not None
            stage = _stage(chapter.session or (older and older.session) or 0, is_session)
            if chapter.by_undo:
                most = min(most, stage) if is_session else most
            elif stage <= most:
                yield chapter
                most = stage - 1

    @cached_property
    def _open(self) -> bool:
        return self.ledger.latest_chapter().session is not None

    @cached_property
    def _latest_session(self) -> int:
        return self._today.the(Session).number

    def is_listed(self, span: Span) -> bool:
        """Play between game sessions is listed if the viewer has something to read in it."""
        if span.chapter.session is not None or span.size > MAX_SCANNED:
            return True
        # Only for players can hindsight empty it, by a roll that has since been hidden.
        hindsight = Hindsight() if self.viewer.gm else self._hindsight_from(span.chapter.first)
        timeline = self._timeline(span, hindsight)
        moments = map(timeline.add, self.ledger.entries(span.chapter.first, span.last))
        return any(moment and moment.kind != "routine" for moment in moments)

    def _hindsight_from(self, first: int) -> Hindsight:
        """Chapters are listed newest first, so each adds only its own entries."""
        if first < self._hindsight_start:
            earlier = hindsight_of(self.ledger, first, self._hindsight_start - 1)
            earlier.extend(self._hindsight)
            self._hindsight, self._hindsight_start = earlier, first
        return self._hindsight

    def contents(self, most: int | None = None) -> list[Heading]:
        return [span.heading for span in islice(filter(self.is_listed, self.spans()), most)]

    def is_latest(self, span: Span) -> bool:
        """Whether it is the latest game session, or all the play of a table that has had none."""
        is_session = span.chapter.session is not None
        return span.next_session is None and (is_session or not self._latest_session)

    def find(self, chapter: int | None) -> tuple[Span | None, Span | None, Span | None]:
        """A chapter between its older and newer neighbours. By default, the latest game session."""
        passed: list[Span] = []
        spans = self.spans()
        for span in spans:
            if self.is_latest(span) if chapter is None else span.chapter.number == chapter:
                older, newer = (filter(self.is_listed, side) for side in (spans, passed[::-1]))
                return next(older, None), span, next(newer, None)
            passed.append(span)
        if chapter is not None:
            raise NotFoundError("There is no such game session. Choose one from the list.")
        return None, None, None

    def skippable(self, span: Span) -> list[StoredDigest]:
        """The digests that stand in for entries, when only a long chapter's end is to be shown."""
        if span.size <= 2 * BLOCK:
            return []
        return list(digests(self.ledger, span.chapter.first, span.last - BLOCK))

    def reviews(self, spans: list[Span], latest_only: bool = False) -> Iterator[Review]:
        """In the order given, holding one at a time."""
        if not spans:
            return
        hindsight = self._hindsight_from(min(span.chapter.first for span in spans))
        for span in spans:
            yield self._review(span, hindsight, self.skippable(span) if latest_only else [])

    def last_look(self, review: Review) -> LastLook:
        """After the latest game session. An award that was made since then counts too."""
        awarded, newest = review.awarded, next(self.spans())
        if newest.heading != review.heading:
            awarded = awarded | next(self.reviews([newest], latest_only=True)).awarded
        return last_look(self._filter(None), awarded)

    def _opening(self, chapter: Chapter | None) -> Iterable[Record]:
        """Without a chapter, the table as it stands."""
        return self.ledger.opening(chapter.number) if chapter else self._today.state

    def _filter(self, chapter: Chapter | None) -> ViewerFilter:
        replay = PartialReplay(self.ledger, self._opening(chapter))
        return ViewerFilter(self.viewer, replay, self._today)

    def _timeline(self, span: Span, hindsight: Hindsight) -> Timeline:
        replay = PartialReplay(self.ledger, self._opening(span.chapter))
        end = None if self.viewer.gm else State.of(self._opening(span.next_chapter))
        visible = ViewerFilter(self.viewer, replay, self._today, end, hindsight.audiences)
        history = History(self.ledger, self._keys, hindsight)
        return Timeline(history, span.chapter, visible, span.last)

    def _review(self, span: Span, hindsight: Hindsight, skipped: list[StoredDigest]) -> Review:
        timeline, start, end = self._timeline(span, hindsight), span.heading.start, None

        def timed() -> Iterator[Moment]:
            nonlocal start, end
            for moment in self._moments(span, timeline, hindsight, skipped):
                if end is None and not skipped:
                    start = moment.at
                start, end = min(start, moment.at), max(end or moment.at, moment.at)
                yield moment

        moments = spooled(timed())
        count, closing = timeline.count, position(timeline.visible)
        carried, requests = closing, timeline.requests()
        until = span.next_session.first if span.next_session else self.last + 1
        if until > span.last + 1:
            later = self._filter(span.next_session)
            carried = position(later)
            requests = timeline.requests_at(later.then.state, until)
        return Review(
            heading=span.heading,
            start=start,
            end=end or start,
            moments=moments,
            is_whole=not skipped,
            elsewhere=timeline.elsewhere,
            accounts=count.accounts(),
            spends=count.spends(),
            rerolls=count.rerolls(),
            awarded=count.awarded() if self.viewer.gm else set(),
            closing=closing,
            closing_requests=timeline.requests(),
            carried=carried,
            requests=requests,
        )

    def _moments(
        self, span: Span, timeline: Timeline, hindsight: Hindsight, skipped: list[StoredDigest]
    ) -> Iterator[Moment]:
        """Those after the last digest. The entries before it are only counted."""
        read, behind = span.chapter.first - 1, None

        def read_to(last: int) -> Iterator[Moment | None]:
            if behind:
                timeline.replay.jump_to(behind.records())
                timeline.list_waiting_requests()
            return map(timeline.add, self.ledger.entries(read + 1, last))

        for stored in skipped:
            digest = stored.digest()
            # Only the entries can name a currency that came and went within a digest.
            last = digest.last if digest.changes_rules else digest.first - 1
            if last > read:
                list(read_to(last))
                behind = None
            if not digest.changes_rules:
                timeline.count.add_digest(digest, hindsight)
                behind = stored
            read = digest.last
        return filter(None, read_to(span.last))


def _stage(session: int, is_open: bool) -> int:
    """How far a campaign has got: 0 before game session 1, 1 during it, 2 after it, and so on."""
    return 2 * session - 1 if is_open else 2 * session


def _title(chapter: Chapter, following: int | None, latest: int) -> str:
    if chapter.session is not None:
        return f"Game session {chapter.session}"
    if following is None:
        return f"Since game session {latest}" if latest else "Outside any game session"
    if following == 1:
        return "Before game session 1"
    return f"Between game sessions {following - 1} and {following}"
