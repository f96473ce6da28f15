"""Where the Foundry module's files are: beside this code when installed, else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_INSTALLED = _PACKAGE / "foundry-module"

MODULE = _INSTALLED if _INSTALLED.exists() else _PACKAGE.parents[2] / "foundry-module"
