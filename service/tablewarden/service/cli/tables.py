"""The `tables`, `pair` and `console` commands."""

import json
import sys
import webbrowser
from contextlib import closing
from pathlib import Path

import click
from yarl import URL

from tablewarden.service.cli.options import (
    chosen_table,
    data_option,
    port_option,
    table_option,
    url_option,
)
from tablewarden.service.cli.text import is_terminal
from tablewarden.service.desktop.browser import system_libraries
from tablewarden.service.review.formatting import one_line
from tablewarden.service.storage.access import LIFETIMES, Access, Kind
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.formats import peek
from tablewarden.service.storage.sqlite import StorageError

FOR_A_TABLE = "For a world that has one, run:"


def terms_of(kind: Kind) -> str:
    return f"It works once, within {LIFETIMES[kind] / 60:.0f} minutes."


@click.command()
@data_option
@click.option("--json", "as_json", is_flag=True, help="Print them as a JSON list.")
def tables(data: Path, as_json: bool) -> None:
    """List the tables."""
    folder = Folder(data)
    rows = [_describe(folder, table) for table in folder.tables()]
    if as_json:
        print(json.dumps(rows))
        return
    for row in rows:
        about = row.get("error") or f"{row['name']} ({row['entries']} entries)"
        print(row["id"], one_line(str(about)), sep="  ")
    if not rows:
        print(f"There are no tables in {data} yet. Pairing a world makes one.")


def _describe(folder: Folder, table: str) -> dict[str, object]:
    try:
        ledger = peek(folder.ledger(table))
        return {"id": table, "name": ledger.name, "entries": ledger.last}
    except StorageError as error:
        return {"id": table, "error": str(error)}


@click.command()
@data_option
@table_option
def pair(data: Path, table: str | None) -> None:
    """Make a pairing code.

    Without --table, it starts a new table. With it, it adds a browser or program to that table.
    """
    folder = Folder(data)
    with closing(Access(folder)) as access:
        code = access.issue("code", table and chosen_table(folder, table))
    print(f"Pairing code: {code}\n{terms_of('code')}")
    if not table and folder.tables():
        print(f"It starts a new table. {FOR_A_TABLE}")
        for existing in folder.tables():
            print(f"  tablewarden pair --table {existing}  # {_name(folder, existing)}")


def ways_to_existing_tables(folder: Folder, access: Access) -> str:
    """To print below a code that starts a new table. A host's only table gets a code at once."""
    match folder.tables():
        case []:
            return ""
        case [only]:
            code = access.issue("code", only)
            return f"It starts a new table. To add a GM to {_name(folder, only)}, use {code}\n"
        case _:
            return f'It starts a new table. {FOR_A_TABLE} "tablewarden pair --table ID".\n'


def _name(folder: Folder, table: str) -> str:
    return one_line(str(_describe(folder, table).get("name", table)))


open_option = click.option(
    "--open/--no-open",
    "opens",
    default=lambda: is_terminal(sys.stdout),
    show_default="in a terminal",
    help="Open the link in a browser.",
)


@click.command()
@data_option
@table_option
@port_option
@url_option
@open_option
def console(data: Path, table: str | None, port: int, url: URL | None, opens: bool) -> None:
    """Open the dashboard and the review, without Foundry.

    The service must be running. Without --table, the link opens every table.
    """
    from tablewarden.service.auth import sign_in_path  # It loads the rules.

    folder = Folder(data)
    tables = (table is None and folder.tables()) or [chosen_table(folder, table)]
    with closing(Access(folder)) as access:
        path = sign_in_path(access, tables, "GM", None, "console" if len(tables) == 1 else "")
    link = str(url or f"http://localhost:{port}").rstrip("/") + path
    show_link(link)
    if opens:
        with system_libraries():
            webbrowser.open(link)


def show_link(link: str) -> None:
    print(f"Open this link. {terms_of('ticket')} Then bookmark the page.\n\n  {link}\n", flush=True)
