"""Faults on the link with the whole module in Chromium: two GMs, a player, one spend at a time."""

import itertools
import json

from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tests.browser.driver import wait_until
from tests.browser.table import API
from tests.faults.proxy import Proxy

FRAMES = ("command", "answer", "effects", "ask", "reply", "actors", "ack", "views", "saved")
FAULTS = ("cut before", "cut after", "drop", "repeat", "reload", "lose Foundry")
FEW = (("answer", "cut before"), ("ack", "cut before"), ("command", "repeat"))
PATIENCE = 60
"""Longer than the link waits before it tries anything anew."""


def test_a_spend_lands_once_whatever_befalls_a_frame(new_table, full):
    table = new_table(14)
    with Proxy(table.service.address) as proxy:
        play = Play(table, proxy)
        cases = list(itertools.product(FRAMES, FAULTS)) if full else FEW
        for number, (frame, fault) in enumerate(cases):
            # Only an amended roll is sure to need a question and its reply.
            effort = frame in ("ask", "reply") or (number + number // len(FAULTS)) % 2
            spend = play.fail_an_effort if effort else play.buy_with_experience
            try:
                spend(frame, fault)
            except Exception as failure:
                failure.add_note(f"In {spend.__name__}, with “{fault}” at “{frame}”.")
                raise
    print(f"\n{len(cases)} cases, in which {play.landed} spends went through")


class Play:
    def __init__(self, table, proxy):
        self.table, self.proxy, self.world = table, proxy, table.world
        self.ana, self.landed = table.world.uuid("Ana"), 0
        self.world.update(self.ana, {"system.attributes.xp.value": 100})
        table.set_up("Surges")
        self.gms = [table.gm, table.join("Co-GM")]
        key = f"tablewarden.{self.world.id}.%s.pairing"
        stored = table.gm.tab.evaluate("(key) => localStorage[key]", key % table.gm.tab.user_id)
        pairing = json.dumps(json.loads(stored) | {"address": proxy.address})
        for gm in self.gms:
            store = "([key, value]) => localStorage.setItem(key, value)"
            gm.tab.evaluate(store, [key % gm.tab.user_id, pairing])
            gm.tab.reload()
        self.alice = table.join("Alice", secure=False)
        self.prepare("session.start")
        self.path = Folder(table.service.data).ledger(self.world_table())

    def world_table(self):
        script = "game.settings.get('tablewarden', 'checkpoint').table"
        return wait_until(lambda: self.table.gm.tab.evaluate(script))

    # The spends

    def buy_with_experience(self, frame, fault):
        """A player's command, with a card, a change and a mirror."""
        self.prepare("scene.end")
        xp, cards = (
            self.stored()["attributes"]["xp"]["value"],
            len(self.table.cards("Desperate Measures")),
        )

        landed = self.spend(self.alice, {"do": "surges.desperate", "who": self.ana}, frame, fault)

        assert self.stored()["attributes"]["xp"]["value"] == xp - landed
        assert len(self.table.cards("Desperate Measures")) == cards + landed
        self.table.expect_mirrored("Ana", "surges.temporary", landed)

    def fail_an_effort(self, frame, fault):
        """A GM's command, with an amended roll and a change of two stats."""
        self.world.update(self.ana, {"system.health.value": 40, "system.power.value": 20})
        self.prepare("adjust", who=self.ana, set={"surges": {"pool": 1}})
        self.prepare("surges.effort", who=self.ana)
        self.table.service.load_dice(3, 1, *(12, 9, 6) * 3)
        message = self.alice.tab.roll("Ana", 2)
        wait_until(lambda: self.total(message) == 4, PATIENCE)
        verdict = {"do": "roll.verdict", "roll": f"{message}.0", "success": False}

        standby = next(gm for gm in self.gms if gm is not self.writer())
        landed = self.spend(standby, verdict, frame, fault)

        hp, mana = (self.stored()[stat]["value"] for stat in ("health", "power"))
        assert (hp, mana) == (40 - 5 * landed, 20 - 5 * landed)
        assert self.total(message) == (18 if landed else 4)

    def spend(self, seat, command, frame, fault):
        """Returns how often it is in the ledger, once Foundry has all that it caused."""
        wait_until(self.is_settled, PATIENCE)
        writer, server = self.writer().tab, self.table.foundry.server
        with Ledger(self.path) as ledger:
            before = ledger.last()
        if fault == "lose Foundry":
            self.proxy.arm(frame, lambda: server.drop(writer.id))
        else:
            self.proxy.arm(frame, "drop" if fault == "reload" else fault)

        told = "(answer) => answer.later ?? answer"
        start = f"(command) => {{ window.outcome = {API}.send(command).then({told}); }}"
        seat.tab.evaluate(start, command)
        assert self.proxy.struck.wait(PATIENCE)
        if fault == "reload":
            writer.reload()
        server.admit(writer.id)
        answer = seat.tab.evaluate("window.outcome")
        wait_until(self.is_settled, PATIENCE)

        with Ledger(self.path) as ledger:
            entries = [entry for entry in ledger.entries(before + 1) if entry.accepted]
        done = [entry.number for entry in entries if entry.command["do"] == command["do"]]
        assert done == ([answer["entry"]] if answer["result"] == "ok" else []), answer
        assert [entry for entry in entries if entry.command.get("topic") == "failure"] == []
        self.landed += len(done)
        return len(done)

    # Looking on

    def prepare(self, do, **fields):
        wait_until(self.is_live, PATIENCE)
        answer = self.writer().send(do, **fields)
        assert answer["result"] == "ok", answer

    def writer(self):
        return next(gm for gm in self.gms if gm.tab.user_id == self.proxy.writer)

    def is_live(self):
        statuses = [seat.tab.evaluate(f"{API}.status()") for seat in (*self.gms, self.alice)]
        assert "conflict" not in statuses
        return self.proxy.writer and set(statuses) == {"live"}

    def is_settled(self):
        with Ledger(self.path) as ledger:
            return not ledger.outbox() and self.is_live()

    def stored(self):
        return self.world.named("Ana")["system"]

    def total(self, message):
        return json.loads(self.world.get(f"ChatMessage.{message}")["rolls"][0])["total"]
