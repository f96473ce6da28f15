"""Smugglers on a drowned coast."""

from tablewarden.service.demo.script import Script, npc, pc


def script() -> Script:
    s = Script(
        "The Drowned Coast",
        "Morgan",
        ["surges"],
        [
            pc("Ana Reyes", "Alice", 7, 52, mana=14, xp=6, set={"surges": {"pool": 2}}),
            pc("Bram Holt", "Bob", 7, 68, mana=4, set={"surges": {"pool": 1}}),
            pc("Celeste", "Chloé", 6, 38, mana=30, xp=2, set={"surges": {"pool": 1}}),
            pc("Dov", "Dana", 6, 45, mana=8, set={"surges": {"pool": 2}}),
            npc("reeve", "The Tide Reeve"),
        ],
    )
    s.gm("session.start")
    s.roll("ana", "Persuasion", 6, 4, dc=15)
    s.spend("ana", "surges.reroll", 13)
    s.roll("dov", "Perception", 17, 3)
    s.gm("surges.award", who="celeste", reason="aspiration")
    s.gm("scene.end")
    s.round(1)
    s.roll("bram", "Boathook", 9, 7, dc=18)
    s.spend("bram", "surges.bonus", 4)
    s.round(2)
    s.act("celeste", "surges.extra_action")
    s.roll("celeste", "Frost lance", 8, 6, dc=16)
    s.spend("celeste", "surges.reroll", 3)
    s.end_combat()
    s.gm("surges.pivotal", cr=8)
    s.next_week()

    s.gm("session.start")
    s.roll("bram", "Athletics", 3, 6, dc=14)
    s.spend("bram", "surges.reroll", 11)
    s.ask("ana", "surges.complication", level=3, note="The harbour watch changes early tonight.")
    s.answer("approve", share=True)
    s.played()
    s.gm("scene.end")
    s.round(1)
    s.roll("ana", "Rapier", 5, 8, dc=17)
    s.spend("ana", "surges.reroll", 7)
    s.act("celeste", "surges.mythic", cost=2, note="Still the water")
    s.round(2)
    s.act("bram", "surges.extra_action", kind="reaction")
    s.roll("dov", "Sling", 15, 5, dc=17)
    s.end_combat()
    s.gm("surges.award_party", reason="motivation")
    s.next_week()

    s.gm("surges.award", who="ana", reason="aspiration", note="For the letter to her sister.")
    s.gm("session.start")
    _the_customs_house(s)
    return s


def _the_customs_house(s: Script) -> None:
    s.roll("ana", "Stealth", 3, 4, dc=15)
    s.spend("ana", "surges.reroll", 15)
    s.roll("dov", "Insight", 11, 3, dc=16, blind=True)
    s.ask("celeste", "surges.complication", level=3, note="A fog rolls in off the marsh.")
    s.answer("approve", share=True, note="It hides the Reeve’s men too.")
    s.gm("scene.end")
    s.round(1)
    s.roll("reeve", "Halberd", 16, 9)
    s.roll("bram", "Boathook", 8, 7, dc=18)
    s.spend("bram", "surges.bonus", 5)
    s.act("ana", "surges.extra_action")
    s.round(2)
    s.act("bram", "surges.extra_action")
    s.undo("Wrong button.")
    s.act("celeste", "surges.effort")
    s.roll("celeste", "Frost lance", 7, 6, dc=21, dice=(14, 9))
    s.round(3)
    s.roll("ana", "Rapier", 6, 8, dc=18)
    s.spend("ana", "surges.reroll", 20)
    s.end_combat()
    s.gm("surges.pivotal", cr=9)
    s.gm("note", note="The Reeve got away with the ledger of bribes.")
    s.ask("bram", "surges.complication", level=5, note="The Reeve’s barge is already sinking.")
    s.answer("deny", note="Not tonight: he needs that barge.")
    s.roll("bram", "Intimidation", 9, 2, dc=14)
    s.spend("bram", "surges.reroll", 6)
    s.gm("surges.award", who="dov", reason="motivation")
    s.ask("ana", "surges.complication", level=3, note="My old captain runs this ferry.")
    s.ask("celeste", "surges.award", reason="aspiration", note="I finally spoke to the tide.")
