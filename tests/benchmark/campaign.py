"""Builds long ledgers through the real table, without waiting for the disk."""

import random

from tablewarden.rules.audience import Viewer
from tablewarden.service.storage.folder import Folder
from tablewarden.service.tables.table import Author, Table

ENTRIES_A_SESSION = 250
GM = Author(Viewer("gm", gm=True), "GM")


async def campaign(data, entries, characters=4, a_session=ENTRIES_A_SESSION):
    """Returns the id of a table with about that many entries, and a game session open."""
    folder, chance = Folder(data), random.Random(entries)
    table = Table(folder.ledger(folder.create_table(f"{entries} entries")))
    table.ledger.file.db.execute("PRAGMA synchronous=OFF")
    party = [
        {"who": f"Actor.pc{n}", "name": f"Hero {n}", "owners": [f"p{n % 6}"], "level": 12}
        for n in range(characters)
    ]
    await table.submit({"do": "table.setup", "rulesets": ["surges"], "characters": party}, GM)
    while table.last < entries:
        await table.submit({"do": "session.end"})
        await table.submit({"do": "session.start"}, GM)
        for _ in range(a_session // 3):
            pc, roll = chance.choice(party), f"m{table.last}.0"
            who, player = pc["who"], Author(Viewer(pc["owners"][0]), "Player")
            made = {"id": roll, "name": "Stealth", "faces": [chance.randint(1, 20)], "dc": 12}
            await table.submit({"do": "roll.d20", "who": who, **made})
            await table.submit({"do": "surges.reroll", "who": who, "roll": roll}, player)
            await table.submit({"do": "surges.award", "who": who}, GM)
    await table.close()
    return table.id
