"""The program to double-click, made by PyInstaller for the system that this runs on.

On Windows and Linux it is one file: a program that needs the folder around it fails when it is
opened inside a zip, or dragged to the desktop. On macOS it is an app, which Finder treats as one.
"""

import platform
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from importlib.metadata import distribution, version
from importlib.resources import files
from pathlib import Path, PurePath

from release import ROOT, libraries
from tablewarden.service import bundle
from tablewarden.service.web.files import FONT_AWESOME, ICON_FILES

NAME = "Tablewarden"
HERE = Path(__file__).parent
ICON = str(HERE / "icon.png")
"""The pages' `icon.svg`, at 512 pixels."""
SERVICE = PurePath("tablewarden/service")
LICENCES = "licences.txt"
UNUSED = ["_bz2", "_lzma", "curses", "pydoc_data", "readline", "tkinter"]
"""Parts of Python that bring large C libraries, one of them under the GPL."""


def build(folder: Path) -> Path:
    """Returns the file to run. PyInstaller's work stays in `folder` too."""
    places = ["--distpath", folder, "--workpath", folder / "work"]
    options = ["--noconfirm", "--log-level", "WARN", *map(str, places)]
    spec = str(HERE / "program.spec")
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, spec], cwd=ROOT, check=True)
    inside = {"win32": f"{NAME}.exe", "darwin": f"{NAME}.app/Contents/MacOS/{NAME}"}
    return folder / inside.get(sys.platform, NAME)


def pack(program: Path, dist: Path) -> Path:
    """The file to download. Only an archive keeps an app together, or a file executable."""
    if sys.platform == "win32":
        download = Path(shutil.copy(program, dist))
    elif sys.platform == "darwin":
        download = dist / f"{NAME}-macos-{platform.machine()}.zip"
        subprocess.run(["ditto", "-ck", "--keepParent", program.parents[2], download], check=True)
    else:
        download = dist / f"{NAME}-linux-{platform.machine()}.tar.gz"
        with tarfile.open(download, "w:gz") as archive:
            archive.add(program, NAME)
    return download


def assemble() -> None:
    """Runs inside PyInstaller, from `program.spec`."""
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.build_main import Analysis
    from PyInstaller.building.osx import BUNDLE
    from PyInstaller.config import CONF
    from PyInstaller.utils.hooks import copy_metadata

    needed = libraries.needed("tablewarden", "certifi")
    found = Analysis(
        [str(HERE / "entry.py")],
        pathex=[str(ROOT / "rules"), str(ROOT / "service")],
        hiddenimports=[FONT_AWESOME, *_modules()],  # Many are imported by name, when needed.
        excludes=[*UNUSED, *libraries.other_packages(needed)],
        datas=[*_data(), *copy_metadata("tablewarden")],
    )
    licences = Path(CONF["workpath"], LICENCES)
    binaries = [Path(source) for _, source, _ in found.binaries]
    text = libraries.licences([*needed.values(), distribution("pyinstaller")], binaries)
    licences.write_text(text, "utf-8")
    found.datas.append((str(SERVICE / "web/static" / LICENCES), str(licences), "DATA"))

    code = [PYZ(found.pure), found.scripts]
    if sys.platform == "darwin":
        launcher = EXE(*code, name=NAME, console=False, exclude_binaries=True)
        BUNDLE(
            COLLECT(launcher, found.binaries, found.datas, name=NAME),
            name=f"{NAME}.app",
            icon=ICON,
            version=version("tablewarden"),
            bundle_identifier="tablewarden",
            info_plist={"LSUIElement": True},  # It has no window, so it stays out of the Dock.
        )
    elif sys.platform == "win32":
        EXE(*code, found.binaries, found.datas, name=NAME, console=False, icon=ICON)
    else:
        EXE(*code, found.binaries, found.datas, name=NAME, strip=True)


def _sources() -> Iterator[tuple[Path, Path]]:
    """Each file of the two packages, and its path when installed."""
    for top in (ROOT / "rules", ROOT / "service"):
        for path in top.rglob("*.*"):
            if path.suffix not in (".pyc", ".ts"):
                yield path, path.relative_to(top)


def _modules() -> Iterator[str]:
    for _, inside in _sources():
        if inside.suffix == ".py":
            yield ".".join(inside.with_suffix("").parts).removesuffix(".__init__")


def _data() -> Iterator[tuple[str, str]]:
    """Pairs of a file or folder, and the program's folder for it."""
    yield str(bundle.MODULE), str(SERVICE / "foundry-module")
    for path, inside in _sources():
        if inside.suffix != ".py":
            yield str(path), str(inside.parent)
    for name, (folder, _) in ICON_FILES.items():
        yield str(files(FONT_AWESOME) / folder / name), f"{FONT_AWESOME.replace('.', '/')}/{folder}"
