"""What saving a draft would change at its table, found by trying it."""

import re
from collections.abc import Iterator
from typing import Any

from tablewarden.rules import (
    GM,
    Command,
    Paragraph,
    Refusal,
    Request,
    Said,
    Transaction,
    any_face,
    decide,
    describe_table,
    presets,
    read_only,
    shipped,
)
from tablewarden.service.foundry.setup_form import caution_about


def changes_of(tx: Transaction, system: str, edit: Command, name: str) -> dict[str, Any] | None:
    """None if the table has those very rules on already. Raises a `Refusal`.

    `system` is the game system of the table's world.
    """
    decision = decide(tx.state, edit, any_face, entry=0)
    if isinstance(decision, Refusal):
        raise decision
    if decision.state == tx.state:
        return None
    after = read_only(decision.state)
    old, new = _paragraphs(tx, name), _paragraphs(after, name)
    said = (event.to(GM) for event in decision.events if isinstance(event, Said))
    turns_on = not tx.rulebook.is_on(name)
    caution = caution_about(after.rulebook.rulesets[name], system) if turns_on and system else ""
    return {
        "gone": list(_only_in(old, new)),
        "new": list(_only_in(new, old)),
        "turns_on": turns_on,
        "said": list(filter(None, said)),
        "warnings": list(filter(None, (caution, *_warnings(tx, after, name)))),
    }


def _paragraphs(tx: Transaction, name: str) -> list[Paragraph]:
    """There are none for a ruleset that is off."""
    descriptions = (each for each in describe_table(tx, for_gm=True) if each.name == name)
    return [rule for each in descriptions for topic in each.topics for rule in topic.paragraphs]


def _only_in(these: list[Paragraph], others: list[Paragraph]) -> Iterator[str]:
    """Of a rule that is in both, only the sentences that differ."""
    edited = {other.subject: _sentences(other) for other in others if other not in these}
    for rule in (each for each in these if each not in others):
        whole = _sentences(rule)
        shared = edited.get(rule.subject, []) if rule.subject else []
        if differing := [sentence for sentence in whole if sentence not in shared]:
            text = " ".join(differing)
            yield text if differing[0] == whole[0] else f"{rule.subject}: {text}"


def _sentences(rule: Paragraph) -> list[str]:
    return re.split(r"(?<=\.) ", f"{rule.text} {rule.note}".strip())


def _warnings(before: Transaction, after: Transaction, name: str) -> Iterator[str]:
    kept = _balances(after, name)
    for (who, currency), balance in _balances(before, name).items():
        if balance and (who, currency) not in kept:
            label = before.rulebook.currencies[currency][0].label
            whose = before.name(who) if who else "The table"
            yield f"{whose}’s {label} ({balance}) will be out of play. It returns if you undo this."
    for request in after.all(Request):
        if request.do in before.rulebook.rules and request.do not in after.rulebook.rules:
            asked = f"{after.name(request.who)}’s “{request.summary}”"
            answer = "withdrawn" if request.bargain else "denied or withdrawn"
            yield f"{asked} is waiting, and can then only be {answer}, at no cost."
    old, new = (tx.rulebook.rulesets.get(name) for tx in (before, after))
    paths = {pool.name: pool.path for pool in old.pools} if old else {}
    for pool in new.pools if new else ():
        if pool.path and paths.get(pool.name, pool.path) != pool.path:
            yield f"The number on each sheet at {pool.path} will become the balance of {pool.many}."
    if old and new and _has_comments(old.text) and not _has_comments(new.text):
        yield "The comments in the ruleset’s file are not kept."


def _balances(tx: Transaction, name: str) -> dict[tuple[str, str], int]:
    balances, currencies = tx.rulebook.balances(tx.state), tx.rulebook.currencies
    return {key: n for key, n in balances.items() if currencies[key[1]][1].name == name}


def _has_comments(text: str) -> bool:
    """Whether a file has comments that the GM wrote."""
    is_shipped = any(text == ruleset.text for ruleset in (*shipped(), *presets().values()))
    return not is_shipped and any(line.lstrip().startswith("#") for line in text.splitlines())
