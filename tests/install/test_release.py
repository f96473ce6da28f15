"""The commands of `python -m release`, and the workflow that calls them."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from zipfile import ZipFile

import pytest

from release import libraries, smoke
from tests.install.project import ROOT, run

WORKFLOW = ROOT / ".github/workflows/release.yml"
RELEASE = [sys.executable, "-m", "release"]


def release(*arguments, repository=""):
    return run(*RELEASE, *arguments, cwd=ROOT, env=os.environ | {"GITHUB_REPOSITORY": repository})


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_passes_the_workflow():
    assert run("actionlint", WORKFLOW, cwd=ROOT) == ""


def test_the_workflow_calls_every_command_and_no_other():
    commands = re.findall(r"(?m)^  (\w+)  ", release("--help").partition("Commands:")[2])

    assert set(re.findall(r"run: python -m release (\w+)", WORKFLOW.read_text())) == set(commands)


def test_the_manifest_names_this_release_and_updates_from_the_latest(tmp_path):
    release("module", "--dist", tmp_path, repository="owner/name")
    manifest = json.loads((tmp_path / "module.json").read_bytes())
    releases = "https://github.com/owner/name/releases"

    assert manifest["download"] == f"{releases}/download/v{version('tablewarden')}/module.zip"
    assert manifest["manifest"] == f"{releases}/latest/download/module.json"
    assert json.loads(ZipFile(tmp_path / "module.zip").read("module.json")) == manifest


def test_a_tag_of_another_version_is_not_published():
    done = subprocess.run([*RELEASE, "publish", "v0.0.0"], cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 2
    assert "The tag is v0.0.0" in done.stderr


def test_every_library_of_the_program_has_a_licence_and_none_is_a_test_tool():
    needed = libraries.needed("tablewarden")
    text = libraries.licences(needed.values(), [])

    assert "SIL OPEN FONT LICENSE" in text and "PYTHON SOFTWARE FOUNDATION" in text
    assert {"aiohttp", "multidict"} <= needed.keys()
    assert {"mypy", "rich", "pytest"} <= set(libraries.other_packages(needed))


@pytest.mark.full_only
def test_the_wheel_passes_its_smoke_test(tmp_path):
    assert "Built and tried" in release("wheel", "--dist", tmp_path)


@pytest.mark.full_only
def test_the_program_passes_its_smoke_test(program, tmp_path):
    smoke.try_program(program, tmp_path)
