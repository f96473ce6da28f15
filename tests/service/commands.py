"""A well-formed sample of every command, about Ana."""

from pydantic_core import to_jsonable_python

from tests.rules.shipped import RULES
from tests.service.foundry import ANA, BO

RULESETS = ["surges", "flux", "luck", "vitality", "milestones"]
"""As many as can be on together."""

REQUIRED = {
    **{"who": ANA, "target": BO, "set": {"surges": {"pool": 2}}, "status": "active"},
    **{"faces": [7], "success": False, "round": 1, "seconds": 60, "rulesets": RULESETS},
    **{"topic": "advice", "text": "Look", "notice": "notice-1", "note": "The ferry"},
    **{"request": "asked", "source": "power", "cost": 1, "pool": 3, "points": 1, "level": 3},
    **{"glow": "anima_aura", "choice": "flux", "name": "Ford", "exp": 3, "cr": 20, "hp": 5},
    **{"variant": "Healer", "power": "Rally", "powers": "Rally, 4", "usage": "daily"},
    **{
        "rolls": [{"who": ANA, "groups": [{"sides": 20, "faces": [7]}]}],
        "message": "m0",
        "mistake": False,
        "ruleset": "flux",
    },
    **{"amount": 1, "entry": 1, "keep_ledger": True},
    "prompt": "combat-1",
    "currency": "surges",
    "timer": "1/grit.grit/1",
    "groups": [{"sides": 6, "faces": [4]}],
}
TEXTS = {"ruleset.define": 'id = "grit"\nname = "Grit"\n[pool.grit]'}
ON_A_ROLL = ("surges.reroll", "hero.reroll", "luck.free", "luck.fate", "luck.gm_reroll")
KINDS = {"flux.stunt": "dot", "flux.advance": "quantum", "character.rest": "long"}
KINDS["party.rest"] = "short"


def sample(do, roll, optional=None):
    """With a source of chance as `optional`, some optional fields are there too."""
    known = REQUIRED | {"roll": roll, "kind": KINDS.get(do, "pc")}
    known["text"] = TEXTS.get(do, known["text"])
    known["topic"] = "recap" if do == "notice.remind" else known["topic"]
    known["pool"] = "grit.grit" if do.startswith("sheet.") else known["pool"]
    rule, fields = RULES[do], {}
    for name, field in rule.model.model_fields.items():
        if field.exclude:
            continue
        # A spend's own definition says whether it needs these.
        is_usual = (name == "who" and rule.may != "gm") or (name == "roll" and do in ON_A_ROLL)
        if field.is_required() or is_usual:
            fields[name] = known[name]
        elif optional and optional.random() < 0.3:
            fields[name] = to_jsonable_python(known.get(name, field.default))
    return {"do": do, **fields}
