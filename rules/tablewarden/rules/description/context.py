"""A ruleset file as one table plays it, and as one reader may know it."""

from tablewarden.rules.definition import TRAITS
from tablewarden.rules.description.amounts import Amounts
from tablewarden.rules.file_sections import TESTS, Condition
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.model import RollKind, TableSettings
from tablewarden.rules.pools import Pool
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import series, titled

ROLLS: dict[RollKind, str] = {
    "check": "a check",
    "attack": "an attack",
    "save": "a saving throw",
    "initiative": "an initiative roll",
    "flat": "a flat check",
    "damage": "a damage roll",
}


class Context:
    def __init__(self, tx: Transaction, rules: FileBalances, for_gm: bool) -> None:
        self.rules, self.definition, self.for_gm = rules, rules.definition, for_gm
        self.options, self._tx = rules.options(tx), tx
        numbers = {id: int(value) for id, value in self.options.items()}
        if self.definition.built_in == "hero":  # As they are for a character without feats.
            numbers |= {trait: rules.named(tx, TABLE, trait) for trait in TRAITS}
        pools = {
            id: "a hidden number" if self.is_secret(pool) else pool.many
            for id, pool in rules.by_id.items()
        }
        self.amounts = Amounts(numbers, pools)

    def option_name(self, id: str) -> str:
        return self.definition.option[id].name or titled(id)

    def is_shared(self, pool: Pool) -> bool:
        return self._tx.is_public(pool.currency)

    def is_secret(self, pool: Pool) -> bool:
        """The start, cap and gains of the table's hidden pool would give its balance away."""
        return not (self.for_gm or pool.holder == "pc" or self.is_shared(pool))

    def approval(self, verb: str, always: bool = False) -> str:
        asks = always or f"{self.rules.name}.{verb}" in self._tx.the(TableSettings).needs_approval
        return "The GM must approve it." if asks else ""


def kinds(condition: Condition) -> str:
    """Such as "a roll", or "an attack or a saving throw"."""
    if set(condition.kind) == set(TESTS):
        return "a roll"
    if set(condition.kind) == set(ROLLS):
        return "any roll, damage included"
    return series((ROLLS[kind] for kind in dict.fromkeys(condition.kind)), "or")


def results(condition: Condition) -> str:
    """What the roll must show, such as "a natural 1 and a failure". Empty if anything will do."""
    parts = []
    if condition.natural is not None:
        parts.append(f"a natural {series(condition.natural, 'or')}")
    if condition.outcome:
        parts.append(f"a {condition.outcome}")
    if condition.not_natural:
        parts.append(f"anything but a natural {series(condition.not_natural, 'or')}")
    return " and ".join(parts)
