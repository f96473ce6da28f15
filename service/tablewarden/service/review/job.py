"""A request with its ledger open: what every page and export is made from."""

import time
from collections.abc import Iterator
from functools import cached_property

from tablewarden.service.review.entry_keys import chapter_of
from tablewarden.service.review.formatting import Zone
from tablewarden.service.review.model import Moment, Review
from tablewarden.service.review.reader import Reader, Span
from tablewarden.service.review.request import NoSuchEntryError, ReportRequest
from tablewarden.service.storage.ledger import Ledger


class Job:
    def __init__(self, request: ReportRequest, ledger: Ledger) -> None:
        self.request, self.reader = request, Reader(ledger, request.viewer)
        self.table, self.zone = self.reader.name, Zone(request.zone)
        chapter = self._chapter_with(request.entry) if request.entry else request.chapter
        self.older, self.span, self.newer = self.reader.find(chapter)

    def _chapter_with(self, id: str) -> int:
        chapter = chapter_of(id)
        number = int(id) if id.isdecimal() and self.request.viewer.gm else 0
        for span in self.reader.spans():
            has_number = span.chapter.first <= number <= span.last
            if has_number or (chapter and span.chapter.number <= chapter):
                return span.chapter.number
        raise NoSuchEntryError

    @property
    def size(self) -> int:
        """About how many entries it reads."""
        if self.request.whole:
            return self.reader.last
        if self.span is None or self.request.product == "sessions":
            return 0
        skipped = self.reader.skippable(self.span) if self.request.latest_only else []
        return self.span.last - skipped[-1].last if skipped else self.span.size

    @cached_property
    def spans(self) -> list[Span]:
        if self.request.whole:
            return list(self.reader.spans())[::-1]
        return [self.span] if self.span else []

    def reviews(self, latest_only: bool = False) -> Iterator[Review]:
        """Oldest first. A campaign leaves out the stretches in which the viewer saw nothing."""
        for review in self.reader.reviews(self.spans, latest_only):
            if review.moments or any(a.steps for a in review.accounts) or not self.request.whole:
                yield review

    @cached_property
    def review(self) -> Review | None:
        """The one chapter that was asked for, if anything has been played."""
        spans = [self.span] if self.span else []
        return next(self.reader.reviews(spans, self.request.latest_only), None)

    @property
    def audience(self) -> str:
        viewer = self.request.viewer
        return (
            "GM’s edition" if viewer.gm else "Your edition" if viewer.user else "Players’ edition"
        )

    @property
    def zone_name(self) -> str:
        return self.zone.name(self.span.heading.start if self.span else time.time())

    @property
    def title(self) -> str:
        part = "" if self.request.whole or not self.span else f": {self.span.heading.title}"
        return self.request.recap.title or f"{self.table}{part}"

    def highlights(self) -> list[Moment]:
        chosen = set(self.request.recap.highlights)
        if not (chosen and self.review):
            return []
        return [moment for moment in self.review.moments if chosen & {moment.id, moment.key}]
