"""Sequences that random games do not reach, after which a view must still be a fresh one."""

import asyncio
import gc
from types import SimpleNamespace

import pytest

from tablewarden.rules import GM, Healing, Memo, SystemCard, Viewer, menus, offers
from tablewarden.rules.files.ruleset import FileRuleset
from tablewarden.service.views.cache import ViewCache
from tablewarden.service.views.sections import ViewContext
from tablewarden.service.views.task_cards import TaskCards
from tests.rules.table import Table
from tests.service.named_fields import UnnamedFieldError, only_named_fields  # noqa: F401

CONTEXT = ViewContext("The Vale", (), session_is_stale=False)


class Drawn:
    def __init__(self, ruleset="surges"):
        ana = {"who": "ana", "owners": ["ana"]}
        self.table = Table({"do": "table.setup", "rulesets": [ruleset], "characters": [ana]})
        self.cache = ViewCache(CONTEXT, [], TaskCards([], str))
        self.refresh()

    def do(self, do, by=GM, **fields):
        entry = self.table.do({"do": do, **fields}, by)
        assert entry.accepted, entry.message
        self.cache.on_entry(entry)

    def refresh(self, context=CONTEXT):
        return asyncio.run(self.cache.refresh(self.table.state, context, set()))

    def view(self, context=CONTEXT):
        self.refresh(context)
        return {key: part for key, (_, part) in self.cache.whole()(GM).items()}


def test_captions_follow_a_game_system_without_levels():
    drawn = Drawn()
    assert drawn.view()["character:ana"].caption == "Level 1"

    assert drawn.view(CONTEXT._replace(has_levels=False))["character:ana"].caption == ""


def test_a_card_gets_its_buttons_when_its_character_joins():
    drawn = Drawn("vitality")
    drawn.cache.hint("bo", SystemCard("m1", "bo", (Healing("Mend", 5, "daily"),)))
    drawn.refresh()

    drawn.do("character.add", who="bo")

    assert "hint:bo" in drawn.view()


def test_a_request_is_shown_whatever_its_id():
    drawn = Drawn()

    drawn.do("surges.award", Viewer("ana"), who="ana", id="*")

    assert "task:request:*:" in drawn.view()


def test_a_card_that_changes_twice_in_one_refresh_is_new_to_a_new_owner():
    drawn = Drawn()
    drawn.do("surges.award", Viewer("ana"), who="ana", id="q")
    (card,) = (key for key in drawn.view() if key.startswith("chat:"))

    drawn.do("character.update", who="ana", owners=["bo"])
    drawn.do("approve", request="q")

    was, now = drawn.refresh()(Viewer("bo"))[card]
    assert (was, now.outcome.status) == (None, "approved")


def test_a_fault_is_shown_though_it_changes_no_offer(monkeypatch):
    def form(self, tx, who):
        if who and tx.character(who, "hp").hp == 3:
            raise KeyError("a fault")
        return []

    monkeypatch.setattr(FileRuleset, "form", form)
    drawn, context = Drawn(), CONTEXT._replace(forms=True)
    drawn.refresh(context)

    drawn.do("character.update", who="ana", hp=3)

    assert any(key.startswith("task:fault:") for key in drawn.view(context))


def test_a_lasting_fault_keeps_no_old_states(monkeypatch):
    def faulty(tx, command):
        tx.character("ana")
        raise KeyError("a fault")

    monkeypatch.setattr(menus, "check", faulty)
    monkeypatch.setattr(
        "structlog.get_logger", lambda: SimpleNamespace(error=lambda *_, **__: None)
    )
    drawn = Drawn()

    def memos_after(steps):
        for hp in range(steps):
            drawn.do("character.update", who="ana", hp=hp)
            assert any(key.startswith("task:fault:") for key in drawn.view())
        gc.collect()
        return sum(type(each) is Memo for each in gc.get_objects())

    assert memos_after(2) == memos_after(6)


@pytest.mark.usefixtures("only_named_fields")
@pytest.mark.parametrize(
    "look",
    [lambda tx, who: tx.character(who, "hp").armed, lambda tx, who: tx.member(who).waiting],
)
def test_the_random_games_would_notice_a_field_that_was_not_named(monkeypatch, look):
    monkeypatch.setattr(offers, "_waiting", look)

    with pytest.raises(UnnamedFieldError, match="waiting"):
        Drawn()
