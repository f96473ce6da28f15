"""Answering a refused frame. Nobody waits for the error of a writer's report, so the GM is told."""

import asyncio

from tablewarden.rules import Notice
from tablewarden.service.protocol import inbound
from tablewarden.service.protocol.reading import LinkError
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.peer import Peer
from tablewarden.service.websocket.unreadable import TOO_DEEP, Remains, remains_of

SUBJECTS = {
    "users": "the users",
    "message": "a chat message",
    "deleted": "a deleted chat message",
    "actors": "a sheet",
    "combat": "a combat",
    "scene": "the active map",
    "clock": "the world’s time",
    "caught_up": "what was missed",
    "ack": "a change that Tablewarden asked for",
    "saved": "the checkpoint",
}
"""Of the writer's reports, by frame type."""


async def refuse(
    live: LiveTable, peer: Peer, frame: inbound.Inbound, data: str | bytes, error: LinkError
) -> None:
    if isinstance(frame, inbound.Command | inbound.Lookup | inbound.Ask):
        await peer.answer(error.frame(frame.id, frame.user))
    else:
        remains = await asyncio.to_thread(remains_of, data)
        await _answer(live, peer, remains._replace(shallow=None), error)


async def refuse_unread(
    live: LiveTable, peer: Peer, data: str | bytes, error: LinkError
) -> inbound.Inbound | None:
    """Returns what can still be used: the rest of a writer's report that is nested too deep."""
    remains = await asyncio.to_thread(remains_of, data)
    await _answer(
        live, peer, remains, LinkError("malformed", TOO_DEEP) if remains.shallow else error
    )
    return remains.shallow if _is_report(live, peer, remains) else None


def _is_report(live: LiveTable, peer: Peer, remains: Remains) -> bool:
    return peer is live.writer and remains.type in SUBJECTS


async def _answer(live: LiveTable, peer: Peer, remains: Remains, error: LinkError) -> None:
    await peer.answer(error.frame(remains.id, remains.user))
    if not _is_report(live, peer, remains):
        return
    text = _notice(remains, error)
    if all(notice.text != text for notice in live.table.state.all(Notice)):
        await live.cache.tell_gm("failure", text)


def _notice(report: Remains, error: LinkError) -> str:
    subject = SUBJECTS[report.type or ""]
    if report.actor:
        subject += f" ({report.actor})"
    if report.shallow:
        return f"Tablewarden left out part of Foundry’s report of {subject}. {error}"
    return f"Tablewarden could not use Foundry’s report of {subject}. {error}"
