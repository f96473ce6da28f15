"""An order with its ledger open: what every page and export is made from."""

import time
from collections.abc import Iterator
from functools import cached_property

from tablewarden.service.review.edition import Moment, Review
from tablewarden.service.review.reader import Reader, Span
from tablewarden.service.review.request import ReportRequest
from tablewarden.service.review.times import Zone
from tablewarden.service.storage.ledger import Ledger


class Job:
    def __init__(self, order: ReportRequest, ledger: Ledger) -> None:
        self.order, self.reader = order, Reader(ledger, order.viewer)
        self.table, self.zone = self.reader.name, Zone(order.zone)
        self.older, self.span, self.newer = self.reader.find(order.chapter)

    @property
    def size(self) -> int:
        """The most entries that it reads."""
        if self.order.whole:
            return self.reader.last
        return self.span.size if self.span else 0

    @cached_property
    def spans(self) -> list[Span]:
        if self.order.whole:
            return list(self.reader.spans())[::-1]
        return [self.span] if self.span else []

    def reviews(self) -> Iterator[Review]:
        """Oldest first. A campaign leaves out the stretches in which the viewer saw nothing."""
        for review in self.reader.reviews(self.spans):
            if review.moments or any(a.steps for a in review.accounts) or not self.order.whole:
                yield review

    @cached_property
    def review(self) -> Review | None:
        """The one chapter that was asked for, if anything has been played."""
        return next(self.reader.reviews([self.span]), None) if self.span else None

    @property
    def audience(self) -> str:
        viewer = self.order.viewer
        return (
            "GM’s edition" if viewer.gm else "Your edition" if viewer.user else "Players’ edition"
        )

    @property
    def zone_name(self) -> str:
        return self.zone.name(self.span.heading.start if self.span else time.time())

    @property
    def title(self) -> str:
        part = "" if self.order.whole or not self.span else f": {self.span.heading.title}"
        return self.order.recap.title or f"{self.table}{part}"

    def highlights(self) -> list[Moment]:
        chosen = set(self.order.recap.highlights)
        return [m for m in self.review.moments if m.id in chosen] if chosen and self.review else []
