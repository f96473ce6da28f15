"""Installs the package outside the checkout, and plays the browser evening against it."""

import io
import json
import os
import sys
from urllib.request import urlopen
from zipfile import ZipFile

import pytest

from tests import harness
from tests.install.project import ROOT, copy_project, run

PINS = ROOT / "requirements.txt"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("source") / "tablewarden")


def wheel(project):
    """Built from the source archive, so that is checked too."""
    run("uv", "build", "--python", sys.executable, cwd=project)
    return next(project.glob("dist/*.whl"))


def git_url(project):
    if not (project / ".git").exists():
        git = ["git", "-C", project, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        run(*git, "init")
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "--message", "Test")
    return f"git+{project.as_uri()}"


def pip(python, package, home):
    run(python, "-m", "venv", home)
    run(home / "bin/python", "-m", "pip", "install", package)
    return home / "bin/tablewarden"


def uv(python, package, home):
    places = {"UV_TOOL_DIR": str(home / "tools"), "UV_TOOL_BIN_DIR": str(home / "bin")}
    run("uv", "tool", "install", "--python", python, "-c", PINS, package, env=os.environ | places)
    return home / "bin/tablewarden"


def this_python():
    return sys.executable


def newest_python():
    listing = ["uv", "python", "list", "cpython", "--only-installed", "--output-format", "json"]
    newest = json.loads(run(*listing))[0]
    if newest["version_parts"]["minor"] <= sys.version_info.minor:
        pytest.skip("no newer Python is installed")
    return newest["path"]


@pytest.mark.parametrize("python", [this_python, newest_python])
@pytest.mark.parametrize("installer", [uv, pip])
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_package_plays_an_evening(
    source, installer, python, project, tmp_path, full, monkeypatch
):
    if not full and (source, installer, python) != (wheel, uv, this_python):
        pytest.skip("runs with --full")
    monkeypatch.chdir(tmp_path)
    program = installer(python(), source(project), tmp_path / "Zoë's programs")
    print(run(program.resolve().with_name("python"), "--version"))

    monkeypatch.setattr(harness, "PROGRAM", str(program))
    assert "install-module" in run(program, "--help")  # Imports every command.
    with harness.ServiceProcess(tmp_path / "service") as service:
        manifest = json.load(urlopen(f"http://{service.address}/module.json"))
        ZipFile(io.BytesIO(urlopen(manifest["download"]).read())).extractall("module")

    installed = {
        "TABLEWARDEN_TEST_PROGRAM": str(program),
        "TABLEWARDEN_TEST_MODULE": str(tmp_path / "module"),
    }
    evening = [f"{ROOT}/tests/browser/test_evening.py", "-k", "test_an_evening_of_surges and 14"]
    scratch = ["--basetemp", tmp_path / "evening", "-p", "no:cacheprovider"]
    printed = run(sys.executable, "-m", "pytest", *evening, *scratch, env=os.environ | installed)
    assert " 1 passed" in printed
