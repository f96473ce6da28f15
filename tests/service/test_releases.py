"""A module of another release: it keeps working, and a GM can have the service replace it."""

import re

import pytest

from tablewarden.service.bundle import MODULE
from tablewarden.service.installer import InstallError
from tablewarden.service.protocol import PROTOCOL
from tests.service.foundry import WORLD


def test_the_modules_code_names_this_release(service):
    source = (MODULE / "link/release.js").read_text("utf-8")

    assert re.findall(r'export const VERSION = "(.+)";', source) == [service.version]


async def test_fields_that_a_later_module_adds_are_ignored(gm, open_tab):
    tab = await open_tab()
    world = WORLD | {"added": 1}
    hello = {"protocol": PROTOCOL, "token": gm.token, "user": "gm", "world": world}
    await tab.send("hello", version="99.0.0", added=1, **hello)
    assert (await tab.next())["type"] == "welcome"

    answer = await tab.request("command", command={"do": "surges.award_party"}, added=1)
    assert answer["result"] == "ok"


@pytest.mark.parametrize("names_its_release", [True, False])
async def test_otherwise_an_unknown_field_is_a_mistake(service, gm, open_tab, names_its_release):
    tab, version = await open_tab(), service.version if names_its_release else None
    await tab.send("hello", protocol=PROTOCOL, token=gm.token, version=version, usr="gm")

    assert (await tab.next())["code"] == "malformed"


async def test_only_a_gm_installs_the_module_and_hears_why_it_failed(service, gm):
    assert "tablewarden start" in (await gm.ask("install_module"))["message"]

    def install():
        raise InstallError("There is no Foundry data.")

    service.install_module = install
    assert (await gm.ask("install_module", user="alice"))["code"] == "forbidden"
    assert "There is no Foundry data." in (await gm.ask("install_module"))["message"]


async def test_a_slow_question_that_hits_a_fault_is_answered(service, gm):
    def install():
        raise ValueError("not a zip file")

    service.install_module = install
    assert (await gm.ask("install_module"))["code"] == "internal"
