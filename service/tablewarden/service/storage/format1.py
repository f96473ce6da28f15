"""What the rows of format 1 meant, and the rows of format 2 that say the same.

It works on plain JSON and imports no rule, so that later changes to classes cannot change it.
Format 1 left out any field that was at its default, so each converter first puts those back.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from tablewarden.service.storage.rows import json_text

Json = dict[str, Any]
Columns = tuple[str | int | None, ...]
Records = dict[tuple[str, str], Json]
"""By kind and id."""

SCHEMA = """
CREATE TABLE memo (key TEXT PRIMARY KEY, value TEXT NOT NULL, crc INTEGER) WITHOUT ROWID;
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body TEXT NOT NULL, chores TEXT,
    crc INTEGER
);
CREATE TABLE chapters (number INTEGER PRIMARY KEY, body TEXT NOT NULL, crc INTEGER);
CREATE TABLE openings (
    chapter INTEGER NOT NULL, record TEXT NOT NULL, body TEXT NOT NULL, crc INTEGER
);
CREATE INDEX openings_by_chapter ON openings (chapter);
CREATE TABLE shortfalls (entry INTEGER PRIMARY KEY, body TEXT NOT NULL, crc INTEGER);
CREATE TABLE snapshot (
    record TEXT, id TEXT, warm INTEGER NOT NULL, body TEXT NOT NULL, crc INTEGER,
    PRIMARY KEY (record, id)
) WITHOUT ROWID;
CREATE INDEX warm_records ON snapshot (warm) WHERE warm;
"""

# Records

EVERYONE: Json = {"users": None, "gm": True}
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


def _boost(old: Json | None) -> Json | None:
    if old is None:
        return None
    boost = {"flat": 0, "die": 0, "advantage": False, "risky": False, "payment": None} | old
    if payment := old.get("payment"):
        boost["payment"] = {"deadline": None, "pool": 0, "count": "", "refunded": False} | payment
    return boost


def _character(old: Json) -> Records:
    attempt = old["attempt"] and {"dc": None, "penalty": 0} | old["attempt"]
    added = {"healing_surges": 0, "max_healing_surges": 0, "down": False}
    changed = {"waiting": _boost(old["waiting"]), "attempt": attempt}
    return {("character", old["id"]): old | added | changed}


def _roll(old: Json) -> Json:
    added = {"actor": None, "moved_to": None, "deleted": False}
    return old | added | {"sight": EVERYONE | old["sight"]}


def _d20(old: Json) -> Records:
    added: Json = {"kind": "check", "margins": {}, "thrown": [], "stale": False, "restored": 0}
    added |= {"spare_dice": 0, "rerolled_faces": [], "private": False}
    return {("d20", old["id"]): _roll(old) | added | {"boost": _boost(old["boost"])}}


def _pool(old: Json) -> Records:
    return {("pool", old["id"]): _roll(old) | {"edited_to": []}}


def _request(old: Json) -> Records:
    return {("request", old["id"]): old | {"hold": old["hold"] and {"count": ""} | old["hold"]}}


def _flux(old: Json) -> Records:
    return {("flux", old["id"]): old | {"target": None, "edits": []}}


def _hero(old: Json) -> Records:
    added: Json = {"fortune": False, "confirmed_level": 0, "undone_from": None, "level_points": []}
    return {("hero", old["id"]): old | added}


def _milestones(old: Json) -> Records:
    powers = [{"item": ""} | power for power in old["pool"]]
    return {("milestones", old["id"]): old | {"pool": powers}}


CONVERTERS: dict[str, Callable[[Json], Records]] = {
    "character": _character,
    "d20": _d20,
    "pool": _pool,
    "request": _request,
    "flux": _flux,
    "hero": _hero,
    "milestones": _milestones,
}
"""By old kind. A record of any other kind stays as it is."""


def _converted(kind: str, stored: Json | None) -> Records:
    if stored is None:
        return {}
    old = {"id": "", **DEFAULTS.get(kind, {}), **stored}
    return CONVERTERS[kind](old) if kind in CONVERTERS else {(kind, old["id"]): old}


def opening_rows(chapter: int, kind: str, body: str) -> list[Columns]:
    records = _converted(kind, json.loads(body))
    return [(chapter, kind, json_text(record)) for (kind, _), record in records.items()]


def snapshot_rows(kind: str, id: str, warm: int, body: str) -> list[Columns]:
    if not kind:  # The number of the entry that the snapshot stands at.
        return [(kind, id, warm, body)]
    records = _converted(kind, json.loads(body))
    return [(*key, warm, json_text(record)) for key, record in records.items()]


# Entries

NEVER_ARRIVED = "That never reached Tablewarden’s ledger, and cost nothing."
"""Only this message told a command that had expired from one with an unknown name in it."""

EVENT_DEFAULTS: dict[str, Json] = {
    "moved": {"cause": ""},
    "said": {"sight": {}, "who": "", "roll": "", "chat": False},
    "shifted": {"damage": False, "actor": None},
    "errand": {"what": "", "back": False},
}


class Converter:
    """Takes every entry in order, since a `changed` event holds only part of its record."""

    def __init__(self) -> None:
        self._records: Records = {}

    def entry_rows(self, number: int, id: str, body: str, chores: str | None) -> list[Columns]:
        entry = {"at": 0, "user": None, "by": "", "message": "", "events": []} | json.loads(body)
        if entry["message"] == NEVER_ARRIVED:
            entry["result"] = "expired"
        entry["events"] = [new for old in entry["events"] for new in self._events(old)]
        outbox = chores and json_text(_outbox_item(json.loads(chores)))
        return [(number, id, json_text(entry), outbox)]

    def _events(self, old: Json) -> Iterator[Json]:
        if old["event"] == "changed":
            was, now = self._replay(old["record"], old["id"], old["before"], old["after"])
            yield from _changes(_converted(old["record"], was), _converted(old["record"], now))
        else:
            yield _event(old)

    def _replay(
        self, kind: str, id: str, before: Json | None, after: Json | None
    ) -> tuple[Json | None, Json | None]:
        """The whole record before and after a change."""
        current = self._records.pop((kind, id), {"id": id} if kind in IMPLICIT else None)
        if before is not None and after is not None:
            if current is None:
                raise KeyError((kind, id))
            before, after = current | before, current | after
        if after is not None:
            self._records[kind, id] = after
        return before, after


def _changes(was: Records, now: Records) -> Iterator[Json]:
    for kind, id in was | now:
        before, after = was.get((kind, id)), now.get((kind, id))
        if before == after:
            continue
        if before is not None and after is not None:
            names = [name for name in after if before[name] != after[name]]
            before, after = {n: before[n] for n in names}, {n: after[n] for n in names}
        yield {"event": "changed", "record": kind, "id": id, "before": before, "after": after}


def _event(old: Json) -> Json:
    event = EVENT_DEFAULTS.get(old["event"], {}) | old
    if event["event"] == "said":
        event["sight"] = EVERYONE | event["sight"]
        event["phrases"] = [_phrase(phrase) for phrase in event["phrases"]]
    return event


def _phrase(old: str | Json) -> str | Json:
    if isinstance(old, str):
        return old
    return {"cover": "", "chat": True} | old | {"sight": EVERYONE | old["sight"]}


def _outbox_item(old: Json) -> Json:
    post = old.get("post")
    return {
        **{"undoes": None, "shifts": {}, "initiative": {}, "dice": []},
        **old,
        "errands": [_event(errand) for errand in old.get("errands", ())],
        "revisions": [_revision(revision) for revision in old.get("revisions", ())],
        "post": post and post | {"sight": EVERYONE | post["sight"]},
        **{"along": [], "refund": False, "initiative_was": {}, "damaged": [], "originals": {}},
    }


def _revision(old: Json) -> Json:
    amendments = [{"extra": 0} | amendment for amendment in old["amendments"]]
    return old | {"amendments": amendments, "roll": "", "was": None, "paid": False}


# The rest

META_KEYS = (
    *("id", "epoch", "name", "world", "users", "paths", "cursor", "clock", "map", "seen"),
    *("settled", "checkpoint", "accepted"),
)
META_DEFAULTS: Json = {
    **{"world": None, "users": [], "paths": {}, "cursor": None, "clock": None, "map": None},
    **{"written": {}, "seen": {}, "effects": {}, "acknowledged": 0, "checkpoint": 0},
    **{"accepted": None, "disputed": False},
}
"""For each key that format 1 may have had no row for."""


def meta_rows(key: str, text: str) -> list[Columns]:
    value = json.loads(text)
    if key == "world" and value:
        value = {"system_version": "", "round_seconds": 0} | value
    return [("acknowledged" if key == "settled" else key, json_text(value))]


def chapter_rows(number: int, body: str) -> list[Columns]:
    return [(number, json_text({"number": number, "by_undo": False} | json.loads(body)))]
