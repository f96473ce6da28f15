"""Narrowing an edition down by a page's filters."""

from tablewarden.service.review.edition import EXCEPTIONS, Account, Moment, RequestRow
from tablewarden.service.review.request import Filters

KINDS = {
    "": "All but plain rolls",
    "spend": "Spends and losses",
    "gain": "Gains",
    "request": "Requests",
    "roll": "Rolls",
    "exception": "Exceptions",
    "note": "Private notes",
    "all": "Every entry",
}


def shows_moment(filters: Filters, moment: Moment) -> bool:
    people = [*moment.characters, *(move.who for move in moment.moves)]
    rules = [moment.ruleset, *(name for m in moment.moves for name in (m.ruleset, m.currency))]
    return (
        _is_of_kind(filters, moment)
        and (not filters.character or any(filters.character == who.id for who in people))
        and (not filters.ruleset or filters.ruleset in rules)
        and (not filters.text or _holds(filters.text, moment))
    )


def _is_of_kind(filters: Filters, moment: Moment) -> bool:
    match filters.kind:
        case "":
            return bool(filters.text) or not moment.quiet
        case "exception":
            return moment.kind in EXCEPTIONS
        case "request":
            return moment.kind == "request" or "request" in moment.links
    return filters.kind in ("all", moment.kind)


def _holds(search: str, moment: Moment) -> bool:
    text = _folded(" ".join((*moment.lines, moment.by, moment.rule)))
    return all(word in text for word in _folded(search).split())


def _folded(text: str) -> str:
    """Keyboards type ' where sentences have ’."""
    return text.casefold().replace("’", "'")


def shows_row(filters: Filters, row: Account | RequestRow) -> bool:
    currency = row.currency if isinstance(row, Account) else ""
    return filters.character in ("", row.who.id) and filters.ruleset in ("", row.ruleset, currency)
