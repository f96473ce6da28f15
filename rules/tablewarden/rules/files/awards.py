"""Points that people hand over: awards, gifts and bargains."""

from typing import Annotated

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, FileCommand, Party
from tablewarden.rules.commands import notices, requests
from tablewarden.rules.file_sections import BargainSection, PoolSection
from tablewarden.rules.files.balances import rules_of
from tablewarden.rules.files.party_gains import PartyGain, party_gain
from tablewarden.rules.files.timers import note_award
from tablewarden.rules.model import Request
from tablewarden.rules.phrases import stressed
from tablewarden.rules.pools import Pool
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import TABLE, Points
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, MAX_NUMBER, Amount, Id, Label, Note
from tablewarden.rules.words import PLAIN_AWARD, capitalised, duration, filled, unknown

HowMany = Annotated[int, Field(ge=1, le=MAX_NUMBER)]


class Award(FileCommand, do="award", may="request"):
    """With `seconds` the points are temporary, and outside the cap."""

    who: Id | None = None
    pool: Id | None = None
    amount: HowMany = Field(1, title="How many")
    reason: Label = Field("", title="For")
    seconds: Amount | None = Field(None, ge=1, title="Lasts, in seconds")
    goal: Label = ""
    """The character's own words for the reason, which other players do not read."""

    def subject(self, tx: Transaction) -> str:
        return self.who or TABLE

    def summary(self, tx: Transaction) -> str:
        """Such as "A surge for an aspiration: “Find my sister”"."""
        rules = rules_of(tx, self)
        pool = rules.pool(self.pool)
        summary = rules.a_point(pool) if self.amount == 1 else pool.words(self.amount)
        if self.reason not in ("", "other"):
            summary += f" for {self._cause(rules.section(pool))}"
        if self.seconds:
            summary += f", lasting {duration(self.seconds)}"
        if self.goal:
            summary += f": “{self.goal}”"
        return capitalised(summary)

    def _cause(self, section: PoolSection) -> str:
        return section.causes.get(self.reason) or self.reason.replace("_", " ") or PLAIN_AWARD

    def _once(self, pool: Pool) -> tuple[str, str]:
        """A character's own pool may move to another actor, so it does not name them."""
        return self.reason, TABLE if pool.holder == "pc" else self.who or TABLE

    def check(self, tx: Transaction) -> None:
        rules, who = rules_of(tx, self), self.subject(tx)
        pool = rules.pool(self.pool)
        section = rules.section(pool)
        if self.reason and section.reasons and self.reason not in section.reasons:
            raise Refusal("invalid", unknown("reason", self.reason, section.reasons))
        if who:
            tx.member(who)
        elif pool.holder == "pc":
            raise rules.missing("who")
        if self.seconds and not (section.temporary and self.amount <= MAX_COUNT):
            raise Refusal("invalid", f"seconds: that many {pool.many} cannot be temporary.")
        pool.check_in_play(tx, who)
        pool.most(tx, who)  # Refuses if the cap's formula fails.
        if self._once(pool) in tx.the(Points, pool.sheet_id(who), "awarded").awarded:
            whose = tx.name(who) if who else pool.holder_name(tx, who)
            raise Refusal("duplicate", f"“{self.reason}” pays once, and has paid {whose} already.")
        asked = tx.where(Request, "who", who) if who and self.goal else ()
        if any(request.command == self.as_data() for request in asked):
            raise Refusal("duplicate", f"{tx.name(who)} has already asked the GM for that.")

    def apply(self, tx: Transaction) -> None:
        self.give(tx)
        if self.goal and self.who and not requests.is_answering(tx):  # A request names its goal.
            tx.log(self.who, f"It was for “{self.goal}”", to=tx.member(self.who).private)

    def give(self, tx: Transaction, party: PartyGain | None = None) -> None:
        rules, who = rules_of(tx, self), self.subject(tx)
        pool = rules.pool(self.pool)
        section = rules.section(pool)
        cause = self._cause(section)
        if self.reason in section.once:
            points = tx.the(Points, pool.sheet_id(who))
            tx.change(points, awarded=(*points.awarded, self._once(pool)))
        note_award(tx, rules, pool, who)
        if self.seconds:
            pool.gain_temporary(tx, who, self.amount, cause, self.seconds)
            gained, lasts = rules.a_point(pool), f" that lasts {duration(self.seconds)}"
            if self.amount > 1:
                gained, lasts = pool.words(self.amount), f" that last {duration(self.seconds)}"
            pool.say(tx, who, tx.named(who), " gained ", stressed(gained), lasts)
        elif party:
            party.give(pool, who, self.amount, cause)
        else:
            pool.gain(tx, who, self.amount, cause)


class AwardParty(FileCommand, do="award_party"):
    party: Party | None = Field(None, title="To")
    pool: Id | None = None
    reason: Label = Field("", title="For")

    def _awards(self, tx: Transaction) -> list[Award]:
        shared = self.model_dump(include={"pool", "reason"})
        members = tx.party(self.party)
        return [Award(ruleset=self.ruleset, verb=Award.do, who=m.id, **shared) for m in members]

    def check(self, tx: Transaction) -> None:
        for award in self._awards(tx):
            award.check(tx)

    def apply(self, tx: Transaction) -> None:
        with party_gain(tx) as party:
            for award in self._awards(tx):
                award.give(tx, party)


class Give(FileCommand, CharacterCommand, do="give", may="player", label="Give"):
    """A temporary point goes first, and still ends when it would have."""

    target: Id = Field(title="To")
    pool: Id | None = None
    amount: HowMany = Field(1, title="How many")

    def check(self, tx: Transaction) -> None:
        rules = rules_of(tx, self)
        pool = rules.pool(self.pool)
        giver, taker = tx.member(self.who), tx.member(self.target)
        if not rules.section(pool).gifts or pool.holder != "pc":
            raise Refusal("not_allowed", f"{pool.many} cannot be given away.")
        if giver.kind != "pc" or giver.id == taker.id or not taker.is_active_pc:
            raise Refusal("not_allowed", f"{pool.many} can be given only to another active PC.")
        points = pool.check_pay(tx, self.who, self.amount, limited=False).points
        pool.check_in_play(tx, self.target)
        if points > pool.room(tx, self.target):
            raise Refusal("over_cap", f"{taker.name} has no room for {pool.words(points)} more.")

    def apply(self, tx: Transaction) -> None:
        pool = rules_of(tx, self).pool(self.pool)
        paid = pool.pay(tx, self.who, self.amount, "a gift", limited=False)
        points, deadlines = paid.points, pool.deadlines(tx, self.target) + paid.deadlines
        pool.move(tx, self.target, points - len(paid.deadlines), "a gift", deadlines=deadlines)
        gave = f" gave {tx.name(self.target)} ", stressed(pool.words(points))
        tx.say(self.who, tx.named(self.who), *gave, about=pool.currency)


class Bargain(FileCommand, CharacterCommand):
    """The GM's offer, which waits for the player to accept or decline it."""

    note: Note = Field("", title="What you offer")

    def section(self, tx: Transaction) -> BargainSection:
        return rules_of(tx, self).definition.bargain[self.verb]

    def amounts(self, tx: Transaction) -> tuple[Pool, int, int]:
        """The pool, the reward and the price of refusing, as they are now."""
        rules, section = rules_of(tx, self), self.section(tx)
        pool = rules.pool(section.pool)
        pool.check_in_play(tx, self.who)
        reward, refusal = (rules.value(tx, self.who, f) for f in (section.reward, section.refusal))
        return pool, max(0, reward), max(0, refusal)

    def check(self, tx: Transaction) -> None:
        self.amounts(tx)
        requests.check_can_ask(tx, self)

    def apply(self, tx: Transaction) -> None:
        pool, reward, refusal = self.amounts(tx)
        gain, cost = pool.words(reward), pool.words(refusal)
        tx.price = f"gains {gain}, or costs {cost} to decline" if refusal else f"gains {gain}"
        requests.ask(tx, self, bargain=True)


class BargainAnswer(requests.Answer):
    def bargain(self, tx: Transaction) -> Bargain:
        request = tx.the(Request, self.request)
        if not request.bargain:
            raise Refusal("not_allowed", "That is a request for the GM to approve or deny.")
        bargain = requests.command_of(tx, request)
        if not isinstance(bargain, Bargain):
            raise Refusal("unknown", f"There is no bargain “{request.do}” any more.")
        return bargain

    def answer(self, tx: Transaction, deed: str, shows_in_chat: bool) -> None:
        """The GM learns of it from the chat, or else from the queue."""
        request = self.close(tx, deed)
        if not (tx.by.gm or shows_in_chat):
            answer = filled(deed, name=tx.name(request.who))
            notices.post(tx, "advice", f"{answer}: {request.summary}.")


class Accept(BargainAnswer, do="accept", may="player", label="Accept"):
    def check(self, tx: Transaction) -> None:
        bargain = self.bargain(tx)
        pool, reward, _ = bargain.amounts(tx)
        pool.most(tx, bargain.who)  # Refuses if the cap's formula fails.
        tx.price = f"+{pool.words(reward)}"

    def apply(self, tx: Transaction) -> None:
        bargain = self.bargain(tx)
        pool, reward, _ = bargain.amounts(tx)
        shows_in_chat = reward > 0 and tx.is_public(pool.currency, bargain.who)
        self.answer(tx, "{name} accepted the GM’s offer", shows_in_chat)
        pool.gain(tx, bargain.who, reward, bargain.rule(tx).label)


class Decline(BargainAnswer, do="decline", may="player", label="Decline"):
    def check(self, tx: Transaction) -> None:
        bargain = self.bargain(tx)
        pool, _, refusal = bargain.amounts(tx)
        if refusal:
            pool.check_pay(tx, bargain.who, refusal, limited=False)

    def apply(self, tx: Transaction) -> None:
        bargain = self.bargain(tx)
        pool, _, refusal = bargain.amounts(tx)
        who, name = bargain.who, bargain.rule(tx).label
        self.answer(tx, "{name} declined the GM’s offer", shows_in_chat=refusal > 0)
        if refusal:
            pool.pay(tx, who, refusal, f"declining {name}", limited=False)
            spent = " spent ", stressed(pool.words(refusal)), f" to decline {name}"
            tx.say(who, tx.named(who), *spent, about=pool.currency)
