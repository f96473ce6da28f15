"""The baseline: a bare aiohttp websocket echo."""

import sys

from aiohttp import web


async def echo(request):
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    async for message in socket:
        await socket.send_str(message.data)
    return socket


async def health(request):
    return web.Response(text="ok")


def serve(link):
    app = web.Application()
    app.add_routes([web.get("/link", link), web.get("/healthz", health)])
    port = int(sys.argv[-1])
    web.run_app(app, host="127.0.0.1", port=port, access_log=None, print=None, shutdown_timeout=0.1)


if __name__ == "__main__":
    serve(echo)
