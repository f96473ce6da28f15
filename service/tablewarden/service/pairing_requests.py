"""Requests to pair, which wait for the GM to press Allow on the start page.

Any page in the GM's browser can ask, and from as many subdomains as it likes. So the list is short,
and when it is full, the sites that take the most room give way.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from yarl import URL

from tablewarden.service.address import is_local, is_loopback
from tablewarden.service.protocol.frames import Error, Paired, RequestPairing
from tablewarden.service.protocol.reading import LinkError

REQUEST_SECONDS = 5 * 60
MAX_REQUESTS = 5
MAX_DENIALS = 2
"""An unfamiliar domain that is denied this often may not ask again until the service restarts."""
NUMBERS = range(1_000, 10_000)

CROWDED = "Too many requests to pair are waiting. Deny those on the start page, or use a code."


@dataclass(frozen=True, eq=False)
class PairingRequest:
    frame: RequestPairing
    origin: str
    """From the `Origin` header, which a page cannot choose. All of `frame` is only its word."""
    familiar: bool
    """The site is on this computer, or has been paired before."""
    number: int
    """Shown to the asker and on the start page, so that the GM can tell which request is theirs."""
    answer: Callable[[Paired | Error], None]
    """Sends the asker its last frame."""
    id: str = field(default_factory=secrets.token_urlsafe)

    @property
    def domain(self) -> str:
        """The last two parts of the host's name, which all of one owner's subdomains share."""
        url = URL(self.origin)
        host = url.host or ""
        return host if is_local(url) else ".".join(host.rstrip(".").split(".")[-2:])


class PairingRequests:
    def __init__(self) -> None:
        self.enabled = False
        """Only a service with a start page has anyone to ask."""
        self.turned_away = False
        """A request has been kept off the list, so the start page offers a code."""
        self._waiting: dict[str, PairingRequest] = {}
        self._denials = Counter[str]()

    @property
    def waiting(self) -> list[PairingRequest]:
        """Those from familiar sites first."""
        return sorted(self._waiting.values(), key=lambda request: not request.familiar)

    @contextmanager
    def listing(
        self,
        frame: RequestPairing,
        origin: str | None,
        paired_before: bool,
        answer: Callable[[Paired | Error], None],
    ) -> Iterator[PairingRequest]:
        """Keeps a request on the list while inside, until it is settled. Raises `LinkError`."""
        site = _site(origin)
        if not (self.enabled and origin and site):
            raise LinkError("code_needed", "Pair with a code, from “tablewarden pair”.")
        familiar = paired_before or is_loopback(site)
        request = PairingRequest(frame, origin, familiar, self._free_number(), answer)
        self._add(request)
        try:
            yield request
        finally:
            self.take(request.id)

    def take(self, id: str) -> PairingRequest | None:
        """Removes a request, for the caller to answer."""
        return self._waiting.pop(id, None)

    def deny(self, id: str) -> None:
        if request := self.take(id):
            self._denials[request.domain] += 1
            request.answer(Error(code="denied", message="The request to pair was denied."))

    def _free_number(self) -> int:
        taken = {request.number for request in self._waiting.values()}
        while (number := secrets.choice(NUMBERS)) in taken:
            pass
        return number

    def _add(self, request: PairingRequest) -> None:
        if not request.familiar and self._denials[request.domain] >= MAX_DENIALS:
            self.turned_away = True
            raise LinkError("refused", "This site has been denied too often. Use a code.")
        self._waiting[request.id] = request
        if len(self._waiting) > MAX_REQUESTS:
            self.turned_away = True
            dropped = self._waiting.pop(self._first_to_go().id)
            if dropped is request:
                raise LinkError("busy", CROWDED)
            dropped.answer(Error(code="busy", message=CROWDED))

    def _first_to_go(self) -> PairingRequest:
        """An unfamiliar one, of the domain and then the site that asks most. Of equals, the newest.

        A flood then displaces only itself, whether it comes before a GM's request or after it.
        """
        requests = list(self._waiting.values())
        domains = Counter(request.domain for request in requests)
        origins = Counter(request.origin for request in requests)
        return max(
            reversed(requests),
            key=lambda each: (not each.familiar, domains[each.domain], origins[each.origin]),
        )


def _site(origin: str | None) -> URL | None:
    """None for a program, a file or a sandboxed frame, which have no site to show to the GM."""
    with suppress(ValueError):
        url = URL(origin or "")
        is_plain = url.host and str(url.origin()) == origin and origin.isascii()
        if is_plain and url.scheme in ("http", "https"):
            return url
    return None
