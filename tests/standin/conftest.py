from functools import partial
from pathlib import Path

import pytest

from tests.browser.conftest import browsers, foundry  # noqa: F401


@pytest.fixture
def start(foundry):  # noqa: F811
    """Starts a world with the probe module in place of Tablewarden."""
    return partial(foundry, module=Path(__file__).parent / "probe")
