"""A gain that is told in one sentence is still about each character."""

import json


async def test_the_export_lists_everyone_who_gained(campaign):
    await campaign.begin("surges")
    await campaign.do("surges.award_party")

    award = json.loads(campaign.text("json"))["chapters"][-1]["entries"][-1]

    assert award["lines"] == ["Ana and Bo each gained 1 surge."]
    assert [who["name"] for who in award["characters"]] == ["Ana", "Bo"]
