"""Hero Points: rare points, earned by levels and by the GM's favour, with eight uses."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand, Command, Party
from tablewarden.rules.display import Condition
from tablewarden.rules.model import D20, Attempt, Boost, Character, Combat, Payment, Setting
from tablewarden.rules.points import Points, PointSheet
from tablewarden.rules.proposals import LONGEST_LIST, Proposal, Task, pick
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import Currency
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, Amount, Count, Id, Note, Number
from tablewarden.rules.words import duration, shown

HERO_POINTS = Currency(
    "hero_points",
    "Hero Points",
    lambda sheet: sheet.points + len(sheet.deadlines),
    shared=True,
    fields=("points", "temporary", "cap", "cap_bonus"),
)

Percent = Annotated[int, Field(ge=0, le=100)]
CapBonus = Annotated[int, Field(ge=-MAX_COUNT, le=MAX_COUNT)]


class HeroSheet(PointSheet, record="hero"):
    currencies = (HERO_POINTS,)

    points: Count = Field(1, title="Hero Points")
    highest_level: Amount = 0
    cap_bonus: CapBonus = Field(0, title="Added to the cap")
    per_level: Count = Field(1, title="Points for each new level")
    refund_percent: Percent = Field(0, title="Chance of a refund, in percent")
    blocked: bool = Field(False, title="Cannot spend")
    fortune: bool = False
    """They have taken Hero's Fortune."""
    confirmed_level: Amount = 0
    """The highest level that the GM has said was really reached, when the level fell from it."""
    undone_from: Amount | None = None
    """The level before a rise whose points were undone while the sheet kept the new level."""
    level_points: tuple[Amount, ...] = ()
    """For each of the latest points that a level gave, that level."""


class HeroOptions(Setting, record="hero.options"):
    cap: Count = Field(5, title="Most Hero Points that a character holds")


# Gaining

Reason = Literal[
    "backstory",
    "backstory_moment",
    "miniature",
    "journal",
    "group_service",
    "heroic_act",
    "roleplaying",
    "other",
]
CAUSES: dict[Reason, str] = {
    "backstory": "a backstory",
    "backstory_moment": "a moment from their backstory",
    "miniature": "a miniature",
    "journal": "a journal",
    "group_service": "a service to the group",
    "heroic_act": "a heroic act",
    "roleplaying": "roleplaying",
    "other": "an award",
}


class Award(CharacterCommand, do="hero.award", may="request", label="Hero Point award"):
    """With `seconds` the point is temporary, and outside the cap."""

    reason: Reason = Field("other", title="For")
    seconds: Amount | None = Field(None, ge=1, title="Lasts, in seconds")

    def apply(self, tx: Transaction) -> None:
        cause = CAUSES[self.reason]
        if self.seconds is None:
            hero.gain(tx, self.who, cause)
            return
        hero.gain_temporary(tx, hero.sheet(tx, self.who), self.seconds, cause)
        gained = f"{tx.name(self.who)} gained a Hero Point that lasts {duration(self.seconds)}"
        tx.say_balance(HERO_POINTS, self.who, gained)


class AwardParty(Command, do="hero.award_party", label="Award the party a Hero Point"):
    party: Party | None = Field(None, title="To")
    reason: Reason = Field("other", title="For")

    def apply(self, tx: Transaction) -> None:
        for member in tx.party(self.party):
            Award(who=member.id, reason=self.reason).apply(tx)


class Traits(CharacterCommand, do="hero.traits", label="Hero Point traits"):
    """What feats, spells and items change. A lower cap takes nothing away."""

    cap_bonus: CapBonus | None = None
    per_level: Count | None = None
    refund_percent: Percent | None = None
    blocked: bool | None = None

    def apply(self, tx: Transaction) -> None:
        traits = self.model_dump(exclude={"who", *Command.model_fields}, exclude_none=True)
        tx.change(hero.sheet(tx, self.who), **traits)
        character = tx.character(self.who)
        for name, value in traits.items():
            trait = f"{HeroSheet.model_fields[name].title}: {shown(value)}"
            tx.log(self.who, f"{character.name}’s traits changed. {trait}", to=character.private)


class Fortune(CharacterCommand, do="hero.fortune", label="Hero’s Fortune"):
    """The feat: a point, and room for two more."""

    def apply(self, tx: Transaction) -> None:
        sheet = hero.sheet(tx, self.who)
        if sheet.fortune:
            raise Refusal("duplicate", f"{tx.name(self.who)} already has {self.label}.")
        tx.change(sheet, fortune=True)
        Traits(who=self.who, cap_bonus=min(sheet.cap_bonus + 2, MAX_COUNT)).apply(tx)
        hero.gain(tx, self.who, self.label)


class LevelFell(CharacterCommand, do="hero.level_fell", label="A level that fell"):
    """A mistaken level gives its points back, and is earned again when it is really reached."""

    mistake: bool

    def apply(self, tx: Transaction) -> None:
        sheet, character = hero.sheet(tx, self.who), tx.character(self.who)
        highest, level = sheet.highest_level, character.level
        if level >= highest:
            raise Refusal("not_allowed", f"{character.name}’s level has not fallen.")
        if not self.mistake:
            tx.change(sheet, confirmed_level=highest)
            tx.log(self.who, f"{character.name} had really reached level {highest}", to=GM_ONLY)
            return
        earned = tuple(each for each in sheet.level_points if each <= level)
        unearned = min(sheet.points, len(sheet.level_points) - len(earned))
        tx.change(sheet, highest_level=level, level_points=earned)
        tx.change(sheet, cause="a mistaken level", flow="adjusted", points=sheet.points - unearned)
        mistaken = f"{character.name}’s level {highest} was a mistake"
        if unearned:
            mistaken += f", which takes back {hero.points(unearned)}"
        tx.say_balance(HERO_POINTS, self.who, mistaken)
        if sheet.undone_from is not None:
            tx.change(sheet, undone_from=None)
            hero.pay_levels(tx, self.who, sheet.undone_from, level)


# The eight uses


class ActOutOfTurn(
    CharacterCommand, do="hero.act_out_of_turn", may="player", label="Act out of turn"
):
    def apply(self, tx: Transaction) -> None:
        hero.spend(tx, self.who, 1, "acting out of turn")
        character = tx.character(self.who)
        combat = tx.get(Combat, character.combat or "")
        if combat is None:
            raise Refusal("not_allowed", f"{character.name} is not in a combat.")
        if tx.closely(combat).turn == self.who:
            raise Refusal("not_allowed", f"It is already {character.name}’s turn.")
        tx.act("act_now", self.who)
        action = "to act now, for a move or a standard action"
        tx.say(self.who, f"{hero.spent(tx, self.who)} {action}")


class Bonus(CharacterCommand, do="hero.bonus", may="player", label="Luck bonus"):
    """+4 after a roll or +8 before it, and half as much for someone else."""

    roll: Id | None = None
    target: Id | None = Field(None, title="For")

    def apply(self, tx: Transaction) -> None:
        target = self.target or self.who
        own = target == self.who
        payment = hero.spend(tx, self.who, 1, "a bonus" if own else "aid to an ally")
        if own and not self.roll:
            payment = hero.try_refund(tx, self.who, payment)
        size = (4 if self.roll else 8) // (1 if own else 2)
        bonus = Boost(
            ruleset=hero.name, name=f"+{size}", payer=self.who, flat=size, payment=payment
        )
        rolls.buy(tx, bonus, target, self.roll, hero.spent(tx, self.who))
        hero.tell_refund(tx, self.who, payment)


class ExtraAction(CharacterCommand, do="hero.extra_action", may="player", label="Extra action"):
    kind: Literal["standard", "move"] = Field("standard", title="Kind")

    def apply(self, tx: Transaction) -> None:
        hero.spend(tx, self.who, 1, "an extra action")
        tx.say(self.who, f"{hero.spent(tx, self.who)} on an extra {self.kind} action")


class Inspiration(CharacterCommand, do="hero.inspiration", may="request", label="Inspiration"):
    """The hint is the GM's reply."""

    note: Note = Field("", title="What you are stuck on")

    def apply(self, tx: Transaction) -> None:
        hero.spend(tx, self.who, 1, "inspiration")
        tx.say(self.who, f"{hero.spent(tx, self.who)} on a hint from the GM")


class Recall(CharacterCommand, do="hero.recall", may="player", label="Recall"):
    use: Id | None = Field(None, title="On the sheet")
    note: Note = Field("", title="Which spell or ability")

    def apply(self, tx: Transaction) -> None:
        hero.spend(tx, self.who, 1, "recall")
        tx.act("restore_use", self.who, self.use or "")
        tx.say(self.who, f"{hero.spent(tx, self.who)} to regain a spell or a daily use")


class Reroll(CharacterCommand, do="hero.reroll", may="player", label="Reroll"):
    roll: Id

    def apply(self, tx: Transaction) -> None:
        payment = hero.spend(tx, self.who, 1, "a reroll")
        roll = rolls.to_spend_on(tx, self.roll, self.who, hero.name)
        rolls.reroll(tx, roll, f"{hero.spent(tx, self.who)} to reroll", closes=True)
        hero.tell_refund(tx, self.who, hero.try_refund(tx, self.who, payment), roll.id)


class Special(CharacterCommand, do="hero.special", may="request", label="Special attempt"):
    """Something nearly impossible, on the GM's terms, which no other Hero Point may help."""

    terms = ("dc", "penalty", "share")

    note: Note = Field("", title="What you attempt")
    dc: Number | None = Field(None, title="DC")
    penalty: Count = Field(0, title="Penalty")

    def apply(self, tx: Transaction) -> None:
        hero.spend(tx, self.who, 1, "a special attempt")
        character = rolls.check_next_roll(tx, self.who, hero.name)
        tx.change(character, attempt=Attempt(ruleset=hero.name, dc=self.dc, penalty=self.penalty))
        penalty = f", at −{self.penalty}" if self.penalty else ""
        tx.say(self.who, f"{hero.spent(tx, self.who)} on a special attempt{penalty}")
        if self.dc is not None:
            tx.log(self.who, f"The attempt’s DC is {self.dc}", to=GM_ONLY)


class CheatDeath(CharacterCommand, do="hero.cheat_death", may="player", label="Cheat death"):
    """Costs 2, whatever was spent this round. It saves oneself or one's own companion."""

    target: Id | None = None

    def apply(self, tx: Transaction) -> None:
        hero.spend(tx, self.who, 2, "cheating death", limited=False)
        saved = tx.character(self.target or self.who)
        if saved.id != self.who and (saved.kind == "pc" or saved.master != self.who):
            raise Refusal("not_allowed", "Cheat death saves only oneself or one’s own companion.")
        tx.shift(saved.id, hp=min(-1, max(saved.hp, 1 - saved.con)) - saved.hp)
        cheated = f"{hero.spent(tx, self.who)} to cheat death"
        tx.say(self.who, f"{cheated}: {saved.name} is alive and stable")


class Hero(Points[HeroSheet]):
    name = "hero"
    label = game = "Hero Points"
    summary = "Points earned by levels and heroics, with eight uses, for Pathfinder 1e."
    Sheet = HeroSheet
    Options = HeroOptions
    noun = "Hero Point"
    pool = "points"
    currency = HERO_POINTS

    def cap(self, tx: Transaction, sheet: HeroSheet) -> int:
        return max(0, tx.the(HeroOptions).cap + sheet.cap_bonus)

    def round_limit(self, tx: Transaction, who: str) -> tuple[int, str]:
        return 1, "A hero may spend"

    def in_order(self, deadlines: tuple[int, ...]) -> tuple[int, ...]:
        """The soonest to end is spent first."""
        return tuple(sorted(deadlines))

    def spend(
        self, tx: Transaction, who: str, cost: int, use: str, limited: bool = True
    ) -> Payment:
        if self.sheet(tx, who).blocked:
            raise Refusal("not_allowed", f"{tx.name(who)} is cut off from Hero Points.")
        return super().spend(tx, who, cost, use, limited)

    def try_refund(self, tx: Transaction, who: str, payment: Payment) -> Payment:
        """Luck of Heroes: on a low d100 the point comes back, but it still counts for the round."""
        chance = self.sheet(tx, who).refund_percent
        if not chance or tx.roll(100) > chance:
            return payment
        self.give_back(tx, who, payment, "Luck of Heroes")
        return payment.model_copy(update={"refunded": True})

    def tell_refund(self, tx: Transaction, who: str, payment: Payment, roll: str = "") -> None:
        if payment.refunded:
            tx.say(who, "Luck of Heroes: the point is not spent", roll=roll)

    def settle(self, tx: Transaction, sheet: HeroSheet) -> None:
        """Points come only for levels above the highest reached so far."""
        super().settle(tx, sheet)
        character, before = tx.character(sheet.id), tx.before.get(Character, sheet.id)
        tx.change(sheet, highest_level=max(sheet.highest_level, character.level))
        old = tx.before.get(HeroSheet, sheet.id)
        if not (before and old and character.status == "active"):
            return
        paid_up_to = max(sheet.highest_level, before.level)
        if sheet.highest_level < character.level < old.highest_level:
            paid_up_to = sheet.highest_level  # A mistyped level is undone, and the right one pays.
        elif sheet.highest_level < old.highest_level <= character.level:
            tx.change(sheet, undone_from=sheet.highest_level)
        elif character.level > paid_up_to:
            tx.change(sheet, undone_from=None)
        self.pay_levels(tx, sheet.id, paid_up_to, character.level)

    def pay_levels(self, tx: Transaction, who: str, old: int, new: int) -> None:
        sheet = self.sheet(tx, who)
        if new <= old or not sheet.per_level:
            return
        cause = "a new level" if new == old + 1 else "new levels"
        self.gain(tx, sheet.id, cause, (new - old) * sheet.per_level)
        kept = self.sheet(tx, sheet.id).points - sheet.points
        levels = (old + 1 + point // sheet.per_level for point in range(kept))
        tx.change(sheet, level_points=(*sheet.level_points, *levels)[-MAX_COUNT:])

    def tasks(self, tx: Transaction, sheet: HeroSheet) -> Iterable[Task]:
        who, character, highest = sheet.id, tx.character(sheet.id), sheet.highest_level
        if max(character.level, sheet.confirmed_level) < highest:
            yield Task(
                "level",
                f"{character.name} fell from level {highest} to {character.level}",
                [
                    Proposal(LevelFell(who=who, mistake=True), "It was a mistake"),
                    Proposal(LevelFell(who=who, mistake=False), "The levels were lost"),
                ],
                text=f"Unless {highest} was a mistake, no level up to it gives a Hero Point again.",
            )

    def conditions(self, tx: Transaction, sheet: HeroSheet) -> Iterable[Condition]:
        if sheet.blocked:
            yield Condition(
                id="severed_fate", label="Severed fate", text="Cannot spend Hero Points."
            )

    def offers(self, tx: Transaction, sheet: HeroSheet) -> Iterable[Proposal]:
        who = sheet.id

        def use(command: Command, label: str = "", *ask: str, **more: Any) -> Proposal:
            return Proposal(command, label, ask, group=self.label, **more)

        yield use(Bonus(who=who), "+8 on next roll", prominent=True)
        yield use(ActOutOfTurn(who=who), prominent=bool(tx.character(who).combat))
        if allies := [pc for pc in tx.party() if pc.id != who]:
            looked_at = (tx.character(pc.id) for pc in allies)  # A list omits what waits.
            free = next((pc for pc in looked_at if not (pc.waiting or pc.attempt)), allies[0])
            yield use(
                Bonus(who=who, target=free.id),
                "+4 on an ally’s next roll",
                "target",
                choices={"target": pick(allies)},
                hint="For an ally nearby, if the table agrees that you can help.",
            )
        yield use(ExtraAction(who=who), "Extra standard action")
        yield use(ExtraAction(who=who, kind="move"), "Extra move action")
        yield use(Inspiration(who=who), "", "note")
        yield use(Recall(who=who), "", "use", "note")
        yield use(Special(who=who), "", "note", only="player")
        yield use(Special(who=who), "", "dc", "penalty", "note", only="gm")
        for saved in (c for c in tx.all(Character) if who in (c.id, c.master)):
            yield use(
                CheatDeath(who=who, target=saved.id),
                "" if saved.id == who else f"Cheat death for {saved.name}",
                confirm=f"Spend 2 Hero Points to leave {saved.name} below 0 HP, but stable?",
                prominent=saved.hp < 0,
            )
        yield use(Award(who=who), "Ask for a Hero Point", "reason", "note", only="player")
        yield Proposal(
            Award(who=who), "Award a Hero Point", ("reason", "note"), only="gm", prominent=True
        )
        yield from self._presets(sheet)

    def _presets(self, sheet: HeroSheet) -> Iterable[Proposal]:
        who, group = sheet.id, "Feats and spells"
        if not sheet.fortune:
            yield Proposal(Fortune(who=who), hint="A point, and +2 to the cap.", group=group)
        if sheet.per_level < 2:
            blood = Traits(who=who, per_level=2)
            yield Proposal(blood, "Blood of Heroes", hint="2 points for each level.", group=group)
        if not sheet.refund_percent:
            luck = Traits(who=who, refund_percent=25)
            yield Proposal(luck, "Luck of Heroes", hint="Refunds one spend in four.", group=group)
        temporary = Award(who=who, seconds=60)
        yield Proposal(temporary, "Heroic fortune", ("seconds",), group=group, only="gm")
        severed = "End severed fate" if sheet.blocked else "Severed fate"
        yield Proposal(Traits(who=who, blocked=not sheet.blocked), severed, group=group)

    def table_offers(self, tx: Transaction) -> Iterable[Proposal]:
        if party := tx.party():
            yield Proposal(
                AwardParty(party=tuple(pc.id for pc in party)),
                ask=("party", "reason"),
                choices={"party": pick(party)},
                prominent=True,
            )

    def spend_offers(self, tx: Transaction, roll: D20) -> Iterable[Proposal]:
        if tx.get(HeroSheet, roll.who):
            yield Proposal(Reroll(who=roll.who, roll=roll.id))
            yield Proposal(Bonus(who=roll.who, roll=roll.id), "+4")
        if tx.character(roll.who).kind != "npc" and rolls.is_fresh(tx, roll):
            allies = [pc for pc in tx.party() if pc.id != roll.who and pc.owners]
            for ally in allies[:LONGEST_LIST]:
                aid = Bonus(who=ally.id, target=roll.who, roll=roll.id)
                yield Proposal(aid, f"+2 from {ally.name}", only="player")


hero = Hero()
