"""What each record of format 1 meant, as records of format 2.

It works on plain JSON, so that later changes to classes cannot change it. Format 1 left out any
field that was at its default, so those are put back first.
"""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

Json = dict[str, Any]
Key = tuple[str, str]
Records = dict[Key, Json]
"""By kind and id."""
Converted = list[tuple[str, Json]]
"""Each record with its kind."""

ROLL: Json = {"label": "", "sight": {}, "blind": False, "late": False, "withheld": False}

IMPLICIT: dict[str, Json] = {
    "house": {"rulesets": [], "needs_approval": [], "sharing": {}, "paused": False},
    "clock": {"seconds": 0},
    "scene": {"number": 1},
    "session": {"number": 0, "open": False, "present": []},
    "count": {"points": 0},
    "flux.table": {"momentum": 0},
    "flux.options": {"target": 8, "again": 10, "flux_warning": 10},
    "hero.options": {"cap": 5},
    "luck.table": {"fate_points": 0},
    "luck.options": {"fate_resets": False},
    "milestones.table": {"critical_path": 0},
    "surges.options": {"xp_per_surge": 1},
    "vitality.table": {"between_scenarios": False},
    "vitality.options": {"per_point": 1, "sundered_penalty": None},
}
"""The defaults of the kinds whose records existed before anything changed them."""

DEFAULTS: dict[str, Json] = IMPLICIT | {
    "character": {
        **{"kind": "pc", "status": "active", "master": None, "owners": [], "has_sheets": False},
        **{"level": 1, "hp": 10, "max_hp": 10, "mana": 0, "xp": 0, "con": 10, "combat": None},
        **{"round": 0, "message": None, "fresh": False, "waiting": None, "attempt": None},
    },
    "combat": {"turn": None},
    "d20": {
        **ROLL,
        **{"mode": "normal", "modifier": 0, "least": 1, "most": 20, "dc": None, "verdict": None},
        **{"initiative": False, "boost": None, "bonus": 0, "penalty": 0, "barred": ""},
        **{"closed": False, "gm_rerolled": False, "at_risk": False, "first_outcome": None},
    },
    "pool": {**ROLL, "source": None, "asking": False},
    "request": {"cost": "", "hold": None},
    "notice": {"who": None},
    "flux": {
        **{"quantum": 1, "max_points": 15, "points": 15, "flux": 0, "strain": 0, "injuries": 0},
        **{"injury_slots": 3, "glow": "aberrant_eyes", "vents_due": 0, "next_vent": None},
        **{"successes": 0, "unspent": 0, "stunts": [], "used": False, "quantum_counted": False},
        **{"quantum_max_outs": 0, "improvable": [], "acquirable": [], "costs": {}},
    },
    "hero": {
        **{"deadlines": [], "points": 1, "highest_level": 0, "cap_bonus": 0, "per_level": 1},
        **{"refund_percent": 0, "blocked": False},
    },
    "luck": {"free": True, "fate": True},
    "milestones": {"exp": 0, "learned": [], "pool": []},
    "surges": {"deadlines": [], "pool": 0},
    "vitality": {
        **{"vitality": 10, "resolve": 10, "max_vitality": 10, "max_resolve": 10},
        **{"scenario_points": 0, "improved_healing": False, "defeats": []},
    },
}


FILE_RULESETS = ("hero", "luck", "surges")
"""Those that have become ruleset files."""
POOLS = {"surges": "surges.pool", "hero": "hero.points"}
"""By ruleset. Only these two held points for requests, or counted them by round."""


def converted(kind: str, stored: Json | None) -> Records:
    if stored is None:
        return {}
    old = {"id": "", **DEFAULTS.get(kind, {}), **stored}
    new = CONVERTERS[kind](old) if kind in CONVERTERS else [(kind, old)]
    return {(kind, record["id"]): record for kind, record in new}


def with_audience(old: Json) -> Json:
    """Format 1 called an audience `sight`."""
    new = dict(old)
    new["audience"] = {"users": None, "gm": True} | new.pop("sight")
    return new


# Rulesets


def _ruleset(old: Json) -> Converted:
    """Format 1 had no such record, since its rules were code. The shipped files say the same."""
    file = files("tablewarden.rules.rulesets") / f"{old['id']}.toml"
    return [("ruleset", old | {"text": file.read_text(encoding="utf-8")})]


def _options(ruleset: str, old: Json) -> Converted:
    defaults = IMPLICIT[f"{ruleset}.options"]
    values = {name: old[name] for name in defaults if old[name] != defaults[name]}
    return [("options", {"id": ruleset, "values": values})]


def _sheet(name: str, who: str) -> Json:
    return {"id": f"{name}/{who}", "name": name, "who": who}


def _points(pool: str, who: str, points: int, deadlines: Sequence[int] = ()) -> tuple[str, Json]:
    fields = {"points": int(points), "deadlines": list(deadlines), "awarded": [], "levels": []}
    return "points", _sheet(pool, who) | fields


def _surges(old: Json) -> Converted:
    return [_points("surges.pool", old["id"], old["pool"], old["deadlines"])]


def _hero(old: Json) -> Converted:
    sheet = _sheet("hero", old["id"])
    traits = {name: old[name] for name in ("cap_bonus", "per_level", "refund_percent", "blocked")}
    levels = {"highest_level": old["highest_level"], "confirmed_level": 0, "undone_from": None}
    return [
        ("traits", sheet | traits | {"fortune": old["cap_bonus"] >= 2}),
        ("levels", sheet | levels),
        _points("hero.points", old["id"], old["points"], old["deadlines"]),
    ]


def _luck(old: Json) -> Converted:
    return [_points(f"luck.{pool}", old["id"], old[pool]) for pool in ("free", "fate")]


def _luck_table(old: Json) -> Converted:
    return [_points("luck.fate_points", "", old["fate_points"])]


def _flux(old: Json) -> Converted:
    return [("flux", old | {"target": None, "edits": [], "toll": None})]


def _flux_options(old: Json) -> Converted:
    """The added options were fixed numbers in the old rules."""
    added = {"base_points": 10, "points_per_quantum": 5, "injury_slots": 3, "botch_flux": 1}
    added |= {"max_out_flux": 1, "enhancement_flux": 1, "points_per_die": 1, "failure_momentum": 1}
    added |= {"rapid_flux": 1, "strain_per_injury": 2, "bleed_percent": 150, "vent_percent": 200}
    added |= {"vent_seconds": 60, "vent_flux": 1, "vent_injuries": 1}
    return [("flux.options", old | added)]


def _vitality_options(old: Json) -> Converted:
    rows = [
        ("vitality", 5, ["reflex_sundered"], 0, 0),
        ("vitality", 4, [], 15, 1),
        ("vitality", 3, ["fortitude_sundered"], 15, 0),
        ("vitality", 2, ["slowed", "initiative_halved"], 0, 0),
        ("vitality", 1, [], 30, 2),
        ("vitality", 0, ["unconscious"], 0, 0),
        ("resolve", 5, ["will_sundered"], 0, 0),
        ("resolve", 4, ["save_disadvantage"], 0, 0),
        ("resolve", 3, ["dazed"], 15, 0),
        ("resolve", 2, ["weakened"], 15, 0),
        ("resolve", 1, ["frightened", "will_zero"], 0, 0),
        ("resolve", 0, ["unconscious"], 0, 0),
    ]
    names = ("track", "at", "penalties", "hp_percent", "healing_surges")
    added = {
        **{"max_vitality": 10, "max_resolve": 10, "defeat_vitality": 2, "defeat_resolve": 1},
        "at_will_revives": False,
        "rows": [dict(zip(names, row, strict=True)) for row in rows],
    }
    return [("vitality.options", old | added)]


def _milestones(old: Json) -> Converted:
    return [("milestones", old | {"pool": [{"item": ""} | power for power in old["pool"]]})]


# Paying


def _count_id(old: str) -> str:
    if not old:
        return old
    combat, round, ruleset, who = old.split("/", 3)
    return "/".join([combat, round, POOLS[ruleset], who])


def _count(old: Json) -> Converted:
    return [("count", old | {"id": _count_id(old["id"])})]


def _hold(ruleset: str, points: int, count: str = "") -> Json:
    return {"pool": POOLS[ruleset], "points": points, "count": _count_id(count)}


def _request(old: Json) -> Converted:
    return [("request", old | {"hold": old["hold"] and _hold(**old["hold"]), "bargain": False})]


def _notice(old: Json) -> Converted:
    return [("notice", old | {"gain": None})]


def _payment(ruleset: str, old: Json) -> Json:
    """Whatever waited for a roll cost one point."""
    return _hold(ruleset, 1, old.get("count", "")) | {
        "deadlines": [] if old.get("deadline") is None else [old["deadline"]],
        "before": old.get("pool", 0),
        "scene": old["scene"],
        "refunded": old.get("refunded", False),
        "paid_to": "",
        "received": 0,
    }


# Bonuses


def _spend(boost: Json, who: str) -> str:
    """Format 1 stored what a bonus adds, which tells the spend that bought it."""
    if boost["ruleset"] == "surges":
        return "effort" if boost.get("risky") else {6: "bonus", 12: "bonus_before"}[boost["die"]]
    if boost["flat"] == 4:
        return "bonus" if boost["payer"] == who else "aid_before"
    return {8: "bonus_before", 2: "aid"}[boost["flat"]]


SOURCES = {"hero": "Hero Point", "surges": "Surge"}


def _purchase(boost: Json, who: str, add: int) -> Json:
    return {
        "ruleset": boost["ruleset"],
        "spend": _spend(boost, who),
        "name": boost["name"],
        "source": boost["name"] if boost.get("risky") else SOURCES[boost["ruleset"]],
        "icon": "",
        "add": add,
        "reroll": False,
        "exclusive": "bonus",
        "risky": boost.get("risky", False),
    }


def _waiting(boost: Json, who: str) -> Json:
    return {
        "purchase": _purchase(boost, who, boost.get("flat", 0)),
        "payer": boost["payer"],
        "payment": _payment(boost["ruleset"], boost["payment"]),
        "kinds": ["check", "attack", "save", "initiative", "flat"],
        "dice": f"1d{boost['die']}" if boost.get("die") else "",
        "adds": True,
        "advantage": boost.get("advantage", False),
    }


def _attempt(old: Json) -> Json:
    """Format 1 did not store how it was paid for, so it counts as one lasting point."""
    return {"dc": None, "penalty": 0, **old, "payment": _payment(old["ruleset"], {"scene": 0})}


def _character(old: Json) -> Converted:
    added = {"healing_surges": 0, "max_healing_surges": 0, "down": False, "fell_from": 0}
    changed = {
        "damage": None,
        "waiting": [_waiting(old["waiting"], old["id"])] if old["waiting"] else [],
        "attempt": old["attempt"] and _attempt(old["attempt"]),
    }
    return [("character", old | added | changed)]


# Rolls

GM_REROLL: Json = {
    **{"ruleset": "luck", "spend": "gm_reroll", "name": "GM’s reroll", "add": 0},
    **{"source": "GM’s reroll", "icon": "", "reroll": True, "exclusive": "", "risky": False},
}
NEW_ROLL: Json = {
    **{"actor": None, "moved_to": None, "deleted": False, "restored": 0, "private": False},
    **{"stale": False, "kind": "check", "best": False, "fixed": "", "modifier": 0, "dc": None},
    **{"under": False, "margins": {}, "verdict": None, "taken": [], "bonus": 0, "lift": 0},
    **{"penalty": 0, "barred": "", "final": False, "unjudged": None, "may_take_waiting": False},
    **{"at_risk": False, "first_outcome": None, "counts_hits": False, "source": None},
    **{"asking": False, "edited_to": []},
}
"""The fields that either kind of old roll may lack."""
KEPT_OF_A_ROLL = {"id", "who", "message", "scene", "entry", *ROLL, *NEW_ROLL}


def _group(sides: int, faces: list[int]) -> Json:
    rules = {"keep": None, "explodes": False, "again_up_to": None, "least": None, "most": None}
    return {"sides": sides, "number": len(faces), "faces": faces, **rules}


def d20_groups(old: Json) -> list[Json]:
    rules = {
        "keep": {"normal": None, "advantage": "highest", "disadvantage": "lowest"}[old["mode"]],
        "least": None if old["least"] == 1 else old["least"],
        "most": None if old["most"] == 20 else old["most"],
    }
    return [_group(20, old["faces"]) | rules]


def _roll(old: Json, new: Json) -> Converted:
    roll = NEW_ROLL | {name: value for name, value in old.items() if name in KEPT_OF_A_ROLL}
    return [("roll", with_audience(roll | new))]


def _d20(old: Json) -> Converted:
    """`first` has the faces and mode that it was made with, which the replay adds."""
    taken = [_purchase(old["boost"], old["who"], old["bonus"])] if old["boost"] else []
    new = {
        "kind": "initiative" if old["initiative"] else "check",
        "groups": d20_groups(old),
        "thrown": d20_groups(old | old["first"]),
        "taken": [*taken, GM_REROLL] if old["gm_rerolled"] else taken,
        "final": old["closed"],
        "may_take_waiting": old["withheld"] and old["late"] and not old["boost"],
    }
    return _roll(old, new)


def _pool(old: Json) -> Converted:
    groups = [_group(10, old["faces"])]
    return _roll(old, {"groups": groups, "thrown": groups, "counts_hits": True})


CONVERTERS: dict[str, Callable[[Json], Converted]] = {
    "house": lambda old: [("settings", old)],
    "character": _character,
    "count": _count,
    "d20": _d20,
    "pool": _pool,
    "request": _request,
    "notice": _notice,
    "ruleset": _ruleset,
    "surges": _surges,
    "hero": _hero,
    "luck": _luck,
    "luck.table": _luck_table,
    "flux": _flux,
    "flux.options": _flux_options,
    "vitality.options": _vitality_options,
    "milestones": _milestones,
    **{f"{name}.options": partial(_options, name) for name in FILE_RULESETS},
}
"""By old kind. A record of any other kind stays as it is."""
