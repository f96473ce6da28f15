"""The start page in a GM's browser, and a count of all that people do on the way to a spend."""

from collections import Counter
from contextlib import ExitStack

from playwright.sync_api import expect

from tests.browser.driver import TIMEOUT, VIEWPORT

COUNTING = """
addEventListener("pointerdown", () => countInput("clicks"), true);
addEventListener("keydown", () => countInput("typing"), true);
addEventListener("input", ({ target }) => target.type === "checkbox" || countInput("typing"), true);
"""


class StartPage:
    def __init__(self, page, link):
        self.page = page
        self.headline = page.get_by_role("heading", level=1)
        page.goto(link)

    def click(self, name):
        self.page.get_by_role("button", name=name).click()

    def expect_steps(self, headline, *done):
        """As a screen reader has them."""
        expect(self.headline).to_have_text(headline)
        steps = self.page.get_by_role("list", name="Steps").get_by_role("heading")
        expect(steps.filter(has_text=": done")).to_have_text([f"{each}: done" for each in done])


class Browsers(ExitStack):
    """Makes browsers, and counts the clicks and the typing in all their tabs."""

    def __init__(self, chromium):
        super().__init__()
        self.inputs, self._chromium = Counter(), chromium

    def new(self):
        context = self.enter_context(self._chromium.new_context(viewport=VIEWPORT))
        context.set_default_timeout(TIMEOUT * 1000)
        context.expose_function("countInput", lambda kind: self.inputs.update([kind]))
        context.add_init_script(COUNTING)
        return context
