"""The Foundry module as Foundry takes it: a manifest and a zip."""

import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from yarl import URL

_PACKAGE = Path(__file__).parent
_INSTALLED = _PACKAGE / "foundry-module"

MODULE = _INSTALLED if _INSTALLED.exists() else _PACKAGE.parents[2] / "foundry-module"
"""Beside this code when installed, else in the checkout."""

MANIFEST = "module.json"
ZIP = "module.zip"


def manifest(base: URL | None = None, latest: URL | None = None) -> dict[str, Any]:
    """With the address of both files, it also tells Foundry where to download and update it.

    `latest` is where later versions appear, if that is elsewhere.
    """
    found: dict[str, Any] = json.loads((MODULE / MANIFEST).read_bytes())
    if base:
        found |= {"manifest": str((latest or base) / MANIFEST), "download": str(base / ZIP)}
    return found


def zipped(base: URL | None = None, latest: URL | None = None) -> bytes:
    files = {
        path.relative_to(MODULE).as_posix(): path.read_bytes()
        for path in sorted(MODULE.rglob("*"))
        if path.is_file() and path.suffix != ".ts"
    }
    files[MANIFEST] = json.dumps(manifest(base, latest), indent=2).encode()
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            archive.getinfo(name).external_attr = 0o100644 << 16  # Foundry may be another user.
    return buffer.getvalue()
