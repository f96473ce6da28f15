"""Characters: joining and leaving the party, and the stats that Foundry reports."""

from typing import Any

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand, Party
from tablewarden.rules.commands.adjust import Fields, write_sheets
from tablewarden.rules.model import (
    D20,
    STATS,
    Character,
    Kind,
    Pool,
    Request,
    RoundCount,
    Session,
    Status,
)
from tablewarden.rules.points import count
from tablewarden.rules.refusals import Misspelt, Refusal
from tablewarden.rules.ruleset import RULESETS, active_rulesets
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
        if new.level != old.level and new.has_sheets:
            tx.log(self.who, f"{new.name} went from level {old.level} to {new.level}")


class Reapply(CharacterCommand, do="character.reapply", label="Overwritten change"):
    """Foundry lets the last of two updates win, and one of Tablewarden's overwrote another."""

    amounts: dict[str, Number] = {}
    """By stat: what was lost."""

    def apply(self, tx: Transaction) -> None:
        if strange := self.amounts.keys() - set(STATS):
            raise Misspelt(unknown("stat", min(strange), STATS))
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
        role = self.model_dump(include={"kind", "master", "status"})
        if self.master and tx.character(self.master).kind == "npc":
            role["kind"] = "npc"  # Players are to learn as little of it as of its master.
        known = tx.get(Character, self.who)
        if known:
            character = tx.change(known, **self.given() | role)
        else:
            character = tx.add(
                Character.of({"id": self.who, "name": self.who} | self.given() | role)
            )
        sheets = self.kind == "pc" or self.sheets or bool(self.set)
        if (sheets or self.master) and not (known and known.has_sheets):
            tx.log(self.who, f"{character.name} joined the table")
        if sheets:
            write_sheets(tx, self.who, self.set)
            _check_room(tx, tx.character(self.who))


def _check_room(tx: Transaction, added: Character) -> None:
    def in_play(character: Character | None) -> bool:
        return bool(character and character.has_sheets and character.status != "retired")

    is_new = in_play(added) and not in_play(tx.before.get(Character, added.id))
    if is_new and sum(map(in_play, tx.all(Character))) > MAX_CHARACTERS:
        full = f"A table holds {MAX_CHARACTERS:,} characters with sheets"
        raise Refusal("over_cap", f"{full}. Retire one to make room for {added.name}.")


class SetStatus(CharacterCommand, do="character.status", label="Bench or retire"):
    who: Id = Field(title="Who")
    status: Status

    def apply(self, tx: Transaction) -> None:
        character = tx.change(tx.character(self.who), status=self.status)
        _check_room(tx, character)
        tx.log(self.who, f"{character.name} is now {self.status}")


class MoveSheets(CharacterCommand, do="character.move", label="Move sheets to another actor"):
    """For an actor that was deleted or imported again. Each keeps its own history."""

    who: Id = Field(title="From")
    target: Id = Field(title="To")

    def apply(self, tx: Transaction) -> None:
        old, new = tx.character(self.who), tx.character(self.target)
        if old is new or not old.has_sheets:
            raise Refusal("not_allowed", f"{old.name} has no sheets to move there.")
        waited_for = [request.who for request in tx.all(Request)]
        waited_for += [roll.who for roll in (*tx.all(D20), *tx.all(Pool)) if roll.unsettled]
        if old.armed or old.id in waited_for:
            raise Refusal("not_allowed", f"Settle what is waiting for {old.name} first.")
        for ruleset in RULESETS.values():
            if sheet := tx.get(ruleset.Sheet, old.id):
                tx.remove(sheet)
                if replaced := tx.get(ruleset.Sheet, new.id):
                    tx.remove(replaced)
                tx.add(sheet.but({"id": new.id}))
        tx.change(old, status="retired", has_sheets=False)
        tx.change(new, status="active", kind=old.kind, has_sheets=True)
        _move_references(tx, old.id, new.id)
        tx.log(new.id, f"{old.name}’s sheets moved to {new.name}", to=new.private)


def _move_references(tx: Transaction, old: str, new: str) -> None:
    """The new actor is the same character: as present, with their companions and their spends."""
    session = tx.the(Session)
    if old in session.present:
        tx.change(session, present=tuple(dict.fromkeys((*session.present, new))))
    for other in tx.all(Character):
        if other.master == old:
            tx.change(other, master=new if other.id != new else None)
        if (aid := other.waiting) and aid.payer == old:
            tx.change(other, waiting=aid.model_copy(update={"payer": new}))
    tx.change(tx.character(new), master=tx.character(old).master)
    for tally in tx.all(RoundCount):
        if tally.id.endswith(f"/{old}"):
            count(tx, tally.id.removesuffix(old) + new, tally.points)


class Drop(CharacterCommand, do="character.drop", label="Dropped"):
    """Foundry saw a character fall to 0 HP, or be marked defeated."""

    def apply(self, tx: Transaction) -> None:
        character = tx.character(self.who)
        for ruleset in active_rulesets(tx) if character in tx.party() else ():
            ruleset.dropped(tx, self.who)
