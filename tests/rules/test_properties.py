"""What holds at any table, whatever is played in whatever order."""

import random
from collections import Counter
from functools import reduce

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tablewarden.rules import Refusal, State, apply
from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.events import Changed, Moved
from tablewarden.rules.model import Character, SpendCount, TableSettings
from tablewarden.rules.rulesets.vitality import Tracks
from tablewarden.rules.sheets import Points
from tests.rules import strategies
from tests.rules.table import Table, filled_in

VIEWERS = (GM, *map(Viewer, strategies.PCS))
ON_A_ROLL = [do for do, fields in strategies.FIELDS.items() if "roll" in fields[0] | fields[1]]
BY_HAND = {"adjust", "undo", "character.move", "character.add", "table.setup", "ruleset.define"}
"""Commands that set a value, as opposed to gaining or spending it."""


class AnyTable(RuleBasedStateMachine):
    @initialize(setup=strategies.setups(), seed=st.integers())
    def set_up(self, setup, seed):
        self.table = Table(setup)
        self.chance = random.Random(seed)  # Hypothesis favours the start of a list.
        self.replayed, self.balances = State(), Counter()
        self.check_the_ledger()

    @rule(data=st.data())
    def issue_commands(self, data):
        for _ in range(4):
            on = self.table.state.the(TableSettings).rulesets
            do = self.chance.choice(self.chance.choice(strategies.names(on)))
            command = data.draw(strategies.command(do, on))
            owner = Viewer(command.get("who", "ana"))
            self.play(command, self.chance.choice([GM, GM, owner]))

    @rule(viewer=st.sampled_from(VIEWERS[:3]))
    def click(self, viewer):
        """Offers reach states that blind commands seldom do."""
        if menus := [menu for menu in self.table.menus() if menu.to(viewer)]:
            menu = self.chance.choice(menus)
            self.check_offers(menu)
            self.play(filled_in(self.chance.choice(menu.to(viewer))), viewer)

    @rule(data=st.data(), effort=st.booleans())
    def roll_and_spend(self, data, effort):
        if effort:
            self.play({"do": "surges.effort", "who": "ana"}, GM)
        roll = data.draw(strategies.command("roll.d20") | strategies.command("roll.dice"))
        roll["id"] = f"roll-{len(self.table.history)}"
        self.play(roll, GM)
        for do in self.chance.sample(ON_A_ROLL, 4):
            spend = data.draw(strategies.command(do)) | {"roll": roll["id"]}
            self.play(spend | {"who": roll["who"]} if "who" in spend else spend, GM)

    @precondition(lambda self: len(self.table.history) > 4)
    @rule(back=st.integers(1, 4))
    def undo_an_earlier_entry(self, back):
        self.play({"do": "undo", "entry": len(self.table.history) - back}, GM)

    def teardown(self):
        for menu in self.table.menus() if hasattr(self, "table") else ():
            self.check_offers(menu)

    def play(self, command, by):
        table = self.table
        before, records = table.play, [record.model_dump() for record in table.state]
        entry = table.do(command, by)
        assert [record.model_dump() for record in before.state] == records
        self.check_the_ledger()
        if not entry.accepted:
            assert table.state == before.state
            assert entry.message.endswith((".", "?"))
            return entry
        if command["do"] != "undo":
            undone = table.decide({"do": "undo"})
            assert not isinstance(undone, Refusal), undone.message
            assert undone.state == before.state
        if command["do"] not in BY_HAND:
            self.check_caps(before, command)
            self.check_round_limits(entry)
        return entry

    def check_the_ledger(self):
        """The stored events alone give the state, and the moves in them give each balance."""
        events = self.table.history[-1].events
        self.replayed = reduce(apply, events, self.replayed)
        assert self.replayed == self.table.state
        for move in (e for e in events if isinstance(e, Moved) and e.flow != "lost"):
            self.balances[move.who, move.currency] += move.amount
            assert self.balances[move.who, move.currency] == move.balance
        assert self.balances == Counter(self.table.play.rulebook.balances(self.table.state))
        assert min(self.balances.values(), default=0) >= 0

    def check_caps(self, before, command):
        after = self.table.play
        for sheet in after.all(Tracks):
            assert sheet.vitality <= sheet.max_vitality
            assert sheet.resolve <= sheet.max_resolve
        pools = {pool.name: pool for ruleset in after.rulebook.on for pool in ruleset.pools}
        for new in (points for points in after.all(Points) if points.name in pools):
            pool, old = pools[new.name], before.the(Points, new.id)
            assert all(deadline > after.now for deadline in new.deadlines)
            if pool.name.startswith("own.") and not _has_fixed_cap(after, pool):
                assert new.points >= 0
                continue
            cap = pool.most(after, new.who)
            assert new.points >= min(old.points, -cap if pool.name == "surges.pool" else 0)
            if pool.temporary and pool.temporary.overflow:
                assert len(new.deadlines) <= max(cap, len(old.deadlines))
            if command["do"] not in ("cancel", "approve"):  # A refund is not a gain.
                assert new.points <= max(cap, old.points)

    def check_round_limits(self, entry):
        command, play = entry.command, self.table.play
        if command.get("force") or command["do"] in ("approve", "hero.cheat_death"):
            return
        for change in (e for e in entry.events if isinstance(e, Changed)):
            if (
                change.record == SpendCount.record
                and change.after["points"] > change.before["points"]
            ):
                _, _, pool, who = change.id.split("/")
                limits = {"hero.points": 1, "surges.pool": 1 + play.the(Character, who).level // 5}
                assert change.after["points"] <= limits.get(pool, 2)

    def check_offers(self, menu):
        for viewer in VIEWERS:
            offers = menu.to(viewer)
            assert len({offer.key for offer in offers}) == len(offers)
            for offer in offers:
                decision = self.table.decide(filled_in(offer), viewer)
                if isinstance(decision, Refusal):
                    assert offer.unavailable == decision.message, offer
                    assert offer.forcible == (viewer.gm and decision.forcible), offer
                else:
                    assert not offer.unavailable, offer
                    assert offer.asks == (decision.result == "pending" and not viewer.gm), offer


def _has_fixed_cap(tx, pool):
    """A cap that names a pool may have been higher earlier in the same command."""
    cap = tx.rulebook.rulesets["own"].section(pool).cap
    return cap is None or cap.names <= {"level"}


TestAnyTable = AnyTable.TestCase
TestAnyTable.settings = settings(
    max_examples=60,
    stateful_step_count=20,
    derandomize=True,
    phases=[Phase.generate],  # Shrinking a whole game takes minutes.
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
