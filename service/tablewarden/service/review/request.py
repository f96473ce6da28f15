"""What someone asks of the review. It is plain data, so that another process can render it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import Label, Note, Value, Viewer

Format = Literal["md", "html", "csv", "json"]
Page = Literal["session", "sessions", "campaign", "composer", "preview", "framed"]
PAGES = {"review": "session", "sessions": "sessions", "campaign": "campaign", "export": "composer"}
"""By a page's address: its product."""


class ReviewError(Exception):
    """A report cannot be made. The message is for whoever asked."""


class NotFoundError(ReviewError):
    pass


class NoSuchEntryError(NotFoundError):
    EXIT_CODE = 44
    """Of a process that renders a long report."""

    def __init__(self) -> None:
        super().__init__("This edition has no such entry. Choose a game session from the list.")


class Filters(Value):
    character: Label = ""
    ruleset: Label = ""
    """A ruleset's id, or a currency's."""
    kind: Label = ""
    text: Label = ""
    page: Annotated[int, Field(ge=1, le=10**6)] = 1


class Recap(Value):
    """What the GM puts at the top of an export."""

    title: Label = ""
    words: Note = ""
    """Markdown, in the Markdown recap."""
    highlights: tuple[Label, ...] = ()
    """The ids or keys of moments. One that the audience cannot read is not there to be found."""
    timeline: bool = True


class ReportRequest(Value):
    ledger: Path
    viewer: Viewer
    product: Format | Page
    chapter: int | None = None
    """By default, the latest game session."""
    entry: Label = ""
    """An entry's id. Its chapter is shown, with the timeline open at it."""
    latest_only: bool = False
    """Of a long chapter, only the latest entries are read. The others are counted by digests."""
    from_end: bool = False
    """The timeline shows its latest moments, in place of the filters' page."""
    whole: bool = False
    """The whole campaign, in place of one chapter."""
    zone: Label = ""
    """An IANA name. By default, this computer's zone."""
    filters: Filters = Filters()
    recap: Recap = Recap()
    edition_is_chosen: bool = True
    """Links to other pages keep the edition. The Export page's default is no choice of the GM's."""
    problem: str = ""
    """Why the list of game sessions is shown in place of another page."""
