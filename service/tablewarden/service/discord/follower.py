"""One table's posting. It belongs to the service, and goes on while the table is closed."""

import asyncio

from tablewarden.rules import MAX_NOTE, Entry, Remind, Reminder
from tablewarden.service.discord.entries import matters
from tablewarden.service.discord.post_queue import PostQueue
from tablewarden.service.discord.sender import Sender
from tablewarden.service.discord.store import CHANNELS, Store
from tablewarden.service.discord.worker import Worker
from tablewarden.service.review.runner import ReportRunner
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.registry import TableRegistry


class Follower:
    def __init__(self, table: str, registry: TableRegistry, reports: ReportRunner) -> None:
        self.queue, self._registry = PostQueue(registry.folder, table), registry
        senders = (Sender(self.queue, channel, reports, self.wake) for channel in CHANNELS)
        steps = (self._remind, *(sender.step for sender in senders))
        self._workers = [Worker(table, step) for step in steps]

    def on_entry(self, entry: Entry) -> None:
        """Play waits for this, so it only notes that there is work."""
        if matters(entry):
            self.queue.is_behind = True
            self.wake()

    def wake(self) -> None:
        if self.queue.path.exists() and self.queue.ledger.exists():
            for worker in self._workers:
                worker.wake()

    async def close(self) -> None:
        await asyncio.gather(*(worker.close() for worker in self._workers))

    async def _remind(self) -> None:
        for topic, text in (await self.queue.change(_new_reminders)).items():
            async with self._registry.use(self.queue.table) as live:
                try:
                    # A service that stops must not cancel a commit that is under way.
                    await asyncio.shield(live.table.submit(Remind(topic=topic, text=text)))
                except StorageError as error:
                    live.fail(error)
                    raise
            await self.queue.change(_note_reminded, topic, text)


def _new_reminders(store: Store) -> dict[Reminder, str]:
    """What the GM has yet to be told. An empty text takes a reminder back."""
    state = store.state
    due: dict[Reminder, str] = {"recap": "", "discord": _trouble(store)[:MAX_NOTE]}
    if state.unposted:
        due["recap"] = (
            f"Game session {state.unposted.session} has ended. "
            "Its recap goes to Discord once you have seen it and added your words."
        )
    return {topic: text for topic, text in due.items() if state.reminded.get(topic, "") != text}


def _trouble(store: Store) -> str:
    state = store.state
    if gone := [channel for channel, webhook in state.webhooks.items() if webhook.gone]:
        return " ".join(map(state.stopped_text, gone))
    failed = store.latest("failed", 1)
    return f"A post has failed: “{failed[0].title}” {failed[0].failure}" if failed else ""


def _note_reminded(store: Store, topic: Reminder, text: str) -> None:
    store.state.reminded[topic] = text
