"""The least that a service which commits first can do: echo a frame once it is on disk."""

import asyncio
import secrets
import sys
from pathlib import Path

from aiohttp import web
from echo import serve

from tablewarden.service.storage.sqlite import connect, make_durable


async def durable_echo(request):
    db = connect(Path(sys.argv[1]) / f"{secrets.token_hex(8)}.sqlite", "rwc")
    make_durable(db)
    db.execute("CREATE TABLE entries (id TEXT UNIQUE, body TEXT)")

    def insert(frame):
        with db:
            db.execute("INSERT INTO entries VALUES (?, ?)", (secrets.token_hex(8), frame))

    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    async for message in socket:
        await asyncio.to_thread(insert, message.data)
        await socket.send_str(message.data)
    return socket


serve(durable_echo)
