"""Plays at a stand-in Foundry table through real browser tabs."""

import itertools
import json
import shutil
import time

import pytest

from tests.standin.server import ROOT

INSECURE_HOST = "foundry.test"
"""Resolves to loopback, yet is no secure context, like Foundry on a LAN address."""
TIMEOUT = 15
GENERATIONS = (pytest.param(13, marks=pytest.mark.full_only), 14)
"""Foundry's versions, for a slow test. Many quick ones run on 13 alone."""
VIEWPORT = {"width": 1366, "height": 768}


def launch(playwright, name):
    """Start the system's Chromium or Firefox."""
    if name == "firefox":
        if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
            pytest.skip("Firefox is not installed")
        return playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=firefox,
            firefox_user_prefs={"network.dns.localDomains": INSECURE_HOST},
        )
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=[
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
            f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1",
        ],
    )


def https_page(context, module):
    """A page with the module's `/link/`. The browser treats it as HTTPS, though nothing has TLS."""
    context.route("https://foundry.test/", lambda route: route.fulfill(body="Foundry"))
    context.route(
        "https://foundry.test/link/*",
        lambda route: route.fulfill(path=f"{module}/link/{route.request.url.rpartition('/')[2]}"),
    )
    page = context.new_page()
    page.goto("https://foundry.test/")
    return page


def wait_until(condition, timeout=TIMEOUT):
    """Poll a Python callable until it gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still {result!r} after {timeout} s")
        time.sleep(0.02)
    return result


class Foundry:
    """One world on one server, and the tabs that have joined it."""

    def __init__(self, browser, server):
        self.browser = browser
        self.server = server
        self.world = server.world
        self.tabs = []
        self._errors = []
        self._contexts = []
        self._tab_ids = map(str, itertools.count(1))
        if server.manifest and not server.manifest.get("flags"):
            # The module must not find a service on the default port, which no test has started.
            self.point_module_at(f"127.0.0.1:{server.port}/no-service")

    def point_module_at(self, address):
        """Where tabs that load from now on look for the service, as its installer would write."""
        self.server.manifest["flags"] = {"tablewarden": {"address": address}}

    def join(self, user="Gamemaster", *, theme="dark", secure=True, context=None):
        """Log in from a browser of the user's own, and wait for the `ready` hook."""
        if context is None:
            context = self.browser.new_context(viewport=VIEWPORT)
            context.set_default_timeout(TIMEOUT * 1000)
            self._contexts.append(context)
        tab = Tab(self, context.new_page(), user, next(self._tab_ids), theme, secure)
        self.tabs.append(tab)
        tab.page.on("pageerror", lambda e: self._errors.append(f"{user}: {e.stack or e.message}"))
        tab.reload()
        return tab

    def restore(self, snapshot, *, world_id=None):
        """Relaunch from `world.snapshot()`; with a new `world_id`, as a duplicate of the world."""
        for tab in self.tabs:
            tab.page.goto("about:blank")
        self.world.restore(snapshot, world_id=world_id)
        for tab in self.tabs:
            tab.reload()

    def take_errors(self):
        """Page errors and breaches of strictness so far. Any that are left fail the test."""
        for tab in self.tabs:
            tab.evaluate("0")  # Playwright delivers events only during a call.
        errors, self._errors = self._errors, []
        return errors

    def close(self):
        errors = self.take_errors()
        for context in self._contexts:
            context.close()
        return errors


class Tab:
    """One user's tab. Actors and scenes are given by name or uuid."""

    def __init__(self, foundry, page, user, tab_id, theme, secure):
        self.foundry = foundry
        self.world = foundry.world
        self.page = page
        self.user = user
        self.user_id = self.world.named(user)["_id"]
        self.id = tab_id
        self._theme = theme
        self._secure = secure

    # The page

    def evaluate(self, script, argument=None):
        return self.page.evaluate(script, argument)

    def wait_for(self, script, argument=None):
        """Wait until a synchronous JavaScript expression or function is true."""
        self.page.wait_for_function(script, arg=argument, polling=20)

    def second_tab(self):
        """The same user again in the same browser, so with the same client settings."""
        return self.foundry.join(
            self.user, theme=self._theme, secure=self._secure, context=self.page.context
        )

    def reload(self):
        host = "127.0.0.1" if self._secure else INSECURE_HOST
        query = f"user={self.user_id}&tab={self.id}&theme={self._theme}"
        self.page.goto(f"http://{host}:{self.foundry.server.port}/?{query}")
        self.wait_for("document.body.dataset.state")
        started = self.evaluate("document.body.dataset.state") == "ready"
        assert started, "\n".join(self.foundry.take_errors())

    def close(self):
        self.foundry.tabs.remove(self)
        self.page.close()

    def set_theme(self, theme):
        self._theme = theme
        self._act("setTheme", theme)

    def axe(self, selector="body"):
        """What axe-core finds wrong within `selector`, one line for each element and rule."""
        if not self.evaluate("'axe' in window"):
            self.page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
        violations = self.evaluate("async (s) => (await axe.run(s)).violations", selector)
        return [
            f"{violation['id']} at {node['target']}: {node['failureSummary']}"
            for violation in violations
            for node in violation["nodes"]
        ]

    # The connection to Foundry

    def set_delay(self, seconds):
        self.foundry.server.delays[self.id] = seconds

    def disconnect(self):
        self.foundry.server.drop(self.id)
        self.wait_for("!game.socket.connected")

    def reconnect(self):
        self.foundry.server.admit(self.id)
        self.wait_for("globalThis.game?.ready && game.socket.connected")

    # Chat

    def roll(self, actor=None, faces=(), modifier=0, *, formula=None, mode="public", **message):
        """Post a roll whose dice show `faces`, and return the message's id.

        `mode` is public, gm, blind or self. Other keywords are message fields, such as `flavor`,
        `blind` or `whisper` (user names).
        """
        faces = [faces] if isinstance(faces, int) else list(faces)
        formula = formula or (f"1d20{modifier:+}" if modifier else "1d20")
        if "whisper" in message:
            message["whisper"] = [self.world.named(name)["_id"] for name in message["whisper"]]
        return self._act("roll", actor and self.world.uuid(actor), formula, faces, mode, message)

    def post(self, data, actor=None):
        """Post raw message data, such as a recording, as this user. Returns the message's id."""
        data = {**data, "_id": None, "author": self.user_id, "timestamp": None}
        data["rolls"] = [r if isinstance(r, str) else json.dumps(r) for r in data.get("rolls", [])]
        if actor:
            data["speaker"] = self._act("speaker", self.world.uuid(actor))
        message_id = self.world.create("ChatMessage", data, user=self.user).split(".")[1]
        self.wait_for("(id) => game.messages.has(id)", message_id)
        return message_id

    def script_dice(self, *faces):
        """Fix the next dice that this tab rolls."""
        self._act("scriptDice", faces)

    def dice_shown(self):
        """Each call of Dice So Nice's `showForRoll`, with its faces and audience."""
        return self._act("diceShown")

    def type_in_chat(self, text):
        self.page.fill("#chat-message", text)
        self.page.press("#chat-message", "Enter")

    def card(self, message_id):
        """The locator of a message in the chat log."""
        return self.page.locator(f'#chat .chat-message[data-message-id="{message_id}"]')

    def context_menu(self, message_id):
        """Right-click a message, and return the locator of the menu's entries."""
        self.card(message_id).locator(".message-header").click(button="right")
        return self.page.locator("#context-menu .context-item")

    def notifications(self):
        """Every notification shown since the page loaded, as (type, text)."""
        return [tuple(each) for each in self._act("notifications")]

    # Actors

    def actor_value(self, actor, path):
        """A prepared value, such as `system.hp.max` with effects applied."""
        return self._act("actorValue", self.world.uuid(actor), path)

    def update_actor(self, actor, changes):
        self._act("updateActor", self.world.uuid(actor), changes)

    def rest(self, actor, kind="long"):
        """Takes a rest as the game system's sheet does."""
        self._act("rest", self.world.uuid(actor), kind)

    def token_icons(self, token):
        """The names of the effects that a token on the viewed scene shows as icons."""
        return self._act("tokenIcons", token)

    def target(self, *tokens):
        self._act("target", tokens)

    def open_sheet(self, actor, version=None):
        """Open the system's actor sheet, or a V1 or V2 one, and return its locator."""
        sheet_id = self._act("openSheet", self.world.uuid(actor), version)
        return self.page.locator(f"#{sheet_id}")

    def open_settings(self):
        self._act("openSettings")
        return self.page.locator("#settings-config")

    def scene_control(self, tool):
        return self.page.locator(f'#scene-controls [data-tool="{tool}"]')

    # Combat, time and scenes. Without an id, a step applies to the combat in view.

    def start_combat(self, *tokens):
        """Begin round 1 with these tokens (by default all) in this order. Returns its id."""
        return self._act("startCombat", tokens)

    def next_turn(self, combat=None):
        self._act("stepCombat", combat, "nextTurn")

    def next_round(self, combat=None):
        self._act("stepCombat", combat, "nextRound")

    def previous_round(self, combat=None):
        self._act("stepCombat", combat, "previousRound")

    def end_combat(self, combat=None):
        self._act("stepCombat", combat, "delete")

    def advance_time(self, seconds):
        self.evaluate("(seconds) => game.time.advance(seconds)", seconds)

    def activate_scene(self, scene):
        self._act("activateScene", self.world.uuid(scene))

    def _act(self, action, *arguments):
        return self.evaluate(
            "async ([name, args]) => (await import('/client/driving.js'))[name](...args)",
            [action, list(arguments)],
        )
