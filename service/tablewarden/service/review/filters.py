"""What the filters offer, and what passes them."""

from collections.abc import Iterable

from tablewarden.service.review.model import EXCEPTIONS, Account, Moment, Person, RequestRow
from tablewarden.service.review.request import Filters

KINDS = {
    "": "All but plain rolls",
    "spend": "Spends and losses",
    "reroll": "Rerolls",
    "gain": "Gains",
    "request": "Requests",
    "roll": "Rolls",
    "exception": "Exceptions",
    "note": "Private notes",
    "all": "Every entry",
}


def shows_moment(filters: Filters, moment: Moment) -> bool:
    return (
        _is_of_kind(filters, moment)
        and (not filters.character or filters.character in _people(moment))
        and (not filters.ruleset or filters.ruleset in _rules(moment))
        and (not filters.text or _holds(filters.text, moment))
    )


def _people(moment: Moment) -> list[str]:
    return [*(who.id for who in moment.characters), *(move.who.id for move in moment.moves)]


def _rules(moment: Moment) -> list[str]:
    return [moment.ruleset_id, *(id for m in moment.moves for id in (m.ruleset_id, m.currency_id))]


def _is_of_kind(filters: Filters, moment: Moment) -> bool:
    match filters.kind:
        case "":
            return bool(filters.text) or not moment.quiet
        case "spend":
            return moment.spend
        case "reroll":
            return bool(moment.roll and moment.roll.reroll) and not moment.undone
        case "gain":
            return moment.gain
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
    currency = row.currency_id if isinstance(row, Account) else ""
    return shows_person(filters, row.who) and filters.ruleset in ("", row.ruleset_id, currency)


def shows_person(filters: Filters, who: Person) -> bool:
    return filters.character in ("", who.id)


def choices(
    filters: Filters, gm: bool, accounts: Iterable[Account], people: Iterable[Person]
) -> dict[str, dict[str, str]]:
    """By filter and value: its label. One that another page set stays in sight, without a name."""
    accounts = list(accounts)
    everyone = sorted({*people, *(account.who for account in accounts)}, key=lambda who: who.order)
    characters = {"": "Everyone"} | {who.id: who.name for who in everyone if who.id}
    characters.setdefault(filters.character, "Someone who is not here")
    rules = {"": "All"}
    for account in accounts:
        rules[account.ruleset_id] = account.ruleset
        if account.currency != account.ruleset:  # The menu would show one label twice.
            rules.setdefault(account.currency_id, account.currency)
    rules.setdefault(filters.ruleset, "Rules that are not here")
    kinds = {k: label for k, label in KINDS.items() if gm or k != "note" or k == filters.kind}
    return {"character": characters, "ruleset": rules, "kind": kinds}
