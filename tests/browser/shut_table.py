"""A table of five PCs whose users have only the party bar and the chat, by mouse or by keyboard."""

import json
import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.table import API, BROWSERS, Area, fill
from tests.standin.worlds import PARTY

PCS = [member.pc for member in PARTY[:5]]
OURS = "#tablewarden-bar, #chat .tablewarden-ui"
MOST_KEYS = 60
"""Between one control and the next."""

WATCH = """() => {
    window.presses = 0;
    window.heard = [];
    addEventListener("pointerdown", () => presses++, true);
    addEventListener("keydown", ({ key }) => { presses += key === "Enter" || key === "+"; }, true);
    game.socket.on("module.tablewarden", (...frame) => heard.push(frame));
    const forbidPanel = () => {
        if (document.getElementById("tablewarden-panel")) throw new Error("The panel was opened");
    };
    forbidPanel();
    new MutationObserver(forbidPanel).observe(document.body, { childList: true, subtree: true });
}"""

NEXT_KEY = """(target) => {
    const focused = document.activeElement;
    if (focused === target) return null;
    const follows = focused.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
    const group = target.closest("[role=toolbar], [role=menu]");
    if (target.closest(".tw-peek")) return "ArrowUp";
    if (group?.contains(focused)) {
        if (group.role === "menu") return "ArrowDown";
        return follows ? "ArrowRight" : "ArrowLeft";
    }
    const isTyping = focused.matches("input, select, textarea");
    if (!isTyping && (group?.role === "toolbar" || focused === document.body)) return "Shift+B";
    return follows ? "Tab" : "Shift+Tab";
}"""


class MouseUser:
    """What one user does. A page on which the panel opens throws, which fails the test."""

    def __init__(self, seat):
        self.seat, self.tab, self.page, self.bar = seat, seat.tab, seat.page, seat.bar
        self.card, self.prompt = seat.card, seat.task_card
        self._watch()

    def _watch(self):
        self.seat.expect_status("live")
        self.tab.evaluate(WATCH)

    def reload(self):
        self.tab.reload()
        self._watch()

    def click(self, control):
        control.click()

    def type(self, area, fields):
        """Typing is not counted, nor is the click that a mouse needs to reach a field."""
        fill(area.locator, fields)

    def point_at(self, name):
        self.bar.tile(name).or_(self.bar.item(name)).hover()

    def add_point(self, name):
        self.point_at(name)
        self.bar.peek.locator(".tw-add").first.click()

    @contextmanager
    def clicks(self, count):
        """What is done inside takes exactly this many clicks, or as many presses of Enter."""
        before = self.tab.evaluate("presses")
        yield
        taken = self.tab.evaluate("presses") - before
        assert taken == count, f"It took {taken} clicks, not {count}"

    def open(self, name):
        self.click(self.bar.tile(name).or_(self.bar.item(name)))
        return self.bar.popover

    def press(self, area, label, **fields):
        """Presses an offer, wherever it is. If that opens a form, it is filled in and sent."""
        offer = area.offer(label)
        if offer.get_attribute("type") == "submit":  # A prompt's form is always open.
            self.type(area, fields)
            self.click(offer)
            return
        if offer.get_attribute("role") == "menuitem":
            self.click(area.menu)
        has_form = fields or offer.get_attribute("aria-expanded")
        self.click(offer)
        if has_form:
            self.type(area, fields)
            self.click(area.form.locator("[type=submit]"))
            expect(area.form).to_have_count(0)

    def choose(self, name, label, **fields):
        """Presses an offer in a pop-over of the bar, which closes once that is accepted."""
        self.press(self.open(name), label, **fields)
        expect(self.bar.popover.locator).to_have_count(0)

    def peek(self, name, label):
        """Presses an offer that shows as the pointer or the focus comes to an item of the bar."""
        self.point_at(name)
        self.click(Area(self.bar.peek).offer(label))
        return self.bar.popover

    def quickly(self, name, label, **fields):
        """The same, and if that opens a form, it is filled in and sent."""
        popover = self.peek(name, label)
        if fields or popover.form.count():
            self.type(popover, fields)
            self.click(popover.form.locator("[type=submit]"))
        expect(popover.locator.or_(self.bar.peek.locator("[data-offer]"))).to_have_count(0)

    def answer(self, request, verdict, **fields):
        """Approves or denies a request on other terms, or with words."""
        self.click(request.menu)
        self.type(request, fields)
        self.click(request.form.get_by_role("button", name=verdict))

    @contextmanager
    def cards(self, count):
        """What is done and awaited inside adds this many cards to the chat that this user sees."""
        shown = self.page.locator("#chat .chat-message:visible")
        before = shown.count()
        yield
        expect(shown).to_have_count(before + count)

    def undo(self):
        self.click(self.open("undo").form.locator("[type=submit]"))

    def clear_chat(self):
        self.tab.evaluate(
            "async () => void (await ChatMessage.deleteDocuments(game.messages.map((m) => m.id)))"
        )

    def said(self, text):
        """The latest message in the chat with this text."""
        return self.page.locator("#chat .chat-message", has_text=text).last

    def knowledge(self):
        """All that Tablewarden has sent to this browser, drawn in it or stored in it."""
        held = self.tab.evaluate(f"JSON.stringify([heard, {API}.view(), {{ ...localStorage }}])")
        drawn = self.page.locator("#chat, #tablewarden-bar, #notifications")
        return held + "".join(drawn.evaluate_all("(all) => all.map((each) => each.outerHTML)"))

    def expect_accessible(self):
        for theme in ("light", "dark"):
            self.tab.set_theme(theme)
            assert not (flaws := self.tab.axe(OURS)), (theme, flaws)


class KeyboardUser(MouseUser):
    def _watch(self):
        super()._watch()
        self.tab.evaluate("() => { onpointerdown = () => { throw new Error('A click'); }; }")

    def _reach(self, control):
        expect(control).to_be_visible()
        expect(control).to_be_enabled()
        for _ in range(MOST_KEYS):
            if not (key := control.evaluate(NEXT_KEY)):
                expect(control).not_to_have_css("outline-style", "none")
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"The keyboard does not reach {control}")

    def click(self, control):
        self._reach(control)
        self.page.keyboard.press("Enter")

    def type(self, area, fields):
        for name, value in fields.items():
            self._reach(area.locator.locator(f'[name="{name}"]'))
            self.page.keyboard.press("ControlOrMeta+A")
            self.page.keyboard.type(str(value))

    def point_at(self, name):
        self._reach(self.bar.tile(name).or_(self.bar.item(name)))
        self.page.keyboard.press("ArrowUp")

    def add_point(self, name):
        self._reach(self.bar.tile(name))
        self.page.keyboard.press("+")


class ShutTable:
    """Alice plays Ana, and Bob plays Bo. A PC whose player has not come is absent."""

    def __init__(self, new_table, generation, system, game, *, user=MouseUser, players=5, asks=()):
        self.table = table = new_table(generation, system, party=len(PCS), panels=False)
        self.world, self.load_dice = table.world, table.service.load_dice
        setup = table.choose(game)
        for rule in asks:
            approvals = setup.locator.get_by_role("group", name="Also ask the GM before")
            approvals.get_by_label(rule).check()
        setup.confirm()
        names = [member.player for member in PARTY[:players]]
        table.seats = table.gm, *(table.join(name, **BROWSERS.get(name, {})) for name in names)
        self.users = [user(seat) for seat in table.seats]
        self.gm, self.alice, self.bob = self.cast = self.users[:3]
        self._secrets = []

    def secret(self, text, *, known_to=None, in_foundry=False):
        """Notes text for the GM and one player at most. Foundry itself may send it to everyone."""
        self._secrets.append((text, known_to, in_foundry))
        return text

    def expect_secrets_kept(self):
        known = {user: user.knowledge() for user in self.users}
        world = self.world.snapshot()
        whole, ours = (json.dumps(data, ensure_ascii=False) for data in (world, [*_ours(world)]))
        for text, known_to, in_foundry in self._secrets:
            found = re.compile(rf".{{0,200}}\b{re.escape(text)}\b.{{0,200}}").search
            assert not (leak := found(ours if in_foundry else whole)), leak[0]
            for player in set(self.users) - {self.gm, known_to}:
                assert not (leak := found(known[player])), f"{player.tab.user}: {leak[0]}"
            assert not known_to or found(known[known_to]), f"“{text}” never reached its reader"

    def expect_balance(self, name, words):
        """On the tile, for the GM and for the character's player."""
        owner = {"Ana": [self.alice], "Bo": [self.bob]}.get(name, [])
        for user in (self.gm, *owner):
            user.bar.expect_tile(name, words)

    def start_session(self):
        with self.gm.clicks(1):
            self.gm.click(self.gm.bar.state.get_by_text("Start session"))
        for user in self.users:
            expect(user.bar.state).to_have_text("Session 1")
            for name in PCS:
                expect(user.bar.tile(name)).to_be_in_viewport(ratio=1)

    def end_session(self, recap):
        with self.gm.clicks(2):
            self.gm.quickly("menu", "End game session")
        for user in self.users:
            expect(user.said("Game session 1 ended")).to_contain_text(recap)
        expect(self.alice.bar.state).to_have_text("No session")
        self.expect_secrets_kept()

    def expect_one_card(self, text):
        assert len(wait_until(lambda: self.table.cards(text))) == 1


def _ours(data):
    """What Tablewarden has written in the world: its flags, settings, messages and effects."""
    if isinstance(data, dict):
        flags = (data.get("flags") or {}).get("tablewarden")
        is_ours = flags and (flags.get("card") or "statuses" in data)
        yield data if is_ours or str(data.get("key")).startswith("tablewarden.") else flags
        data = list(data.values())
    if isinstance(data, list):
        for each in data:
            yield from _ours(each)
