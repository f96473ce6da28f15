"""The start page's actions on requests to pair."""

import json

from websockets.sync.client import connect

from tablewarden.service.pairing_requests import MAX_REQUESTS
from tests.service.foundry import WORLD


def open_link(computer, origin, **frame):
    socket = computer.enter_context(
        connect(f"ws://127.0.0.1:{computer.port}/link", origin=origin, proxy=None)
    )
    socket.send(json.dumps({"protocol": 1, "label": "x" * 1000, "world": WORLD, **frame}))
    return json.loads(socket.recv(30))


def test_a_gm_who_is_turned_away_gets_a_code_and_can_quit_while_requests_wait(computer):
    process, real = computer.start(), "https://vale.example"
    for number in range(MAX_REQUESTS):
        open_link(computer, f"https://site{number}.example", type="request_pairing")
    state = computer.state()["pairing"]
    assert not state["turned_away"]
    assert len(state["waiting"][0]["browser"]) < 100
    guessed = computer.act("allow", id=state["waiting"][0]["number"])
    assert "no longer waiting" in guessed["problem"]

    assert open_link(computer, real, type="request_pairing")["code"] == "busy"
    assert computer.state()["pairing"]["turned_away"]
    code = computer.act("code")["code"]
    assert open_link(computer, real, type="pair", code=code)["type"] == "paired"

    computer.act("quit")
    assert process.wait(30) == 0
    assert "Traceback" not in computer.log.read_text("utf-8")
