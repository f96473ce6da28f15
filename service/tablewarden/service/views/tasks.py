"""The sections of a view that show what waits for someone."""

from collections.abc import Iterable
from typing import Any

from tablewarden.rules import (
    Notice,
    Offer,
    Request,
    State,
    Task,
    Transaction,
    Viewer,
    heading_of,
    menu,
    notice_task,
    read_only,
    request_task,
)
from tablewarden.service.protocol import views
from tablewarden.service.views.section import NOTHING, Parts, Section, order

MOST_ANSWERS = 3
"""Under a prompt's fields. Of more, only the first and the last have a button."""
REMINDER_TITLES = {"recap": "Post the recap?", "discord": "Posts are not getting through"}


def task_section(tx: Transaction, tasks: Iterable[Task], scope: str = "", **words: Any) -> Section:
    """`words` are further fields of each `TaskPart`."""
    queue = [
        (task, tx.member(task.who) if task.who else None, menu(tx, task.proposals))
        for task in tasks
    ]

    def draw(viewer: Viewer) -> Parts:
        parts: Parts = {}
        for task, character, offers in queue:
            if not (viewer.gm or (character and viewer.user in character.owners)):
                continue
            part = views.TaskPart(
                order=order(task.entry),
                title=task.title,
                text=task.text.strip(),
                occasion=task.occasion,
                who=task.who,
                name=character.name if character else "",
                yours=task.waits_for in ("owner", "gm" if viewer.gm else "player"),
                offers=offers.to(viewer),
                **{"style": "prompt" if task.in_chat and task.waits_for else "notice"} | words,
            )
            more = tuple(offer.key for offer in part.offers if _is_rare(part, offer))
            parts[f"task:{task.key}:{scope}"] = part.model_copy(update={"more": more})
        return parts

    owners = (character.owners for _, character, _ in queue if character)
    return Section(draw, *owners) if queue else NOTHING


def _is_rare(task: views.TaskPart, offer: Offer) -> bool:
    """Such as approving on other terms, or the GM's answering a bargain for its player."""
    if task.style == "bargain":
        return (offer.command["do"] == "withdraw") == task.yours
    if task.style == "prompt":  # Its first answer has fields, which the others do not use.
        is_crowded = len(task.offers) > MOST_ANSWERS and bool(task.offers[0].inputs)
        return is_crowded and offer in task.offers[1:-1]
    return task.style == "request" and not offer.prominent


def request(tx: Transaction, id: str) -> Section:
    found = tx.get(Request, id)
    if found is None:
        return NOTHING
    heading = heading_of(tx, found)
    return task_section(
        tx,
        [request_task(tx, found)],
        style="bargain" if found.bargain else "request",
        heading=heading.name,
        details=f"{heading.details} {heading.on_roll}".strip(),
        held=found.cost if found.hold and found.hold.points else "",
    )


def notice(tx: Transaction, id: str) -> Section:
    found = tx.get(Notice, id)
    if found is None:
        return NOTHING
    task = notice_task(found)
    if title := REMINDER_TITLES.get(found.topic):
        task.title, task.occasion = title, "Discord"
        return task_section(tx, [task], page=found.topic)
    task.in_chat = found.topic in ("map", "gain")  # The other topics ask nothing.
    return task_section(tx, [task])


def faults(parts: Iterable[str]) -> Section:
    """Tells the GM which parts of the view are missing."""
    text = "The rest works as usual. The service’s log has the details, for a bug report."
    titles = (f"A fault is hiding part of {part}" for part in sorted(parts))
    queue = (Task(f"fault:{number}", title, [], text) for number, title in enumerate(titles))
    return task_section(read_only(State()), queue, style="notice")
