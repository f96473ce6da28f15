"""Text from a terminal or a file that may not be UTF-8, and to such a terminal."""

from typing import BinaryIO, TextIO

import click

PLAIN = dict(zip("“”’−–·×÷", '""\'---x/', strict=True)) | {"→": "->", "…": "..."}


def is_terminal(stream: TextIO | None) -> bool:
    """A program without a console has no streams at all."""
    return stream is not None and stream.isatty()


def spell_plainly(error: UnicodeError) -> tuple[str, int]:
    """A legacy console lacks our punctuation, and “?3” must not stand for “−3”."""
    assert isinstance(error, UnicodeEncodeError)
    return PLAIN.get(error.object[error.start], "?"), error.start + 1


class Text(click.ParamType[str]):
    """Bytes that are not UTF-8 reach Python as surrogates, which only a file's name can hold."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            value.encode()
        except UnicodeEncodeError:
            self.fail("It is not UTF-8. Check the encoding of your terminal or script.", param, ctx)
        return value


MAX_BYTES = 16 * 2**20


class BadFile(click.ClickException):
    exit_code = 2

    def __init__(self, file: BinaryIO, problem: object) -> None:
        super().__init__(f"{file.name}: {problem}")


def read_text(file: BinaryIO) -> str:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadFile(file, f"It is larger than {MAX_BYTES >> 20} MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadFile(file, f"It is not UTF-8 (byte {error.start}). Save it as UTF-8.") from None
