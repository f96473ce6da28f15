"""Power Pools: the GM fills them, and players learn from them."""

from collections.abc import Iterator

from pydantic import Field

from tablewarden.rules.command import CharacterCommand
from tablewarden.rules.display import Choice
from tablewarden.rules.phrases import stressed
from tablewarden.rules.price_list import Priced, read_price_list
from tablewarden.rules.proposals import Group, Proposal
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.milestones.sheets import EXP, Learner, MilestoneOptions, Power
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Count, Label, Name
from tablewarden.rules.words import listed, several, with_article


class OfferPower(CharacterCommand, do="milestones.offer", label="Add to a Power Pool"):
    variant: Name
    power: Name
    cost: Count | None = None
    item: Label = ""

    def apply(self, tx: Transaction) -> None:
        stock(tx, self.who, self.variant, [Priced(self.power, self.cost, self.item)])


class OfferList(CharacterCommand, do="milestones.offer_list", label="Fill a Power Pool"):
    variant: Name = Field(title="Variant")
    powers: str = Field(
        max_length=100_000,
        title="Powers, one a line",
        description="“Rally” has the usual cost, and “Rally, 4” costs 4. A link adds its item too.",
    )

    def check(self, tx: Transaction) -> None:
        EXP.check_in_play(tx, self.who)

    def apply(self, tx: Transaction) -> None:
        stock(tx, self.who, self.variant, read_price_list(self.powers))


def stock(tx: Transaction, who: str, variant: str, prices: list[Priced]) -> None:
    """Adds powers to their Variant's pool, or reprices them."""
    sheet, character = tx.sheet(Learner, who), tx.character(who)
    pool, usual = {power.key: power for power in sheet.pool}, tx.the(MilestoneOptions).usual_cost
    for name, cost, item in prices:
        power = Power(variant=variant, power=name, cost=usual if cost is None else cost, item=item)
        old = pool.get(power.key, power)
        pool[power.key] = power.model_copy(update={"item": power.item or old.item})
        added = f"{character.name} may learn {name} as {variant}, for {power.cost} EXP"
        tx.log(who, added, to=character.private)
    tx.change(sheet, pool=tuple(pool.values()))


class Learn(CharacterCommand, do="milestones.learn", may="player", label="Learn a power"):
    variant: Name
    power: Name = Field(title="Power")

    def _power(self, tx: Transaction) -> Power:
        wanted = Power(variant=self.variant, power=self.power, cost=0)
        if wanted.key in tx.sheet(Learner, self.who).known:
            raise Refusal("duplicate", f"{tx.name(self.who)} already knows {self.power}.")
        return _in_pool(tx, self.who, self.variant, self.power)

    def check(self, tx: Transaction) -> None:
        EXP.check_pay(tx, self.who, self._power(tx).cost)

    def apply(self, tx: Transaction) -> None:
        power, sheet = self._power(tx), tx.sheet(Learner, self.who)
        paid = EXP.pay(tx, self.who, power.cost, "a power")
        tx.change(sheet, learned=sorted((*sheet.learned, power.name)))
        if power.item:
            tx.act("grant_item", self.who, power.item)
        learned = (
            f" learned {power.power} as {power.variant}, for ",
            stressed(EXP.words(paid.points)),
        )
        tx.say(self.who, tx.named(self.who), *learned, about=EXP.currency)


class RemovePower(CharacterCommand, do="milestones.remove", label="Remove a power"):
    """Whoever has learned it keeps it."""

    variant: Name
    power: Name = Field(title="Power")

    def check(self, tx: Transaction) -> None:
        _in_pool(tx, self.who, self.variant, self.power)

    def apply(self, tx: Transaction) -> None:
        power = _in_pool(tx, self.who, self.variant, self.power)
        sheet, character = tx.sheet(Learner, self.who), tx.character(self.who)
        tx.change(sheet, pool=tuple(each for each in sheet.pool if each is not power))
        removed = f"{power.power} left {character.name}’s {power.variant} Power Pool"
        tx.log(self.who, removed, to=character.private)


def _in_pool(tx: Transaction, who: str, variant: str, name: str) -> Power:
    wanted = Power(variant=variant, power=name, cost=0)
    for power in tx.sheet(Learner, who).pool:
        if power.key == wanted.key:
            return power
    raise Refusal("unknown", f"{name} is not in {tx.name(who)}’s {variant} Power Pool.")


def learned_powers(sheet: Learner) -> str:
    """Such as "1 power learned: Mend (Healer)". One typed by hand may lack its Variant."""
    parts = (name.partition("/") for name in sorted(sheet.learned))
    names = [f"{power} ({variant})" if power else variant for variant, _, power in parts]
    return f"{several(len(names), 'power')} learned: {listed(names)}"


def power_proposals(tx: Transaction, who: str, group: Group) -> Iterator[Proposal]:
    sheet = tx.the(Learner, who)
    variants: dict[str, list[Power]] = {}
    known = sheet.known
    for power in sorted(sheet.pool, key=lambda power: (power.cost, power.name)):
        if power.key not in known:
            variants.setdefault(power.variant, []).append(power)
    for variant, powers in variants.items():
        choices = [Choice(value=p.power, label=f"{p.power} ({p.cost} EXP)") for p in powers]
        for model, verb in ((Learn, "Learn"), (RemovePower, "Remove")):
            command = model(who=who, variant=variant, power=powers[0].power)
            label = f"{verb} {with_article(variant)} power"
            yield Proposal(command, label, ("power",), choices={"power": choices}, group=group)
    fields = ("variant", "powers")
    listing = OfferList(who=who, variant="any", powers="any")
    yield Proposal(listing, ask=fields, blank=fields, group=group)
