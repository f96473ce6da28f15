"""Sentences in parts, so that a chat card can draw them without reading them."""

import re

from tablewarden.rules.events import Marked, Phrase


def stressed(points: str) -> Marked:
    return Marked(text=points, role="points")


def phrased(template: str, **values: Phrase) -> list[Phrase]:
    """Like `filled`, but each value stays a phrase of its own."""
    parts = re.split(r"(\{\w+\})", template)
    slots = {f"{{{name}}}": value for name, value in values.items()}
    return [slots.get(part, part) for part in parts if part]
