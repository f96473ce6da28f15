"""Getting the module into Foundry: by its manifest, into the data folder, or as a zip."""

import io
import json
import os
import re
import sys
from importlib.metadata import version
from pathlib import PurePosixPath
from posixpath import normpath
from zipfile import ZipFile

import pytest

from tablewarden.service import bundle
from tablewarden.service.app import create_app
from tablewarden.service.service import Service, Settings
from tests.harness import tablewarden
from tests.install.project import ROOT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it moves the home folder")


@pytest.fixture
def foundry(tmp_path):
    folder = tmp_path / "Zoë's Foundry"
    (folder / "Data").mkdir(parents=True)
    return folder


def at_home(home):
    return os.environ | {"HOME": str(home), "XDG_DATA_HOME": str(home / ".local/share")}


def test_the_zip_holds_every_file_that_the_module_loads():
    archive = ZipFile(io.BytesIO(bundle.zipped()))
    manifest = json.loads(archive.read("module.json"))
    needed = {
        *manifest["esmodules"],
        *(style["src"] for style in manifest["styles"]),
        *(language["path"] for language in manifest["languages"]),
    }
    for name in archive.namelist():
        imports = re.findall(
            r'(?m)(?:^import .*|^} from |await import\()"(\.\S+)"', archive.read(name).decode()
        )
        needed |= {normpath(PurePosixPath(name).parent / each) for each in imports}

    assert len(needed) > 20
    assert needed <= set(archive.namelist())
    assert manifest["version"] == version("tablewarden")
    assert {file.external_attr >> 16 & 0o777 for file in archive.infolist()} == {0o644}


@pytest.mark.parametrize(
    ("name", "package", "source"),
    [
        ("preact", "preact", "dist/preact.mjs"),
        ("signals", "@preact/signals-core", "dist/signals-core.mjs"),
    ],
)
def test_a_vendored_library_is_the_declared_package_with_its_licence(name, package, source):
    archive = ZipFile(io.BytesIO(bundle.zipped()))
    installed = ROOT / "node_modules" / package
    declared = json.loads((ROOT / "package.json").read_bytes())["devDependencies"][package]

    assert json.loads((installed / "package.json").read_bytes())["version"] == declared
    for ours, theirs in {f"{name}.js": source, f"{name}.LICENSE": "LICENSE"}.items():
        assert archive.read(f"vendor/{ours}") == (installed / theirs).read_bytes(), "npm run vendor"


@pytest.mark.parametrize("host", ["localhost:30110", "192.168.1.20:8000", "[::1]:30110"])
async def test_the_manifest_names_the_address_that_was_asked(aiohttp_client, tmp_path, host):
    http = await aiohttp_client(create_app(Service(Settings(tmp_path))))
    manifest = await (await http.get("/module.json?fresh=1", headers={"Host": host})).json()

    assert manifest["manifest"] == f"http://{host}/module.json"
    assert manifest["download"] == f"http://{host}/module.zip"


@pytest.mark.parametrize("inside", ["", "Data", "Data/modules"])
def test_any_folder_on_the_way_to_the_modules_will_do(foundry, inside):
    assert tablewarden("install-module", foundry / inside).returncode == 0
    assert (foundry / "Data/modules/tablewarden/main.js").exists()


@linux_only
@pytest.mark.parametrize("usual", [".local/share/FoundryVTT", "FoundryVTT"])
def test_it_finds_the_usual_folder(tmp_path, usual):
    (tmp_path / usual / "Data").mkdir(parents=True)
    tablewarden("install-module", env=at_home(tmp_path), check=True)

    assert (tmp_path / usual / "Data/modules/tablewarden/main.js").exists()


@linux_only
def test_it_follows_data_that_was_moved(tmp_path, foundry):
    old = tmp_path / ".local/share/FoundryVTT"
    (old / "Data").mkdir(parents=True)
    (old / "Config").mkdir()
    (old / "Config/options.json").write_text(json.dumps({"dataPath": str(foundry)}), "utf-8-sig")
    tablewarden("install-module", env=at_home(tmp_path), check=True)

    assert (foundry / "Data/modules/tablewarden/main.js").exists()
    assert not (old / "Data/modules").exists()


def test_a_folder_that_is_not_foundrys_is_left_alone(tmp_path):
    done = tablewarden("install-module", tmp_path)

    assert done.returncode == 1
    assert "User Data Path" in done.stderr
    assert not list(tmp_path.iterdir())


def test_an_update_leaves_no_file_of_the_old_version(foundry):
    tablewarden("install-module", foundry, check=True)
    stale = foundry / "Data/modules/tablewarden/stale.js"
    stale.touch()
    tablewarden("install-module", foundry, check=True)

    assert not stale.exists()
    assert stale.with_name("main.js").exists()


def test_something_else_by_the_modules_name_is_kept(foundry):
    notes = foundry / "Data/modules/tablewarden/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.touch()

    assert "Move it away" in tablewarden("install-module", foundry).stderr
    assert notes.exists()


def test_the_zip_for_a_host_names_no_address(tmp_path):
    tablewarden("install-module", "--zip", tmp_path / "módulo.zip", check=True)
    manifest = json.loads(ZipFile(tmp_path / "módulo.zip").read("module.json"))

    assert manifest["id"] == "tablewarden"
    assert not manifest.keys() & {"manifest", "download"}
