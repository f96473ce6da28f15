"""Balances over time, as SVG paths: a lane for each character, so that no line hides another."""

from collections.abc import Iterable
from typing import NamedTuple

from tablewarden.service.review.model import Account

WIDTH, HEIGHT, MARGIN = 400, 40, 3


class Lane(NamedTuple):
    account: Account
    line: str
    area: str


class Chart(NamedTuple):
    """One currency. Its lanes share a scale, from 0 to `top`."""

    currency: str
    top: int
    lanes: list[Lane]
    combats: list[tuple[int, int]]
    """The left edge and width of each."""

    @property
    def flows(self) -> list[str]:
        """The rarer columns that any of its accounts needs."""
        rare = ("expired", "adjusted", "lost")
        return [flow for flow in rare if any(getattr(lane.account, flow) for lane in self.lanes)]


def charts(
    accounts: Iterable[Account],
    start: float,
    end: float,
    fights: Iterable[tuple[float, float]] = (),
) -> list[Chart]:
    """`fights` has the first and last time of each combat."""

    def x(at: float) -> int:
        share = (at - start) / (end - start) if end > start else 0.5
        return round(WIDTH * (0.03 + 0.94 * min(1, max(0, share))))

    combats = [(x(first) - 2, abs(x(last) - x(first)) + 4) for first, last in fights]
    currencies: dict[str, list[Account]] = {}
    for account in accounts:
        currencies.setdefault(account.currency_id, []).append(account)
    drawn = []
    for group in currencies.values():
        top = max(1, *(max([a.opening, *(balance for _, balance in a.steps)]) for a in group))
        lanes = [_lane(a, {x(at): balance for at, balance in a.steps}, top) for a in group]
        drawn.append(Chart(group[0].currency, top, lanes, combats))
    return drawn


def _lane(account: Account, steps: dict[int, int], top: int) -> Lane:
    def y(balance: int) -> float:
        return round(HEIGHT - 1 - (HEIGHT - 1 - MARGIN) * max(0, balance) / top, 1)

    turns = "".join(f"H{x}V{y(balance)}" for x, balance in sorted(steps.items()))
    line = f"M0 {y(account.opening)}{turns}H{WIDTH}"
    return Lane(account, line, f"{line}V{HEIGHT}H0Z")
