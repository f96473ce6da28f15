"""Foundry's data folder on this computer, and the copy of the module in it. All of it blocks."""

import io
import json
import shutil
import threading
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from platformdirs import user_data_path

from tablewarden.service import bundle

ID = "tablewarden"

_one_at_a_time = threading.Lock()
"""Installations share a working folder, and any tab can start one."""


class InstallError(Exception):
    """The message says what is wrong, and what to do."""


class NoFoundryError(InstallError):
    def __init__(self, place: Path) -> None:
        super().__init__(
            f"There is no Foundry data in {place}. Name the folder that Foundry shows "
            "as its User Data Path, under Configuration on its Setup screen."
        )


def find_modules(folder: Path | None = None) -> Path:
    """Foundry's `Data/modules`: from any folder on the way to it, or else from the usual places."""
    if folder:
        folder = folder.expanduser().absolute()
        places = [folder, *(each.parent for each in (folder, folder.parent) if each.name == "Data")]
    else:
        usual = user_data_path("FoundryVTT", appauthor=False)
        places = [_moved(each) for each in (usual, Path.home() / "FoundryVTT")]
        places.append(Path("/local/FoundryVTT"))
    for place in places:
        if (place / "Data").is_dir():
            return place / "Data" / "modules"
    raise NoFoundryError(places[0])


def _moved(usual: Path) -> Path:
    """When a GM moves the data, the usual folder stays, and its options point to the new one."""
    return usual / str(_read(usual / "Config" / "options.json").get("dataPath") or "")


def installed_version(modules: Path) -> str | None:
    try:
        found = _read(modules / ID / bundle.MANIFEST)
    except InstallError:  # `install` then says what to do with that folder.
        return None
    return found.get("version") if found.get("id") == ID else None


def is_current(modules: Path, address: str | None = None) -> bool:
    """Whether each file is as `install` would write it. A version number misses a broken copy."""
    wanted = {modules / ID / name: content for name, content in _files(address).items()}
    return all(path.is_file() and path.read_bytes() == wanted[path] for path in wanted)


def install(modules: Path, address: str | None = None) -> Path:
    """Replaces an earlier version whole or not at all, and nothing else that goes by its name.

    `address` is where the module is to look for the service, if not in the usual place.
    """
    target = modules / ID
    with _one_at_a_time:
        if target.exists() and (target.is_symlink() or not installed_version(modules)):
            raise InstallError(
                f"{target} is not an installed copy of the module. Move it away, then try again."
            )
        _replace(target, _files(address))
    return target


def _replace(target: Path, files: dict[str, bytes]) -> None:
    work = target.with_name(f".{ID}-update")
    new, old = work / "new", work / "old"
    shutil.rmtree(work, ignore_errors=True)
    try:
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        if target.exists():
            target.rename(old)
        new.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(work, ignore_errors=True)


@cache
def _files(address: str | None) -> dict[str, bytes]:
    archive = ZipFile(io.BytesIO(bundle.zipped()))
    files = {name: archive.read(name) for name in archive.namelist()}
    if address:
        manifest = bundle.manifest() | {"flags": {ID: {"address": address}}}
        files[bundle.MANIFEST] = json.dumps(manifest, indent=2).encode()
    return files


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError) as error:
        raise InstallError(f"{path} is damaged: {error}") from None
