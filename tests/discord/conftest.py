import pytest

from tablewarden.service.discord import client, sender, worker
from tests.discord.mock import Discord, sessions_to
from tests.discord.site import Site


@pytest.fixture(autouse=True)
def discord(monkeypatch):
    """Every test here has the mock in Discord's place, whether it asks for it or not."""
    with Discord() as mock:
        monkeypatch.setattr(client, "new_session", sessions_to(mock.port))
        monkeypatch.setattr(sender, "FIRST_WAIT", 0.02)
        monkeypatch.setattr(sender, "LONGEST_WAIT", 0.1)
        monkeypatch.setattr(worker, "CLOSING_SECONDS", 0.2)
        yield mock
    assert not mock.faults


@pytest.fixture
async def site(tmp_path, aiohttp_client):
    site = Site(tmp_path, aiohttp_client)
    await site.start()
    yield site
    await site.stop()


@pytest.fixture
async def hook(site, discord):
    """The players' channel of a table in play, which gets its spends and awards."""
    await site.begin("surges")
    hook = discord.new_hook()
    await site.connect(hook)
    await site.choose(play=True)
    return hook
