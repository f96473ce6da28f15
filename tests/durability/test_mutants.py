"""The other tests can fail: each safeguard is broken in a copy of the tree, and one notices."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]


class Mutant(NamedTuple):
    file: str
    old: str
    new: str
    test: str


MUTANTS = {
    "deduplication": Mutant(
        "service/tablewarden/service/storage/ledger.py",
        "entry.number, entry.id, ",
        "entry.number, secrets.token_hex(), ",
        "tests/service/test_play.py::test_a_repeated_command_gets_its_first_answer",
    ),
    "commit before answer": Mutant(
        "service/tablewarden/service/tables/table.py",
        "if first := await self._write(commit):",
        "if first := asyncio.ensure_future(self._write(commit)) and None:",
        "tests/durability/test_disk.py::test_no_one_hears_of_a_spend_whose_commit_failed",
    ),
    "flat memory": Mutant(
        "service/tablewarden/service/storage/ledger.py",
        "self.file.check_in_place()",
        "globals().setdefault('leak', []).extend(object() for _ in range(5))",
        "tests/durability/test_soak.py::test_memory_tasks_and_handles_stay_flat",
    ),
    "audience filter": Mutant(
        "rules/tablewarden/rules/audience.py",
        "return self.users is None or (self.gm and viewer.gm) or",
        "return True or",
        "tests/service/test_access.py::test_secrets_reach_no_player_and_no_card",
    ),
}


@pytest.mark.parametrize("mutant", MUTANTS.values(), ids=MUTANTS)
def test_a_broken_safeguard_is_caught(mutant, tmp_path, full):
    source = (ROOT / mutant.file).read_text(encoding="utf-8")
    assert source.count(mutant.old) == 1, "The code has changed. Break it anew."
    if not full:
        pytest.skip("Mutants run only with --full.")
    for folder in ("rules", "service", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    def run():
        paths = os.pathsep.join(str(tmp_path / folder) for folder in ("rules", "service"))
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "--tb=line", "--show-capture=no", mutant.test],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": paths},
            capture_output=True,
            encoding="utf-8",
        )

    sound = run()
    (tmp_path / mutant.file).write_text(source.replace(mutant.old, mutant.new), encoding="utf-8")
    broken = run()

    print(broken.stdout)
    assert sound.returncode == pytest.ExitCode.OK, sound.stdout
    assert broken.returncode == pytest.ExitCode.TESTS_FAILED
    assert f"FAILED {mutant.test}" in broken.stdout
