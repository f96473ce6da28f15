"""Rolls that Foundry reports, and what the GM or their owner may do about them afterwards."""

from typing import Annotated, Any

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.audience import EVERYONE, GM_ONLY, Audience, Viewer
from tablewarden.rules.command import CharacterCommand, Command
from tablewarden.rules.dice import Group
from tablewarden.rules.events import Secret
from tablewarden.rules.model import Character, Mode, Roll, RollKind, Scene
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rolls import rolls_on_card
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NUMBER, Id, Label, Note, Number

MAX_GROUPS = 100
MAX_TESTS = 400
"""On one card: 200 attacks, each with its confirmation."""

Modifier = Number | Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]


def audience_fields(character: Character, audience: Audience, blind: bool) -> dict[str, Any]:
    """A roll that none of its character's players sees is blind too."""
    if blind and audience.gm:
        audience = GM_ONLY
    seen = not character.owners or any(audience.admits(Viewer(user)) for user in character.owners)
    return {"audience": audience, "blind": blind or not seen}


class RollMade(CharacterCommand):
    """What every kind of roll reports."""

    message: Id | None = None
    """The chat message that holds it, if that holds other rolls too."""
    name: Label = ""
    blind: bool = False
    audience: Audience = EVERYONE
    late: bool = False
    actor: Id | None = None
    """The beast's shape or unlinked token that rolled in the character's place."""

    def fields(self) -> dict[str, Any]:
        """Its dice, and how they are counted."""
        raise NotImplementedError

    def made(self, tx: Transaction) -> Roll:
        id, fields = self.id or f"roll-{tx.entry}", self.fields()
        if tx.get(Roll, id):
            raise Refusal("duplicate", f"The roll “{id}” is already recorded.")
        character = tx.character(self.who)
        return Roll(
            id=id,
            who=character.id,
            message=self.message or id,
            label=self.name,
            scene=tx.the(Scene).number,
            entry=tx.entry,
            late=self.late,
            actor=self.actor,
            thrown=fields["groups"],
            **fields,
            **audience_fields(character, self.audience, self.blind),
        )

    def apply(self, tx: Transaction) -> None:
        _add_and_judge(tx, self.made(tx))


def _add_and_judge(tx: Transaction, roll: Roll) -> Roll:
    """A blind roll is withheld whatever it shows, so that the queue gives nothing away."""
    result = None if roll.blind else roll.result
    if (roll.blind or roll.late) and any(r.may_follow(tx, roll, result) for r in tx.rulebook.on):
        roll = roll.but({"withheld": True, "unjudged": roll.result})
    tx.add(roll)
    for ruleset in tx.rulebook.on:
        ruleset.on_throw(tx, tx.the(Roll, roll.id))
    roll = tx.the(Roll, roll.id)
    if roll.withheld:
        return tx.change(roll, unjudged=roll.result)
    for ruleset in tx.rulebook.on:
        ruleset.on_roll(tx, roll, roll.result)
    return roll


class TestMade(RollMade):
    """A roll whose total is its kept dice and a modifier."""

    modifier: Modifier = 0
    dc: Number | None = None
    kind: RollKind = "check"
    margins: dict[int, int] = Field({}, max_length=20)
    private: bool = False
    repeat: bool = False
    """The game system's own reroll of an earlier message. It earns nothing and takes nothing."""

    def fields(self) -> dict[str, Any]:
        return self.model_dump(include={"modifier", "dc", "kind", "margins", "private"})

    def apply(self, tx: Transaction) -> None:
        roll = self.made(tx)
        open_to = tx.rulebook.open_to(roll)
        if open_to and open_to[0].under:
            roll = roll.but({"under": True})
        # Where no ruleset takes dice, a roll still shows that the table is playing.
        counts = bool(open_to) or not any(ruleset.dice for ruleset in tx.rulebook.on)
        is_first = counts and self._make_latest(tx, roll)
        if self.repeat:
            tx.add(roll.but(_limits_reached(tx, roll)))
            for ruleset in open_to:
                ruleset.on_repeat(tx, tx.the(Roll, roll.id))
            return
        roll = _add_and_judge(tx, roll)
        if not (is_first and rolls.takes_any(tx, roll)):
            return
        if self.late:
            tx.change(roll, withheld=True, may_take_waiting=True)
        elif not rolls.awaiting_gm(tx, self.who):
            rolls.take_waiting(tx, roll)

    def _make_latest(self, tx: Transaction, roll: Roll) -> bool:
        """Makes earlier rolls stale. Returns whether it is its message's first of its kind."""
        character, is_damage = tx.character(self.who), roll.kind == "damage"
        if is_damage:
            is_first = character.damage != roll.message
        else:
            is_first = character.message != roll.message or not (character.fresh or self.late)
        if not is_first:
            return False
        for earlier in rolls_on_card(tx, roll.message):
            if earlier.who == roll.who and (earlier.kind == "damage") == is_damage:
                tx.change(earlier, stale=True)
        if is_damage:
            tx.change(character, damage=roll.message)
        else:
            damage = character.damage if character.damage == roll.message else None
            tx.change(character, message=roll.message, fresh=not self.late, damage=damage)
        return True


class RollD20(TestMade, do="roll.d20", label="d20 roll"):
    faces: tuple[Annotated[int, Field(ge=1, le=20)], ...]
    mode: Mode = "normal"
    least: Number | None = None
    most: Number | None = None
    initiative: bool = False

    def fields(self) -> dict[str, Any]:
        number = 1 if self.mode == "normal" else 2
        if len(self.faces) != number:
            raise Refusal("invalid", f"faces: {self.mode} takes {number}, not {len(self.faces)}.")
        keep = {"normal": None, "advantage": "highest", "disadvantage": "lowest"}[self.mode]
        given = self.model_dump(include={"faces", "least", "most"})
        group = Group.model_validate({"sides": 20, "number": number, "keep": keep, **given})
        kind = "initiative" if self.initiative else self.kind
        return super().fields() | {"groups": (group,), "kind": kind}


class RollDice(TestMade, do="roll.dice", label="Roll"):
    groups: tuple[Group, ...] = Field(min_length=1, max_length=MAX_GROUPS)
    best: bool = False
    fixed: Note = ""

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"groups": self.groups, "best": self.best, "fixed": self.fixed}


class RollSeveral(Command, do="roll.several", label="Rolls"):
    """One message's tests, in one entry, so that a long message keeps nobody waiting."""

    rolls: tuple[RollDice, ...] = Field(min_length=1, max_length=MAX_TESTS)

    def apply(self, tx: Transaction) -> None:
        for roll in self.rolls:
            roll.apply(tx)


def _limits_reached(tx: Transaction, repeat: Roll) -> dict[str, Any]:
    """What was bought for the roll that the game system's own reroll replaces is not sold again."""
    own = [roll for roll in tx.all(Roll) if roll.who == repeat.who and not roll.counts_hits]
    if not own:
        return {}
    replaced = max(own, key=lambda roll: (roll.label == repeat.label, roll.deleted, roll.entry))
    return replaced.model_dump(include={"final", "taken", "barred"})


class Verdict(Command, do="roll.verdict", label="Verdict"):
    roll: Id
    success: bool

    def check(self, tx: Transaction) -> None:
        if tx.the(Roll, self.roll).dc is not None:
            raise Refusal("not_allowed", "That roll has a DC, so it needs no verdict.")

    def apply(self, tx: Transaction) -> None:
        roll = tx.the(Roll, self.roll)
        tx.change(roll, verdict=self.success)
        name, outcome = tx.name(roll.who), "a success" if self.success else "a failure"
        judged = Secret(
            text=f"The GM judged {name}’s {roll.label or 'roll'} {outcome}",
            audience=roll.audience,
            cover=f"The GM judged {name}’s roll {outcome}",
        )
        witnesses = GM_ONLY if roll.blind else rolls.witnesses(tx, roll)
        tx.log(roll.who, judged, to=witnesses, roll=roll.id)
        rolls.resolve(tx, roll.id)


class Reveal(Command, do="roll.reveal", label="Reveal"):
    """Lets the consequences of a blind or late roll happen. Its dice stay secret."""

    roll: Id
    consequences: bool = True
    """False drops them instead."""

    def check(self, tx: Transaction) -> None:
        tx.the(Roll, self.roll)

    def apply(self, tx: Transaction) -> None:
        was = tx.the(Roll, self.roll)
        if not was.withheld:
            return
        roll = tx.change(was, withheld=False, unjudged=None, may_take_waiting=False, asking=False)
        verb = "revealed" if self.consequences else "dropped"
        sentence = f"The GM {verb} what follows from {tx.name(roll.who)}’s roll"
        tx.log(roll.who, sentence, to=GM_ONLY, roll=roll.id)
        if not self.consequences:
            tx.change(roll, at_risk=False)
            return
        if result := was.unjudged or (roll.result if roll.counts_hits else None):
            for ruleset in tx.rulebook.on:
                ruleset.on_roll(tx, roll, result)
        if was.may_take_waiting:
            rolls.take_waiting(tx, roll)
            rolls.close_late_questions(tx, roll.who)
        else:
            rolls.resolve(tx, roll.id)


class Cancel(Command, do="cancel", may="player", label="Cancel"):
    """Takes back the latest waiting spend that `who`, or else the GM, paid for."""

    who: Id | None = None
    target: Id | None = None
    """The character for whom it was bought."""

    def subject(self, tx: Transaction) -> str:
        return self.who or ""

    def _find(self, tx: Transaction) -> tuple[Character, int]:
        if not (whose := self.target or self.who):
            raise Refusal("invalid", "“who” is missing.")
        character, payer = tx.character(whose, "waiting"), self.subject(tx)
        places = [place for place, each in enumerate(character.waiting) if each.payer == payer]
        if not places:
            name = tx.payer_name(payer)
            raise Refusal("not_allowed", f"{name} has no bonus of their own waiting for a roll.")
        return character, places[-1]

    def check(self, tx: Transaction) -> None:
        character, place = self._find(tx)
        payment = character.waiting[place].payment
        to = tx.rulebook.pools.get(payment.paid_to)
        # A refund of what the party has since spent would make points out of nothing.
        if to and to.holder == "party" and payment.received > to.spendable(tx, ""):
            raise Refusal("insufficient", f"What it paid into {to.many} is already spent or held.")

    def apply(self, tx: Transaction) -> None:
        character, place = self._find(tx)
        payer, spend = tx.named(self.subject(tx)), character.waiting[place]
        tx.say(self.who or character.id, payer, f" cancelled {spend.name}, at no cost")
        rolls.cancel(tx, character.id, place)
