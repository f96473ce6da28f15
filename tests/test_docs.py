"""Runs the manual. `docs/contributing.md` says which blocks run, and how."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import jsonschema
import pytest
from markdown_it import MarkdownIt

from tablewarden.service.cli import COMMANDS, main
from tablewarden.service.demo import script, surges
from tablewarden.service.storage.folder import Folder
from tests.install.project import ROOT, copy_project, run
from tests.install.proxies import free_port
from tests.test_protocol import schema

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SERVES = re.compile(r"tablewarden (start|serve|demo)")
CI = (ROOT / ".ci/run").read_text()


def tokens(page):
    return MarkdownIt().parse(page.read_text("utf-8"))


def steps(page):
    """Pairs of a kind and its text: a shell command, a script, a frame or a file to save."""
    blocks = {}
    for block in (token for token in tokens(page) if token.type == "fence"):
        blocks[block.info] = block.content
        match block.info:
            case "sh":
                lines = re.sub(r"(?m)(^| )#.*", "", block.content.replace("\\\n", " "))
                for command in filter(None, map(str.strip, re.split(r"\n|&&", lines))):
                    file = Path(shlex.split(command)[-1])
                    if content := blocks.get(file.suffix[1:]):
                        yield file, content
                    if f"\nstep {command}" not in CI:
                        yield "sh", command
            case "python":
                yield "python", block.content
            case "json" if '"type"' in block.content:
                yield "frame", block.content


class Reader(ExitStack):
    """Someone at a terminal, with a home folder of their own."""

    def __init__(self, home):
        super().__init__()
        self.folder, self.port = Folder(home / "data"), str(free_port())
        self.project, self.service = copy_project(home / "tablewarden"), None
        self.table = asyncio.run(script.perform(surges.script(), self.folder))
        (home / "foundry/Data").mkdir(parents=True)
        self.settings = os.environ | {
            "PATH": os.pathsep.join([f"{home}/bin", f"{sys.prefix}/bin", os.environ["PATH"]]),
            "BROWSER": "true",
            "TABLEWARDEN_DATA": str(self.folder.root),
            "TABLEWARDEN_FOUNDRY_DATA": f"{home}/foundry",
            "TABLEWARDEN_PORT": self.port,
            "UV_TOOL_DIR": f"{home}/tools",
            "UV_TOOL_BIN_DIR": f"{home}/bin",
            "UV_PYTHON": sys.executable,
            "UV_PROJECT_ENVIRONMENT": f"{home}/environment",
            "UV_NO_SYNC": "0",
        }

    def follow(self, kind, text):
        text = self.filled_in(text)
        if kind == "sh":
            self.type(text)
        elif kind == "python":
            run(sys.executable, "-c", text, cwd=self.project, env=self.settings)
        elif kind == "frame":
            jsonschema.validate(json.loads(text), schema())
        else:
            (self.project / kind).write_text(text, "utf-8")

    def filled_in(self, text):
        if "ABCD-EFGH" in text:
            code = re.search(r"code: (\S+)", self.type(f"tablewarden pair --table {self.table}"))[1]
            text = text.replace("ABCD-EFGH", code)
        return text.replace("3f9a1c2b7d4e", self.table).replace("30110", self.port)

    def type(self, command):
        """Returns what it printed, once it has ended or has said how to stop it."""
        if SERVES.search(command) and self.service:
            self.stop(self.service)
        process = subprocess.Popen(
            ["sh", "-c", f"exec {command}"],
            cwd=self.project,
            env=self.settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.callback(self.stop, process)
        printed = ""
        for line in process.stdout:
            printed += line
            if "Ctrl+C" in line and "--help" not in command:
                self.service = process if SERVES.search(command) else self.service
                return printed
        assert process.wait() == 0, f"$ {command}\n{printed}"
        return printed

    @staticmethod
    def stop(process):
        with process:
            process.terminate()


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))], ids=name)
def test_a_pages_commands_and_code_run(page, tmp_path):
    with Reader(tmp_path) as reader:
        if not any(kind == "sh" and SERVES.search(text) for kind, text in steps(page)):
            reader.type("tablewarden serve")
        for step in steps(page):
            reader.follow(*step)


def anchors(page):
    found = tokens(page)
    headings = [found[n + 1] for n, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", each.content.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_relative_links_lead_somewhere(page):
    for token in (child for block in tokens(page) for child in block.children or ()):
        link = urlsplit(token.attrGet("href") or token.attrGet("src") or "")
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            assert not link.fragment or unquote(link.fragment) in anchors(target), link.geturl()


def test_the_architecture_names_files_that_exist():
    folders = {
        "rules": "rules/tablewarden/rules",
        "service": "service/tablewarden/service",
        "module": "foundry-module",
    }
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`(rules|service|module)/(?!tablewarden/)([^`]*)`", text)

    assert named
    assert [path for part, path in named if not (ROOT / folders[part] / path).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_command_option_and_variable(command):
    reference = (ROOT / "docs/command-line.md").read_text("utf-8")
    (row,) = re.findall(rf"(?m)^\| `{command}[ `].*", reference)

    for parameter in main.get_command(None, command).params:
        assert not parameter.envvar or f"`{parameter.envvar}`" in reference
        if isinstance(parameter, click.Option) and not parameter.hidden:
            names = [*parameter.opts, *parameter.secondary_opts]
            assert any(each in row or f"| `{each}" in reference for each in names), row
