"""How a value becomes a column: JSON with every field, compressed where rows are many.

No field is left out, so that a changed default never changes what a stored row means. A row is too
short to compress by itself, so zlib is given a dictionary of typical ones.
"""

import zlib
from pathlib import Path

from pydantic_core import to_json

_DICTIONARY = Path(__file__).with_name("dictionary.txt").read_text("utf-8").encode()
"""Part of the format, so it never changes. Read as text, since Git may change its line endings."""


def json_text(value: object) -> str:
    return to_json(value).decode()


def packed(value: object) -> bytes:
    # The default memLevel clears a table of 64 KiB for each row, which gains a short row nothing.
    compressor = zlib.compressobj(memLevel=5, zdict=_DICTIONARY)
    return compressor.compress(to_json(value)) + compressor.flush()


def unpacked(column: bytes) -> bytes:
    """The JSON. Raises `ValueError`."""
    try:
        return zlib.decompressobj(zdict=_DICTIONARY).decompress(column)
    except zlib.error as error:
        raise ValueError(error) from error
