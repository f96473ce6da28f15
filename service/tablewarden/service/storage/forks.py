"""A new table that starts with all that another's ledger holds. It blocks."""

import secrets

from tablewarden.service.storage import backups, copies
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Commit, Ledger, new_epoch


def fork(folder: Folder, table: str, name: str) -> str:
    """Returns the new table's id."""
    new = secrets.token_hex(6)
    with copies.draft_of(folder.ledger(new)) as draft:
        backups.copy(folder.ledger(table), draft)
        with Ledger(draft, write=True) as ledger:
            ledger.commit(Commit(meta={"id": new, "epoch": new_epoch(), "name": name}))
    return new
