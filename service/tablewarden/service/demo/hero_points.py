"""A road through haunted hills."""

from tablewarden.service.demo.script import Script, npc, pc


def script() -> Script:
    s = Script(
        "The Barrow Road",
        "Priya",
        ["hero"],
        [
            pc("Isolde", "Ines", 5, 44, con=14, set={"hero": {"points": 3}}),
            pc("Korrin", "Kwame", 5, 52, con=16, set={"hero": {"points": 2}}),
            pc("Wren", "Will", 5, 31, set={"hero": {"points": 4}}),
            npc("wight", "Barrow wight"),
        ],
    )
    s.gm("session.start")
    s.gm("hero.award", who="wren", reason="journal")
    s.roll("isolde", "Diplomacy", 7, 9, dc=20)
    s.spend("isolde", "hero.bonus")
    s.round(1)
    s.roll("korrin", "Will save", 2, 3, dc=14)
    s.spend("korrin", "hero.reroll", 16)
    s.act("korrin", "hero.extra_action", quick=True, refused=True)
    s.round(2)
    s.act("isolde", "hero.act_out_of_turn")
    s.end_combat()
    s.gm("hero.award_party", reason="heroic_act")
    s.next_week()

    s.gm("session.start")
    s.ask("isolde", "hero.inspiration", note="What do the three standing stones want?")
    s.answer("approve", note="Count their shadows.", secret="The fourth stone is the door.")
    s.roll("wren", "Perception", 12, 8, dc=22, blind=True)
    s.gm("scene.end")
    for who in ("isolde", "korrin", "wren"):
        s.fact("character.update", who=who, level=6)
    s.next_week()

    s.gm("session.start")
    s.ask("wren", "hero.special", note="Shoot the lantern chain from across the gorge.")
    s.answer("approve", dc=24, penalty=2, share=True)
    s.roll("wren", "Longbow", 17, 11)
    s.round(1)
    s.roll("wight", "Slam", 19, 7)
    s.fact("character.update", who="korrin", hp=-18)
    s.act("korrin", "hero.cheat_death", quick=True)
    s.round(2)
    s.roll("isolde", "Channel energy", 4, 6, dc=15)
    s.spend("isolde", "hero.reroll", 12)
    s.end_combat()
    s.gm("hero.award", who="isolde", reason="heroic_act")
    s.ask("korrin", "hero.award", reason="backstory_moment", note="That was my brother’s barrow.")
    return s
