"""Reading a client's frames, and saying what is wrong with one."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from tablewarden.rules import MAX_NAME, invalid
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.frames import Error, ErrorCode, Inbound

MAX_FRAME = 16 * 2**20

_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
"""Group 1 is an escaped backslash or a whole emoji. Any other match is half an emoji."""


class LinkError(Exception):
    """Why a frame is refused. Its sender is told."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    def frame(self, id: str | None = None, user: str | None = None) -> Error:
        return Error(code=self.code, message=str(self), id=id, user=user)


def internal_error() -> LinkError:
    return LinkError("internal", "Tablewarden hit a fault. Its log has details.")


@cache
def _reader() -> TypeAdapter[Inbound]:
    return TypeAdapter(Inbound)


def read(data: str | bytes, other_release: bool = False) -> Inbound:
    """An unknown field is a mistake, unless it may be one that another release has added."""
    if len(data) > MAX_FRAME:
        raise LinkError("too_large", f"A frame may hold {MAX_FRAME >> 20} MiB at most.")
    try:
        return _reader().validate_json(
            _mended(data) if isinstance(data, str) else data,
            extra="ignore" if other_release else None,
        )
    except ValidationError as error:
        raise LinkError("malformed", f"Not a valid frame. {invalid(error).message}") from None


def _mended(text: str) -> str:
    """JavaScript's text may hold half an emoji. One such name must not cost a whole frame."""
    if "\\ud" in text or "\\uD" in text:
        return _ESCAPES.sub(lambda match: match[1] or "\N{REPLACEMENT CHARACTER}", text)
    return text


def check_version(data: str | bytes) -> object:
    """Returns the release that an opening frame names, if any. Refuses another protocol.

    It looks at nothing else, since another version's frames may have any other shape.
    """
    try:
        opening = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(opening, dict):
        return None
    theirs = opening.get("protocol", PROTOCOL)
    if type(theirs) is int and theirs != PROTOCOL:
        older = "the module" if theirs < PROTOCOL else "the service"
        versions = f"The service speaks protocol {PROTOCOL}, and the module speaks {theirs}."
        raise LinkError("version", f"{versions} Update {older}.")
    return opening.get("version")


TOO_DEEP = "A frame may be nested about 200 deep at most."
KEPT_DEPTH = 64
"""Far deeper than anything that Foundry or a game system stores."""
HEADER_DEPTH = 3
"""As deep as the name in `{"actors": [{"name": …}]}`."""

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<open>[\[{])|(?P<close>[\]}])', re.S)


class RefusedFrame(NamedTuple):
    """Who waits for a refused frame, and what it is about. None where it does not say."""

    type: str | None
    id: str | None
    user: str | None
    actor: str | None
    """The name of the one actor that it describes."""
    shallow: Inbound | None
    """The frame without its deepest parts, if that is a valid one."""


def inspect_refused(data: str | bytes) -> RefusedFrame:
    """Blocks, for seconds if the frame is huge."""
    text = _mended(data if isinstance(data, str) else data.decode(errors="replace"))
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
    return RefusedFrame(
        _name(fields, "type"), _name(fields, "id"), _name(fields, "user"), name, shallow
    )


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
