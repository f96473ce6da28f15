"""Milestones: the critical path gives levels, and encounters give EXP to spend on powers."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, Command, Party
from tablewarden.rules.display import Choice
from tablewarden.rules.model import Record
from tablewarden.rules.price_list import read_price_list
from tablewarden.rules.proposals import Proposal, pick
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, Amount, Count, Label, Name, Value
from tablewarden.rules.words import several

EXP = Currency("exp", "EXP", lambda sheet: sheet.exp, fields=("exp",))
CRITICAL_PATH = Currency("critical_path", "Critical path", lambda t: t.critical_path, shared=True)

LAST_ENCOUNTER = 30
USUAL_COST = 10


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
    currencies = (EXP,)

    exp: Amount = Field(0, title="EXP")
    learned: tuple[str, ...] = Field((), title="Powers learned, one a line as variant/power")
    pool: tuple[Power, ...] = Field((), max_length=MAX_COUNT)

    @property
    def known(self) -> set[str]:
        return {name.casefold() for name in self.learned}


class Campaign(TableSheet, record="milestones.table"):
    currencies = (CRITICAL_PATH,)

    critical_path: Annotated[int, Field(ge=0, le=LAST_ENCOUNTER)] = Field(
        0, title="Critical-path encounters so far"
    )

    @property
    def over(self) -> bool:
        return self.critical_path == LAST_ENCOUNTER


class PaidEncounter(Record, record="milestones.encounter"):
    """Its id is the encounter's name, in lower case."""


class Encounter(Command, do="milestones.encounter", label="Encounter"):
    """Bypassing pays the same as winning. A name pays once."""

    name: Name = Field(title="Name")
    exp: int = Field(ge=2, le=5, title="EXP")
    kind: Literal["combat", "exploration", "skill_challenge", "story_choice"] = Field(
        "combat", title="Kind"
    )
    bypassed: bool = Field(False, title="Bypassed")
    critical: bool = Field(False, title="Resonates Powerfully", description="Levels the party.")
    party: Party | None = Field(None, title="Who took part")

    def apply(self, tx: Transaction) -> None:
        if tx.get(PaidEncounter, self.name.casefold()):
            raise Refusal("duplicate", f"“{self.name}” has already paid its EXP.")
        tx.add(PaidEncounter(id=self.name.casefold()))
        party = [milestones.sheet(tx, member.id) for member in tx.party(self.party)]
        for sheet in party:
            tx.change(sheet, cause=self.kind.replace("_", " "), exp=sheet.exp + self.exp)
        passed = "bypassed" if self.bypassed else "came through"
        each = f"{self.exp} EXP each for {several(len(party), 'character')}"
        tx.say("", f"The party {passed} “{self.name}”: {each}")
        if self.critical:
            self._advance(tx)

    def _advance(self, tx: Transaction) -> None:
        """Every PC gains a level, except that the last encounter ends the campaign."""
        campaign = tx.the(Campaign)
        if campaign.over:
            raise Refusal("not_allowed", f"All {LAST_ENCOUNTER} critical encounters are played.")
        campaign = tx.change(campaign, cause=self.name, critical_path=campaign.critical_path + 1)
        if campaign.over:
            tx.say("", "That was the last critical encounter: the campaign is over")
            return
        for pc in tx.party():
            tx.shift(pc.id, level=1)
        tx.say("", "It Resonates Powerfully: every PC gains a level")


class OfferPower(CharacterCommand, do="milestones.offer", label="Add to a Power Pool"):
    variant: Name
    power: Name
    cost: Count = USUAL_COST
    item: Label = ""

    def apply(self, tx: Transaction) -> None:
        stock(tx, self.who, [Power(**self.model_dump(include=set(Power.model_fields)))])


class OfferList(CharacterCommand, do="milestones.offer_list", label="Fill a Power Pool"):
    variant: Name = Field(title="Variant")
    powers: str = Field(
        max_length=100_000,
        title="Powers, one a line",
        description="“Rally” costs 10, and “Rally, 4” costs 4. An item link adds the item too.",
    )

    def apply(self, tx: Transaction) -> None:
        powers = [
            Power(
                variant=self.variant,
                power=name,
                cost=USUAL_COST if cost is None else cost,
                item=item,
            )
            for name, cost, item in read_price_list(self.powers)
        ]
        stock(tx, self.who, powers)


def stock(tx: Transaction, who: str, powers: list[Power]) -> None:
    """Adds powers to their Variant's pool, or reprices them."""
    sheet, character = milestones.sheet(tx, who), tx.character(who)
    pool = {power.key: power for power in sheet.pool}
    for power in powers:
        old = pool.get(power.key, power)
        pool[power.key] = power.model_copy(update={"item": power.item or old.item})
        added = f"{character.name} may learn {power.name} for {power.cost} EXP"
        tx.log(who, added, to=character.private)
    tx.change(sheet, pool=tuple(pool.values()))


class Learn(CharacterCommand, do="milestones.learn", may="player", label="Learn a power"):
    variant: Name
    power: Name = Field(title="Power")

    def apply(self, tx: Transaction) -> None:
        sheet, name = milestones.sheet(tx, self.who), tx.name(self.who)
        wanted = Power(variant=self.variant, power=self.power, cost=0)
        if wanted.key in sheet.known:
            raise Refusal("duplicate", f"{name} already knows {wanted.name}.")
        power = next((power for power in sheet.pool if power.key == wanted.key), None)
        if power is None:
            raise Refusal("unknown", f"{wanted.name} is not in {name}’s Power Pools.")
        if power.cost > sheet.exp:
            raise Refusal(
                "insufficient", f"That costs {power.cost} EXP, and {name} has {sheet.exp}."
            )
        learned = sorted((*sheet.learned, power.name))
        tx.change(sheet, cause="a power", exp=sheet.exp - power.cost, learned=learned)
        if power.item:
            tx.act("grant_item", self.who, power.item)
        tx.say(self.who, f"{name} learned {power.power} as {power.variant}, for {power.cost} EXP")


class Milestones(Ruleset[Learner]):
    name = "milestones"
    label = "Milestones"
    game = "AoD4"
    summary = "Levels from the critical path, and EXP that buys powers from Power Pools."
    Sheet = Learner
    Table = Campaign

    def derived(self, tx: Transaction, sheet: Learner) -> dict[str, Any]:
        return {"learned": sorted(sheet.learned)}

    def table_report(self, tx: Transaction) -> dict[str, Any]:
        return super().table_report(tx) | {"campaign_over": tx.the(Campaign).over}

    def gauges(self, tx: Transaction, sheet: Learner) -> Iterable[Gauge]:
        known = [f"{several(len(sheet.learned), 'power')} learned"] if sheet.learned else []
        yield gauge(EXP, sheet, None, *known)

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        campaign = tx.the(Campaign)
        yield gauge(
            CRITICAL_PATH, campaign, LAST_ENCOUNTER, *["The campaign is over"] * campaign.over
        )

    def offers(self, tx: Transaction, sheet: Learner) -> Iterable[Proposal]:
        variants: dict[str, list[Power]] = {}
        known = sheet.known
        for power in sorted(sheet.pool, key=lambda power: (power.cost, power.name)):
            if power.key not in known:
                variants.setdefault(power.variant, []).append(power)
        for variant, powers in variants.items():
            choices = tuple(
                Choice(value=p.power, label=f"{p.power} ({p.cost} EXP)") for p in powers
            )
            learn = Learn(who=sheet.id, variant=variant, power=powers[0].power)
            label = f"Learn a {variant} power"
            yield Proposal(learn, label, ("power",), choices={"power": choices}, group=self.label)
        fields = ("variant", "powers")
        listing = OfferList(who=sheet.id, variant="any", powers="any")
        yield Proposal(listing, ask=fields, blank=fields, group=self.label)

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        party, number = tx.party(), len(list(tx.all(PaidEncounter))) + 1
        while tx.get(PaidEncounter, f"encounter {number}"):
            number += 1
        yield Proposal(
            Encounter(name=f"Encounter {number}", exp=3, party=tuple(pc.id for pc in party)),
            "Award an encounter",
            ("name", "exp", "kind", "bypassed", "critical", "party"),
            choices={"party": pick(party)},
            prominent=True,
        )


milestones = Milestones()
