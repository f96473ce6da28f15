"""Spending limits: the periods that they run for, and the counts of what was spent in each."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from tablewarden.rules.model import Combat, Scene, Session, SpendCount
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NUMBER

Period = Literal["round", "scene", "session"]
Limited = Literal[True, False, "counts"]
"""A spend that only `counts` goes towards the limit, but is not stopped by it."""
PerCharacter = Callable[[Transaction, str], int]

PERIODS: dict[Period, str] = {"round": "round", "scene": "scene", "session": "game session"}


class Limit(NamedTuple):
    points: PerCharacter
    per: Period
    by_level: bool = False


def period_id(tx: Transaction, per: Period, who: str) -> str:
    """Starts the id of each count of that period. Outside combat there is no round."""
    if per == "round":
        character = tx.character(who, "combat", "round")
        combat = tx.get(Combat, character.combat, "serial") if character.combat else None
        return f"{combat.serial}/{character.round}/" if combat else ""
    return f"{per}/{(tx.the(Scene) if per == 'scene' else tx.the(Session)).number}/"


def count(tx: Transaction, id: str, points: int) -> None:
    """Adds to a count, or takes from it. A period that has ended keeps none."""
    if not id:
        return
    running = [f"{combat.serial}/" for combat in tx.all(Combat)]
    if id.startswith((*running, period_id(tx, "scene", ""), period_id(tx, "session", ""))):
        counted = tx.the(SpendCount, id)
        tx.change(counted, points=min(max(0, counted.points + points), MAX_NUMBER))


def forget_counts(tx: Transaction, of: Literal["scene", "session"] | Combat) -> None:
    start = f"{of.serial if isinstance(of, Combat) else of}/"
    for counted in tx.all(SpendCount):
        if counted.id.startswith(start):
            tx.change(counted, points=0)
