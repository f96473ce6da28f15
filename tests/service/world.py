"""A small world that keeps what it is sent, and a writer's link that does so by itself.

Where `Tab` shows each frame to a test, these play on unattended, and outlive a service.
"""

import asyncio
import json

from aiohttp import WSMsgType

from tablewarden.service.protocol import PROTOCOL
from tests.service.foundry import ANA, BO, ORIGIN, USERS, WORLD, Caller, actor
from tests.systems import messages

PLENTY = 10**7


class Gone(Exception):
    """The socket closed. `args[0]` is the error that the service sent before, if any."""


class World:
    """Copy it with `copy.deepcopy` to make a backup."""

    def __init__(self, level=12):
        self.about, self.users, self.checkpoint = dict(WORLD), list(USERS), None
        self.actors, self.chat, self.cards, self.clock = {}, {}, set(), 0
        self.entry = 1
        """Of the latest effects."""
        self.add(ANA, "Ana", "alice", level=level)
        self.add(BO, "Bo", "bob", level=level)

    def add(self, uuid, name, *owners, level=12):
        self.actors[uuid] = actor(uuid, name, *owners, level=level, hp=PLENTY, mana=PLENTY)
        self.actors[uuid]["values"]["system.hp.max"] = PLENTY
        self.actors[uuid]["flags"] = {}

    def post(self, uuid, face, **fields):
        self.clock += 1
        owners, id = self.actors[uuid]["owners"], f"m{self.clock}"
        stamp = {"_id": id, "author": (*owners, "gm")[0], "_stats": {"createdTime": self.clock}}
        self.chat[id] = uuid, messages.core_check(face, 0) | stamp | fields
        return id

    def sheet(self, uuid, ruleset="surges"):
        return self.actors[uuid]["flags"]["mirror"]["sheets"][ruleset]

    def mirrored(self):
        return [each for each in self.actors.values() if "mirror" in each["flags"]]

    def land(self, effect):
        """Returns what the acknowledgement says."""
        if effect["kind"] == "card":
            self.cards.add(effect["message"])
        if effect["kind"] not in ("mirror", "change"):
            return {}
        target = self.actors.get(effect["document"])
        if target is None:
            return {"error": "The actor is gone."}
        if effect["kind"] == "mirror":
            target["flags"]["mirror"] = effect["flag"]
            return {}
        marker, own = target["flags"].get("marker", {}), {"uuid": target["uuid"]}
        ours = (own | {"epoch": effect["marker"]["epoch"]}).items() <= marker.items()
        if not (ours and marker["entry"] >= effect["marker"]["entry"]):
            for delta in effect["deltas"]:
                target["values"][delta["path"]] += delta["amount"]
            target["flags"]["marker"] = effect["marker"] | own
        return {"landed": {d["name"]: d["amount"] for d in effect["deltas"]}, "actor": target}


class Link(Caller):
    """It reads frames, and acts on them, whenever it waits for one."""

    def __init__(self, world, session, url):
        self.world, self._session, self.url = world, session, url
        self.token = self.table = self.socket = self.conflict = None

    async def _dial(self):
        await self.close()
        self.socket = await self._session.ws_connect(self.url, origin=ORIGIN, max_msg_size=0)
        self._error, self._unsaved = None, []

    async def close(self):
        if self.socket:
            await self.socket.close()

    async def pair(self, code):
        await self._dial()
        table = self.world.checkpoint and self.world.checkpoint["table"]
        about = {"label": "Morgan", "world": self.world.about, "table": table}
        await self.send("pair", protocol=PROTOCOL, code=code, **about)
        self.token = (await self.until(lambda frame: frame["type"] == "paired"))["token"]
        return await self.connect()

    async def connect(self):
        """Returns once it holds the lease, stands by, or has a `conflict`."""
        await self._dial()
        hello = {"token": self.token, "user": "gm", "world": self.world.about}
        await self.send("hello", protocol=PROTOCOL, fetches_forms=True, **hello)
        self.table = (await self.until(lambda frame: frame["type"] == "welcome"))["table"]
        await self.send("claim", checkpoint=self.world.checkpoint)
        frame = await self.until(lambda frame: frame["type"] in ("lease", "conflict"))
        self.conflict = frame if frame["type"] == "conflict" else None
        return self

    async def set_up(self, *rulesets):
        await self.configure(self.world.actors, rulesets, {})
        await self.settle()

    async def resolve(self, choice):
        reply = await self.ask("resolve", choice=choice, actors=self.world.mirrored())
        assert reply["type"] == "reply", reply
        if token := reply["data"].get("token"):
            self.token, self.world.checkpoint = token, None
        await self.connect()
        assert not self.conflict
        await self.settle()

    # Saying

    async def send(self, type, **fields):
        try:
            await super().send(type, **fields)
        except ConnectionError:
            await self.until(lambda _: False)

    async def answer_to(self, id):
        return await self.until(lambda frame: frame.get("id") == id)

    async def report(self, message, late=False):
        uuid, source = self.world.chat[message]
        await self.send("message", message=source, actor=self.world.actors[uuid], late=late)

    async def roll(self, uuid, face, **fields):
        message = self.world.post(uuid, face, **fields)
        await self.report(message)
        return f"{message}.0"

    # Hearing

    async def settle(self):
        """Returns once a redraw, which comes after all that is due, has brought no work."""
        self._busy = True
        while self._busy:
            self._busy = False
            await self.ask("lease")
            await self._save()
            await self.send("clock", time=0)  # Waits its turn behind an undo that reads the disk.
            await self.send("refresh", user="gm")
            await self.until(lambda frame: any(view["whole"] for view in frame.get("views", ())))

    async def until(self, wanted):
        while True:
            message = await asyncio.wait_for(self.socket.receive(), 60)
            if message.type is not WSMsgType.TEXT:
                raise Gone(self._error)
            frame = json.loads(message.data)
            await self.hear(frame)
            if wanted(frame):
                return frame

    async def hear(self, frame):
        world = self.world
        if frame["type"] == "error":
            assert frame["code"] != "internal", frame
            self._error = frame
        elif frame["type"] == "lease" and frame["held"]:
            self._busy = True
            await self._catch_up(frame["cursor"], frame["actors"])
        elif frame["type"] == "effects":
            self._busy = True
            for effect in frame["effects"]:
                await self.send("ack", id=effect["id"], **world.land(effect))
            world.entry = frame["checkpoint"]["entry"]
            self._unsaved.append(frame["checkpoint"])
            if len(self._unsaved) == 10:
                await self._save()

    async def _save(self):
        if self._unsaved:
            self.world.checkpoint, self._unsaved = self._unsaved[-1], []
            await self.send("saved", checkpoint=self.world.checkpoint)

    async def _catch_up(self, cursor, watched):
        world = self.world
        await self.send("users", users=world.users)
        for id, (uuid, source) in list(world.chat.items()) if cursor is not None else ():
            if source["_stats"]["createdTime"] >= cursor and uuid in world.actors:
                await self.report(id, late=True)
        found = [world.actors[uuid] for uuid in watched if uuid in world.actors]
        await self.send("actors", actors=found, gone=sorted(set(watched) - world.actors.keys()))
        await self.send("caught_up", now=world.clock + 0.5)
