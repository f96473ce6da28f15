"""What a ruleset is: sheets, options, commands, and reactions to the facts that all share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Generic, Literal, TypeVar

from tablewarden.rules.command import Command, Rule
from tablewarden.rules.dice import Sides
from tablewarden.rules.display import Condition, Input, Meter
from tablewarden.rules.game_system import SystemReader
from tablewarden.rules.model import Member, Purchase, Result, Roll, RollKind
from tablewarden.rules.pools import Pool
from tablewarden.rules.proposals import Group, Proposal, Task, form
from tablewarden.rules.record import Setting
from tablewarden.rules.sheets import TABLE, Currency, S, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction

Values = dict[str, Any]
AnySheet = Sheet
"""For annotations inside a class that has an attribute named `Sheet`."""
Gauge = tuple[Currency, Meter]
"""A meter, with the currency that says who may see it."""


def gauge(
    tx: Transaction, currency: Currency, who: str, most: int | None = None, *details: str
) -> Gauge:
    _, ruleset = tx.rulebook.currencies[currency.name]
    value, pools = tx.balance(currency, who), ruleset.pools_with(currency)
    return currency, Meter(
        label=currency.label,
        value=value,
        max=most,
        details=details,
        currency=currency.name,
        icon=currency.icon,
        words=pools[-1].words(value) if pools else "",
        temporary=sum(len(pool.deadlines(tx, who)) for pool in pools),
        held=sum(pool.held(tx, who) for pool in pools),
        adjustable=ruleset.is_adjustable(currency),
    )


class Ruleset(SystemReader):
    """Wherever a method takes `who`, `TABLE` stands for the table's own sheet."""

    name: str
    label: str
    summary: str
    game: str
    """The game that it suits. Set-up can tick a game's rulesets together."""
    system: str = ""
    """The id of the Foundry system that it suits, unless it suits any."""
    text: str = ""
    """Its ruleset file, if it has one."""
    replaces: Sequence[str] = ()
    rules: Sequence[Rule] = ()
    currencies: Sequence[Currency] = ()
    pools: Sequence[Pool] = ()
    dice: Sequence[Sides] = ()
    """The dice of the tests that it takes spends on."""
    under: bool = False
    rests: Sequence[Literal["short", "long"]] = ()
    """Those that it gives something for."""
    uses_clock: bool = False
    """Something in it lasts for a time on the game clock."""

    def could_ask(self, rule: Rule) -> bool:
        """Whether it makes sense for the table to have the GM approve one of its commands."""
        return rule.may == "player"

    # Sheets and options

    def sheets(self, tx: Transaction, who: str) -> list[Sheet]:
        raise NotImplementedError

    def has_sheet(self, tx: Transaction, who: str) -> bool:
        raise NotImplementedError

    def settable(self, who: str) -> Iterable[str]:
        """The fields that `write` takes."""
        raise NotImplementedError

    def write(self, tx: Transaction, who: str, values: Values) -> None:
        """Sets fields by hand, and opens the sheet if it is missing."""
        raise NotImplementedError

    def report(self, tx: Transaction, who: str) -> Values:
        """The sheet in the public vocabulary, with the fields that follow from the stored ones."""
        raise NotImplementedError

    def public_report(self, tx: Transaction, who: str) -> Values:
        """The part of the report that every player may see."""
        report = self.report(tx, who)
        public = (each for each in self.currencies_of(who) if tx.is_public(each, who))
        return {name: report[name] for currency in public for name in currency.fields}

    def currencies_of(self, who: str) -> list[Currency]:
        return [currency for currency in self.currencies if currency.of_table == (who == TABLE)]

    def pools_with(self, currency: Currency) -> list[Pool]:
        return [pool for pool in self.pools if pool.currency is currency]

    def is_adjustable(self, currency: Currency) -> bool:
        """Whether the GM has a plus and a minus for it: a pool, or a character's track."""
        return bool(self.pools_with(currency) or (currency.fields and not currency.of_table))

    def form(self, tx: Transaction, who: str) -> tuple[Input, ...]:
        """The controls that adjust the sheet."""
        raise NotImplementedError

    def options(self, tx: Transaction) -> Values:
        raise NotImplementedError

    def write_options(self, tx: Transaction, values: Values) -> None:
        raise NotImplementedError

    def options_form(self, tx: Transaction) -> tuple[Input, ...]:
        """The few that set-up asks about."""
        raise NotImplementedError

    def every_option_form(self, tx: Transaction) -> tuple[Input, ...]:
        """Empty for a ruleset whose numbers are edited in its file."""
        return ()

    # Reactions

    def on_session_start(self, tx: Transaction, present: Sequence[str]) -> None: ...

    def on_join(self, tx: Transaction, who: str) -> None:
        """A PC has come late to the game session."""

    def on_session_end(self, tx: Transaction) -> None: ...

    def on_scene_end(self, tx: Transaction) -> None: ...

    def on_round(self, tx: Transaction) -> None: ...

    def on_combat_end(self, tx: Transaction, members: Sequence[str]) -> None: ...

    def on_time(self, tx: Transaction) -> None: ...

    def on_drop(self, tx: Transaction, who: str) -> None:
        """A PC fell to 0 HP, or was marked defeated."""

    def on_rest(self, tx: Transaction, rested: Sequence[str], long: bool, first: bool) -> None:
        """Characters took a rest. Unless they are the `first`, others took it a moment ago."""

    def on_change(self, tx: Transaction, who: str) -> None:
        """A command changed this character's stats or sheets. `tx.before` has the old ones."""

    def on_undo_across_scenes(self, tx: Transaction, who: str) -> None:
        """An undo has put back part of a sheet as it was in a scene that has since ended."""

    # Rolls

    def takes(self, kind: RollKind, sides: Sides) -> bool:
        """Whether its spends and gains may concern a roll of that kind, with those first dice."""
        return False

    def is_open(self, roll: Roll) -> bool:
        return not roll.counts_hits and self.takes(roll.kind, roll.groups[0].sides)

    def may_follow(self, tx: Transaction, roll: Roll, result: Result | None) -> bool:
        """Whether to withhold it: `on_roll` would act on that result or, given none, on some."""
        return False

    def on_throw(self, tx: Transaction, roll: Roll) -> None:
        """A roll was made, and nothing has yet been judged by its dice or bought for it."""

    def on_roll(self, tx: Transaction, roll: Roll, result: Result) -> None:
        """A roll was made or, if it was withheld, revealed. `result` is as it was first made."""

    def on_repeat(self, tx: Transaction, roll: Roll) -> None:
        """The game system has made this roll as its own reroll of an earlier one."""

    def on_failed_risk(self, tx: Transaction, roll: Roll, purchase: Purchase) -> None: ...

    # What users see

    @property
    def group(self) -> Group:
        """Where its offers wait, unless they are prominent."""
        return Group(f"ruleset.{self.name}", self.label)

    def gauges(self, tx: Transaction, who: str) -> Iterable[Gauge]:
        return ()

    def cap_of(self, tx: Transaction, currency: Currency, who: str) -> int | None:
        """For points that are there to be spent, so that the review can say who sits at the cap."""
        return None

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        return ()

    def conditions(self, tx: Transaction, who: str) -> Iterable[Condition]:
        return ()

    def offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        return ()

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        return ()

    def spend_offers(self, tx: Transaction, roll: Roll) -> Iterable[Proposal]:
        """For the card of a character's latest roll."""
        return ()

    def scene_offers(self, tx: Transaction, roll: Roll) -> Iterable[Proposal]:
        """For the card of any roll of this scene."""
        return ()

    def answer_offers(self, tx: Transaction, roll: Roll) -> Iterable[Proposal]:
        """The answers to what was rolled, for a roll that is `asking`."""
        return ()

    def tasks(self, tx: Transaction, who: str) -> Iterable[Task]:
        return ()

    def combat_task(
        self, tx: Transaction, prompt: str, party: Sequence[Member], cr: float | None
    ) -> Task | None:
        """What it asks the GM after a combat. Its key and its commands name the `prompt`."""
        return None


class PythonRuleset(Ruleset, Generic[S]):
    """For rules that no file can express. It has one class for each kind of thing that it keeps."""

    Sheet: type[S]
    Table: ClassVar[type[TableSheet]]
    Options: ClassVar[type[Setting]]
    commands: ClassVar[Sequence[type[Command]]]
    setup_options: ClassVar[Sequence[str]] = ()

    def __init__(self) -> None:
        self.rules = [Rule.of(command, self.name) for command in self.commands]

    def opening(self, tx: Transaction, values: Values) -> Values:
        """Fills in a new sheet's values, where they depend on others or on options."""
        return values

    def stored(self, tx: Transaction, sheet: S | None, values: Values) -> Values:
        """Turns fields that a person set into the fields that are stored."""
        return values

    def derived(self, tx: Transaction, sheet: S) -> Values:
        return {}

    def _kind(self, who: str) -> type[S] | type[TableSheet]:
        return self.Table if who == TABLE else self.Sheet

    def sheets(self, tx: Transaction, who: str) -> list[AnySheet]:
        sheet: AnySheet | None = tx.get(self._kind(who), who)
        return [sheet] if sheet else []

    def has_sheet(self, tx: Transaction, who: str) -> bool:
        return tx.get(self._kind(who), who, "id") is not None

    def settable(self, who: str) -> Iterable[str]:
        return self._kind(who).model_fields.keys() - {"id"}

    def write(self, tx: Transaction, who: str, values: Values) -> None:
        if who == TABLE:
            tx.change(tx.the(self.Table), cause="a correction", flow="adjusted", **values)
        elif (sheet := tx.get(self.Sheet, who)) is None:
            opening = self.stored(tx, None, self.opening(tx, values))
            tx.add(self.Sheet.of(opening | {"id": who}))
        elif values:
            stored = self.stored(tx, sheet, values)
            tx.change(sheet, cause="a correction", flow="adjusted", **stored)

    def report(self, tx: Transaction, who: str) -> Values:
        if who == TABLE:
            return tx.the(self.Table).model_dump(mode="json", exclude={"id"})
        sheet = tx.the(self.Sheet, who)
        return sheet.model_dump(mode="json", exclude={"id"}) | self.derived(tx, sheet)

    def form(self, tx: Transaction, who: str) -> tuple[Input, ...]:
        return form(self._kind(who), self.report(tx, who))

    def options(self, tx: Transaction) -> Values:
        return tx.the(self.Options).model_dump(mode="json", exclude={"id"})

    def write_options(self, tx: Transaction, values: Values) -> None:
        tx.change(tx.the(self.Options), **values)

    def options_form(self, tx: Transaction) -> tuple[Input, ...]:
        controls = form(self.Options, self.options(tx))
        return tuple(c for c in controls if c.name in self.setup_options)

    def every_option_form(self, tx: Transaction) -> tuple[Input, ...]:
        return form(self.Options, self.options(tx))


def rulesets_of(tx: Transaction, character: Member) -> list[Ruleset]:
    """Those that are on, and in which a character has a sheet."""
    if not character.has_sheets:
        return []
    return [ruleset for ruleset in tx.rulebook.on if ruleset.has_sheet(tx, character.id)]


T = TypeVar("T")


def from_rulesets(
    tx: Transaction, part: Callable[[Ruleset], Iterable[T]], character: Member | None = None
) -> list[T]:
    """What each ruleset that is on, or each of a character's, adds to a view."""
    found: list[T] = []
    for ruleset in rulesets_of(tx, character) if character else tx.rulebook.on:
        try:
            found += part(ruleset)
        except Exception as error:
            tx.contain(ruleset.label, error)
    return found
