"""What someone asks of the review. It is plain data, so that another process can render it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from tablewarden.rules import Label, Note, Value, Viewer

Format = Literal["md", "html", "csv", "json"]
Page = Literal["session", "sessions", "campaign", "composer", "preview", "framed"]


class ReviewError(Exception):
    """A report cannot be made. The message is for whoever asked."""


class NotFoundError(ReviewError):
    pass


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
    highlights: tuple[Label, ...] = ()
    """The ids of moments. One that the audience cannot read is not there to be found."""
    timeline: bool = True


class ReportRequest(Value):
    ledger: Path
    viewer: Viewer
    product: Format | Page
    chapter: int | None = None
    """By default, the latest game session."""
    whole: bool = False
    """The whole campaign, in place of one chapter."""
    zone: Label = ""
    """An IANA name. By default, this computer's zone."""
    filters: Filters = Filters()
    recap: Recap = Recap()
