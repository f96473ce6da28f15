"""A chat card's HTML as a tree that writes back, character for character, what was not edited."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html.parser import HTMLParser

from tablewarden.rules import MAX_NAME
from tablewarden.service.systems.readings import UnreadableError

MAX_MARKUP = 1_000_000
MAX_NESTING = 200
LABEL_SOURCE = 4_000
"""How much of a card's start is searched for its title."""

_VOID = frozenset(("area", "br", "col", "embed", "hr", "img", "input", "link", "source", "wbr"))
_INLINE = frozenset(("a", "b", "em", "i", "span", "strong", "u"))
_SECRET_CLASSES = frozenset(
    ("secret", "gm-sensitive", "gm-sensitive-always", "gm-only", "hidden", "visible-dc")
)


@dataclass(eq=False)
class Element:
    tag: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    opening: str = ""
    children: list["Element | str"] = field(default_factory=list)
    closing: str = ""

    def __str__(self) -> str:
        return self.opening + self.inner + self.closing

    @property
    def inner(self) -> str:
        return "".join(map(str, self.children))

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    @property
    def secret(self) -> bool:
        """Whether Foundry or a game system keeps it from some players."""
        return (
            self.attributes.get("data-visibility", "all") != "all"
            or not _SECRET_CLASSES.isdisjoint(self.classes)
            or any(name.startswith(("data-gm-sensitive", "hidden")) for name in self.attributes)
            or "display:none" in self.attributes.get("style", "").replace(" ", "")
            or self.tag in ("script", "style", "template")
        )

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def descendants(self) -> Iterator["Element"]:
        waiting = self.elements[::-1]
        while waiting:
            yield (element := waiting.pop())
            waiting += element.elements[::-1]

    def find(self, name: str) -> list["Element"]:
        """The descendants that have a class."""
        return [each for each in self.descendants() if name in each.classes]

    def write(self, markup: object) -> None:
        """Replaces the contents, but for icons before them and boxes without numbers after them."""
        icons = [each for each in self.elements if each.tag == "i"]
        divisions = (each for each in self.elements if each.tag == "div")
        boxes = [each for each in divisions if not re.search(r"\d", _public_text(each))]
        self.children = [*icons, str(markup), *boxes]

    def update(self, name: str, value: object) -> None:
        """Changes an attribute, if the element has it."""
        if self.attributes.get(name, str(value)) != str(value):
            self.attributes[name] = str(value)
            pattern = rf"""(?<=\s){re.escape(name)}=("[^"]*"|'[^']*'|[^\s>]*)"""
            written = f'{name}="{html.escape(str(value))}"'
            self.opening = re.sub(pattern, lambda _: written, self.opening, count=1)

    def switch(self, states: Iterable[str], on: Iterable[str]) -> None:
        """Of the classes in `states`, leaves the element with those in `on`."""
        dropped = set(states)
        classes = [name for name in self.classes if name not in dropped] + list(on)
        if set(classes) != set(self.classes):
            self.update("class", " ".join(classes))


class _Builder(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.source = source
        self.cursor = 0
        self.open = [Element()]

    def _take_tag(self, length: int) -> str:
        start = self.getpos()[1]
        self.open[-1].children.append(self.source[self.cursor : start])
        self.cursor = start + length
        return self.source[start : self.cursor]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        opening = self._take_tag(len(self.get_starttag_text() or ""))
        element = Element(tag, {name: value or "" for name, value in attrs}, opening)
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)
        if len(self.open) > MAX_NESTING:
            raise UnreadableError(f"the card's HTML is nested more than {MAX_NESTING} deep")

    def handle_endtag(self, tag: str) -> None:
        if any(element.tag == tag for element in self.open[1:]):
            start = self.getpos()[1]
            closing = self._take_tag(self.source.find(">", start) + 1 - start)
            while (element := self.open.pop()).tag != tag:
                pass
            element.closing = closing


def parse(source: str) -> Element:
    if len(source) > MAX_MARKUP:
        raise UnreadableError(f"the card's HTML is longer than {MAX_MARKUP:,} characters")
    if "<" not in source:
        return Element(children=[source])
    builder = _Builder(source)
    try:
        # On one line, the parser's column is an offset into the source.
        builder.feed(source.replace("\n", " "))
    except (AssertionError, ValueError) as error:
        raise UnreadableError(f"the card's HTML cannot be read: {error}") from error
    builder.open[-1].children.append(source[builder.cursor :])
    return builder.open[0]


def _public_text(element: Element, heading: str = "") -> str:
    """The text that everyone sees: all of it, or the first with that tag or class."""
    if element.secret:
        return ""
    if heading and heading not in (element.tag, *element.classes):
        return next(filter(None, (_public_text(each, heading) for each in element.elements)), "")
    words = "".join(
        each.partition("<!--")[0] if isinstance(each, str) else _public_text(each)
        for each in element.children
    )
    return words if element.tag in _INLINE else f" {words} "


@lru_cache(maxsize=32)  # Each test on a card asks for the same title.
def _label(source: str, heading: str) -> str:
    words = html.unescape(_public_text(parse(source), heading))
    return " ".join(words.split())[:MAX_NAME].encode(errors="replace").decode()


def label(source: str, heading: str = "") -> str:
    """A short plain title from HTML, without the parts that are hidden from players."""
    if len(source) > LABEL_SOURCE:
        # A tag cut in half would read as text.
        source = re.sub(r"<[^<>]*$", "", source[:LABEL_SOURCE])
    return _label(source, heading)
