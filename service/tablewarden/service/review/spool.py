"""Keeps a long chapter's moments on disk, so that memory does not grow with it."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator

from tablewarden.service.review.model import Moment

RECENT = 2_000
"""This many stay in memory, where a later entry can still link them to itself."""


def spooled(moments: Iterable[Moment]) -> Iterable[Moment]:
    """Takes them all. The result can be read any number of times, and is a list if it is short."""
    recent: list[Moment] = []
    spool = None
    for moment in moments:
        recent.append(moment)
        if len(recent) == 2 * RECENT:
            spool = spool or _Spool()
            spool.write(recent[:RECENT])
            del recent[:RECENT]
    if spool is None:
        return recent
    spool.write(recent)
    return spool


class _Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._starts: list[int] = []
        weakref.finalize(self, self._file.close)

    def write(self, moments: list[Moment]) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(moments, self._file)

    def __iter__(self) -> Iterator[Moment]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
