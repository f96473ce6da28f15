"""What the templates show of a game session or of the campaign, once the filters are applied."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from tablewarden.service.review.chart import charts
from tablewarden.service.review.filters import shows_moment, shows_person, shows_row
from tablewarden.service.review.model import EXCEPTIONS, Heading, Moment, Person, Review
from tablewarden.service.review.position import remarks
from tablewarden.service.review.request import Filters, NoSuchEntryError
from tablewarden.service.review.totals import Totals

PAGE_LENGTH = 500
"""Moments. An evening has far fewer."""

Row = tuple[Heading, Moment]


def scenes(rows: Iterable[Row]) -> Iterator[tuple[Heading, int, list[list[Moment]]]]:
    """Each scene's moments, in runs that share a round."""
    for _, group in groupby(rows, lambda row: (row[0], row[1].place.scene)):
        headings, moments = zip(*group, strict=True)
        rounds = [list(run) for _, run in groupby(moments, lambda moment: moment.place)]
        yield headings[0], moments[0].place.scene, rounds


class TimelinePage:
    """One page of the moments that pass the filters."""

    def __init__(self, filters: Filters, entry: str = "", latest: bool = False) -> None:
        """The page is the one with that entry, or the latest moments, or else the filters' own."""
        self._filters, self._entry, self.latest = filters, entry, latest
        self.number = None if entry or latest else filters.page
        self.found = 0
        self.rows = deque[Row](maxlen=PAGE_LENGTH)
        self.linked: str | None = None

    def add(self, heading: Heading, moment: Moment) -> None:
        is_linked = self._entry in (moment.id, moment.key)
        if not (is_linked or shows_moment(self._filters, moment)):
            return
        number, place = divmod(self.found, PAGE_LENGTH)
        self.found += 1
        if self._entry and self.number is None and not place:
            self.rows.clear()
        if is_linked:
            self.number, self.linked = number + 1, moment.id
        if self.number in (None, number + 1):
            self.rows.append((heading, moment))

    @property
    def pages(self) -> int:
        return -(-self.found // PAGE_LENGTH)

    @property
    def ids(self) -> set[str]:
        return {moment.id for _, moment in self.rows}


class SessionView:
    def __init__(
        self, review: Review, filters: Filters, entry: str = "", latest: bool = False
    ) -> None:
        self.review, self.timeline = review, TimelinePage(filters, entry, latest)
        self.people = set[Person]()
        self.exceptions, self.exception_count = deque[Moment](maxlen=PAGE_LENGTH), 0
        odd = filters.model_copy(update={"kind": "exception"})
        combats: dict[int, tuple[float, float]] = {}
        for moment in review.moments:
            self.timeline.add(review.heading, moment)
            self.people.update(moment.characters)
            if moment.kind in EXCEPTIONS and shows_moment(odd, moment):
                self.exceptions.append(moment)
                self.exception_count += 1
            if (combat := moment.place.combat) and review.is_whole:
                combats[combat] = (combats.get(combat, (moment.at,))[0], moment.at)
        if entry and not self.timeline.linked:
            raise NoSuchEntryError

        accounts = [account for account in review.accounts if shows_row(filters, account)]
        self.charts = charts(accounts, review.start, review.end, combats.values())
        self.spends = [row for row in review.spends if shows_person(filters, row.who)]
        requests = [request for request in review.requests if shows_row(filters, request)]
        decided = {moment.decision for _, moment in self.timeline.rows if moment.decision}
        older = [request for request in requests[:-PAGE_LENGTH] if request.moment in decided]
        self.requests, self.request_count = older + requests[-PAGE_LENGTH:], len(requests)
        self.remarks = remarks(review)

    def every_page(self) -> Iterator[list[Row]]:
        """For a file, which has no filters."""
        rows = ((self.review.heading, m) for m in self.review.moments if not m.quiet)
        while page := list(islice(rows, PAGE_LENGTH)):
            yield page


class CampaignView:
    def __init__(self, totals: Totals, filters: Filters) -> None:
        self.totals = totals
        accounts = [account for account in totals.accounts.values() if shows_row(filters, account)]
        accounts.sort(key=lambda account: account.who.order)
        self.charts = charts(accounts, totals.start, totals.end)
        spending = (row for row in totals.spending.values() if shows_row(filters, row.account))
        self.spending = sorted(spending, key=lambda row: row.percent_spent)
        self.spends = [row for row in totals.spends.values() if shows_person(filters, row.who)]
        self.rerolls = [row for row in totals.rerolls.values() if shows_person(filters, row.who)]
