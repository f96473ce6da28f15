"""Fixtures for tests in a real browser, against the Foundry stand-in."""

import functools
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import TIMEOUT, Foundry, launch
from tests.browser.pages import demo, visitor  # noqa: F401
from tests.browser.table import new_table  # noqa: F401
from tests.desktop.launcher import computer  # noqa: F401
from tests.standin.server import DEFAULT_MODULE, Server
from tests.standin.worlds import build_world


@pytest.fixture(scope="package")
def browsers():
    """Gives the one Chromium or Firefox, started at its first use.

    Playwright holds this thread's event loop while it runs, so it stops with the package, before
    any asynchronous test starts.
    """
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright, ExitStack() as stack:
        yield functools.cache(lambda name: stack.enter_context(launch(playwright, name)))


@pytest.fixture
def foundry(browsers):
    """Starts stand-in worlds. A page error or a breach of strictness in any fails the test."""
    errors = []
    with ExitStack() as stack:

        def start(
            generation=13,
            system="worldbuilding",
            *,
            module=DEFAULT_MODULE,
            browser="chromium",
            **options,
        ):
            world = build_world(generation, system, **options)
            table = Foundry(browsers(browser), stack.enter_context(Server(world, module)))
            stack.callback(lambda: errors.extend(table.close()))
            return table

        yield start
    if errors:
        pytest.fail("\n\n".join(errors), pytrace=False)
