"""From a pasted address to the recap in the channel, with the panel shut."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tests.browser import table as tables
from tests.browser.shut_table import ShutTable
from tests.discord.mock import TOKEN, Discord
from tests.harness import ServiceProcess
from tests.review.test_secrets import markers
from tests.standin.server import ROOT

TO_THE_MOCK = """
import sys
sys.path.append({root!r})
from tablewarden.service.discord import client
from tests.discord.mock import sessions_to
client.new_session = sessions_to({port})
"""


@pytest.fixture
def discord(monkeypatch):
    with Discord() as mock:
        prelude = TO_THE_MOCK.format(root=str(ROOT), port=mock.port)
        monkeypatch.setattr(tables, "ServiceProcess", partial(ServiceProcess, prelude=prelude))
        yield mock
    assert not mock.faults


def plant_secrets(evening):
    table, alice = evening.table, evening.alice
    table.arrange("adjust", "Ana", set={"surges": {"pool": 3}}, note="zzadjust")
    blind = alice.tab.roll("Ana", 5, 7766, flavor="zzblind", mode="blind")
    evening.gm.press(evening.gm.card(blind), "Reroll")
    evening.world.create("Actor", {"name": "zznpc", "type": "character"})
    table.arrange("character.add", "zznpc", name="zznpc", kind="npc", sheets=True)
    table.arrange("surges.award", "zznpc")
    alice.choose("Ana", "Complication", note="zzwords")
    evening.gm.answer(evening.gm.prompt("zzwords"), "Approve", note="zzreply", secret="zzsecret")
    expect(alice.prompt("zzwords").status).to_have_text("Approved")
    table.arrange("note", note="zznote")


def follow(gm, button):
    with gm.page.context.expect_page() as opened:
        gm.click(button)
    return opened.value


def follow_the_dashboards_reminder(site, table):
    site.open(table, "console")
    site.page.get_by_role("button", name="Write the recap").click()
    expect(site.page.get_by_role("button", name="Post to Discord")).to_be_visible()
    site.page.get_by_role("link", name="Discord", exact=True).first.click()


def lose_the_webhook(hook, gm, site):
    page = site.page
    hook.deleted = True
    gm.add_point("Bo")
    card = gm.prompt("the webhook has been deleted").locator
    told = follow(gm, card.get_by_role("button", name="Open the Discord page"))
    for each in (told, page):
        expect(each.get_by_text("Stopped", exact=True)).to_be_visible()

    expect(page.locator("[data-status=waiting]")).to_contain_text("Bo gained")
    assert not site.flaws()
    page.once("dialog", lambda question: question.accept())
    with page.expect_event("dialog"):
        page.get_by_role("button", name="Remove Bo gained").click()
    expect(page.locator("[data-status=waiting]")).to_have_count(0)


def test_a_game_session_ends_and_its_recap_is_posted_once(discord, new_table, visitor, full):
    hook = discord.new_hook()
    evening = ShutTable(new_table, 13, "worldbuilding", "Surges", players=2)
    gm, service = evening.gm, evening.table.service
    site = visitor(f"http://{service.address}")
    (ledger,) = service.data.glob("tables/*.sqlite")
    site.sign_in(service.data, ledger.stem)
    page = site.page

    page.get_by_role("link", name="Discord").click()
    address = page.get_by_label("address for the players’ channel")
    address.fill("https://discord.gg/ourgroup")
    address.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That is an invitation")
    address.fill(f" {hook.address}/ ")
    page.get_by_role("button", name="Test the players’ channel").click()
    expect(page.get_by_role("status")).to_contain_text("It works")
    page.get_by_label("Public spends and awards").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved")

    evening.start_session()
    plant_secrets(evening)
    evening.end_session("spent")
    if full:
        follow_the_dashboards_reminder(site, ledger.stem)
    card = gm.prompt("Post the recap?").locator
    composer = follow(gm, card.get_by_role("button", name="Write the recap"))
    composer.get_by_label("Your words").fill("We burned the customs house.")
    assert not any("customs" in text or "###" in text for text in hook.texts)
    for _ in range(2):
        composer.get_by_role("button", name="Post to Discord").click()
        sent = composer.locator("[data-status=sent]", has_text="The recap of game session 1")
        expect(sent).to_have_count(1)
        composer.go_back()

    *live, recap = hook.texts
    assert "We burned the customs house." in recap and "**Ana**" in recap
    assert any("on a complication" in text for text in live)
    assert not any("customs" in text for text in live) and not markers(hook.texts)
    expect(card).to_have_count(0)

    expect(page.locator("[data-status=sent]").first).to_contain_text("The recap")
    assert not site.flaws()
    if full:
        lose_the_webhook(hook, gm, site)
    everything = (evening.world.snapshot(), gm.knowledge(), service.logs(), page.content())
    assert TOKEN not in str(everything)
