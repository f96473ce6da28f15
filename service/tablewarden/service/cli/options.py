"""Options and failures that several commands share."""

from pathlib import Path

import click
from platformdirs import user_data_path
from yarl import URL

from tablewarden.service.address import DEFAULT_HOST, DEFAULT_PORT, parse_address
from tablewarden.service.cli.text import Text
from tablewarden.service.storage.folder import Folder

FOLDER = click.Path(file_okay=False, path_type=Path)


def usual_data_folder() -> Path:
    return user_data_path("tablewarden", appauthor=False)


data_option = click.option(
    "--data",
    envvar="TABLEWARDEN_DATA",
    type=FOLDER,
    default=usual_data_folder,
    show_default="your data folder",
    callback=lambda _context, _option, path: path.expanduser(),
    help="Where the ledgers are kept.",
)
table_option = click.option(
    "--table", envvar="TABLEWARDEN_TABLE", help="A table's id, as “tablewarden tables” lists it."
)
host_option = click.option(
    "--host",
    envvar="TABLEWARDEN_HOST",
    default=DEFAULT_HOST,
    show_default=True,
    help="The address to listen on.",
)
port_option = click.option(
    "--port",
    envvar="TABLEWARDEN_PORT",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="The service's port.",
)


class Address(click.ParamType[URL]):
    name = "address"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> URL:
        try:
            return parse_address(Text().convert(str(value), param, ctx))
        except ValueError as error:
            self.fail(str(error), param, ctx)


url_option = click.option(
    "--url",
    envvar="TABLEWARDEN_URL",
    type=Address(),
    help="The address that browsers use, if a proxy stands in front.",
)


def chosen_table(folder: Folder, table: str | None, *, or_missing: bool = False) -> str:
    """The table that was named, or else the only one. `or_missing` adds those with only backups."""
    tables = folder.tables()
    if or_missing:
        tables += folder.missing_tables()
    if table in tables or (table is None and len(tables) == 1):
        return table or tables[0]
    if not tables:
        raise click.ClickException(no_tables(folder))
    problem = f"There is no table “{table}”." if table else "There are several tables."
    raise click.ClickException(f"{problem} Choose with --table: {', '.join(tables)}")


def no_tables(folder: Folder) -> str:
    if folder.missing_tables():
        return f"There are no ledgers in {folder.root}. “tablewarden restore” lists their backups."
    return f"There are no tables in {folder.root}."
