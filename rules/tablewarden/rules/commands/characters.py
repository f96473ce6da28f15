"""Characters: joining and leaving the party, and the stats that Foundry reports."""

from typing import Any, Literal

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand, Party
from tablewarden.rules.commands.adjust import Fields, write_sheets
from tablewarden.rules.limits import count
from tablewarden.rules.model import (
    STATS,
    Character,
    Kind,
    Request,
    Roll,
    Session,
    SpendCount,
    Status,
)
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.sheets import Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id, Name, Number
from tablewarden.rules.words import listed, unknown

MAX_CHARACTERS = 1_000
"""With sheets, and not retired."""


class UpdateCharacter(CharacterCommand, do="character.update", label="Sheet changed"):
    name: Name | None = None
    owners: Party | None = None
    level: Amount | None = None
    hp: Number | None = None
    max_hp: Number | None = None
    mana: Number | None = None
    xp: Number | None = None
    con: Number | None = None
    healing_surges: Number | None = None
    max_healing_surges: Number | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(include={"name", "owners", *STATS}, exclude_none=True)

    def apply(self, tx: Transaction) -> None:
        old = tx.character(self.who)
        new = tx.change(old, **self.given())
        tx.touched[self.who] = None
        if new.level < old.level and new.has_sheets:
            tx.change(new, fell_from=max(old.fell_from, old.level))
        if new.level != old.level and new.has_sheets:
            tx.log(self.who, f"{new.name} went from level {old.level} to {new.level}")


class Reapply(CharacterCommand, do="character.reapply", label="Overwritten change"):
    """Foundry lets the last of two updates win, and one of Tablewarden's overwrote another."""

    amounts: dict[str, Number] = {}
    """By stat: what was lost."""

    def apply(self, tx: Transaction) -> None:
        if unknown_stats := self.amounts.keys() - set(STATS):
            raise Misspelt(unknown("stat", min(unknown_stats), STATS))
        tx.shift(self.who, **self.amounts)
        lost = listed(f"{stat} {amount:+}" for stat, amount in self.amounts.items())
        crossed = f"Two updates of {tx.name(self.who)}’s sheet crossed"
        tx.log(self.who, f"{crossed}, so the lost one was made again ({lost})", to=GM_ONLY)


class AddCharacter(UpdateCharacter, do="character.add", label="Add character"):
    kind: Kind = "pc"
    master: Id | None = None
    status: Status = "active"
    sheets: bool = False
    """PCs always have sheets. Others get them with this, or with values in `set`."""
    set: Fields = {}

    def apply(self, tx: Transaction) -> None:
        self.join(tx)
        self.open_sheets(tx)

    @property
    def gets_sheets(self) -> bool:
        return self.kind == "pc" or self.sheets or bool(self.set)

    def join(self, tx: Transaction) -> None:
        role = self.model_dump(include={"kind", "master", "status"})
        if self.master and tx.member(self.master).kind == "npc":
            role["kind"] = "npc"  # Players are to learn as little of it as of its master.
        known = tx.get(Character, self.who)
        if known:
            character = tx.change(known, **self.given() | role)
        else:
            character = tx.add(
                Character.of({"id": self.who, "name": self.who} | self.given() | role)
            )
        if (self.gets_sheets or self.master) and not (known and known.has_sheets):
            tx.log(self.who, f"{character.name} joined the table")

    def open_sheets(self, tx: Transaction) -> None:
        if self.gets_sheets:
            write_sheets(tx, self.who, self.set)
            _check_room(tx, tx.character(self.who))


def _check_room(tx: Transaction, added: Character) -> None:
    def in_play(character: Character | None) -> bool:
        return bool(character and character.has_sheets and character.status != "retired")

    is_new = in_play(added) and not in_play(tx.before.get(Character, added.id))
    if is_new and sum(in_play(c) for c in tx.all(Character) if c.id != added.id) >= MAX_CHARACTERS:
        full = f"A table holds {MAX_CHARACTERS:,} characters with sheets"
        raise Refusal("over_cap", f"{full}. Retire one to make room for {added.name}.")


class SetStatus(CharacterCommand, do="character.status", label="Bench or retire"):
    who: Id = Field(title="Who")
    status: Status

    def check(self, tx: Transaction) -> None:
        _check_room(tx, tx.character(self.who).model_copy(update={"status": self.status}))

    def apply(self, tx: Transaction) -> None:
        character = tx.change(tx.character(self.who), status=self.status)
        tx.log(self.who, f"{character.name} is now {self.status}")


class MoveSheets(CharacterCommand, do="character.move", label="Move sheets to another actor"):
    """For an actor that was deleted or imported again. Each keeps its own history."""

    who: Id = Field(title="From")
    target: Id = Field(title="To")

    def check(self, tx: Transaction) -> None:
        old, new = tx.character(self.who), tx.character(self.target)
        if old is new or not old.has_sheets:
            raise Refusal("not_allowed", f"{old.name} has no sheets to move there.")
        waited_for = [request.who for request in tx.all(Request)]
        waited_for += [roll.who for roll in tx.all(Roll) if roll.unsettled]
        if old.armed or old.id in waited_for:
            raise Refusal("not_allowed", f"Settle what is waiting for {old.name} first.")

    def apply(self, tx: Transaction) -> None:
        old, new = tx.character(self.who), tx.character(self.target)
        sheets = [record for record in tx.state if isinstance(record, Sheet)]
        for sheet in (each for each in sheets if each.holder == old.id):
            tx.remove(sheet)
            moved = sheet.moved_to(new.id)
            if replaced := tx.get(type(moved), moved.id):
                tx.remove(replaced)
            tx.add(moved)
        tx.change(old, status="retired", has_sheets=False)
        tx.change(new, status="active", kind=old.kind, has_sheets=True)
        _move_references(tx, old.id, new.id)
        tx.log(new.id, f"{old.name}’s sheets moved to {new.name}", to=new.private)


def _move_references(tx: Transaction, old: str, new: str) -> None:
    """The new actor takes over the old one's attendance, companions, waiting spends and counts."""
    session = tx.the(Session)
    if old in session.present:
        tx.change(session, present=tuple(dict.fromkeys((*session.present, new))))
    for other in tx.all(Character):
        if other.master == old:
            tx.change(other, master=new if other.id != new else None)
        if any(spend.payer == old for spend in other.waiting):
            waiting = [
                spend.model_copy(update={"payer": new}) if spend.payer == old else spend
                for spend in other.waiting
            ]
            tx.change(other, waiting=waiting)
    tx.change(tx.character(new), master=tx.member(old).master)
    for counted in tx.all(SpendCount):
        if counted.id.endswith(f"/{old}"):
            count(tx, counted.id.removesuffix(old) + new, counted.points)


class Drop(CharacterCommand, do="character.drop", label="Dropped"):
    """Foundry saw a character fall to 0 HP, or be marked defeated."""

    def apply(self, tx: Transaction) -> None:
        if tx.member(self.who).is_active_pc:
            for ruleset in tx.rulebook.on:
                ruleset.on_drop(tx, self.who)


class Rest(CharacterCommand, do="character.rest", label="Rest"):
    kind: Literal["short", "long"]

    def check(self, tx: Transaction) -> None:
        tx.member(self.who)

    def apply(self, tx: Transaction) -> None:
        tx.log(self.who, f"{tx.name(self.who)} took a {self.kind} rest")
        for ruleset in tx.rulebook.on:
            ruleset.on_rest(tx, [self.who], long=self.kind == "long", first=True)
