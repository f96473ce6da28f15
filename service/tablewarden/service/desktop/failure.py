"""Telling a GM who has no console why Tablewarden did not start."""

import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tablewarden.service.desktop.browser import open_in_browser
from tablewarden.service.review.pages import templates

PATIENCE_SECONDS = 120
"""At login, a browser may take this long to ask for its page."""


class StartError(Exception):
    def __init__(self, title: str, cause: str, advice: list[str]) -> None:
        super().__init__(" ".join([f"{title}.", cause, *advice]))
        self.title, self.cause, self.advice = title, cause, advice

    def show(self) -> None:
        """It is served, since the disk may be the cause and a sandboxed browser reads no files."""
        page = templates().get_template("not-started.html").render(vars(self))
        path, seen = f"/{secrets.token_urlsafe()}", threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if self.path != path:
                    self.send_error(404)
                    return
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(page.encode(errors="replace"))
                seen.set()

            def log_message(self, format: str, *args: object) -> None:
                """The default writes to a console."""

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            if open_in_browser(f"http://127.0.0.1:{server.server_port}{path}"):
                seen.wait(PATIENCE_SECONDS)
            server.shutdown()
