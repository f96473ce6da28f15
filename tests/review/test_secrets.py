"""A marker is planted in every secret, and looked for in all that each viewer can get."""

import asyncio
import json
import re
from types import SimpleNamespace

import pytest

from tablewarden.rules.audience import GM, PLAYERS
from tablewarden.service.review.request import Recap
from tablewarden.service.review.runner import ReportRunner
from tests.review.tables import ALICE, BOB, CAST, Campaign

GM_ONLY = {"zzblind", "7771", "zznote", "zzsecret", "zznpc", "zzclaw", "7772", "zzgap", "zzrefused"}
SHARED_WITH_ALICE = {"zzdenied", "zzreply", "zzapproved", "zzpending", "zzadjust", "zzwhisper"}
ALICE_ONLY = {"zzself", "7773"}


def markers(texts):
    """Whole numbers only, so that a table's random id or a time never counts."""
    return set(re.findall(r"zz[a-z]+|(?<!\w)777\d(?!\w)", "".join(texts)))


async def plant(campaign):
    npc = {"who": "zznpc", "name": "zznpc", "kind": "npc", "sheets": True}
    await campaign.begin("surges", "luck", cast=[*CAST, npc], table={"luck": {"fate_points": 1}})
    await campaign.do("adjust", who="ana", set={"surges": {"pool": 9}}, note="zzadjust")
    for id, secret in {
        "blind": {"name": "zzblind", "modifier": 7766, "blind": True},
        "self": {"name": "zzself", "modifier": 7768, "audience": {"users": ["alice"], "gm": False}},
        "whisper": {"name": "zzwhisper", "audience": {"users": ["alice"]}},
        "open": {"name": "Stealth", "dc": 7772},
    }.items():
        await campaign.roll("ana", id, 5, **secret)
        await campaign.do("surges.reroll", ALICE, who="ana", roll=id, dice=[5])
    await campaign.do("combat.round", None, round=1, members=["zznpc"])
    await campaign.roll("zznpc", "npc", 5, name="zzclaw")
    await campaign.do("surges.award", who="zznpc")
    for id, note in {"a": "zzdenied", "b": "zzapproved", "c": "zzpending"}.items():
        await campaign.do("surges.complication", ALICE, who="ana", id=id, level=1, note=note)
    await campaign.do("deny", request="a", note="zzreply", secret="zzsecret")
    await campaign.do("undo")
    await campaign.do("deny", request="a")
    await campaign.do("approve", request="b", secret="zzsecret")
    await campaign.submit({"do": "surges.award", "who": "zzrefused"})
    await campaign.do("notice.post", None, topic="gap", text="zzgap")
    await campaign.do("session.end")
    await campaign.do("note", note="zznote")


@pytest.mark.parametrize(
    ("viewer", "known"),
    [
        (PLAYERS, set()),
        (BOB, set()),
        (ALICE, SHARED_WITH_ALICE | ALICE_ONLY),
        (GM, GM_ONLY | SHARED_WITH_ALICE),
    ],
)
async def test_each_viewer_finds_their_own_secrets_and_no_others(campaign, viewer, known):
    await plant(campaign)

    assert markers(campaign.everything(viewer)) == known


async def test_what_players_cannot_read_leaves_no_row_count_or_gap(tmp_path):
    async def editions(folder, with_secrets):
        async with Campaign(folder) as campaign:
            npc = {"who": "ogre", "kind": "npc", "sheets": True}
            await campaign.begin("surges", cast=[*CAST, npc][: 2 + with_secrets])
            now = campaign.now
            if with_secrets:
                await campaign.do("combat.round", None, round=1, members=["ogre"])
                await campaign.roll("ogre", "a", 5)
                await campaign.roll("ana", "b", 5, blind=True)
                await campaign.do("surges.award", who="ogre")
                await campaign.do("surges.complication", ALICE, who="ana", id="q", level=1)
                await campaign.do("deny", request="q")
                await campaign.do("note", note="Hush")
            campaign.now = now + 3600
            await campaign.do("surges.extra_action", BOB, who="bo")
            return list(campaign.everything(BOB))

    assert await editions(tmp_path / "a", True) == await editions(tmp_path / "b", False)


async def test_an_npc_that_aids_a_pc_is_not_named(campaign):
    await campaign.begin("hero", cast=[*CAST, {"who": "zznpc", "kind": "npc", "sheets": True}])
    await campaign.do("hero.bonus", who="zznpc", target="ana")

    assert campaign.latest(ALICE).moments[-1].lines == ["Ana was given +4 on the next roll."]
    assert not markers(campaign.everything(ALICE))


async def test_the_note_on_an_undo_is_no_reply_to_the_request_that_it_undid(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.complication", ALICE, who="ana", level=1)
    await campaign.do("undo", note="zznote")

    assert not markers(campaign.everything(ALICE))


async def test_a_request_that_lapses_in_a_public_entry_is_not_named_there(tmp_path):
    async def editions(folder, asks):
        async with Campaign(folder) as campaign:
            await campaign.begin("surges")
            await campaign.do("surges.bonus", BOB, who="bo")
            if asks:
                await campaign.do("surges.complication", ALICE, who="ana", level=1)
                campaign.now -= 60
            campaign.now += 600
            await campaign.do("table.setup", rulesets=["luck"])
            return list(campaign.everything(BOB))

    assert await editions(tmp_path / "a", True) == await editions(tmp_path / "b", False)


async def test_a_balance_follows_todays_sharing(campaign):
    def seen(viewer):
        return {(a.who.id, a.currency) for a in campaign.reviews(viewer)[1].accounts}

    await campaign.begin("hero", "flux")
    await campaign.do("session.end")
    assert seen(PLAYERS) == {("ana", "Hero Points"), ("bo", "Hero Points")}

    sharing = {"hero_points": False, "quantum_points": True}
    await campaign.do("table.setup", rulesets=["hero", "flux"], sharing=sharing)
    assert seen(PLAYERS) == {("ana", "Quantum points"), ("bo", "Quantum points")}
    assert seen(BOB) - seen(PLAYERS) == {("bo", "Hero Points")}


class Linked(Campaign):
    """Plays through a GM's tab, so that every frame for the players is sent."""

    def __init__(self, tab, dice):
        self.tab, self.dice = tab, dice

    async def submit(self, command, by=GM):
        frame = {"id": f"c{next(self.tab.ids)}", "user": by and by.user, "command": command}
        await self.tab.send("command", **frame)
        answer = await self.tab.next(id=frame["id"])
        return SimpleNamespace(accepted=answer["result"] in ("ok", "pending"), **answer)


async def test_no_frame_for_a_player_holds_a_secret(new_table, dice):
    tab = await new_table("surges")
    await plant(Linked(tab, dice))

    for user, known in {"alice": SHARED_WITH_ALICE | ALICE_ONLY, "bob": set()}.items():
        assert "<script" not in (await tab.ask("review", user))["data"]["html"]
        for question in ({"campaign": True}, {"campaign": True, "show": "all"}, {"text": "z"}):
            assert (await tab.ask("review", user, **question))["data"]["choices"]
        assert (await tab.ask("console", user, page="review"))["code"] == "forbidden"
        frames = [json.loads(text) for text in tab.heard]
        theirs = [frame for frame in frames if frame.get("user") == user]
        theirs += [view for f in frames for view in f.get("views", ()) if user in view["to"]]
        assert markers(json.dumps(theirs, ensure_ascii=False)) == known
    assert "no such game session" in (await tab.ask("review", "bob", chapter=99))["message"]


async def test_a_players_question_holds_up_no_command_and_is_taken_one_at_a_time(
    new_table, monkeypatch
):
    ready = asyncio.Event()

    async def slowly(reports, report):
        await ready.wait()
        return b"{}"

    monkeypatch.setattr(ReportRunner, "render", slowly)
    tab = await new_table("surges")
    await tab.send("ask", id="first", user="alice", question={"kind": "review"})

    assert "still on its way" in (await tab.ask("review", "alice"))["message"]
    assert (await tab.command("session.start"))["result"] == "ok"
    ready.set()
    assert (await tab.next(id="first"))["type"] == "reply"


async def test_the_players_recap_has_the_gms_words_the_balances_and_no_secret(campaign):
    await plant(campaign)

    parts = await ReportRunner().players_recap(campaign.path, None, Recap(words="A long night."))

    assert "A long night." in parts[0] and "### Surges" in parts[0] and not markers(parts)
