"""pf1 raises XP that is written as 0 to the minimum of the character's level."""

import pytest

from tablewarden.service.protocol.world import Actor
from tablewarden.service.systems import profile_for

PF1 = profile_for("pf1")


def character(level, xp):
    values = {"system.details.level.value": level, "system.details.xp.value": xp}
    return Actor(uuid="Actor.a", name="Ana", type="character", values=values)


@pytest.mark.parametrize(("level", "floor"), [(1, 0), (5, 1)])
def test_the_last_xp_is_left_on_the_sheet_and_cannot_be_spent_again(level, floor):
    assert PF1.delta(character(level, 3), "xp", -3).floor == floor
    assert PF1.stats(character(level, floor))["xp"] == 0
    assert PF1.stats(character(level, floor + 1))["xp"] == floor + 1
