"""Surges: a small pool, sized by level, that bends rolls, buys actions and adds to the scene."""

from collections.abc import Iterable
from math import ceil
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.command import CharacterCommand, Command, Party
from tablewarden.rules.commands import notices
from tablewarden.rules.model import D20, Boost, Character, Setting
from tablewarden.rules.points import TEMPORARY_SECONDS, Points, PointSheet
from tablewarden.rules.proposals import Proposal, pick
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, gauge
from tablewarden.rules.sheets import Currency
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, Amount, Count, Id, Note, Several
from tablewarden.rules.words import several

SURGES = Currency(
    "surges",
    "Surges",
    lambda s: max(s.pool, 0) + len(s.deadlines),
    shared=True,
    fields=("pool", "temporary", "cap"),
)
DEBT = Currency("debt", "Surge debt", lambda sheet: max(-sheet.pool, 0))


class SurgeSheet(PointSheet, record="surges"):
    currencies = (SURGES, DEBT)

    pool: Annotated[int, Field(ge=-MAX_COUNT, le=MAX_COUNT)] = Field(
        0, title="Surges in the pool", description="Below 0 is debt."
    )


class SurgeOptions(Setting, record="surges.options"):
    xp_per_surge: Amount = Field(1, ge=1, title="XP that buys a surge")


# Gaining

Reason = Literal["aspiration", "motivation", "other"]
CAUSES = {"aspiration": "an aspiration", "motivation": "a motivation", "other": "an award"}


class Award(CharacterCommand, do="surges.award", may="request", label="Surge award"):
    reason: Reason = Field("other", title="For")

    def apply(self, tx: Transaction) -> None:
        surges.gain(tx, self.who, CAUSES[self.reason])


class AwardParty(Command, do="surges.award_party", label="Award the party a surge"):
    party: Party | None = Field(None, title="To")
    reason: Reason = Field("other", title="For")

    def apply(self, tx: Transaction) -> None:
        for member in tx.party(self.party):
            Award(who=member.id, reason=self.reason).apply(tx)


class Pivotal(Command, do="surges.pivotal", label="Pivotal event"):
    """Each PC gains a surge if the event's CR is at least their average level (APL) + 1."""

    cr: float = Field(ge=0, title="CR")
    party: Party | None = Field(None, title="Who took part")
    apl: Amount | None = None

    def apply(self, tx: Transaction) -> None:
        party = [member for member in tx.party(self.party) if member.kind == "pc"]
        if not party:
            raise Refusal("invalid", "party: no active PC took part.")
        apl = average_level([pc.level for pc in party]) if self.apl is None else self.apl
        if self.cr < apl + 1:
            raise Refusal("not_allowed", f"APL {apl} needs CR {apl + 1}, and this is {self.cr:g}.")
        for pc in party:
            surges.gain(tx, pc.id, "a pivotal event")


def average_level(levels: list[int]) -> int:
    """To the nearest whole number, halves up."""
    return (2 * sum(levels) + len(levels)) // (2 * len(levels))


# Spending


class Mythic(CharacterCommand, do="surges.mythic", may="player", label="Mythic ability"):
    cost: Several = Field(1, title="Surges")
    note: Note = Field("", title="Which ability")

    def apply(self, tx: Transaction) -> None:
        surges.spend(tx, self.who, self.cost, "a mythic ability")
        tx.say(self.who, f"{surges.spent(tx, self.who)} on a mythic ability")


class Reroll(CharacterCommand, do="surges.reroll", may="player", label="Reroll"):
    roll: Id

    def apply(self, tx: Transaction) -> None:
        surges.spend(tx, self.who, 1, "a reroll")
        roll = rolls.to_spend_on(tx, self.roll, self.who, surges.name)
        rolls.reroll(tx, roll, f"{surges.spent(tx, self.who)} to reroll", closes=True)


class Bonus(CharacterCommand, do="surges.bonus", may="player", label="Surge bonus"):
    """+1d6 after a roll, or +1d12 before it."""

    roll: Id | None = None

    def apply(self, tx: Transaction) -> None:
        payment = surges.spend(tx, self.who, 1, "a bonus")
        die = 6 if self.roll else 12
        bonus = Boost(
            ruleset=surges.name, name=f"+1d{die}", payer=self.who, die=die, payment=payment
        )
        rolls.buy(tx, bonus, self.who, self.roll, surges.spent(tx, self.who))


class ExtraAction(CharacterCommand, do="surges.extra_action", may="player", label="Extra action"):
    kind: Literal["action", "reaction"] = Field("action", title="Kind")

    def apply(self, tx: Transaction) -> None:
        surges.spend(tx, self.who, 1, f"an extra {self.kind}")
        tx.say(self.who, f"{surges.spent(tx, self.who)} on an extra {self.kind}")


class Complication(CharacterCommand, do="surges.complication", may="request", label="Complication"):
    """Costs 1 up to half the character's level, and 1 more for each 2 levels or part beyond."""

    terms = ("cost", "share")

    level: Count = Field(title="Level")
    note: Note = Field("", title="What enters the scene")

    def apply(self, tx: Transaction) -> None:
        character = tx.character(self.who)
        half = half_level(character)
        surges.spend(tx, self.who, 1 + ceil(max(0, self.level - half) / 2), "a complication")
        tx.say(self.who, f"{surges.spent(tx, self.who)} on a complication")
        owed = f"{character.name}’s complication of level {self.level}"
        notices.post(tx, "to_play", f"{owed}: {self.note}" if self.note else owed, self.who)


def half_level(character: Character) -> int:
    return max(1, character.level // 2)


class Effort(CharacterCommand, do="surges.effort", may="player", label="Extreme Effort"):
    """Advantage and +1d12 on the next roll. `Surges.failed` has the price of failing."""

    def apply(self, tx: Transaction) -> None:
        effort = Boost(
            ruleset=surges.name,
            name="Extreme Effort",
            payer=self.who,
            die=12,
            advantage=True,
            risky=True,
            payment=surges.spend(tx, self.who, 1, "Extreme Effort"),
        )
        rolls.buy(tx, effort, self.who, None, surges.spent(tx, self.who))
        tx.say(self.who, "The attempt takes twice the actions or time")


# Debt


class Desperate(CharacterCommand, do="surges.desperate", may="player", label="Desperate Measures"):
    """Temporary surges at once. XP pays for as many as it covers, and the pool for the rest."""

    count: Several = Field(1, title="Surges")

    def apply(self, tx: Transaction) -> None:
        character, sheet = tx.character(self.who), surges.sheet(tx, self.who)
        cap, rate = surges.cap(tx, sheet), tx.the(SurgeOptions).xp_per_surge
        if sheet.pool < 0:
            raise Refusal("in_debt", f"{character.name} still owes {surges.points(-sheet.pool)}.")
        if len(sheet.deadlines) + self.count > cap:
            most = several(cap, "temporary surge")
            total = len(sheet.deadlines) + self.count
            raise Refusal("over_cap", f"{character.name} may hold {most}, and that makes {total}.")
        bought = min(self.count, max(0, character.xp) // rate)
        owed = self.count - bought
        tx.shift(self.who, xp=-bought * rate)
        surges.gain_temporary(tx, sheet, TEMPORARY_SECONDS, self.label, self.count)
        tx.change(sheet, cause=self.label, pool=sheet.pool - owed)
        gained = several(self.count, "temporary surge")
        tx.say(self.who, f"{character.name} took Desperate Measures for {gained}")
        costs = {f"{bought * rate} XP": bought, f"{surges.points(owed)} from the pool": owed}
        cost = " and ".join(part for part, amount in costs.items() if amount)
        tx.say_balance(DEBT, self.who, f"That cost {cost}")


class Repay(CharacterCommand, do="surges.repay", may="player", label="Repay debt"):
    count: Several = Field(1, title="Surges")

    def apply(self, tx: Transaction) -> None:
        character, sheet = tx.character(self.who), surges.sheet(tx, self.who)
        xp, debt = self.count * tx.the(SurgeOptions).xp_per_surge, DEBT.balance(sheet)
        tx.price = f"{xp} XP"
        if self.count > debt:
            raise Refusal(
                "invalid", f"{character.name} owes {surges.points(debt)}, not {self.count}."
            )
        if xp > character.xp:
            raise Refusal(
                "insufficient", f"That costs {xp} XP, and {character.name} has {character.xp}."
            )
        tx.shift(self.who, xp=-xp)
        tx.change(sheet, cause="XP", pool=sheet.pool + self.count)
        repaid = f"{character.name} repaid {surges.points(self.count)} with {xp} XP"
        tx.say_balance(DEBT, self.who, repaid)


class Surges(Points[SurgeSheet]):
    name = "surges"
    label = game = "Surges"
    summary = "A pool that buys rerolls, bonuses, extra actions and complications, in any d20 game."
    replaces = ("hero",)
    Sheet = SurgeSheet
    Options = SurgeOptions
    noun = "surge"
    pool = "pool"
    currency = SURGES
    scene_bound = True

    def cap(self, tx: Transaction, sheet: SurgeSheet) -> int:
        return ceil(tx.character(sheet.id).level / 2)

    def round_limit(self, tx: Transaction, who: str) -> tuple[int, str]:
        level = tx.character(who).level
        return 1 + level // 5, f"Level {level} allows"

    def overflow(self, tx: Transaction, sheet: SurgeSheet, cause: str) -> bool:
        room = len(sheet.deadlines) < self.cap(tx, sheet)
        if room:
            self.gain_temporary(tx, sheet, TEMPORARY_SECONDS, cause)
        return room

    def arrived(self, tx: Transaction, who: str) -> None:
        self.gain(tx, who, "the game session")

    def failed(self, tx: Transaction, roll: D20) -> None:
        """Extreme Effort costs HP and mana equal to the level, and is rolled once more."""
        character = tx.character(roll.who)
        mana = min(character.level, max(0, character.mana))
        tx.damage(roll, hp=character.level, mana=mana)
        again = rolls.roll_again(tx, roll)
        again = tx.change(again, bonus=tx.roll(12))
        lost = f"{character.name}’s Extreme Effort failed and cost {character.level} HP"
        sight = character.public if roll.blind else rolls.witnesses(tx, roll)
        tx.say(roll.who, f"{lost} and {mana} mana", to=sight, roll="" if roll.blind else roll.id)
        rolls.tell(tx, f"{character.name} retried", roll, again, to=sight)

    def public_report(self, tx: Transaction, sheet: SurgeSheet) -> dict[str, Any]:
        """A pool below 0 is debt, which is shared or not by itself."""
        report = super().public_report(tx, sheet)
        if report and not tx.is_public(DEBT, sheet.id):
            report["pool"] = max(0, sheet.pool)
        return report

    def gauges(self, tx: Transaction, sheet: SurgeSheet) -> Iterable[Gauge]:
        yield from super().gauges(tx, sheet)
        if sheet.pool < 0:
            yield gauge(DEBT, sheet, None, "The next surges gained pay it off")

    def offers(self, tx: Transaction, sheet: SurgeSheet) -> Iterable[Proposal]:
        who, group = sheet.id, self.label
        half = min(half_level(tx.character(who)), MAX_COUNT)
        rate = tx.the(SurgeOptions).xp_per_surge
        yield Proposal(Bonus(who=who), "+1d12 on next roll", group=group, prominent=True)
        yield Proposal(
            Effort(who=who),
            hint="Advantage and +1d12, taking twice as long. Failing costs HP and mana.",
            group=group,
            prominent=True,
        )
        yield Proposal(
            Complication(who=who, level=half),
            ask=("level", "note"),
            hint=f"1 surge up to level {half}, and 1 more for each 2 levels beyond.",
            group=group,
            prominent=True,
        )
        yield Proposal(ExtraAction(who=who), group=group)
        yield Proposal(ExtraAction(who=who, kind="reaction"), "Extra reaction", group=group)
        yield Proposal(Mythic(who=who), ask=("cost", "note"), group=group)
        if sheet.pool < 0:
            yield Proposal(Repay(who=who), ask=("count",), group=group)
        yield Proposal(
            Desperate(who=who),
            ask=("count",),
            confirm=f"Each surge costs {rate} XP. What XP cannot cover may leave you in debt.",
            group=group,
        )
        award = Award(who=who)
        yield Proposal(award, "Ask for a surge", ("reason", "note"), group=group, only="player")
        yield Proposal(award, "Award a surge", ("reason", "note"), only="gm", prominent=True)

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        if party := tx.party():
            ids, choices = tuple(pc.id for pc in party), {"party": pick(party)}
            cr = average_level([pc.level for pc in party]) + 1
            yield Proposal(
                Pivotal(cr=cr, party=ids), ask=("cr", "party"), choices=choices, group=self.label
            )
            yield Proposal(
                AwardParty(party=ids), ask=("party", "reason"), choices=choices, prominent=True
            )

    def spend_offers(self, tx: Transaction, roll: D20) -> Iterable[Proposal]:
        if tx.get(SurgeSheet, roll.who):
            yield Proposal(Reroll(who=roll.who, roll=roll.id))
            yield Proposal(Bonus(who=roll.who, roll=roll.id), "+1d6")


surges = Surges()
