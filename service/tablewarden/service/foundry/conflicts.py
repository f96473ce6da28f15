"""Noticing that a world or a ledger was restored or copied, and doing what the GM chooses."""

from typing import Any

from tablewarden.rules import Command, Refusal, State, decide, parse
from tablewarden.rules.common.notices import Report
from tablewarden.rules.core.play import any_face
from tablewarden.rules.core.records import STATS, Character, House
from tablewarden.rules.core.ruleset import RULESETS
from tablewarden.rules.display import Choice
from tablewarden.rules.values import MAX_NAME
from tablewarden.service.foundry.mirrors import SHOWN_TOO, wrote
from tablewarden.service.foundry.stage import Stage, identity
from tablewarden.service.protocol.outbound import Conflict
from tablewarden.service.protocol.world import Actor, Checkpoint, World
from tablewarden.service.storage.ledger import new_epoch
from tablewarden.service.systems import profile_for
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
    stage: Stage,
    world: World,
    checkpoint: Checkpoint | None,
    chosen: Choice,
    actors: tuple[Actor, ...],
    author: Author,
) -> None:
    """Binds the table to this world as it now is. Raises a `Refusal`.

    The choice and the balances are one entry, and until that is on disk the conflict stands.
    """
    table = stage.table
    text = f"The world and the ledger disagreed. {author.name[:MAX_NAME]} chose: {chosen.label}."
    command: Command = Report(topic="conflict", text=text, queue=False)
    setup = _from_world(stage, world, actors) if chosen == KEEP_WORLD else {}
    if setup:
        command = _checked(table.state, setup | {"note": text})

    if behind := ledger_is_behind(table, checkpoint):
        table.remember(epoch=new_epoch())  # Entry numbers will repeat.
        await table.save()
    for character in setup.get("characters", ()):
        # Stats go first: the world's balances already hold what a new level gives.
        stats = {name: character[name] for name in ("who", *STATS) if name in character}
        await table.submit({"do": "character.update", **stats})

    memo: dict[str, object] = {"world": world, "accepted": checkpoint, "checkpoint": 0}
    memo |= {"clock": None, "cursor": None}
    stale = []
    if behind or chosen == KEEP_WORLD:
        # The world has had what the ledger thinks it still owes, or has not paid for it.
        stale, memo["settled"] = list(table.owed.values()), table.last
    await table.submit(command, author, memo=memo)
    for chores in stale:
        table.settle(chores, {})


def copy_of(stage: Stage, world: World, actors: tuple[Actor, ...]) -> Command:
    """A new table's first command: this one's house rules, and the world's balances.

    Raises a `Refusal`.
    """
    state, setup = stage.table.state, _from_world(stage, world, actors)
    if not setup:
        return Report(topic="conflict", text="This table began as a copy.", queue=False)
    setup |= state.the(House).model_dump(include={"needs_approval", "sharing"})
    setup["options"] = {
        name: state.the(ruleset.Options).model_dump(exclude={"id"})
        for name, ruleset in RULESETS.items()
        if ruleset.Options
    }
    return _checked(State(), setup)


def _checked(state: State, data: dict[str, Any]) -> Command:
    command = parse(data)
    if isinstance(refusal := decide(state, command, any_face, entry=0), Refusal):
        raise Refusal(refusal.reason, f"This world’s balances cannot be taken. {refusal.message}")
    return command


def _from_world(stage: Stage, world: World, actors: tuple[Actor, ...]) -> dict[str, Any]:
    """The set-up that an actor's own mirror describes. A duplicated actor has none of its own.

    The ledger may be too old to know a character, or so new that it has no rulesets yet.
    """
    state, profile = stage.table.state, profile_for(world.system, stage.table.memo.paths)
    mirrored = [(actor, written.sheets) for actor in actors if (written := wrote(actor))]
    on = state.the(House).rulesets or {name for _, sheets in mirrored for name in sheets}
    characters = []
    for actor, sheets in mirrored:
        known = state.get(Character, actor.uuid)
        if known and not known.has_sheets and known.status == "retired":
            continue  # Its sheets moved to another actor.
        role: dict[str, Any] = {"kind": "pc" if profile.is_pc(actor) else "npc"}
        if known and known.has_sheets:
            role = known.model_dump(include={"kind", "status", "level"})
        values = {
            name: {field: value for field, value in fields.items() if field not in SHOWN_TOO}
            for name, fields in sheets.items()
            if name in on
        }
        stats = profile.stats(actor)
        characters.append(identity(actor) | role | stats | {"sheets": True, "set": values})
    return {"do": "table.setup", "rulesets": sorted(on), "characters": characters} if on else {}
