"""The data folder, and where things are in it."""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from tablewarden.service.storage.ledger import Ledger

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
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.root / "tables").mkdir(exist_ok=True)

    def ledger(self, table: str) -> Path:
        return self.root / "tables" / f"{table}.sqlite"

    def has(self, table: str) -> bool:
        """Safe to ask with an id from outside."""
        return bool(_TABLE_ID.fullmatch(table)) and self.ledger(table).exists()

    def tables(self) -> list[str]:
        return sorted(path.stem for path in self.root.glob("tables/*.sqlite"))

    def create_table(self, name: str) -> str:
        table = secrets.token_hex(6)
        self.prepare()
        Ledger.create(self.ledger(table), name).close()
        return table
