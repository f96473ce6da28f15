"""Copies of a ledger."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tablewarden.service.storage.database import explained


def copy(source: Path, target: Path) -> None:
    """Writes a ledger as of one moment to one self-contained file. Safe during play. Blocks."""
    draft = target.with_name(f"{target.name}.part")
    draft.unlink(missing_ok=True)
    uri = f"{source.resolve().as_uri()}?mode=ro"
    with explained(source), closing(sqlite3.connect(uri, uri=True)) as db:
        db.execute("VACUUM INTO ?", (str(draft),))
    draft.replace(target)
