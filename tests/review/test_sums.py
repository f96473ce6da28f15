"""Whatever is played, summaries add up, agree with the sheets, and can be drawn."""

import asyncio
import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tablewarden.rules.audience import GM, PLAYERS, Viewer
from tablewarden.service.review.totals import Totals
from tablewarden.service.storage.rows import balances
from tests.review.tables import FORMATS, Campaign
from tests.rules import strategies

TURNS = st.sampled_from([{"do": "session.start"}, {"do": "session.end"}, {"do": "undo"}])


@st.composite
def campaigns(draw):
    setup = draw(strategies.setups())
    commands = strategies.commands(setup["rulesets"])
    steps = st.tuples(st.one_of(commands, commands, TURNS), st.sampled_from([GM, GM, None]))
    return [(setup, GM), *draw(st.lists(steps, min_size=25, max_size=70))]


def adds_up(a):
    return a.opening + a.gained - a.spent - a.expired + a.adjusted == a.closing


async def check(root, steps):
    async with Campaign(root) as campaign:
        held = {}
        for command, by in steps:
            entry = await campaign.submit(command, by or Viewer(command.get("who", "ana")))
            held[entry.number] = balances(campaign.table.state)

    reviews = campaign.reviews()
    assert [int(m.id) for review in reviews for m in review.moments] == list(held)
    for review in reviews:
        real = held[int(review.moments[-1].id)]
        sheets = {(who, name): amount for who, name, amount in real}
        assert all(a.closing == sheets.get((a.who.id, a.currency_id), 0) for a in review.accounts)

    for viewer in (GM, PLAYERS, Viewer("ana")):
        totals = Totals()
        for review in campaign.reviews(viewer):
            totals.add(review)
            assert all(map(adds_up, review.accounts))
        for account in totals.accounts.values():
            assert adds_up(account)
            assert sum(account.causes.values()) == account.gained
            assert sum(account.uses.values()) == account.spent

    exports = {kind: campaign.text(kind, GM, whole=True) for kind in FORMATS}
    assert len(json.loads(exports["json"])["chapters"]) == len(reviews)
    if not any(command["do"] in ("character.add", "character.move") for command, _ in steps):
        assert not any("rival" in campaign.text(kind, whole=True) for kind in FORMATS)


def test_summaries_add_up(full):
    @settings(
        max_examples=500 if full else 25,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # Shrinking a whole campaign takes minutes.
        suppress_health_check=list(HealthCheck),
    )
    @given(campaigns())
    def holds(steps):
        with tempfile.TemporaryDirectory() as root:
            asyncio.run(check(Path(root), steps))

    holds()
