"""A client for the echo that costs less than the echo does, so that the rate is the server's."""

import asyncio
import time

from websockets.frames import Frame, Opcode

HANDSHAKE = (
    "GET /link HTTP/1.1\r\nHost: {address}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: dGFibGV3YXJkZW4gZWNobw==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
COMMAND = (
    b'{"type":"command","id":"0123abcd-1","user":"p1","command":'
    b'{"do":"surges.reroll","who":"Actor.pc1","roll":"0123456789abcdef.0"}}'
)
FRAME = Frame(Opcode.TEXT, COMMAND).serialize(mask=True)


class Repeater(asyncio.Protocol):
    """Sends the same bytes again whenever an answer comes, without reading it."""

    def __init__(self):
        self.sent = 0

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.sent += 1
        self.transport.write(FRAME)


async def echo_rate(address, connections, seconds):
    """Frames a second, with one on its way on each connection."""
    loop, (host, port) = asyncio.get_running_loop(), address.split(":")
    opened = [await loop.create_connection(Repeater, host, int(port)) for _ in range(connections)]
    started = time.perf_counter()
    for transport, _ in opened:
        transport.write(HANDSHAKE.format(address=address).encode())
    await asyncio.sleep(seconds)
    rate = sum(repeater.sent for _, repeater in opened) / (time.perf_counter() - started)
    for transport, _ in opened:
        transport.abort()
    return rate
