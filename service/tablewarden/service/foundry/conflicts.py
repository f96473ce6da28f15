"""Noticing that a world or a ledger was restored or copied, and doing what the GM chooses."""

from tablewarden.rules.common.notices import Report
from tablewarden.rules.core.records import Character, House
from tablewarden.rules.core.ruleset import RULESETS
from tablewarden.rules.display import Choice
from tablewarden.service.foundry.mirrors import SHOWN_TOO, wrote
from tablewarden.service.foundry.stage import identity
from tablewarden.service.protocol.outbound import Conflict
from tablewarden.service.protocol.world import Actor, Checkpoint, Json, World
from tablewarden.service.storage.ledger import new_epoch
from tablewarden.service.table import Author, Table

KEEP_LEDGER = Choice(value="ledger", label="Keep the ledger’s balances, and update this world")
KEEP_WORLD = Choice(value="world", label="Take this world’s balances into the ledger")
NEW_TABLE = Choice(value="new", label="Start a separate table from this world’s balances")


def conflict(table: Table, world: World, checkpoint: Checkpoint | None) -> Conflict | None:
    memo = table.memo
    if memo.world and memo.world.id != world.id:
        cause = f"This world is not the one that the table was paired with ({memo.world.title})."
        cause += " It may be a copy."
    elif checkpoint == memo.accepted and not memo.checkpoint:
        return None
    elif ledger_is_behind(table, checkpoint):
        cause = "This world has seen entries that the ledger lacks. The ledger may be restored."
    elif checkpoint is None or checkpoint.entry < memo.checkpoint:
        cause = "This world is older than the ledger. It may be restored from a backup."
    else:
        return None
    message = f"{cause} Nothing is written to either until you choose."
    return Conflict(message=message, choices=(KEEP_LEDGER, KEEP_WORLD, NEW_TABLE))


def ledger_is_behind(table: Table, checkpoint: Checkpoint | None) -> bool:
    if checkpoint is None:
        return False
    return checkpoint.epoch != table.memo.epoch or checkpoint.entry > table.last


async def carry_on(
    table: Table, world: World, checkpoint: Checkpoint | None, chosen: Choice, author: Author
) -> None:
    """Binds the table to this world as it now is."""
    memo: dict[str, object] = {"world": world, "accepted": checkpoint, "checkpoint": 0}
    memo |= {"clock": None, "cursor": None}
    if ledger_is_behind(table, checkpoint):
        # The world has had what the ledger thinks it still owes, and entry numbers will repeat.
        memo["epoch"] = new_epoch()
        for chores in list(table.owed.values()):
            table.settle(chores, {})
    text = f"The world and the ledger disagreed. {author.name} chose: {chosen.label}."
    await table.submit(Report(topic="conflict", text=text, queue=False), author, memo=memo)


async def take_balances(table: Table, actors: tuple[Actor, ...], author: Author) -> None:
    for actor in actors:
        character = table.state.get(Character, actor.uuid)
        if character and character.has_sheets:
            adjust = {"who": actor.uuid, "set": _mirrored(table, actor), "note": "From the world"}
            await table.submit({"do": "adjust", **adjust}, author)


def copy_of(table: Table, actors: tuple[Actor, ...]) -> dict[str, object]:
    """The set-up for a new table with this one's house rules and the world's balances."""
    state, house = table.state, table.state.the(House)
    members = [(actor, state.get(Character, actor.uuid)) for actor in actors]
    return {
        "do": "table.setup",
        **house.model_dump(include={"rulesets", "needs_approval", "sharing"}),
        "options": {
            name: state.the(ruleset.Options).model_dump(exclude={"id"})
            for name, ruleset in RULESETS.items()
            if ruleset.Options
        },
        "characters": [
            identity(actor)
            | character.model_dump(include={"kind", "status", "level"})
            | {"sheets": True, "set": _mirrored(table, actor)}
            for actor, character in members
            if character and character.has_sheets
        ],
    }


def _mirrored(table: Table, actor: Actor) -> dict[str, Json]:
    written, on = wrote(actor), table.state.the(House).rulesets
    return {
        ruleset: {name: value for name, value in fields.items() if name not in SHOWN_TOO}
        for ruleset, fields in (written.sheets if written else {}).items()
        if ruleset in on
    }
