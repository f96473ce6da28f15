"""A revival that is made on the sheet, where the rules would not have allowed it."""

from collections.abc import Iterator

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand, Party
from tablewarden.rules.commands.notices import post
from tablewarden.rules.events import Event, Shifted, Undid
from tablewarden.rules.game_system import Usage
from tablewarden.rules.model import Character
from tablewarden.rules.proposals import Proposal, Task
from tablewarden.rules.record import Record, Setting
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.healing import revives
from tablewarden.rules.rulesets.vitality.tracks import TRACKS, Tracks
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Label
from tablewarden.rules.words import numeral

HEALING_SECONDS = 180
"""For how long, in real time, hit points gained on a sheet are put down to a healing card."""


class WeakHealing(Setting, record="vitality.healing"):
    """The table's latest healing card, if its power cannot revive."""

    loose = frozenset({"healer", "power", "targets", "at"})

    healer: str = ""
    power: str = ""
    targets: tuple[str, ...] = ()
    at: float = 0


class Revival(Record, record="vitality.revival"):
    """A forbidden revival of the character with this id, which the GM has yet to answer."""

    whole = True

    entry: int
    hp: int
    """What they had before."""
    reason: str


class HealingRolled(CharacterCommand, do="vitality.rolled", label="Healing rolled"):
    usage: Usage | None = None
    power: Label = ""
    targets: Party = ()

    def check(self, tx: Transaction) -> None:
        tx.member(self.who)

    def apply(self, tx: Transaction) -> None:
        latest = tx.the(WeakHealing)
        if self.usage is None or revives(tx, self.who, self.usage):
            tx.change(latest, healer="")
        else:
            tx.change(latest, healer=self.who, power=self.power, targets=self.targets, at=tx.at)


def _objection(tx: Transaction, sheet: Tracks) -> str:
    if sheet.dead:
        return f"{tx.name(sheet.id)} is dead, with both Vitality and Resolve at 0."
    card = tx.the(WeakHealing)
    healer, is_recent = tx.get(Character, card.healer), tx.at - card.at < HEALING_SECONDS
    if healer and is_recent and (sheet.id in card.targets or not card.targets):
        power = f"The latest healing was {healer.name}’s {card.power or 'power'}, which is At-Will."
        return f"{power} That cannot revive anyone without Improved Healing."
    return ""


def watch_revival(tx: Transaction, sheet: Tracks, was: Character) -> None:
    character, open_question = tx.character(sheet.id), tx.get(Revival, sheet.id)
    if open_question and character.hp <= 0:
        tx.remove(open_question)
    is_ours = any(map(_may_heal, tx.events))
    if is_ours or open_question or not was.hp <= 0 < character.hp:
        return
    if reason := _objection(tx, sheet):
        tx.add(Revival(id=sheet.id, entry=tx.entry, hp=was.hp, reason=reason))
    elif empty := next((track for track in TRACKS if not track.read(sheet)), None):
        still = f"but stays unconscious until they regain {empty.label}"
        post(tx, "advice", f"{character.name} has hit points again, {still}.")


def _may_heal(event: Event) -> bool:
    if isinstance(event, Shifted):
        return event.amounts.get("hp", 0) > 0
    return isinstance(event, Undid)


class AnswerRevival(CharacterCommand, do="vitality.answer_revival", label="Answer a revival"):
    keep: bool = False

    def check(self, tx: Transaction) -> None:
        if not tx.get(Revival, self.who):
            raise Refusal("duplicate", "That question has been answered already.")

    def apply(self, tx: Transaction) -> None:
        revival, character = tx.the(Revival, self.who), tx.character(self.who)
        tx.remove(revival)
        if self.keep:
            tx.log(self.who, f"The GM let {character.name}’s revival stand", to=GM_ONLY)
            return
        tx.shift(self.who, hp=revival.hp - character.hp)
        tx.change(character, down=True)  # It is the same fall, and costs nothing more.
        tx.say(self.who, f"The GM took back {character.name}’s revival")


def revival_tasks(tx: Transaction, who: str) -> Iterator[Task]:
    if revival := tx.get(Revival, who):
        yield Task(
            f"revival:{revival.entry}",
            f"Was {tx.name(who)} revived against the rules?",
            [
                Proposal(
                    AnswerRevival(who=who), f"Put back to {numeral(revival.hp)} HP", prominent=True
                ),
                Proposal(AnswerRevival(who=who, keep=True), "Let it stand"),
            ],
            f"Their hit points were raised on the sheet. {revival.reason}",
            entry=revival.entry,
        )
