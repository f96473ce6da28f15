"""A running service, a table to play at there, and a GM's browser on its Discord page."""

import asyncio

from aiohttp import DummyCookieJar
from bs4 import BeautifulSoup

from tablewarden.rules import GM, Notice
from tablewarden.service.app import create_app
from tablewarden.service.service import Service, Settings
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.tables.table import FOUNDRY, Author
from tests.review.tables import Campaign


async def until(condition):
    """`condition` may be a coroutine function. Returns its first true value."""
    async with asyncio.timeout(20):
        while True:
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(0.01)


class Site(Campaign):
    def __init__(self, root, new_client):
        self.folder, self.dice, self._new_client = Folder(root), [], new_client
        self.id = self.folder.create_table("The Vale")
        self.path = self.folder.ledger(self.id)

    async def start(self):
        self.service = Service(Settings(self.folder.root), self._roll)
        self.client = await self._new_client(create_app(self.service), cookie_jar=DummyCookieJar())
        cookie = self.service.access.issue("cookie", self.id, label="Morgan")
        origin = str(self.client.make_url("").origin())
        self._headers = {"Cookie": f"tablewarden={cookie}", "Origin": origin}

    async def stop(self):
        await self.client.close()

    async def submit(self, command, by=GM):
        author = Author(by, (by.user or "morgan").title()) if by else FOUNDRY
        async with self.service.registry.use(self.id) as live:
            return await live.table.submit(command, author)

    async def award(self, who="ana", **fields):
        return await self.do("surges.award", who=who, **fields)

    def reminders(self, topic):
        with Ledger(self.path) as ledger:
            return [notice for notice in ledger.load().state.all(Notice) if notice.topic == topic]

    # The pages

    async def get(self, page):
        return await self.client.get(f"/t/{self.id}/{page}", headers=self._headers)

    async def post(self, page, **form):
        return await self.client.post(f"/t/{self.id}/{page}", data=form, headers=self._headers)

    async def press(self, do, **form):
        """Returns what the page then says is wrong, if anything."""
        response = await self.post("discord", do=do, **form)
        alert = BeautifulSoup(await response.text(), "html.parser").find(role="alert")
        assert response.status == (409 if alert else 200)
        return alert and alert.text

    async def connect(self, hook, channel="players", query=""):
        assert not await self.press("test", channel=channel, address=hook.address + query)

    async def choose(self, recap="ask", play=False):
        assert not await self.press("choose", recap=recap, **({"play": "on"} if play else {}))

    async def post_recap(self, words="", session=1):
        chapter = next(r.heading.number for r in self.reviews() if r.heading.session == session)
        return await self.press("recap", chapter=str(chapter), words=words)

    async def page(self):
        return BeautifulSoup(await (await self.get("discord")).text(), "html.parser")

    async def listed(self, status, words=""):
        rows = (await self.page()).select(f"#posts [data-status={status}]")
        return [row for row in rows if words in row.text]

    async def press_beside(self, row, do):
        assert row.find("button", value=do)
        await self.press(do, post=row.find("input")["value"])

    async def settled(self):
        """Returns once the page has nothing waiting. It shows every entry so far."""

        async def is_settled():
            return not await self.listed("waiting")

        await until(is_settled)
