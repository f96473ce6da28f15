"""What counts as one command, and what as two."""

import json
import signal

import pytest
from playwright.sync_api import expect

from tablewarden.service.storage.folder import Folder
from tests.browser.table import API, open_table
from tests.browser.test_console import character


@pytest.fixture(scope="module")
def table(browsers, tmp_path_factory):
    with open_table(browsers, tmp_path_factory.mktemp("service")) as table:
        table.begin("Surges", players=[])
        yield table


def test_equal_calls_at_once_are_two_commands_and_their_retries_no_more(table):
    def twice():
        script = f"(c) => Promise.all([c, c].map((command) => {API}.send(command)))"
        return table.gm.tab.evaluate(script, {"do": "note", "note": "Hello"})

    first, second = twice()
    assert second["entry"] == first["entry"] + 1

    table.service.process.send_signal(signal.SIGSTOP)
    try:
        assert [answer["result"] for answer in twice()] == ["unconfirmed"] * 2
        table.gm.tab.evaluate(f"void {API}.send({{do: 'note', note: 'Hello'}})")
    finally:
        table.service.process.send_signal(signal.SIGCONT)
    assert table.gm.send("note", note="Last")["entry"] == second["entry"] + 3


@pytest.mark.parametrize("lands", [True, False])
def test_the_console_looks_a_command_up_after_a_fault(table, visitor, lands):
    def fail_commands(page):
        service, waiting = page.connect_to_server(), set()

        def fail(id):
            page.send(
                json.dumps({"type": "error", "code": "internal", "message": "Oops", "id": id})
            )

        def from_page(text):
            frame = json.loads(text)
            if frame["type"] == "command" and not lands:
                return fail(frame["id"])
            if frame["type"] == "command":
                waiting.add(frame["id"])
            return service.send(text)

        def from_service(text):
            id = json.loads(text).get("id")
            if id not in waiting:
                return page.send(text)
            waiting.remove(id)
            return fail(id)

        page.on_message(from_page)
        service.on_message(from_service)

    table.next_scene({"Ana": 0})
    gm = visitor(f"http://{table.service.address}")
    gm.page.route_web_socket("**/socket", fail_commands)
    gm.sign_in(table.service.data, *Folder(table.service.data).tables())
    ana = character(gm.page, "Ana")

    ana.press("Award a surge")
    ana.form.locator("[type=submit]").click()

    expect(ana.notice).to_have_text([] if lands else ["OopsDismiss"])
    expect(ana.form).to_have_count(0 if lands else 1)
    ana.expect_balance("Surges", int(lands))
