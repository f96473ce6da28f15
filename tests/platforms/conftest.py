"""What differs by operating system. These tests run on any, against Python and the program."""

import sys

import pytest


@pytest.fixture(params=["python", "program"])
def command(request, temporary_folder):
    """The words that stand for `tablewarden`."""
    if request.param == "program":
        return [str(request.getfixturevalue("program"))]
    return [sys.executable, "-m", "tablewarden.service"]


@pytest.fixture
def home(tmp_path):
    """With letters from outside Windows' Western code page too, and signs that a URL escapes."""
    return tmp_path / "Zoë Wałęsa’s files #1 (100%)"


@pytest.fixture
def temporary_folder(tmp_path, monkeypatch):
    """The program unpacks itself there, and a kill leaves those files behind."""
    (folder := tmp_path / "Wałęsa’s temp").mkdir()
    for variable in ("TMPDIR", "TMP"):
        monkeypatch.setenv(variable, str(folder))
