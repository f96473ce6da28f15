"""Starting and stopping on a GM's own computer, and the commands that go with it."""

import asyncio
import errno
import json
import os
import re
import signal
import socket
from urllib.request import urlopen

import psutil
import pytest
from aiohttp import web
from click.testing import CliRunner

from tablewarden.service.cli import main, serve
from tablewarden.service.client import Client, ServiceError, pair
from tests.harness import ServiceProcess, tablewarden
from tests.install.proxies import free_port


@pytest.fixture
def service(tmp_path):
    with ServiceProcess(tmp_path / "Zoë's 100% #1 table") as service:
        yield service


def test_it_listens_on_loopback_alone(service):
    sockets = psutil.Process(service.process.pid).net_connections()

    assert [each.laddr.ip for each in sockets] == ["127.0.0.1"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_it_stops_cleanly_with_a_client_connected(service, stop):
    token = await pair(service.code, service.address)
    async with Client.connect(token, service.address) as client:
        service.process.send_signal(stop)
        with pytest.raises(ServiceError):
            await client.until(lambda view: False)

    assert await asyncio.to_thread(service.process.wait, 20) == 0
    assert {line.get("level") for line in service.logs()} == {"info"}
    assert not list(service.data.rglob("*-wal"))


def test_a_librarys_log_lines_are_json_too(service):
    with socket.create_connection(("127.0.0.1", service.port)) as raw:
        raw.sendall(b"GET / HTTP/1.1\r\nnot a header\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    service.stop()

    assert service.logs()
    assert all({"level", "timestamp"} <= line.keys() for line in service.logs())


def test_a_busy_port_or_folder_says_what_to_do(service, tmp_path):
    port = tablewarden("serve", "--data", tmp_path / "other", "--port", service.port)
    folder = tablewarden("serve", "--data", service.data, "--port", 0)

    assert (port.returncode, folder.returncode) == (1, 1)
    assert f"such as --port {service.port + 1}" in port.stderr
    assert "--data" in folder.stderr


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (OSError(10048, "Windows: only one usage of each socket address"), "--port 30111"),
        (OSError(10013, "Windows: forbidden by its access permissions"), "--port 30111"),
        (OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address"), "Leave --host out"),
        (socket.gaierror(), "Leave --host out"),
    ],
)
def test_other_refusals_to_listen_say_what_to_do(error, advice, tmp_path, monkeypatch):
    async def refuse(_site):
        raise error

    monkeypatch.setattr(web.TCPSite, "start", refuse)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(serve, "configure_logs", lambda: None)

    assert advice in CliRunner().invoke(main, ["serve", "--data", str(tmp_path)]).stderr


def test_the_public_address_may_be_spelled_any_way(tmp_path):
    service = ServiceProcess(tmp_path, "--url", "example.com/tablewarden/")
    service.port = free_port()
    with service:
        manifest = json.load(urlopen(f"http://{service.address}/module.json"))

    assert manifest["manifest"] == "https://example.com/tablewarden/module.json"
    assert manifest["manifest"] in service.greeting
    assert "is not an address" in tablewarden("serve", "--url", "my server").stderr


async def test_a_code_opens_a_new_table_or_the_one_named(service):
    def listed():
        return json.loads(tablewarden("tables", "--data", service.data, "--json").stdout)

    assert listed() == []
    await pair(service.code, service.address, "Die Höhle")
    (first,) = listed()
    await pair(service.new_code(), service.address, "Second")
    token = await pair(service.new_code("--table", first["id"]), service.address)

    async with Client.connect(token, service.address) as client:
        assert client.table == first["id"]
    assert sorted(table["name"] for table in listed()) == ["Die Höhle", "Second"]
    assert f"{first['id']}  Die Höhle" in tablewarden("tables", "--data", service.data).stdout
    assert first["id"] in tablewarden("pair", "--data", service.data, "--table", "nope").stderr


async def test_a_hosts_only_table_gets_a_code_of_its_own(service):
    await pair(service.code, service.address, "The Vale")
    service.stop()
    service.start()

    code = re.search(r"To add a GM to The Vale, use (\S+)", service.greeting)[1]
    async with Client.connect(await pair(code, service.address), service.address) as client:
        assert client.view["table"]["name"] == "The Vale"
    printed = tablewarden("pair", "--data", service.data).stdout
    assert f"tablewarden pair --table {client.table}  # The Vale" in printed


def test_a_damaged_ledger_is_listed_with_its_fault(tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/abc.sqlite").write_text("Not a database. " * 100)
    listing = tablewarden("tables", env=os.environ | {"TABLEWARDEN_DATA": str(tmp_path)})

    assert listing.stdout.startswith("abc  abc.sqlite is damaged")
