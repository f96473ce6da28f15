"""A websocket proxy between browsers and the service, which spoils one chosen frame."""

import json
import threading
from contextlib import suppress

from websockets import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve

SILENCE_SECONDS = 0.5


class Proxy:
    """Runs on threads of its own, on loopback."""

    def __init__(self, service_address):
        self.writer = None
        """The id of the user whose tab was last given the lease."""
        self.struck = threading.Event()
        self._url, self._armed, self._lock = f"ws://{service_address}/link", None, threading.Lock()
        self._server = serve(self._bridge, "127.0.0.1", 0, compression=None, max_size=None)
        self.address = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def arm(self, frame_type, fault):
        """`fault` is `repeat`, `cut before`, `cut after`, `drop`, or a function to call first."""
        self.struck.clear()
        self._armed = frame_type, fault

    def _fault_for(self, frame):
        with self._lock:
            if not self._armed or self._armed[0] != frame["type"]:
                return None
            (_, fault), self._armed = self._armed, None
            return fault

    def _bridge(self, browser):
        origin, hello = browser.request.headers["Origin"], {}
        with connect(self._url, origin=origin, max_size=None, proxy=None) as service:
            ends = (service, browser, hello)
            threading.Thread(target=self._carry, args=ends, daemon=True).start()
            self._carry(browser, service, hello)

    def _carry(self, source, sink, hello):
        with suppress(ConnectionClosed):
            for text in source:
                frame = json.loads(text)
                if frame["type"] == "hello":
                    hello.update(frame)
                elif frame["type"] == "lease" and frame["held"]:
                    self.writer = hello["user"]
                fault = self._fault_for(frame)
                if callable(fault):
                    fault()
                if fault:
                    self.struck.set()
                for _ in range({"repeat": 2, "cut before": 0, "drop": 0}.get(fault, 1)):
                    sink.send(text)
                if fault == "drop":  # The other direction goes on for a while.
                    threading.Event().wait(SILENCE_SECONDS)
                if fault in ("cut before", "cut after", "drop"):
                    break
        sink.close()
        source.close()
