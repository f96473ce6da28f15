"""A table's webhooks, posts and place in the ledger. Everything here blocks.

They have a file of their own, so that no backup of the ledger holds an address, and no restore
makes Tablewarden forget what it has sent.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from tablewarden.rules import REACH, Reminder
from tablewarden.service.discord.address import Address
from tablewarden.service.review.request import Recap
from tablewarden.service.storage.copies import write_copy
from tablewarden.service.storage.sqlite import DamagedError, connect, explained, format_of, lay_out

FORMAT = 1
SCHEMA = """
CREATE TABLE state (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE posts (
    place INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, channel TEXT NOT NULL,
    kind TEXT NOT NULL, status TEXT NOT NULL, entry INTEGER NOT NULL, body TEXT NOT NULL
);
CREATE INDEX by_status ON posts (status, channel);
"""
REMEDY = "It holds only Discord’s webhooks and posts: delete it, and paste the addresses again."

Channel = Literal["players", "gm"]
CHANNELS: tuple[Channel, ...] = ("players", "gm")
Kind = Literal["recap", "play", "request", "warning"]
Status = Literal["waiting", "sent", "failed", "withdrawn"]


class Row(BaseModel, hide_input_in_errors=True, defer_build=True):
    pass


class Webhook(Row):
    address: Address
    name: str
    channel_id: str
    forum_post: str = ""
    problem: str = ""
    """Why the last request failed."""
    gone: bool = False
    """Nothing is sent until a test succeeds."""
    failures: int = 0
    retry_at: float = 0
    limited_until: float = 0
    """Discord's own wait, which nothing cuts short."""

    @property
    def next_try(self) -> float:
        return max(self.retry_at, self.limited_until)


class Choices(Row):
    recap: Literal["ask", "auto", "off"] = "ask"
    play: bool = False
    """Public spends and awards are posted as they happen."""


class Cursor(NamedTuple):
    """The last entry that was read."""

    epoch: str
    number: int
    at: float
    read_at: float


class Ended(Row):
    """A game session that has ended."""

    key: str
    """Its recap's."""
    chapter: int
    session: int
    first: int
    last: int
    at: float
    """The time of its last entry, which tells whether a restored ledger still has it."""


class State(Row):
    webhooks: dict[Channel, Webhook] = {}
    choices: Choices = Choices()
    zone: str = ""
    """The GM's time zone, for a recap that goes without them."""
    table_name: str = ""
    cursor: Cursor | None = None
    unposted: Ended | None = None
    """The game session whose recap waits for the GM."""
    private: list[str] | None = None
    """The currencies that were not shared when that was last looked at."""
    reminded: dict[Reminder, str] = {}
    """What the GM was last told. They are not told the same again, though they dismiss it."""

    def stopped_text(self, channel: Channel) -> str:
        whose = "the players’" if channel == "players" else "the GM’s"
        cause = self.webhooks[channel].problem
        return f"Posts to {whose} channel have stopped. {cause} Paste a new address to go on."


class Message(NamedTuple):
    id: str
    """Empty once someone has deleted it in Discord."""
    text: str
    """Empty if it must be sent whatever it says, as when an edit may or may not have arrived."""


class Post(Row):
    """What Discord should show, and what it does show. A long one takes several messages."""

    key: str
    channel: Channel
    kind: Kind
    at: float
    entry: int
    """The last entry that it tells of."""
    title: str = ""
    """Names it on the Discord page."""
    parts: list[str] = []
    messages: list[Message] = []

    outdated: bool = False
    """It was undone or answered, so it is only worth sending as a correction."""
    balances: list[tuple[str, str]] = []
    """The currency and holder of each public balance that it tells of."""
    rolls: list[str] = []
    hidden_rolls: list[str] = []
    ended: Ended | None = None
    recap: Recap | None = None
    zone: str = ""
    stale: int = 0
    """How often the recap has changed since its parts were rendered."""
    pressed: bool = False
    """The GM asked for this text, so a message that someone has deleted is sent anew."""

    removed: bool = False
    problem: str = ""
    """Why it was set aside, so that later posts can go."""
    doubts: int = 0
    """How often its next message was sent without an answer."""
    maybe_twice: bool = False

    def withdraw(self) -> None:
        """What is in Discord is to be deleted, and the rest never goes."""
        self.removed, self.problem = True, ""

    @property
    def wanted(self) -> list[str]:
        is_needless = self.outdated and not (self.messages or self.doubts)
        return [] if self.removed or is_needless else self.parts

    @property
    def needs_rendering(self) -> bool:
        return bool(self.stale) and not self.removed

    @property
    def status(self) -> Status:
        if self.problem:
            return "failed"
        if self.needs_rendering or self.wanted != [message.text for message in self.messages]:
            return "waiting"
        if self.messages:
            return "sent"
        return "failed" if self.doubts or self.maybe_twice else "withdrawn"

    @property
    def failure(self) -> str:
        """Why its status is `failed`."""
        return self.problem or "An unconfirmed copy may be in the channel. Delete it by hand."


R = TypeVar("R", bound=Row)


class Store:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path
        self.state = next(iter(self._rows(State, "SELECT body FROM state")), State())

    def _rows(self, model: type[R], query: str, *values: object) -> list[R]:
        try:
            return [model.model_validate_json(body) for (body,) in self._db.execute(query, values)]
        except ValidationError:
            raise DamagedError(self._path, "a row cannot be read", REMEDY) from None

    def _posts(self, clause: str, *values: object) -> list[Post]:
        return self._rows(Post, f"SELECT body FROM posts {clause}", *values)

    def get(self, key: str) -> Post | None:
        return next(iter(self._posts("WHERE key = ?", key)), None)

    def of_kind(self, kind: Kind, status: Status | None = None) -> list[Post]:
        return self._posts("WHERE kind = ? AND status = ifnull(?, status)", kind, status)

    def next_waiting(self, channel: Channel) -> Post | None:
        clause = "WHERE status = 'waiting' AND channel = ? ORDER BY place LIMIT 1"
        return next(iter(self._posts(clause, channel)), None)

    def latest(self, status: Status, most: int) -> list[Post]:
        return self._posts("WHERE status = ? ORDER BY place DESC LIMIT ?", status, most)

    def count(self, status: Status) -> int:
        ((count,),) = self._db.execute("SELECT count(*) FROM posts WHERE status = ?", (status,))
        return int(count)

    def put(self, post: Post) -> None:
        """A new post goes last, and one that is known keeps its place."""
        self._db.execute(
            """INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
            SET status = excluded.status, body = excluded.body""",
            (post.key, post.channel, post.kind, post.status, post.entry, post.model_dump_json()),
        )

    def forget(self, post: Post) -> None:
        self._db.execute("DELETE FROM posts WHERE key = ?", (post.key,))

    def of_channel(self, channel: Channel) -> list[Post]:
        return self._posts("WHERE channel = ?", channel)

    def prune(self, last_entry: int) -> None:
        """Forgets the posts that no undo can reach. Recaps are kept, so that none goes twice."""
        self._db.execute(
            "DELETE FROM posts WHERE status != 'waiting' AND kind != 'recap' AND entry < ?",
            (last_entry - REACH,),
        )


@contextmanager
def transaction(path: Path) -> Iterator[Store]:
    """Raises `StorageError`. A table with no webhook, and no reminder to take back, has no file."""
    with explained(path, REMEDY):
        exists = path.exists()
        with closing(connect(path, "rw") if exists else _in_memory()) as db:
            if exists and not format_of(db, path, FORMAT):
                raise DamagedError(path, "it is empty or is not a Tablewarden file", REMEDY)
            db.executescript("PRAGMA secure_delete=ON; PRAGMA fullfsync=ON; BEGIN")
            store = Store(db, path)
            before = store.state.model_dump_json()
            yield store
            if (after := store.state.model_dump_json()) != before:
                db.execute("REPLACE INTO state VALUES (1, ?)", (after,))
            db.execute("COMMIT")
            is_needed = bool(store.state.webhooks or any(store.state.reminded.values()))
            if is_needed and not exists:
                write_copy(db, path)
                path.chmod(0o600)
        if exists and not is_needed:
            path.unlink()


def _in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    lay_out(db, SCHEMA, FORMAT)
    return db
