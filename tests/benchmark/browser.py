"""What players feel, in Chromium against the stand-in."""

import statistics
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import Foundry, launch
from tests.browser.table import Table
from tests.harness import ServiceProcess
from tests.standin.server import DEFAULT_MODULE, Server
from tests.standin.worlds import build_world
from tests.systems.messages import core_check

DELAY_SECONDS = 0.04
DRAWN_MS = 500
"""Past a view's arrival and its animation."""

NOTE_THE_TIME = """() => {
  window.seen = {};
  for (const hook of ["createChatMessage", "updateChatMessage"]) {
    Hooks.on(hook, () => { window.seen[hook] ??= Date.now(); });
  }
  Hooks.on("preCreateChatMessage", () => { window.seen.rolled = Date.now(); });
  addEventListener("click", () => { window.seen.clicked = Date.now(); }, true);
}"""

RENDER_THE_CHAT = """async () => {
  const started = performance.now();
  for (const message of game.messages) await message.renderHTML();
  return performance.now() - started;
}"""


@contextmanager
def _foundry(browser, module=DEFAULT_MODULE, messages=0, tokens=0, pcs=2):
    world = build_world()
    for number in range(pcs - 2):
        world.create("Actor", world.named("Ana") | {"_id": None, "name": f"Hero {number}"})
    gm, ana = world.named("Gamemaster"), world.named("Ana")["_id"]
    roll = core_check(12) | {"_id": None, "author": gm["_id"], "speaker": {"actor": ana}}
    world.modify(gm, "create", "ChatMessage", None, [dict(roll) for _ in range(messages)], {})
    goblin = {"actorId": world.named("Goblin")["_id"], "actorLink": False, "x": 0, "y": 0}
    for number in range(tokens):
        world.create("Token", goblin | {"name": f"Extra {number}"}, parent=world.uuid("Crypt"))
    with Server(world, module) as server:
        foundry = Foundry(browser, server)
        try:
            yield foundry
        finally:
            assert not foundry.close()


def spending(figures, folder, size):
    with sync_playwright() as playwright, launch(playwright, "chromium") as browser:
        for messages, tokens in ((0, 15), (size.messages // 10, 15), (size.messages, 195)):
            service = ServiceProcess(folder / str(messages))
            with _foundry(browser, messages=messages, tokens=tokens) as foundry, service:
                name = f"Click to amended card, {messages:,} messages, {tokens + 5} combatants"
                for amended, plain in _rounds(Table(foundry, service), size):
                    figures.add(name, "ms", amended, plain, "at most 2.1×")


def _rounds(table, size):
    seats = gm, alice, bob = table.begin("Surges")
    gm.tab.start_combat()
    for seat in seats:
        seat.tab.evaluate(NOTE_THE_TIME)
        seat.tab.set_delay(DELAY_SECONDS)
    for _ in range(size.rounds):
        times = [_roll_and_reroll(table, gm, alice, bob) for _ in range(size.clicks)]
        yield map(statistics.median, zip(*times, strict=True))


def _roll_and_reroll(table, gm, alice, bob):
    """Each from Alice's action to the message's change in Bob's browser."""
    gm.tab.next_round()
    gm.send("adjust", who=table.world.uuid("Ana"), set={"surges": {"pool": 1}})
    table.expect_mirrored("Ana", "surges.pool", 1)
    for seat in (alice, bob):
        seat.tab.evaluate("window.seen = {}")
    card = alice.card(alice.tab.roll("Ana", 3))
    expect(card.offer("Reroll")).to_be_enabled()
    card.press("Reroll")
    bob.tab.wait_for("window.seen.updateChatMessage")
    hers, his = (seat.tab.evaluate("window.seen") for seat in (alice, bob))
    return his["updateChatMessage"] - hers["clicked"], his["createChatMessage"] - hers["rolled"]


def drawing(figures, folder, size):
    """What a step takes of the GM's tab, in a large party beside a usual one."""
    usual = size.characters // 10
    with sync_playwright() as playwright, launch(playwright, "chromium") as browser:
        for name, pcs in (("bar", 2 * usual), ("panel", size.characters)):
            costs = [_draw(browser, folder / f"{name}{n}", n, name, size) for n in (pcs, usual)]
            for both in zip(*costs, strict=True):
                figures.add(
                    f"Drawing an award on the {name}, {pcs} PCs against {usual}", "ms", *both
                )


def _draw(browser, data, pcs, name, size):
    """For each round, the time that the page's main thread is busy, the stand-in's own included."""
    with _foundry(browser, pcs=pcs) as foundry, ServiceProcess(data) as service:
        table = Table(foundry, service, panels=name == "panel")
        (gm,) = table.begin("Surges", players=())
        expect(gm.bar.toolbar.locator("[data-name]")).to_have_count(pcs)
        devtools = gm.page.context.new_cdp_session(gm.page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        def award():
            before = busy()
            table.arrange("surges.award", "Ana")
            gm.page.wait_for_timeout(DRAWN_MS)
            took = busy() - before
            table.arrange("undo")
            gm.page.wait_for_timeout(DRAWN_MS)
            return took

        return [statistics.median(award() for _ in range(size.clicks)) for _ in range(size.rounds)]


def footprint(figures, folder, size):
    """The module's share of starting Foundry and of drawing its chat, against no module."""
    with sync_playwright() as playwright, launch(playwright, "chromium") as browser:
        for messages in (size.messages // 10, size.messages):
            with (
                _foundry(browser, messages=messages) as loaded,
                _foundry(browser, None, messages=messages) as bare,
                ServiceProcess(folder / str(messages)) as service,
            ):
                table = Table(loaded, service)
                table.set_up("Surges")
                tabs = table.gm.tab, bare.join()
                for _ in range(size.rounds):
                    starts = [_start(tab) for tab in tabs]
                    figures.add(f"Foundry's start, {messages:,} messages", "ms", *starts)
                    renders = [tab.evaluate(RENDER_THE_CHAT) for tab in tabs]
                    figures.add(f"Drawing all {messages:,} messages", "ms", *renders)


def _start(tab):
    tab.reload()
    return tab.evaluate("performance.now()")
