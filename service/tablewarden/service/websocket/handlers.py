"""Questions: frames that want more back than a result."""

import asyncio
from functools import partial

from tablewarden.rules import Refusal
from tablewarden.service.foundry import conflicts, setup
from tablewarden.service.foundry.farewell import farewell
from tablewarden.service.protocol import inbound
from tablewarden.service.protocol.outbound import Reply
from tablewarden.service.protocol.reading import LinkError
from tablewarden.service.protocol.world import Json
from tablewarden.service.review.request import ReportRequest, ReviewError
from tablewarden.service.service import Service
from tablewarden.service.storage.backups import fork
from tablewarden.service.storage.sqlite import StorageError
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.peer import Peer
from tablewarden.service.tables.table import Author
from tablewarden.service.tickets import sign_in_path
from tablewarden.service.views import log

_reviews: set[asyncio.Task[None]] = set()


def send_review(
    service: Service,
    live: LiveTable,
    peer: Peer,
    author: Author,
    ask: inbound.Ask,
    chapter: int | None,
) -> None:
    """Replies when the page is ready, so that the link's other frames need not wait for it."""
    ledger = service.folder.ledger(live.table.id)
    report = ReportRequest(ledger=ledger, viewer=author.viewer, product="framed", chapter=chapter)

    async def send() -> None:
        try:
            peer.send(
                Reply(id=ask.id, user=ask.user, data=await service.reports.for_foundry(report))
            )
        except (ReviewError, StorageError) as error:
            peer.send(LinkError("refused", str(error)).frame(ask.id, ask.user))

    task = asyncio.create_task(send())
    _reviews.add(task)
    task.add_done_callback(_reviews.discard)


async def reply(
    service: Service, live: LiveTable, peer: Peer, author: Author, question: inbound.Question
) -> Json:
    if not author.viewer.gm:
        raise LinkError("forbidden", "Only the GM can do that.")
    try:
        return await _reply(service, live, peer, author, question)
    except Refusal as refusal:
        raise LinkError("refused", refusal.message) from None


async def _reply(
    service: Service, live: LiveTable, peer: Peer, author: Author, question: inbound.Question
) -> Json:
    match question:
        case inbound.AskAmendment() | inbound.AskLease() if peer is not live.writer:
            raise LinkError("not_writer", "Another tab holds the writer’s role.")
        case inbound.AskLease():
            return {}
        case inbound.AskAmendment():
            return {"update": await live.outbox.amendment(question.effect, question.message)}
        case inbound.AskSetup():
            return setup.setup_form(live.cache, question.actors).model_dump(mode="json")
        case inbound.AskConfigure():
            preview = await setup.configure(live.cache, question.draft, author, question.preview)
            return preview.model_dump(mode="json")
        case inbound.AskEnlist():
            await setup.enlist(live.cache, question, author)
            return {}
        case inbound.AskResolve():
            return await _resolve(service, live, peer, author, question)
        case inbound.AskHistory(before=before):
            return await live.table.read(partial(log.page, before=before, viewer=author.viewer))
        case inbound.AskUndo(entry=entry):
            return await live.table.read(
                partial(log.undo_preview, number=entry, viewer=author.viewer)
            )
        case inbound.AskFarewell():
            await live.table.submit({"do": "table.pause"}, author)
            return farewell(live.table.state, live.table.meta.name)
        case inbound.AskConsole():
            link = ([live.table.id], author.name, author.viewer.user, question.page, peer.grant)
            return {"path": await asyncio.to_thread(sign_in_path, service.access, *link)}
        case inbound.AskReview():
            raise AssertionError("send_review answers this one.")


async def _resolve(
    service: Service, live: LiveTable, peer: Peer, author: Author, question: inbound.AskResolve
) -> Json:
    table, world = live.table, peer.world
    conflict = None
    if world and peer is not live.writer:  # A writer's checkpoint has moved on since its claim.
        conflict = conflicts.conflict(table, world, peer.checkpoint)
    chosen = conflict and next((c for c in conflict.choices if c.value == question.choice), None)
    if not (world and chosen):
        raise LinkError("refused", "There is no such choice to make.")

    resolution = conflicts.resolution(table, world, peer.checkpoint, chosen, question.actors)
    if question.preview:
        return {"lines": list(resolution.lines)}
    if chosen == conflicts.NEW_TABLE:
        await table.save()
        id = await asyncio.to_thread(fork, service.folder, table.id, world.title)
        async with service.registry.visit(id) as copy:
            await conflicts.resolve(copy.table, resolution, author)
        issue = service.access.issue
        return {
            "token": await asyncio.to_thread(
                issue, "token", id, label=peer.label, origin=peer.origin
            )
        }

    rivals = [other for other in live.peers if other.world and other is not peer]
    for other in reversed(rivals):  # Each may belong to the world that loses.
        live.leave(other)
        other.hang_up()
    await conflicts.resolve(table, resolution, author)
    return {}
