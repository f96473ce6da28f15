"""A browser may drop a request at any moment, as when the GM types on during a preview."""

import asyncio

from aiohttp import web

from tablewarden.service.app import create_app
from tablewarden.service.service import Service, Settings


async def test_a_body_that_is_cut_short_is_not_logged_as_a_fault(tmp_path, caplog):
    reading, answered = asyncio.Event(), asyncio.Event()

    async def read_form(request):
        reading.set()
        await request.post()

    async def note_answer(request, response):
        answered.set()

    app = create_app(Service(Settings(tmp_path)))
    app.router.add_post("/form", read_form)
    app.on_response_prepare.append(note_answer)
    runner = web.AppRunner(app)  # The test server would cancel the handler instead.
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        _, browser = await asyncio.open_connection(*runner.addresses[0])
        browser.write(
            b"POST /form HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
            b"Content-Type: application/x-www-form-urlencoded\r\n\r\nwords="
        )
        await reading.wait()
        browser.close()
        await answered.wait()
    finally:
        await runner.cleanup()

    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
