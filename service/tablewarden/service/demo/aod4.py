"""A city under a dying sun."""

from tablewarden.service.demo.script import Script, npc, pc


def script() -> Script:
    s = Script(
        "The Ember Court",
        "Jules",
        ["luck", "vitality", "milestones"],
        [
            pc("Sable", "Sam", 4, 42, set={"milestones": {"exp": 6}}),
            pc("Tamsin", "Tess", 4, 36, set={"milestones": {"exp": 8}}),
            pc("Ulric", "Uma", 4, 50, set={"vitality": {"vitality": 7}}),
            npc("warden", "Ash Warden"),
        ],
    )
    s.gm("milestones.offer_list", who="tamsin", variant="Healer", powers="Rally\nMending Word, 6")
    s.gm("session.start")
    s.roll("sable", "Thievery", 4, 9, dc=17)
    s.spend("sable", "luck.free", 14)
    s.gm("milestones.encounter", name="The sealed granary", exp=3, kind="skill_challenge")
    s.round(1)
    s.roll("sable", "Dagger", 6, 9, dc=18)
    s.spend("sable", "luck.fate", 11)
    s.round(2)
    s.gm("vitality.defeated", who="ulric")
    s.end_combat()
    s.gm("milestones.encounter", name="Ambush at the kilns", exp=4, critical=True)
    s.next_week()

    s.gm("vitality.scenario", points=2)
    s.act("ulric", "vitality.buy", vitality=2)
    s.act("tamsin", "milestones.learn", variant="Healer", power="Rally")
    s.gm("session.start")
    s.roll("tamsin", "Insight", 9, 7, dc=19, blind=True)
    s.gm("milestones.encounter", name="The toll bridge", exp=2, bypassed=True)
    s.round(1)
    s.gm("luck.gm_reroll", roll=s.roll("warden", "Cinder blade", 3, 10, dc=19), dice=(15,))
    s.gm("vitality.damage", quick=True, who="sable", resolve=2, note="It knew her name.")
    s.round(2)
    s.roll("ulric", "Warhammer", 2, 8, dc=18)
    s.spend("ulric", "luck.free", 19)
    s.gm("vitality.defeated", who="ulric")
    s.fact("character.update", who="ulric", hp=0)
    s.act("tamsin", "vitality.heal", target="ulric", usage="encounter", hp=14)
    s.end_combat()
    s.gm("milestones.encounter", name="The Ash Warden", exp=5)
    return s
