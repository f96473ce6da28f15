"""Makes one channel show what its posts should: oldest first, one message at a time.

Discord has no way to ask whether a webhook's message arrived, nor to make a repeat harmless. So a
message is marked as in doubt before it goes, and one without an answer is sent again.
"""

import random
import time
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

import structlog

from tablewarden.service.discord.client import Client, RequestError
from tablewarden.service.discord.post_queue import PostQueue
from tablewarden.service.discord.store import Channel, Message, Post, Store, Webhook
from tablewarden.service.review.request import ReviewError
from tablewarden.service.review.runner import ReportRunner

FIRST_WAIT = 2.0
LONGEST_WAIT = 300.0
"""Seconds between tries. The wait doubles from the first to the longest."""
MOST_DOUBTS = 3
"""A message that went unanswered this often is set aside, so that copies do not pile up."""

log = structlog.get_logger()


class Job(NamedTuple):
    """The next message of a post that differs from what Discord shows."""

    webhook: Webhook
    post: Post
    place: int
    message: Message | None
    """None if there is none yet."""
    text: str | None
    """None if there should be none."""
    table_name: str


class Sender:
    def __init__(
        self, queue: PostQueue, channel: Channel, reports: ReportRunner, changed: Callable[[], None]
    ) -> None:
        self._queue, self._channel, self._reports, self._changed = queue, channel, reports, changed

    async def step(self) -> float | None:
        found = await self._queue.change(self._take)
        if isinstance(found, Post):
            await self._render(found)
        elif isinstance(found, Job):
            await self._send(found)
        else:
            return found
        self._changed()
        return 0

    def _take(self, store: Store) -> Job | Post | float | None:
        """A job, a recap to render, the seconds to wait, or nothing to do."""
        webhook, post = store.state.webhooks.get(self._channel), store.next_waiting(self._channel)
        if webhook is None or webhook.gone or post is None:
            return None
        if post.needs_rendering:
            return post
        if (wait := webhook.next_try - time.time()) > 0:
            return wait
        pairs = list(enumerate(zip_longest(post.messages, post.wanted)))
        if len(post.messages) > len(post.wanted):
            pairs.reverse()  # The last is deleted first, so that the others keep their places.
        place, message, text = next((n, m, t) for n, (m, t) in pairs if not m or m.text != t)
        if message:
            post.messages[place] = Message(message.id, "")
        else:
            post.doubts += 1
        store.put(post)
        return Job(webhook, post, place, message, text, store.state.table_name)

    async def _render(self, taken: Post) -> None:
        assert taken.ended and taken.recap
        parts, problem = taken.parts, ""
        try:
            parts = await self._reports.players_recap(
                self._queue.ledger, taken.ended.chapter, taken.recap, taken.zone
            )
        except ReviewError as error:
            problem = str(error)

        def record(store: Store) -> None:
            post = store.get(taken.key)
            if post and post.stale == taken.stale:
                post.parts, post.problem = parts, problem
                post.stale = post.stale if problem else 0
                post.pressed &= post.status != "sent"
                store.put(post)

        await self._queue.change(record)

    async def _send(self, job: Job) -> None:
        client = Client(job.webhook.address, job.webhook.forum_post)
        result: Message | RequestError | None
        try:
            result = await _carry_out(job, client)
        except RequestError as error:
            log.warning(
                "discord failed", table=self._queue.table, channel=self._channel, cause=str(error)
            )
            result = error
        await self._queue.change(self._record, job, client, result)

    def _record(
        self, store: Store, job: Job, client: Client, result: Message | RequestError | None
    ) -> None:
        webhook, post = store.state.webhooks.get(self._channel), store.get(job.post.key)
        if webhook is None or webhook.address != job.webhook.address:
            return
        webhook.forum_post = client.forum_post or webhook.forum_post
        webhook.limited_until = client.limited_until
        if isinstance(result, RequestError):
            _note_failure(store, self._channel, result, has_wait=bool(client.limited_until))
        else:
            webhook.problem, webhook.failures = "", 0
        if post:
            _update(post, job, result)
            store.put(post)


async def _carry_out(job: Job, client: Client) -> Message | None:
    """Returns the message as it now is, or None once it is deleted."""
    message, text = job.message, job.text
    if text is None:
        if message and message.id:
            await client.delete(message.id)
        return None
    if message and message.id:
        try:
            await client.edit(message.id, text)
            return Message(message.id, text)
        except RequestError as error:
            if error.outcome != "missing":
                raise
    if message and not job.post.pressed:
        return Message("", text)
    if job.post.doubts > 1:
        await _check_answering(client)
    return Message(await client.post(text, job.table_name), text)


async def _check_answering(client: Client) -> None:
    """While Discord is slow, each try might add a copy. This request can add none."""
    try:
        await client.describe()
    except RequestError as error:
        if error.outcome == "unanswered":
            error.outcome = "failed"
        raise


def _update(post: Post, job: Job, result: Message | RequestError | None) -> None:
    if isinstance(result, RequestError):
        if job.message is None and result.outcome != "unanswered":
            post.doubts = max(0, post.doubts - 1)
        if result.outcome in ("refused", "missing"):
            post.problem = str(result)
        elif post.doubts >= MOST_DOUBTS and result.outcome == "unanswered":
            post.problem = "Discord never confirmed it. Look in the channel before you try again."
        return
    if job.message is None:
        post.maybe_twice, post.doubts = post.maybe_twice or post.doubts > 1, 0
    post.messages[job.place : job.place + 1] = [result] if result else []
    post.pressed &= post.status != "sent"


def _note_failure(store: Store, channel: Channel, error: RequestError, has_wait: bool) -> None:
    webhook = store.state.webhooks[channel]
    if error.outcome in ("refused", "missing"):
        webhook.problem, webhook.failures = "", 0
        return
    webhook.problem = str(error)
    if error.outcome == "gone":
        webhook.gone = True
        _warn_in_other_channel(store, channel)
    elif not (error.outcome == "limited" and has_wait):
        wait = min(FIRST_WAIT * 2 ** min(webhook.failures, 20), LONGEST_WAIT)
        webhook.retry_at = time.time() + wait * random.uniform(0.75, 1)
        webhook.failures += 1


def _warn_in_other_channel(store: Store, channel: Channel) -> None:
    """Between games, the GM is more likely to be in Discord than in Foundry."""
    if channel == "players" and "gm" in store.state.webhooks and store.state.cursor:
        text, now = store.state.stopped_text("players"), time.time()
        entry = store.state.cursor.number
        post = Post(key=f"warning:{now}", channel="gm", kind="warning", at=now, entry=entry)
        post.title, post.parts = text, [text]
        store.put(post)
