"""Small pieces of English."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

PLAIN_AWARD = "an award"
"""The cause that the ledger records for an award with no reason."""


def several(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone: "Maximum HP"."""
    return text[:1].upper() + text[1:]


def titled(name: str) -> str:
    """A name from the vocabulary, as a person would write it: "Heroic act"."""
    return name.replace("_", " ").capitalize()


def for_cause(cause: str) -> str:
    """The end of a sentence about a gain."""
    return "" if cause == PLAIN_AWARD else f" for {cause}"


def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−")


def numeral(number: int) -> str:
    """With a real minus sign."""
    return str(number).replace("-", "−")


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def series(items: Iterable[object], conjunction: str = "and") -> str:
    """Such as "1, 2 and 3"."""
    *others, last = [*map(str, items)] or ["nothing"]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def shown(value: object) -> str:
    """A field's value, for a sentence."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return f"({listed(value)})" if value else "none"
    return "none" if value is None else str(value)


def duration(seconds: int) -> str:
    """The two largest units, such as "1 minute 30 seconds"."""
    hours, minutes = divmod(seconds // 60, 60)
    parts = ((hours, "hour"), (minutes, "minute"), (seconds % 60, "second"))
    return " ".join([several(*part) for part in parts if part[0]][:2]) or "0 seconds"


def nearest(name: str, known: Iterable[str]) -> str:
    """The right name that a misspelling is closest to. Empty if none is close."""
    return "".join(get_close_matches(name[:80], list(known), n=1, cutoff=0.5))


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Names a misspelling, with the nearest right name."""
    right = nearest(name, known)
    return f"There is no {what} “{name[:80]}”." + (f" Did you mean “{right}”?" if right else "")


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def filled(template: str, **values: str) -> str:
    """Replaces each `{name}` once, so that braces in a value or unknown names stay text."""
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), template)
