"""One-time links to the console and the review."""

from collections.abc import Iterable
from urllib.parse import urlencode

from tablewarden.service.storage.access import Access


def sign_in_path(
    access: Access,
    tables: Iterable[str],
    label: str,
    user: str | None,
    page: str = "console",
    by: str | None = None,
) -> str:
    """To add to the service's address. It opens `page` of the first table, or else a list."""
    tickets = {
        table: access.issue("ticket", table, label=label, user=user, by=by) for table in tables
    }
    return f"/#{urlencode({'page': page} | tickets)}"
