"""Text from and to a terminal whose encoding is not UTF-8."""

import click

PLAIN = dict(zip("“”’−–·×", '""\'---x', strict=True)) | {"→": "->", "…": "..."}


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
