"""Starting with no console: the first launch, a second one, and each way to fail."""

import json
import socket
from urllib.request import urlopen

import pytest

from tablewarden.service import logs
from tests.browser.driver import wait_until
from tests.desktop.launcher import from_source, ticket_of
from tests.harness import ServiceProcess

OLDER = """
import importlib.metadata, sys
importlib.metadata.version = lambda name: "0.0.9"
sys.executable = "/Downloads/older"
"""
NO_SUCH_HOST = """
import aiohttp.web, socket
async def refuse(site): raise socket.gaierror
aiohttp.web.TCPSite.start = refuse
"""
FAULTY = "from tablewarden.service import app; app.create_app = lambda service: 1 / 0"


def failure(computer, *arguments, program=None):
    """The page that a launch opens before it gives up."""
    process = computer.double_click(*arguments, program=program)
    page = urlopen(computer.next_link()).read().decode()
    assert process.wait(30) in (1, 2)
    assert "Tablewarden did not start" in page
    return page


def test_two_launches_at_once_make_one_service_and_quit_ends_it(computer):
    launches = [computer.double_click(), computer.double_click()]
    tickets = [ticket_of(computer.next_link()) for _ in launches]
    (second,) = wait_until(lambda: [each for each in launches if each.poll() is not None])
    assert second.returncode == 0

    keys = [computer.act("enter", ticket=ticket)["key"] for ticket in tickets]
    computer.key = keys[1]
    assert computer.state()["tables"] == []
    computer.act("quit")

    assert [each.wait(30) for each in launches] == [0, 0]
    log = computer.log.read_text()
    assert [json.loads(line)["event"] for line in log.splitlines()] == ["started", "stopped"]
    assert not [secret for secret in tickets + keys if secret in log]


def test_at_login_it_opens_nothing_and_a_killed_launch_leaves_nothing_in_the_way(computer):
    first = computer.start()
    first.kill()
    first.wait()

    computer.double_click("start", "--at-login")
    wait_until(lambda: computer.log.read_text().count("started") == 2, timeout=60)
    assert computer.state()["version"]  # The page that was left open carries on.
    assert computer.double_click("start", "--at-login").wait(60) == 0
    assert len(computer.links()) == 1


def test_a_newer_program_takes_over_from_an_older_one(computer):
    older = computer.start(program=from_source(OLDER))
    assert computer.state()["version"] == "0.0.9"
    computer.act("login", on="true")

    computer.start()

    assert older.wait(30) == 0
    assert computer.state()["version"] != "0.0.9"
    assert computer.state()["login"] == "on"


def test_a_port_in_use_is_shown_even_at_login(computer):
    with socket.create_server(("127.0.0.1", computer.port)):
        page = failure(computer, "start", "--at-login")

    assert f"Port {computer.port} is in use" in page
    assert "Close that program" in page
    assert "failed to start" in computer.log.read_text()


@pytest.mark.full_only
def test_a_running_serve_is_named_as_the_cause(computer, tmp_path):
    with ServiceProcess(tmp_path) as service:
        assert "Press Ctrl+C in its window" in failure(computer, "start", "--data", service.data)
        assert "Another Tablewarden has it" in failure(computer, "start", "--port", service.port)


@pytest.mark.full_only
def test_a_damaged_file_a_wrong_setting_and_a_fault_are_shown(computer):
    assert "ZeroDivisionError" in failure(computer, program=from_source(FAULTY))
    assert "Traceback" in computer.log.read_text()

    (computer.data / "access.sqlite").write_text("<b>Not a database</b>" * 100)
    assert "access.sqlite is damaged" in failure(computer)

    computer.environment["TABLEWARDEN_PORT"] = "<b>"
    assert "&lt;b&gt;" in failure(computer)


@pytest.mark.full_only
def test_a_host_that_is_not_this_computers_is_shown(computer):
    page = failure(computer, "start", "--host", "elsewhere", program=from_source(NO_SUCH_HOST))

    assert "Leave --host out" in page


def test_the_log_keeps_only_its_newest_files(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "FILE_BYTES", 100)
    file = logs.RotatedFile(tmp_path / "tablewarden.log")
    for number in range(100):
        file.write(f"{number}: 100% of a line\n")
    file.close()

    assert len(list(tmp_path.iterdir())) == 1 + logs.OLDER_FILES
    assert max(each.stat().st_size for each in tmp_path.iterdir()) <= 100
    assert (tmp_path / "tablewarden.log").read_text().endswith("99: 100% of a line\n")
