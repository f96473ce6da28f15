"""A GM's own browser, on the service's pages."""

import re
from contextlib import ExitStack

import pytest

from tests.browser.driver import TIMEOUT
from tests.harness import tablewarden
from tests.review.demo import running_demo
from tests.standin.server import ROOT

LOOKS = [(1280, "light"), (1280, "dark"), (375, "light"), (375, "dark")]


class Visitor:
    """Notes every script error, refusal by the content policy, and request to another host."""

    def __init__(self, context, address):
        context.set_default_timeout(TIMEOUT * 1000)
        self.context, self.address, self.page, self.faults = (
            context,
            address,
            context.new_page(),
            [],
        )
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("request", self._check_request)
        context.on("console", self._check_message)

    def _check_request(self, request):
        if not request.url.startswith((self.address, "file:")):
            self.faults.append(f"Outside request: {request.url}")

    def _check_message(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def sign_in(self, data, table):
        command = ("console", "--data", data, "--table", table, "--url", self.address)
        link = re.search(r"http\S+", tablewarden(*command, check=True).stdout)[0]
        self.page.goto(link)
        self.page.wait_for_url("**/console")
        return link

    def open(self, table, page):
        self.page.goto(f"{self.address}/t/{table}/{page}")

    def flaws(self):
        """What axe-core finds in each look, and any look that scrolls sideways."""
        found = []
        self.page.wait_for_load_state()
        self.page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
        for width, scheme in LOOKS:
            self.page.set_viewport_size({"width": width, "height": 800})
            self.page.emulate_media(color_scheme=scheme)
            violations = self.page.evaluate("axe.run({preload: false}).then((r) => r.violations)")
            found += [
                f"{width} {scheme}: {each['id']} at {node['target']}: {node['failureSummary']}"
                for each in violations
                for node in each["nodes"]
            ]
            if self.page.evaluate("document.documentElement.scrollWidth") > width:
                found.append(f"{width} {scheme}: the page scrolls sideways")
        return found


@pytest.fixture
def visitor(browsers):
    """Opens a new browser for a service's address. Any of its `faults` fails the test."""
    visitors = []
    with ExitStack() as stack:

        def start(address, **options):
            context = stack.enter_context(browsers("chromium").new_context(**options))
            visitors.append(Visitor(context, address))
            return visitors[-1]

        yield start
    assert not [fault for each in visitors for fault in each.faults]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo")) as demo:
        yield demo
