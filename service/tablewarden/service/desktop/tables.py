"""The tables as the start page lists them. Listing opens none of them for play."""

import asyncio
from functools import lru_cache
from pathlib import Path
from typing import NotRequired, TypedDict

from tablewarden.rules import State, rulebook_of
from tablewarden.service.service import Service
from tablewarden.service.storage.ledger import Ledger
from tablewarden.service.storage.rows import TableMeta
from tablewarden.service.storage.sqlite import StorageError


class TableState(TypedDict):
    id: str
    name: str
    connected: bool
    """Whether a GM has its world open in Foundry."""
    rules: list[str]
    problem: NotRequired[str]


async def table_states(service: Service) -> list[TableState]:
    """Those in play come first."""
    states = []
    for table in await asyncio.to_thread(service.folder.tables):
        if live := service.registry.tables.get(table):
            connected = any(peer.world for peer in live.peers)
            states.append(_state(table, live.table.meta, live.table.state, connected))
        else:
            states.append(await asyncio.to_thread(_closed, service.folder.ledger(table)))
    return sorted(states, key=lambda each: (not each["connected"], each["name"].casefold()))


def _state(table: str, meta: TableMeta, state: State, connected: bool) -> TableState:
    rules = [ruleset.label for ruleset in rulebook_of(state).on]
    return TableState(id=table, name=meta.name, connected=connected, rules=rules)


def _closed(ledger: Path) -> TableState:
    return _read(ledger, ledger.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _read(path: Path, _modified: int) -> TableState:
    """The page asks each second, and a closed ledger seldom changes."""
    table = path.stem
    try:
        with Ledger(path) as ledger:
            return _state(table, ledger.meta(), ledger.load().state, connected=False)
    except StorageError as error:
        return TableState(id=table, name=table, connected=False, rules=[], problem=str(error))
