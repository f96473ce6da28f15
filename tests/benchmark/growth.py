"""How a step's CPU, with its views, grows with the party, the queue and the retired tokens."""

import asyncio
from itertools import count

from tests.benchmark import servers
from tests.benchmark.host import close, writers
from tests.service.foundry import actor

AWARDS = {"surges": "surges.award", "hero": "hero.award"}
_numbers = count(1)


async def request(tab):
    id = await _file_request(tab, tab.party[0])
    return lambda: tab.command("deny", request=id)


async def award(tab):
    entry = (await tab.command(AWARDS[tab.ruleset], who="Actor.pc0"))["entry"]
    return lambda: tab.command("undo", entry=entry)


async def new_npcs_roll(tab):
    await tab.roll(actor(f"Actor.npc{next(_numbers)}", "Goblin"))


async def combat_round(tab):
    tab.round, members = tab.round + 1, [pc["uuid"] for pc in tab.party]
    await tab.send("combat", id="fight", round=tab.round, turn=members[0], members=members)


async def any_step(tab):
    await tab.step()


async def growth(figures, folder, size):
    usual, large = size.characters // 10, size.characters
    with servers.service(folder) as service:

        async def table(ruleset, characters, players=6):
            tokens = servers.tokens(folder, [None])
            options = {"characters": characters, "rulesets": [ruleset], "players": players}
            (tab,) = await writers(service, tokens, **options)
            tab.ruleset = ruleset
            return tab

        async def compare(name, step, tabs, target):
            for tab in tabs:
                await cost(service, tab, step, 2)
            for _ in range(size.rounds):
                costs = [await cost(service, tab, step, 4 * size.seconds) for tab in tabs]
                (cpu, kib), (base_cpu, base_kib) = costs
                figures.add(f"{name}: CPU", "ms", cpu, base_cpu, target)
                figures.add(f"{name}: sent", "KiB", kib, base_kib or None)

        for ruleset in AWARDS:
            tabs = [await table(ruleset, characters) for characters in (large, usual)]
            for step in (request, award, new_npcs_roll):
                name = f"{ruleset}, {step.__name__.replace('_', ' ')}, {large} against {usual}"
                await compare(name, step, tabs, "at most 2×")
            crowd = await table(ruleset, large, players=large * 5 // 6)
            name = f"{ruleset}, a combat round, {large} with {large * 5 // 6} users against {usual}"
            await compare(name, combat_round, [crowd, tabs[1]], "at most 10×")
            await close([crowd], tabs)

        busy, quiet = [await table("surges", size.characters // 4) for _ in range(2)]
        for number in range(10 * size.characters):
            await _file_request(busy, busy.party[number % len(busy.party)])
        name = f"A request with {10 * size.characters} waiting, against none"
        await compare(name, request, [busy, quiet], "at most 2×")

        old, new = [await table("surges", 4) for _ in range(2)]
        retired = 400 * size.characters // 60
        for number in range(retired):
            who = f"Scene.s.Token.t{number}.Actor.goblin"
            await old.command("character.add", who=who, kind="npc", set={"surges": {"pool": 1}})
            await old.command("character.status", who=who, status="retired")
        name = f"A step after {retired} retired tokens, against a new table"
        await compare(name, any_step, [old, new], "at most 1.5×")
        await close([busy, quiet, old, new])


async def _file_request(tab, pc):
    """Returns its id. It waits out the limit on a player's commands."""
    while True:
        id = f"r{next(_numbers)}"
        ask = await tab.command(AWARDS[tab.ruleset], pc["owners"][0], who=pc["uuid"], id=id)
        if ask.get("result") == "pending":
            return id
        assert ask.get("code") == "busy", ask
        await asyncio.sleep(servers.IDLE_SECONDS)


async def cost(service, tab, step, times):
    """Milliseconds and KiB for each. A step may return what takes it back, which is not counted."""
    cpu = sent = 0
    for _ in range(times):
        before = service.cpu_seconds(), tab.received
        take_back = await step(tab)
        await servers.until_idle(service)
        cpu, sent = cpu + service.cpu_seconds() - before[0], sent + tab.received - before[1]
        if take_back:
            assert (await take_back())["result"] == "ok"
            await servers.until_idle(service)
    return 1000 * cpu / times, sent / 1024 / times
