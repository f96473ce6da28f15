"""A rulebook: the rulesets that one table has, and the commands that follow from them."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from tablewarden.rules.command import Command, FileCommand, Rule
from tablewarden.rules.model import Roll
from tablewarden.rules.pools import Pool
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Misspelt, Refusal, invalid
from tablewarden.rules.ruleset import Ruleset
from tablewarden.rules.sheets import TABLE, Currency, Points, Sheet
from tablewarden.rules.state import State
from tablewarden.rules.words import unknown


class UnknownCommand(Misspelt):
    """The rulebook has no command of that name."""


class Rulebook:
    """Never changed once it is made. Tables with the same rules share one."""

    def __init__(
        self, common: Iterable[Rule], rulesets: Iterable[Ruleset], on: Iterable[str]
    ) -> None:
        self.rulesets: Mapping[str, Ruleset] = {ruleset.name: ruleset for ruleset in rulesets}
        """Those that are off too, since they keep their sheets."""
        self.on = tuple(self.rulesets[name] for name in on if name in self.rulesets)
        each = self.rulesets.values()
        rules = (*common, *(rule for ruleset in each for rule in ruleset.rules))
        self.rules: Mapping[str, Rule] = {rule.name: rule for rule in rules}
        self.pools: Mapping[str, Pool] = {p.name: p for ruleset in each for p in ruleset.pools}
        self.currencies: Mapping[str, tuple[Currency, Ruleset]] = {
            currency.name: (currency, ruleset)
            for ruleset in each
            for currency in ruleset.currencies
        }
        self._kept_in: dict[tuple[type[Record], str], list[Currency]] = {}
        for currency, _ in self.currencies.values():
            for pool in currency.pools or [""]:
                self._kept_in.setdefault((currency.kind, pool), []).append(currency)

    def rule(self, name: str) -> Rule:
        """An old entry or request may name a command that a redefinition has since dropped."""
        if rule := self.rules.get(name):
            return rule
        prefix, dot, _ = name.partition(".")
        return Rule(name, Command, name, "gm", ruleset=prefix if dot else "")

    def is_on(self, name: str) -> bool:
        return self.rulesets.get(name) in self.on

    def check_is_on(self, name: str) -> None:
        if not self.is_on(name):
            raise Refusal("unknown", f"The {name} rules are not on at this table.")

    def check_has(self, command: str) -> Rule:
        if rule := self.rules.get(command):
            return rule
        refusal = UnknownCommand(unknown("command", command, self.rules))
        if (ruleset := self.rulesets.get(command.partition(".")[0])) and ruleset.text:
            refusal.reason = "unknown"  # Its file may have had that spend until a moment ago.
        raise refusal

    def rule_for(self, command: Command) -> Rule:
        """Refuses a command that was parsed before a redefinition changed what its name means."""
        rule = self.check_has(command.rule_name)
        if type(command) is not rule.model:
            raise Refusal("unknown", f"“{rule.name}” has just been redefined. Try it again.")
        return rule

    def parse(self, data: Mapping[str, Any], also: Iterable[str] = ()) -> Command:
        """Raises a `Refusal` that names what is wrong. A misspelt key may be one of `also`."""
        fields = dict(data)
        name = fields.pop("do", None)
        if not isinstance(name, str):
            raise Misspelt("“do” must name a command.")
        model = self.check_has(name).model
        if issubclass(model, FileCommand):
            fields["ruleset"], _, fields["verb"] = name.partition(".")
        try:
            return model.model_validate(fields)
        except ValidationError as error:
            keys = (key for key, field in model.model_fields.items() if not field.exclude)
            raise invalid(error, [*keys, *also]) from None

    def open_to(self, roll: Roll) -> list[Ruleset]:
        return [ruleset for ruleset in self.on if ruleset.is_open(roll)]

    def balances(self, state: State, sheet: Sheet | None = None) -> dict[tuple[str, str], int]:
        """By holder and currency: those that one sheet has a part in, or else all."""
        found = {}
        for each in [sheet] if sheet else (r for r in state if isinstance(r, Sheet)):
            pool = each.name if isinstance(each, Points) else ""
            for currency in self._kept_in.get((type(each), pool), ()):
                if currency.of_table == (each.holder == TABLE):
                    found[each.holder, currency.name] = currency.balance(state, each.holder)
        return found
