"""Runs this folder's other tests in Windows Python, from Linux."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

PYTHON = shlex.split(os.environ.get("TABLEWARDEN_TEST_WINE", ""))

pytestmark = [
    pytest.mark.full_only,
    pytest.mark.skipif(not PYTHON, reason="TABLEWARDEN_TEST_WINE names no Windows Python"),
]


def test_they_pass_under_wine():
    folder = f"Z:{Path(__file__).parent}"  # Wine's drive for Linux's own files.
    # PyInstaller cannot build from that drive, so the program must be there already.
    chosen = "python or program" if "TABLEWARDEN_TEST_BUILT" in os.environ else "python"
    options = ["--full", "-p", "no:cacheprovider", "-k", f"({chosen}) and not test_wine"]
    done = subprocess.run([*PYTHON, "-m", "pytest", folder, *options], capture_output=True)

    assert done.returncode == 0, done.stdout.decode(errors="replace")
    assert b"platform win32" in done.stdout
