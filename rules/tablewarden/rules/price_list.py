"""Reads a list of names and prices as people paste it: from a document, a sheet or Foundry."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from tablewarden.rules.refusals import Refusal
from tablewarden.rules.values import MAX_COUNT, MAX_NAME

MAX_LINE = 2_000

_DECORATION = re.compile(r"```\w*|#+\s.*|\W*")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_LINK = re.compile(r"@UUID\[([^\]\[]+)\](?:\{([^}]*)\})?")
_LAST_NUMBER = re.compile(r"(?i)(?:[,;:|\t(=]|\s[-–—]\s)[ \"]*(-?\d[\d.,]*(?: ?e?xp)?)[\")]?$")
_PRICE = re.compile(r"(?i)(\d+)(?:[.,]00?)?(?: ?e?xp)?")
_NUMBER_IN_A_CELL = re.compile(r"^\d+\s*[,;|\t]|[,;|\t].*\d")
_NAME_HEADING = re.compile(r"(?i)(?:power|name|power name)s?")
_PRICE_HEADING = re.compile(r"(?i)(?:e?xp )?(?:cost|price|e?xp)(?: \(e?xp\))?")

Line = tuple[int, str]


class Priced(NamedTuple):
    name: str
    price: int | None
    link: str


def read_price_list(text: str) -> list[Priced]:
    """A table under headings such as "Power" and "Cost", or else a name and a price to a line."""
    lines = [
        (number, line)
        for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1)
        if not _DECORATION.fullmatch(line.strip())
    ]
    for number, line in lines:
        if len(line) > MAX_LINE:
            raise _bad(number, f"it is longer than {MAX_LINE} characters")
    found = [_priced(*row) for row in _table(lines) or map(_split, lines)]
    if not 0 < len(found) <= MAX_COUNT:
        raise Refusal("invalid", f"The list needs from 1 to {MAX_COUNT} names, not {len(found)}.")
    return found


def _table(lines: list[Line]) -> Iterator[tuple[int, str, str]] | None:
    """The rows under the headings, if there are headings. A title above them is left out."""
    for place, (number, line) in enumerate(lines):
        for delimiter in "\t|;,":
            headings = _cells(line, delimiter)
            names = [n for n, cell in enumerate(headings) if _NAME_HEADING.fullmatch(cell)]
            prices = [n for n, cell in enumerate(headings) if _PRICE_HEADING.fullmatch(cell)]
            if not (names and prices):
                continue
            if any(_LAST_NUMBER.search(above.strip()) for _, above in lines[:place]):
                raise _bad(number, "the headings must come before every price")
            return _rows(lines[place + 1 :], delimiter, len(headings), names[0], prices[0])
    return None


def _rows(
    lines: list[Line], delimiter: str, width: int, name: int, price: int
) -> Iterator[tuple[int, str, str]]:
    for number, line in lines:
        try:
            cells = _cells(line, delimiter, strict=True) + [""] * width
        except csv.Error:
            raise _bad(number, "a quoted cell does not end where it should") from None
        if any(cells[width:]):
            raise _bad(number, "it has more cells than the headings")
        yield number, cells[name], cells[price]


def _cells(line: str, delimiter: str, strict: bool = False) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=strict))
    return [cell.strip() for cell in cells]


def _split(numbered: Line) -> tuple[int, str, str]:
    """A number counts as a price only after a separator, so "Longsword +2" is all name."""
    number, line = numbered[0], _BULLET.sub("", numbered[1].strip().strip(",;|").strip())
    match = _LAST_NUMBER.search(line)
    name = line[: match.start()].strip(" \t,;|") if match else line
    if "\t" in name or (not match and _NUMBER_IN_A_CELL.search(_LINK.sub("", line))):
        raise _bad(number, "it is not clear what the price is. Write it as in “Rally, 4”")
    return number, name.strip(' "'), match[1] if match else ""


def _priced(number: int, name: str, price: str) -> Priced:
    link, whole = "", _PRICE.fullmatch(price)
    if price and not (whole and int(whole[1]) <= MAX_COUNT):
        raise _bad(number, f"“{price[:40]}” is not a whole price from 0 to {MAX_COUNT}")
    if match := _LINK.search(name):
        link, name = match[1], name[: match.start()] or match[2] or ""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or len(link) > MAX_NAME:
        raise _bad(number, f"it needs a name of up to {MAX_NAME} characters")
    if name.casefold() == "total":
        raise _bad(number, "it looks like a total. Leave it out")
    return Priced(name, int(whole[1]) if whole else None, link)


def _bad(number: int, problem: str) -> Refusal:
    return Refusal("invalid", f"Line {number}: {problem}.")
