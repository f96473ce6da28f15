import sys
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import click
from yarl import URL

from tablewarden.service.cli.options import (
    Address,
    chosen_table,
    data_option,
    plain_failures,
    port_option,
    table_option,
)
from tablewarden.service.storage.access import LIFETIMES, Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.tickets import sign_in_path

open_option = click.option(
    "--open/--no-open",
    "opens",
    default=lambda: sys.stdout.isatty(),
    show_default="in a terminal",
    help="Open the link in a browser.",
)


@click.command()
@data_option
@table_option
@port_option
@click.option(
    "--url",
    envvar="TABLEWARDEN_URL",
    type=Address(),
    help="The address that browsers use, if it is not this computer’s.",
)
@open_option
def console(data: Path, table: str | None, port: int, url: URL | None, opens: bool) -> None:
    """Open the console and the review, without Foundry.

    The service must be running. Without --table, the link opens every table.
    """
    folder = Folder(data)
    tables = (table is None and folder.tables()) or [chosen_table(folder, table)]
    with plain_failures(), closing(Access(folder)) as access:
        path = sign_in_path(access, tables, "GM", None, "console" if len(tables) == 1 else "")
    link = str(url or f"http://localhost:{port}").rstrip("/") + path
    show_link(link)
    if opens:
        webbrowser.open(link)


def show_link(link: str) -> None:
    terms = f"It works once, within {LIFETIMES['ticket'] / 60:.0f} minutes."
    print(f"Open this link. {terms} Then bookmark the page.\n\n  {link}\n", flush=True)


def open_beside(link: str) -> None:
    """For a program that keeps running: some browsers hold the call until they are closed."""
    threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
