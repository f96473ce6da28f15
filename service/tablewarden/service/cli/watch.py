import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from tablewarden.rules import Viewer
from tablewarden.service.cli.export import audience_option
from tablewarden.service.cli.options import chosen_table, data_option, plain_failures, table_option
from tablewarden.service.review.formatting import Zone, one_line
from tablewarden.service.review.model import Moment
from tablewarden.service.review.timeline import Timeline
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger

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
    with plain_failures(), Ledger(path) as ledger, suppress(KeyboardInterrupt):
        audience = "the GM sees it" if viewer.gm else "players see it (--audience gm shows all)"
        print(f"Watching {one_line(ledger.meta().name)}, as {audience}. Ctrl+C stops.")
        for moment in _follow(ledger, viewer):
            print(zone.time(moment.at), one_line(" ".join(moment.lines)), sep="  ")


def _follow(ledger: Ledger, viewer: Viewer) -> Iterator[Moment]:
    """The latest few, then each new one. It reads the file, so it needs no pairing."""
    chapter = ledger.latest_chapter()
    timeline, seen = Timeline(ledger, chapter.number, viewer), chapter.first - 1
    start = -RECENT
    while True:
        last = ledger.last()
        moments = map(timeline.add, ledger.entries(seen + 1, last))
        yield from [moment for moment in moments if moment and moment.kind != "routine"][start:]
        seen, start = last, 0
        time.sleep(POLL_SECONDS)
        ledger.catch_up()
