"""The command line and the module read an address alike."""

import json

import pytest
from yarl import URL

from tablewarden.service.address import is_local, parse_address
from tablewarden.service.bundle import MODULE
from tablewarden.service.client import link_url
from tests.install.project import run

SPELLINGS = {
    "localhost:30110": "ws://localhost:30110/link",
    " LOCALHOST:30110/ ": "ws://localhost:30110/link",
    "http://localhost:30110/module.json": "ws://localhost:30110/link",
    "ws://127.0.0.1:30110/link": "ws://127.0.0.1:30110/link",
    "[::1]:30110": "ws://[::1]:30110/link",
    "192.168.1.20:30110": "ws://192.168.1.20:30110/link",
    "gm-pc:30110": "ws://gm-pc:30110/link",
    "example.com/tablewarden": "wss://example.com/tablewarden/link",
    "example.com:443": "wss://example.com/link",
    "http://example.com:30110": "ws://example.com:30110/link",
    "HTTPS://Example.com/tablewarden/": "wss://example.com/tablewarden/link",
    "wss://example.com/tablewarden/link/": "wss://example.com/tablewarden/link",
    "https://example.com:443/tablewarden?from=chat#top": "wss://example.com/tablewarden/link",
}
NONSENSE = ["", "my computer", "ftp://example.com", "localhost:port", "localhost:99999", "http://"]


@pytest.mark.parametrize(("typed", "link"), SPELLINGS.items())
def test_a_spelling_leads_to_the_link(typed, link):
    assert link_url(typed) == link


@pytest.mark.parametrize("typed", NONSENSE)
def test_nonsense_gets_an_example(typed):
    with pytest.raises(ValueError, match="like localhost:30110"):
        parse_address(typed)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_module_agrees(scheme):
    script = f"""
        import {{ isLocal, parseAddress }} from "{(MODULE / "link/address.js").as_uri()}";
        const read = {json.dumps([*SPELLINGS, *NONSENSE])}.map((a) => parseAddress(a, "{scheme}:"));
        console.log(JSON.stringify(read.map((a) => a && [a, isLocal(new URL(a).hostname)])));
    """
    ours = [parse_address(typed, URL(f"{scheme}://foundry.example")) for typed in SPELLINGS]

    assert json.loads(run("node", "--input-type=module", "--eval", script)) == [
        *([f"{url}/", is_local(url)] for url in ours),
        *(None for _ in NONSENSE),
    ]
