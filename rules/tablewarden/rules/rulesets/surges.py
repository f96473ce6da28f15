"""Surges: a small pool, sized by level, that bends rolls, buys actions and adds to the scene."""

from collections.abc import Iterable
from math import ceil
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules.common import notices
from tablewarden.rules.core import rolls
from tablewarden.rules.core.commands import CharacterCommand, Command, Party
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.points import TEMPORARY_SECONDS, Points, PointSheet
from tablewarden.rules.core.proposals import Proposal, pick
from tablewarden.rules.core.records import D20, Boost, Character, Setting
from tablewarden.rules.core.ruleset import Gauge, gauge
from tablewarden.rules.core.sheets import Currency
from tablewarden.rules.refusals import Refusal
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

    def play(self, play: Play) -> None:
        surges.gain(play, self.who, CAUSES[self.reason])


class AwardParty(Command, do="surges.award_party", label="Award the party a surge"):
    party: Party | None = Field(None, title="To")
    reason: Reason = Field("other", title="For")

    def play(self, play: Play) -> None:
        for member in play.party(self.party):
            Award(who=member.id, reason=self.reason).play(play)


class Pivotal(Command, do="surges.pivotal", label="Pivotal event"):
    """Each PC gains a surge if the event's CR is at least their average level (APL) + 1."""

    cr: float = Field(ge=0, title="CR")
    party: Party | None = Field(None, title="Who took part")
    apl: Amount | None = None

    def play(self, play: Play) -> None:
        party = [member for member in play.party(self.party) if member.kind == "pc"]
        if not party:
            raise Refusal("invalid", "party: no active PC took part.")
        apl = average_level([pc.level for pc in party]) if self.apl is None else self.apl
        if self.cr < apl + 1:
            raise Refusal("not_allowed", f"APL {apl} needs CR {apl + 1}, and this is {self.cr:g}.")
        for pc in party:
            surges.gain(play, pc.id, "a pivotal event")


def average_level(levels: list[int]) -> int:
    """To the nearest whole number, halves up."""
    return (2 * sum(levels) + len(levels)) // (2 * len(levels))


# Spending


class Mythic(CharacterCommand, do="surges.mythic", may="player", label="Mythic ability"):
    cost: Several = Field(1, title="Surges")
    note: Note = Field("", title="Which ability")

    def play(self, play: Play) -> None:
        surges.spend(play, self.who, self.cost, "a mythic ability")
        play.say(self.who, f"{surges.spent(play, self.who)} on a mythic ability")


class Reroll(CharacterCommand, do="surges.reroll", may="player", label="Reroll"):
    roll: Id

    def play(self, play: Play) -> None:
        surges.spend(play, self.who, 1, "a reroll")
        roll = rolls.to_spend_on(play, self.roll, self.who, surges.name)
        rolls.reroll(play, roll, f"{surges.spent(play, self.who)} to reroll", closes=True)


class Bonus(CharacterCommand, do="surges.bonus", may="player", label="Surge bonus"):
    """+1d6 after a roll, or +1d12 before it."""

    roll: Id | None = None

    def play(self, play: Play) -> None:
        payment = surges.spend(play, self.who, 1, "a bonus")
        die = 6 if self.roll else 12
        bonus = Boost(
            ruleset=surges.name, name=f"+1d{die}", payer=self.who, die=die, payment=payment
        )
        rolls.buy(play, bonus, self.who, self.roll, surges.spent(play, self.who))


class ExtraAction(CharacterCommand, do="surges.extra_action", may="player", label="Extra action"):
    kind: Literal["action", "reaction"] = Field("action", title="Kind")

    def play(self, play: Play) -> None:
        surges.spend(play, self.who, 1, f"an extra {self.kind}")
        play.say(self.who, f"{surges.spent(play, self.who)} on an extra {self.kind}")


class Complication(CharacterCommand, do="surges.complication", may="request", label="Complication"):
    """Costs 1 up to half the character's level, and 1 more for each 2 levels or part beyond."""

    terms = ("cost", "share")

    level: Count = Field(title="Level")
    note: Note = Field("", title="What enters the scene")

    def play(self, play: Play) -> None:
        character = play.character(self.who)
        half = half_level(character)
        surges.spend(play, self.who, 1 + ceil(max(0, self.level - half) / 2), "a complication")
        play.say(self.who, f"{surges.spent(play, self.who)} on a complication")
        owed = f"{character.name}’s complication of level {self.level}"
        notices.post(play, "to_play", f"{owed}: {self.note}" if self.note else owed, self.who)


def half_level(character: Character) -> int:
    return max(1, character.level // 2)


class Effort(CharacterCommand, do="surges.effort", may="player", label="Extreme Effort"):
    """Advantage and +1d12 on the next roll. `Surges.failed` has the price of failing."""

    def play(self, play: Play) -> None:
        effort = Boost(
            ruleset=surges.name,
            name="Extreme Effort",
            payer=self.who,
            die=12,
            advantage=True,
            risky=True,
            payment=surges.spend(play, self.who, 1, "Extreme Effort"),
        )
        rolls.buy(play, effort, self.who, None, surges.spent(play, self.who))
        play.say(self.who, "The attempt takes twice the actions or time")


# Debt


class Desperate(CharacterCommand, do="surges.desperate", may="player", label="Desperate Measures"):
    """Temporary surges at once. XP pays for as many as it covers, and the pool for the rest."""

    count: Several = Field(1, title="Surges")

    def play(self, play: Play) -> None:
        character, sheet = play.character(self.who), surges.sheet(play, self.who)
        cap, rate = surges.cap(play, sheet), play.the(SurgeOptions).xp_per_surge
        if sheet.pool < 0:
            raise Refusal("in_debt", f"{character.name} still owes {surges.points(-sheet.pool)}.")
        if len(sheet.deadlines) + self.count > cap:
            most = several(cap, "temporary surge")
            total = len(sheet.deadlines) + self.count
            raise Refusal("over_cap", f"{character.name} may hold {most}, and that makes {total}.")
        bought = min(self.count, max(0, character.xp) // rate)
        owed = self.count - bought
        play.shift(self.who, xp=-bought * rate)
        surges.gain_temporary(play, sheet, TEMPORARY_SECONDS, self.label, self.count)
        play.change(sheet, cause=self.label, pool=sheet.pool - owed)
        gained = several(self.count, "temporary surge")
        play.say(self.who, f"{character.name} took Desperate Measures for {gained}")
        costs = {f"{bought * rate} XP": bought, f"{surges.points(owed)} from the pool": owed}
        cost = " and ".join(part for part, amount in costs.items() if amount)
        play.say_balance(DEBT, self.who, f"That cost {cost}")


class Repay(CharacterCommand, do="surges.repay", may="player", label="Repay debt"):
    count: Several = Field(1, title="Surges")

    def play(self, play: Play) -> None:
        character, sheet = play.character(self.who), surges.sheet(play, self.who)
        xp, debt = self.count * play.the(SurgeOptions).xp_per_surge, DEBT.balance(sheet)
        play.price = f"{xp} XP"
        if self.count > debt:
            raise Refusal(
                "invalid", f"{character.name} owes {surges.points(debt)}, not {self.count}."
            )
        if xp > character.xp:
            raise Refusal(
                "insufficient", f"That costs {xp} XP, and {character.name} has {character.xp}."
            )
        play.shift(self.who, xp=-xp)
        play.change(sheet, cause="XP", pool=sheet.pool + self.count)
        repaid = f"{character.name} repaid {surges.points(self.count)} with {xp} XP"
        play.say_balance(DEBT, self.who, repaid)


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

    def cap(self, play: Play, sheet: SurgeSheet) -> int:
        return ceil(play.character(sheet.id).level / 2)

    def round_limit(self, play: Play, who: str) -> tuple[int, str]:
        level = play.character(who).level
        return 1 + level // 5, f"Level {level} allows"

    def overflow(self, play: Play, sheet: SurgeSheet, cause: str) -> bool:
        room = len(sheet.deadlines) < self.cap(play, sheet)
        if room:
            self.gain_temporary(play, sheet, TEMPORARY_SECONDS, cause)
        return room

    def arrived(self, play: Play, who: str) -> None:
        self.gain(play, who, "the game session")

    def failed(self, play: Play, roll: D20) -> None:
        """Extreme Effort costs HP and mana equal to the level, and is rolled once more."""
        character = play.character(roll.who)
        mana = min(character.level, max(0, character.mana))
        play.damage(roll, hp=character.level, mana=mana)
        again = rolls.roll_again(play, roll)
        again = play.change(again, bonus=play.roll(12))
        lost = f"{character.name}’s Extreme Effort failed and cost {character.level} HP"
        sight = character.public if roll.blind else rolls.witnesses(play, roll)
        play.say(roll.who, f"{lost} and {mana} mana", to=sight, roll="" if roll.blind else roll.id)
        rolls.tell(play, f"{character.name} retried", roll, again, to=sight)

    def public_report(self, play: Play, sheet: SurgeSheet) -> dict[str, Any]:
        """A pool below 0 is debt, which is shared or not by itself."""
        report = super().public_report(play, sheet)
        if report and not play.is_public(DEBT, sheet.id):
            report["pool"] = max(0, sheet.pool)
        return report

    def gauges(self, play: Play, sheet: SurgeSheet) -> Iterable[Gauge]:
        yield from super().gauges(play, sheet)
        if sheet.pool < 0:
            yield gauge(DEBT, sheet, None, "The next surges gained pay it off")

    def offers(self, play: Play, sheet: SurgeSheet) -> Iterable[Proposal]:
        who, group = sheet.id, self.label
        half = min(half_level(play.character(who)), MAX_COUNT)
        rate = play.the(SurgeOptions).xp_per_surge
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

    def table_offers(self, play: Play) -> Iterable[Proposal]:
        if party := play.party():
            ids, choices = tuple(pc.id for pc in party), {"party": pick(party)}
            cr = average_level([pc.level for pc in party]) + 1
            yield Proposal(
                Pivotal(cr=cr, party=ids), ask=("cr", "party"), choices=choices, group=self.label
            )
            yield Proposal(
                AwardParty(party=ids), ask=("party", "reason"), choices=choices, prominent=True
            )

    def spend_offers(self, play: Play, roll: D20) -> Iterable[Proposal]:
        if play.get(SurgeSheet, roll.who):
            yield Proposal(Reroll(who=roll.who, roll=roll.id))
            yield Proposal(Bonus(who=roll.who, roll=roll.id), "+1d6")


surges = Surges()
