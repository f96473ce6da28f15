from itertools import islice
from pathlib import Path

import click

from tablewarden.service.cli.options import chosen_table, data_option, no_tables, table_option
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.storage.verify import faults

FAULTS_SHOWN = 10
"""For each table. One fault usually causes those that follow."""


@click.command()
@data_option
@table_option
def verify(data: Path, table: str | None) -> None:
    """Replay every table's ledger, or one, and check it. Safe during play.

    Exits with 1 on a fault.
    """
    folder = Folder(data)
    sound = [_verify(folder, each) for each in chosen_tables(folder, table)]
    raise SystemExit(int(not all(sound)))


def chosen_tables(folder: Folder, table: str | None) -> list[str]:
    """The table that was named, or else all of them."""
    if table or not folder.root.is_dir():
        return [chosen_table(folder, table)]
    if not (tables := folder.tables()):
        print(no_tables(folder))
    return tables


def _verify(folder: Folder, table: str) -> bool:
    found = []
    try:
        with Ledger(folder.ledger(table)) as ledger:
            for fault in islice(faults(ledger), FAULTS_SHOWN):
                found.append(fault)
            if not found:
                print(f"{table}  ok  {ledger.meta().name} ({ledger.last()} entries)")
    except StorageError as error:
        found.append(str(error))
    for fault in found:
        print(f"{table}  FAULT  {fault}")
    return not found
