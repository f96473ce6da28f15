"""Opening a link in the GM's browser."""

import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

HANDOVER_SECONDS = 5
LIBRARIES = "LD_LIBRARY_PATH"


def open_in_browser(link: str) -> bool:
    """False if there is no browser. Some hold the call until they are closed."""
    results: list[bool] = []
    opening = threading.Thread(target=lambda: results.append(webbrowser.open(link)), daemon=True)
    with _system_libraries():
        opening.start()
        opening.join(HANDOVER_SECONDS)
    return all(results)


@contextmanager
def _system_libraries() -> Iterator[None]:
    """On Linux, PyInstaller puts the program's libraries first, and a browser needs its own."""
    if not (getattr(sys, "frozen", False) and LIBRARIES in os.environ):
        yield
        return
    ours, os.environ[LIBRARIES] = os.environ[LIBRARIES], os.environ.get(f"{LIBRARIES}_ORIG", "")
    try:
        yield
    finally:
        os.environ[LIBRARIES] = ours
