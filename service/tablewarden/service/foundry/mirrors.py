"""Mirrors: a character's public balances and conditions, as its actor should show them.

They follow from the state, so none is stored: a new writer is simply sent all of them. Foundry
sends every actor to every browser, so a mirror's flag holds only what every player may see.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from tablewarden.rules import (
    MAX_NAME,
    PLAYERS,
    Character,
    Condition,
    Ruleset,
    Transaction,
    Value,
    read_only,
    rulesets_of,
)
from tablewarden.service.foundry.flags import flag
from tablewarden.service.foundry.system_fields import field_names, read_fields
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.effects import Marker, Mirror
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.storage.rows import Seen

MAX_UNSEEN = 32
"""How many mirrors of one actor may be on their way, with their fields remembered."""


class Wrote(Value, extra="ignore"):
    """What a mirror wrote, kept in its flag, against which a hand edit shows."""

    sheets: dict[str, Json]
    rulesets: tuple[str, ...] = ()
    """Those that the character has a sheet in, public or not."""
    fields_id: str = ""
    """Names the record, in the table's meta, of what went into the game system's own fields."""


def wrote(actor: Actor) -> Wrote | None:
    try:
        return Wrote.model_validate_json(str(flag(actor, "mirror").get("wrote")))
    except ValidationError:
        return None


def stamp_of(actor: Actor) -> str:
    """Tells the mirror on an actor from every other."""
    mirror = flag(actor, "mirror")
    return f"{mirror.get('epoch')}:{mirror.get('entry')}"[:MAX_NAME]


def sheet_values(tx: Transaction, character: Character) -> Json:
    """All of a character's fields, by "ruleset.field"."""
    return {
        f"{ruleset.name}.{name}": value
        for ruleset in rulesets_of(tx, character)
        for name, value in ruleset.report(tx, character.id).items()
    }


def conditions_of(tx: Transaction, character: Character) -> list[Condition]:
    rulesets = rulesets_of(tx, character)
    return [each for ruleset in rulesets for each in ruleset.conditions(tx, character.id)]


def mirror_of(cache: WorldCache, character: Character, actor: Actor) -> Mirror:
    """A mirror with no entry number yet, so that it can be compared with the last one sent."""
    tx, epoch = read_only(cache.table.state), cache.table.meta.epoch
    fields, read_back = system_fields(cache, character, actor)
    rulesets = rulesets_of(tx, character)
    public = _public(tx, character, rulesets)
    on = [ruleset.name for ruleset in rulesets]
    copy = Wrote(
        sheets=public["sheets"],
        rulesets=tuple(on) if character.public.admits(PLAYERS) else (),
        fields_id=_remember(cache, character.id, read_back) if read_back else "",
    )
    return Mirror(
        id=f"mirror:{character.id}",
        document=character.id,
        marker=Marker(epoch=epoch, entry=0),
        flag={
            "actor": character.id,
            "epoch": epoch,
            **public,
            "wrote": copy.model_dump_json(exclude_defaults=True),
        },
        fields=fields,
        effects=cache.profile.effects(conditions_of(tx, character), actor),
    )


def system_fields(
    cache: WorldCache, character: Character, actor: Actor
) -> tuple[Json, dict[str, int]]:
    """What the game system's own fields should hold, by path, and how the sheet would then read."""
    tx, profile = read_only(cache.table.state), cache.profile
    if not any(ruleset.system_fields for ruleset in tx.rulebook.on):
        return {}, {}
    values, names = sheet_values(tx, character), field_names(tx.rulebook)
    fields = profile.write_sheet({n: values[f] for n, f in names.items() if f in values}, actor)
    updated = actor.model_copy(update={"values": actor.values | fields})
    written = read_fields(tx.rulebook, profile, updated)
    return fields, {name: number for name, number in written.items() if name in values}


def _public(tx: Transaction, character: Character, rulesets: list[Ruleset]) -> dict[str, Any]:
    sheets, meters = {}, list[Json]()
    for ruleset in rulesets:
        if report := ruleset.public_report(tx, character.id):
            sheets[ruleset.name] = report
        meters += [
            meter.for_others().model_dump(mode="json")
            for currency, meter in ruleset.gauges(tx, character.id)
            if tx.is_public(currency, character.id)
        ]
    waiting = list(character.armed) if character.public.admits(PLAYERS) else []
    return {"sheets": sheets, "meters": meters, "waiting": waiting}


def _remember(cache: WorldCache, who: str, fields: Mapping[str, int]) -> str:
    """Keeps what a mirror writes to the game system's fields, under an id that tells nothing."""
    written = cache.table.meta.written
    records = written.get(who, ())
    if not records or records[-1].fields != fields:
        records = (*records, Seen(stamp=secrets.token_hex(8), fields=dict(fields)))
        cache.table.remember(written=written | {who: records[-MAX_UNSEEN:]})
    return records[-1].stamp


def stamped(mirror: Mirror, actor: Actor, entry: int) -> Mirror:
    """The mirror with its entry number.

    The link skips a mirror whose marker is older than the actor's flag. An owner can raise the
    flag's entry by hand, so the marker's is always put above it.
    """
    standing = flag(actor, "mirror").get("entry")
    marker = mirror.marker.model_copy(
        update={"entry": max(entry, standing + 1) if type(standing) is int else entry}
    )
    return mirror.model_copy(update={"marker": marker, "flag": mirror.flag | {"entry": entry}})
