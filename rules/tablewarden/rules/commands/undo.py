"""Undo: a new entry that reverses what Tablewarden did in an earlier one."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import Command
from tablewarden.rules.commands import history
from tablewarden.rules.commands.adjust import open_missing_sheets
from tablewarden.rules.commands.history import REACH, UndoPlan
from tablewarden.rules.commands.turning_off import turn_off
from tablewarden.rules.events import Action, Changed, Entry, Said, Shifted, Undid
from tablewarden.rules.model import Character, Roll, Scene, TableSettings
from tablewarden.rules.record import Record, record_type
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import rulesets_of
from tablewarden.rules.sheets import Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Id


class Undo(Command, do="undo", label="Undo"):
    entry: int | Id | None = None
    """An entry's number or its command's id."""
    along: tuple[int, ...] = Field((), max_length=REACH)
    """The later entries that may be undone with it, if they depend on it."""
    refund: bool = False
    """Its result could not be shown on its card, and so neither could later spends on that roll."""

    def apply(self, tx: Transaction) -> None:
        plan = history.plan_undo(tx.history, tx.rulebook, self.entry, self.refund)
        for entry in plan.dependents:
            if not self._takes_along(plan, entry):
                title = history.entry_title(entry, tx.rulebook)
                blocked = f"{title} came later and changed the same thing."
                raise Refusal("not_allowed", f"{blocked} Undo that first.")

        taken = [plan.target, *plan.dependents]
        for entry in taken:
            tx.emit(Undid(event="undid", entry=entry.number))
            self._announce(tx, entry, in_chat=entry is plan.target)
        for entry in reversed(taken):
            # The roll that used a spend was still made, whoever reported it.
            stays = entry is not plan.target and history.records_rolls(entry)
            events: Iterable[Changed | Shifted | Action]
            events = history.consequences(entry) if stays else history.reversible(entry)
            if history.binds_a_field(entry):
                # What it wrote to its field must not come off a field that the pool had before.
                events = entry.changes
            for event in reversed(list(events)):
                _reverse(tx, event, keep_characters=bool(plan.others))

        if plan.others:
            _settle_what_is_left(tx)
        if not plan.others and all(entry.by for entry in taken):
            tx.touched.clear()  # This is a state that the rules have already settled.
        elif any(c.record == Scene.record for entry in plan.others for c in entry.changes):
            _end_what_outlived_its_scene(tx)

    def _takes_along(self, plan: UndoPlan, entry: Entry) -> bool:
        if entry.number in self.along or history.binds_a_field(entry):
            return True
        if history.used_what_waited(entry, plan.target):
            return True
        same_roll = history.changed_rolls(entry) & history.changed_rolls(plan.target)
        return self.refund and bool(same_roll)

    def _announce(self, tx: Transaction, entry: Entry, in_chat: bool) -> None:
        """Repeats the first sentence. An approval's is private, so what the chat heard follows."""
        opening = "The GM undid this: "
        if self.refund:
            opening = "Taken back at no cost, as its card could not show it: "
        said = [event for event in entry.events if isinstance(event, Said)]
        if not said:
            tx.log("", opening + history.entry_title(entry, tx.rulebook), to=GM_ONLY)
            return
        self._repeat(tx, opening, said[0], in_chat)
        heard = next((each for each in said if each.chat and not each.roll), None)
        if in_chat and heard and not said[0].chat:
            self._repeat(tx, opening, heard, in_chat)

    def _repeat(self, tx: Transaction, opening: str, said: Said, in_chat: bool) -> None:
        """To those who may still hear it."""
        if roll := tx.get(Roll, said.roll):
            said = said.within(roll.audience)
            if roll.has_card and not self.refund:
                in_chat = False  # The card's own lines are struck instead.
        phrases = (opening, *said.phrases)
        tx.emit(said.model_copy(update={"phrases": phrases, "chat": said.chat and in_chat}))


def _reverse(tx: Transaction, event: history.Reversible, keep_characters: bool) -> None:
    if isinstance(event, Action):
        tx.emit(event.model_copy(update={"back": True}))
    elif isinstance(event, Shifted):
        amounts = {stat: -amount for stat, amount in event.amounts.items()}
        tx.emit(event.model_copy(update={"amounts": amounts, "damage": False}))
    elif event.after is None:
        tx.add(record_type(event.record).of(event.before or {}))
    elif event.before is not None:
        _change_back(tx, event, event.before, event.after)
    elif event.record == Character.record and keep_characters:
        # Later rolls and combats may name the character, who therefore stays as an NPC.
        tx.change(tx.character(event.id), kind="npc", master=None)
    else:
        tx.remove(tx.the(record_type(event.record), event.id))


def _change_back(
    tx: Transaction, change: Changed, before: dict[str, Any], after: dict[str, Any]
) -> None:
    kind = record_type(change.record)
    current = tx.the(kind, change.id)
    as_left = current.but(after)
    moved_on = {name for name in before if getattr(current, name) != getattr(as_left, name)}
    fields: dict[str, Any] = {}
    for name, value in before.items():
        if name in kind.additive:
            fields[name] = _without(current, name, value, after[name])
            if kind is Character:
                tx.touched[change.id] = None
        elif name not in moved_on:
            fields[name] = value
        elif isinstance(current, Sheet):
            fields[name] = _without_change(getattr(current, name), value, after[name])
        elif not (name in kind.loose or isinstance(current, Roll)):
            fields[name] = value
    tx.change(current, cause="an undo", flow="adjusted", **fields)


def _without(record: Record, name: str, before: int, after: int) -> int:
    """An amount less one change to it, within its bounds."""
    now: int = getattr(record, name)
    value = now + before - after
    if name in record.never_negative:
        value = max(min(0, before), value)
    if isinstance(record, Character) and name == "hp" and now != after:
        value = min(value, max(now, record.max_hp))
    return value


def _without_change(now: Any, before: Any, after: Any) -> Any:
    """A sheet's field less one change, where a refund has left a later change standing."""
    if type(now) is type(before) is type(after) is int:
        return now + before - after
    if isinstance(now, tuple) and all(type(each) is int for each in (*now, *before, *after)):
        return tuple(sorted((Counter([*now, *before]) - Counter(after)).elements()))
    return before


def _settle_what_is_left(tx: Transaction) -> None:
    """Entries that stand may have been made in a scene, or under rules, that the undo changed."""
    scene, before = tx.the(Scene).number, tx.before.the(TableSettings)
    for roll in tx.all(Roll):
        if roll.scene > scene:
            tx.change(roll, scene=scene)
    for who in [roll.who for roll in tx.all(Roll) if roll.may_take_waiting]:
        rolls.close_late_questions(tx, who)
    for name in dict.fromkeys((*tx.rulebook.rulesets, *before.rulesets)):
        if not tx.rulebook.is_on(name):
            turn_off(tx, name)
    if tx.rulebook is not tx.rulebook_of(tx.before):
        open_missing_sheets(tx)


def _end_what_outlived_its_scene(tx: Transaction) -> None:
    for who in list(tx.touched):
        for ruleset in rulesets_of(tx, tx.character(who)):
            ruleset.on_undo_across_scenes(tx, who)
