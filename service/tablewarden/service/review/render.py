"""Renders a report. Run as a module, it reads the request on standard input."""

import gc
import os
import sys
from collections.abc import Callable, Iterator

from tablewarden.service.review import exports, markdown, pages
from tablewarden.service.review.job import Job
from tablewarden.service.review.request import Format, NoSuchEntryError, Page, ReportRequest
from tablewarden.service.storage.ledger import Ledger

RENDERERS: dict[Format | Page, Callable[[Job], Iterator[str]]] = {
    "md": markdown.as_markdown,
    "html": pages.standalone,
    "csv": exports.as_csv,
    "json": exports.as_json,
    "session": pages.session,
    "sessions": pages.sessions,
    "campaign": pages.campaign,
    "composer": pages.composer,
    "preview": pages.preview,
    "framed": pages.framed,
}


def render(request: ReportRequest) -> Iterator[bytes]:
    with Ledger(request.ledger) as ledger:
        yield from _encoded(Job(request, ledger))


def render_if_short(request: ReportRequest, most_entries: int) -> bytes | None:
    with Ledger(request.ledger) as ledger:
        job = Job(request, ledger)
        return b"".join(_encoded(job)) if job.size <= most_entries else None


def _encoded(job: Job) -> Iterator[bytes]:
    return (text.encode() for text in RENDERERS[job.request.product](job))


if __name__ == "__main__":
    gc.set_threshold(50_000)  # A report makes many small objects and few cycles.
    if sys.platform != "win32":
        os.nice(10)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        try:
            output.writelines(render(ReportRequest.model_validate_json(sys.stdin.buffer.read())))
        except NoSuchEntryError:
            sys.exit(NoSuchEntryError.EXIT_CODE)
