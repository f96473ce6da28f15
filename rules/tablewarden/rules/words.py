"""Small pieces of English."""

from collections.abc import Iterable
from difflib import get_close_matches


def several(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def titled(name: str) -> str:
    """A name from the vocabulary, as a person would write it: "Heroic act"."""
    return name.replace("_", " ").capitalize()


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def duration(seconds: int) -> str:
    return several(seconds // 60, "minute") if abs(seconds) >= 60 else several(seconds, "second")


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Names a misspelling, with the nearest right name."""
    name = name[:80]
    nearest = get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f"There is no {what} “{name}”." + (f" Did you mean “{nearest[0]}”?" if nearest else "")
