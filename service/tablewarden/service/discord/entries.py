"""Turns the entries after a table's cursor into posts, and corrects earlier ones. It blocks."""

import time
from functools import cached_property
from itertools import starmap
from typing import get_args

from tablewarden.rules import (
    GM,
    GM_ONLY,
    PLAYERS,
    REACH,
    Character,
    Entry,
    Moved,
    Notice,
    Reminder,
    Request,
    RulesetFile,
    Said,
    TableSettings,
    Transaction,
    new_audiences,
    read_only,
)
from tablewarden.service.discord import recaps
from tablewarden.service.discord.store import Channel, Cursor, Kind, Post, Store
from tablewarden.service.review.markdown import discord_messages, escape_markdown
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.tables.followers import ends_session

MAX_TITLE = 300


def matters(entry: Entry) -> bool:
    """Whether an entry could make or change a post. Most rolls cannot."""
    return bool(
        entry.undid
        or ends_session(entry)
        or _spends_and_gains(entry)
        or _requests(entry)
        or _hidden_rolls(entry)
        or _may_change_sharing(entry)
        or _changes_a_kind(entry)
    )


def move_cursor_to_end(store: Store, ledger: Ledger) -> None:
    last = ledger.last()
    store.state.cursor = Cursor(ledger.meta().epoch, last, _time_of(ledger, last), time.time())
    store.state.table_name = ledger.meta().name


def follow(store: Store, ledger: Ledger) -> None:
    if not (store.state.webhooks and (cursor := store.state.cursor)):
        return
    last_read, reader = cursor.number, _EntryReader(store, ledger)
    if (cursor.epoch, cursor.at) != (ledger.meta().epoch, _time_of(ledger, cursor.number)):
        reader.on_restore()
        # Numbers are used again, so only an entry's time tells whether it is new.
        last_read = next((e.number for e in ledger.newest_first() if e.at <= cursor.read_at), 0)
    for entry in ledger.entries(last_read + 1):
        reader.read(entry)
    move_cursor_to_end(store, ledger)
    store.prune(ledger.last())


def _time_of(ledger: Ledger, number: int) -> float:
    return max((entry.at for entry in ledger.entries(number, number)), default=0)


class _EntryReader:
    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store, self._state, self._ledger = store, store.state, ledger

    def read(self, entry: Entry) -> None:
        for number in entry.undid:
            self._undo(self._ledger.entry(number))
        if rolls := _hidden_rolls(entry):
            self._hide(rolls)
            recaps.on_hiding(self._store, self._ledger, entry.number - REACH)
        is_reshared = _may_change_sharing(entry) and self._state.private != self._private
        if is_reshared or _changes_a_kind(entry):
            self._follow_sharing()
            recaps.on_hiding(self._store, self._ledger, 0)
        for request, is_waiting in _requests(entry):
            self._follow_request(request, is_waiting)
        if entry.undid:
            return
        if self._state.choices.play and self._takes_posts("players"):
            self._post_play(entry)
        if ends_session(entry):
            recaps.on_end(self._store, self._ledger, entry)

    def on_restore(self) -> None:
        recaps.on_restore(self._store, self._ledger)
        self._follow_sharing()
        standing = {notice.topic: notice.text for notice in self._today.all(Notice)}
        self._state.reminded = {topic: standing.get(topic, "") for topic in get_args(Reminder)}

    def _takes_posts(self, channel: Channel) -> bool:
        """Nothing piles up for a webhook that is gone, since its successor would get it all."""
        webhook = self._state.webhooks.get(channel)
        return webhook is not None and not webhook.gone

    # Who sees a balance

    @cached_property
    def _today(self) -> Transaction:
        return read_only(self._ledger.load().state)

    @property
    def _private(self) -> list[str]:
        currencies = self._today.rulebook.currencies
        return sorted(name for name in currencies if not self._is_public(name, ""))

    def _is_public(self, currency: str, who: str) -> bool:
        tx = self._today
        known = tx.rulebook.currencies.get(currency)
        if known is None or (who and not tx.get(Character, who)):
            return False
        return tx.is_public(known[0], who)

    def _follow_sharing(self) -> None:
        """Stops what is unsent. What the players have read stays, as in the chat and the review."""
        self._state.private = self._private
        for post in self._store.of_kind("play"):
            if not (post.messages or all(starmap(self._is_public, post.balances))):
                post.withdraw()
                self._store.put(post)

    # Spends and awards

    def _post_play(self, entry: Entry) -> None:
        """That a post was made must not give away that a private balance moved."""
        moved = ((move.currency, move.who) for move in _spends_and_gains(entry))
        said = _announced(entry)
        if said and (balances := [each for each in moved if self._is_public(*each)]):
            post = _new_post("players", "play", entry)
            post.balances = balances
            post.rolls = [sentence.roll for sentence in said if sentence.roll]
            self._word_play(post, entry)

    def _word_play(self, post: Post, entry: Entry) -> None:
        said = _announced(entry.within(dict.fromkeys(post.hidden_rolls, GM_ONLY)))
        self._word(post, [sentence.to(PLAYERS) for sentence in said], "undone")

    def _undo(self, entry: Entry) -> None:
        if post := self._store.get(_key("play", entry)):
            post.outdated = True
            self._word_play(post, entry)
        recaps.on_undo(self._store, self._ledger, entry)

    def _hide(self, rolls: list[str]) -> None:
        for post in self._store.of_kind("play"):
            if hidden := [roll for roll in rolls if roll in post.rolls]:
                post.hidden_rolls += hidden
                if _time_of(self._ledger, post.entry) == post.at:
                    self._word_play(post, self._ledger.entry(post.entry))
                else:  # A restore took its entry, so it cannot be worded again.
                    self._word(post, [], "")

    # Requests

    def _follow_request(self, request: Request, is_waiting: bool) -> None:
        asked = self._ledger.entry(request.entry)
        post = self._store.get(_key("request", asked))
        if post is None and is_waiting and self._takes_posts("gm"):
            post = _new_post("gm", "request", asked)
        if post:
            post.outdated = not is_waiting
            self._word(post, asked.lines(GM), "no longer waiting")

    def _word(self, post: Post, lines: list[str], if_outdated: str) -> None:
        escaped = [escape_markdown(line) for line in lines]
        if post.outdated and lines:
            escaped = [f"~~{line}~~" for line in escaped]
            escaped[-1] += f" ({if_outdated})"
        post.title = " ".join(lines)[:MAX_TITLE] or post.title
        post.parts, post.problem = discord_messages(escaped), ""
        self._store.put(post)


def _key(kind: Kind, entry: Entry) -> str:
    """With the time, it names one entry whatever is restored."""
    return f"{kind}:{entry.number}:{entry.at}"


def _new_post(channel: Channel, kind: Kind, entry: Entry) -> Post:
    return Post(key=_key(kind, entry), channel=channel, kind=kind, at=entry.at, entry=entry.number)


def _announced(entry: Entry) -> list[Said]:
    """What the chat tells everyone, but for a game session's summary, which is the recap's job."""
    said = (event for event in entry.events if isinstance(event, Said))
    public = [sentence for sentence in said if sentence.chat and sentence.to(PLAYERS)]
    return [each for each in public if each.who or each.party] if ends_session(entry) else public


def _spends_and_gains(entry: Entry) -> list[Moved]:
    return [move for move in entry.moves if move.flow in ("spent", "gained")]


def _requests(entry: Entry) -> list[tuple[Request, bool]]:
    """The players' requests that began or ceased to wait, and whether each waits now."""
    changes = (change for change in entry.changes if change.record == Request.record)
    opened_or_closed = (change for change in changes if None in (change.before, change.after))
    found = ((Request.of(c.after or c.before or {}), bool(c.after)) for c in opened_or_closed)
    return [(request, is_waiting) for request, is_waiting in found if not request.bargain]


def _hidden_rolls(entry: Entry) -> list[str]:
    return [roll for roll, now in new_audiences(entry).items() if not now.admits(PLAYERS)]


def _may_change_sharing(entry: Entry) -> bool:
    """A ruleset file says who sees its currencies, unless the table's settings do."""
    return any(
        change.record == RulesetFile.record
        or (change.record == TableSettings.record and "sharing" in (change.after or ()))
        for change in entry.changes
    )


def _changes_a_kind(entry: Entry) -> bool:
    """The players see nothing of a character who has become an NPC."""
    edits = (change for change in entry.changes if change.before and change.after)
    return any(edit.record == Character.record and "kind" in (edit.after or ()) for edit in edits)
