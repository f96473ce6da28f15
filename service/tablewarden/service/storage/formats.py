"""The tables of each format of a ledger, and what can be read of any without the rules."""

import json
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tablewarden.service.storage.sqlite import ChecksummedFile, DamagedError

FORMAT = 2
SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL, crc INTEGER) WITHOUT ROWID;
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, command TEXT NOT NULL,
    body BLOB NOT NULL, outbox BLOB, crc INTEGER
);
CREATE TABLE chapters (number INTEGER PRIMARY KEY, body TEXT NOT NULL, crc INTEGER);
CREATE TABLE openings (
    chapter INTEGER NOT NULL, record TEXT NOT NULL, body BLOB NOT NULL, crc INTEGER
);
CREATE INDEX openings_by_chapter ON openings (chapter);
CREATE TABLE digests (
    last INTEGER PRIMARY KEY, body BLOB NOT NULL, closing BLOB NOT NULL, crc INTEGER
);
CREATE TABLE unapplied (entry INTEGER PRIMARY KEY, body TEXT NOT NULL, crc INTEGER);
CREATE TABLE snapshot (
    record TEXT, id TEXT, warm INTEGER NOT NULL, body BLOB NOT NULL, crc INTEGER,
    PRIMARY KEY (record, id)
) WITHOUT ROWID;
CREATE INDEX warm_records ON snapshot (warm) WHERE warm;
"""

_FORMAT_1 = """
CREATE TABLE memo (key TEXT PRIMARY KEY, value TEXT NOT NULL, crc INTEGER) WITHOUT ROWID;
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body TEXT NOT NULL, chores TEXT,
    crc INTEGER
);
CREATE TABLE chapters (number INTEGER PRIMARY KEY, body TEXT NOT NULL, crc INTEGER);
CREATE TABLE openings (
    chapter INTEGER NOT NULL, record TEXT NOT NULL, body TEXT NOT NULL, crc INTEGER
);
CREATE INDEX openings_by_chapter ON openings (chapter);
CREATE TABLE shortfalls (entry INTEGER PRIMARY KEY, body TEXT NOT NULL, crc INTEGER);
CREATE TABLE snapshot (
    record TEXT, id TEXT, warm INTEGER NOT NULL, body TEXT NOT NULL, crc INTEGER,
    PRIMARY KEY (record, id)
) WITHOUT ROWID;
CREATE INDEX warm_records ON snapshot (warm) WHERE warm;
"""

SCHEMAS = {1: _FORMAT_1, FORMAT: SCHEMA}


class Summary(NamedTuple):
    name: str
    last: int
    world: str | None
    """Its world's id, which a ledger learns when a tab first takes the lease."""
    checkpoint: int


def peek(path: Path) -> Summary:
    """What a list of tables needs, without the cost of converting a whole file."""
    with closing(ChecksummedFile(path, SCHEMAS)) as file:
        table = "memo" if file.format == 1 else "meta"
        query = f"SELECT * FROM {table} WHERE key IN ('name', 'world', 'checkpoint')"
        meta = dict(file.read(lambda key, value: (key, json.loads(value)), query))
        if "name" not in meta:
            raise DamagedError(path, "it has no name")
        query = "SELECT * FROM entries ORDER BY number DESC LIMIT 1"
        last = max(file.read(lambda number, *_: int(number), query), default=0)
    world = meta.get("world")
    return Summary(meta["name"], last, world["id"] if world else None, meta.get("checkpoint", 0))
