"""Generated tables and commands, as the plain data that `parse` takes.

Characters are owned by users of their own name. Rolls are named r0 to r5 and requests q0 to q3,
so that a command drawn blindly often finds something to act on.
"""

from hypothesis import strategies as st

from tests.rules import definitions
from tests.rules.shipped import RULES

ALL_RULES = {**RULES, **definitions.RULES}
PCS = ("ana", "bo", "cy")
CAST = (*PCS, "wolf", "rival", "goblin")

who = st.sampled_from(("ana", "ana", "ana", "bo", *CAST))
roll = st.sampled_from([f"r{n}" for n in range(6)])
request = st.sampled_from([f"q{n}" for n in range(4)])
party = st.lists(st.sampled_from(CAST), max_size=4)
flag = st.booleans()
few = st.integers(1, 3)
small = st.integers(0, 6)
trait = st.sampled_from(["Flight", " flight", "Might"])
combat = st.sampled_from(["c1", "c1", "c2"])


def one(*values):
    return st.sampled_from(values)


def some(**fields):
    return st.fixed_dictionaries({}, optional=fields)


def every(**fields):
    return st.fixed_dictionaries(fields)


SHEETS = {
    "surges": every(pool=one(3, 1, 0, -1), temporary=st.integers(0, 2)),
    "hero": every(points=one(5, 2, 0), temporary=st.integers(0, 2), refund_percent=one(0, 50)),
    "flux": every(
        quantum=few,
        points=one(60, 16, 1, 0),
        flux=one(9, 0),
        successes=one(2, 0),
        injuries=one(1, 3, 0),
        vents_due=one(1, 0),
        improvable=one(["Flight"], []),
    ),
    "luck": every(free=flag, fate=one(True, False)),
    "vitality": every(vitality=one(6, 2, 0), resolve=one(4, 1, 0), scenario_points=one(5, 0)),
    "milestones": every(exp=one(30, 10, 0)),
}
TABLES = {
    "flux": every(momentum=one(2, 0)),
    "luck": every(fate_points=one(2, 0)),
    "vitality": every(between_scenarios=one(True, False)),
    "milestones": some(critical_path=one(0, 28, 29)),
}
STATS = {"level": st.integers(0, 11), "hp": st.integers(-5, 30), "mana": st.integers(-1, 9)}
STATS |= {"max_hp": st.integers(1, 30), "xp": small}

rulesets = st.builds(
    lambda points, others: [*points, *sorted(others)],
    one(["surges"], ["hero"], []),
    st.sets(one("flux", "luck", "vitality", "milestones")),
).filter(bool)
needs_approval = st.lists(one(*(do for do, kind in RULES.items() if kind.may == "player")))
d20 = st.integers(1, 20)
message = one("m1", "m2")
made = {"blind": flag, "late": one(False, False, True), "message": message}
a_d20 = every(sides=one(20), faces=st.tuples(d20))
groups = st.tuples(a_d20) | one(
    [{"sides": "F", "number": 4, "faces": [1, 0, -1, 1]}],
    [{"sides": 6, "faces": [6, 2], "explodes": True}, {"sides": 8, "faces": [3], "explodes": True}],
    [{"sides": 20, "faces": [1, 9], "again_up_to": 1, "least": 10}],
)
kind = one("check", "attack", "flat", "damage")
a_roll = every(who=who, id=one("m1.0", "m1.1"), message=one("m1"), groups=st.tuples(a_d20))
a_test = every(place=st.integers(0, 1), roll=a_roll)
power = {"variant": one("Healer", "Scout"), "power": one("Rally", "rally", "Dash")}

timer = one(*(f"1/own.{pool}/1" for pool in definitions.POOLS))

# Each command's required fields, then its optional ones. `who` is added where it is taken.
FIELDS = {
    "session.start": ({}, {"absent": party, "after": few}),
    "combat.round": (
        {"round": few},
        {"combat": combat, "turn": who, "members": party, "complete": flag, "seconds": one(6)}
        | {"cr": small},
    ),
    "combat.end": ({}, {"combat": combat}),
    "time.advance": ({"seconds": one(-600, 30, 60, 599, 600)}, {}),
    "character.update": ({}, STATS | {"name": one("Ana", "Bo")}),
    "character.add": ({}, {"kind": one("pc", "npc"), "sheets": flag}),
    "character.status": ({"status": one("active", "benched", "retired")}, {}),
    "character.move": ({"target": who}, {}),
    "roll.d20": (
        {"id": roll, "faces": st.tuples(d20)},
        {"modifier": one(-1, 4, 2.5), "dc": one(10, 30), **made},
    ),
    "roll.dice": (
        {"id": roll, "groups": groups},
        {"best": flag, "kind": kind, "dc": one(3, 10), "fixed": one("", "", "No."), **made},
    ),
    "character.rest": ({"kind": one("short", "long")}, {}),
    "party.rest": ({"kind": one("short", "long")}, {"party": party, "announced": flag}),
    "timer.due": ({"timer": timer}, {}),
    "timer.award": ({"timer": timer}, {"party": party, "nobody": flag}),
    "ruleset.define": ({"text": definitions.files}, {}),
    "gain.grant": ({"notice": st.integers(1, 30).map("notice-{}".format)}, {}),
    "accept": ({"request": request}, {}),
    "decline": ({"request": request}, {}),
    "own.give": ({"target": who, "pool": one("mine")}, {"amount": few}),
    "own.award": ({"pool": one(*definitions.POOLS)}, {"amount": few, "reason": one("once")}),
    "own.award_party": ({"pool": one("mine")}, {}),
    "own.deal": ({"id": request}, {}),
    **{f"own.{id}": ({"roll": roll}, {"target": who, "amount": few}) for id in definitions.SPENDS},
    **{f"{name}.give": ({"target": who}, {}) for name in ("surges", "hero", "luck")},
    "roll.pool": (
        {"id": roll, "faces": st.lists(one(1, 1, 5, 8, 10), min_size=1, max_size=3)},
        {"source": one("power", "mega_edge"), **made},
    ),
    "roll.several": ({"rolls": st.lists(a_roll, min_size=1, max_size=3)}, {}),
    "card.update": (
        {"message": message},
        {
            "tests": st.lists(a_test, max_size=2),
            "audience": one({"users": []}),
            "player": one("Al"),
        },
    ),
    "card.move": ({"message": message, "roll": roll}, {"place": st.integers(0, 1)}),
    "card.delete": ({"message": message}, {}),
    "hero.level_fell": ({"mistake": flag}, {}),
    "roll.verdict": ({"roll": roll, "success": flag}, {}),
    "roll.reveal": ({"roll": roll}, {"consequences": flag}),
    "cancel": ({}, {"target": who}),
    "approve": ({"request": request}, {"cost": small, "dc": d20, "penalty": small, "share": flag}),
    "deny": ({"request": request}, {"secret": one("Not yet")}),
    "withdraw": ({"request": request}, {}),
    "undo": ({}, {"entry": st.integers(0, 30)}),
    "note": ({"note": one("Remember the ferry")}, {}),
    "notice.post": ({"topic": one("map", "advice"), "text": one("Look")}, {}),
    "notice.dismiss": ({"notice": st.integers(1, 30).map("notice-{}".format)}, {}),
    "notice.remind": ({"topic": one("recap", "discord")}, {"text": one("Look")}),
    "table.pause": ({}, {"paused": flag}),
    "table.setup": ({"rulesets": rulesets}, {"needs_approval": needs_approval}),
    "surges.pivotal": ({"cr": st.integers(0, 12)}, {"party": party, "apl": small}),
    "combat.skip": ({"prompt": st.integers(1, 30).map("surges/{}".format)}, {}),
    "surges.goals": ({"goals": some(aspiration=st.lists(trait, max_size=2))}, {}),
    "surges.mythic": ({}, {"cost": few}),
    "surges.reroll": ({"roll": roll}, {}),
    "surges.bonus": ({}, {"roll": roll}),
    "surges.complication": ({"level": st.integers(0, 9)}, {}),
    "surges.desperate": ({}, {"count": few}),
    "surges.repay": ({}, {"count": few}),
    "hero.award": ({}, {"seconds": one(30, 600)}),
    "hero.bonus": ({}, {"roll": roll, "target": who}),
    "hero.reroll": ({"roll": roll}, {}),
    "hero.special": ({}, {"dc": d20, "penalty": small}),
    "hero.cheat_death": ({}, {"target": who, "if_dying": flag}),
    "hero.traits": ({}, {"cap_bonus": st.integers(-5, 2), "per_level": small, "blocked": flag}),
    "flux.source": ({"roll": roll, "source": one("power", "other")}, {}),
    "flux.use": ({"cost": one(0, 1, 5, 17)}, {"maintain": flag, "power": trait}),
    "flux.rolled": ({}, {"cost": one(0, 1, 5), "power": trait, "secret": flag}),
    "flux.max_out": ({"pool": few}, {"enhancement": st.integers(0, 2)}),
    "flux.stunt": ({"kind": one("dot", "quantum", "new_trait"), "trait": trait}, {}),
    "flux.recover": ({"points": one(1, 40)}, {"rapid": flag, "overcharge": flag}),
    "flux.glow": ({"glow": one("aberrant_eyes", "anima_aura")}, {}),
    "flux.vent": ({"choice": one("injury", "flux")}, {}),
    "flux.advance": ({"kind": one("improve", "acquire", "quantum"), "trait": trait}, {"xp": small}),
    "luck.free": ({"roll": roll}, {}),
    "luck.fate": ({"roll": roll}, {}),
    "luck.gm_reroll": ({"roll": roll}, {}),
    "vitality.damage": ({}, {"vitality": small, "resolve": small}),
    "vitality.party_damage": ({}, {"vitality": small, "resolve": small, "party": party}),
    "vitality.rolled": ({}, {"usage": one("at_will", "daily")}),
    "vitality.restore": ({}, {"vitality": small, "resolve": small}),
    "vitality.scenario": ({}, {"points": small}),
    "vitality.buy": ({}, {"vitality": few, "resolve": few}),
    "vitality.heal": ({"usage": one("at_will", "daily"), "hp": d20}, {"target": who}),
    "milestones.encounter": (
        {"name": one("Ford", "Gate", "Keep"), "exp": st.integers(2, 5)},
        {"critical": flag, "party": party},
    ),
    "milestones.offer": (power, {"cost": small}),
    "milestones.offer_list": ({"variant": one("Healer"), "powers": one("Rally, 4\nDash")}, {}),
    "milestones.plan": ({"encounters": one("", "Ford, 4\nKeep")}, {}),
    "milestones.remove": (power, {}),
    "milestones.learn": (power, {}),
}


def values(strategies, on):
    chosen = {name: strategies[name] for name in on if name in strategies}
    return every(**chosen) | some(**chosen)


@st.composite
def setups(draw):
    """A `table.setup` with three PCs, a companion, an NPC with sheets and one without.

    Half of them have a random ruleset file too.
    """
    on, files = draw(rulesets), draw(st.lists(definitions.files, max_size=1))
    characters = [
        {"who": name, "name": name.title(), "owners": [name], "set": draw(values(SHEETS, on))}
        | draw(some(**STATS))
        for name in PCS
    ]
    characters += [
        {"who": "wolf", "kind": "companion", "master": "ana", "owners": ["ana"]},
        {"who": "rival", "kind": "npc", "sheets": True},
        {"who": "goblin", "kind": "npc"},
    ]
    return {
        "do": "table.setup",
        "rulesets": [*on, "own"] if files else on,
        "files": files,
        "needs_approval": draw(needs_approval),
        "table": draw(values(TABLES, on)),
        "characters": characters,
    }


def command(do, on=()):
    """One kind of command, well formed, which the rules may still refuse."""
    if do == "adjust":
        sheets = every(do=one(do), who=who, set=values(SHEETS, on))
        return sheets | every(do=one(do), set=values(TABLES, on))
    required, optional = FIELDS.get(do, ({}, {}))
    rule = ALL_RULES[do]
    has_who = "who" in rule.model.model_fields and do not in ("luck.gm_reroll", "own.gms")
    required = {"do": one(do), **required} | ({"who": who} if has_who else {})
    if rule.may != "gm":
        required |= {"id": request}
    optional = optional | {"force": one(False, False, False, True)}
    plain = st.fixed_dictionaries(required, optional=optional)
    if do == "roll.d20":
        two = {"faces": st.tuples(d20, d20), "mode": one("advantage", "disadvantage")}
        return plain | st.fixed_dictionaries(required | two, optional=optional)
    return plain


def names(on):
    """The commands of a table with these rulesets, in groups that should come up equally often."""
    own = [do for do, rule in ALL_RULES.items() if rule.ruleset in on]
    common = [do for do, rule in RULES.items() if not rule.ruleset]
    return own, own, common, ["roll.d20", "combat.round", "time.advance", "approve"]


def commands(on):
    return one(*names(on)).flatmap(st.sampled_from).flatmap(lambda do: command(do, on))
