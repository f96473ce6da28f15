"""The few lines that end a game session. They go to the chat, so they hold only what all see."""

from collections import Counter, defaultdict
from itertools import islice

from tablewarden.rules.commands.history import REACH
from tablewarden.rules.events import Entry, Flow
from tablewarden.rules.model import Character, Scene, Session
from tablewarden.rules.phrases import stressed
from tablewarden.rules.sheets import TABLE, Currency
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import duration, series, several

MOST_CURRENCIES = 4
MOST_MINUTES = 12 * 60
"""A game session that seems longer was left open by mistake, so its length is not told."""


class Tally:
    """What a recap needs of a game session. It keeps no entries, since thousands may be read."""

    def __init__(self, scene: int) -> None:
        self.began_at = 0.0
        self.first_scene = scene
        self.first_levels: dict[str, int] = {}
        """By character, for those whose level changed."""
        self.moved: dict[tuple[str, Flow], Counter[str]] = defaultdict(Counter)
        """By currency and flow, then by holder."""

    def add_earlier(self, entry: Entry) -> None:
        self.began_at = entry.at
        for move in entry.moves:
            self.moved[move.currency, move.flow][move.who] += abs(move.amount)
        for change in reversed(entry.changes):
            before = change.before or {}
            if change.record == Character.record and "level" in before:
                self.first_levels[change.id] = before["level"]
            # The entry that starts a game session may also end the last one's scene.
            elif change.record == Scene.record and before and not _starts_session(entry):
                self.first_scene = before["number"]


def say_recap(tx: Transaction) -> None:
    tally = _tally_session(tx)
    if tally is None:
        return
    scenes = several(1 + tx.the(Scene).number - tally.first_scene, "scene")
    if 0 < (minutes := int(tx.at - tally.began_at) // 60) <= MOST_MINUTES:
        tx.say("", f"You played {scenes} in {duration(60 * minutes)}")
    else:
        tx.say("", f"You played {scenes}")
    pools = (pool for ruleset in tx.rulebook.on for pool in ruleset.pools)
    totals = {each: _totals(tx, each, tally) for each in dict.fromkeys(p.currency for p in pools)}
    for currency in islice(filter(totals.get, totals), MOST_CURRENCIES):
        tx.say("", stressed(currency.label), ": ", totals[currency], about=currency)
    risen = [pc.name for pc in tx.party() if pc.level > tally.first_levels.get(pc.id, pc.level)]
    if risen:
        tx.say("", f"{series(risen)} levelled up")


def _tally_session(tx: Transaction) -> Tally | None:
    """Of the entries that stand. None if the game session began out of an undo's reach."""
    tally, undone = Tally(tx.the(Scene).number), set[int]()
    for entry in islice(tx.history, REACH):
        undone.update(entry.undid)
        if entry.undid or entry.number in undone:
            continue
        tally.add_earlier(entry)
        if _starts_session(entry):
            return tally
    return None


def _starts_session(entry: Entry) -> bool:
    return any(c.record == Session.record and "number" in (c.after or ()) for c in entry.changes)


def _totals(tx: Transaction, currency: Currency, tally: Tally) -> str:
    holders = [TABLE] if currency.of_table else [pc.id for pc in tx.party()]
    public = {who for who in holders if tx.is_public(currency, who)}

    def moved(flow: Flow) -> dict[str, int]:
        return {who: n for who, n in tally.moved[currency.name, flow].items() if who in public}

    gained, spent = moved("gained"), moved("spent")
    if not (gained or spent):
        return ""
    totals = f"{sum(gained.values())} gained and {sum(spent.values())} spent"
    most = max(spent.values(), default=0)
    leaders = [who for who in spent if spent[who] == most]
    if len(leaders) == 1 and len(public) > 1:
        return f"{totals}. {tx.name(leaders[0])} spent the most ({most})"
    return totals
