"""Who may connect. Secrets are stored only as hashes, in a file that the command line shares."""

import hashlib
import secrets
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Literal, NamedTuple

from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.sqlite import (
    connect,
    explained,
    format_of,
    lay_out,
    make_durable,
)

Kind = Literal["code", "token", "ticket", "cookie"]
"""A pairing `code` buys a `token`. A console `ticket`, in a link, buys a `cookie`."""

SINGLE_USE = ("code", "ticket")
LIFETIMES: dict[Kind, float] = {
    "code": 30 * 60,
    "token": float("inf"),
    "ticket": 10 * 60,
    "cookie": 30 * 24 * 60 * 60,
}
CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
CODE_GROUPS = 3
"""Of four letters, which makes 59 bits. Nobody can guess that in a code's life, so wrong codes
need no limit. A limit would let any stranger hold up everyone's pairing."""

REMEDY = (
    "It holds only pairings: move it away, start Tablewarden and pair again, "
    "with a code from “tablewarden pair --table”."
)
FORMAT = 3
SCHEMA = """
CREATE TABLE IF NOT EXISTS grants (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, "table" TEXT, label TEXT NOT NULL, origin TEXT,
    user TEXT, created REAL NOT NULL, expires REAL NOT NULL, makers TEXT, sponsor TEXT,
    device TEXT, used REAL
) WITHOUT ROWID;
"""
ADDED_COLUMNS = {2: ("makers TEXT", "sponsor TEXT"), 3: ("device TEXT", "used REAL")}
"""By the format that added them."""


class Grant(NamedTuple):
    id: str
    """The secret's hash, which is safe to show."""
    kind: Kind
    table: str | None
    """A code without one makes a new table."""
    label: str
    origin: str | None
    """The site that it was paired from, and the only one that may use it."""
    user: str | None
    """The Foundry user that it acts as. A browser's token learns this at its first `hello`."""
    created: float
    expires: float
    makers: str | None = ""
    """The ids of the token or cookie that made it, of that one's maker and so on, between spaces.

    None if it dates from format 1, which did not record them.
    """
    sponsor: str | None = None
    """The `responsible_user` of the grant that made it."""
    device: str | None = None
    """The one that used it last."""
    used: float | None = None

    @property
    def responsible_user(self) -> str | None:
        """A paired GM answers for their own token. Anything else is its maker's doing."""
        if self.kind == "token":
            return self.user or self.sponsor
        return self.sponsor or self.user

    @property
    def makers_passed_on(self) -> str | None:
        """The `makers` of a grant that this one makes or buys."""
        return self.makers if self.kind in SINGLE_USE else merged(self.makers, self.id)

    def outlived(self, gms: Collection[str]) -> bool:
        """Whether it rests on a user who is not among these GMs."""
        users = (self.user, self.responsible_user)
        return any(user and user not in gms for user in users)

    @property
    def is_anyones_browser(self) -> bool:
        """A browser that format 1 paired, and that has not connected since to say whose it is."""
        return self.kind == "token" and self.makers is None and bool(self.origin) and not self.user

    def made(self, other: "Grant") -> bool:
        if other.makers is not None:
            return self.id in other.makers.split()
        # Format 1's sign-ins from Foundry count as made by each browser that may have made them.
        old_browser = self.kind == "token" and self.makers is None and self.origin is not None
        from_foundry = other.kind != "token" and other.user is not None
        return old_browser and from_foundry and self.user in (None, other.user)


def merged(*makers: str | None) -> str:
    return " ".join(sorted({id for ids in makers if ids for id in ids.split()}))


def revoked_with(grant: Grant, grants: Iterable[Grant]) -> list[Grant]:
    """All that a grant made, and all that those made."""
    taken, rest = [grant], [other for other in grants if other.id != grant.id]
    for maker in taken:  # The list grows as the loop runs.
        taken += [other for other in rest if maker.made(other)]
        rest = [other for other in rest if not maker.made(other)]
    return taken[1:]


class RevokedError(Exception):
    """The grant that was to make or buy another is gone."""


class Access:
    """Every method blocks, and any thread may call it."""

    def __init__(self, folder: Folder) -> None:
        folder.prepare()
        self._path, self._lock = folder.access, threading.Lock()
        with explained(self._path, REMEDY), ExitStack() as undo:
            self._db = undo.enter_context(closing(connect(self._path, "rwc")))
            found = format_of(self._db, self._path, FORMAT)
            make_durable(self._db)
            if not found:
                lay_out(self._db, SCHEMA, FORMAT)
            elif found < FORMAT:
                self._migrate()
            undo.pop_all()

    def _migrate(self) -> None:
        with self._transaction():
            found = format_of(self._db, self._path, FORMAT)  # Another process may have done it.
            for later in range(found + 1, FORMAT + 1):
                for column in ADDED_COLUMNS[later]:
                    self._db.execute(f"ALTER TABLE grants ADD COLUMN {column}")
            self._db.execute(f"PRAGMA user_version={FORMAT}")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock, explained(self._path, REMEDY):
            yield

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._reading(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _select(self, column: str, value: str) -> list[Grant]:
        query = f'SELECT * FROM grants WHERE "{column}" = ? AND expires > ? ORDER BY created'
        return [Grant(*row) for row in self._db.execute(query, (value, time.time()))]

    def _put(self, grant: Grant) -> None:
        self._db.execute("REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", grant)

    def _delete(self, grants: list[Grant]) -> None:
        self._db.executemany("DELETE FROM grants WHERE id = ?", [(each.id,) for each in grants])

    def _use(self, id: str) -> Grant:
        """Uses up a code or ticket. Raises `RevokedError`."""
        found = self._select("id", id)
        if not found:
            raise RevokedError
        if found[0].kind in SINGLE_USE:
            self._delete(found)
        return found[0]

    # Granting

    def issue(
        self,
        kind: Kind,
        table: str | None,
        *,
        label: str = "",
        origin: str | None = None,
        user: str | None = None,
        by: str | None = None,
    ) -> str:
        """Returns the secret, which cannot be found out again.

        `by` is the id of the grant that makes or buys it. The host's command line has none.
        Raises `RevokedError`.
        """
        secret, now = _new_secret(kind), time.time()
        grant = Grant(
            _hash(kind, secret), kind, table, label, origin, user, now, now + LIFETIMES[kind]
        )
        with self._transaction():
            if by:
                maker = self._use(by)
                grant = grant._replace(
                    makers=maker.makers_passed_on, sponsor=maker.responsible_user
                )
            self._db.execute("DELETE FROM grants WHERE expires < ?", (now,))
            self._put(grant)
        return secret

    def renew(self, cookie: str, ticket: str) -> None:
        """Takes ids. The ticket's makers become the cookie's too. Raises `RevokedError`."""
        with self._transaction():
            old, link = self._use(cookie), self._use(ticket)
            expires = time.time() + LIFETIMES["cookie"]
            self._put(old._replace(expires=expires, makers=merged(old.makers, link.makers)))

    def bind(self, token: str, user: str) -> None:
        """Records whose browser a token's id belongs to. That is never changed."""
        with self._transaction():
            query = "UPDATE grants SET user = ? WHERE id = ? AND user IS NULL"
            self._db.execute(query, (user, token))

    def note_use(self, id: str, device: str) -> None:
        with self._transaction():
            query = "UPDATE grants SET device = ?, used = ? WHERE id = ?"
            self._db.execute(query, (device, time.time(), id))

    # Checking

    def check(self, kind: Kind, secret: str) -> Grant | None:
        with self._reading():
            return next(iter(self._select("id", _hash(kind, secret))), None)

    def redeem(self, kind: Kind, secret: str) -> Grant | None:
        """Checks a secret and uses it up."""
        with self._transaction():
            found = self._select("id", _hash(kind, secret))
            self._delete(found)
        return next(iter(found), None)

    def paired(self, table: str) -> list[Grant]:
        """The browsers and programs that can connect to a table."""
        with self._reading():
            return [each for each in self._select("table", table) if each.kind not in SINGLE_USE]

    def has_paired(self, origin: str) -> bool:
        """Whether a browser at this site is paired with any table."""
        with self._reading():
            return bool(self._select("origin", origin))

    # Revoking. Each returns the grants that are gone.

    def revoke(self, table: str, id: str) -> list[Grant]:
        """Takes along every sign-in, link, code and pairing that the grant made."""
        with self._transaction():
            grants = self._select("table", table)
            gone = [grant for grant in grants if grant.id == id]
            if gone:
                gone += revoked_with(gone[0], grants)
            self._delete(gone)
        return gone

    def keep_only(self, table: str, gms: Collection[str], one_left: bool) -> list[Grant]:
        """Revokes what rests on any other user. A GM whom that user let in stays.

        When `one_left` the GMs, a browser whose user is not known may be theirs, and goes too.
        """
        with self._transaction():
            gone = [
                grant
                for grant in self._select("table", table)
                if grant.outlived(gms) or (one_left and grant.is_anyones_browser)
            ]
            self._delete(gone)
        return gone


def _new_secret(kind: Kind) -> str:
    if kind != "code":
        return secrets.token_urlsafe(32)
    groups = ("".join(secrets.choice(CODE_LETTERS) for _ in range(4)) for _ in range(CODE_GROUPS))
    return "-".join(groups)


def _hash(kind: Kind, secret: str) -> str:
    if kind == "code":  # People type these.
        secret = "".join(letter for letter in secret.upper() if letter.isalnum())
    return hashlib.sha256(f"{kind}:{secret}".encode(errors="replace")).hexdigest()
