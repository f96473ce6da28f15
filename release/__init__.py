"""Builds what a release holds, and tries each part. Run `python -m release --help`."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
