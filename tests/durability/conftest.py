import pytest
from click.testing import CliRunner

from tablewarden.service.cli import main
from tests.durability.evening import Evening
from tests.service.conftest import dice, http, new_link, service  # noqa: F401


@pytest.fixture(scope="session")
def played_once():
    return {}


@pytest.fixture
async def played(service, new_link, played_once):  # noqa: F811
    """The closed ledger of a short evening, with a snapshot and entries after it."""
    if not played_once:
        evening = Evening(await new_link("surges"), seed=1)
        await evening.play(25)
        await evening.link.close()
        await service.registry.close()
        table = evening.link.table
        played_once.update(table=table, data=service.folder.ledger(table).read_bytes())
    (path := service.folder.ledger(played_once["table"])).write_bytes(played_once["data"])
    return path


@pytest.fixture
def cli(tmp_path):
    """Runs a command on the test's data folder."""

    def cli(*arguments):
        words = [*map(str, arguments), "--data", str(tmp_path)]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return cli
