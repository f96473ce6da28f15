"""Sending pages: their headers, and the page that says what went wrong."""

import asyncio
import re
import unicodedata
from typing import Any
from urllib.parse import quote

from aiohttp import web

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PageError(Exception):
    def __init__(self, status: int, title: str, advice: str, *, ways_in: bool = False) -> None:
        super().__init__(f"{title}. {advice}")
        self.status, self.title, self.advice, self.ways_in = status, title, advice, ways_in

    async def page(self) -> web.Response:
        return await page("problem.html", **vars(self))

    def json(self) -> web.Response:
        return problem(str(self), self.status)


def problem(message: str, status: int = 409) -> web.Response:
    """A refusal for a page's own script to show."""
    return web.json_response({"problem": message}, status=status, headers=HEADERS)


async def page(template: str, status: int = 200, **values: Any) -> web.Response:
    text = await asyncio.to_thread(_render, template, values)
    return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)


def _render(template: str, values: dict[str, Any]) -> str:
    # A service that only plays never loads Jinja.
    from tablewarden.service.review.pages import templates

    return templates().get_template(template).render(values)


def attachment(name: str) -> dict[str, str]:
    """A download's headers. The plain name is for programs that do not read the encoded one."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^\w.-]", "", plain).lstrip("-")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return HEADERS | {"Content-Disposition": disposition}
