"""A real table to play at, and every edition of its review."""

import json
from contextlib import contextmanager
from dataclasses import replace

import pytest

from tablewarden.rules.audience import GM, PLAYERS, Viewer
from tablewarden.service.review import reader, render, spool
from tablewarden.service.review.reader import Reader
from tablewarden.service.review.request import ReportRequest
from tablewarden.service.storage import digests
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.tables import table
from tablewarden.service.tables.table import FOUNDRY, Author, Table

ALICE, BOB = Viewer("alice"), Viewer("bob")
FORMATS = ("md", "html", "csv", "json")
PAGES = ("session", "sessions", "campaign", "composer", "preview", "framed")


def pc(who, name, owner, **more):
    return {"who": who, "name": name, "owners": [owner], "level": 8, **more}


CAST = [pc("ana", "Ana", "alice"), pc("bo", "Bo", "bob")]


@contextmanager
def small_blocks(entries):
    """Digests are written, and moments leave memory, after this many entries."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (digests, table, reader):
            patch.setattr(module, "BLOCK", entries)
        patch.setattr(spool, "RECENT", entries)
        yield


def figures(review):
    """What must come out the same, whether entries or digests are counted."""
    accounts = [replace(a, steps=[]) for a in review.accounts if a.gained or a.spent or a.closing]
    rerolls = sorted(review.rerolls, key=lambda row: row.who.id)
    return accounts, review.spends, rerolls, review.awarded, review.carried


class Campaign:
    """Its clock starts at noon UTC on 1 March 2025, and moves a minute with each entry."""

    def __init__(self, root, name="The Vale"):
        self.folder, self.dice, self.now = Folder(root), [], 1_740_830_400.0
        self.id = self.folder.create_table(name)
        self.path = self.folder.ledger(self.id)
        self.table = Table(self.path, self._roll, lambda: self.now)
        self.table.ledger.file.db.execute("PRAGMA synchronous=OFF")

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.table.close()

    def _roll(self, sides):
        return self.dice.pop(0) if self.dice else sides // 2

    async def submit(self, command, by=GM):
        self.now += 60
        author = Author(by, (by.user or "morgan").title()) if by else FOUNDRY
        return await self.table.submit(command, author)

    async def do(self, do, by=GM, dice=(), **fields):
        self.dice[:] = dice
        entry = await self.submit({"do": do, **fields}, by)
        assert entry.accepted, entry.message
        return entry

    async def begin(self, *rulesets, cast=CAST, **fields):
        await self.do("table.setup", rulesets=rulesets, characters=cast, **fields)
        await self.do("session.start")

    async def roll(self, who, id, face, **fields):
        return await self.do("roll.d20", None, who=who, id=id, faces=[face], **fields)

    def reviews(self, viewer=GM, latest_only=False):
        with Ledger(self.path) as ledger:
            reader = Reader(ledger, viewer)
            return list(reader.reviews(list(reader.spans())[::-1], latest_only))

    def latest(self, viewer=GM):
        return self.reviews(viewer)[-1]

    def text(self, product, viewer=PLAYERS, **fields):
        report = ReportRequest(ledger=self.path, viewer=viewer, product=product, **fields)
        return b"".join(render.render(report)).decode()

    def everything(self, viewer):
        """The text of each page and export, with every entry shown."""
        chapters = [{"chapter": review.heading.number} for review in self.reviews()]
        wide = {"filters": {"kind": "all"}, "recap": {"highlights": [f"{n}" for n in range(99)]}}
        for product in (*FORMATS, *PAGES):
            for scope in ({"whole": True}, *chapters):
                text = self.text(product, viewer, **wide, **scope)
                yield str(json.loads(text)) if product in ("framed", "preview") else text
