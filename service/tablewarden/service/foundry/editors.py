"""Who made a hand edit in Foundry, as the ledger names them."""

from tablewarden.rules import MAX_NAME, Viewer
from tablewarden.service.protocol.world import User
from tablewarden.service.storage.rows import UserRow
from tablewarden.service.tables.table import Author

UNKNOWN_EDITOR = Author(name="The sheet")


def name_of(editor: User | UserRow | None) -> str:
    return (editor and editor.name.strip()[:MAX_NAME]) or "Someone"


def with_authority(editor: User | None) -> Author:
    """Foundry has already stored the edit, so it is recorded whoever made it, in their name."""
    if editor is None:
        return UNKNOWN_EDITOR
    return Author(Viewer(editor.id, gm=True), editor.name or editor.id)
