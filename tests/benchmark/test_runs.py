import subprocess
import sys

import pytest

from tests.benchmark.__main__ import PARTS

QUICK = ("start", "load", "history")


@pytest.mark.parametrize(
    "part",
    [pytest.param(p, marks=[pytest.mark.full_only] if p not in QUICK else []) for p in PARTS],
)
def test_the_benchmark_runs(part):
    command = [sys.executable, "-m", "tests.benchmark", "--quick", part]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")

    assert run.returncode == 0, run.stderr
    assert " ms |" in run.stdout or " MiB |" in run.stdout
