"""Only the launcher's link reaches the start page. Every request here comes from loopback."""

import json
from contextlib import closing
from urllib.parse import parse_qs

import pytest

from tablewarden.service.desktop import launcher
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tests.desktop.launcher import Computer
from tests.harness import ServiceProcess

GUARDED = [
    (route.path, None if route.method == "GET" else {"on": "true"})
    for route in launcher.ROUTES
    if route.path.startswith("/start/") and route.path != "/start/enter"
]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Computer(tmp_path_factory.mktemp("home")).with_foundry() as computer:
        computer.start()
        computer.table = Folder(computer.data).create_table("Secret campaign")
        before = computer.state()
        yield computer
        assert computer.state() == before


def issue(computer, kind, table):
    with closing(Access(Folder(computer.data))) as access:
        return access.issue(kind, table)


@pytest.mark.parametrize(("path", "form"), GUARDED)
def test_nothing_but_the_pages_key_is_let_in(running, path, form):
    """Not a table's own secrets either: a co-GM is not the owner of this computer."""
    secrets = [issue(running, kind, running.table) for kind in ("token", "cookie", "ticket")]
    secrets += [issue(running, "code", None), issue(running, "ticket", None), "", "null"]
    attempts = [{"Authorization": f"Bearer {secret}"} for secret in secrets]
    attempts += [{}, {"Cookie": f"tablewarden={running.key}"}, {"X-Forwarded-For": "127.0.0.1"}]

    for headers in attempts:
        assert running.request(path, form, Origin=running.address, **headers)[0] == 401


@pytest.mark.parametrize(("path", "form"), GUARDED)
def test_another_site_is_refused_even_with_the_key(running, path, form):
    key = {"Authorization": f"Bearer {running.key}"}
    rebound = f"rebound.example:{running.port}"

    assert running.request(path, form, Host=rebound, Origin=f"http://{rebound}", **key)[0] == 421
    for origin in ("http://localhost:30000", "https://other.example", "null"):
        status, headers, _ = running.request(path, form, Origin=origin, **key)
        assert form is None or status == 403
        assert "Access-Control-Allow-Origin" not in headers


def test_a_ticket_works_once_and_only_where_it_belongs(running):
    ours, tables = issue(running, "ticket", None), issue(running, "ticket", running.table)
    enter_table = f"/t/{running.table}/enter"

    assert "problem" in running.act("enter", ticket=tables)
    assert running.request(enter_table, {"ticket": ours}, Origin=running.address)[0] == 401
    assert (
        running.request("/start/enter", {"ticket": ours}, Origin="http://localhost:30000")[0] == 403
    )
    assert "key" in running.act("enter", ticket=ours)
    assert "problem" in running.act("enter", ticket=ours)


def test_a_tables_link_opens_that_table(running):
    link = running.act("open", table=running.table)["link"]
    (ticket,) = parse_qs(link.split("#")[1])[running.table]
    entered = running.request(
        f"/t/{running.table}/enter", {"ticket": ticket}, Origin=running.address
    )

    assert json.loads(entered[2]) == {"name": "Secret campaign"}
    assert "no such table" in running.act("open", table="../access")["problem"]


def test_the_page_itself_says_nothing_and_cannot_be_framed(running):
    _, headers, text = running.request("/start")

    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "Secret campaign" not in text
    assert str(running.home) not in text


def test_serve_has_no_start_page(computer, tmp_path):
    with ServiceProcess(tmp_path) as service:
        computer.port = service.port
        assert {computer.request(*each)[0] for each in [("/start",), *GUARDED]} == {404}
