"""When a game session's recap is posted, rendered again or taken back. Everything here blocks."""

import time
from collections.abc import Iterator

from tablewarden.rules import PLAYERS, Entry
from tablewarden.service.discord.address import DiscordError
from tablewarden.service.discord.store import Ended, Message, Post, Store
from tablewarden.service.review.reader import Reader
from tablewarden.service.review.request import Recap, ReportRequest
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import Chapter
from tablewarden.service.tables.followers import ends_session


def on_end(store: Store, ledger: Ledger, entry: Entry) -> None:
    choice = store.state.choices.recap
    if choice == "off" or "players" not in store.state.webhooks:
        return
    ended = next((each for each in _ended(ledger) if each.first < entry.number), None)
    if not (ended and _is_ended_by(ended, entry)):  # It has since been undone.
        return
    if choice == "ask":
        store.state.unposted = ended
    else:
        post = store.get(ended.key)
        _post(store, ended, (post and post.recap) or Recap(timeline=False))


def post_for_gm(store: Store, ledger: Ledger, report: ReportRequest) -> None:
    """A game session has one recap, so a second press edits the first. Raises `DiscordError`."""
    if "players" not in store.state.webhooks:
        raise DiscordError(
            "Connect the players’ channel first. What you wrote is kept on the Export page."
        )
    ended = next((each for each in _ended(ledger) if each.chapter == report.chapter), None)
    if ended is None:
        raise DiscordError(
            "Only a game session that has ended can be posted. "
            "What you wrote is kept on the Export page."
        )
    store.state.zone = report.zone
    _post(store, ended, report.recap, pressed=True)


def _post(store: Store, ended: Ended, recap: Recap, pressed: bool = False) -> None:
    post = store.get(ended.key)
    if post is None or post.status == "withdrawn":
        post = Post(
            key=ended.key, channel="players", kind="recap", at=time.time(), entry=ended.last
        )
        store.forget(post)  # It takes a new place, at the end of the queue.
    post.title = f"The recap of game session {ended.session}"
    post.ended, post.recap, post.zone = ended, recap, store.state.zone
    post.pressed, post.removed, post.problem = pressed, False, ""
    post.messages = [each if each.id else Message("", "") for each in post.messages]
    post.stale += 1
    store.put(post)
    if (unposted := store.state.unposted) and unposted.key == ended.key:
        store.state.unposted = None


def on_undo(store: Store, ledger: Ledger, undone: Entry) -> None:
    if not ends_session(undone):
        _refresh(store, ledger, undone.number, undone.number)
        return
    if (unposted := store.state.unposted) and _is_ended_by(unposted, undone):
        store.state.unposted = None
    for post, ended in _posted(store, ledger):
        if _is_ended_by(ended, undone):
            post.withdraw()
            store.put(post)


def on_hiding(store: Store, ledger: Ledger, first: int) -> None:
    """The players may see more or less of the play since entry `first`."""
    _refresh(store, ledger, first, ledger.last())
    latest = next(Reader(ledger, PLAYERS).spans())
    # A restore has opened its game session again, so there is no recap to put in its place.
    if latest.heading.ongoing and (post := store.get(_key(latest.chapter))):
        post.withdraw()
        store.put(post)


def _refresh(store: Store, ledger: Ledger, first: int, last: int) -> None:
    """Has the recaps that tell of any of these entries rendered again."""
    for post, ended in _posted(store, ledger):
        if ended.first <= last and first <= ended.last:
            post.stale += 1
            post.problem = ""
            store.put(post)


def on_restore(store: Store, ledger: Ledger) -> None:
    """Another game session may now have the number of one that is gone."""
    if (unposted := store.state.unposted) and not _is_in(ledger, unposted):
        store.state.unposted = None
    for post in store.of_kind("recap"):
        if not (post.ended and _is_in(ledger, post.ended)):
            post.stale = 0
        elif not post.messages:
            post.stale += 1  # The restored ledger may share less.
        store.put(post)


def _posted(store: Store, ledger: Ledger) -> Iterator[tuple[Post, Ended]]:
    """Each with its game session, which may have ended at another entry since a restore."""
    for post in store.of_kind("recap"):
        if post.removed or not post.ended:
            continue
        ended: Ended | None = post.ended
        if not _is_in(ledger, post.ended):
            ended = next((each for each in _ended(ledger) if each.key == post.key), None)
        if ended:
            post.ended = ended
            yield post, ended


def _key(chapter: Chapter) -> str:
    return f"recap:{chapter.first}:{chapter.at}"


def _is_in(ledger: Ledger, ended: Ended) -> bool:
    return any(entry.at == ended.at for entry in ledger.entries(ended.last, ended.last))


def _is_ended_by(ended: Ended, entry: Entry) -> bool:
    """One that was left open is ended by the entry that starts the next."""
    return ended.first < entry.number <= ended.last + 1


def _ended(ledger: Ledger) -> Iterator[Ended]:
    """Newest first."""
    for span in Reader(ledger, PLAYERS).spans():
        chapter = span.chapter
        if chapter.session is not None and not span.heading.ongoing:
            (last,) = ledger.entries(span.last, span.last)
            yield Ended(
                key=_key(chapter),
                chapter=chapter.number,
                session=chapter.session,
                first=chapter.first,
                last=last.number,
                at=last.at,
            )
