"""What a GM sees and does on the Discord page. A refusal is a `DiscordError`."""

import time
from typing import NamedTuple

from tablewarden.rules import duration
from tablewarden.service.discord import recaps
from tablewarden.service.discord.address import Address, DiscordError
from tablewarden.service.discord.client import Client, RequestError
from tablewarden.service.discord.entries import move_cursor_to_end
from tablewarden.service.discord.post_queue import PostQueue
from tablewarden.service.discord.store import Channel, Choices, Post, State, Store, Webhook
from tablewarden.service.review.markdown import escape_markdown
from tablewarden.service.review.request import ReportRequest
from tablewarden.service.storage.ledger import Ledger

MOST_LISTED = 20
"""Posts of each status."""

GREETINGS: dict[Channel, str] = {
    "players": "Tablewarden can post here for the players of **{table}**.",
    "gm": "Tablewarden can tell the GM of **{table}** here when a request is waiting.",
}


class Overview(NamedTuple):
    state: State
    posts: list[Post]
    """Those that failed, then those that wait, then those that were sent. Newest first in each."""
    waiting: int


def overview(store: Store) -> Overview:
    listed = (store.latest(status, MOST_LISTED) for status in ("failed", "waiting", "sent"))
    return Overview(store.state, [post for each in listed for post in each], store.count("waiting"))


# Webhooks


async def test(queue: PostQueue, channel: Channel, pasted: str, table_name: str, zone: str) -> None:
    """Posts a greeting, and keeps the address if that works. Without one, it tests the old one."""
    state = await queue.change(lambda store: store.state)
    old = state.webhooks.get(channel)
    address = old.address if old and not pasted.strip() else Address.parse(pasted)
    same = old if old and old.address == address else None
    if same and same.limited_until > time.time():
        raise _slow_down(same.limited_until)
    client = Client(address, same.forum_post if same else "")
    try:
        name, channel_id = await client.describe()
        _check_apart(state, channel, channel_id)
        await client.post(GREETINGS[channel].format(table=escape_markdown(table_name)), table_name)
    except RequestError as error:
        if error.outcome == "limited" and client.limited_until:
            raise _slow_down(client.limited_until) from None
        raise
    webhook = Webhook(address=address, name=name, channel_id=channel_id)
    webhook.forum_post, webhook.limited_until = client.forum_post, client.limited_until
    await queue.change(_connect, queue, channel, webhook, zone)


def _slow_down(until: float) -> DiscordError:
    wait = duration(int(until - time.time()) + 1)
    return DiscordError(f"Discord asks for a pause. Try again in {wait}.")


def _check_apart(state: State, channel: Channel, channel_id: str) -> None:
    others = (webhook for name, webhook in state.webhooks.items() if name != channel)
    if any(webhook.channel_id == channel_id for webhook in others):
        raise DiscordError(
            "Both webhooks would post to the same channel, where players could read each other’s "
            "requests. Make the GM’s webhook in a channel that only GMs can see."
        )


def _connect(store: Store, queue: PostQueue, channel: Channel, webhook: Webhook, zone: str) -> None:
    _check_apart(store.state, channel, webhook.channel_id)
    if not store.state.webhooks:
        with Ledger(queue.ledger) as ledger:
            move_cursor_to_end(store, ledger)
    old = store.state.webhooks.get(channel)
    store.state.webhooks[channel], store.state.zone = webhook, zone
    if old and old.address != webhook.address:
        _hand_over(store, channel)


def _hand_over(store: Store, channel: Channel) -> None:
    """A webhook cannot edit another's messages, so it gets only the posts that are not out yet."""
    for post in store.of_channel(channel):
        is_out = len(post.messages) >= max(1, len(post.wanted)) and not post.pressed
        if (post.status == "waiting" or post.problem) and not is_out:
            post.messages, post.doubts = [], 0
            store.put(post)
        else:
            store.forget(post)


def disconnect(store: Store, channel: Channel) -> None:
    store.state.webhooks.pop(channel, None)
    for post in store.of_channel(channel):
        store.forget(post)
    if channel == "players":
        store.state.unposted = None


def choose(store: Store, choices: Choices, zone: str) -> None:
    store.state.choices, store.state.zone = choices, zone
    if choices.recap == "off":
        store.state.unposted = None
    if not choices.play:
        for post in store.of_kind("play", "waiting"):
            if not (post.messages or post.doubts):
                store.forget(post)


def hurry(store: Store) -> None:
    """Cuts short the back-off after a failure."""
    for webhook in store.state.webhooks.values():
        webhook.retry_at = 0


# Posts


def post_recap(store: Store, report: ReportRequest) -> None:
    with Ledger(report.ledger) as ledger:
        recaps.post_for_gm(store, ledger, report)


def remove(store: Store, key: str) -> None:
    if post := store.get(key):
        post.withdraw()
        store.put(post)


def retry(store: Store, key: str) -> None:
    if (post := store.get(key)) and post.problem:
        post.maybe_twice |= post.doubts > 0
        post.problem, post.doubts = "", 0
        store.put(post)


def dismiss(store: Store, key: str) -> None:
    """Settles for what Discord shows. That is remembered, to be corrected and never repeated."""
    if (post := store.get(key)) and post.status == "failed":
        post.parts = [message.text for message in post.messages]
        post.problem, post.doubts, post.stale = "", 0, 0
        post.pressed = post.removed = False
        if post.messages:
            store.put(post)
        else:
            store.forget(post)
