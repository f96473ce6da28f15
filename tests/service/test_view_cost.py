"""What a step and its views cost, by counts, which hold on a machine of any speed."""

import asyncio
import json
from collections import Counter

import pytest
from pydantic_core import to_json

from tablewarden.rules import GM, Viewer, menus, presets, shipped
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.tables import debounce
from tablewarden.service.views.address import addressed
from tablewarden.service.views.cache import ViewCache
from tablewarden.service.views.sections import ViewContext
from tests.rules.table import Table
from tests.service.foundry import ANA
from tests.service.named_fields import only_named_fields  # noqa: F401

CONTEXT = ViewContext("The Vale", (), session_is_stale=False)
VIEWERS = (GM, *(Viewer(f"p{n}") for n in range(4)))


class Fight:
    """A table whose views are drawn after every step, for a GM and four players."""

    def __init__(self, size, cost, ruleset, forms):
        sheets = {"surges": {"pool": 3}} if ruleset == "surges" else {}
        party = [
            {"who": f"pc{n}", "owners": [f"p{n}"], "level": 12, "set": sheets} for n in range(size)
        ]
        files = [presets()[ruleset].text] if ruleset in presets() else []
        setup = {"rulesets": [ruleset], "files": files, "characters": party}
        self.table = Table({"do": "table.setup", **setup})
        self.context = CONTEXT._replace(forms=forms)
        self.cache, self.cost = ViewCache(self.context, []), cost

    async def step(self, do, by=GM, **fields):
        self.cost.clear()
        entry = self.table.do({"do": do, **fields}, by)
        assert entry.accepted, entry.message
        self.cache.on_entry(entry)
        changes = await self.cache.refresh(self.table.state, self.context, set())
        views = addressed(((each, False, changes(each)) for each in VIEWERS), patching=True)
        self.cost["bytes"] = len(to_json(views))
        return self.cost.copy()

    async def turn(self, number):
        """The cost of each step."""
        who, roll = f"pc{number % 4}", f"m{number}.0"
        return [
            await self.step("combat.round", round=1 + number // 4, turn=who),
            await self.step("roll.d20", who=who, id=roll, faces=[7]),
            await self.step("surges.reroll", who=who, roll=roll),
            await self.step("surges.award", who=who),
        ]


@pytest.fixture
def start_fight(monkeypatch):
    cost, check, section = Counter(), menus.check, ViewCache._section

    def counted(tx, command):
        cost["checks"] += 1
        check(tx, command)

    def counted_section(cache, tx, key, forms):
        cost["sections"] += 1
        return section(cache, tx, key, forms)

    monkeypatch.setattr(menus, "check", counted)
    monkeypatch.setattr(ViewCache, "_section", counted_section)

    async def start_fight(size, ruleset="surges", forms=False):
        fight = Fight(size, cost, ruleset, forms)
        await fight.step("session.start")
        if ruleset == "surges":
            await fight.turn(0)
        else:
            await fight.step("combat.round", round=1, turn="pc0")
        return fight

    return start_fight


@pytest.mark.parametrize(("forms", "most_bytes"), [(False, 1_600), (True, 2_200)])
async def test_a_step_runs_few_checks_and_sends_few_bytes(start_fight, forms, most_bytes):
    fight = await start_fight(4, forms=forms)

    steps = [step for number in range(1, 9) for step in await fight.turn(number)]

    total = sum(steps, Counter())
    assert 0 < total["checks"] / len(steps) < 4
    assert 0 < total["sections"] / len(steps) < 4
    assert 0 < total["bytes"] / len(steps) < most_bytes


async def test_a_step_within_a_round_costs_no_more_in_a_large_party(start_fight):
    costs = []
    for size in (4, 40):
        fight = await start_fight(size)
        steps = [
            *await fight.turn(1),
            await fight.step("surges.award", Viewer("p0"), who="pc0"),
            await fight.step("character.add", who="goblin", kind="npc"),
            await fight.step("roll.d20", who="goblin", id="g.0", faces=[7]),
        ]
        costs.append([(step["checks"], step["sections"]) for step in steps])

    assert costs[0] == costs[1]


@pytest.mark.usefixtures("only_named_fields")
@pytest.mark.parametrize("ruleset", [*(each.name for each in shipped()), *presets()])
async def test_a_turn_redraws_no_more_in_a_large_party_under_any_rules(start_fight, ruleset):
    """Only the buttons of allies who may aid a roll, under Hero Points, grow with the party."""
    costs = []
    for size in (3, 6):
        fight = await start_fight(size, ruleset)
        (rules,) = fight.table.play.rulebook.on
        dice = [{"sides": rules.dice[0] if rules.dice else 20, "faces": [1]}]
        steps = [
            await fight.step("combat.round", round=1, turn="pc1"),
            await fight.step("character.update", who="pc2", hp=-1),
            await fight.step("character.add", who="goblin", kind="npc"),
        ]
        if ruleset == "flux":
            steps.append(await fight.step("flux.rolled", who="pc1", cost=1))
            steps.append(await fight.step("flux.use", who="pc1", cost=1))
        roll = await fight.step("roll.dice", who="pc1", id="m.0", groups=dice)
        costs.append([(step["checks"], step["sections"]) for step in steps])
        costs[-1].append((0 if ruleset == "hero" else roll["checks"], roll["sections"]))

    assert costs[0] == costs[1]


async def test_a_new_round_checks_nothing_for_those_who_spent_nothing(start_fight):
    checks = []
    for size in (4, 40):
        step = await (await start_fight(size)).step("combat.round", round=2, turn="pc0")
        checks.append(step["checks"])

    assert checks[0] == checks[1]


async def test_a_request_costs_no_more_with_others_waiting(start_fight):
    fight = await start_fight(4)

    steps = [await fight.step("surges.award", Viewer("p0"), who="pc0") for _ in range(20)]

    assert steps[1]["checks"] == steps[-1]["checks"] > 0


async def test_a_reroll_takes_one_commit_and_five_frames_from_the_service(gm, monkeypatch):
    roll = await gm.roll(ANA, 15)
    await gm.until(lambda: f"card:{roll}" in gm.views.get("alice", {}))
    commits, commit, before = [], Ledger.commit, len(gm.heard)
    monkeypatch.setattr(Ledger, "commit", lambda *args: commits.append(args) or commit(*args))

    await gm.command("surges.reroll", "alice", who=ANA, roll=roll)
    amend = await gm.next(kind="amend")
    await gm.ask("amendment", effect=amend["id"], message=gm.last_message)
    await gm.send("ack", id=amend["id"])
    await gm.until(lambda: gm.balance(ANA) == 0)
    await gm.ask("lease")

    *frames, _ = (json.loads(text)["type"] for text in gm.heard[before:])
    assert sorted(frames) == ["answer", "effects", "effects", "reply", "views"]
    assert len(commits) == 1


async def test_one_redraw_covers_a_burst_of_requests_and_a_later_one_gets_another():
    runs, requests = asyncio.Queue(), 0

    async def redraw():
        runs.put_nowait(requests)

    redraws = debounce.Debounce(redraw)
    for requests in range(1, 11):  # noqa: B007 - `redraw` reads it
        redraws.request()
    assert await runs.get() == 10

    requests += 1
    redraws.request()
    assert await runs.get() == 11
