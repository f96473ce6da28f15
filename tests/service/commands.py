"""A well-formed sample of every command, about Ana."""

from pydantic_core import to_jsonable_python

from tablewarden.rules.command import COMMANDS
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
    **{"rolls": [{"who": ANA, "faces": [7]}], "message": "m0", "mistake": False},
}
KINDS = {"flux.stunt": "dot", "flux.advance": "quantum"}


def sample(do, roll, optional=None):
    """With a source of chance as `optional`, some optional fields are there too."""
    known = REQUIRED | {"roll": roll, "kind": KINDS.get(do, "pc")}
    fields = {}
    for name, field in COMMANDS[do].model_fields.items():
        if field.is_required():
            fields[name] = known[name]
        elif optional and optional.random() < 0.3:
            fields[name] = to_jsonable_python(known.get(name, field.default))
    return {"do": do, **fields}
