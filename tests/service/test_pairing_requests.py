"""Pairing by Allow: who may ask, what a flood of requests does, and what Allow gives."""

import asyncio
import shutil

import pytest

from tablewarden.service import pairing_requests
from tablewarden.service.auth import Authenticator
from tablewarden.service.pairing_requests import MAX_REQUESTS
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.world import World
from tablewarden.service.storage import format1
from tests.durability.specimen import LEDGERS
from tests.service.foundry import ORIGIN, WORLD

FORGE = "https://vale.forge.example"


@pytest.fixture
def requests(service):
    service.authenticator.requests.enabled = True
    return service.authenticator.requests


@pytest.fixture
def ask(open_tab):
    """Returns the tab, with the service's `first` frame."""

    async def ask(origin=ORIGIN, world=WORLD, **fields):
        tab = await open_tab(origin)
        await tab.send("request_pairing", protocol=PROTOCOL, label="Morgan", world=world, **fields)
        tab.first = await tab.next()
        return tab

    return ask


@pytest.fixture
def allow(service, requests):
    """Presses Allow beside a tab's number, and returns what that tab is sent."""

    async def allow(tab):
        [request] = [each for each in requests.waiting if each.number == tab.first["number"]]
        assert await service.authenticator.allow(request.id)
        assert not await service.authenticator.allow(request.id)
        return await tab.next()

    return allow


async def until_empty(requests):
    async with asyncio.timeout(20):
        while requests.waiting:
            await asyncio.sleep(0.01)


async def test_allow_gives_a_token_for_that_site_alone(service, requests, ask, allow, open_tab):
    tab, other = await ask(), await ask("https://other.example")
    assert service.folder.tables() == []

    paired = await allow(tab)
    assert service.folder.tables() == [paired["table"]]
    assert [each.number for each in requests.waiting] == [other.first["number"]]
    await (await open_tab()).hello(paired["token"])
    thief = await open_tab("https://other.example")
    await thief.send("hello", protocol=PROTOCOL, token=paired["token"])
    assert (await thief.next())["code"] == "origin"


async def test_a_service_with_no_start_page_asks_for_a_code(ask):
    assert (await ask()).first["code"] == "code_needed"


@pytest.mark.parametrize(
    "origin", [None, "null", "file://", "app://x", f"{ORIGIN}@x.example", f"{ORIGIN}/x", "http://["]
)
async def test_an_asker_with_no_site_to_show_needs_a_code(requests, ask, origin):
    assert (await ask(origin)).first["code"] == "code_needed"
    assert not requests.waiting


async def test_the_asker_cannot_name_its_own_site(requests, ask):
    tab = await ask("https://other.example", version="99.0.0", site=ORIGIN, familiar=True)
    [request] = requests.waiting
    assert (request.origin, request.familiar) == ("https://other.example", False)
    assert tab.first == {"type": "pairing_requested", "number": request.number}


async def test_a_player_who_knows_the_tables_id_gets_nothing(service, requests, ask, gm):
    player = await ask(table=gm.table)
    assert player.first.keys() == {"type", "number"}
    await player.send("command", id="1", command={"do": "session.end"})
    await until_empty(requests)
    assert (await player.socket.receive()).type.name == "CLOSE"

    player = await ask(table=gm.table)
    requests.deny(requests.waiting[0].id)
    assert (await player.next())["code"] == "denied"
    assert len(service.access.paired(gm.table)) == 1


async def test_a_gm_who_lost_their_token_gets_the_same_table(service, ask, allow, gm):
    assert (await allow(await ask(table=gm.table)))["table"] == gm.table
    assert (await allow(await ask(table=gm.table, token=gm.token)))["token"] == gm.token
    assert service.folder.tables() == [gm.table]


@pytest.mark.parametrize(("first", "second"), [("http://localhost:30000", FORGE), (FORGE, FORGE)])
async def test_two_browsers_of_a_new_world_get_one_table(service, ask, allow, first, second):
    tabs = await ask(first), await ask(second)
    paired = await asyncio.gather(*map(allow, tabs))
    (table,) = service.folder.tables()
    assert [each["table"] for each in paired] == [table, table]

    async with service.registry.use(table) as live:
        live.table.remember(checkpoint=1)
        await live.table.save()
    assert (await allow(await ask(first)))["table"] != table  # It is a new world with the old id.


@pytest.mark.parametrize("has_connected", [True, False])
async def test_a_new_world_keeps_its_table_across_a_restart(
    service, requests, ask, allow, open_tab, has_connected
):
    first = await allow(await ask())
    if has_connected:
        tab = await open_tab()
        await tab.hello(first["token"])
        await tab.take_lease()
        await service.registry.tables[tab.table].table.save()
    service.authenticator = Authenticator(
        service.folder, service.access, service.registry.disconnect
    )
    service.authenticator.requests = requests

    assert (await allow(await ask()))["table"] == first["table"]


async def test_a_new_world_keeps_its_table_under_a_new_title(service, ask, allow):
    table = (await allow(await ask()))["table"]
    async with service.registry.use(table) as live:
        live.table.remember(world=World(**WORLD))
        await live.table.save()

    assert (await allow(await ask(world=WORLD | {"title": "The Dale"})))["table"] == table
    assert (await allow(await ask(world=WORLD | {"id": "copy"})))["table"] != table


async def test_looking_for_a_worlds_table_converts_no_old_ledger(service, ask, allow, monkeypatch):
    """The start page looks at each refresh, and a long campaign takes many seconds to convert."""
    shutil.copy(LEDGERS / "format-1.sqlite", service.folder.ledger("old"))
    service.access.issue("token", "old", origin=ORIGIN)
    monkeypatch.delattr(format1, "Converter")

    assert (await allow(await ask()))["table"] != "old"


async def test_a_second_code_starts_a_table_only_for_another_world(service, open_tab):
    async def pair(code, world):
        tab = await open_tab()
        fields = {"version": service.version, "code": code, "label": "Morgan", "world": world}
        await tab.send("pair", protocol=PROTOCOL, **fields)
        return await tab.next()

    first = await pair(service.access.issue("code", None), WORLD)
    code = service.access.issue("code", None)

    assert f"pair --table {first['table']}" in (await pair(code, WORLD))["message"]
    assert service.folder.tables() == [first["table"]]
    other = await pair(code, WORLD | {"id": "marsh", "title": "The Marsh"})
    assert other["table"] != first["table"]


async def test_a_distant_site_that_was_allowed_cannot_lead_a_world_to_its_table(ask, allow):
    theirs = await allow(await ask("https://other.example"))
    assert (await allow(await ask()))["table"] != theirs["table"]


async def test_a_request_expires_and_ends_with_its_connection(requests, ask, monkeypatch):
    await (await ask()).socket.close()
    await until_empty(requests)

    monkeypatch.setattr(pairing_requests, "REQUEST_SECONDS", 0.5)
    tab = await ask()
    last = tab.first if tab.first["type"] == "error" else await tab.next()
    assert last["code"] == "expired"
    assert not requests.waiting


async def test_a_waiting_request_may_not_send_much(requests, ask):
    tab = await ask()
    await tab.socket.send_str("x" * 2**16)
    assert (await tab.next())["code"] == "too_large"


@pytest.mark.parametrize(
    ("real", "flood"),
    [
        (ORIGIN, "https://site{}.example"),
        (ORIGIN, "http://localhost:8000"),
        (FORGE, "https://{}.hostile.example"),
        (FORGE, "https://hostile.example:80{}"),
        (FORGE, "https://hostile.forge.example"),
    ],
)
async def test_a_flood_cannot_crowd_out_a_real_request(requests, ask, allow, real, flood):
    hostile = [await ask(flood.format(number)) for number in range(10, 20)]
    tab = await ask(real)
    hostile += [await ask(flood.format(number)) for number in range(20, 30)]

    assert hostile[-1].first["code"] == "busy"
    assert len({each.number for each in requests.waiting}) == MAX_REQUESTS
    assert (await allow(tab))["type"] == "paired"


async def test_a_site_that_was_paired_before_comes_first(requests, ask, allow):
    await allow(await ask(FORGE))
    hostile = [await ask(f"https://site{number}.example") for number in range(MAX_REQUESTS)]
    tab = await ask(FORGE)

    assert requests.waiting[0].number == tab.first["number"]
    assert (await hostile[-1].next())["code"] == "busy"


async def test_a_domain_that_is_denied_twice_asks_no_more(requests, ask):
    for origin in ("https://a.hostile.example", "https://b.hostile.example", ORIGIN, ORIGIN):
        tab = await ask(origin)
        requests.deny(requests.waiting[0].id)
        assert (await tab.next())["code"] == "denied"

    assert (await ask("https://c.hostile.example")).first["code"] == "refused"
    assert (await ask()).first["type"] == "pairing_requested"
