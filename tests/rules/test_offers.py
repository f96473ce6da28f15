import pytest

from tablewarden.rules.core.ruleset import RULESETS
from tablewarden.rules.sight import Viewer
from tablewarden.rules.values import MAX_NUMBER
from tests.rules.table import Table

ANA = Viewer("ana")


def heroes(*names):
    characters = [{"who": id, "name": name, "owners": ["ana"]} for id, name in names]
    return Table({"do": "table.setup", "rulesets": ["hero"], "characters": characters})


def test_namesakes_get_offers_with_different_keys():
    table = heroes(("ana", "Ana"), ("left", "Twin"), ("right", "Twin"))
    table.do({"do": "roll.d20", "who": "ana", "faces": [5]})

    aid = [offer for offer in table.menus()[-1].to(ANA) if offer.label == "+2 from Twin"]

    assert len({offer.key for offer in aid}) == len(aid) == 2


def test_a_pause_closes_every_offer_to_players():
    table = heroes(("ana", "Ana"))
    table.do({"do": "table.pause"})

    reasons = {offer.unavailable for menu in table.menus() for offer in menu.to(ANA)}

    assert reasons == {"The GM has paused Tablewarden."}


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("level", [0, 2_024, MAX_NUMBER])
def test_a_mistyped_level_leaves_the_offers_standing(ruleset, level):
    ana = {"who": "ana", "owners": ["ana"], "level": level}
    table = Table({"do": "table.setup", "rulesets": [ruleset], "characters": [ana]})

    assert all(menu.for_gm for menu in table.menus())
