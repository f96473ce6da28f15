"""Reading TOML that a person typed or pasted."""

import re
import tomllib
from typing import Any

from tablewarden.rules.refusals import Refusal

_CURLY_QUOTES = "“”„\N{LEFT SINGLE QUOTATION MARK}’"
_ADVICE = {
    **dict.fromkeys(_CURLY_QUOTES, ' Type a straight quote (") in place of the curly one.'),
    "\N{NO-BREAK SPACE}": " Type a plain space in place of the no-break one.",
    "`": " Remove the backticks (`).",
}
"""Word processors, web pages and chats add these, and TOML’s own message does not name them."""


def read_toml(text: str) -> dict[str, Any]:
    """Raises a `Refusal` that says where the text is wrong."""
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    try:
        data = tomllib.loads(text)
        repr(data)  # Raises for an integer too long to show in a message.
    except (ValueError, RecursionError) as error:
        last = f"(at line {len(text.splitlines())}, the end)"
        problem = str(error).replace("(at end of document)", last)
        advice = _ADVICE.get(_character_named_by(problem, text), "")
        raise Refusal("invalid", f"This is not valid TOML: {problem[:300]}.{advice}") from None
    return data


def _character_named_by(problem: str, text: str) -> str:
    place = re.search(r"\(at line (\d+), column (\d+)\)$", problem)
    if not place:
        return ""
    line, column = map(int, place.groups())
    return text.split("\n")[line - 1][column - 1 : column]
