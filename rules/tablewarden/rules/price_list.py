"""Reads a list of names and prices as people paste it: from a document, a sheet or Foundry."""

import re
from typing import NamedTuple

from tablewarden.rules.refusals import Refusal
from tablewarden.rules.values import MAX_COUNT, MAX_NAME

_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_LINK = re.compile(r"@UUID\[([^\]]+)\](?:\{([^}]*)\})?")
_PRICE = re.compile(
    r"(?:[,;:|\t(=]|\s[-–—]\s)\s*\"?(-?\d[\d.,]*)\"?\s*(?:e?xp)?\)?$", re.IGNORECASE
)
_HEADER = re.compile(r"\"?(?:power|name)s?\"?\s*[,;|\t]\s*\"?(?:cost|price|exp)\"?", re.IGNORECASE)


class Priced(NamedTuple):
    name: str
    price: int | None
    link: str


def read_price_list(text: str) -> list[Priced]:
    """A number counts as a price only after a separator, so "Longsword +2" is all name."""
    found = []
    for number, raw in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        line = _BULLET.sub("", raw.strip().strip(",;|").strip())
        if len(line) > 3 * MAX_NAME:
            raise Refusal("invalid", f"Line {number} is too long to be one name.")
        if line and not _HEADER.fullmatch(line):
            found.append(_read(line, number))
    if not 0 < len(found) <= MAX_COUNT:
        raise Refusal("invalid", f"The list needs from 1 to {MAX_COUNT} lines.")
    return found


def _read(line: str, number: int) -> Priced:
    price, link = None, ""
    if match := _PRICE.search(line):
        if not match[1].isdecimal() or int(match[1]) > MAX_COUNT:
            problem = f"“{match[1]}” is not a whole price from 0 to {MAX_COUNT}"
            raise Refusal("invalid", f"Line {number}: {problem}.")
        price, line = int(match[1]), line[: match.start()]
    if match := _LINK.search(line):
        link, line = match[1], line[: match.start()].strip() or match[2] or ""
    name = line.strip().strip(',;|"').strip()
    if not 0 < len(name) <= MAX_NAME or len(link) > MAX_NAME:
        raise Refusal("invalid", f"Line {number} needs a name of up to {MAX_NAME} characters.")
    return Priced(name, price, link)
