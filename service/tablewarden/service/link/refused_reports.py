"""Telling the GM of a report from Foundry that could not be used. Nobody waits for its error."""

from tablewarden.rules.core.records import Notice
from tablewarden.service.foundry.stage import Stage
from tablewarden.service.link.unreadable import Remains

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
"""By frame type."""
MAX_WAITING = 20
"""A world that is wrong throughout would otherwise bury the queue."""


async def tell_gm(stage: Stage, report: Remains, cause: str, *, partly_used: bool) -> None:
    subject = SUBJECTS[report.type or ""]
    if report.actor:
        subject += f" ({report.actor})"
    if partly_used:
        text = f"Tablewarden left out part of Foundry’s report of {subject}. {cause:.1000}"
    else:
        text = f"Tablewarden could not use Foundry’s report of {subject}. {cause:.1000}"
    waiting = [notice.text for notice in stage.table.state.all(Notice) if notice.topic == "failure"]
    if text not in waiting and len(waiting) < MAX_WAITING:
        await stage.tell_gm("failure", text)
