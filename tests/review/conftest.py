import pytest

from tests.review.tables import Campaign
from tests.service.conftest import dice, http, new_table, open_tab, service  # noqa: F401


@pytest.fixture
async def campaign(tmp_path):
    async with Campaign(tmp_path) as campaign:
        yield campaign
