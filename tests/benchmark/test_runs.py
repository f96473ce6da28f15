import subprocess
import sys


def test_the_benchmark_runs():
    command = [sys.executable, "-m", "tests.benchmark", "--quick"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")

    assert run.returncode == 0, run.stderr
    assert "| Idle memory |" in run.stdout
