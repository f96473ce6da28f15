"""Mirrors that release 0.1.0 left on actors, until the first new mirror replaces each.

They held every field as the ledger had it, private or not, and what went into the game system's
own fields, which the table's meta keeps today.
"""

from pydantic import BaseModel, ValidationError

from tablewarden.rules import Ruleset, Transaction
from tablewarden.service.foundry.flags import flag
from tablewarden.service.foundry.mirrors import stamp_of
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.storage.rows import Seen
from tablewarden.service.tables.table import Table


class ReleasedWrote(BaseModel):
    fields: dict[str, int]


def adopt_fields(table: Table, actor: Actor) -> None:
    """Moves such a mirror's fields into the meta, so that a later edit is read against them."""
    seen, stamp = table.meta.seen.get(actor.uuid), stamp_of(actor)
    try:
        written = ReleasedWrote.model_validate_json(str(flag(actor, "mirror").get("wrote")))
    except ValidationError:
        return
    if not (seen and seen.stamp == stamp):
        adopted = Seen(stamp=stamp, fields=written.fields)
        table.remember(seen=table.meta.seen | {actor.uuid: adopted})


def as_mirrored(tx: Transaction, ruleset: Ruleset, actor: Actor) -> Json:
    """The ledger's fields, as the kind of mirror that an actor has would show them."""
    report = ruleset.report(tx, actor.uuid)
    is_released = "waiting" not in flag(actor, "mirror")
    return report if is_released else report | ruleset.public_report(tx, actor.uuid)
