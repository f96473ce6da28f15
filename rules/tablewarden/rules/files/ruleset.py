"""A ruleset file in play: its commands, what it reacts to, and what users see of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from tablewarden.rules.command import FileCommand, May, Rule
from tablewarden.rules.definition import Definition
from tablewarden.rules.dice import Sides
from tablewarden.rules.files import bindings, dying, gains, roll_spends
from tablewarden.rules.files.awards import Award, AwardParty, Bargain, Give
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.files.buttons import Buttons
from tablewarden.rules.files.effects import EFFECTS
from tablewarden.rules.files.goals import WriteGoals, goal_proposals
from tablewarden.rules.files.levels import LevelFell, Levels, follow_level, level_tasks, levels_of
from tablewarden.rules.files.plans import name_of
from tablewarden.rules.files.spends import spends_by_command
from tablewarden.rules.model import Purchase, Result, Roll, RollKind
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, Values
from tablewarden.rules.sheets import TABLE, Currency, Points, Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import capitalised, titled


class FileRuleset(FileBalances):
    """A subclass is a `built_in`, which adds commands that are written in Python."""

    commands: ClassVar[Sequence[type[FileCommand]]] = ()
    needs_options: ClassVar[Sequence[str]] = ()

    def __init__(self, definition: Definition, text: str) -> None:
        """Raises a `Refusal` if the file does not suit its `built_in`."""
        super().__init__(definition, text)
        conditions = [gain.condition for gain in definition.gain]
        conditions += [spend.condition for spend in definition.spend.values()]
        self._takes_damage = any("damage" in condition.kind for condition in conditions)
        moments = {gain.when for gain in definition.gain}
        self._follows_levels = "new_level" in moments
        self.rests = [rest for rest in ("short", "long") if f"{rest}_rest" in moments]
        self.uses_clock = any(pool.temporary for pool in self.pools)
        self.rules = [*self._spend_rules(), *self._other_rules()]
        self._check_built_in()
        self._buttons = Buttons(self)

    def _spend_rules(self) -> Iterator[Rule]:
        """Spends that share a command are listed as the first of them."""
        for verb, sharing in spends_by_command(self).items():
            id, spend = next(iter(sharing.items()))
            model, label = EFFECTS[spend.effect], spend.listed_as or name_of(id, spend)
            may: May = "gm" if self.pool(spend.pool).holder == "gm" else "player"
            terms = model.terms or (("cost", "share") if spend.approval and spend.reprice else ())
            yield Rule(f"{self.name}.{verb}", model, label, may, terms, self.name)

    def _other_rules(self) -> Iterator[Rule]:
        for id, bargain in self.definition.bargain.items():
            label = bargain.name or titled(id)
            yield Rule(f"{self.name}.{id}", Bargain, label, "gm", ruleset=self.name)
        only = self.pools[0] if len(self.pools) == 1 else None
        one, a_point = (only.one, self.a_point(only)) if only else (self.label, self.label)
        yield Rule.of(Award, self.name)._replace(label=f"{capitalised(one)} award")
        yield Rule.of(AwardParty, self.name)._replace(label=f"Award the party {a_point}")
        yield Rule.of(Give, self.name)._replace(label=f"Give {a_point}")
        yield from (Rule.of(command, self.name) for command in self.commands)
        if any(pool.personal for pool in self.definition.pool.values()):
            yield Rule.of(WriteGoals, self.name)
        if self._follows_levels:
            yield Rule.of(LevelFell, self.name)

    def _check_built_in(self) -> None:
        built_in, definition = f'built_in = "{self.definition.built_in}"', self.definition
        for option in self.needs_options:
            if option not in definition.option:
                raise Refusal(
                    "invalid", f"option.{option}: it is missing, and {built_in} needs it."
                )
        if definition.built_in and self.by_id[self.detailed or ""].holder != "pc":
            raise Refusal("invalid", f'pool.{self.detailed}.holder: {built_in} needs "pc".')
        names = [rule.name for rule in self.rules]
        if twice := [name for name in names if names.count(name) > 1]:
            raise Refusal("invalid", f"spend: {built_in} has a command “{twice[0]}” already.")

    def could_ask(self, rule: Rule) -> bool:
        if rule.model is Give:
            return any(pool.gifts for pool in self.definition.pool.values())
        spends = spends_by_command(self).get(rule.verb, {}).values()
        always_asks = bool(spends) and all(spend.approval for spend in spends)
        return super().could_ask(rule) and not always_asks and rule.model is not WriteGoals

    # Sheets

    def _levels(self, tx: Transaction, who: str) -> Levels | None:
        return levels_of(tx, self, who) if who and self._follows_levels else None

    def sheets(self, tx: Transaction, who: str) -> list[Sheet]:
        levels = self._levels(tx, who)
        return [*super().sheets(tx, who), *([levels] if levels else [])]

    def write(self, tx: Transaction, who: str, values: Values) -> None:
        super().write(tx, who, values)
        if who and self._follows_levels and not self._levels(tx, who):
            character = tx.character(who)
            highest = max(character.level, character.fell_from)
            tx.add(Levels.new(self.name, who, highest_level=highest))

    # Reactions

    def on_session_start(self, tx: Transaction, present: Sequence[str]) -> None:
        gains.for_table(tx, self, "session_start", present)

    def on_join(self, tx: Transaction, who: str) -> None:
        gains.for_latecomer(tx, self, who)

    def on_session_end(self, tx: Transaction) -> None:
        gains.for_table(tx, self, "session_end")

    def on_scene_end(self, tx: Transaction) -> None:
        self._expire(tx, tx.all(Points), scene_ended=True)
        gains.for_table(tx, self, "scene_end")

    def on_combat_end(self, tx: Transaction, members: Sequence[str]) -> None:
        gains.for_table(tx, self, "combat_end", members)

    def on_time(self, tx: Transaction) -> None:
        self._expire(tx, tx.all(Points))

    def on_drop(self, tx: Transaction, who: str) -> None:
        gains.for_character(tx, self, gains.gains_at(tx, self, "dropped"), who)

    def on_rest(self, tx: Transaction, rested: Sequence[str], long: bool, first: bool) -> None:
        gains.for_rest(tx, self, "long_rest" if long else "short_rest", rested, first)

    def on_change(self, tx: Transaction, who: str) -> None:
        self._expire(tx, self.sheets(tx, who))  # An undo may bring back a point whose time is up.
        dying.follow_hp(tx, who)
        if levels := self._levels(tx, who):
            follow_level(tx, self, levels)

    def on_undo_across_scenes(self, tx: Transaction, who: str) -> None:
        for sheet in self.sheets(tx, who):
            before = tx.before.get(Points, sheet.id)
            if isinstance(sheet, Points) and before and sheet.deadlines != before.deadlines:
                self._expire(tx, [sheet], scene_ended=True)

    def _expire(self, tx: Transaction, sheets: Iterable[Sheet], scene_ended: bool = False) -> None:
        for sheet in [each for each in sheets if isinstance(each, Points) and each.deadlines]:
            for pool in self.pools:
                if pool.sheet_id(sheet.who) == sheet.id:
                    pool.expire(tx, sheet.who, scene_ended)

    # Rolls

    def takes(self, kind: RollKind, sides: Sides) -> bool:
        return self._takes_damage if kind == "damage" else sides in self.dice

    def may_follow(self, tx: Transaction, roll: Roll, result: Result | None) -> bool:
        return bool(gains.earned_by(tx, self, roll, result))

    def on_roll(self, tx: Transaction, roll: Roll, result: Result) -> None:
        gains.for_character(tx, self, gains.earned_by(tx, self, roll, result), roll.who)

    def on_repeat(self, tx: Transaction, roll: Roll) -> None:
        bindings.count_as_rerolled(tx, self, roll)

    def on_failed_risk(self, tx: Transaction, roll: Roll, purchase: Purchase) -> None:
        roll_spends.on_failed_risk(tx, self, roll, purchase)

    # What users see

    def gauges(self, tx: Transaction, who: str) -> Iterable[Gauge]:
        return self._buttons.gauges(tx, who)

    def cap_of(self, tx: Transaction, currency: Currency, who: str) -> int | None:
        spent = {self.pool(spend.pool) for spend in self.definition.spend.values()}
        pool = next((pool for pool in spent if pool.currency is currency), None)
        if not (pool and who) or self.section(pool).flag:
            return None
        return self.cap(tx, pool, who) if self.has_sheet(tx, who) else 0

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        return self._buttons.gauges(tx, TABLE)

    def offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        yield from self._buttons.spends(tx, who)
        yield from self.built_in_offers(tx, who)
        yield from goal_proposals(tx, self, who)
        yield from self._buttons.awards(tx, who)

    def built_in_offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        return ()

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        yield from self._buttons.spends(tx, TABLE)
        yield from self._buttons.table_awards(tx)

    def spend_offers(self, tx: Transaction, roll: Roll) -> Iterable[Proposal]:
        return self._buttons.on_roll(tx, roll) if self.is_open(roll) else ()

    def scene_offers(self, tx: Transaction, roll: Roll) -> Iterable[Proposal]:
        return self._buttons.gm_on_roll(tx, roll) if self.is_open(roll) else ()

    def tasks(self, tx: Transaction, who: str) -> Iterable[Task]:
        yield from bindings.raise_tasks(tx, self, who)
        yield from dying.dying_tasks(tx, who, self._buttons.spends(tx, who))
        if levels := self._levels(tx, who):
            yield from level_tasks(tx, self, levels)
