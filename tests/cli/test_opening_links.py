"""The packaged program's own libraries must not reach the browser that it opens."""

import os
import sys
import webbrowser

import pytest
from click.testing import CliRunner

from tablewarden.service.cli.tables import console
from tablewarden.service.storage.folder import Folder


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such variable")
def test_the_dashboard_opens_with_the_systems_libraries(tmp_path, monkeypatch):
    Folder(tmp_path).create_table("The Vale")
    monkeypatch.setattr(sys, "_MEIPASS", "/packaged", raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", "/packaged")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "/system")
    seen = []
    monkeypatch.setattr(webbrowser, "open", lambda _: seen.append(os.environ["LD_LIBRARY_PATH"]))

    CliRunner().invoke(console, ["--data", str(tmp_path), "--open"])

    assert seen == ["/system"]
