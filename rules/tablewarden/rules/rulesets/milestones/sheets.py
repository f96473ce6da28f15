"""What Milestones keeps for each character, and for the table."""

from operator import attrgetter

from pydantic import Field

from tablewarden.rules.pools import Pool
from tablewarden.rules.record import Setting
from tablewarden.rules.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, Amount, Count, Label, Name, Several, Value


class Power(Value):
    variant: Name
    power: Name
    cost: Count
    item: Label = ""
    """The UUID of a Foundry item, which learning it adds to the actor."""

    @property
    def name(self) -> str:
        return f"{self.variant}/{self.power}"

    @property
    def key(self) -> str:
        """Names ignore letter case."""
        return self.name.casefold()


class Learner(Sheet, record="milestones"):
    exp: Amount = Field(0, title="EXP")
    learned: tuple[str, ...] = Field((), title="Powers learned, one a line as variant/power")
    pool: tuple[Power, ...] = Field((), max_length=MAX_COUNT)

    @property
    def known(self) -> set[str]:
        return {name.casefold() for name in self.learned}


class Campaign(TableSheet, record="milestones.table"):
    critical_path: Count = Field(0, title="Critical-path encounters so far")


class MilestoneOptions(Setting, record="milestones.options"):
    last_encounter: Several = Field(30, title="Encounters on the critical path")
    levels_per_encounter: Count = Field(1, title="Levels for a critical encounter")
    least_exp: Count = Field(2, title="Least EXP for an encounter")
    most_exp: Count = Field(5, title="Most EXP for an encounter")
    usual_cost: Count = Field(10, title="A power’s usual cost")


EXP = Pool.of_field(
    Currency("exp", "EXP", Learner, attrgetter("exp"), fields=("exp",), icon="star"), "exp"
)
CRITICAL_PATH = Currency(
    "critical_path",
    "Critical path",
    Campaign,
    attrgetter("critical_path"),
    icon="route",
    shared=True,
    of_table=True,
)


def is_over(tx: Transaction) -> bool:
    return tx.the(Campaign).critical_path >= tx.the(MilestoneOptions).last_encounter
