"""Who may connect. Secrets are stored only as hashes, in a file that the command line shares."""

import hashlib
import secrets
import threading
import time
from contextlib import ExitStack, closing
from typing import Literal, NamedTuple

from tablewarden.service.storage.database import (
    connect,
    explained,
    format_of,
    lay_out,
    make_durable,
)
from tablewarden.service.storage.folder import Folder

Kind = Literal["code", "token", "ticket", "cookie"]
"""A pairing `code` buys a `token`. A console `ticket`, in a link, buys a `cookie`."""

LIFETIMES: dict[Kind, float] = {
    "code": 30 * 60,
    "token": float("inf"),
    "ticket": 10 * 60,
    "cookie": 30 * 24 * 60 * 60,
}
CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"

REMEDY = "It holds only pairings: move it away, start Tablewarden and pair again."
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS grants (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, "table" TEXT, label TEXT NOT NULL, origin TEXT,
    user TEXT, created REAL NOT NULL, expires REAL NOT NULL
) WITHOUT ROWID;
"""


class Grant(NamedTuple):
    id: str
    """The secret's hash, which is safe to show."""
    kind: Kind
    table: str | None
    """A code without one opens any table, or makes a new one."""
    label: str
    origin: str | None
    """The site that it was paired from, and the only one that may use it."""
    user: str | None
    created: float
    expires: float


class Access:
    """Every method blocks, and any thread may call it."""

    def __init__(self, folder: Folder) -> None:
        folder.prepare()
        self._path, self._lock = folder.access, threading.Lock()
        with explained(self._path, REMEDY), ExitStack() as undo:
            self._db = undo.enter_context(closing(connect(self._path, "rwc")))
            is_new = not format_of(self._db, self._path, FORMAT)
            make_durable(self._db)
            if is_new:
                lay_out(self._db, SCHEMA, FORMAT)
            undo.pop_all()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _run(self, query: str, *values: object) -> list[Grant]:
        with self._lock, explained(self._path, REMEDY):
            return [Grant(*row) for row in self._db.execute(query, values).fetchall()]

    def issue(
        self,
        kind: Kind,
        table: str | None,
        *,
        label: str = "",
        origin: str | None = None,
        user: str | None = None,
    ) -> str:
        """Returns the secret, which cannot be found out again."""
        secret = secrets.token_urlsafe(32)
        if kind == "code":
            letters = "".join(secrets.choice(CODE_LETTERS) for _ in range(8))
            secret = f"{letters[:4]}-{letters[4:]}"
        now = time.time()
        grant = Grant(
            _hash(kind, secret), kind, table, label, origin, user, now, now + LIFETIMES[kind]
        )
        self._run("DELETE FROM grants WHERE expires < ?", now)
        self._run("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *grant)
        return secret

    def check(self, kind: Kind, secret: str) -> Grant | None:
        query = "SELECT * FROM grants WHERE id = ? AND expires > ?"
        return next(iter(self._run(query, _hash(kind, secret), time.time())), None)

    def redeem(self, kind: Kind, secret: str) -> Grant | None:
        """Checks a secret and uses it up."""
        query = "DELETE FROM grants WHERE id = ? AND expires > ? RETURNING *"
        return next(iter(self._run(query, _hash(kind, secret), time.time())), None)

    def paired(self, table: str) -> list[Grant]:
        """The browsers and programs that can connect to a table."""
        return self._run(
            """SELECT * FROM grants WHERE "table" = ? AND kind IN ('token', 'cookie')
            AND expires > ? ORDER BY created""",
            table,
            time.time(),
        )

    def revoke(self, table: str, id: str) -> None:
        self._run('DELETE FROM grants WHERE "table" = ? AND id = ?', table, id)


def _hash(kind: Kind, secret: str) -> str:
    if kind == "code":  # People type these.
        secret = "".join(letter for letter in secret.upper() if letter.isalnum())
    return hashlib.sha256(f"{kind}:{secret}".encode(errors="replace")).hexdigest()
