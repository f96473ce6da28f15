"""A page's headline, filters, tables and timeline agree, for every viewer, whatever is played."""

import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tablewarden.rules.audience import GM, PLAYERS, Viewer
from tablewarden.service.review.count import OPENING
from tests.review.tables import ALICE, BOB, Campaign, figures, small_blocks
from tests.rules import definitions, strategies

VIEWERS = (GM, PLAYERS, Viewer("ana"))


def headline(page, label):
    """The whole of a figure such as "2 of 3"."""
    figure = re.search(rf"<b>(\d+)(?:<small> of (\d+)</small>)?</b>\s*<a[^>]*>{label}", page)
    return int(figure[2] or figure[1]) if figure else 0


def check_page(campaign, viewer, product, **scope):
    """Returns the page's numbers of spends and of rerolls."""
    counts = []
    for kind, label in (("spend", "spends? (?:or|and) loss"), ("reroll", "rerolls")):
        page = campaign.text(product, viewer, filters={"kind": kind}, **scope)
        counts.append(headline(page, label))
        assert page.count('class="moment ') == counts[-1]
        assert int(re.search(r"(\d+) entr(?:y|ies) found", page)[1]) == counts[-1]
    table = re.findall(r'<p class="split"><span>.*?</span> <b>(\d+)</b>', page)
    assert sum(map(int, table)) == counts[0]
    return counts


def check_review(review):
    """Each figure of a balance is the sum of what the timeline shows."""
    sums, unwanted = Counter(), {a.currency_id for a in review.accounts if a.unwanted}
    for moment in review.moments:
        for move in moment.moves:
            flow = "adjusted" if moment.undone else move.flow
            if not (moment.undone and move.flow == "lost"):
                sums[move.who.id, move.currency_id, flow] += move.amount
            if move.cause != OPENING and not moment.undone:
                assert moment.spend or move.flow != "spent" or move.currency_id in unwanted
                assert moment.gain or move.flow not in ("gained", "lost")
                assert not moment.quiet
    table = Counter()
    for a in review.accounts:
        flows = {"gained": a.gained, "spent": -a.spent, "expired": -a.expired, "lost": a.lost}
        table.update({(a.who.id, a.currency_id, flow): n for flow, n in flows.items()})
    assert {key: n for key, n in table.items() if n} == {
        key: n for key, n in sums.items() if n and key[2] != "adjusted"
    }
    assert sum(row.made for row in review.spends) == sum(m.spend for m in review.moments)
    rerolls = [m.roll for m in review.moments if m.roll and m.roll.reroll and not m.undone]
    assert sum(row.made for row in review.rerolls) == len(rerolls)
    assert sum(row.higher for row in review.rerolls) == sum(r.after > r.before for r in rerolls)
    assert sum(row.turned for row in review.rerolls) == sum(r.turned for r in rerolls)


def check(campaign):
    for viewer in VIEWERS:
        reviews = campaign.reviews(viewer)
        ids = [moment.id for review in reviews for moment in review.moments]
        assert len(ids) == len(set(ids))
        for review, by_digests in zip(reviews, campaign.reviews(viewer, True), strict=True):
            check_review(review)
            assert figures(by_digests) == figures(review)
            assert {id for m in review.moments for id in m.links.values()} <= set(ids)
        spends, _ = check_page(campaign, viewer, "campaign", whole=True)
        assert spends == sum(row.made for review in reviews for row in review.spends)
    check_page(campaign, GM, "session")


@st.composite
def campaigns(draw):
    """Every table has a random ruleset file, and most rolls are followed by a spend on them."""
    setup = draw(strategies.setups())
    if not setup["files"]:
        setup |= {"files": [draw(definitions.files)], "rulesets": [*setup["rulesets"], "own"]}
    setup["sharing"] = draw(st.fixed_dictionaries({}, optional={"own.mine": st.just(False)}))
    anything = strategies.commands(setup["rulesets"]).map(lambda command: [command])
    turns = st.sampled_from([[{"do": do}] for do in ("session.start", "session.end", "undo")])
    on_a_roll = st.tuples(
        strategies.command("roll.d20"),
        st.sampled_from([f"own.{spend}" for spend in definitions.SPENDS]),
        st.booleans(),
    ).map(lambda made: [made[0], {"do": made[1], "who": made[0]["who"], "force": made[2]}])
    runs = st.lists(st.one_of(anything, anything, on_a_roll, turns), min_size=20, max_size=45)
    return [setup, *(command for run in draw(runs) for command in run)]


def different_campaigns(draws):
    """Most that Hypothesis draws only vary an earlier one, and would cost as much to check."""
    different, known = [], set()

    @settings(
        max_examples=draws,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(campaigns())
    def keep_if_new(commands):
        pairs = set(pairwise(map(repr, commands)))
        if len(pairs - known) >= 10:
            different.append(commands)
            known.update(pairs)

    keep_if_new()
    return different


async def test_every_figure_agrees(full, tmp_path):
    seen = Counter()
    for number, commands in enumerate(different_campaigns(500 if full else 25)):
        print(commands)  # For whoever reads a failure.
        with small_blocks(5):
            async with Campaign(tmp_path / str(number)) as campaign:
                for place, command in enumerate(commands):
                    by_player = place % 3 == 2 and command["do"].startswith("own.")
                    await campaign.submit(command, Viewer(command.get("who")) if by_player else GM)
            check(campaign)
            for review in campaign.reviews(latest_only=True):
                seen.update(spends=len(review.spends), digests=not review.is_whole)

    assert seen["spends"] > 5 and seen["digests"] > 5


async def forced_spend(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.extra_action", who="ana", force=True)


async def fate_point_reroll(campaign):
    await campaign.begin("luck", table={"luck": {"fate_points": 1}})
    await campaign.roll("ana", "r", 18)
    await campaign.do("luck.gm_reroll", roll="r", dice=[2])


async def burning_out(campaign):
    await campaign.begin("flux")
    await campaign.do("adjust", who="ana", set={"flux": {"points": 0}})
    await campaign.do("flux.use", ALICE, who="ana", cost=3)


async def hidden_currency(campaign):
    await campaign.begin("surges", sharing={"surges": False})
    await campaign.roll("ana", "r", 3)
    await campaign.do("surges.reroll", ALICE, who="ana", roll="r")


@pytest.mark.parametrize(
    ("play", "own", "others"),
    [
        (forced_spend, [1, 0], [1, 0]),
        (fate_point_reroll, [1, 1], [1, 1]),
        (burning_out, [1, 0], [0, 0]),
        (hidden_currency, [1, 1], [1, 1]),
    ],
)
async def test_an_unusual_spend_is_counted_once_by_all_who_can_tell(campaign, play, own, others):
    await play(campaign)

    for viewer, counts in ((GM, own), (ALICE, own), (BOB, others)):
        assert check_page(campaign, viewer, "session") == counts
        check_review(campaign.latest(viewer))


async def test_the_fate_point_that_a_reroll_gives_is_among_the_gains(campaign):
    await campaign.begin("luck")
    await campaign.roll("ana", "r", 3)
    await campaign.do("luck.free", ALICE, who="ana", roll="r")
    await campaign.do("luck.fate", ALICE, who="ana", roll="r")

    assert "gave the GM a Fate Point" in campaign.text("session", GM, filters={"kind": "gain"})


async def test_a_spend_from_a_hidden_balance_says_why_no_table_shows_it(campaign):
    await hidden_currency(campaign)

    assert [(row.who.name, row.made, row.apart) for row in campaign.latest(BOB).spends] == [
        ("Ana", 1, 1)
    ]
    assert "1 of them took nothing from a balance" in campaign.text("session", BOB)
    assert not campaign.latest(ALICE).spends[0].apart


async def test_an_award_that_repays_debt_is_no_spend(campaign):
    await campaign.begin("surges")
    await campaign.do("adjust", who="ana", set={"surges": {"pool": -2}})
    await campaign.do("surges.award", who="ana")

    assert check_page(campaign, GM, "session") == [0, 0]
    assert campaign.latest().moments[-1].kind != "spend"
    assert "Cleared" in campaign.text("session", GM) and "1 cleared" in campaign.text("md", GM)


async def test_a_count_that_a_filter_does_not_narrow_says_so(campaign):
    await hidden_currency(campaign)

    for rules, headings in (("", 0), ("luck", 2)):
        page = campaign.text("campaign", GM, whole=True, filters={"ruleset": rules})
        assert page.count("under all rules") == headings


async def test_an_npcs_spend_on_a_pc_is_in_no_players_count(campaign):
    cast = [{"who": "ana", "owners": ["alice"]}, {"who": "ogre", "kind": "npc", "sheets": True}]
    await campaign.begin("hero", cast=cast)
    await campaign.do("hero.bonus", who="ogre", target="ana")

    assert check_page(campaign, GM, "session") == [1, 0]
    assert check_page(campaign, ALICE, "session") == [0, 0]
