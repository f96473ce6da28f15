"""The commands that read a file: `simulate` and `read-message`."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from tablewarden.service.cli import main
from tablewarden.service.cli.text import MAX_BYTES
from tests.harness import tablewarden
from tests.systems.messages import core_check
from tests.systems.test_recordings import DATA, EXPECTED

SCENARIO = """title = "Zoë’s night: 3 → −1, 桜"
rulesets = ["surges"]
characters.ana = { level = 2 }

[[step]]
do = "session.start"
expect.ana.surges.pool = 1
"""
MESSAGE = json.dumps(core_check(15, 3), indent=2)


@pytest.fixture
def read(tmp_path):
    def read(command, content, *options):
        file = tmp_path / "my fïle"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, [command, str(file), *options])

    return read


def test_a_scenario_that_holds(read):
    told, as_json = read("simulate", SCENARIO), read("simulate", SCENARIO, "--json")
    step = json.loads(as_json.stdout)

    assert (told.exit_code, as_json.exit_code) == (0, 0)
    assert told.stdout.endswith("1 step, all as expected.\n")
    assert (step["step"], step["result"], step["state"]["ana"]["surges"]["pool"]) == (1, "ok", 1)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_failed_expectation_exits_with_1_and_says_which(read, options):
    result = read("simulate", SCENARIO.replace("pool = 1", "pool = 2"), *options)

    assert result.exit_code == 1
    assert "ana.surges.pool" in result.output


def test_a_message_reads_as_its_tests(read):
    (test,) = json.loads(read("read-message", MESSAGE, "--json").stdout)

    assert (test["d20"], test["total"]) == (15, 18)
    assert "d20 15, total 18" in read("read-message", MESSAGE).stdout


@pytest.mark.parametrize(("command", "text"), [("simulate", SCENARIO), ("read-message", MESSAGE)])
def test_a_file_from_notepad_reads_the_same(read, command, text):
    saved = read(command, text.replace("\n", "\r\n").encode("utf-8-sig"))

    assert (saved.exit_code, saved.stdout) == (0, read(command, text).stdout)


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        ("simulate", SCENARIO + "oops\n", "line 8"),
        ("simulate", SCENARIO.replace('["surges"]', '["surgs"]'), "surgs"),
        ("simulate", SCENARIO.encode("utf-16"), "Save it as UTF-8"),
        ("read-message", MESSAGE[:-1], "not valid JSON"),
        ("read-message", "[]", "JSON object"),
        ("read-message", b" " * (MAX_BYTES + 1), "larger than 16 MiB"),
    ],
    ids=["syntax", "ruleset", "encoding", "cut short", "list", "size"],
)
def test_a_bad_file_exits_with_2_and_names_the_cause(read, command, content, cause):
    result = read(command, content)

    assert (result.exit_code, result.stdout) == (2, "")
    assert "my fïle" in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize("name", EXPECTED)
def test_a_recording_reads_as_expected(read, name):
    tests = json.loads(
        read("read-message", Path(DATA, "messages", name).read_bytes(), "--json").stdout
    )

    assert [{"d20": test["d20"], "total": test["total"]} for test in tests] == EXPECTED[name]


def test_a_legacy_console_gets_plain_punctuation(tmp_path):
    (tmp_path / "night.toml").write_text(SCENARIO, encoding="utf-8")
    legacy = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = tablewarden("simulate", tmp_path / "night.toml", env=legacy, check=True).stdout

    assert printed.startswith("Zo?'s night: 3 -> -1, ?\n")
    legacy["PYTHONIOENCODING"] = "cp437"
    assert '"tablewarden tables"' in tablewarden("pair", "--help", env=legacy).stdout


def test_a_legacy_console_gets_a_formulas_division(tmp_path):
    file = 'id = "grit"\nname = "Grit"\npool.grit.cap = "level // 5"'
    (tmp_path / "grit.toml").write_text(file, encoding="utf-8")
    legacy = os.environ | {"PYTHONIOENCODING": "ascii"}

    assert "level / 5" in tablewarden("ruleset", tmp_path / "grit.toml", env=legacy).stdout
