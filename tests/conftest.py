"""Long tests run a small seeded share of their work, and all of it with `pytest --full`."""

import pytest

pytest.register_assert_rewrite(
    "tests.durability.evening", "tests.service.world", "tests.service.live_world"
)

FULL_TIMEOUT = 2 * 60 * 60


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run long tests at their full size")


def pytest_collection_modifyitems(config, items):
    for item in items if config.getoption("--full") else ():
        if "full" in item.fixturenames:
            item.add_marker(pytest.mark.timeout(FULL_TIMEOUT), append=False)


@pytest.fixture(scope="session")
def full(request):
    """Whether to run at full size, as in `kills = 200 if full else 3`."""
    return request.config.getoption("--full")
