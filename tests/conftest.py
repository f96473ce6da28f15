"""Long tests run a small seeded share of their work, and all of it with `pytest --full`."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite(
    "tests.durability.evening", "tests.service.world", "tests.service.live_world"
)

FULL_TIMEOUT = 2 * 60 * 60


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run long tests at their full size")


def pytest_configure(config):
    config.addinivalue_line("markers", "full_only: it is skipped without --full")


def pytest_collection_modifyitems(config, items):
    is_full = config.getoption("--full")
    for item in items:
        full_only = item.get_closest_marker("full_only")
        if is_full and (full_only or "full" in item.fixturenames):
            item.add_marker(pytest.mark.timeout(FULL_TIMEOUT), append=False)
        elif full_only:
            item.add_marker(pytest.mark.skip(reason="It runs with --full."))


@pytest.fixture(scope="session")
def full(request):
    """Whether to run at full size, as in `kills = 200 if full else 3`."""
    return request.config.getoption("--full")


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """The program to double-click, built once. It is slow, so its tests are `full_only`."""
    from release.program import build

    if built := os.environ.get("TABLEWARDEN_TEST_BUILT"):
        return Path(built).absolute()
    return build(tmp_path_factory.mktemp("program"))
