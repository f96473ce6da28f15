"""Reading a client's frames, and saying what is wrong with one."""

import json
import re
from functools import cache

from pydantic import TypeAdapter, ValidationError

from tablewarden.rules import invalid
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.inbound import Inbound
from tablewarden.service.protocol.outbound import Error, ErrorCode

MAX_FRAME = 16 * 2**20

_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
"""Group 1 is an escaped backslash or a whole emoji. Any other match is half an emoji."""


class LinkError(Exception):
    """Something that a client did wrong. It is told, and nothing changes."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    def frame(self, id: str | None = None, user: str | None = None) -> Error:
        return Error(code=self.code, message=str(self), id=id, user=user)


@cache
def _reader() -> TypeAdapter[Inbound]:
    return TypeAdapter(Inbound)


def read(data: str | bytes) -> Inbound:
    if len(data) > MAX_FRAME:
        raise LinkError("too_large", f"A frame may hold {MAX_FRAME >> 20} MiB at most.")
    try:
        return _reader().validate_json(mended(data) if isinstance(data, str) else data)
    except ValidationError as error:
        raise LinkError("malformed", f"Not a valid frame. {invalid(error).message}") from None


def mended(text: str) -> str:
    """JavaScript's text may hold half an emoji. One such name must not cost a whole frame."""
    if "\\ud" in text or "\\uD" in text:
        return _ESCAPES.sub(lambda match: match[1] or "\N{REPLACEMENT CHARACTER}", text)
    return text


def check_version(data: str | bytes) -> None:
    """Looks only at `protocol`, since another version's frames may have any other shape."""
    try:
        opening = json.loads(data)
    except (ValueError, RecursionError):
        return
    theirs = opening.get("protocol", PROTOCOL) if isinstance(opening, dict) else PROTOCOL
    if type(theirs) is int and theirs != PROTOCOL:
        older = "the module" if theirs < PROTOCOL else "the service"
        versions = f"The service speaks protocol {PROTOCOL}, and the module speaks {theirs}."
        raise LinkError("version", f"{versions} Update {older}.")
