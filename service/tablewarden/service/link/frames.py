"""Reading a client's frames, and saying what is wrong with one."""

import json
from functools import cache

from pydantic import TypeAdapter, ValidationError

from tablewarden.rules.refusals import invalid
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.inbound import Inbound
from tablewarden.service.protocol.outbound import Error, ErrorCode

MAX_FRAME = 4 * 2**20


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
    try:
        return _reader().validate_json(data)
    except ValidationError as error:
        raise LinkError("malformed", f"Not a valid frame. {invalid(error).message}") from None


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
