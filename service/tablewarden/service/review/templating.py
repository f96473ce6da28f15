"""The templates of the review, and of the pages around it."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tablewarden.rules import several
from tablewarden.service.review.times import lasts_days, roughly

_HERE = Path(__file__).parent
_WEB = _HERE.parent / "web"


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_HERE / "templates", _WEB / "templates", _WEB / "static"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(several=several, lasts_days=lasts_days)
    environment.filters.update(roughly=roughly, signed=signed)
    return environment


def signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−")
