"""The ids by which links name entries.

A GM's is the entry's number. That would tell players how much they cannot read, so theirs is its
*key*, which is made of its chapter and time. Neither changes, whatever is played or hidden later.
"""

from bisect import bisect_left

from tablewarden.rules import Entry
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import Chapter


class EntryKeys:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._chapters: list[Chapter] = []
        """Newest first, as far back as was needed."""
        self._previous = (0, -1.0, 0)
        """The number, time and `_ties` of the last one in a run of entries."""

    def following(self, entry: Entry) -> str:
        """The same as `of`, and quicker for one entry after another."""
        number, at, ties = self._previous
        if entry.number != number + 1:
            ties = self._ties(entry)
        else:
            ties = ties + 1 if entry.at == at else 0
        self._previous = (entry.number, entry.at, ties)
        return self._key(entry, ties)

    def of(self, entry: Entry) -> str:
        return self._key(entry, self._ties(entry))

    def _key(self, entry: Entry, ties: int) -> str:
        key = f"{self._chapter(entry.number)}-{round(entry.at * 10**6):x}"
        return f"{key}-{ties}" if ties else key

    def _ties(self, entry: Entry) -> int:
        """How many entries just before it have the same time, as a coarse clock gives."""
        number = entry.number - 1
        while any(earlier.at == entry.at for earlier in self._ledger.entries(number, number)):
            number -= 1
        return entry.number - 1 - number

    def _chapter(self, number: int) -> int:
        if not self._chapters or self._chapters[-1].first > number:
            self._chapters = []
            for chapter in self._ledger.chapters_backwards():
                self._chapters.append(chapter)
                if chapter.first <= number:
                    break
        return self._chapters[bisect_left(self._chapters, -number, key=lambda c: -c.first)].number


def chapter_of(key: str) -> int | None:
    chapter, dash, _ = key.partition("-")
    return int(chapter) if dash and chapter.isdecimal() else None
