"""Reading a file that a person wrote or saved."""

from typing import BinaryIO

import click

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
