"""Fills an order. Run as a module, it reads one on standard input and streams the result."""

import os
import sys
from collections.abc import Callable, Iterator

from tablewarden.service.review import pages
from tablewarden.service.review.formats import data, markdown
from tablewarden.service.review.job import Job
from tablewarden.service.review.request import Format, Page, ReportRequest
from tablewarden.service.storage.ledger import Ledger

MAKERS: dict[Format | Page, Callable[[Job], Iterator[str]]] = {
    "md": markdown.document,
    "html": pages.standalone,
    "csv": data.as_csv,
    "json": data.as_json,
    "session": pages.session,
    "sessions": pages.sessions,
    "campaign": pages.campaign,
    "composer": pages.composer,
    "preview": pages.preview,
    "framed": pages.framed,
}


def fill(order: ReportRequest) -> Iterator[bytes]:
    with Ledger(order.ledger) as ledger:
        yield from _made(Job(order, ledger))


def fill_if_short(order: ReportRequest, most_entries: int) -> bytes | None:
    with Ledger(order.ledger) as ledger:
        job = Job(order, ledger)
        return b"".join(_made(job)) if job.size <= most_entries else None


def _made(job: Job) -> Iterator[bytes]:
    return (text.encode() for text in MAKERS[job.order.product](job))


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.writelines(fill(ReportRequest.model_validate_json(sys.stdin.buffer.read())))
