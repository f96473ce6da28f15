"""Every entry has a link that holds, and a page's links keep its edition and filters."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tablewarden.rules.audience import GM, PLAYERS
from tablewarden.service.review import views
from tablewarden.service.review.request import NotFoundError
from tests.review.tables import ALICE, BOB


def links(page):
    found = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', page, re.DOTALL)
    return {re.sub(r"<.*?>", "", text).strip(): html.unescape(href) for href, text in found}


def follow(campaign, viewer, address):
    """The title of the page that an address leads to, and the text of its target."""
    parts = urlsplit(address)
    page = campaign.text("session", viewer, entry=dict(parse_qsl(parts.query))["entry"])
    target = re.search(rf'<li id="{parts.fragment}".*?</li>', page, re.DOTALL)[0]
    return re.search(r"<h1>([^<]*)", page)[1].strip(), re.sub(r"<.*?>", "", target)


@pytest.fixture
async def answered_late(campaign):
    """A reroll is asked for in game session 1, and approved after it."""
    await campaign.begin("surges", needs_approval=["surges.reroll"])
    await campaign.roll("ana", "r", 3, name="Stealth")
    await campaign.do("surges.reroll", ALICE, who="ana", roll="r", id="q")
    await campaign.do("session.end")
    await campaign.do("approve", request="q", force=True, dice=[15])
    await campaign.do("session.start")
    return campaign


@pytest.mark.parametrize("viewer", [GM, ALICE])
async def test_a_hit_leads_to_its_roll_request_decision_and_game_session(answered_late, viewer):
    hits = links(answered_late.text("campaign", viewer, whole=True, filters={"kind": "spend"}))

    title, roll = follow(answered_late, viewer, hits["The roll"])
    assert title == "Game session 1" and "Ana rolled Stealth: 3" in roll
    title, request = follow(answered_late, viewer, hits["The request"])
    assert title == "Game session 1" and "Ana asked for" in request
    assert "Approved" in follow(answered_late, viewer, hits["The decision"])[1]
    assert "chapter=3" in hits["Between game sessions 1 and 2"]

    asked = links(answered_late.text("session", viewer, chapter=2, filters={"kind": "request"}))
    title, answer = follow(answered_late, viewer, asked["The answer"])
    assert title == "Between game sessions 1 and 2" and "3 → 15" in answer


async def test_another_player_is_led_to_the_roll_and_not_to_the_request(answered_late):
    hits = links(answered_late.text("campaign", BOB, whole=True, filters={"kind": "spend"}))

    assert "Ana rolled Stealth" in follow(answered_late, BOB, hits["The roll"])[1]
    assert not {"The request", "The decision"} & set(hits)


async def test_a_player_cannot_tell_a_hidden_entry_from_none(campaign):
    await campaign.begin("surges")
    note = await campaign.do("note", note="Hush")
    problems = set()

    for entry in (campaign.latest().moments[-1].key, "2-abc", str(note.number), "1", "x", "²"):
        with pytest.raises(NotFoundError) as error:
            campaign.text("framed", BOB, entry=entry)
        problems.add(str(error.value))
    assert len(problems) == 1


async def test_an_id_outlasts_a_change_of_what_may_be_read_even_with_a_coarse_clock(campaign):
    await campaign.begin("surges", sharing={"surges": False})
    for who in ("ana", "bo", "bo"):
        campaign.now -= 60
        await campaign.do("surges.award", who=who)
    await campaign.do("surges.extra_action", BOB, who="bo")
    before = campaign.latest(PLAYERS).moments

    await campaign.do("table.setup", rulesets=["surges"], sharing={"surges": True})

    after = [moment.id for moment in campaign.latest(PLAYERS).moments]
    assert len(set(after)) == len(after) > len(before)
    assert "Bo spent" in follow(campaign, PLAYERS, f"?entry={before[-1].id}#m{before[-1].id}")[1]


async def test_a_link_opens_the_page_with_its_entry_even_a_plain_roll(campaign, monkeypatch):
    monkeypatch.setattr(views, "PAGE_LENGTH", 2)
    await campaign.begin("surges")
    for word in "abc":
        await campaign.do("note", note=word)
    roll = await campaign.roll("ana", "r", 7)
    for word in "def":
        await campaign.do("note", note=word)

    page = campaign.text("session", GM, entry=str(roll.number))

    assert "Page 3 of 4" in page and "Ana rolled a d20: 7" in page and "“d”" in page


@pytest.mark.parametrize("whole", [False, True])
async def test_a_file_has_no_link_that_leads_nowhere(answered_late, whole):
    page = answered_late.text("html", GM, chapter=3, whole=whole)

    targets = set(re.findall(r'href="#([^"]*)"', page))
    assert targets and targets <= set(re.findall(r' id="([^"]*)"', page))


@pytest.mark.parametrize("product", ["session", "sessions", "campaign", "composer"])
async def test_no_link_leaves_the_players_edition_but_its_switch(answered_late, product):
    scope = {"whole": product == "campaign", "filters": {"character": "ana"}}
    page = answered_late.text(product, PLAYERS, **scope)
    found = links(page.partition("<nav")[2])

    assert "audience=gm" in (switch := found.pop("GM’s edition")) and "character=ana" in switch
    leaving = {href for href in found.values() if not re.search("^#|audience=players", href)}
    assert leaving <= {"discord"}  # The recap's own settings show nothing of the game.
    assert all("character=ana" in found[name] for name in ("Review", "Sessions", "Campaign"))


async def test_the_export_page_keeps_the_gms_edition_for_another_game_session(answered_late):
    addresses = re.findall(r'data-href="([^"]*)"', answered_late.text("composer", GM))

    assert addresses and all("audience=gm" in address for address in addresses)


async def test_a_highlight_is_the_same_entry_in_both_editions(answered_late):
    def offered(viewer):
        page = answered_late.text("composer", viewer, chapter=3)
        return re.findall(r'name="highlights" value="([^"]*)"', page)

    (key,) = offered(PLAYERS)

    assert offered(GM) == [key]
    for viewer in (GM, PLAYERS):
        recap = answered_late.text("md", viewer, chapter=3, recap={"highlights": [key]})
        assert "3 → 15" in recap.partition("## Highlights")[2].partition("##")[0]
