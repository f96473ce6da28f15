"""What a table that leaves writes into the journal, and into the GM's file."""

from tests.service.foundry import ANA, actor

ORC = actor("Actor.orc", "Orc <b>chief</b>")


async def test_the_file_has_everything_and_the_journal_no_secret(new_table):
    gm = await new_table("surges", "vitality")
    await gm.ask("enlist", actor=ORC, role="npc")
    await gm.command("session.start")
    await gm.command("vitality.damage", who=ANA, vitality=5)
    await gm.command("surges.effort", "alice", who=ANA)
    await gm.command("surges.award", "alice", who=ANA, id="r", note="For the oath")

    journal, file = (await gm.ask("farewell"))["data"].values()

    for shared in ("Ana", "Surges", "Extreme Effort"):
        assert shared in journal and shared in file
    for private in ("Orc &lt;b&gt;chief", "Vitality", "Reflex sundered", "For the oath"):
        assert private not in journal and private in file


async def test_leaving_saves_the_balances_of_a_ruleset_that_is_off(start):
    link = await start("surges", "luck")
    await link.do("table.setup", rulesets=["luck"])

    farewell = (await link.ask("farewell"))["data"]

    assert "Surges" in (farewell["private_html"] or farewell["html"])
