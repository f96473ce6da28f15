"""The first code that the built program runs: what differs for want of an installed Python."""

import os
import runpy
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import certifi

from tablewarden.service.cli.program import main

HOUR = 60 * 60


def keep_unpacked_files() -> None:
    """One file unpacks itself into the temporary folder, where systems delete what looks old."""
    while True:
        time.sleep(HOUR)
        for path in Path(__file__).parent.rglob("*"):
            with suppress(OSError):  # Windows refuses for a library in use, and keeps it anyway.
                os.utime(path)


if sys.platform != "win32":  # OpenSSL would look where the build machine keeps its certificates.
    os.environ.setdefault("SSL_CERT_FILE", certifi.where())

match sys.argv[1:]:
    case ["-P", "-m", module]:  # The service starts `sys.executable` to render a long report.
        runpy.run_module(module, run_name="__main__")
    case _:
        if sys.platform != "darwin":
            threading.Thread(target=keep_unpacked_files, daemon=True).start()
        main()
