"""Mirrors: a character's balances and conditions, as its actor should show them.

They follow from the state, so none is stored: a new writer is simply sent all of them.
"""

import json
from typing import Any

from pydantic import ValidationError

from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Character
from tablewarden.rules.core.ruleset import sheets_of
from tablewarden.rules.display import Condition
from tablewarden.rules.values import Value
from tablewarden.service.foundry.stage import Stage, flag
from tablewarden.service.protocol.effects import Marker, Mirror
from tablewarden.service.protocol.world import Actor, Json

SHOWN_TOO = ("cap",)
"""Mirrored beside the fields that can be adjusted. Holds and counts would give requests away."""


class Wrote(Value):
    """A copy of what a mirror wrote, kept in its flag, against which a hand edit shows."""

    sheets: dict[str, Json]
    fields: dict[str, int]


def wrote(actor: Actor) -> Wrote | None:
    try:
        return Wrote.model_validate_json(str(flag(actor, "mirror").get("wrote")))
    except ValidationError:
        return None


def mirror_of(stage: Stage, character: Character, actor: Actor) -> Mirror:
    """With no entry number yet, so that it can be compared with the last one sent."""
    play, profile, epoch = Play(stage.table.state), stage.profile, stage.table.memo.epoch
    sheets: dict[str, Any] = {}
    values: Json = {}
    meters: list[Any] = []
    conditions: list[Condition] = []
    for ruleset, sheet in sheets_of(play, character):
        report = ruleset.report(play, sheet)
        names = [control.name[1:] for control in ruleset.form(report, "")]
        sheets[ruleset.name] = {n: report[n] for n in (*names, *SHOWN_TOO) if n in report}
        values |= {f"{ruleset.name}.{name}": value for name, value in report.items()}
        for _, meter in ruleset.gauges(play, sheet):
            meters.append(meter.model_dump(mode="json") | {"details": []})
        conditions += ruleset.conditions(play, sheet)

    fields = profile.write_sheet(values, actor)
    written = profile.read_sheet(actor.model_copy(update={"values": actor.values | fields}))
    copy = {"sheets": sheets, "fields": {k: n for k, n in written.items() if k in values}}
    return Mirror(
        id=f"mirror:{character.id}",
        document=character.id,
        marker=Marker(epoch=epoch, entry=0),
        flag={
            "actor": character.id,
            "epoch": epoch,
            "sheets": sheets,
            "meters": meters,
            "wrote": json.dumps(copy),
        },
        fields=fields,
        effects=profile.effects(conditions, actor),
    )


def stamped(mirror: Mirror, actor: Actor, entry: int) -> Mirror:
    """The link skips a mirror older than the flag, so a number forged there must be outbid."""
    standing = flag(actor, "mirror").get("entry")
    marker = mirror.marker.model_copy(
        update={"entry": max(entry, standing + 1) if type(standing) is int else entry}
    )
    return mirror.model_copy(update={"marker": marker, "flag": mirror.flag | {"entry": entry}})
