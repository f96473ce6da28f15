"""Each way that connecting fails, and the step that `doctor` names. It dials loopback alone."""

import json
import socket
import time

import pytest
from click.testing import CliRunner
from websockets.sync.client import connect

from tablewarden.service.cli import doctor, main
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.storage.access import LIFETIMES
from tests.harness import ServiceProcess, tablewarden
from tests.install.proxies import DOMAIN, Caddy, Nginx, free_port

FOUNDRY = "http://localhost:30000"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with ServiceProcess(tmp_path_factory.mktemp("service")) as service:
        with connect(f"ws://{service.address}/link", origin=FOUNDRY, proxy=None) as link:
            pair = {"type": "pair", "protocol": PROTOCOL, "code": service.code, "label": "GM"}
            link.send(json.dumps(pair))
            link.recv()
        yield service


@pytest.fixture
def examine(service, tmp_path):
    """Returns what it prints, having checked that it ends with the step that should fail."""
    (tmp_path / "Data").mkdir()

    def examine(*arguments, fails=None):
        folders = ["--data", service.data, "--foundry-data", tmp_path]
        result = CliRunner().invoke(main, ["doctor", *map(str, [*folders, *arguments])])
        assert result.exit_code == bool(fails), result.output
        if fails:
            *_, failure, fix = result.output.splitlines()
            assert failure.startswith(f"FAILED  {fails}: ")
            assert fix.startswith("Fix: ")
        return result.output

    return examine


def test_a_sound_set_up_passes_every_step(examine, service, tmp_path):
    tablewarden("install-module", tmp_path, check=True)
    code = service.new_code()

    for typed in (code, code.lower()):  # The first check did not use it up.
        lines = examine("--port", service.port, "--foundry", f"{FOUNDRY}/game", "--code", typed)
        assert [line.split()[0] for line in lines.splitlines()] == ["ok"] * 6


def test_service_down(examine):
    assert "tablewarden serve" in examine(f"127.0.0.1:{free_port()}", fails="Service down")


def test_a_name_that_does_not_exist(examine, monkeypatch):
    def unknown(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert "locahost" in examine("locahost:30110", fails="Unknown host")


def test_a_name_that_the_service_does_not_know(examine, service, monkeypatch):
    lookup = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: lookup("127.0.0.1", *rest))
    address = f"http://{DOMAIN}:{service.port}"

    assert f"--url {address}" in examine(address, fails="Unknown host")


def test_mixed_content(examine, monkeypatch):
    monkeypatch.delattr(doctor, "reach")  # It must stop before dialling.
    examine(f"http://{DOMAIN}:30110", "--foundry", f"https://{DOMAIN}", fails="Mixed content")


def test_the_local_network_from_a_public_page(examine, service, tmp_path):
    examine(service.address, "--foundry", f"http://{DOMAIN}", fails="Local network")
    printed = examine(service.address, "--foundry", f"https://{DOMAIN}", "--data", tmp_path)
    assert "will ask for permission" in printed


def test_https_to_a_plain_service(examine, service):
    examine(f"wss://{service.address}", fails="HTTPS")


def test_refused_origin(examine, service):
    other = "http://127.0.0.1:30000"
    assert FOUNDRY in examine(service.address, "--foundry", other, fails="Refused origin")


def test_a_used_or_expired_code(examine, service, monkeypatch):
    examine(service.address, "--code", service.code, fails="Pairing code")

    code, later = service.new_code(), time.time() + LIFETIMES["code"]
    monkeypatch.setattr(time, "time", lambda: later)
    examine(service.address, "--code", code, fails="Pairing code")


def test_a_code_is_not_judged_by_another_folder(examine, service, tmp_path):
    printed = examine(service.address, "--code", service.code, "--data", tmp_path / "other")

    assert "Pairing: not checked" in printed
    assert not (tmp_path / "other").exists()


def test_versions_that_differ(examine, service, tmp_path, monkeypatch):
    manifest = tmp_path / "Data/modules/tablewarden/module.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"id": "tablewarden", "version": "0.0.1"}')
    assert "install-module" in examine(service.address, fails="Versions")

    monkeypatch.setattr(doctor, "PROTOCOL", PROTOCOL + 1)
    assert "speaks protocol" in examine(service.address, fails="Versions")


def test_a_proxy_that_drops_upgrades_and_a_wrong_path(examine, service, tmp_path):
    with Nginx(tmp_path) as nginx:
        nginx.start(service.port, [("proxy_set_header Upgrade $http_upgrade;", "")])
        assert "upgrades" in examine(nginx.address, fails="Websocket")
        assert "not Tablewarden" in examine(nginx.origin, fails="Service")


def test_an_untrusted_proxy_with_nothing_behind_it(examine, tmp_path, monkeypatch):
    with Caddy(tmp_path) as caddy:
        caddy.start(free_port())
        examine(caddy.address, fails="Certificate")
        monkeypatch.setenv("SSL_CERT_FILE", str(caddy.certificate))
        assert "a proxy answers (502)" in examine(caddy.address, fails="Service down")
