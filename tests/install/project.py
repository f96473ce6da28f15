"""The project as someone who downloaded it has it."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def copy_project(target):
    left_out = shutil.ignore_patterns(".*", "node_modules", "dist", "__pycache__", "uv.lock")
    return shutil.copytree(ROOT, target, ignore=left_out)


def run(*command, **options):
    """What a command prints. If it fails, so does the test, with its output."""
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
