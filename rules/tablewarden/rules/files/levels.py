"""Gains for new levels, which come only above the highest level so far, and levels that fall."""

import math
from collections.abc import Iterator

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand, FileCommand
from tablewarden.rules.files import gains
from tablewarden.rules.files.balances import FileBalances, rules_of
from tablewarden.rules.model import Character
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import NamedSheet, Points
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, Amount


class Levels(NamedSheet, record="levels"):
    """Kept for each ruleset that has a gain for a new level."""

    highest_level: Amount = 0
    confirmed_level: Amount = 0
    """The highest level that the GM has said was really reached, when the level fell from it."""
    undone_from: Amount | None = None
    """The level before a rise whose gains were undone while the sheet kept the new level."""


def levels_of(tx: Transaction, rules: FileBalances, who: str) -> Levels | None:
    return tx.get(Levels, Levels.id_of(rules.name, who))


def follow_level(tx: Transaction, rules: FileBalances, levels: Levels) -> None:
    character, highest = tx.character(levels.who), levels.highest_level
    tx.change(levels, highest_level=max(highest, character.level))
    before, old = tx.before.get(Character, character.id), tx.before.get(Levels, levels.id)
    if not (before and old and character.status == "active"):
        return
    paid_up_to = max(highest, before.level)
    if highest < character.level < old.highest_level:
        paid_up_to = highest  # A mistyped level is undone, and the right one pays.
    elif highest < old.highest_level <= character.level:
        tx.change(levels, undone_from=highest)
    elif character.level > paid_up_to:
        tx.change(levels, undone_from=None)
    _pay(tx, rules, character.id, paid_up_to, character.level)


def _pay(tx: Transaction, rules: FileBalances, who: str, old: int, new: int) -> None:
    """Notes which level gave each point, so that a mistaken level can give them back."""
    if new <= old:
        return
    had = {pool: pool.lasting(tx, who) for pool in rules.pools_of(who).values()}
    level_gains = gains.gains_at(tx, rules, "new_level")
    gains.for_character(tx, rules, level_gains, who, new - old)
    for pool, points in had.items():
        if (kept := min(pool.lasting(tx, who) - points, MAX_COUNT)) > 0:
            adds = (gain.add for gain in level_gains if gain.add and rules.pool(gain.pool) is pool)
            amounts = [rules.value_or_0(tx, who, add) for add in adds]
            # Where the cap kept only some, they are those of the first levels.
            per_level = max([math.ceil(kept / (new - old)), *amounts])
            sheet = tx.the(Points, pool.sheet_id(who))
            levels = (old + 1 + point // per_level for point in range(kept))
            tx.change(sheet, levels=(*sheet.levels, *levels)[-MAX_COUNT:])


class LevelFell(FileCommand, CharacterCommand, do="level_fell", label="A level that fell"):
    """A mistaken level gives its points back, and is earned again when it is really reached."""

    mistake: bool

    def _levels(self, tx: Transaction) -> Levels:
        character = tx.member(self.who)
        levels = tx.sheet(Levels, self.who, Levels.id_of(self.ruleset, self.who))
        if character.level >= levels.highest_level:
            raise Refusal("not_allowed", f"{character.name}’s level has not fallen.")
        return levels

    def check(self, tx: Transaction) -> None:
        self._levels(tx)

    def apply(self, tx: Transaction) -> None:
        rules, levels, character = rules_of(tx, self), self._levels(tx), tx.character(self.who)
        highest, level = levels.highest_level, character.level
        if not self.mistake:
            tx.change(levels, confirmed_level=highest)
            tx.log(self.who, f"{character.name} had really reached level {highest}", to=GM_ONLY)
            return
        tx.change(levels, highest_level=level, undone_from=None)
        tx.change(character, fell_from=0)
        mistaken, told = f"{character.name}’s level {highest} was a mistake", False
        for pool in rules.pools_of(self.who).values():
            sheet = tx.the(Points, pool.sheet_id(self.who))
            earned = tuple(each for each in sheet.levels if each <= level)
            tx.change(sheet, levels=earned)
            if (unearned := min(sheet.points, len(sheet.levels) - len(earned))) > 0:
                pool.move(tx, self.who, -unearned, "a mistaken level", "adjusted")
                pool.say(tx, self.who, f"{mistaken}, which takes back {pool.words(unearned)}")
                told = True
        if not told:
            tx.say(self.who, mistaken)
        if levels.undone_from is not None:
            _pay(tx, rules, self.who, levels.undone_from, level)


def level_tasks(tx: Transaction, rules: FileBalances, levels: Levels) -> Iterator[Task]:
    character, highest = tx.member(levels.who), levels.highest_level
    if max(character.level, levels.confirmed_level) >= highest:
        return
    answer = LevelFell(ruleset=rules.name, verb=LevelFell.do, who=character.id, mistake=True)
    pool = next(rules.pool(g.pool) for g in rules.definition.gain if g.when == "new_level")
    a_point = rules.a_point(pool)
    yield Task(
        f"level:{rules.name}",
        f"{character.name} fell from level {highest} to {character.level}",
        [
            Proposal(answer, "It was a mistake"),
            Proposal(answer.model_copy(update={"mistake": False}), "The levels were lost"),
        ],
        text=f"Unless {highest} was a mistake, no level up to it gives {a_point} again.",
    )
