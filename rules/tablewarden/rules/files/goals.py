"""Goals: a character's own words for a pool's `personal` reasons, such as their aspirations."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, FileCommand
from tablewarden.rules.display import Input
from tablewarden.rules.files.awards import Award
from tablewarden.rules.files.balances import FileBalances, rules_of
from tablewarden.rules.pools import Pool
from tablewarden.rules.proposals import Proposal
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import NamedSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id, Name
from tablewarden.rules.words import series, titled, unknown

MAX_GOALS = 10
"""For each reason."""

Lists = dict[str, Annotated[tuple[Name, ...], Field(max_length=MAX_GOALS)]]
"""By reason."""


class Goals(NamedSheet, record="goals"):
    """No report has them, since every browser can read an actor's mirror."""

    lists: Lists = {}


def _goals(tx: Transaction, pool: Pool, who: str) -> Goals:
    return tx.get(Goals, pool.sheet_id(who)) or Goals.new(pool.name, who)


class WriteGoals(FileCommand, CharacterCommand, do="goals", may="player", label="Edit goals"):
    pool: Id | None = None
    goals: Lists = {}

    def check(self, tx: Transaction) -> None:
        rules = rules_of(tx, self)
        pool = rules.pool(self.pool)
        pool.check_in_play(tx, self.who)
        personal = rules.section(pool).personal
        if others := self.goals.keys() - personal.keys():
            raise Refusal("invalid", f"goals: {unknown('personal reason', min(others), personal)}")

    def apply(self, tx: Transaction) -> None:
        rules, character = rules_of(tx, self), tx.character(self.who)
        pool = rules.pool(self.pool)
        old = _goals(tx, pool, self.who)
        for reason, typed in self.goals.items():
            goals = tuple(dict.fromkeys(typed))
            if goals != old.lists.get(reason, ()):
                sheet = tx.get(Goals, old.id) or tx.add(old)
                tx.change(sheet, lists=sheet.lists | {reason: goals})
                heading = rules.section(pool).personal[reason]
                quoted = series(f"“{goal}”" for goal in goals) if goals else "none"
                tx.log(self.who, f"{heading} of {character.name}: {quoted}", to=character.private)


def goal_proposals(tx: Transaction, rules: FileBalances, who: str) -> Iterator[Proposal]:
    """A button that claims each goal, and the form that edits them."""
    for pool in rules.pools:
        section = rules.section(pool)
        if not section.personal:
            continue
        lists = _goals(tx, pool, who).lists
        fields = {"ruleset": rules.name, "who": who, "pool": rules.id_if_needed(pool)}
        for reason in section.personal:
            for goal in lists.get(reason, ()):
                award = Award(verb=Award.do, reason=reason, goal=goal, **fields)
                claim = Proposal(award, f"{titled(reason)}: {goal}", group=rules.group, icon="flag")
                yield replace(claim, only="player", prominent=True)
                yield replace(claim, only="gm")
        yield Proposal(
            WriteGoals(verb=WriteGoals.do, **fields),
            f"Edit {series(heading.lower() for heading in section.personal.values())}",
            controls=partial(_controls, headings=section.personal, pool=pool, who=who),
            hint=f"Only the GM and {tx.name(who)}’s player see these.",
            group=rules.group,
        )


def _controls(tx: Transaction, headings: dict[str, str], pool: Pool, who: str) -> Iterator[Input]:
    lists = _goals(tx, pool, who).lists
    for reason, heading in headings.items():
        label, goals = f"{heading}, one a line", lists.get(reason, ())
        yield Input(name=f"goals.{reason}", label=label, type="lines", value=[*goals])
