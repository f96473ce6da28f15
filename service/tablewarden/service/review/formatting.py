"""Times in the reader's zone, and users' text for places that have no escaping of their own."""

import re
import time
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(line: str) -> str:
    """Without anything that a terminal would obey."""
    return _CONTROLS.sub("", line.expandtabs(4))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


class Zone:
    """Falls back on this computer's zone. Whichever it is, every edition names it."""

    def __init__(self, name: str = "") -> None:
        self.info: ZoneInfo | None = None
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            self.info = ZoneInfo(name)

    def _local(self, at: float) -> datetime:
        """In this computer's zone, it has no offset until `astimezone` looks that up."""
        return datetime.fromtimestamp(at, self.info)

    def name(self, at: float) -> str:
        if self.info:
            return self.info.key
        local = time.localtime(at)
        if not local.tm_gmtoff:
            return "UTC"
        offset = time.strftime("%z", local)
        return f"{local.tm_zone} (UTC{offset[:-2]}:{offset[-2:]})"

    def iso(self, at: float) -> str:
        return self._local(at).astimezone(self.info).isoformat(timespec="seconds")

    def stamp(self, at: float) -> str:
        """As spreadsheets read it."""
        return self._local(at).replace(tzinfo=None).isoformat(" ", "seconds")

    def time(self, at: float) -> str:
        return f"{self._local(at):%H:%M}"

    def date(self, at: float) -> str:
        local = self._local(at)
        return f"{local:%A} {local.day} {local:%B %Y}"

    def day(self, at: float) -> str:
        local = self._local(at)
        return f"{local.day} {local:%b %Y}"

    def when(self, start: float, end: float) -> str:
        if lasts_days(start, end):
            return f"{self.day(start)} to {self.day(end)}"
        times = dict.fromkeys((self.time(start), self.time(end)))
        return f"{self.date(start)}, {' to '.join(times)}"


def lasts_days(start: float, end: float) -> bool:
    return end - start > 18 * 3600
