"""A ruleset file's pools and options, and the sheets that hold them."""

from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from tablewarden.rules.command import FileCommand
from tablewarden.rules.commands import notices
from tablewarden.rules.definition import Definition
from tablewarden.rules.display import Input
from tablewarden.rules.file_sections import LimitSection, PoolSection
from tablewarden.rules.formulas import Formula, FormulaError
from tablewarden.rules.limits import Limit
from tablewarden.rules.model import OptionValues
from tablewarden.rules.pools import Pool, SheetField
from tablewarden.rules.refusals import Misspelt, Refusal, invalid
from tablewarden.rules.ruleset import Ruleset, Values
from tablewarden.rules.sheets import TABLE, Binding, Currency, Points, Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, MAX_NUMBER
from tablewarden.rules.words import listed, titled, unknown, with_article

CURRENCY_NAMES = {
    "surges.pool": "surges",
    "surges.pool.debt": "debt",
    "hero.points": "hero_points",
    "luck.free": "luck_rolls",
    "luck.fate_points": "fate_points",
}
"""The names that the manual gives to the shipped currencies. Any other is named like its pool."""


class FileBalances(Ruleset):
    """The part of a file's ruleset that its commands need."""

    def __init__(self, definition: Definition, text: str) -> None:
        self.definition, self.text = definition, text
        self.name, self.label, self.summary = definition.id, definition.name, definition.summary
        self.game, self.replaces = definition.game or definition.name, definition.replaces
        self.system, self.dice, self.under = definition.system, definition.dice, definition.under

        currencies: dict[str, Currency] = {}
        self.by_id = {id: self._pool(id, currencies) for id in definition.pool}
        self.debts = {id: self._debt(id) for id, pool in definition.pool.items() if pool.debt}
        self.pools = list(self.by_id.values())
        self._pc_pools = {pool.id: pool for pool in self.pools if pool.holder == "pc"}
        self._table_pools = {pool.id: pool for pool in self.pools if pool.holder != "pc"}
        self.currencies = [*currencies.values(), *self.debts.values()]

    @cached_property
    def detailed(self) -> str | None:
        """The pool whose temporary points, hold, cap and round limit have fields of their own."""
        pools = self.definition.pool
        with_temporary = next((id for id, pool in pools.items() if pool.temporary), None)
        return with_temporary or (next(iter(pools)) if self.definition.built_in else None)

    def _pool(self, id: str, currencies: dict[str, Currency]) -> Pool:
        sections = self.definition.pool
        section = sections[id]
        name = section.name or titled(id)
        parts = [id]
        if section.part_of:
            parts = [other for other in sections if sections[other].part_of == section.part_of]
        details = ("temporary", "cap") if self.detailed in parts else ()
        currency = Currency(
            self._currency_name(parts[0]),
            section.part_of or name,
            Points,
            lambda points: points.balance,
            shared=all(sections[part].shared for part in parts),
            fields=(*parts, *details),
            pools=tuple(f"{self.name}.{part}" for part in parts),
            of_table=section.holder != "pc",
            icon=section.icon or ("crown" if section.holder == "gm" else "star"),
        )
        return Pool(
            name=f"{self.name}.{id}",
            ruleset=self.name,
            id=id,
            currency=currencies.setdefault(currency.name, currency),
            storage=SheetField(Points, "points"),
            one=section.one or _counted(name, "point"),
            many=section.many or _counted(name, "points"),
            holder=section.holder,
            cap=partial(self.value, formula=section.cap) if section.cap else None,
            limit=self._limit(section.limit) if section.limit else None,
            temporary=section.temporary,
            path=section.sheet,
        )

    def _limit(self, limit: LimitSection) -> Limit:
        points = partial(self.value, formula=limit.points)
        return Limit(points, limit.per, by_level="level" in limit.points.names)

    def _debt(self, id: str) -> Currency:
        label, name = self.definition.pool[id].debt, self._currency_name(f"{id}.debt")
        pools, icon = (f"{self.name}.{id}",), self.by_id[id].currency.icon
        return Currency(
            name,
            label,
            Points,
            lambda owed: max(-owed.points, 0),
            pools=pools,
            icon=icon,
            unwanted=True,
        )

    def _currency_name(self, id: str) -> str:
        return CURRENCY_NAMES.get(f"{self.name}.{id}", f"{self.name}.{id}")

    def pool(self, named: str | None) -> Pool:
        """The pool that a key of the file, or a field of a command, names."""
        if not named:
            if len(self.pools) > 1:
                raise Refusal("invalid", f"pool: name one of {listed(self.by_id)}.")
            return self.pools[0]
        if named not in self.by_id:
            raise Refusal("unknown", unknown("pool", named, self.by_id))
        return self.by_id[named]

    def id_if_needed(self, pool: Pool) -> str | None:
        """For a command's `pool`, which a file with one pool leaves out."""
        return pool.id if len(self.pools) > 1 else None

    def section(self, pool: Pool) -> PoolSection:
        return self.definition.pool[pool.id]

    def a_point(self, pool: Pool) -> str:
        """Such as "a surge", or just "Grit" where the file does not say what one is called."""
        return with_article(pool.one) if self.section(pool).one else pool.many

    def missing(self, field: str) -> Refusal:
        """A `Misspelt` makes a scenario a bad file, so only a built-in's commands raise one."""
        message = f"“{field}” is missing."
        return Misspelt(message) if self.definition.built_in else Refusal("invalid", message)

    def check_may_spend(self, tx: Transaction, who: str) -> None:
        """For a built-in that can bar a character from every spend."""

    # Formulas

    def value(self, tx: Transaction, who: str, formula: Formula, amount: int = 1) -> int:
        if isinstance(formula.source, int):
            return formula.source
        return formula.value(lambda name: amount if name == "amount" else self.named(tx, who, name))

    def value_or_0(self, tx: Transaction, who: str, formula: Formula) -> int:
        """For what follows from a fact, which a formula that fails must not refuse."""
        try:
            return self.value(tx, who, formula)
        except FormulaError:
            return 0

    def named(self, tx: Transaction, who: str, name: str) -> int:
        if name == "level":
            return tx.member(who).level
        if name == "pcs":
            return len(tx.party())
        if name in self.by_id:
            return self.by_id[name].balance(tx, who)
        return int(self.options(tx)[name])

    def cap(self, tx: Transaction, pool: Pool, who: str) -> int | None:
        """For showing, so a formula that fails gives none."""
        try:
            return pool.most(tx, who) if pool.cap else None
        except FormulaError:
            return None

    # Options

    def options(self, tx: Transaction) -> Values:
        chosen = tx.the(OptionValues, self.name).values
        return {id: chosen.get(id, option.value) for id, option in self.definition.option.items()}

    def write_options(self, tx: Transaction, values: Values) -> None:
        stored, now = tx.the(OptionValues, self.name), self.options(tx)
        for id, value in values.items():
            option = self.definition.option[id]
            value = _typed(id, value, None if isinstance(option.value, bool) else option.least)
            if value != now[id]:
                stored = tx.change(stored, values=stored.values | {id: value})

    def options_form(self, tx: Transaction) -> tuple[Input, ...]:
        values = self.options(tx)
        return tuple(
            _control(id, option.name, values[id], option.least)
            for id, option in self.definition.option.items()
            if option.name
        )

    # Sheets

    def pools_of(self, who: str) -> dict[str, Pool]:
        return self._table_pools if who == TABLE else self._pc_pools

    def sheets(self, tx: Transaction, who: str) -> list[Sheet]:
        found = (tx.get(Points, pool.sheet_id(who)) for pool in self.pools_of(who).values())
        return [sheet for sheet in found if sheet]

    def has_sheet(self, tx: Transaction, who: str) -> bool:
        pools = self.pools_of(who)
        for pool in pools.values():
            if tx.get(Points, pool.sheet_id(who), "id"):
                return True
        return not pools

    def settable(self, who: str) -> Iterable[str]:
        pools = self.pools_of(who)
        return [*pools, "temporary"] if self.detailed in pools else pools

    def write(self, tx: Transaction, who: str, values: Values) -> None:
        for id, pool in self.pools_of(who).items():
            section, fields = self.definition.pool[id], dict[str, Any]()
            if id in values:
                least = -MAX_COUNT if section.debt else 0
                fields["points"] = int(_typed(id, values[id], None if section.flag else least))
            if id == self.detailed and "temporary" in values:
                number = _typed("temporary", values["temporary"], 0, MAX_COUNT)
                fields["deadlines"] = pool.deadlines_for(tx, who, number)
            self._renew_binding(tx, pool, who)
            if sheet := tx.get(Points, pool.sheet_id(who)):
                if fields:
                    tx.change(sheet, cause="a correction", flow="adjusted", **fields)
            else:
                if "points" not in fields:
                    fields["points"] = self._start(tx, pool, who)
                tx.add(Points.new(pool.name, who, **fields))

    def _renew_binding(self, tx: Transaction, pool: Pool, who: str) -> None:
        """A field is read afresh if its path is new, or was not followed until now."""
        id, before = pool.sheet_id(who), tx.rulebook_of(tx.before)
        old = before.pools.get(pool.name) if before.is_on(self.name) else None
        had_points = tx.before.get(Points, id)
        if had_points and old and old.path == pool.path:
            return
        if binding := tx.get(Binding, id):
            tx.remove(binding)
        if had_points and pool.path:
            tx.add(Binding(id=id, found=False))

    def _start(self, tx: Transaction, pool: Pool, who: str) -> int:
        try:
            return max(0, self.value(tx, who, self.section(pool).start))
        except FormulaError as error:
            starts = f"{pool.many} starts at 0 for {pool.holder_name(tx, who)}."
            notices.tell_gm(tx, "failure", f"{starts} {error.message}")
            return 0

    def report(self, tx: Transaction, who: str) -> Values:
        report: Values = {}
        for id, pool in self.pools_of(who).items():
            points = pool.lasting(tx, who)
            report[id] = bool(points) if self.definition.pool[id].flag else points
            if id == self.detailed:
                report = self._details(tx, pool, who) | report
        return report

    def _details(self, tx: Transaction, pool: Pool, who: str) -> Values:
        per_round = pool.limit if who and pool.limit and pool.limit.per == "round" else None
        try:
            round_limit = per_round and per_round.points(tx, who)
        except FormulaError:
            round_limit = None
        return {
            "temporary": len(pool.deadlines(tx, who)),
            "held": pool.held(tx, who),
            "spent_this_round": pool.counted(tx, who) if per_round else 0,
            "cap": self.cap(tx, pool, who),
            "round_limit": round_limit,
        }

    def public_report(self, tx: Transaction, who: str) -> Values:
        """A pool below 0 is debt, which is shared or not by itself."""
        report = super().public_report(tx, who)
        for id, debt in self.debts.items():
            if id in report and not tx.is_public(debt, who):
                report[id] = max(0, report[id])
        return report

    def form(self, tx: Transaction, who: str) -> tuple[Input, ...]:
        report, controls = self.report(tx, who), []
        for id, pool in self.pools_of(who).items():
            section = self.definition.pool[id]
            label = section.name or pool.many
            if section.debt:
                hint = "Below 0 is debt."
                controls.append(_control(id, f"{label} in the pool", report[id], None, hint))
            elif section.flag:
                controls.append(_control(id, f"{label} unused", report[id], None))
            else:
                label = f"The GM’s {label.removeprefix('The ')}" if pool.holder == "gm" else label
                controls.append(_control(id, label, report[id], 0))
            if id == self.detailed:
                label = f"Temporary {pool.many}"
                controls.append(_control("temporary", label, report["temporary"], 0))
        return tuple(controls)


def _counted(name: str, points: str) -> str:
    """A number can stand before "Grit", but not before "The house"."""
    return f"{points} of the {name.removeprefix('The ')}" if name.startswith("The ") else name


def _control(name: str, label: str, value: int, least: int | None, hint: str = "") -> Input:
    if isinstance(value, bool):
        return Input(name=name, label=label, type="boolean", value=value)
    least = None if least == -MAX_NUMBER else least
    return Input(name=name, label=label, type="integer", value=value, min=least, hint=hint)


@cache
def _adapter(least: int | None, most: int) -> TypeAdapter[dict[str, int]]:
    kind: Any = bool if least is None else Annotated[int, Field(ge=least, le=most)]
    return TypeAdapter(dict[str, kind])


def _typed(name: str, value: object, least: int | None, most: int = MAX_NUMBER) -> int:
    """A whole number that a person gave or, without a `least`, a yes or no."""
    try:
        return _adapter(least, most).validate_python({name: value})[name]
    except ValidationError as error:
        raise invalid(error) from None


def rules_of(tx: Transaction, command: FileCommand) -> FileBalances:
    rules = tx.rulebook.rulesets[command.ruleset]
    assert isinstance(rules, FileBalances)
    return rules
