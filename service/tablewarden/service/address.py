"""The service's address as people type it, and whether a browser may reach it.

The module's `link/address.js` is its twin, and tests compare the two. A browser that cannot reach
the service cannot ask it why, and the command line has no JavaScript.
"""

import re
from contextlib import suppress
from typing import Literal

from yarl import URL

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 30110
DEFAULT_ADDRESS = f"localhost:{DEFAULT_PORT}"

Restriction = Literal["mixed", "insecure", "permission"]
"""Blocked as mixed content or as coming from a public page without HTTPS, or asked about."""

_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}
_HOST = re.compile(r"[\w.-]+|[0-9a-f:]+")
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|::1")
_PRIVATE = re.compile(r"(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+|.+\.local|[^.:]+")


def is_loopback(url: URL) -> bool:
    return bool(_LOOPBACK.fullmatch(url.host or ""))


def is_local(url: URL) -> bool:
    """Whether it names this computer, or one on the same private network."""
    return is_loopback(url) or bool(_PRIVATE.fullmatch(url.host or ""))


def browser_restriction(service: URL, page: URL) -> Restriction | None:
    """What browsers are known to do about a page's request to the service, if anything."""
    secure = page.scheme == "https"
    if secure and service.scheme == "http" and not is_loopback(service):
        return "mixed"
    if not is_local(service) or is_local(page):
        return None
    return "permission" if secure else "insecure"


def parse_address(typed: str, page: URL | None = None) -> URL:
    """The base URL, from `localhost:30110`, `http://…`, `https://…/` or `wss://…`.

    A scheme that was typed is kept. Without one, loopback is plain, and another host follows the
    `page` that it is typed into. With no page, a public host gets TLS, since secrets go to it.
    """
    text = typed.strip()
    with suppress(ValueError):
        url = URL(text if "://" in text else f"http://{text}")
        if url.scheme in _SCHEMES and _HOST.fullmatch(url.host or ""):
            scheme = _SCHEMES[url.scheme]
            if "://" not in text and not is_loopback(url):
                scheme = page.scheme if page else "http" if is_local(url) else "https"
            path = re.sub(r"(/link|/module\.json)?/*$", "", url.path, count=1)
            return url.origin().with_scheme(scheme).with_path(path)
    raise ValueError(
        f"“{typed}” is not an address. "
        f"Type one like {DEFAULT_ADDRESS} or https://example.com/tablewarden."
    )
