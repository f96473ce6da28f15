"""A table that plays with Tablewarden: the real module, the real service, and their pages."""

import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tablewarden.service.link.frames import LinkError, read
from tests.browser.driver import wait_until
from tests.harness import ServiceProcess
from tests.standin.server import DEFAULT_MODULE

MODULE = os.environ.get("TABLEWARDEN_TEST_MODULE") or DEFAULT_MODULE
API = "game.modules.get('tablewarden').api"
GENERIC_PATHS = {
    "level": "system.level",
    "hp": "system.hp.value",
    "max_hp": "system.hp.max",
    "mana": "system.mana.value",
    "xp": "system.xp",
    "con": "system.con",
}
"""Where the stand-in's `worldbuilding` actors keep their stats."""


def fill(form, fields):
    """Enters values by the inputs' names: a choice by its label, a checkbox by a boolean."""
    for name, value in fields.items():
        control = form.locator(f'[name="{name}"]')
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("(control) => control.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(str(value))


class Area:
    """A part of the page that holds offers: a character, a task, an entry or a chat card."""

    def __init__(self, locator):
        self.locator = locator
        self.form = locator.locator("form")
        self.reasons = locator.locator(".tw-reason")
        self.notice = locator.get_by_role("alert")

    def offer(self, label):
        text = self.locator.page.get_by_text(label, exact=True)
        return self.locator.locator("[data-offer]").filter(has=text)

    def unfold(self, heading):
        button = self.locator.locator(".tw-heading").get_by_text(heading, exact=True)
        if button.get_attribute("aria-expanded") == "false":
            button.click()
        return self

    def press(self, label):
        """One click. It waits for the offer to be available."""
        self.offer(label).click()

    def submit(self, label, **fields):
        """Two clicks, for an offer with a form or a question. Returns once it is accepted."""
        self.press(label)
        fill(self.form, fields)
        self.form.locator("[type=submit]").click()
        expect(self.form).to_have_count(0)

    def meter(self, label):
        return self.locator.locator(f'[data-meter="{label}"]')

    def expect_balance(self, label, value):
        expect(self.meter(label).locator("b")).to_have_text(str(value).replace("-", "−"))


class Setup:
    """The GM's set-up window."""

    def __init__(self, page):
        self.locator = page.locator("#tablewarden-setup")
        self.problem = self.locator.get_by_role("alert")

    def click(self, name):
        self.locator.get_by_role("button", name=name, exact=True).click()

    def connect(self, address, code):
        fill(self.locator, {"address": address, "code": code})
        self.click("Connect")

    def confirm(self):
        self.click("Preview")
        self.click("Confirm")
        expect(self.locator).to_have_count(0)


class Seat:
    """What one tab shows of Tablewarden. `tab` is the same tab's Foundry."""

    def __init__(self, tab):
        self.tab, self.page = tab, tab.page
        self.panel = tab.page.locator("#tablewarden-panel")
        self.setup = Setup(tab.page)
        self.table = Area(self.panel.locator("[data-section=table]"))
        self.tasks = self.panel.locator(".tw-task")
        self.badge = self.panel.locator(".tw-badge")

    def character(self, name):
        return Area(self.panel.locator(f'.tw-character[aria-label="{name}"]'))

    def task(self, text):
        return Area(self.tasks.filter(has_text=text))

    def entry(self, text):
        """The latest entry with this text."""
        return Area(self.panel.locator(".tw-entry").filter(has_text=text).first)

    def card(self, message):
        return Area(self.tab.card(message))

    def expect_status(self, status):
        """`live`, or one of the module's reasons for being offline, such as `no_gm`."""
        expect(self.panel.locator(".tw-status")).to_have_attribute("data-status", status)

    def send(self, do, **fields):
        """Sends a command as a macro would, and returns the answer."""
        return self.tab.evaluate(f"(command) => {API}.send(command)", {"do": do, **fields})

    def view(self):
        return self.tab.evaluate(f"{API}.view()")


class Table:
    """A stand-in world with its GM logged in, and a service that it is not yet paired with."""

    def __init__(self, foundry, service):
        self.foundry, self.world, self.service = foundry, foundry.world, service
        self.sent = []
        """Every frame that a module sent to the service, as text. Only Chromium reports them."""
        self.gm = self.join("Gamemaster")

    def join(self, user, **options):
        """Logs a user in from a new browser. Takes `theme` and `secure`."""
        tab = self.foundry.join(user, **options)
        self._listen(tab.page)
        tab.page.context.on("page", self._listen)
        return Seat(tab)

    def second_tab(self, seat):
        return Seat(seat.tab.second_tab())

    def set_up(self, game, **fields):
        """Pairs, picks a game's preset and confirms. `fields` are the form's other inputs."""
        setup = self.gm.setup
        setup.connect(self.service.address, self.service.code)
        setup.click(game)
        if self.world.system.id == "worldbuilding":
            fill(setup.locator, {f"paths.{stat}": path for stat, path in GENERIC_PATHS.items()})
        fill(setup.locator, fields)
        setup.confirm()

    def begin(self, game, **fields):
        """Sets up, seats Alice and Bob and starts a game session. Returns the three seats."""
        self.set_up(game, **fields)
        # Players often come over plain HTTP, where some browser features are missing.
        alice, bob = self.join("Alice", secure=False), self.join("Bob", theme="light")
        for player in (alice, bob):
            player.expect_status("live")
        self.gm.table.press("Start game session")
        expect(self.gm.table.offer("End game session")).to_be_visible()
        return self.gm, alice, bob

    def expect_stored(self, actor, path, value):
        """Waits until Foundry's server has this value on the actor."""

        def stored():
            found = self.world.named(actor)
            for key in path.split("."):
                found = found.get(key) if isinstance(found, dict) else None
            return found

        try:
            wait_until(lambda: stored() == value)
        except TimeoutError:
            pytest.fail(f"{actor} has {stored()!r} at {path}, not {value!r}")

    def expect_mirrored(self, actor, path, value):
        self.expect_stored(actor, f"flags.tablewarden.mirror.sheets.{path}", value)

    def cards(self, text):
        """The chat cards that Tablewarden has posted with this text in them."""
        return [
            message
            for message in self.world.all("ChatMessage")
            if message["flags"].get("tablewarden", {}).get("card") and text in message["content"]
        ]

    def faults(self):
        """Errors in the service's log or on a page, and frames that break the protocol."""
        found = [str(line) for line in self.service.logs() if line.get("level") == "error"]
        # Firefox counts each try at a service that is down as a page error.
        found += [e for e in self.foundry.take_errors() if "establish a connection" not in e]
        for frame in self.sent:
            try:
                read(frame)
            except LinkError as error:
                found.append(f"{error}\n{frame}")
        return found

    def _listen(self, page):
        def on_socket(socket):
            if socket.url.endswith("/link"):
                socket.on("framesent", lambda frame: self.sent.append(frame))

        page.on("websocket", on_socket)


@pytest.fixture
def new_table(foundry, tmp_path):
    """Starts tables; it takes the arguments of `foundry`. Any of their `faults` fails the test."""
    tables = []
    with ExitStack() as stack:

        def start(*arguments, **options):
            service = ServiceProcess(tmp_path / f"service-{len(tables)}", loaded_dice=True)
            world = foundry(*arguments, module=MODULE, **options)
            tables.append(Table(world, stack.enter_context(service)))
            return tables[-1]

        yield start
    if faults := [fault for table in tables for fault in table.faults()]:
        pytest.fail("\n\n".join(faults), pytrace=False)
