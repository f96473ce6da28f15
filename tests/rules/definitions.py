"""Random ruleset files. All have the id `own` and the same pools, so one can replace another."""

import random

import tomli_w
from hypothesis import strategies as st

from tablewarden.rules import read_ruleset

POOLS = {"mine": "pc", "ours": "party", "theirs": "gm"}
SPENDS = {"first": "mine", "second": "mine", "shared": "ours", "gms": "theirs"}
MOMENTS = ["session_start", "scene_end", "session_end", "combat_end", "new_level", "dropped"]
MOMENTS += ["short_rest", "long_rest", "roll", "roll", "roll"]
KINDS = [["check"], ["attack", "damage"], ["check", "flat"]]


def definition(seed):
    chance = random.Random(seed)

    def some(**choices):
        return {key: chance.choice(each) for key, each in choices.items() if chance.random() < 0.4}

    def amounts(pool):
        """One of them divides by 0 whenever the party has nothing."""
        personal = ["1 + level // 4", "mine"] if pool == "mine" else []
        return [0, 1, 1, 2, 3, "pcs", "ceil(4 / ours)", *personal]

    def pool(id):
        limits = [{"points": 2, "per": per} for per in ("round", "scene", "session")]
        keys = some(cap=amounts(id), limit=limits, shared=[False], gifts=[True], once=[["once"]])
        return {"holder": POOLS[id], "start": chance.choice([0, 3, 6, "pcs"]), **keys}

    def gain():
        id, when = chance.choice(list(POOLS)), chance.choice(MOMENTS)
        way = chance.choice(["add", "add", "set", "raise_to"])
        amount = chance.choice(amounts(id) + ([-1, "1d4"] if way == "add" else []))
        condition = some(kind=KINDS, natural=[[1, 2, 3, 20]], outcome=["failure", "success"])
        keys = {"if": condition} if when == "roll" else {}
        return {"pool": id, "when": when, way: amount, **keys, **some(ask=[True, False])}

    def spend(id):
        keys = some(cost=[*amounts(id), "amount"], target=["ally", "any"], approval=[True, False])
        keys |= some(again=[True], limited=[False], paid_to=["ours", "theirs"], hp=[3, -2])
        timing, add = chance.choice([None, "before", "after", "after"]), [2, "-amount", "1d6"]
        if timing == "before":
            keys |= {"if": some(kind=KINDS), **some(add=add, advantage=[True])}
        elif timing == "after":
            keys |= {"if": some(kind=KINDS, not_natural=[[1]], outcome=["failure"])}
            keys |= some(add=add, reroll=["new", "better"])
        if "reroll" in keys:
            keys |= some(final=[True], least=[10], lift=[{"at_most": 10, "by": 10}])
        return {"pool": id, **keys, **({"timing": timing} if timing else {})}

    return tomli_w.dumps(
        {"id": "own", "name": "Our own", **some(dice=[[20, "F"], [6, 20]], under=[True])}
        | {"pool": {id: pool(id) for id in POOLS}, "gain": [gain() for _ in range(4)]}
        | {"spend": {id: spend(pool) for id, pool in SPENDS.items()}}
        | {"bargain": {"deal": {"pool": "mine", **some(reward=[2], refusal=[1, "mine"])}}}
    )


files = st.integers(0, 10_000).map(definition)
RULES = {rule.name: rule for rule in read_ruleset(definition(0)).rules}
RULES.pop("own.level_fell", None)
