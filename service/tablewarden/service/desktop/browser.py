"""Opening a link in the GM's browser."""

import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

HANDOVER_SECONDS = 5
LIBRARIES = "LD_LIBRARY_PATH"


def open_in_browser(link: str) -> bool:
    """False if there is no browser. Some hold the call until they are closed."""
    results: list[bool] = []
    opening = threading.Thread(target=lambda: results.append(webbrowser.open(link)), daemon=True)
    with system_libraries():
        opening.start()
        opening.join(HANDOVER_SECONDS)
    return all(results)


@contextmanager
def system_libraries() -> Iterator[None]:
    """PyInstaller puts the program's libraries first, and a browser needs its own."""
    unpacked = getattr(sys, "_MEIPASS", None)
    with ExitStack() as afterwards:
        if unpacked and sys.platform == "win32":
            import ctypes

            ctypes.windll.kernel32.SetDllDirectoryW(None)
            afterwards.callback(ctypes.windll.kernel32.SetDllDirectoryW, unpacked)
        elif unpacked and LIBRARIES in os.environ:
            afterwards.callback(os.environ.update, {LIBRARIES: os.environ[LIBRARIES]})
            os.environ[LIBRARIES] = os.environ.get(f"{LIBRARIES}_ORIG", "")
        yield
