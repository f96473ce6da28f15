"""The `export` and `watch` commands."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

import click

from tablewarden.rules import GM, MAX_NAME, MAX_NOTE, PLAYERS, Viewer
from tablewarden.service.cli.options import chosen_table, data_option, table_option
from tablewarden.service.review.entry_keys import EntryKeys
from tablewarden.service.review.formatting import Zone, one_line
from tablewarden.service.review.model import Moment
from tablewarden.service.review.reader import Reader
from tablewarden.service.review.request import Format, Recap, ReportRequest
from tablewarden.service.review.timeline import History, Timeline
from tablewarden.service.review.viewer_filter import ViewerFilter
from tablewarden.service.storage.entry_summary import Hindsight
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.partial_replay import PartialReplay

audience_option = click.option(
    "--audience",
    "viewer",
    type=click.Choice(["players", "gm"]),
    default="players",
    show_default=True,
    callback=lambda _context, _option, audience: GM if audience == "gm" else PLAYERS,
    help="The GM’s edition holds private notes and secret rolls.",
)


@click.command()
@click.option(
    "--format", "kind", type=click.Choice(get_args(Format)), default="md", show_default=True
)
@audience_option
@click.option("--session", metavar="N|latest", help="One game session, not the whole campaign.")
@click.option("--title", default="", help="Heads the Markdown, HTML or JSON.")
@click.option("--words", default="", help="Your own introduction to it.")
@click.option(
    "--zone", default="", help="A time zone, such as Europe/Paris, if not this computer’s."
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="A file to write, in place of standard output.",
)
@data_option
@table_option
def export(
    kind: Format,
    viewer: Viewer,
    session: str | None,
    title: str,
    words: str,
    zone: str,
    output: str,
    data: Path,
    table: str | None,
) -> None:
    """Write the review as Markdown, HTML, CSV or JSON, in UTF-8."""
    from tablewarden.service.review import render  # `--help` need not wait for Jinja.

    if zone and not Zone(zone).info:
        raise click.UsageError(f"This computer knows no time zone “{zone}”.")
    if len(title) > MAX_NAME or len(words) > MAX_NOTE:
        raise click.UsageError(f"--title takes {MAX_NAME} characters, and --words {MAX_NOTE}.")
    folder = Folder(data)
    ledger = folder.ledger(chosen_table(folder, table))
    if Path(output).suffix == ledger.suffix:
        raise click.UsageError(f"--output must not end in {ledger.suffix}, as ledgers do.")
    report = ReportRequest(
        ledger=ledger,
        viewer=viewer,
        product=kind,
        whole=session is None,
        chapter=None if session in (None, "latest") else _chapter(ledger, session),
        zone=zone,
        recap=Recap(title=title, words=words),
    )
    if output == "-":
        sys.stdout.buffer.writelines(render.render(report))
        return
    draft = Path(f"{output}.part")  # A failure leaves an earlier export as it was.
    try:
        with draft.open("wb") as file:
            file.writelines(render.render(report))
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)


def _chapter(path: Path, session: str | None) -> int:
    with Ledger(path) as ledger:
        for span in Reader(ledger, GM).spans():
            if span.heading.session and str(span.heading.session) == session:
                return span.heading.number
    raise click.ClickException(f"There is no game session “{session}”. Give its number, or latest.")


POLL_SECONDS = 0.2
RECENT = 20


@click.command()
@audience_option
@data_option
@table_option
def watch(viewer: Viewer, data: Path, table: str | None) -> None:
    """Follow a table’s play in the terminal."""
    folder, zone = Folder(data), Zone()
    path = folder.ledger(chosen_table(folder, table))
    with Ledger(path) as ledger, suppress(KeyboardInterrupt):
        audience = "the GM sees it" if viewer.gm else "players see it (--audience gm shows all)"
        print(f"Watching {one_line(ledger.meta().name)}, as {audience}. Ctrl+C stops.")
        for moment in _follow(ledger, viewer):
            print(zone.time(moment.at), one_line(" ".join(moment.lines)), sep="  ")


def _follow(ledger: Ledger, viewer: Viewer) -> Iterator[Moment]:
    """The latest few, then each new one. It reads the file, so it needs no pairing."""
    chapter = ledger.latest_chapter()
    visible = ViewerFilter(viewer, PartialReplay(ledger, ledger.opening(chapter.number)))
    timeline = Timeline(History(ledger, EntryKeys(ledger), Hindsight()), chapter, visible)
    seen, most = chapter.first - 1, RECENT
    while True:
        last = ledger.last()
        moments = map(timeline.add, ledger.entries(seen + 1, last))
        yield from deque((m for m in moments if m and m.kind != "routine"), maxlen=most)
        seen, most = last, sys.maxsize
        time.sleep(POLL_SECONDS)
        ledger.catch_up()
