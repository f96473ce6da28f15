"""What set-up's preview says of a generic system's paths, and what a changed one does."""

from tests.service.foundry import ANA, BO, actor


async def preview(tab, **settings):
    characters = [{"actor": each} for each in tab.actors.values()]
    draft = {"rulesets": ["surges"], "settings": settings, "characters": characters}
    return (await tab.ask("configure", draft=draft, preview=True))["data"]


async def test_only_a_stat_that_no_pc_has_counts_as_a_wrong_path(new_table):
    actors = {
        ANA: actor(ANA, "Ana", "alice"),
        BO: actor(BO, "Bo", "bob", mana="none"),
        "Actor.ogre": actor("Actor.ogre", "Ogre", level=None),
    }
    gm = await new_table("surges", actors=actors)
    missing = (await gm.ask("setup", actors=list(actors.values())))["data"]["missing"]
    assert [(each["message"].partition(".")[0], each["on_all"]) for each in missing] == [
        ("Mana: there is no number at system", False),
        ("Constitution: there is no number at system", True),
    ]
    assert await preview(gm, name=" ", paths={"con": " ", "xp": "system.xp"}) == {
        "lines": ["Constitution is no longer read from the sheet."],
        "warnings": ["Mana: there is no number at system.mana.value for Bo."],
    }


async def test_xp_that_is_no_longer_read_cannot_be_spent(new_table):
    gm = await new_table("surges", actors={ANA: actor(ANA, "Ana", "alice", xp=5000)})
    await gm.command("session.start")
    await gm.command("adjust", who=ANA, set={"surges": {"pool": -1}})
    await gm.set_up("surges", paths={"xp": ""})
    assert (await gm.command("surges.repay", who=ANA))["result"] == "insufficient"
