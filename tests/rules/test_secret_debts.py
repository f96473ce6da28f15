"""A power that the GM rolled in secret changes nothing that the nova's player is offered."""

from tablewarden.rules import Viewer
from tests.rules.table import Table


def test_a_nova_who_is_taken_out_is_still_refused_a_power():
    ana = {"who": "ana", "owners": ["ana"], "set": {"flux": {"injuries": 4}}}
    table = Table({"do": "table.setup", "rulesets": ["flux"], "characters": [ana]})

    def offers():
        return [offer for menu in table.menus() for offer in menu.to(Viewer("ana"))]

    before = offers()
    assert table.do({"do": "flux.rolled", "who": "ana", "cost": 2, "secret": True}).accepted

    assert offers() == before
    assert next(offer for offer in before if offer.command["do"] == "flux.use").unavailable
