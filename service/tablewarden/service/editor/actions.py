"""What the editor's page may ask for. Each action takes a request's body and gives its reply."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from tablewarden.rules import Command, Label, Refusal, Undo, Value, Viewer, read_only
from tablewarden.service.editor.changes import changes_of
from tablewarden.service.editor.drafts import Draft, Editor
from tablewarden.service.editor.notes import Findings, sheet_paths_of
from tablewarden.service.editor.preview import Json, Trial
from tablewarden.service.editor.sources import sources_of
from tablewarden.service.foundry.sheet_paths import look_up
from tablewarden.service.storage.access import Grant
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.table import Author
from tablewarden.service.websocket.calls import check_agreed

T = TypeVar("T")

_WORKER = ThreadPoolExecutor(1, "editor")
"""Drafts are tried one at a time and off the event loop, so that they hold up no table."""


class Caller(NamedTuple):
    """The signed-in GM who asks, and their table."""

    live: LiveTable
    grant: Grant

    def editor(self) -> Editor:
        table = self.live.table
        return Editor(read_only(table.state), table.meta.system)

    async def findings(self, draft: Draft) -> Findings:
        """What the draft's sheet paths find. Nothing while no GM has the world open."""
        live = self.live
        paths = sheet_paths_of(draft.document) if live.lease.holder else {}
        found = (look_up(live.cache, path, live.publish) for path in paths.values())
        return dict(zip(paths, await asyncio.gather(*found), strict=True))

    async def submit(self, command: Command) -> int:
        """Returns the entry's number. Raises a `Refusal`."""
        check_agreed(self.live)
        table, grant = self.live.table, self.grant
        user = table.meta.user(grant.user)
        name = (user and user.name) or grant.label or "GM"
        entry = await table.submit(command, Author(Viewer(grant.user, gm=True), name))
        if not entry.accepted:
            raise Refusal("not_allowed", entry.message)
        return entry.number


class Opening(Value):
    id: Label | None = None
    """Without one, the first of `sources_of` opens."""
    preset: bool = False


class Checking(Value):
    draft: Draft
    trial: Trial = Trial()


class Undoing(Value):
    entry: int
    id: Label


def _opened(editor: Editor, draft: Draft) -> Json:
    sources = sources_of(editor.tx, editor.system)
    return {"draft": draft, "keys": editor.keys(draft), "sources": sources}


async def _off_the_loop(work: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_WORKER, work, *arguments)


async def on_open(caller: Caller, body: bytes) -> Json:
    asked, editor = Opening.model_validate_json(body), caller.editor()
    id = sources_of(editor.tx, editor.system)[0].id if asked.id is None else asked.id
    return _opened(editor, editor.open(id, asked.preset))


async def on_import(caller: Caller, body: bytes) -> Json:
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        problem = f"It is not UTF-8 (byte {error.start}). Save it as UTF-8."
        raise Refusal("invalid", problem) from None
    editor = caller.editor()
    return await _off_the_loop(lambda: _opened(editor, editor.imported(text)))


async def on_check(caller: Caller, body: bytes) -> Json:
    asked = Checking.model_validate_json(body)
    findings = await caller.findings(asked.draft)
    return await _off_the_loop(caller.editor().check, asked.draft, asked.trial, findings)


async def on_changes(caller: Caller, body: bytes) -> Json:
    """The draft as it would be saved, with what another GM has since saved, and what it changes."""
    editor = caller.editor()
    sent = editor.completed(Draft.model_validate_json(body))
    draft, clashes = editor.rebased(sent)
    reply = {"draft": draft, "behind": draft.version != sent.version, "clashes": clashes}
    checked = await _off_the_loop(editor.check, draft, Trial(), await caller.findings(draft))
    if checked["mistakes"]:
        return reply | {"mistaken": True}
    edit, id = editor.command(draft), draft.document["id"]
    changes = await _off_the_loop(changes_of, editor.tx, editor.system, edit, id)
    return reply | {"changes": changes}


async def on_save(caller: Caller, body: bytes) -> Json:
    editor = caller.editor()
    draft = editor.completed(Draft.model_validate_json(body))
    entry = await caller.submit(editor.command(draft))
    editor = caller.editor()
    return _opened(editor, editor.open(str(draft.document["id"]))) | {"entry": entry}


async def on_undo(caller: Caller, body: bytes) -> Json:
    asked = Undoing.model_validate_json(body)
    await caller.submit(Undo(entry=asked.entry))
    editor = caller.editor()
    return _opened(editor, editor.open(asked.id))


ACTIONS: dict[str, Callable[[Caller, bytes], Awaitable[Json]]] = {
    "open": on_open,
    "import": on_import,
    "check": on_check,
    "changes": on_changes,
    "save": on_save,
    "undo": on_undo,
}
