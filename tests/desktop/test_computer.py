"""What the start page does on the GM's computer: the module, the tables and Start at login."""

import json
import plistlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tablewarden.service import installer
from tablewarden.service.desktop.login import Autostart, LaunchAgent, LoginError
from tablewarden.service.storage.folder import Folder


def set_version(module, version):
    manifest = module / "module.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": version}))


def test_the_module_is_found_installed_and_kept_up_to_date(computer):
    def status():
        return computer.state()["module"]["status"]

    computer.start()
    assert status() == "no_foundry"
    assert "User Data Path" in computer.act("install")["problem"]

    moved, options = computer.home / "Mes Données", computer.foundry_data / "Config/options.json"
    module = moved / "Data/modules/tablewarden"
    (moved / "Data").mkdir(parents=True)
    options.parent.mkdir(parents=True)
    options.write_text("{")
    assert "options.json is damaged" in computer.state()["module"]["problem"]
    options.write_text(json.dumps({"dataPath": str(moved)}))
    assert status() == "missing"

    computer.act("install")
    assert status() == "current"
    flags = json.loads((module / "module.json").read_text())["flags"]
    assert flags == {"tablewarden": {"address": computer.address}}

    (module / "main.js").unlink()
    assert status() == "outdated"
    set_version(module, "0.0.10")
    assert status() == "outdated"
    set_version(module, "10.0.0")
    assert status() == "newer"
    computer.act("install")
    assert status() == "current"
    assert [each.name for each in module.parent.iterdir()] == ["tablewarden"]

    (module / "module.json").write_text("{")
    assert status() == "missing"
    assert "Move it away" in computer.act("install")["problem"]


def test_a_chosen_folder_the_tables_and_start_at_login_outlast_a_restart(computer):
    portable, folder = computer.home / "Portable Foundry", Folder(computer.data)
    (portable / "Data").mkdir(parents=True)
    first = computer.start()
    for typed in ("", "Data", "/no\0where"):
        assert "full path" in computer.act("foundry-data", folder=typed)["problem"]
    for typed in ("~", "~nobody-here/x", "/" + "long" * 100):
        assert computer.act("foundry-data", folder=typed)["problem"]
    computer.act("foundry-data", folder=f' "{portable / "Data"}" ')
    computer.act("login", on="true")
    sound, damaged = folder.create_table("<b>Die Höhle</b>"), folder.create_table("Lost")
    folder.ledger(damaged).write_text("Not a ledger" * 100)
    computer.act("quit")
    first.wait(30)

    computer.start()
    state = computer.state()
    tables = {table["id"]: table for table in state["tables"]}
    assert (state["module"]["folder"], state["login"]) == (str(portable), "on")
    assert tables[sound]["name"] == "<b>Die Höhle</b>"
    assert "damaged" in tables[damaged]["problem"]

    entry = computer.home / ".config/autostart/tablewarden.desktop"
    assert f'"start" "--at-login" "--port" "{computer.port}"\n' in entry.read_text()
    computer.act("login", on="false")
    assert not entry.exists()


def test_installations_from_two_tabs_at_once_leave_a_whole_module(tmp_path):
    with ThreadPoolExecutor(3) as tabs:
        list(tabs.map(installer.install, [tmp_path] * 6))

    assert installer.is_current(tmp_path)


@pytest.mark.parametrize("failing", ["write_bytes", "rename"])
def test_a_failed_update_leaves_the_old_module(failing, tmp_path, monkeypatch):
    real = getattr(Path, failing)

    def fail_midway(path, argument):
        if path.name in ("main.js", "new"):
            raise PermissionError
        return real(path, argument)

    installer.install(tmp_path, "http://localhost:1")
    monkeypatch.setattr(Path, failing, fail_midway)
    with pytest.raises(PermissionError):
        installer.install(tmp_path)

    assert installer.is_current(tmp_path, "http://localhost:1")
    assert [each.name for each in tmp_path.iterdir()] == ["tablewarden"]


@pytest.mark.parametrize("kind", [Autostart, LaunchAgent])
def test_a_login_item_knows_its_own_entry_from_another_copys(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    ours, other = kind(["/Zoë & co/tablewarden", "start"]), kind(["/old/tablewarden", "start"])

    assert ours.status() == "off"
    other.turn_on()
    assert ours.status() == "other"
    ours.turn_on()
    assert ours.status() == "on"
    ours.turn_off()
    ours.turn_off()
    assert ours.status() == "off"


def test_each_system_can_read_an_awkward_command():
    command = ['/a b/100%/$"\\', "start"]

    assert r'Exec="/a b/100%%/\\$\\"\\\\" "start"' in Autostart(command).entry()
    agent = plistlib.loads(LaunchAgent(command).entry().encode())
    assert (agent["ProgramArguments"], agent["RunAtLoad"]) == (command, True)


def test_a_program_that_macos_has_put_in_a_temporary_place_is_not_registered(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(LoginError, match="move it to Applications"):
        LaunchAgent(["/private/var/folders/x/AppTranslocation/1/d/Tablewarden.app"]).turn_on()
