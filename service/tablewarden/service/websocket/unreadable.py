"""What a refused frame still tells: who waits for it, and what it is about."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from tablewarden.rules import MAX_NAME
from tablewarden.service.protocol.inbound import Inbound
from tablewarden.service.protocol.reading import MAX_FRAME, LinkError, mended, read

TOO_DEEP = "A frame may be nested about 200 deep at most."
KEPT_DEPTH = 64
"""Far deeper than anything that Foundry or a game system stores."""
HEADER_DEPTH = 3
"""As deep as the name in `{"actors": [{"name": …}]}`."""

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<open>[\[{])|(?P<close>[\]}])', re.S)


class Remains(NamedTuple):
    """Each field is None where the frame does not give it."""

    type: str | None
    id: str | None
    user: str | None
    actor: str | None
    """The name of the one actor that it describes."""
    shallow: Inbound | None
    """The frame without its deepest parts, if that is a valid one."""


def remains_of(data: str | bytes) -> Remains:
    """Blocks, for seconds if the frame is huge."""
    text = mended(data if isinstance(data, str) else data.decode(errors="replace"))
    too_large = len(data) > MAX_FRAME
    cut = _cut(text, HEADER_DEPTH if too_large else KEPT_DEPTH)
    fields, shallow = None, None
    with suppress(ValueError):
        fields = json.loads(cut)
    if cut != text and not too_large:
        with suppress(LinkError):
            shallow = read(cut)
    match fields:
        case {"actor": actor} | {"actors": [actor]}:
            name = _name(actor, "name")
        case _:
            name = None
    return Remains(_name(fields, "type"), _name(fields, "id"), _name(fields, "user"), name, shallow)


def _name(fields: Any, key: str) -> str | None:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) and 0 < len(value) <= MAX_NAME else None


def _cut(text: str, limit: int) -> str:
    """Puts null for each list or object that lies deeper than `limit`. Parsers would recurse."""
    kept, start, depth = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token.lastgroup == "open":
            depth += 1
            if depth == limit + 1:
                kept += [text[start : token.start()], "null"]
        elif token.lastgroup == "close":
            depth -= 1
            if depth == limit:
                start = token.end()
    return "".join(kept) + (text[start:] if depth <= limit else "")
