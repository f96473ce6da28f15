"""Waiting until a table has nothing more to do, to show that something did not happen."""

import json

from tests.browser.driver import wait_until

ROUND_TRIP = "async () => void (await CONFIG.DatabaseBackend.get(Setting, { query: { key: '' } }))"


class Quiet:
    """Make it before the GM's tab connects to the service."""

    def __init__(self, table):
        self._table, self._effects, self._answered = table, 0, 0
        self._last_view = -1
        table.gm.page.on("websocket", self._listen)

    def _listen(self, socket):
        if socket.url.endswith("/link"):
            self._effects = self._answered = 0
            socket.on("framereceived", self._received)
            socket.on("framesent", self._sent)

    def _received(self, text):
        frame = json.loads(text)
        self._effects += len(frame.get("effects", ()))
        self._last_view += any(view["whole"] for view in frame.get("views", ()))

    def _sent(self, text):
        self._answered += json.loads(text)["type"] == "ack"

    def __call__(self):
        """Returns once a redraw has brought no work, and every tab has heard from Foundry."""
        gm, done = self._table.gm.tab, None
        while done != self._effects:
            done = self._effects
            self._wait(lambda: self._answered >= self._effects)
            gm.evaluate(ROUND_TRIP)
            seen = self._last_view
            gm.evaluate("dispatchEvent(new Event('online'))")  # The module asks for its view anew.
            self._wait(lambda seen=seen: self._last_view > seen)
        for seat in self._table.seats:
            seat.tab.evaluate(ROUND_TRIP)

    def _wait(self, condition):
        # Playwright delivers events only during a call.
        wait_until(lambda: self._table.gm.tab.evaluate("1") and condition())
