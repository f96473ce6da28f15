"""Chat messages become rolls in the ledger, or hints for their cards."""

from typing import Any

import structlog

from tablewarden.rules.core.records import D20, Character, Pool
from tablewarden.rules.sight import EVERYONE, GM_ONLY, Sight
from tablewarden.rules.values import MAX_NAME
from tablewarden.service.chores import roll_id
from tablewarden.service.foundry.stage import Stage, identity, is_watched
from tablewarden.service.protocol.inbound import Message
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems.documents import at, text
from tablewarden.service.systems.readings import Reading, UnreadableError
from tablewarden.service.views.blocks import Hint
from tablewarden.service.views.board import Board

log = structlog.get_logger()


async def hear_message(stage: Stage, board: Board, fact: Message) -> int:
    """Returns how many new rolls it held."""
    table, source, actor = stage.table, fact.message, fact.actor
    id, author = text(source.get("_id")), text(source.get("author"))
    recorded = 0
    if id and not stage.paused and (author in actor.owners or author in stage.gms()):
        try:
            reading = stage.profile.read_message(source, actor)
        except UnreadableError as error:
            log.warning("unreadable message", table=table.id, message=id, cause=str(error))
        else:
            recorded = await _record(stage, fact, id, reading)
            if reading.suggestions and not fact.late:
                aim: Json = {"target": fact.targets[0]} if len(fact.targets) == 1 else {}
                hints = tuple((s.command | aim, s.subject[:MAX_NAME]) for s in reading.suggestions)
                board.hint(actor.uuid, Hint(id, hints, _audience(stage, fact)))

    created = at(source, "_stats.createdTime")
    if isinstance(created, int | float) and 0 <= created < 2**53:
        # An old message comes again when rolls are added to it.
        table.remember(cursor=max(created, table.memo.cursor or 0))
    return recorded


async def _record(stage: Stage, fact: Message, message: str, reading: Reading) -> int:
    """A roll's first reading stands: its id is already taken when it comes again."""
    table = stage.table
    commands: dict[str, dict[str, Any]] = {}
    for test in reading.tests:
        least, most = test.least, test.most
        commands[roll_id(message, test.index)] = {
            "do": "roll.d20",
            "name": test.label[:MAX_NAME],
            "modifier": round(test.total - min(max(test.d20, least), most), 6),
            "repeat": test.reroll,
            **test.model_dump(include={"faces", "mode", "dc", "least", "most", "initiative"}),
        }
    if pool := reading.pool:
        made = {"name": pool.label[:MAX_NAME], "faces": pool.faces, "source": pool.source}
        commands[f"{message}.pool"] = {"do": "roll.pool", **made}
    known = {id for id in commands if table.state.get(D20, id) or table.state.get(Pool, id)}
    if len(known) == len(commands):
        return 0

    await _meet(stage, fact)
    common = {
        "who": fact.actor.uuid,
        "message": message,
        "blind": fact.message.get("blind") is True,
        "sight": _audience(stage, fact),
        "late": fact.late,
    }
    last, recorded = table.last, 0
    for id, command in commands.items():
        if id not in known:
            entry = await table.submit(command | common | {"id": id}, id=f"roll:{id}")
            recorded += entry.number > last
    return recorded


async def _meet(stage: Stage, fact: Message) -> None:
    """Anyone's rolls are recorded, so a stranger who rolls becomes an NPC without sheets."""
    table, seen = stage.table, identity(fact.actor)
    await table.recall((Character.record, fact.actor.uuid))
    character = table.state.get(Character, fact.actor.uuid)
    if character is None:
        await table.submit({"do": "character.add", "kind": "npc", **seen})
    elif not is_watched(character) and character.name != seen["name"]:
        await table.submit({"do": "character.update", **seen})


def _audience(stage: Stage, fact: Message) -> Sight:
    """The message's own, whatever mode made it so. If that cannot be read, it is private."""
    whisper, author = fact.message.get("whisper", []), text(fact.message.get("author"))
    if not isinstance(whisper, list) or (fact.hidden and not fact.actor.owners and not whisper):
        return GM_ONLY
    if not whisper:
        return GM_ONLY if fact.message.get("blind") else EVERYONE
    readers = {text(user) for user in whisper} - {""}
    gms = set(stage.gms())
    if fact.message.get("blind"):
        return Sight(users=tuple(sorted(readers & gms)), gm=gms <= readers)
    readers.add(author)
    return Sight(users=tuple(sorted(readers)), gm=gms <= readers)
