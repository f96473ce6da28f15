"""The few lines that end a game session. They go to the chat, so they hold only what all see."""

from collections import Counter
from itertools import islice

from tablewarden.rules.commands.history import REACH
from tablewarden.rules.events import Entry, Flow, Moved
from tablewarden.rules.model import Character, Scene, Session
from tablewarden.rules.phrases import stressed
from tablewarden.rules.sheets import TABLE, Currency
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import duration, series, several

MOST_CURRENCIES = 4
MOST_MINUTES = 12 * 60
"""A game session that seems longer was left open by mistake, so its length is not told."""


def say_recap(tx: Transaction) -> None:
    entries = _session_entries(tx)
    if not entries:
        return
    scenes = several(1 + tx.the(Scene).number - _first_scene(tx, entries), "scene")
    if 0 < (minutes := int(tx.at - entries[0].at) // 60) <= MOST_MINUTES:
        tx.say("", f"You played {scenes} in {duration(60 * minutes)}")
    else:
        tx.say("", f"You played {scenes}")
    moves = [event for entry in entries for event in entry.events if isinstance(event, Moved)]
    pools = (pool for ruleset in tx.rulebook.on for pool in ruleset.pools)
    totals = {each: _totals(tx, each, moves) for each in dict.fromkeys(p.currency for p in pools)}
    for currency in islice(filter(totals.get, totals), MOST_CURRENCIES):
        tx.say("", stressed(currency.label), ": ", totals[currency], about=currency)
    if risen := _risen(tx, entries):
        tx.say("", f"{series(risen)} levelled up")


def _session_entries(tx: Transaction) -> list[Entry]:
    """Those that stand, oldest first. Empty if the game session began out of an undo's reach."""
    entries, undone = list[Entry](), set[int]()
    for entry in islice(tx.history, REACH):
        undone.update(entry.undid)
        if entry.undid or entry.number in undone:
            continue
        entries.append(entry)
        if any(c.record == Session.record and "number" in (c.after or ()) for c in entry.changes):
            return entries[::-1]
    return []


def _first_scene(tx: Transaction, entries: list[Entry]) -> int:
    """The entry that starts a game session may also end the last one's scene, so it is left out."""
    changes = (change for entry in entries[1:] for change in entry.changes)
    numbers = (c.before["number"] for c in changes if c.record == Scene.record and c.before)
    return int(next(numbers, tx.the(Scene).number))


def _totals(tx: Transaction, currency: Currency, moves: list[Moved]) -> str:
    holders = [TABLE] if currency.of_table else [pc.id for pc in tx.party()]
    public = {who for who in holders if tx.is_public(currency, who)}
    flows: dict[Flow, Counter[str]] = {"gained": Counter(), "spent": Counter()}
    for move in moves:
        if move.currency == currency.name and move.who in public and move.flow in flows:
            flows[move.flow][move.who] += abs(move.amount)
    gained, spent = flows["gained"], flows["spent"]
    if not (gained or spent):
        return ""
    totals = f"{gained.total()} gained and {spent.total()} spent"
    most = max(spent.values(), default=0)
    leaders = [who for who in spent if spent[who] == most]
    if len(leaders) == 1 and len(public) > 1:
        return f"{totals}. {tx.name(leaders[0])} spent the most ({most})"
    return totals


def _risen(tx: Transaction, entries: list[Entry]) -> list[str]:
    """The names of the PCs whose level is higher than it was."""
    began_at: dict[str, int] = {}
    for change in (change for entry in entries for change in entry.changes):
        if change.record == Character.record and change.before and "level" in change.before:
            began_at.setdefault(change.id, change.before["level"])
    return [pc.name for pc in tx.party() if pc.level > began_at.get(pc.id, pc.level)]
