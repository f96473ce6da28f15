"""The data folder, and where things are in it."""

import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from tablewarden.service.storage.copies import backup_folder
from tablewarden.service.storage.sqlite import StorageError, explained

_TABLE_ID = re.compile(r"[a-z0-9]{1,32}")


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def access(self) -> Path:
        return self.root / "access.sqlite"

    @property
    def lock(self) -> Path:
        return self.root / "service.lock"

    def prepare(self) -> None:
        with explained(self.root):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.root / "tables").mkdir(mode=0o700, exist_ok=True)
            if not os.access(self.root, os.W_OK):
                raise PermissionError("it is read-only")

    def ledger(self, table: str) -> Path:
        return self.root / "tables" / f"{table}.sqlite"

    def backups(self, table: str) -> Path:
        return backup_folder(self.ledger(table))

    def discord(self, table: str) -> Path:
        return self.root / "discord" / f"{table}.sqlite"

    def tables_with_discord(self) -> list[str]:
        """A table whose ledger is missing counts, since it can be restored at any time."""
        return [path.stem for path in self.root.glob("discord/*.sqlite")]

    def occupy(self, table: str) -> BaseFileLock:
        """Takes the right to write to a ledger or replace it, which the caller must release."""
        lock = FileLock(self.ledger(table).with_suffix(".lock"), thread_local=False)
        with explained(self.ledger(table)):
            try:
                lock.acquire(timeout=1)
            except Timeout:
                raise StorageError(
                    f"Table {table} is in use. Stop Tablewarden, or close the table’s Foundry "
                    "tabs and dashboard and wait a minute."
                ) from None
        return lock

    @staticmethod
    def is_id(table: str) -> bool:
        return bool(_TABLE_ID.fullmatch(table))

    def has(self, table: str) -> bool:
        """Safe to ask with an id from outside."""
        return self.is_id(table) and self.ledger(table).exists()

    def tables(self) -> list[str]:
        return sorted(path.stem for path in self.root.glob("tables/*.sqlite"))

    def missing_tables(self) -> list[str]:
        """Those that have backups, but no ledger."""
        backed_up = {path.parent.name for path in self.root.glob("backups/*/*.sqlite")}
        return sorted(backed_up.difference(self.tables()))

    def create_table(self, name: str) -> str:
        from tablewarden.service.storage.ledger import Ledger  # It loads the rules.

        table = secrets.token_hex(6)
        self.prepare()
        Ledger.create(self.ledger(table), name)
        return table
