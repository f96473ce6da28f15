"""Operational logs, on standard error or in a file: for people on a terminal, else JSON."""

import atexit
import logging
import os
import queue
import shutil
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TextIO, cast

import structlog

MAX_WAITING = 10_000
"""Lines that wait for a reader who has stopped, before more are dropped."""
GATHER_SECONDS = 0.1
"""Waking the thread costs more than a line does, so a busy service lets lines gather."""
EXIT_SECONDS = 1
FILE_BYTES = 2 * 2**20
OLDER_FILES = 3

log = structlog.get_logger()


class RotatedFile:
    """A log file that is set aside when it is full. Only the newest few are kept."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        self._handler = RotatingFileHandler(
            path, maxBytes=FILE_BYTES, backupCount=OLDER_FILES, encoding="utf-8"
        )
        self._handler.terminator = ""
        self._handler.rotator = self._set_aside

    @staticmethod
    def _set_aside(full: str, older: str) -> None:
        """Windows cannot rename a file that a viewer or a virus scanner has open."""
        shutil.copyfile(full, older)
        os.truncate(full, 0)

    def isatty(self) -> bool:
        return False

    def write(self, text: str) -> None:
        self._handler.emit(logging.makeLogRecord({"msg": text}))

    def close(self) -> None:
        self._handler.close()


def _duplicate(stream: TextIO | None) -> TextIO:
    """The interpreter flushes `stream` at exit, which would wait for a thread stuck inside it."""
    return os.fdopen(
        os.dup(stream.fileno()) if stream else os.open(os.devnull, os.O_WRONLY),
        "w",
        buffering=1,
        encoding=stream.encoding if stream else "utf-8",
        errors=stream.errors if stream else "replace",
    )


class BackgroundStream:
    """Writes on a thread of its own, so that a stream that is full or unread never stops play."""

    def __init__(self, stream: TextIO | RotatedFile | None) -> None:
        """`stream` is None if the program was started without it."""
        self._lines = queue.SimpleQueue[str | None]()
        self._dropped, self._finishing = 0, threading.Event()
        self._file = stream if isinstance(stream, RotatedFile) else _duplicate(stream)
        self._thread = threading.Thread(target=self._drain, name="output", daemon=True)
        self._thread.start()
        atexit.register(self._finish)

    def isatty(self) -> bool:
        return self._file.isatty()

    def write(self, text: str) -> None:
        if self._lines.qsize() < MAX_WAITING:
            self._lines.put(text)
        else:
            self._dropped += 1

    def flush(self) -> None:
        """Each line is flushed when its turn comes."""

    def _drain(self) -> None:
        while (text := self._lines.get()) is not None:
            with suppress(OSError):
                self._file.write(text)
            if self._lines.empty():
                if self._dropped:
                    dropped, self._dropped = self._dropped, 0
                    log.warning("log lines dropped", count=dropped)
                self._finishing.wait(GATHER_SECONDS)
        with suppress(OSError):
            self._file.close()

    def _finish(self) -> None:
        self._lines.put(None)
        self._finishing.set()
        self._thread.join(EXIT_SECONDS)


def configure_logs(file: Path | None = None) -> None:
    """From here on, nothing that the process prints or logs can block or fail."""
    outputs = (sys.stdout, RotatedFile(file) if file else sys.stderr)
    sys.stdout, stream = (cast(TextIO, BackgroundStream(each)) for each in outputs)
    render: list[structlog.typing.Processor] = [
        structlog.dev.ConsoleRenderer(
            colors=False, exception_formatter=structlog.dev.plain_traceback
        )
    ]
    if not stream.isatty():
        render = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    processors: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    structlog.configure(
        processors=[*processors, *render],
        logger_factory=structlog.WriteLoggerFactory(stream),
        cache_logger_on_first_use=True,
    )

    libraries = logging.StreamHandler(stream)  # aiohttp and asyncio report through `logging`.
    formatter = structlog.stdlib.ProcessorFormatter
    libraries.setFormatter(
        formatter(processors=[formatter.remove_processors_meta, *processors, *render])
    )
    logging.basicConfig(handlers=[libraries])
    logging.captureWarnings(True)
