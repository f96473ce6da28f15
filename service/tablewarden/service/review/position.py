"""How a table stands at one moment, and what its GM should see to before the next game."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tablewarden.rules import (
    Character,
    Gauge,
    Meter,
    Notice,
    Request,
    Transaction,
    can_be_awarded,
    rulesets_of,
    series,
    several,
)
from tablewarden.service.review.model import Cap, Person, Position, Review, Standing
from tablewarden.service.review.totals import is_idle
from tablewarden.service.review.viewer_filter import ViewerFilter


def position(visible: ViewerFilter) -> Position:
    """Where the filter's replay has got to."""
    tx = visible.then.tx
    to_play = [notice.text for notice in _to_play(tx) if visible.viewer.gm]
    return Position(list(_standings(tx, visible)), to_play, list(_caps(tx, visible)))


def _to_play(tx: Transaction) -> list[Notice]:
    notices = (notice for notice in tx.all(Notice) if notice.topic == "to_play")
    return sorted(notices, key=lambda notice: notice.entry)


def _requests(tx: Transaction) -> list[Request]:
    return sorted(tx.all(Request), key=lambda request: request.entry)


def _with_sheets(tx: Transaction) -> list[Character]:
    """In an order that no undo changes, since positions are compared."""
    characters = (c for c in tx.all(Character) if c.has_sheets and c.status == "active")
    return sorted(characters, key=lambda c: (c.kind != "pc", c.name.casefold(), c.id))


def _standings(tx: Transaction, visible: ViewerFilter) -> Iterator[Standing]:
    for character in _with_sheets(tx):
        who, rulesets = character.id, rulesets_of(tx, character)
        gauges = (gauge for ruleset in rulesets for gauge in ruleset.gauges(tx, who))
        meters, notes = _meters(gauges, who, visible), []
        if visible.is_privy_to(who):
            notes += [detail for meter in meters for detail in meter.details]
            notes += [c.label for ruleset in rulesets for c in ruleset.conditions(tx, who)]
            notes += [f"Waiting: {r.summary}" for r in _requests(tx) if r.who == who]
        else:
            meters = [meter.for_others() for meter in meters]
        if visible.knows_of(who):
            notes += [f"{name} on the next roll" for name in character.armed]
        if meters or notes:
            bare = [meter.model_copy(update={"details": ()}) for meter in meters]
            yield Standing(visible.person(who), bare, notes)
    gauges = (gauge for ruleset in tx.rulebook.on for gauge in ruleset.table_gauges(tx))
    if meters := _meters(gauges, "", visible):
        meters = meters if visible.viewer.gm else [_without_holds(meter) for meter in meters]
        yield Standing(visible.person(""), meters, [d for meter in meters for d in meter.details])


def _without_holds(meter: Meter) -> Meter:
    """Points held in a shared pool would tell everyone of a private request."""
    return meter.for_others() if meter.held else meter


def _meters(gauges: Iterable[Gauge], who: str, visible: ViewerFilter) -> list[Meter]:
    return [meter for currency, meter in gauges if visible.sees_balance(currency.name, who)]


def _caps(tx: Transaction, visible: ViewerFilter) -> Iterator[Cap]:
    for character in _with_sheets(tx):
        who = character.id
        for ruleset in rulesets_of(tx, character):
            for currency in ruleset.currencies_of(who):
                cap, points = ruleset.cap_of(tx, currency, who), tx.balance(currency, who)
                if cap and cap <= points and visible.sees_balance(currency.name, who):
                    yield Cap(visible.person(who), currency.label, currency.name, points)


def remarks(review: Review) -> list[str]:
    """Who sits at the cap or spends nothing, for the GM to nudge next time."""
    found, caps = [], {(cap.who.id, cap.currency_id) for cap in review.carried.caps}
    for account in review.accounts if review.heading.session else ():
        facts = []
        if is_idle(account):
            facts.append(f"spent no {account.currency}")
        if (account.who.id, account.currency_id) in caps:
            facts.append("is at the cap" if facts else f"is at the cap for {account.currency}")
        if account.lost:
            facts.append(f"lost {several(account.lost, 'point')} to the cap")
        if facts:
            found.append(f"{account.who.name} {series(facts)}.")
    return found


class LastLook(NamedTuple):
    """For GMs only."""

    to_play: list[Notice]
    requests: list[tuple[Person, Request]]
    unawarded: list[Person]
    caps: list[Cap]


def last_look(now: ViewerFilter, awarded: set[str]) -> LastLook:
    tx = now.then.tx
    party = {pc.id: tx.character(pc.id) for pc in tx.party()}
    unawarded = (pc for pc in party.values() if pc.id not in awarded and can_be_awarded(tx, pc))
    return LastLook(
        to_play=_to_play(tx),
        requests=[(now.person(request.who), request) for request in _requests(tx)],
        unawarded=[now.person(pc.id) for pc in unawarded],
        caps=[cap for cap in _caps(tx, now) if cap.who.id in party],
    )
