"""A spend's way through the link: answer, effects and views."""

import json

from tablewarden.service.client import Client, pair
from tablewarden.service.tables import table
from tests.service.foundry import ANA, BO, actor


async def test_a_reroll_amends_its_own_card(gm, dice):
    roll = await gm.roll(ANA, 15, 3)
    await gm.until(lambda: f"card:{roll}" in gm.views["alice"])
    offer = gm.views["alice"][f"card:{roll}"]["offers"][0]
    dice.append(4)

    answer = await gm.command(user="alice", **offer["command"])
    amend = await gm.next(kind="amend")
    reply = await gm.ask("amendment", effect=amend["id"], message=gm.last_message)

    update = reply["data"]["update"]
    assert (offer["label"], offer["cost"], answer["result"]) == ("Reroll", "1 surge", "ok")
    assert json.loads(update["rolls"][0])["total"] == 7
    assert "18 → 7" in update[f"flags.tablewarden.notes.{answer['entry']}"]
    assert f"card:{roll}" not in gm.views["bob"]


async def test_a_repeated_command_gets_its_first_answer(gm):
    first = await gm.command("surges.mythic", "alice", "same", who=ANA)
    again = await gm.command("surges.mythic", "alice", "same", who=ANA)

    assert first == again
    assert first["result"] == "ok"


async def test_a_command_that_was_looked_up_can_never_land(gm):
    await gm.send("lookup", id="lost", user="alice")
    looked_up = await gm.next(id="lost")

    assert looked_up["result"] == "expired"
    assert await gm.command("surges.mythic", "alice", "lost", who=ANA) == looked_up


async def test_a_player_cannot_spend_anothers_surge(gm):
    assert (await gm.command("surges.mythic", "alice", who=BO))["result"] == "forbidden"


async def test_undo_returns_only_what_landed(gm):
    await gm.command("surges.effort", "alice", who=ANA)
    roll = await gm.roll(ANA, 2)
    await gm.command("roll.verdict", roll=roll, success=False)
    change = await gm.next(kind="change")
    await gm.command("undo")

    landed = {"hp": -4, "mana": -1}
    await gm.send("ack", id=change["id"], landed=landed, actor=actor(ANA, "Ana", "alice", hp=26))
    await gm.send("ack", id=f"{change['marker']['entry']}.1")
    reversal = await gm.next(kind="change")

    assert {delta["name"]: delta["amount"] for delta in change["deltas"]} == {"hp": -4, "mana": -4}
    assert {delta["name"]: delta["amount"] for delta in reversal["deltas"]} == {"hp": 4, "mana": 1}


async def test_the_next_writer_gets_what_was_not_acknowledged(gm, open_tab):
    await gm.command("surges.mythic", "alice", who=ANA)
    card = await gm.next(kind="card")
    standby = await open_tab()
    await standby.hello(gm.token)
    await standby.send("claim")
    await standby.next(type="lease", held=False)

    await gm.socket.close()
    await standby.catch_up()

    assert await standby.next(kind="card") == card


async def test_an_old_roll_and_its_npc_come_back_from_disk(new_table, service, dice):
    gm = await new_table("luck", table={"luck": {"fate_points": 1}})
    gm.actors["Actor.orc"] = actor("Actor.orc", "Orc")
    old = await gm.roll("Actor.orc", 3)
    for _ in range(70):
        await gm.roll(ANA, 10)
    await gm.command("time.advance", seconds=1)
    state = service.registry.tables[gm.table].table.state
    dice.append(19)

    answer = await gm.command("luck.gm_reroll", roll=old)

    assert ("roll", old) not in state
    assert "3 → 19" in answer["message"]


async def test_a_new_npcs_roll_is_recorded_when_a_snapshot_comes_between(start, monkeypatch):
    link = await start("luck")
    link.world.add("Actor.orc", "Orc")
    monkeypatch.setattr(table, "SNAPSHOT_EVERY", 1)

    check = await link.check(3, uuid="Actor.orc")

    assert link.recorded(f"{check}.0").who == "Actor.orc"


async def test_a_recalled_roll_and_its_npc_outlast_one_snapshot(start, monkeypatch):
    link = await start("luck")
    link.world.add("Actor.orc", "Orc")
    keys = ("roll", f"{await link.check(3, uuid='Actor.orc')}.0"), ("character", "Actor.orc")
    monkeypatch.setattr(table, "SNAPSHOT_EVERY", 1)
    await link.do("scene.end")
    await link.ledger.recall(keys[0])

    in_memory = []
    for _ in range(2):
        await link.do("scene.end")
        in_memory.append([key in link.ledger.state for key in keys])

    assert in_memory == [[True, True], [False, False]]


async def test_a_program_plays_through_the_client(gm, service, http):
    address = str(http.make_url("/"))
    token = await pair(service.access.issue("code", gm.table), address)
    async with Client.connect(token, address) as client:
        answer = await client.command("surges.award", who=ANA)
        await client.until(lambda view: view[f"character:{ANA}"]["meters"][0]["value"] == 2)

    assert answer.message == "Ana gained 1 surge."
    await gm.until(lambda: gm.balance(ANA, "bob") == 2)
