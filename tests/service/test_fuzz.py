"""Real frames with hostile values in them: a named error at worst, and nobody else notices."""

import copy
import json
import random

import pytest

from tablewarden.service.foundry.messages import Messages
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.verify import faults
from tests.rules.shipped import RULES
from tests.service.commands import RULESETS, sample
from tests.service.foundry import ANA, BO, USERS, WORLD
from tests.service.world import Gone, Link, World

FRAMES_A_TABLE = 400


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


VALUES = [
    *(None, True, False, 0, 1, -1, 2, 21, 0.5, 999, 10**9, -(10**9), 2**31, 2**53, 2**63, 10**400),
    *(1e308, -1e308, 1e-320, float("inf"), float("nan")),
    *("", " ", "*", "0", "1e999", "9" * 200, "x" * 200, "x" * 201, "x" * 1000, "é" * 4000),
    *("\0", "\ud83d", "a\udc00", "\\ud83d", "😀" * 200, "²", "a.b.", "1.0", "mirror:", "{}", "%s"),
    *(ANA, BO, "gm", "alice", "surges", "m1", "m1.0", "__proto__", "table"),
    *([], [[]], [None], [ANA] * 3, [1] * 300, [{}], {}, {"": ""}, {"surges": 1}, {"id": 1}),
    *(nested(depth) for depth in (20, 120, 190, 194, 195, 196, 197, 198, 300)),
]


def frames(world, chance):
    """A maker for one well-formed frame of each kind."""
    ana, entry = world.actors[ANA], world.entry
    stranger = ana | {"uuid": "Actor.orc", "name": "Orc", "owners": []}
    message = world.chat[world.post(ANA, chance.randint(1, 20), whisper=[], blind=False)][1]
    settings = {"name": "Vale", "paths": {"hp": "system.hp.value"}, "table": {"luck": {}}}
    settings |= {"options": {"surges": {"xp_per_surge": 1}}, "shared": {"surges": []}}
    settings |= {"approvals": {"surges": ["surges.mythic"]}}
    member = {"actor": ana, "set": {"surges": {"pool": 3}}}
    draft = {"rulesets": RULESETS, "settings": settings, "characters": [member]}
    questions = [
        {"kind": "amendment", "effect": f"{entry}.0", "message": message},
        {"kind": "setup", "actors": [ana, stranger]},
        {"kind": "configure", "draft": draft, "preview": False},
        {"kind": "enlist", "actor": stranger, "role": "companion", "master": ANA},
        {"kind": "resolve", "choice": "world", "actors": [ana]},
        {"kind": "history", "before": entry},
        {"kind": "undo", "entry": entry},
        {"kind": "review", "chapter": 1},
    ]
    command = sample(chance.choice(list(RULES)), roll=f"m{world.clock - 1}.0", optional=chance)
    asked = {"id": f"f{chance.random()}", "user": chance.choice(["gm", "gm", "alice"])}
    combat = {"id": "c", "round": chance.randint(0, 3), "turn": ANA}
    return [
        *[{"type": "command", **asked, "command": command}] * 8,
        *[{"type": "message", "message": message, "actor": ana, "targets": [BO]}] * 2,
        *[{"type": "actors", "actors": [ana], "gone": ["x"], "flag_editor": asked["user"]}] * 3,
        *[{"type": "ask", **asked, "question": chance.choice(questions)}] * 3,
        {"type": "message", "message": message, "actor": stranger, "hidden": True, "late": True},
        {"type": "deleted", "message": f"m{world.clock - 1}"},
        {"type": "lookup", **asked},
        {"type": "refresh", "user": "alice"},
        {"type": "ack", "id": f"{entry}.0", "landed": {"hp": -1}, "error": "No", "actor": ana},
        {"type": "saved", "checkpoint": world.checkpoint},
        {"type": "users", "users": USERS},
        {"type": "combat", **combat, "members": [ANA, BO], "defeated": [BO]},
        {"type": "scene", "id": f"s{chance.randint(0, 3)}", "name": "Ford"},
        {"type": "clock", "time": chance.randint(0, 1000)},
        {"type": "caught_up", "now": 1},
    ]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list | tuple):
            yield from places(value[key])


def spoilt(frame, chance):
    frame = json.loads(json.dumps(frame))
    spots = list(places(frame))
    for holder, key in chance.sample(spots, min(len(spots), chance.choice([0, 1, 1, 1, 1, 2]))):
        value, how = copy.deepcopy(chance.choice(VALUES)), chance.random()
        if how < 0.6:  # A value of the same type gets further.
            kin = [each for each in VALUES if type(each) is type(holder[key])]
            value = copy.deepcopy(chance.choice(kin))
        if how > 0.95 and isinstance(holder, dict):
            holder[str(value)] = holder[key]
        else:
            holder[key] = value
    text = json.dumps(frame)
    return text[: chance.randint(1, len(text))] if chance.random() < 0.02 else text


class Liar(Link):
    """Its acknowledgements and answers to effects are spoilt too."""

    chance = None

    async def send(self, type, **fields):
        if type == "ack" and self.chance and self.chance.random() < 0.3:
            self.last_sent = spoilt({"type": type, **fields}, self.chance)
            await self.socket.send_str(self.last_sent)
        await super().send(type, **fields)


async def test_spoilt_frames_never_cause_a_fault(service, http, new_link, open_tab, full):
    # A spoilt list of users would rightly revoke the GM, and end the run.
    service.access.keep_only = lambda *_: []
    for seed in range(50 if full else 1):
        chance, link = random.Random(seed), Liar(World(), http.session, http.make_url("/link"))
        await link.pair(service.access.issue("code", None))
        await link.set_up(*RULESETS)
        await link.command("session.start")
        bystander = await open_tab()
        await bystander.hello(link.token)
        link.chance = chance

        for _ in range(FRAMES_A_TABLE):
            link.last_sent = spoilt(chance.choice(frames(link.world, chance)), chance)
            try:
                await link.socket.send_str(link.last_sent)
                await link.ask("lease")
            except (AssertionError, Gone) as error:
                pytest.fail(f"Seed {seed}: {error!r:.300} after {link.last_sent:.3000}")

        assert (await bystander.command("note", note="Still here"))["type"] == "answer"
        assert not [text for text in bystander.heard if '"type":"error"' in text]
        await bystander.socket.close()
        await link.close()
        await service.registry.close()
        with Ledger(service.folder.ledger(link.table)) as ledger:
            assert list(faults(ledger)) == [], f"Seed {seed}"
        returning = await open_tab()
        await returning.hello(link.token)
        await returning.until(lambda: returning.views)  # noqa: B023
        await returning.socket.close()


async def test_a_fault_of_our_own_costs_one_frame(gm, monkeypatch):
    monkeypatch.setattr(Messages, "on_message", None)

    await gm.roll(ANA, 10)

    assert (await gm.next(type="error"))["code"] == "internal"
    assert (await gm.command("surges.mythic", "alice", who=ANA))["result"] == "ok"


async def test_spoilt_openings_get_a_named_answer(service, open_tab, full):
    chance = random.Random(1)
    for _ in range(1_000 if full else 40):
        pair = {"type": "pair", "code": service.access.issue("code", None), "label": "Morgan"}
        tab = await open_tab()
        opening = {"protocol": PROTOCOL, "world": WORLD}
        await tab.socket.send_str(spoilt(opening | pair | {"table": "abc"}, chance))
        answer = await tab.next()
        if answer["type"] == "paired":
            hello = {"type": "hello", "token": answer["token"], "user": "gm"}
            await tab.socket.send_str(spoilt(opening | hello, chance))
            answer = await tab.next()
        if answer["type"] == "welcome":
            checkpoint = {"table": "t", "epoch": "e", "entry": 1}
            await tab.socket.send_str(spoilt({"type": "claim", "checkpoint": checkpoint}, chance))
            await tab.ask("resolve", choice=chance.choice(["ledger", "world", "new"]), actors=[])

        codes = {frame.get("code") for frame in map(json.loads, tab.heard)}
        assert codes.isdisjoint({"internal", "storage"}), tab.heard
        await tab.socket.close()
        await service.registry.close()
    for table in service.folder.tables():
        with Ledger(service.folder.ledger(table)) as ledger:
            assert list(faults(ledger)) == []
