"""Noticing that a world or a ledger was restored or copied, and doing what the GM chooses."""

from dataclasses import dataclass

from tablewarden.rules import MAX_NAME, MAX_NOTE, Choice, Command, Rebind, Report, parse
from tablewarden.service.foundry.world_balances import Plan, plan_taking
from tablewarden.service.protocol.frames import Conflict
from tablewarden.service.protocol.world import Actor, Checkpoint, World
from tablewarden.service.storage.ledger import new_epoch
from tablewarden.service.storage.rows import CheckpointRow
from tablewarden.service.systems import profile_for
from tablewarden.service.tables.table import Author, Table

KEEP_LEDGER = Choice(value="ledger", label="Keep the ledger’s balances, and update this world")
KEEP_WORLD = Choice(value="world", label="Take this world’s balances into the ledger")
NEW_TABLE = Choice(value="new", label="Start a separate table from this world’s balances")

LOST_TO_LEDGER = (
    "All play that the ledger lacks is lost: gains, spends, waiting bonuses and requests. "
    "What it changed on the game system’s own sheets, such as HP, stays."
)
LOST_TO_WORLD = (
    "Only public balances come back from the play that the ledger lacks. "
    "Its history and requests are lost."
)


def conflict(table: Table, world: World, checkpoint: Checkpoint | None) -> Conflict | None:
    meta = table.meta
    claimed = CheckpointRow.model_validate(checkpoint) if checkpoint else None
    if meta.world and meta.world.id != world.id:
        cause = f"This world is not the one that the table was paired with ({meta.world.title})."
        cause += " It may be a copy."
    elif claimed == meta.accepted and not meta.checkpoint:
        return None  # The world has stored no checkpoint since it was paired, or the GM chose.
    elif ledger_is_behind(table, checkpoint):
        cause = "This world has seen entries that the ledger lacks. The ledger may be restored."
    elif checkpoint is None or checkpoint.entry < meta.checkpoint:
        cause = "This world is older than the ledger. It may be restored from a backup."
    else:
        return None
    message = f"{cause} Nothing is written to either until you choose."
    return Conflict(message=message, choices=(KEEP_LEDGER, KEEP_WORLD, NEW_TABLE))


def ledger_is_behind(table: Table, checkpoint: Checkpoint | None) -> bool:
    if checkpoint is None:
        return False
    return checkpoint.epoch != table.meta.epoch or checkpoint.entry > table.last


@dataclass(frozen=True)
class Resolution:
    """What one of a conflict's choices would do."""

    world: World
    checkpoint: Checkpoint | None
    chosen: Choice
    plan: Plan

    @property
    def lines(self) -> list[str]:
        return [*self.plan.changes, *self.plan.to_check]


def resolution(
    table: Table,
    world: World,
    checkpoint: Checkpoint | None,
    chosen: Choice,
    actors: tuple[Actor, ...],
) -> Resolution:
    """Changes nothing. Raises a `Refusal`."""
    plan = Plan()
    if chosen != KEEP_LEDGER:
        plan = plan_taking(table.state, profile_for(world.system, table.meta.paths), actors)
    if ledger_is_behind(table, checkpoint):
        plan.to_check.insert(0, LOST_TO_LEDGER if chosen == KEEP_LEDGER else LOST_TO_WORLD)
    return Resolution(world, checkpoint, chosen, plan)


async def resolve(table: Table, resolved: Resolution, author: Author) -> None:
    """Binds a table to the world as it now is. For `NEW_TABLE`, that table is the fork.

    The choice and the balances are one entry, and until that is on disk the conflict stands.
    """
    chosen, plan = resolved.chosen, resolved.plan
    text = f"The world and the ledger disagreed. {author.name[:MAX_NAME]} chose: {chosen.label}."
    command: Command = Report(topic="conflict", text=text, queue=False)
    if plan.setup:
        command = parse(plan.setup | {"note": text})

    checkpoint = None if chosen == NEW_TABLE else resolved.checkpoint
    if behind := ledger_is_behind(table, checkpoint):
        table.remember(epoch=new_epoch())  # Entry numbers will repeat.
        await table.save()
    await table.submit(Rebind(keep_ledger=chosen == KEEP_LEDGER))
    for preliminary in plan.first:
        await table.submit(preliminary)

    meta: dict[str, object] = {"world": resolved.world, "accepted": checkpoint, "checkpoint": 0}
    meta |= {"clock": None, "cursor": None, "disputed": False}
    meta |= {"written": {}, "seen": {}, "effects": {}}  # These were read from the other history.
    stale = []
    if behind or chosen != KEEP_LEDGER:
        # This world has either had the pending changes already, or not paid for them.
        stale, meta["acknowledged"] = list(table.pending.values()), table.last
    await table.submit(command, author, meta=meta)
    for item in stale:
        table.acknowledge(item, {})
    if plan.to_check:
        advice = " ".join(["Check these by hand.", *plan.to_check])
        await table.submit(Report(topic="conflict", text=advice[:MAX_NOTE]))
