"""Plays campaigns with release 0.1.0, and records what that release says of each.

It imports that release's code, so run it in a checkout of commit 15fde55:
`PYTHONPATH=rules:service:. python play.py FOLDER SEEDS`. Each campaign becomes a compressed
ledger and a compressed report: the demo's four, and random play for each seed below SEEDS.
"""

import asyncio
import json
import lzma
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import structlog
from pydantic_core import to_jsonable_python

from tablewarden.rules.core.records import D20, Character, Request
from tablewarden.rules.sight import GM, Viewer
from tablewarden.service.demo import play_campaigns
from tablewarden.service.storage import backups
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import balances
from tablewarden.service.table import Author, Table
from tests.rules.table import Table as Offers
from tests.rules.table import filled_in
from tests.service.foundry import WORLD

MORGAN = Author(Viewer("gm", True), "Morgan")
PCS = ("ana", "bo", "cy")
OTHERS = ["flux", "luck", "vitality", "milestones"]
STEPS = 140


class RandomPlay:
    def __init__(self, table, seed):
        self.table, self.chance = table, random.Random(seed)
        self.points = ("surges", "hero")[seed % 2]
        self.rulesets = [self.points, *self.chance.sample(OTHERS, 4 if seed < 2 else seed % 3)]

    async def do(self, do, by=MORGAN, **fields):
        return await self.table.submit({"do": do, **fields}, by)

    async def play(self):
        stats = {"level": 9, "hp": 40, "max_hp": 40, "mana": 9, "xp": 30}
        party = [{"who": who, "name": who.title(), "owners": [who], **stats} for who in PCS]
        options = {"surges": {"xp_per_surge": 3}, "hero": {"cap": 4}, "luck": {"fate_resets": True}}
        await self.do(
            "table.setup",
            rulesets=self.rulesets,
            characters=[*party, {"who": "orc", "name": "Orc", "kind": "npc"}],
            options={name: options[name] for name in options if self.chance.random() < 0.5},
        )
        await self.do("session.start")
        steps = [self.roll] * 3 + [self.click] * 6 + [self.award, self.undo, self.pass_time]
        steps.append(self.rearrange)
        for _ in range(STEPS):
            await self.chance.choice(steps)(self.chance.choice(PCS))
        for item in list(self.table.owed.values())[:-6]:
            self.table.settle(item, {who: {"mana": -1} for who in item.shifts})
        await self.leave_things_waiting()

    async def roll(self, who):
        chance, message = self.chance, f"m{self.table.last}"
        made = {"message": message, "blind": chance.random() < 0.15}
        made["late"] = chance.random() < 0.15
        made["who"] = "orc" if chance.random() < 0.2 else who
        if "flux" in self.rulesets and chance.random() < 0.2:
            faces = chance.choices([1, 1, 5, 8, 10], k=3)
            await self.do("roll.pool", Author(), id=f"{message}.pool", faces=faces, **made)
            return
        mode = chance.choice(["normal", "normal", "advantage", "disadvantage"])
        made |= {"mode": mode, "faces": chance.sample(range(1, 21), 1 if mode == "normal" else 2)}
        made |= {"dc": chance.choice([None, 15]), "modifier": chance.choice([0, 4, -1, 2.5])}
        made |= {"initiative": chance.random() < 0.1, "least": chance.choice([1, 1, 1, 10])}
        await self.do("roll.d20", Author(), id=f"{message}.0", **made)

    async def click(self, who):
        offers = Offers.__new__(Offers)
        offers.state, offers.history = self.table.state, ()
        author = self.chance.choice([MORGAN, Author(Viewer(who), who.title())])
        found = [filled_in(offer) for menu in offers.menus() for offer in menu.to(author.viewer)]
        by_name = {command["do"]: command for command in self.chance.sample(found, len(found))}
        if names := sorted(by_name.keys() - {"table.pause", "character.status", "session.end"}):
            await self.table.submit(by_name[self.chance.choice(names)], author)

    async def award(self, who):
        for _ in range(2):
            await self.do(f"{self.points}.award", who=who)

    async def undo(self, who):
        await self.do("undo", entry=self.table.last - self.chance.randrange(4))

    async def rearrange(self, who):
        match self.chance.randrange(4):
            case 0:
                other = ["hero"] if self.points == "surges" else ["surges", "luck"]
                await self.do("table.setup", rulesets=other)
                await self.do("table.setup", rulesets=self.rulesets)
            case 1:
                await self.do("table.setup", rulesets=[self.points, "luck"])
                await self.do("undo")
            case 2:
                level = self.chance.randint(7, 12)
                await self.do("character.update", Author(), who=who, level=level)
            case _:
                await self.do("character.move", who=who, target="orc")
                await self.do("undo")

    async def pass_time(self, who):
        match self.chance.randrange(6):
            case 0:
                await self.do("session.end")
                await self.do("session.start")
            case 1:
                await self.do("time.advance", seconds=400)
            case _:
                await self.do("combat.round", round=self.table.last, turn=who, members=PCS)

    async def leave_things_waiting(self):
        asks = ["surges.mythic", "surges.reroll", "hero.inspiration", "hero.reroll"]
        await self.do("table.setup", rulesets=self.rulesets, needs_approval=asks)
        await self.do("combat.round", round=999, turn="ana", members=PCS)
        for who in PCS:
            await self.award(who)
        ana, bo, cy = (Author(Viewer(who), who.title()) for who in PCS)
        await self.do(f"{self.points}.award", cy, who="cy", id="award")
        await self.do("roll.d20", Author(), who="cy", id="last.0", message="last", faces=[3])
        await self.do(f"{self.points}.reroll", cy, who="cy", roll="last.0", id="reroll")
        await self.do(f"{self.points}.bonus", bo, who="bo")
        if self.points == "surges":
            await self.do("surges.effort", ana, who="ana")
            await self.do("roll.d20", Author(), who="ana", id="risk.0", message="risk", faces=[2])
        else:
            await self.do("hero.special", who="ana", dc=18, penalty=2)


def next_commands(table, entries):
    """One for each thing that waits, and an undo of each of the latest things that people did."""
    for request in table.state.all(Request):
        yield {"do": "approve", "request": request.id}
        yield {"do": "deny", "request": request.id}
    for character in table.state.all(Character):
        if character.waiting or character.attempt:
            yield {"do": "cancel", "who": character.id}
            yield {"do": "roll.d20", "who": character.id, "faces": [9], "dc": 30}
    for roll in table.state.all(D20):
        if roll.at_risk:
            yield {"do": "roll.verdict", "roll": roll.id, "success": False}
    for entry in entries[-20:]:
        if entry.by:
            yield {"do": "undo", "entry": entry.number}


async def outcome(path, command):
    with tempfile.TemporaryDirectory() as folder:
        table = Table(Path(shutil.copy(path, folder)), dice=lambda sides: sides)
        entry = await table.submit(command, MORGAN)
        await table.close()
    return {
        "command": command,
        "result": entry.result,
        "balances": balances(table.state),
        "shifts": [(e.who, e.amounts) for e in entry.events if e.event == "shifted"],
    }


async def report(folder, id):
    def export(audience):
        options = ["--data", str(folder.root), "--table", id, "--zone", "UTC", "--format", "json"]
        command = [sys.executable, "-m", "tablewarden.service", "export", "--audience", audience]
        return json.loads(subprocess.check_output([*command, *options]))

    table = Table(folder.ledger(id))
    await table.close()
    with Ledger(folder.ledger(id)) as ledger:
        entries = list(ledger.entries())
    tried = [await outcome(folder.ledger(id), each) for each in next_commands(table, entries)]
    viewers = {"gm": GM, "ana": Viewer("ana"), "players": Viewer()}
    return {
        "id": id,
        "balances": balances(table.state),
        "lines": {name: [e.lines(viewer) for e in entries] for name, viewer in viewers.items()},
        "outbox": list(table.owed.values()),
        "exports": {audience: export(audience) for audience in ("gm", "players")},
        "next": [each for each in tried if each["result"] == "ok"],
    }


async def play_all(folder, target, seeds):
    demos = ("demo-surges", "demo-hero", "demo-aberrant", "demo-aod4")
    ids = dict(zip(demos, await play_campaigns(folder), strict=True))
    for seed in range(seeds):
        id = ids[f"random-{seed}"] = folder.create_table(f"Random {seed}")
        dice = random.Random(seed)
        table = Table(folder.ledger(id), lambda sides, dice=dice: dice.randint(1, sides))
        table.remember(world=WORLD)
        await RandomPlay(table, seed).play()
        await table.close()
    for name, id in ids.items():
        said = json.dumps(to_jsonable_python(await report(folder, id))).encode()
        ledger = backups.back_up(folder, id).read_bytes()
        (target / f"{name}.json.xz").write_bytes(lzma.compress(said))
        (target / f"{name}.sqlite.xz").write_bytes(lzma.compress(ledger))


if __name__ == "__main__":
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    with tempfile.TemporaryDirectory() as data:
        asyncio.run(play_all(Folder(Path(data)), Path(sys.argv[1]), int(sys.argv[2])))
