"""One command for each part of a release. The workflow in `.github` only calls these."""

import json
import subprocess
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from yarl import URL

from release import ROOT, images, program, smoke
from tablewarden.service import bundle

TAG = f"v{version('tablewarden')}"

dist_option = click.option(
    "--dist",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=ROOT / "dist",
    help="Where the files to download go. By default, dist/.",
)
repository_option = click.option(
    "--repository",
    envvar="GITHUB_REPOSITORY",
    help="OWNER/NAME on GitHub. A workflow knows its own.",
)


@click.group()
def main() -> None:
    """Build a part of the release, and try it."""


@main.command("program")
@dist_option
def build_program(dist: Path) -> None:
    """The program to double-click, for this system."""
    built = program.build(ROOT / "build")
    with TemporaryDirectory(ignore_cleanup_errors=True) as data:
        smoke.try_program(built, Path(data))
    dist.mkdir(parents=True, exist_ok=True)
    _report(program.pack(built, dist))


@main.command()
@dist_option
def wheel(dist: Path) -> None:
    """The Python package."""
    subprocess.run(["uv", "build", "--wheel", "--out-dir", dist, ROOT], check=True)
    built = dist / f"tablewarden-{version('tablewarden')}-py3-none-any.whl"
    with TemporaryDirectory() as scratch:
        smoke.try_wheel(built, Path(scratch))
    _report(built)


@main.command()
@dist_option
@repository_option
def module(dist: Path, repository: str | None) -> None:
    """Foundry's zip and manifest. Without a repository, they name no address."""
    base = latest = None
    if repository:
        releases = URL("https://github.com") / repository / "releases"
        base, latest = releases / "download" / TAG, releases / "latest/download"
    archive = bundle.zipped(base, latest)
    smoke.try_module(archive)
    dist.mkdir(parents=True, exist_ok=True)
    (dist / bundle.ZIP).write_bytes(archive)
    (dist / bundle.MANIFEST).write_text(json.dumps(bundle.manifest(base, latest), indent=2))
    _report(dist / bundle.ZIP)


@main.command()
@dist_option
def image(dist: Path) -> None:
    """The container image, for this processor. It needs Docker."""
    name = images.build()
    smoke.try_image(name)
    dist.mkdir(parents=True, exist_ok=True)
    _report(images.save(name, dist))


@main.command()
@click.argument("tag")
@dist_option
@repository_option
def publish(tag: str, dist: Path, repository: str | None) -> None:
    """Push the images, and put all else in a release on GitHub. It needs Docker and gh."""
    if tag != TAG:
        raise click.UsageError(f"The tag is {tag}, but this version's is {TAG}.")
    if not repository:
        raise click.UsageError("Name the repository with --repository.")
    saved = sorted(dist.glob(images.SAVED))
    downloads = sorted(set(dist.glob("[!.]*")) - set(saved))
    images.push(saved, f"ghcr.io/{repository.lower()}", tag.removeprefix("v"))
    create = ["gh", "release", "create", tag, "--repo", repository, "--verify-tag"]
    subprocess.run([*create, "--generate-notes", *downloads], check=True)


def _report(file: Path) -> None:
    print(f"Built and tried {file} ({file.stat().st_size / 1e6:.1f} MB).")


main()
