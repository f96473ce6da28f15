"""Load: a GM's tab with its players, playing Surges the way a table does, only without pauses."""

import asyncio
import random
import time
from collections import Counter, deque
from itertools import count

from pydantic_core import from_json, to_json
from websockets.asyncio.client import connect

from tablewarden.service.protocol import PROTOCOL
from tests.service.foundry import WORLD, actor
from tests.systems.messages import core_check


class Peer:
    """A connection whose commands are timed. Against the echo, a frame is its own answer."""

    def __init__(self, socket):
        self.socket, self.ids, self.waiting = socket, count(), {}
        self.prefix = f"{random.getrandbits(32):x}"
        self.sent, self.round_trips, self.results, self.received = 0, [], Counter(), 0
        self.reader = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, address):
        options = {"compression": None, "max_size": None, "proxy": None, "ping_interval": None}
        return cls(await connect(f"ws://{address}/link", open_timeout=120, **options))

    async def close(self):
        self.reader.cancel()
        await self.socket.close()

    async def send(self, type, **fields):
        await self.socket.send(to_json({"type": type, **fields}), text=True)

    async def request(self, type, **fields):
        id = f"{self.prefix}-{next(self.ids)}"
        answered = self.waiting[id] = asyncio.get_running_loop().create_future()
        await self.send(type, id=id, **fields)
        return await answered

    async def command(self, do, user=None, **fields):
        self.sent += 1
        started = time.perf_counter()
        answer, heard = await self.request("command", user=user, command={"do": do, **fields})
        self.round_trips.append(heard - started)
        self.results[answer.get("result")] += 1
        return answer

    async def _read(self):
        while True:
            data = await self.socket.recv(decode=False)
            self.received += len(data)
            heard, frame = time.perf_counter(), from_json(data)
            if answered := self.waiting.pop(frame.get("id"), None):
                answered.set_result((frame, heard))
            else:
                await self.hear(frame)

    async def hear(self, frame):
        raise RuntimeError(frame)

    async def step(self):
        await self.command("surges.reroll", "p1", who="Actor.pc1", roll="0123456789abcdef.0")


class Writer(Peer):
    """Reports rolls and rounds, gets every user's view, and carries out every effect."""

    async def join(self, token, characters=4, rulesets=("surges",), players=6):
        self.unshown, self.lags = deque(), []
        self.chance, self.messages, self.round = random.Random(token), {}, 0
        self.party = [
            actor(f"Actor.pc{n}", f"Hero {n}", f"p{n % players}", level=12)
            for n in range(characters)
        ]
        self.users = [{"id": "gm", "name": "GM", "gm": True, "active": True}] + [
            {"id": f"p{n}", "name": f"Player {n}", "gm": False, "active": True}
            for n in range(min(characters, players))
        ]
        self.caught_up, self.is_set_up = asyncio.Event(), False
        self.script = self._script()
        abilities = {"patches": True, "fetches_forms": True}
        await self.send(
            "hello", protocol=PROTOCOL, token=token, user="gm", world=WORLD, **abilities
        )
        await self.send("claim")
        await self.caught_up.wait()
        if not self.is_set_up:
            self.caught_up.clear()
            draft = {"rulesets": rulesets, "characters": [{"actor": pc} for pc in self.party]}
            question = {"kind": "configure", "draft": draft, "preview": False}
            await self.request("ask", question=question)
            await self.caught_up.wait()
            await self.command("session.start")
        return self

    async def hear(self, frame):
        if frame["type"] == "lease":
            self.is_set_up = bool(frame["actors"])
            await self.send("users", users=self.users)
            await self.send("actors", actors=self.party if self.is_set_up else [])
            await self.send("caught_up")
            self.caught_up.set()
        elif frame["type"] == "effects":
            for effect in frame["effects"]:
                await self._carry_out(effect)
        elif frame["type"] == "reply":
            await self.send("ack", id=frame["id"])
        elif frame["type"] == "views":
            self._time_views(frame["views"])
        elif frame["type"] != "welcome":
            raise RuntimeError(frame)

    def _time_views(self, views):
        """An award is shown once the log has its entry, or a later one."""
        parts = (part for view in views for part in view["parts"].values())
        latest = max((part["number"] for part in parts if part and "number" in part), default=0)
        while self.unshown and self.unshown[0][0] <= latest:
            self.lags.append(time.perf_counter() - self.unshown.popleft()[1])

    async def _carry_out(self, effect):
        if effect["kind"] == "amend" and effect["message"] in self.messages:
            message = self.messages[effect["message"]]
            question = {"kind": "amendment", "effect": effect["id"], "message": message}
            await self.send("ask", id=effect["id"], question=question)
        else:
            await self.send("ack", id=effect["id"])

    async def step(self):
        await anext(self.script)

    async def roll(self, pc):
        id, author = f"{self.prefix}{next(self.ids):08}", next(iter(pc["owners"]), "gm")
        message = core_check(self.chance.randint(1, 20)) | {"_id": id, "author": author}
        self.messages = dict([*self.messages.items(), (id, message)][-8:])
        self.sent += 1
        await self.send("message", message=message, actor=pc)
        return f"{id}.0"

    async def _script(self):
        """Turn by turn: the tracker moves, someone rolls, spends, and is awarded a new surge."""
        members = [pc["uuid"] for pc in self.party]
        for turn in count():
            pc = self.party[turn % len(self.party)]
            who, user = pc["uuid"], pc["owners"][0]
            self.sent += 1
            round = 1 + turn // len(self.party)
            yield await self.send("combat", id="fight", round=round, turn=who, members=members)
            spend = self.chance.choices(
                ("reroll", "bonus", "before", "extra_action", "complication"), (4, 2, 2, 1, 1)
            )[0]
            if spend == "before":
                yield await self.command("surges.bonus", user, who=who)
            yield (roll := await self.roll(pc))
            if spend in ("reroll", "bonus"):
                yield await self.command(f"surges.{spend}", user, who=who, roll=roll)
            elif spend == "extra_action":
                yield await self.command("surges.extra_action", user, who=who)
            elif spend == "complication":
                ask = {"who": who, "id": f"r{turn}", "level": 3, "note": "A rope bridge"}
                yield await self.command("surges.complication", user, **ask)
                yield await self.command("approve", request=f"r{turn}")
            award = await self.command("surges.award", who=who, reason="motivation")
            yield self.unshown.append((award["entry"], time.perf_counter()))


async def paced(peers, seconds):
    """Each takes a step a second, at a moment of its own. Returns the round trips."""

    async def pace(peer, phase):
        start = time.perf_counter() + phase
        for second in range(seconds):
            await asyncio.sleep(start + second - time.perf_counter())
            await peer.step()

    for peer in peers:
        peer.round_trips.clear()
    # In a very short run, every step may be a roll or a turn, which gets no answer.
    while not any(peer.round_trips for peer in peers):
        await asyncio.gather(*(pace(peer, random.random()) for peer in peers))
    return [trip for peer in peers for trip in peer.round_trips]


async def saturated(peers, seconds):
    """Each goes as fast as it is answered. Returns the steps a second, and the views' lags."""

    async def rush(peer):
        while time.perf_counter() < started + seconds:
            await peer.step()
        await peer.command("time.advance", seconds=0)  # Facts get no answer, so wait behind them.

    for peer in peers:
        peer.lags.clear()
    before, started = sum(peer.sent for peer in peers), time.perf_counter()
    await asyncio.gather(*map(rush, peers))
    rate = (sum(peer.sent for peer in peers) - before) / (time.perf_counter() - started)
    while any(peer.unshown for peer in peers):
        await asyncio.sleep(0.01)
    return rate, [lag for peer in peers for lag in peer.lags]
