"""Game sessions, scenes, combat rounds and the game clock."""

from pydantic import Field

from tablewarden.rules.audience import GM_ONLY
from tablewarden.rules.command import CharacterCommand, Command, Party
from tablewarden.rules.commands import combat_prompts
from tablewarden.rules.commands.recap import say_recap
from tablewarden.rules.limits import forget_counts
from tablewarden.rules.model import (
    Character,
    Clock,
    Combat,
    Notice,
    Scene,
    Session,
)
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id, Number
from tablewarden.rules.words import duration


class StartSession(Command, do="session.start", label="Start game session"):
    absent: Party = Field((), title="Absent")
    after: int | None = None
    """Ends the game session with this number first, if it was left open."""

    def check(self, tx: Transaction) -> None:
        for who in self.absent:
            tx.member(who)
        session = tx.the(Session)
        if session.open and session.number != self.after:
            raise Refusal("duplicate", f"Game session {session.number} is already open.")

    def apply(self, tx: Transaction) -> None:
        session = tx.the(Session)
        if session.open:
            EndSession().apply(tx)
        present = tuple(member.id for member in tx.party() if member.id not in self.absent)
        forget_counts(tx, "session")
        session = tx.change(session, number=session.number + 1, open=True, present=present)
        tx.say("", f"Game session {session.number} began")
        for ruleset in tx.rulebook.on:
            ruleset.on_session_start(tx, present)


class JoinSession(CharacterCommand, do="session.join", label="Mark as present"):
    def check(self, tx: Transaction) -> None:
        character, session = tx.member(self.who), _open_session(tx)
        if not character.is_active_pc:
            raise Refusal("not_allowed", f"{character.name} is not in the party.")
        if self.who in session.present:
            raise Refusal("duplicate", f"{character.name} is already present.")

    def apply(self, tx: Transaction) -> None:
        session = tx.the(Session)
        tx.log(self.who, f"{tx.name(self.who)} joined the game session")
        tx.change(session, present=(*session.present, self.who))
        for ruleset in tx.rulebook.on:
            ruleset.on_join(tx, self.who)


def _open_session(tx: Transaction) -> Session:
    session = tx.the(Session)
    if not session.open:
        raise Refusal("not_allowed", "No game session is open.")
    return session


class EndSession(Command, do="session.end", label="End game session"):
    def check(self, tx: Transaction) -> None:
        _open_session(tx)

    def apply(self, tx: Transaction) -> None:
        session = tx.change(tx.the(Session), open=False)
        tx.say("", f"Game session {session.number} ended")
        say_recap(tx)
        _end_scene(tx)
        for ruleset in tx.rulebook.on:
            ruleset.on_session_end(tx)


class EndScene(Command, do="scene.end", label="End scene"):
    def apply(self, tx: Transaction) -> None:
        tx.log("", "The scene ended")
        _end_scene(tx)


def _end_scene(tx: Transaction) -> None:
    scene = tx.the(Scene)
    tx.change(scene, number=scene.number + 1)
    forget_counts(tx, "scene")
    for notice in tx.all(Notice):
        if notice.topic == "map":
            tx.remove(notice)
    for ruleset in tx.rulebook.on:
        ruleset.on_scene_end(tx)


class CombatRound(Command, do="combat.round", label="Combat round"):
    round: Amount
    combat: Id = "c1"
    turn: Id | None = None
    members: Party | None = None
    complete: bool = False
    """`members` is the whole tracker, so whoever is missing from it has left the combat."""
    seconds: Number = 0
    """Game time that passes with it."""
    cr: float | None = Field(None, ge=0)
    """That of the foes who are in it now, together."""

    def apply(self, tx: Transaction) -> None:
        if self.turn:
            tx.member(self.turn)
        if combat := tx.get(Combat, self.combat):
            tx.change(combat, round=self.round, turn=self.turn)
        else:
            tx.add(Combat(id=self.combat, serial=tx.entry, round=self.round, turn=self.turn))
        if self.cr is not None:
            combat_prompts.note_cr(tx, self.combat, self.cr)

        everyone = tx.all(Character)
        members = everyone if self.members is None else map(tx.character, self.members)
        ids = {member.id for member in members}
        for character in everyone:
            if character.id in ids or (character.combat == self.combat and not self.complete):
                _set_round(tx, character, self.combat, self.round)
            elif character.combat == self.combat:
                _set_round(tx, character, None, 0)

        for ruleset in tx.rulebook.on:
            ruleset.on_round(tx)
        if self.seconds:
            pass_time(tx, self.seconds)


class EndCombat(Command, do="combat.end", label="End combat"):
    combat: Id = "c1"

    def apply(self, tx: Transaction) -> None:
        combat = tx.get(Combat, self.combat)
        if combat is None:
            return
        forget_counts(tx, combat)
        members = [member for member in tx.all(Character) if member.combat == self.combat]
        for member in members:
            _set_round(tx, member, None, 0)
        tx.remove(combat)
        ids = [member.id for member in members]
        for ruleset in tx.rulebook.on:
            ruleset.on_combat_end(tx, ids)
        combat_prompts.ask_about(tx, self.combat, ids if combat.round else ())


def _set_round(tx: Transaction, character: Character, combat: str | None, round: int) -> None:
    """A new round or combat makes a character's last roll stale."""
    if (character.combat, character.round) != (combat, round):
        tx.change(character, combat=combat, round=round, fresh=False, damage=None)


class AdvanceTime(Command, do="time.advance", label="Pass time"):
    seconds: Number = Field(title="Seconds")

    def apply(self, tx: Transaction) -> None:
        if self.seconds >= 60:
            tx.log("", f"The clock moved on by {duration(self.seconds)}", to=GM_ONLY)
        pass_time(tx, self.seconds)


def pass_time(tx: Transaction, seconds: int) -> None:
    tx.change(tx.the(Clock), seconds=tx.now + seconds)
    for ruleset in tx.rulebook.on:
        ruleset.on_time(tx)
