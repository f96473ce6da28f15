"""An open table: decide, commit, and only then tell anyone."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import structlog

from tablewarden.rules import (
    GM,
    Character,
    Command,
    Decision,
    Dice,
    EndSession,
    Entry,
    Key,
    Record,
    Refusal,
    Roll,
    Session,
    Sides,
    State,
    Undo,
    Viewer,
    cold_records,
    decide,
    faces_of,
    parse,
)
from tablewarden.service.storage.digests import BLOCK, write_digests, write_every_digest
from tablewarden.service.storage.ledger import Commit, Ledger, Snapshot
from tablewarden.service.storage.rows import Amounts, OutboxItem, next_chapter
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.outbox_items import outbox_item_of

SNAPSHOT_EVERY = 64
MOST_UNSAVED_RECORDS = 256
"""More than this bring the snapshot forward, which also takes old rolls out of memory."""
RECENT_ENTRIES = 24

_DISK = ThreadPoolExecutor(8, "ledger")
"""Enough to hide syncs of 5 ms. More only contend for the interpreter's lock."""

Ts = TypeVarTuple("Ts")
T = TypeVar("T")

log = structlog.get_logger()


def fair_dice(sides: Sides) -> int:
    return secrets.choice(faces_of(sides))


class Author(NamedTuple):
    """Who issues a command. Without a name, it is Foundry reporting a fact."""

    viewer: Viewer = GM
    name: str = ""


FOUNDRY = Author()


class Table:
    """One command at a time. What is in memory never runs ahead of the ledger."""

    def __init__(
        self, path: Path, dice: Dice = fair_dice, clock: Callable[[], float] = time.time
    ) -> None:
        """Blocks while it reads the file."""
        self.ledger, self.dice, self._clock = Ledger(path, write=True), dice, clock
        try:
            if self.ledger.file.was_replaced:  # By its migration.
                write_every_digest(self.ledger)
            self.meta = self.ledger.meta()
            loaded = self.ledger.load()
            self.chapter = self.ledger.latest_chapter()
            self.pending = {item.entry: item for item in self.ledger.outbox()}
            recent = list(islice(self.ledger.newest_first(), RECENT_ENTRIES))
        except BaseException:
            self.ledger.close()
            raise
        self.id = self.meta.id
        self.state, self.last = loaded.state, loaded.last
        self.opened_with = recent[::-1]
        """The latest entries when it was opened, oldest first."""
        self.listeners: list[Callable[[Entry], None]] = []
        """Each is called with every entry, once it is on disk."""

        self._snapshot_entry, self._dirty = loaded.snapshot_entry, loaded.dirty
        self._recalled: set[Key] = set()
        self._unsaved = Commit()
        self._lock = asyncio.Lock()
        self._closed = False
        self._digesting: asyncio.Task[None] | None = None

    async def submit(
        self,
        command: Command | Mapping[str, Any] | Refusal,
        author: Author = FOUNDRY,
        *,
        id: str | None = None,
        meta: Mapping[str, Any] = {},
    ) -> Entry:
        """Plays a command, and returns once its entry is on disk, with `meta` beside it.

        Values that may be out of range, such as a sheet's, are given as a mapping. They are parsed
        here, so that a wrong one is refused like any other command.

        An id that is already in the ledger gets its first entry back and does nothing more.
        A fact that is refused or changes nothing is not worth an entry, and gets number 0.
        """
        started = time.perf_counter()
        async with self._lock:
            entry, state = await self._decide(command, author, id)
            if entry.events or author.name:
                entry = await self._commit(entry, state, self._as_rows(meta))
            else:
                entry = entry.model_copy(update={"number": 0})
                self.remember(**meta)
        line = partial(
            log.info,
            "command",
            table=self.id,
            user=author.viewer.user,
            command=entry.command.get("do"),
            result=entry.result,
            entry=entry.number,
            ms=round((time.perf_counter() - started) * 1000, 2),
        )
        asyncio.get_running_loop().call_soon(line)  # After the answer.
        return entry

    async def _decide(
        self, given: Command | Mapping[str, Any] | Refusal, author: Author, id: str | None
    ) -> tuple[Entry, State]:
        number, at, data = self.last + 1, self._clock(), {}
        try:
            if isinstance(given, Refusal):
                raise given
            command = given if isinstance(given, Command) else parse(given, self.state)
            data = command.as_data()
            outcome = await self._play(command, author.viewer, number, at)
        except Refusal as refusal:
            outcome = refusal
        entry = Entry(
            number=number,
            id=id or f"entry:{number}",
            at=at,
            user=author.viewer.user,
            by=author.name,
            command=data,
            result=outcome.reason if isinstance(outcome, Refusal) else outcome.result,
            message=outcome.message if isinstance(outcome, Refusal) else "",
            events=() if isinstance(outcome, Refusal) else outcome.events,
        )
        return entry, self.state if isinstance(outcome, Refusal) else outcome.state

    async def _play(
        self, command: Command, by: Viewer, number: int, at: float
    ) -> Decision | Refusal:
        """Decides, and decides again if a record that was missing turns out to be on disk."""
        reads_history = isinstance(command, Undo | EndSession)

        def attempt() -> Decision | Refusal:
            history = self.ledger.newest_first() if reads_history else ()
            return decide(
                self.state, command, self.dice, entry=number, by=by, history=history, at=at
            )

        while True:
            outcome = await self._on_disk(attempt) if reads_history else attempt()
            missing = outcome.missing if isinstance(outcome, Refusal) else None
            if not (missing and await self._recall(missing)):
                return outcome

    async def _commit(self, entry: Entry, state: State, meta: dict[str, Any]) -> Entry:
        keys = {(change.record, change.id) for change in entry.changes}
        commit = Commit(entry, meta=meta)
        if self.meta.world:
            commit.item = outbox_item_of(entry, self.state, state)
        if (Session.record, "") in keys:
            commit.chapter, commit.opening = next_chapter(self.chapter, entry, self.state, state)
        snapshot_is_old = entry.number - self._snapshot_entry >= SNAPSHOT_EVERY
        if snapshot_is_old or len(self._dirty) > MOST_UNSAVED_RECORDS:
            commit.snapshot = _snapshot(entry.number, state, self._dirty | keys)
        if not commit.is_plain:
            self._add_unsaved(commit)

        if first := await self._write(commit):
            return first

        self.state, self.last = state, entry.number
        for key in meta:
            self._unsaved.meta.pop(key, None)
        self.meta = self.meta.model_copy(update=meta) if meta else self.meta
        self._dirty |= keys
        self.chapter = commit.chapter or self.chapter
        if commit.item:
            self.pending[entry.number] = commit.item
        if commit.snapshot:
            self.state = _without(state, commit.snapshot.cold, but=self._recalled)
            self._snapshot_entry, self._dirty, self._recalled = entry.number, set(), set()
        for listener in self.listeners:
            listener(entry)
        if entry.number % BLOCK == 0:  # A task, so that the answer does not wait for it.
            write = partial(write_digests, chapter=self.chapter, last=entry.number)
            self._digesting = asyncio.create_task(self.read(write))
        return entry

    def _add_unsaved(self, commit: Commit) -> Commit:
        first_pending = next(iter(self.pending), self.last + 1)
        self.remember(acknowledged=first_pending - 1)
        commit.meta = self._unsaved.meta | commit.meta
        commit.unapplied = dict(self._unsaved.unapplied)
        return commit

    async def _write(self, commit: Commit) -> Entry | None:
        """Returns the entry that already has this one's id, if any. Then nothing is written."""
        first = await self._on_disk(self.ledger.commit, commit)
        if first is None and not commit.is_plain:
            unsaved = self._unsaved
            # What was remembered while the commit ran is still unsaved.
            unsaved.meta = {k: v for k, v in unsaved.meta.items() if commit.meta.get(k, ...) != v}
            for entry in commit.unapplied:
                del unsaved.unapplied[entry]
        return first

    async def _on_disk(self, work: Callable[[*Ts], T], *args: *Ts) -> T:
        if self._closed:
            raise StorageError("This table has been closed.")
        return await asyncio.get_running_loop().run_in_executor(_DISK, work, *args)

    # Old records

    async def read(self, query: Callable[[Ledger], T]) -> T:
        """Reads the ledger between two commits."""
        async with self._lock:
            return await self._on_disk(query, self.ledger)

    async def recall(self, key: Key) -> None:
        """Brings a record back into memory, if it exists.

        The next snapshot leaves it there, so the caller may submit commands before reading it.
        """
        self._recalled.add(key)
        if key not in self.state:
            async with self._lock:
                await self._recall(key)

    async def _recall(self, key: Key) -> bool:
        if key in self.state or key in self._dirty:
            return False
        record = await self._on_disk(self.ledger.recall, key)
        if isinstance(record, Roll):
            await self._recall((Character.record, record.who))
        if record:
            self.state = self.state.put(record)
        return record is not None

    async def unapplied(self, entry: int) -> Amounts:
        """What of an entry's shifts never landed."""
        async with self._lock:
            known = self._unsaved.unapplied.get(entry)
            return known or await self._on_disk(self.ledger.unapplied, entry)

    # What may wait for a later commit, because losing it only repeats harmless work

    def remember(self, **meta: Any) -> None:
        rows = self._as_rows(meta)
        if changed := {key: new for key, new in rows.items() if getattr(self.meta, key) != new}:
            self.meta = self.meta.model_copy(update=changed)
            self._unsaved.meta |= changed

    def _as_rows(self, meta: Mapping[str, Any]) -> dict[str, Any]:
        """The same values in storage's own types."""
        checked = self.meta.but(dict(meta)) if meta else self.meta
        return {key: getattr(checked, key) for key in meta}

    def acknowledge(self, item: OutboxItem, unapplied: Amounts) -> None:
        """Foundry has answered every effect of an outbox item."""
        self.pending.pop(item.entry, None)
        if unapplied:
            self._unsaved.unapplied[item.entry] = unapplied

    async def save(self) -> None:
        async with self._lock:
            commit = self._add_unsaved(Commit())
            if not commit.is_plain:
                await self._write(commit)

    async def close(self) -> None:
        try:
            if self._digesting:
                await self._digesting
            await self.save()
        finally:
            async with self._lock:
                self._closed = True
                await asyncio.to_thread(self.ledger.close)


def _snapshot(entry: int, state: State, dirty: set[Key]) -> Snapshot:
    cold = cold_records(state)
    changed = dirty - {(record.record, record.id) for record in cold}
    warm: list[Record] = [state.records[kind][id] for kind, id in changed if (kind, id) in state]
    return Snapshot(entry, warm, cold, gone=[key for key in changed if key not in state])


def _without(state: State, cold: list[Record], but: set[Key]) -> State:
    """A roll that stays in memory needs its character there too."""
    rollers = {(Character.record, r.who) for r in state.all(Roll) if (Roll.record, r.id) in but}
    leaving = {(record.record, record.id) for record in cold} - but - rollers
    return State.of(record for record in state if (record.record, record.id) not in leaving)
