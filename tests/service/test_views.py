"""Views are kept up to date piece by piece. They must still be what a fresh drawing gives."""

import asyncio
import random

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pydantic_core import to_jsonable_python

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.model import TableSettings
from tablewarden.service.views.address import addressed
from tablewarden.service.views.cache import ViewCache
from tablewarden.service.views.sections import ViewContext
from tests.rules import strategies
from tests.rules.table import Table, filled_in
from tests.service.named_fields import only_named_fields  # noqa: F401

CONTEXT = ViewContext("The Vale", (), session_is_stale=False)
VIEWERS = (GM, *map(Viewer, strategies.PCS), Viewer("stranger"))


def refreshed(cache, table):
    return asyncio.run(cache.refresh(table.state, CONTEXT, set()))


def with_patches(view, sent):
    """As docs/protocol.md tells a client to."""
    for key, patch in sent["patches"].items():
        part = view[key] = view[key] | patch.get("", {})
        for items, id in (("offers", "key"), ("meters", "currency")):
            if items in part:
                part[items] = [each | patch.get(each[id], {}) for each in part[items]]
    return {key: part for key, part in (view | sent["parts"]).items() if part}


def fresh(table):
    """With no section drawn for one viewer and reused for another."""
    cache = ViewCache(CONTEXT, table.history)
    refreshed(cache, table)
    assert not cache._faults
    sections = [built.value for built in cache._built.values()]
    return {v: {k: p for section in sections for k, p in section._draw(v).items()} for v in VIEWERS}


@pytest.mark.usefixtures("only_named_fields")
def test_patches_add_up_to_a_fresh_view(full):
    @settings(
        max_examples=100 if full else 8,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(setup=strategies.setups(), data=st.data(), seed=st.integers())
    def check(setup, data, seed):
        play_and_compare(setup, data, seed)

    check()


def play_and_compare(setup, data, seed):
    table, cache, chance = Table(setup), ViewCache(CONTEXT, []), random.Random(seed)
    views = {viewer: {} for viewer in VIEWERS}
    patched = {viewer: {} for viewer in VIEWERS}
    for step in range(30):
        cache.on_entry(table.history[-1])
        changes = refreshed(cache, table)
        for viewer, view in views.items():
            changed = {key: new for key, (_, new) in changes(viewer).items()}
            views[viewer] = {key: part for key, part in (view | changed).items() if part}
            for sent in addressed([(viewer, False, changes(viewer))], patching=True):
                patched[viewer] = with_patches(patched[viewer], to_jsonable_python(sent))
            assert patched[viewer] == to_jsonable_python(views[viewer])
        assert views == fresh(table)

        on = table.state.the(TableSettings).rulesets
        offers = [o for part in views[GM].values() for o in getattr(part, "offers", ())]
        groups = filter(None, strategies.names(on))  # An undo may have turned every ruleset off.
        do = chance.choice(["roll.d20", "combat.round", *map(chance.choice, groups)])
        command = data.draw(strategies.command(do, on))
        if do == "roll.d20":
            command["id"] = f"m{step}.0"
        table.do(chance.choice([command, filled_in(chance.choice(offers))]) if offers else command)


def test_a_refusal_can_be_overridden_once():
    ana = {"who": "ana", "owners": ["ana"], "set": {"hero": {"points": 5}}}
    table = Table({"do": "table.setup", "rulesets": ["hero"], "characters": [ana]})
    table.do({"do": "combat.round", "round": 1})
    for _ in range(2):
        refused = table.do({"do": "hero.extra_action", "who": "ana"}, Viewer("ana"))

    (offer,) = fresh(table)[GM][f"entry:{refused.number}"].offers
    assert table.do(offer.command).accepted

    assert fresh(table)[GM][f"entry:{refused.number}"].offers == ()
