"""Notices that send the GM to one of the service's pages, and go once that is no longer needed."""

from typing import Literal

from tablewarden.rules.command import Command
from tablewarden.rules.commands.notices import post
from tablewarden.rules.model import Notice
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Note

Reminder = Literal["recap", "discord"]
"""A notice's topic, which is also the name of the page that deals with it."""


class Remind(Command, do="notice.remind", label="Reminder"):
    """Replaces the topic's notice. It is no part of play, so it takes no line of any log."""

    topic: Reminder
    text: Note = ""
    """Without any, the notice is only removed."""

    def apply(self, tx: Transaction) -> None:
        standing = [notice for notice in tx.all(Notice) if notice.topic == self.topic]
        if [notice.text for notice in standing] == [self.text]:
            return
        for notice in standing:
            tx.remove(notice)
        if self.text:
            post(tx, self.topic, self.text)
