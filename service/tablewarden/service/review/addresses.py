"""Where the review's links lead. Each keeps the edition, and most keep the filters."""

from typing import Any
from urllib.parse import urlencode

from tablewarden.service.review.job import Job
from tablewarden.service.review.request import PAGES


class Addresses:
    def __init__(self, job: Job) -> None:
        request = job.request
        self.keeps_to_players = request.edition_is_chosen and not request.viewer.gm
        self.edition = {"audience": "players"} if self.keeps_to_players else {}
        self.filters = request.filters.model_dump(exclude_defaults=True, exclude={"page"})
        self.chapter = {}
        if job.span and not request.whole and request.product != "sessions":
            self.chapter = {"chapter": job.span.heading.number}
        self._here = "campaign" if request.whole else "review"
        self._here = {"sessions": "sessions", "composer": "export"}.get(request.product, self._here)
        # The Export page is the players' edition unless its address says otherwise.
        is_gms_export = request.viewer.gm and self._here == "export"
        self._own_edition = {"audience": "gm"} if is_gms_export else {}

    def to(self, name: str, /, **query: Any) -> str:
        fields = {key: value for key, value in (self.edition | query).items() if value}
        return f"{name}?{urlencode(fields)}" if fields else name

    def here(self, **changes: Any) -> str:
        return self.unfiltered(**self.filters | changes)

    def unfiltered(self, **filters: Any) -> str:
        return self.to(self._here, **self._own_edition | self.chapter | filters)

    def entry(self, id: str, anchor: str) -> str:
        return f"{self.to('review', entry=id)}#{anchor}"

    def in_menu(self, name: str) -> str | None:
        """The players' edition may be on a shared screen, so it leads to no page of the GM's."""
        if name not in PAGES:
            return None if self.keeps_to_players else name
        chapter = self.chapter if name in ("review", "export") else {}
        return self.to(name, **chapter | self.filters)
