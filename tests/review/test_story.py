"""What the review says happened."""

import json
from dataclasses import astuple

from tablewarden.rules.audience import GM, PLAYERS
from tablewarden.service.review import views
from tablewarden.service.review.position import remarks
from tablewarden.service.review.totals import Totals
from tablewarden.service.storage.ledger import Ledger
from tests.review.tables import ALICE, BOB, pc


def moments(review, text):
    (moment,) = (m for m in review.moments if m.lines[0].startswith(text))
    return moment


def account(review, who, currency="Surges"):
    (found,) = (a for a in review.accounts if (a.who.id, a.currency) == (who, currency))
    return found


def titles(campaign, viewer=GM):
    chapters = json.loads(campaign.text("framed", viewer))["chapters"]
    return [chapter["title"].partition(" · ")[0] for chapter in chapters]


async def test_a_spend_links_to_its_roll_and_only_the_gm_learns_the_outcome(campaign):
    await campaign.begin("surges")
    await campaign.do("combat.round", None, round=2)
    await campaign.roll("ana", "r", 3, name="Stealth", modifier=4, dc=15)
    await campaign.do("surges.reroll", ALICE, who="ana", roll="r", dice=[15])

    review = campaign.latest()
    roll, spend = moments(review, "Ana rolled"), moments(review, "Ana spent")
    assert roll.lines == ["Ana rolled Stealth: 7 (die 3) against DC 15, a failure."]
    assert spend.lines == ["Ana spent 1 surge to reroll Stealth: 7 → 19, failure → success."]
    assert (spend.by, spend.links, astuple(spend.place)) == ("Alice", {"roll": roll.id}, (1, 1, 2))
    assert [(m.currency, m.before, m.after) for m in spend.moves] == [("Surges", 1, 0)]
    assert spend.roll.turned and not roll.quiet

    own = campaign.latest(ALICE)
    assert moments(own, "Ana rolled").lines == ["Ana rolled Stealth: 7 (die 3)."]
    assert moments(own, "Ana spent").roll.succeeded_after is None


async def test_a_bonus_bought_beforehand_links_to_the_roll_that_took_it(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.bonus", ALICE, who="ana")
    await campaign.roll("ana", "r", 9)

    review = campaign.latest()
    assert moments(review, "Ana spent").links == {"roll": moments(review, "Ana rolled").id}


async def test_a_request_has_its_decider_final_cost_and_wait_even_a_week_later(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.complication", ALICE, who="ana", id="q", level=2, note="Fog")
    await campaign.do("session.end")
    await campaign.do("session.start")
    await campaign.do("approve", request="q", cost=2, note="Thick fog")

    *_, first, second = campaign.reviews()
    assert [request.state for request in first.requests] == ["waiting"]
    assert "Waiting: Complication (level 2)" in first.carried.standings[0].notes
    (r,) = second.requests
    assert (r.state, r.decided_by, r.waited) == ("approved", "Morgan", 180)
    assert (r.words, r.reply, r.cost, r.paid) == ("Fog", "Thick fog", "1 surge", "Surges 2 → 0")
    assert second.carried.to_play == ["Ana’s complication of level 2: Fog"]


async def test_an_undone_answer_leaves_the_request_waiting(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.award", ALICE, who="ana", id="q")
    await campaign.do("deny", request="q", note="No")
    await campaign.do("undo")

    (request,) = campaign.latest().requests
    assert (request.state, request.reply, request.waited) == ("waiting", "", None)


async def test_an_undone_spend_is_no_spend_even_if_undone_after_the_game(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.extra_action", ALICE, who="ana")
    await campaign.do("undo")
    late = await campaign.do("surges.extra_action", BOB, who="bo")
    await campaign.do("session.end")
    await campaign.do("undo", entry=late.number)

    _, evening, after = campaign.reviews()
    spend, undo = moments(evening, "Ana spent"), moments(evening, "The GM undid")
    assert spend.undone and (spend.links, undo.links) == ({"undo": undo.id}, {"original": spend.id})
    assert (account(evening, "ana").spent, account(evening, "ana").adjusted) == (0, 0)
    assert moments(evening, "Bo spent").undone
    assert [account(each, "bo").adjusted for each in (evening, after)] == [-1, 1]


async def test_exceptions_are_told_apart(campaign):
    await campaign.begin("surges")
    await campaign.submit({"do": "surges.mythic", "who": "ana", "cost": 9}, ALICE)
    await campaign.do("adjust", who="ana", set={"surges": {"pool": 3}})
    await campaign.do("surges.extra_action", who="ana", force=True)
    await campaign.do("notice.post", None, topic="gap", text="Back again.", queue=False)
    await campaign.do("notice.post", None, topic="failure", text="Bo’s sheet is gone.")

    kinds = [moment.kind for moment in campaign.latest().moments[1:]]
    assert kinds == ["refusal", "adjustment", "override", "gap", "notice"]
    adjusted, spent = campaign.latest(BOB).moments[1:]
    assert (adjusted.kind, spent.kind) == ("event", "spend")
    assert (adjusted.lines, adjusted.by) == (["Ana’s Surges went from 1 to 3."], "")


async def test_play_outside_game_sessions_is_listed_and_undone_starts_and_ends_are_not(campaign):
    await campaign.begin("surges")
    await campaign.do("session.end")
    await campaign.do("undo")
    await campaign.do("session.end")
    await campaign.do("session.start")
    await campaign.do("undo")
    await campaign.do("surges.award", who="bo")
    await campaign.do("session.start")
    await campaign.do("session.end")
    await campaign.do("note", note="Only I know.")

    public = ["Game session 2", "Between game sessions 1 and 2", "Game session 1"]
    assert titles(campaign, PLAYERS) == [*public, "Before game session 1"]
    assert titles(campaign)[0] == "Since game session 2"
    assert "<h1>Game session 2" in campaign.text("session", GM)


async def test_play_outside_game_sessions_is_not_listed_once_its_only_roll_is_hidden(campaign):
    await campaign.begin("surges")
    await campaign.do("session.end")
    await campaign.roll("ana", "r", 3, message="card")
    await campaign.do("session.start")
    assert "Between game sessions 1 and 2" in titles(campaign, PLAYERS)

    await campaign.do("card.update", None, message="card", audience={"users": []})

    assert "Between game sessions 1 and 2" not in titles(campaign, PLAYERS)
    assert "Between game sessions 1 and 2" in titles(campaign)


async def test_a_table_that_never_starts_a_game_session_still_has_a_review(campaign):
    assert "Nothing to review yet" in campaign.text("session", GM)
    await campaign.do("table.setup", rulesets=["surges"], characters=[pc("ana", "Ana", "alice")])

    assert "<h1>Outside any game session" in campaign.text("session", GM)


async def test_totals_show_hoarding_losses_to_the_cap_and_rerolls(campaign):
    full = {"set": {"hero": {"points": 5}}}
    cast = [pc("ana", "Ana", "alice", **full), pc("bo", "Bo", "bob", **full)]
    await campaign.begin("hero", cast=cast)
    await campaign.do("hero.award", who="bo")
    for id, face in (("a", 18), ("b", 2)):
        await campaign.roll("ana", id, 5, dc=10)
        await campaign.do("hero.reroll", ALICE, who="ana", roll=id, dice=[face])

    totals = Totals()
    for review in campaign.reviews():
        totals.add(review)
    ana, bo = (totals.spending[who, "hero_points"] for who in ("ana", "bo"))
    assert (ana.percent_spent, ana.idle, ana.account.uses) == (40, 0, {"a reroll": 2})
    assert (bo.percent_spent, bo.idle, bo.at_cap, bo.account.lost) == (0, 1, 1, 1)
    assert astuple(totals.rerolls["ana"])[1:] == (2, 1, 2, 1)
    assert remarks(review) == [
        "Bo spent no Hero Points, is at the cap and lost 1 point to the cap."
    ]


async def test_flux_is_summed_by_cause(campaign):
    await campaign.begin("flux")
    await campaign.do("flux.max_out", ALICE, who="ana", pool=1, dice=[1])
    await campaign.do("roll.pool", None, who="ana", faces=[1, 2], source="power")

    causes = account(campaign.latest(), "ana", "Flux").causes
    assert causes == {"maxing out": 1, "a botched max-out": 1, "a botched power": 1}


async def test_a_roll_and_an_npc_that_were_put_away_long_ago_can_still_be_told(campaign):
    await campaign.begin("luck", table={"luck": {"fate_points": 1}})
    await campaign.do("character.add", who="ogre", name="Ogre", kind="npc")
    await campaign.roll("ogre", "old", 4, name="Club")
    await campaign.do("session.end")
    for _ in range(70):
        await campaign.do("time.advance", seconds=1)
    await campaign.do("session.start")
    await campaign.do("luck.gm_reroll", roll="old", force=True, dice=[17])

    roll = moments(campaign.latest(), "The GM spent").roll
    assert (roll.who.name, roll.before, roll.after) == ("Ogre", 4, 17)
    assert "Ogre" not in "".join(campaign.everything(PLAYERS))


async def test_the_latest_page_reads_no_more_of_a_longer_campaign(campaign, monkeypatch):
    async def evenings(count):
        for _ in range(count):
            await campaign.do("session.end")
            await campaign.do("session.start")
            for _ in range(30):
                await campaign.do("time.advance", seconds=1)

    def rows_read():
        rows, opened = [], Ledger.__init__

        def counting(ledger, *arguments):
            opened(ledger, *arguments)
            ledger.file.db.row_factory = lambda _, row: rows.append(row) or row

        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "__init__", counting)
            campaign.text("session", GM)
        return len(rows)

    await campaign.begin("surges")
    await evenings(4)
    short = rows_read()
    await evenings(40)

    assert 30 < rows_read() <= short


async def test_a_long_timeline_is_paged_and_filters_narrow_it(campaign, monkeypatch):
    monkeypatch.setattr(views, "PAGE_LENGTH", 2)
    await campaign.begin("surges")
    for word in ("ant", "bee", "Cy’s"):
        await campaign.do("note", note=word)
    await campaign.do("surges.extra_action", BOB, who="bo")

    def shown(**filters):
        timeline = campaign.text("session", GM, filters=filters).partition('id="timeline"')[2]
        return [word for word in ("“ant", "“bee", "“Cy", "Bo spent") if word in timeline]

    assert (shown(), shown(page=2), shown(page=3)) == (["“ant"], ["“bee", "“Cy"], ["Bo spent"])
    assert shown(text="CY'S note") == ["“Cy"]
    assert shown(character="bo") == shown(kind="spend") == shown(ruleset="surges") == ["Bo spent"]


async def test_a_d20_that_is_added_to_a_roll_is_no_reroll(campaign):
    text = """
        id = "grit"
        name = "Grit"
        pool.grit = { name = "Grit", start = 1 }
        spend.push = { name = "Push", cost = 1, timing = "after", add = "1d20" }
    """
    await campaign.do("ruleset.define", text=text)
    await campaign.begin("grit")
    await campaign.roll("ana", "r", 3)
    await campaign.do("grit.push", ALICE, who="ana", roll="r", dice=[15])

    change = moments(campaign.latest(), "Ana spent").roll
    assert (change.before, change.after, change.reroll) == (3, 18, False)
