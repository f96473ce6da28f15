"""Makes a small ledger that holds everything that the format can, and says what it holds.

`python -m tests.durability.specimen NAME` adds one to `ledgers/`. Never replace a released one.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from pydantic_core import to_jsonable_python

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.record import KINDS
from tablewarden.service.protocol.world import Checkpoint, World
from tablewarden.service.storage import backups
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import Seen
from tablewarden.service.tables.table import Author, Table
from tests.service.foundry import ANA, BO, USERS, WORLD

LEDGERS = Path(__file__).with_name("ledgers")
ORC = "Actor.orc"
RULESETS = ["surges", "flux", "luck", "vitality", "milestones"]
MORGAN, ALICE = Author(Viewer("gm", True), "Morgan"), Author(Viewer("alice"), "Alice")


def step(do, by=MORGAN, result="ok", **fields):
    return {"do": do, **fields}, by, result


PARTY = [
    {"who": ANA, "name": "Ana", "owners": ["alice"], "level": 12, "hp": 30, "mana": 20},
    {"who": BO, "name": "Bö 🎲", "owners": ["bob"]},
    {"who": ORC, "name": "Orc", "kind": "npc"},
]
OPTIONS = {"surges": {"xp_per_surge": 7}, "hero": {"cap": 4}, "flux": {"flux_warning": 3}}
OPTIONS |= {"luck": {"fate_resets": True}, "vitality": {"sundered_penalty": 1}}
OPTIONS |= {"milestones": {"usual_cost": 9}}
TABLE = {"flux": {"momentum": 2}, "luck": {"fate_points": 2}}
POWER = {"who": ANA, "variant": "Healer", "power": "Rally"}
GRIT = """id = "grit"
name = "Grit"
pool.grit.sheet = "system.grit"
gain = [{ when = "long_rest", add = 1 }, { when = "timer", minutes = 60, add = 1 }]
"""
STEPS = [
    step("table.setup", rulesets=RULESETS, characters=PARTY, options=OPTIONS, table=TABLE),
    step("session.start"),
    *[step("surges.award", who=ANA)] * 8,
    step("combat.round", round=1, turn=BO),
    step("surges.effort", ALICE, who=ANA),
    step("roll.d20", who=ANA, id="m1.0", message="m1", faces=[2], dc=30),
    step("roll.d20", who=ANA, id="m2.0", message="m2", faces=[5], blind=True, initiative=True),
    step("surges.reroll", ALICE, who=ANA, roll="m2.0"),
    step("surges.mythic", ALICE, "forbidden", who=BO),
    step("scene.end"),
    step("roll.pool", who=ANA, id="m3.pool", faces=[1, 3], source="power"),
    step("surges.award", ALICE, "pending", who=ANA, id="r1", note="For the ferry"),
    step("deny", request="r1", secret="Not yet"),
    step("vitality.damage", who=BO, vitality=1),
    step("vitality.scenario", points=2),
    step("milestones.encounter", name="Ford", exp=5, critical=True),
    step("milestones.offer", **POWER, cost=1, item="Compendium.powers.Item.rally"),
    step("milestones.learn", ALICE, **POWER),
    step("undo"),
    step("combat.end"),
    step("session.end"),
    step("table.setup", rulesets=["hero"]),
    step("session.start"),
    *[step("roll.d20", who=ORC, faces=[n % 20 + 1]) for n in range(30)],
    step("scene.end"),
    step("hero.award", who=ANA, seconds=600),
    step("hero.award", who=ANA),
    step("time.advance", seconds=60),
    step("combat.round", round=1, turn=BO),
    step("hero.act_out_of_turn", ALICE, who=ANA),
    step("combat.round", round=2, turn=BO),
    step("hero.recall", ALICE, who=ANA, use="Item.spell"),
    step("hero.bonus", who=BO),
    step("hero.award", ALICE, "pending", who=ANA, id="r2"),
    step("notice.post", topic="advice", text="Look"),
    # Format 1 had no ruleset files, so its specimen ends here.
    step("ruleset.define", text=GRIT),
    step("sheet.bind", who=ANA, pool="grit.grit", points=2),
    step("party.rest", kind="long"),
    step("undo"),
    step("timer.due", timer="2/grit.grit/1"),
    step("timer.award", timer="2/grit.grit/1", party=[ANA]),
    step("timer.due", timer="2/grit.grit/1"),
    step("table.setup", rulesets=["surges", "milestones"]),
    step("surges.goals", ALICE, who=ANA, goals={"aspiration": ["Find the ferry"]}),
    step("milestones.plan", encounters="Keep, 4"),
    step("combat.round", round=2, turn=BO, cr=3),
    step("character.update", who=BO, hp=-1),
    step("dying.skip", who=BO),
    *[step("undo")] * 6,
    step("table.setup", rulesets=["flux", "vitality"]),
    step("flux.use", ALICE, who=ANA, cost=1),
    step("flux.rolled", who=ANA, power="Bolt", cost=2),
    step("vitality.rolled", who=ANA, usage="at_will"),
    step("character.update", who=BO, hp=0),
    step("character.update", who=BO, hp=5),
    *[step("undo")] * 6,
    step("table.setup", rulesets=["hero"]),
]


async def make(path):
    Ledger.create(path, "The Vale")
    table = Table(path, dice=lambda sides: sides)
    table.remember(world=World(**WORLD), users=USERS, paths={"hp": "system.hp.value"})
    table.remember(cursor=1000.5, clock=60, map="ford", checkpoint=1)
    table.remember(seen={ANA: Seen(stamp="e:1", fields={"flux.points": 3})})
    table.remember(accepted=Checkpoint(table=table.id, epoch="e", entry=1))
    for command, author, result in STEPS:
        entry = await table.submit(command, author)
        assert entry.result == result, entry
        for item in [item for item in table.pending.values() if item.entry < 15]:
            table.acknowledge(item, {ANA: {"mana": -1}} if item.shifts else {})
    await table.close()


def described(ledger):
    """With the starting values of the records that exist without being stored."""
    state = ledger.load().state
    records = {f"{r.record} {r.id}": r for r in (*ledger.snapshot(), *state)}
    entries = list(ledger.entries())
    events = [event for entry in entries for event in entry.events]
    defaults = {
        kind: {name: f.default for name, f in record.model_fields.items() if not f.is_required()}
        for kind, record in KINDS.items()
        if record.implicit
    }
    return to_jsonable_python(
        {
            "events": sorted({event.event for event in events}),
            "kinds": sorted({event.record for event in events if event.event == "changed"}),
            "defaults": defaults,
            "meta": ledger.meta(),
            "chapters": ledger.chapters(),
            "records": records,
            "outbox": ledger.outbox(),
            "unapplied": {e.number: s for e in entries if (s := ledger.unapplied(e.number))},
            "lines": {
                user or "GM": [line for entry in entries for line in entry.lines(viewer)]
                for user, viewer in ((None, GM), ("alice", ALICE.viewer), ("bob", Viewer("bob")))
            },
        }
    )


if __name__ == "__main__":
    target = LEDGERS / f"{sys.argv[1]}.sqlite"
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(make(draft := Path(folder, "specimen.sqlite")))
        backups.copy(draft, target)
    with Ledger(target) as made:
        text = json.dumps(described(made), ensure_ascii=False, indent=2)
    target.with_suffix(".json").write_text(f"{text}\n", encoding="utf-8")
