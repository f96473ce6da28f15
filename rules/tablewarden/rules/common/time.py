"""Game sessions, scenes, combat rounds and the game clock."""

from pydantic import Field

from tablewarden.rules.core.commands import CharacterCommand, Command, Party
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import (
    Character,
    Clock,
    Combat,
    Notice,
    RoundCount,
    Scene,
    Session,
)
from tablewarden.rules.core.ruleset import rulesets
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sight import GM_ONLY
from tablewarden.rules.values import Amount, Id, Number
from tablewarden.rules.words import duration


class StartSession(Command, do="session.start", label="Start game session"):
    absent: Party = Field((), title="Absent")
    after: int | None = None
    """Ends the game session with this number first, if it was left open."""

    def play(self, play: Play) -> None:
        absent = {play.character(who).id for who in self.absent}
        session = play.the(Session)
        if session.open and session.number != self.after:
            raise Refusal("duplicate", f"Game session {session.number} is already open.")
        if session.open:
            EndSession().play(play)
        session = play.change(session, number=session.number + 1, open=True, present=())
        play.say("", f"Game session {session.number} began")
        for ruleset in rulesets(play):
            ruleset.session_started(play)
        for member in play.party():
            if member.id not in absent:
                _arrive(play, member.id)


class JoinSession(CharacterCommand, do="session.join", label="Mark as present"):
    def play(self, play: Play) -> None:
        character, session = play.character(self.who), _open_session(play)
        if character.kind != "pc" or character.status != "active":
            raise Refusal("not_allowed", f"{character.name} is not in the party.")
        if self.who in session.present:
            raise Refusal("duplicate", f"{character.name} is already present.")
        play.log(self.who, f"{character.name} joined the game session")
        _arrive(play, self.who)


def _arrive(play: Play, who: str) -> None:
    session = play.the(Session)
    play.change(session, present=(*session.present, who))
    for ruleset in rulesets(play):
        ruleset.arrived(play, who)


def _open_session(play: Play) -> Session:
    session = play.the(Session)
    if not session.open:
        raise Refusal("not_allowed", "No game session is open.")
    return session


class EndSession(Command, do="session.end", label="End game session"):
    def play(self, play: Play) -> None:
        session = play.change(_open_session(play), open=False)
        play.say("", f"Game session {session.number} ended")
        _end_scene(play)
        for ruleset in rulesets(play):
            ruleset.session_ended(play)


class EndScene(Command, do="scene.end", label="End scene"):
    def play(self, play: Play) -> None:
        play.log("", "The scene ended")
        _end_scene(play)


def _end_scene(play: Play) -> None:
    scene = play.the(Scene)
    play.change(scene, number=scene.number + 1)
    for notice in play.all(Notice):
        if notice.topic == "map":
            play.remove(notice)
    for ruleset in rulesets(play):
        ruleset.scene_ended(play)


class CombatRound(Command, do="combat.round", label="Combat round"):
    round: Amount
    combat: Id = "c1"
    turn: Id | None = None
    members: Party | None = None
    complete: bool = False
    """`members` is the whole tracker, so whoever is missing from it has left the combat."""
    seconds: Number = 0
    """Game time that passes with it."""

    def play(self, play: Play) -> None:
        if self.turn:
            play.character(self.turn)
        if combat := play.get(Combat, self.combat):
            play.change(combat, round=self.round, turn=self.turn)
        else:
            play.add(Combat(id=self.combat, serial=play.entry, round=self.round, turn=self.turn))

        everyone = play.all(Character)
        members = everyone if self.members is None else map(play.character, self.members)
        ids = {member.id for member in members}
        for character in everyone:
            if character.id in ids or (character.combat == self.combat and not self.complete):
                _stand(play, character, self.combat, self.round)
            elif character.combat == self.combat:
                _stand(play, character, None, 0)

        for ruleset in rulesets(play):
            ruleset.round_began(play)
        if self.seconds:
            pass_time(play, self.seconds)


class EndCombat(Command, do="combat.end", label="End combat"):
    combat: Id = "c1"

    def play(self, play: Play) -> None:
        combat = play.get(Combat, self.combat)
        if combat is None:
            return
        for tally in play.all(RoundCount):
            if tally.id.startswith(f"{combat.serial}/"):
                play.change(tally, points=0)
        for character in play.all(Character):
            if character.combat == self.combat:
                _stand(play, character, None, 0)
        play.remove(combat)


def _stand(play: Play, character: Character, combat: str | None, round: int) -> None:
    """A new round or combat makes a character's last roll stale."""
    if (character.combat, character.round) != (combat, round):
        play.change(character, combat=combat, round=round, fresh=False)


class AdvanceTime(Command, do="time.advance", label="Pass time"):
    seconds: Number = Field(title="Seconds")

    def play(self, play: Play) -> None:
        if self.seconds >= 60:
            play.log("", f"The clock moved on by {duration(self.seconds)}", to=GM_ONLY)
        pass_time(play, self.seconds)


def pass_time(play: Play, seconds: int) -> None:
    play.change(play.the(Clock), seconds=play.now + seconds)
    for ruleset in rulesets(play):
        ruleset.time_passed(play)
