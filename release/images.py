"""The container image. Each processor builds its own, and they are joined under one name."""

import platform
import subprocess
from collections.abc import Iterable
from pathlib import Path

from release import ROOT

SAVED = "image-*.tar"


def docker(*arguments: str | Path) -> None:
    subprocess.run(["docker", *arguments], check=True)


def build() -> str:
    name = f"tablewarden:image-{platform.machine()}"
    docker("build", "--file", ROOT / "docker/Dockerfile", "--tag", name, ROOT)
    return name


def save(name: str, dist: Path) -> Path:
    """The file is named for the image's tag."""
    file = dist / f"{name.partition(':')[2]}.tar"
    docker("save", "--output", file, name)
    return file


def push(saved: Iterable[Path], name: str, version: str) -> None:
    parts = []
    for file in saved:
        part = f"{name}:{version}{file.stem.removeprefix('image')}"
        docker("load", "--input", file)
        docker("tag", f"tablewarden:{file.stem}", part)
        docker("push", part)
        parts.append(part)
    tags = ["--tag", f"{name}:{version}", "--tag", f"{name}:latest"]
    docker("buildx", "imagetools", "create", *tags, *parts)
