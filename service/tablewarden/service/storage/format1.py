"""What the rows of format 1 meant, and the rows of format 2 that say the same, as plain JSON."""

from collections.abc import Iterable, Iterator

from pydantic_core import from_json, to_json

from tablewarden.service.storage.format1_records import (
    DEFAULTS,
    FILE_RULESETS,
    IMPLICIT,
    Json,
    Key,
    Records,
    converted,
    d20_groups,
    with_audience,
)
from tablewarden.service.storage.packing import json_text, packed
from tablewarden.service.storage.sqlite import Column

Columns = tuple[Column, ...]

# Entries

ENTRY_COLUMNS = 5
NEVER_ARRIVED = "That never reached Tablewarden’s ledger, and cost nothing."
"""Only this message told a command that had expired from one with an unknown name in it."""

EVENT_DEFAULTS: dict[str, Json] = {
    "moved": {"cause": ""},
    "said": {"sight": {}, "who": "", "roll": "", "chat": False, "party": [], "currency": ""},
    "shifted": {"damage": False, "actor": None},
    "errand": {"what": "", "back": False},
}


class Converter:
    """Takes every entry in order, since a `changed` event holds only part of its record."""

    def __init__(self) -> None:
        self._records: dict[Key, bytes] = {}
        """As format 1 has them. Every roll of a campaign is here, so they are kept as JSON."""
        self._added: list[Key] = []
        """Those that format 1 took for granted, and that format 2 stores once they are needed."""

    def entry_row(self, number: int, id: str, body: str, chores: str | None) -> Columns:
        entry = {"at": 0, "user": None, "by": "", "message": "", "events": []} | from_json(body)
        if entry["message"] == NEVER_ARRIVED:
            entry["result"] = "expired"
        entry["events"] = [new for old in entry["events"] for new in self._events(old)]
        outbox = packed(self._outbox_item(from_json(chores))) if chores else None
        return number, id, entry["command"].get("do", ""), packed(entry), outbox

    def records(self, keys: Iterable[Key]) -> Records:
        """What some old records now stand as."""
        each = (converted(kind, self._record(kind, id)) for kind, id in keys)
        return {key: record for records in each for key, record in records.items()}

    def added_records(self) -> Records:
        return self.records(self._added)

    def _record(self, kind: str, id: str) -> Json | None:
        text = self._records.get((kind, id))
        return from_json(text) if text else None

    def _events(self, old: Json) -> Iterator[Json]:
        if old["event"] != "changed":
            yield _event(old)
            return
        for kind, id in _needed_by(old):
            if (kind, id) not in self._added:
                self._added.append((kind, id))
                yield from self._change(kind, id, None, {"id": id})
        yield from self._change(old["record"], old["id"], old["before"], old["after"])

    def _change(
        self, kind: str, id: str, before: Json | None, after: Json | None
    ) -> Iterator[Json]:
        """Replays an old change, and gives the changes between what its two sides convert to."""
        if before is not None:
            current = self._record(kind, id) or ({"id": id} if kind in IMPLICIT else None)
            if current is None:
                raise KeyError((kind, id))
            before, after = current | before, None if after is None else current | after
        elif kind == "d20" and after:
            after = after | {"first": {"faces": after["faces"], "mode": after["mode"]}}
        if after is None:
            self._records.pop((kind, id), None)
        else:
            self._records[kind, id] = to_json(after)
        return _changes(converted(kind, before), converted(kind, after))

    def _outbox_item(self, old: Json) -> Json:
        post = old.get("post")
        return {
            **{"undoes": None, "shifts": {}, "initiative": {}, "dice": []},
            **{name: value for name, value in old.items() if name != "errands"},
            "actions": [_event(errand) for errand in old.get("errands", ())],
            "revisions": [self._revision(revision) for revision in old.get("revisions", ())],
            "post": post and with_audience(post) | {"summary": {}},
            **{"along": [], "refund": False, "initiative_was": {}, "damaged": [], "originals": {}},
        }

    def _revision(self, old: Json) -> Json:
        amendments = [self._amendment(old["message"], each) for each in old["amendments"]]
        added = {"roll": "", "was": None, "paid": False, "source": None}
        return old | added | {"amendments": amendments}

    def _amendment(self, message: str, old: Json) -> Json:
        roll = self._record("d20", f"{message}.{old['index']}") or DEFAULTS["d20"]
        fields = {"index": old["index"], "total": old["total"], "extra": old.get("extra", 0)}
        return fields | {"groups": d20_groups(roll | old), "source": ""}


def _needed_by(change: Json) -> Iterator[Key]:
    """A ruleset that is on needs the table's copy of its file, and Luck needs the GM's pool."""
    on = change["after"].get("rulesets", ()) if change["record"] == "house" else ()
    yield from (("ruleset", name) for name in FILE_RULESETS if name in on)
    if "luck" in on or change["record"] == "luck.table":
        yield "luck.table", ""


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
        return with_audience(event) | {"phrases": [_phrase(each) for each in event["phrases"]]}
    if event["event"] == "errand":
        return event | {"event": "action"}
    return event


def _phrase(old: str | Json) -> str | Json:
    if isinstance(old, str):
        return old
    return with_audience({"cover": "", "chat": True} | old)


# The rest

META_KEYS = (
    *("id", "epoch", "name", "world", "users", "paths", "cursor", "clock", "map", "seen"),
    *("settled", "checkpoint", "accepted"),
)
META_DEFAULTS: Json = {
    **{"world": None, "users": [], "paths": {}, "cursor": None, "clock": None, "map": None},
    **{"written": {}, "seen": {}, "effects": {}, "acknowledged": 0, "checkpoint": 0},
    **{"accepted": None, "disputed": False, "rests": {}, "timers": {}, "cards": []},
}
"""For each key that format 1 may have had no row for."""


def meta_row(key: str, text: str) -> Columns:
    value = from_json(text)
    if key == "world" and value:
        value = {"system_version": "", "round_seconds": 0} | value
    return "acknowledged" if key == "settled" else key, json_text(value)


def chapter(number: int, body: str) -> Json:
    return {"number": number, "by_undo": False, **from_json(body)}


def opening_key(chapter: int, kind: str, body: str) -> Key:
    return kind, from_json(body).get("id", "")
