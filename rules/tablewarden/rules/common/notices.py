"""Things that the GM should know: written to the ledger, and perhaps kept in the queue."""

from itertools import count

from pydantic import Field

from tablewarden.rules.core.commands import Command
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Notice, Topic
from tablewarden.rules.sight import GM_ONLY
from tablewarden.rules.values import Id, Note

MAX_NOTICES = 100
"""Of one topic. Older ones leave the queue, and stay in the log."""


def post(play: Play, topic: Topic, text: str, who: str | None = None) -> None:
    """Puts a notice in the GM's queue. A repeat adds nothing, and a new map replaces the last."""
    alike = [each for each in play.all(Notice) if each.topic == topic and topic != "to_play"]
    alike.sort(key=lambda notice: notice.entry, reverse=True)
    for place, notice in enumerate(alike, 1):
        if notice.text == text or topic == "map" or place >= MAX_NOTICES:
            play.remove(notice)
    ids = (f"notice-{play.entry}-{n}" if n else f"notice-{play.entry}" for n in count())
    id = next(id for id in ids if not play.get(Notice, id))
    play.add(Notice(id=id, topic=topic, text=text, entry=play.entry, who=who))


def tell_gm(play: Play, topic: Topic, text: str) -> None:
    play.log("", text, to=GM_ONLY)
    post(play, topic, text)


class Report(Command, do="notice.post", label="Notice"):
    topic: Topic
    text: Note
    queue: bool = True
    routine: bool = False
    """It is for the review alone, and takes no line of the panel's log."""

    def play(self, play: Play) -> None:
        play.log("", self.text, to=GM_ONLY)
        if self.queue:
            post(play, self.topic, self.text)


class Dismiss(Command, do="notice.dismiss", label="Dismiss"):
    notice: Id

    def play(self, play: Play) -> None:
        notice = play.the(Notice, self.notice)
        play.remove(notice)
        if notice.topic == "to_play":
            play.log(notice.who or "", f"Played: {notice.text}", to=GM_ONLY)


class WriteNote(Command, do="note", label="Private note"):
    """Its note, like that of any command without a character, is for GMs only."""

    note: Note = Field(title="For GMs only", min_length=1)

    def play(self, play: Play) -> None:
        pass
