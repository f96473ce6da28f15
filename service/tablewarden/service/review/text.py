"""Users' text, on its way to somewhere that has no escaping of its own."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def one_line(text: str) -> str:
    """Without line breaks, or anything else that a terminal would obey."""
    return _CONTROLS.sub("", " ".join(text.split()))
