"""Answering a refused frame. Nobody waits for the error of a writer's report, so the GM is told."""

import asyncio

from tablewarden.rules.core.records import Notice
from tablewarden.service.link.frames import LinkError
from tablewarden.service.link.room import Room
from tablewarden.service.link.seat import Seat
from tablewarden.service.link.unreadable import TOO_DEEP, Remains, remains_of
from tablewarden.service.protocol import inbound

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
    room: Room, seat: Seat, frame: inbound.Inbound, data: str | bytes, error: LinkError
) -> None:
    if isinstance(frame, inbound.Command | inbound.Lookup | inbound.Ask):
        await seat.answer(error.frame(frame.id, frame.user))
    else:
        remains = await asyncio.to_thread(remains_of, data)
        await _answer(room, seat, remains._replace(shallow=None), error)


async def refuse_unread(
    room: Room, seat: Seat, data: str | bytes, error: LinkError
) -> inbound.Inbound | None:
    """Returns what can still be used: the rest of a writer's report that is nested too deep."""
    remains = await asyncio.to_thread(remains_of, data)
    await _answer(
        room, seat, remains, LinkError("malformed", TOO_DEEP) if remains.shallow else error
    )
    return remains.shallow if _is_report(room, seat, remains) else None


def _is_report(room: Room, seat: Seat, remains: Remains) -> bool:
    return seat is room.writer and remains.type in SUBJECTS


async def _answer(room: Room, seat: Seat, remains: Remains, error: LinkError) -> None:
    await seat.answer(error.frame(remains.id, remains.user))
    if not _is_report(room, seat, remains):
        return
    text = _notice(remains, error)
    if all(notice.text != text for notice in room.table.state.all(Notice)):
        await room.stage.tell_gm("failure", text)


def _notice(report: Remains, error: LinkError) -> str:
    subject = SUBJECTS[report.type or ""]
    if report.actor:
        subject += f" ({report.actor})"
    if report.shallow:
        return f"Tablewarden left out part of Foundry’s report of {subject}. {error}"
    return f"Tablewarden could not use Foundry’s report of {subject}. {error}"
