"""What a ruleset is: a sheet, options, commands, and reactions to the facts that all share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from tablewarden.rules.core.play import Play
from tablewarden.rules.core.proposals import Proposal, Task, form
from tablewarden.rules.core.records import D20, Character, House, Payment, Pool, Request, Setting
from tablewarden.rules.core.sheets import Currency, S, Sheet, TableSheet
from tablewarden.rules.display import Condition, Input, Meter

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

    def sheet(self, play: Play, who: str) -> S:
        return play.sheet(self.Sheet, who)

    def sheets(self, play: Play) -> list[S]:
        return list(play.all(self.Sheet))

    # The sheet

    def opening(self, values: dict[str, Any]) -> dict[str, Any]:
        """Fills in starting values that depend on others."""
        return values

    def stored(self, play: Play, sheet: S | None, values: dict[str, Any]) -> dict[str, Any]:
        """Turns fields that a person set into the fields that are stored."""
        return values

    def derived(self, play: Play, sheet: S) -> dict[str, Any]:
        """The fields that follow from the stored ones."""
        return {}

    def report(self, play: Play, sheet: S) -> dict[str, Any]:
        return sheet.model_dump(mode="json", exclude={"id"}) | self.derived(play, sheet)

    def public_report(self, play: Play, sheet: S) -> dict[str, Any]:
        """The part of the report that every player may see."""
        report = self.report(play, sheet)
        public = (each for each in sheet.currencies if play.is_public(each, sheet.id))
        return {name: report[name] for currency in public for name in currency.fields}

    def table_report(self, play: Play) -> dict[str, Any]:
        return play.the(self.Table).model_dump(mode="json", exclude={"id"}) if self.Table else {}

    def form(self, values: Mapping[str, Any], prefix: str) -> tuple[Input, ...]:
        """The controls that adjust a sheet, given its report."""
        return form(self.Sheet, values, prefix)

    # Reactions

    def session_started(self, play: Play) -> None: ...

    def arrived(self, play: Play, who: str) -> None:
        """A PC is present at this game session. Called once for each."""

    def session_ended(self, play: Play) -> None: ...

    def scene_ended(self, play: Play) -> None: ...

    def outlived_scene(self, play: Play, sheet: S) -> None:
        """An undo has put back part of a sheet as it was in a scene that has since ended."""

    def round_began(self, play: Play) -> None: ...

    def time_passed(self, play: Play) -> None: ...

    def dropped(self, play: Play, who: str) -> None:
        """A PC fell to 0 HP, or was marked defeated."""

    def settle(self, play: Play, sheet: S) -> None:
        """A command changed this character's stats or sheets. `play.before` has the old ones."""

    def failed(self, play: Play, roll: D20) -> None:
        """A roll with this ruleset's risky boost failed."""

    def pool_revealed(self, play: Play, pool: Pool) -> None: ...

    def refund(self, play: Play, who: str, payment: Payment) -> None:
        """A boost that this ruleset sold was cancelled."""

    def affordable(self, play: Play, request: Request) -> int:
        """As much of what a request holds as could be paid now."""
        return 0

    # What users see

    def gauges(self, play: Play, sheet: S) -> Iterable[Gauge]:
        return ()

    def table_gauges(self, play: Play) -> Iterable[Gauge]:
        return ()

    def conditions(self, play: Play, sheet: S) -> Iterable[Condition]:
        return ()

    def offers(self, play: Play, sheet: S) -> Iterable[Proposal]:
        return ()

    def table_offers(self, play: Play) -> Iterable[Proposal]:
        return ()

    def spend_offers(self, play: Play, roll: D20) -> Iterable[Proposal]:
        """For the card of a character's latest roll."""
        return ()

    def scene_offers(self, play: Play, roll: D20) -> Iterable[Proposal]:
        """For the card of any roll of this scene."""
        return ()

    def pool_offers(self, play: Play, pool: Pool) -> Iterable[Proposal]:
        """For a pool that is `asking`."""
        return ()

    def card_offers(
        self, play: Play, sheet: S, command: Mapping[str, Any], subject: str
    ) -> Iterable[Proposal]:
        """For a game system's own card about `subject`, which suggests a command."""
        return ()

    def tasks(self, play: Play, sheet: S) -> Iterable[Task]:
        return ()


def rulesets(play: Play) -> list[Ruleset[Any]]:
    """Those that are on."""
    return [RULESETS[name] for name in play.the(House).rulesets]


def sheets_of(play: Play, character: Character) -> Iterator[tuple[Ruleset[Any], Sheet]]:
    for ruleset in rulesets(play) if character.has_sheets else ():
        if sheet := play.get(ruleset.Sheet, character.id):
            yield ruleset, sheet


T = TypeVar("T")


def from_rulesets(play: Play, part: Callable[[Ruleset[Any]], Iterable[T]]) -> list[T]:
    """What each ruleset that is on adds to a view."""
    found: list[T] = []
    for ruleset in rulesets(play):
        with play.containing(ruleset.label):
            found += part(ruleset)
    return found


def from_sheets(
    play: Play, character: Character, part: Callable[[Ruleset[Any], Sheet], Iterable[T]]
) -> list[T]:
    """What each of a character's sheets adds to a view."""
    sheets = dict(sheets_of(play, character))
    return from_rulesets(play, lambda each: part(each, sheets[each]) if each in sheets else ())
