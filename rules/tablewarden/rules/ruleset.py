"""What a ruleset is: a sheet, options, commands, and reactions to the facts that all share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from tablewarden.rules.display import Condition, Input, Meter
from tablewarden.rules.model import D20, Character, Payment, Pool, Request, Setting, TableSettings
from tablewarden.rules.proposals import Proposal, Task, form
from tablewarden.rules.sheets import Currency, S, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction

Gauge = tuple[Currency, Meter]
"""A meter, with the currency that says who may see it."""

RULESETS: dict[str, "Ruleset[Any]"] = {}


def gauge(currency: Currency, sheet: Sheet, most: int | None = None, *details: str) -> Gauge:
    value = currency.balance(sheet)
    return currency, Meter(label=currency.label, value=value, max=most, details=details)


class Ruleset(Generic[S]):
    """Subclass it, override what applies, and make one instance."""

    name: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]
    game: ClassVar[str]
    """The set-up preset that turns it on."""
    replaces: ClassVar[tuple[str, ...]] = ()
    Sheet: type[S]
    Table: ClassVar[type[TableSheet] | None] = None
    Options: ClassVar[type[Setting] | None] = None

    def __init__(self) -> None:
        RULESETS[self.name] = self

    def sheet(self, tx: Transaction, who: str) -> S:
        return tx.sheet(self.Sheet, who)

    def sheets(self, tx: Transaction) -> list[S]:
        return list(tx.all(self.Sheet))

    # The sheet

    def opening(self, values: dict[str, Any]) -> dict[str, Any]:
        """Fills in starting values that depend on others."""
        return values

    def stored(self, tx: Transaction, sheet: S | None, values: dict[str, Any]) -> dict[str, Any]:
        """Turns fields that a person set into the fields that are stored."""
        return values

    def derived(self, tx: Transaction, sheet: S) -> dict[str, Any]:
        """The fields that follow from the stored ones."""
        return {}

    def report(self, tx: Transaction, sheet: S) -> dict[str, Any]:
        return sheet.model_dump(mode="json", exclude={"id"}) | self.derived(tx, sheet)

    def public_report(self, tx: Transaction, sheet: S) -> dict[str, Any]:
        """The part of the report that every player may see."""
        report = self.report(tx, sheet)
        public = (each for each in sheet.currencies if tx.is_public(each, sheet.id))
        return {name: report[name] for currency in public for name in currency.fields}

    def table_report(self, tx: Transaction) -> dict[str, Any]:
        return tx.the(self.Table).model_dump(mode="json", exclude={"id"}) if self.Table else {}

    def form(self, values: Mapping[str, Any], prefix: str) -> tuple[Input, ...]:
        """The controls that adjust a sheet, given its report."""
        return form(self.Sheet, values, prefix)

    # Reactions

    def session_started(self, tx: Transaction) -> None: ...

    def arrived(self, tx: Transaction, who: str) -> None:
        """A PC is present at this game session. Called once for each."""

    def session_ended(self, tx: Transaction) -> None: ...

    def scene_ended(self, tx: Transaction) -> None: ...

    def outlived_scene(self, tx: Transaction, sheet: S) -> None:
        """An undo has put back part of a sheet as it was in a scene that has since ended."""

    def round_began(self, tx: Transaction) -> None: ...

    def time_passed(self, tx: Transaction) -> None: ...

    def dropped(self, tx: Transaction, who: str) -> None:
        """A PC fell to 0 HP, or was marked defeated."""

    def settle(self, tx: Transaction, sheet: S) -> None:
        """A command changed this character's stats or sheets. `tx.before` has the old ones."""

    def failed(self, tx: Transaction, roll: D20) -> None:
        """A roll with this ruleset's risky boost failed."""

    def pool_revealed(self, tx: Transaction, pool: Pool) -> None: ...

    def refund(self, tx: Transaction, who: str, payment: Payment) -> None:
        """A boost that this ruleset sold was cancelled."""

    def affordable(self, tx: Transaction, request: Request) -> int:
        """As much of what a request holds as could be paid now."""
        return 0

    # What users see

    def gauges(self, tx: Transaction, sheet: S) -> Iterable[Gauge]:
        return ()

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        return ()

    def conditions(self, tx: Transaction, sheet: S) -> Iterable[Condition]:
        return ()

    def offers(self, tx: Transaction, sheet: S) -> Iterable[Proposal]:
        return ()

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        return ()

    def spend_offers(self, tx: Transaction, roll: D20) -> Iterable[Proposal]:
        """For the card of a character's latest roll."""
        return ()

    def scene_offers(self, tx: Transaction, roll: D20) -> Iterable[Proposal]:
        """For the card of any roll of this scene."""
        return ()

    def pool_offers(self, tx: Transaction, pool: Pool) -> Iterable[Proposal]:
        """For a pool that is `asking`."""
        return ()

    def card_offers(
        self, tx: Transaction, sheet: S, command: Mapping[str, Any], subject: str
    ) -> Iterable[Proposal]:
        """For a game system's own card about `subject`, which suggests a command."""
        return ()

    def tasks(self, tx: Transaction, sheet: S) -> Iterable[Task]:
        return ()


def active_rulesets(tx: Transaction) -> list[Ruleset[Any]]:
    """Those that are on."""
    return [RULESETS[name] for name in tx.the(TableSettings).rulesets]


def sheets_of(tx: Transaction, character: Character) -> Iterator[tuple[Ruleset[Any], Sheet]]:
    for ruleset in active_rulesets(tx) if character.has_sheets else ():
        if sheet := tx.get(ruleset.Sheet, character.id):
            yield ruleset, sheet


T = TypeVar("T")


def from_rulesets(tx: Transaction, part: Callable[[Ruleset[Any]], Iterable[T]]) -> list[T]:
    """What each ruleset that is on adds to a view."""
    found: list[T] = []
    for ruleset in active_rulesets(tx):
        with tx.containing(ruleset.label):
            found += part(ruleset)
    return found


def from_sheets(
    tx: Transaction, character: Character, part: Callable[[Ruleset[Any], Sheet], Iterable[T]]
) -> list[T]:
    """What each of a character's sheets adds to a view."""
    sheets = dict(sheets_of(tx, character))
    return from_rulesets(tx, lambda each: part(each, sheets[each]) if each in sheets else ())
