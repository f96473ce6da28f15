"""Which installed libraries go into the program, and their licences."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement

LICENCE = re.compile(r"LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)
PREFACE = """\
The Tablewarden program holds the software below, each under its own licence. Python brings SQLite,
which is in the public domain, and OpenSSL, under the Apache License 2.0 that is printed below.
"""


def needed(*names: str) -> dict[str, Distribution]:
    """Those libraries, and all that they depend on here, by name."""
    found = {}
    for library in map(distribution, names):
        found[library.name] = library
        for each in map(Requirement, library.requires or ()):
            if not each.marker or each.marker.evaluate({"extra": ""}):
                found |= needed(each.name)
    return found


def other_packages(libraries: Iterable[str]) -> list[str]:
    """What else can be imported here. Libraries would draw some of it in by optional imports."""
    kept = set(libraries)
    return [name for name, owners in packages_distributions().items() if kept.isdisjoint(owners)]


def licences(libraries: Iterable[Distribution], binaries: Iterable[Path]) -> str:
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    own = [file for folder in python for file in folder.glob("LICENSE*.txt")]
    texts = {f"Python {sys.version.split()[0]}": own}
    for library in libraries:
        files = [file for file in library.files or () if LICENCE.match(file.name)]
        texts[f"{library.name} {library.version}"] = [Path(file.locate()) for file in files]
    for package in sorted(set(_debian_packages(binaries))):
        texts[package] = [Path("/usr/share/doc", package, "copyright")]
    return "\n".join([PREFACE, *(_section(name, files) for name, files in texts.items())])


def _section(name: str, files: list[Path]) -> str:
    texts = dict.fromkeys(file.read_text("utf-8") for file in files)
    if not texts:
        raise FileNotFoundError(f"{name} has no licence file, so it cannot go into the program.")
    return "\n".join(["=" * 79, name, "=" * 79, *texts])


def _debian_packages(binaries: Iterable[Path]) -> Iterator[str]:
    """On Debian and Ubuntu, the C libraries that Python uses are copied from the system."""
    for binary in binaries:
        if binary.parent.name.endswith("-linux-gnu"):
            query = ["dpkg-query", "--search", f"*/{binary.parent.name}/{binary.name}"]
            yield subprocess.check_output(query, text=True).partition(":")[0]
